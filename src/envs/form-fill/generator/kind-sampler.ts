// Selects the fields of a form that are not single-line text, and samples an answer for each.
import type { Random } from "../../../core/random.ts";
import type { ProfileLine } from "../form.ts";
import { FIELD_KINDS, type FieldKind, OPTION_SEPARATOR } from "../kinds.ts";
import { MeasuredText, TextSegment } from "../measured-text.ts";
import { ValueParts } from "../value-parts.ts";
import { CATALOG_ITEMS, CATALOG_SECTIONS, type CatalogItem, TEXT_FIELDS } from "./field-catalog.ts";
import { pickUnusedIndex } from "./pick-unused-index.ts";
import { createPerson } from "./values.ts";

export interface FieldAnswer extends ProfileLine {
  /** A bit mask of the options to tick. */
  tickMask: number;
  /** The parts of a comb or split value. */
  parts: ValueParts;
}

const OPTION_SEPARATOR_SEGMENT = new TextSegment(OPTION_SEPARATOR);
const PLACEHOLDER_PERSON = createPerson();
const ITEMS_BY_KIND = FIELD_KINDS.map((kind) => CATALOG_ITEMS.filter((item) => item.kind === kind));
const KIND_INDEX_BY_ITEM = Int8Array.from(CATALOG_ITEMS, ({ kind }) => FIELD_KINDS.indexOf(kind as FieldKind));
/** Indexed by kind, then by section mask: the bit mask of the items outside those sections. */
const EXCLUDED_ITEM_MASKS = ITEMS_BY_KIND.map((items) =>
  Array.from({ length: 1 << CATALOG_SECTIONS.length }, (_, sectionMask) =>
    items.reduce((mask, { sectionIndex }, index) => mask | (((~sectionMask >> sectionIndex) & 1) << index), 0),
  ),
);
const MIN_TEXT_FIELD_COUNT = 2;
// Working state for the current form. `usedItemMasks` has, per kind, the bit mask of the items on the form.
const usedItemMasks = new Int32Array(FIELD_KINDS.length);
const kindOrder = new Int32Array(FIELD_KINDS.length);

function sampleTickMask(random: Random, { kind, options }: CatalogItem): number {
  // At least one option is ticked and one is not, so that neither a no-op nor ticking every box is correct.
  return kind === "radio" ? 1 << random.nextInt(options.length) : random.nextIntInRange(1, (1 << options.length) - 2);
}

function sampleUnusedItem(random: Random, kindIndex: number, excludedMask: number): CatalogItem {
  const items = ITEMS_BY_KIND[kindIndex];
  const index = pickUnusedIndex(random, usedItemMasks[kindIndex] | excludedMask, items.length);
  usedItemMasks[kindIndex] |= 1 << index;
  return items[index];
}

export class KindSampler {
  /** The ids of the items that the profile has values for. */
  readonly selectedItemIds = new Int32Array(TEXT_FIELDS.length);
  selectedItemCount = 0;
  /** The number of text fields that get a reserved box, which must stay empty. */
  reservedBoxCount = 0;
  /** Indexed by item id. Entries are valid only for items on the latest form. */
  readonly answers: (FieldAnswer | null)[] = CATALOG_ITEMS.filter(({ kind }) => kind !== "empty").map(() => null);
  /** The indexes in FIELD_KINDS of the enabled kinds, excluding "empty", which has no profile line. */
  private readonly kindIndexes: number[];
  private readonly hasReservedBoxes: boolean;

  constructor(
    kinds: readonly FieldKind[],
    private readonly isCurriculumTier: boolean,
  ) {
    this.hasReservedBoxes = kinds.includes("empty");
    this.kindIndexes = kinds.filter((kind) => kind !== "empty").map((kind) => FIELD_KINDS.indexOf(kind));
  }

  /**
   * Returns the number of items selected: a third of `fieldCount`, or one per kind if that is greater. A curriculum
   * tier adds one item of each earlier kind and two of its newest kind.
   */
  selectItems(random: Random, fieldCount: number): number {
    const { kindIndexes, isCurriculumTier, hasReservedBoxes } = this;
    const oneThirdCount = ((fieldCount + 1) / 3) | 0;
    const targetCount = isCurriculumTier
      ? kindIndexes.length + Number(!hasReservedBoxes)
      : Math.min(Math.max(oneThirdCount, kindIndexes.length), fieldCount - MIN_TEXT_FIELD_COUNT);
    const itemCount = kindIndexes.length === 0 ? 0 : targetCount;
    for (let kindIndex = 0; kindIndex < usedItemMasks.length; kindIndex++) usedItemMasks[kindIndex] = 0;
    this.reservedBoxCount = !hasReservedBoxes
      ? 0
      : isCurriculumTier
        ? 2
        : Math.max(1, kindIndexes.length === 0 ? oneThirdCount : oneThirdCount >> 1);
    random.fillPermutation(kindOrder, kindIndexes.length);
    for (let index = 0; index < itemCount; index++) {
      const kindIndex =
        kindIndexes[isCurriculumTier ? Math.min(index, kindIndexes.length - 1) : kindOrder[index % kindIndexes.length]];
      this.selectedItemIds[index] = sampleUnusedItem(random, kindIndex, 0).id;
    }
    this.selectedItemCount = itemCount;
    return itemCount;
  }

  /** Samples a decoy of the same kind as `itemId`, from the sections in `sectionMask`. */
  sampleDecoy(random: Random, itemId: number, sectionMask: number): CatalogItem | null {
    const kindIndex = KIND_INDEX_BY_ITEM[itemId];
    const excludedMask = EXCLUDED_ITEM_MASKS[kindIndex][sectionMask];
    if ((usedItemMasks[kindIndex] | excludedMask) === (1 << ITEMS_BY_KIND[kindIndex].length) - 1) return null;
    const item = sampleUnusedItem(random, kindIndex, excludedMask);
    // A decoy is sized for a sampled value, as a field is, so that its geometry does not identify it.
    this.sampleAnswer(random, item);
    return item;
  }

  sampleAnswer(random: Random, item: CatalogItem): FieldAnswer {
    const { options } = item;
    this.answers[item.id] ??= { name: item.name, value: new MeasuredText(), tickMask: 0, parts: new ValueParts() };
    const answer = this.answers[item.id] as FieldAnswer;
    item.addValue(random, answer.value.clear(), PLACEHOLDER_PERSON);
    if (item.kind === "comb" || item.kind === "split") answer.parts.splitValue(answer.value, item.kind === "comb");
    answer.tickMask = options.length === 0 ? 0 : sampleTickMask(random, item);
    for (let optionIndex = 0; optionIndex < options.length; optionIndex++) {
      if (((answer.tickMask >> optionIndex) & 1) === 0) continue;
      if (!answer.value.isEmpty) answer.value.add(OPTION_SEPARATOR_SEGMENT);
      answer.value.add(options[optionIndex]);
    }
    return answer;
  }
}
