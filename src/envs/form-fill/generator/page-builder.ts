import type { Random } from "../../../core/random.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import {
  END_OF_PARTS,
  type Form,
  type Label,
  MAX_LABEL_COUNT,
  MAX_REGION_COUNT,
  type Region,
  type Section,
  SMALL_ID_RANGE,
} from "../form.ts";
import { setBox, US_LETTER } from "../geometry.ts";
import type { RegionKind } from "../kinds.ts";
import { type MeasuredText, NO_TEXT } from "../measured-text.ts";
import type { Caption } from "./captions.ts";
import { TEXT_FIELDS } from "./field-catalog.ts";
import { PrefixArrayCache } from "./prefix-array-cache.ts";

/** The profile line index of a decoy region. */
export const DECOY_LINE_INDEX = TEXT_FIELDS.length;
const EMPTY_STRING = new EncodedString("");
/** A prime, like SMALL_ID_RANGE, so that stepping modulo the range by any stride repeats no id. */
const LARGE_ID_RANGE = 997;

// Working state for the current form: the list indexes of the next label and the next region.
const labelOrder = new Int32Array(MAX_LABEL_COUNT);
const regionOrder = new Int32Array(MAX_REGION_COUNT);
const cursor = { labelIndex: 0, regionIndex: 0, firstId: 0, idStride: 0, idRange: SMALL_ID_RANGE };

/** A reusable form. Labels and regions are added in reading order and stored at shuffled indexes. */
export class PageBuilder implements Form {
  template = "";
  size = US_LETTER;
  original: Form["original"] = null;
  profile: Form["profile"] = [];
  /** The extra element, at DECOY_LINE_INDEX, receives the writes for decoys, which avoids a branch. */
  readonly answers = new Int32Array(DECOY_LINE_INDEX + 1);
  readonly expected: MeasuredText[] = [];
  readonly options: string[] = [];
  nextPartIndexes = new Int16Array(32);
  roles = new Uint8Array(48);
  labels: Label[] = [];
  regions: Region[] = [];
  sections: Section[] = [];
  private readonly labelsByCount = new PrefixArrayCache<Label>(() => ({
    text: EMPTY_STRING,
    x0: 0,
    y0: 0,
    x1: 0,
    y1: 0,
  }));
  private readonly regionsByCount = new PrefixArrayCache<Region>(() => ({
    id: 0,
    kind: "text",
    cells: 0,
    x0: 0,
    y0: 0,
    x1: 0,
    y1: 0,
  }));
  private readonly sectionsByCount = new PrefixArrayCache<Section>(() => ({
    placement: "left",
    columns: 1,
    x0: 0,
    y0: 0,
    x1: 0,
    y1: 0,
  }));

  /** The caller must then add exactly `labelCount` labels and `regionCount` regions. */
  beginPage(random: Random, labelCount: number, regionCount: number, sectionCount: number): void {
    this.labels = this.labelsByCount.getPrefix(labelCount);
    this.regions = this.regionsByCount.getPrefix(regionCount);
    this.sections = this.sectionsByCount.getPrefix(sectionCount);
    if (labelCount > this.roles.length) this.roles = new Uint8Array(labelCount);
    if (regionCount > this.nextPartIndexes.length) this.nextPartIndexes = new Int16Array(regionCount);
    while (this.expected.length < regionCount) {
      this.expected.push(NO_TEXT);
      this.options.push("");
    }
    random.fillPermutation(labelOrder, labelCount);
    random.fillPermutation(regionOrder, regionCount);
    cursor.labelIndex = 0;
    cursor.regionIndex = 0;
    cursor.idRange = regionCount <= SMALL_ID_RANGE ? SMALL_ID_RANGE : LARGE_ID_RANGE;
    cursor.firstId = random.nextInt(cursor.idRange);
    cursor.idStride = random.nextIntInRange(1, cursor.idRange - 1);
  }

  addLabel(caption: Caption, x: number, y: number): void {
    const index = labelOrder[cursor.labelIndex++];
    const label = this.labels[index];
    label.text = caption.text;
    setBox(label, x + caption.x, y + caption.y, caption.width, caption.height);
    this.roles[index] = caption.roleIndex;
  }

  /** Returns the region's index. The region is a decoy until `assignRegion` assigns it to a field. */
  addRegion(kind: RegionKind, x: number, y: number, width: number, height: number): number {
    const index = regionOrder[cursor.regionIndex++];
    const region = this.regions[index];
    // The id depends only on the shuffled index, so it leaks no information about the answer.
    region.id = ((cursor.firstId + index * cursor.idStride) % cursor.idRange) + 1;
    region.kind = kind;
    setBox(region, x, y, width, height);
    return index;
  }

  /** Makes region `index` the first region of `lineIndex`, or the successor of `previousIndex`. Returns `index`. */
  assignRegion(lineIndex: number, index: number, expected: MeasuredText, previousIndex: number = END_OF_PARTS): number {
    if (previousIndex === END_OF_PARTS) this.answers[lineIndex] = index;
    else this.nextPartIndexes[previousIndex] = index;
    this.nextPartIndexes[index] = END_OF_PARTS;
    this.expected[index] = expected;
    return index;
  }
}
