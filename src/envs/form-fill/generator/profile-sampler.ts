import type { Random } from "../../../core/random.ts";
import { type FormConfig, getFieldKinds } from "../config.ts";
import type { ProfileLine } from "../form.ts";
import { MeasuredText } from "../measured-text.ts";
import { CATALOG_ITEMS, CATALOG_SECTIONS, TEXT_FIELDS, TIER_FIELD_IDS } from "./field-catalog.ts";
import { KindSampler } from "./kind-sampler.ts";
import { PrefixArrayCache } from "./prefix-array-cache.ts";
import { createPerson, samplePerson } from "./values.ts";

const ALL_TEXT_FIELD_IDS = TEXT_FIELDS.map((_, index) => index);
const WIDTH_TOLERANCE = 0.05;
const MAX_RESAMPLE_ATTEMPTS = 32;
const candidateOrder = new Int32Array(TEXT_FIELDS.length);
const personBySection = CATALOG_SECTIONS.map(createPerson);

/** Samples a form's fields, in profile line order, and a value for each. */
export class ProfileSampler {
  /** For each profile line, the index of its item in CATALOG_ITEMS. */
  readonly itemIds = new Int32Array(TEXT_FIELDS.length);
  /** Null if the form has only single-line text fields. */
  readonly kindSampler: KindSampler | null;
  private readonly candidateIds: readonly number[];
  private readonly isCurriculumTier: boolean;
  private readonly minFieldCount: number;
  private readonly maxFieldCount: number;
  private readonly textFieldLines: ProfileLine[] = TEXT_FIELDS.map(({ name }) => ({ name, value: new MeasuredText() }));
  private readonly linesByCount = new PrefixArrayCache(() => this.textFieldLines[0]);

  constructor(config: FormConfig) {
    const isCurriculumTier = config.curriculum_tier !== null;
    const kinds = getFieldKinds(config);
    this.isCurriculumTier = isCurriculumTier;
    this.kindSampler = kinds.length > 0 ? new KindSampler(kinds, isCurriculumTier) : null;
    this.candidateIds = isCurriculumTier ? TIER_FIELD_IDS : ALL_TEXT_FIELD_IDS;
    this.minFieldCount = isCurriculumTier ? TIER_FIELD_IDS.length : config.min_fields;
    this.maxFieldCount = isCurriculumTier ? TIER_FIELD_IDS.length : config.max_fields;
  }

  sampleProfile(random: Random): ProfileLine[] {
    const { candidateIds, itemIds, textFieldLines, kindSampler } = this;
    const fieldCount = random.nextIntInRange(this.minFieldCount, this.maxFieldCount);
    const nonTextCount = kindSampler === null ? 0 : kindSampler.selectItems(random, fieldCount);
    const textCount = this.isCurriculumTier ? fieldCount : fieldCount - nonTextCount;
    const lines = this.linesByCount.getPrefix(textCount + nonTextCount);
    random.fillPermutation(candidateOrder, candidateIds.length);
    for (let lineIndex = 0; lineIndex < textCount; lineIndex++) {
      const fieldId = candidateIds[candidateOrder[lineIndex]];
      itemIds[lineIndex] = fieldId;
      lines[lineIndex] = textFieldLines[fieldId];
    }

    for (let sectionIndex = 0; sectionIndex < personBySection.length; sectionIndex++)
      samplePerson(random, personBySection[sectionIndex]);
    // Sampling a value for every candidate in a fixed order is faster than skipping some with an unpredictable branch.
    for (let index = 0; index < candidateIds.length; index++) {
      const { addValue, sectionIndex } = TEXT_FIELDS[candidateIds[index]];
      addValue(random, textFieldLines[candidateIds[index]].value.clear(), personBySection[sectionIndex]);
    }
    if (this.isCurriculumTier) this.equalizeValueWidths(random);
    if (kindSampler !== null) this.insertNonTextLines(random, kindSampler, lines, textCount);
    return lines;
  }

  private insertNonTextLines(random: Random, kindSampler: KindSampler, lines: ProfileLine[], textCount: number): void {
    const { itemIds } = this;
    for (let lineIndex = textCount; lineIndex < lines.length; lineIndex++) {
      const insertIndex = random.nextInt(lineIndex + 1);
      itemIds[lineIndex] = itemIds[insertIndex];
      lines[lineIndex] = lines[insertIndex];
      itemIds[insertIndex] = kindSampler.selectedItemIds[lineIndex - textCount];
      lines[insertIndex] = kindSampler.sampleAnswer(random, CATALOG_ITEMS[itemIds[insertIndex]]);
    }
  }

  /**
   * Resamples the values of a curriculum tier until their widths are within WIDTH_TOLERANCE. With so few fields, the
   * width of a tight region would otherwise identify its value.
   */
  private equalizeValueWidths(random: Random): void {
    const { advance } = this.textFieldLines[TIER_FIELD_IDS[0]].value;
    for (const fieldId of TIER_FIELD_IDS) {
      const { addValue, sectionIndex } = TEXT_FIELDS[fieldId];
      const { value } = this.textFieldLines[fieldId];
      for (
        let attempt = 0;
        attempt < MAX_RESAMPLE_ATTEMPTS && Math.abs(value.advance - advance) > advance * WIDTH_TOLERANCE;
        attempt++
      ) {
        samplePerson(random, personBySection[sectionIndex]);
        addValue(random, value.clear(), personBySection[sectionIndex]);
      }
    }
  }
}
