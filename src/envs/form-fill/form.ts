import { quoteValue } from "../../core/errors.ts";
import type { EncodedString } from "../../encoding/encoded-string.ts";
import { computeMaxFontSize } from "./fit.ts";
import { type Box, type PageSize, READABLE_FONT_SIZE } from "./geometry.ts";
import type { RegionKind } from "./kinds.ts";
import type { MeasuredText } from "./measured-text.ts";

export interface Label extends Box {
  text: EncodedString;
}

export interface Region extends Box {
  /** 1-based. Id 7 is shown to the model as "r7". */
  id: number;
  kind: RegionKind;
  /** The character capacity of a comb. Unused for other kinds. */
  cells: number;
}

export interface ProfileLine {
  readonly name: EncodedString;
  readonly value: MeasuredText;
}

export const LABEL_ROLES = [
  ...(["title", "office", "code", "note", "heading", "field", "signature", "footer"] as const),
  // The label of a tick box, and the header of a table row or column.
  ...(["option", "header"] as const),
] as const;
export type LabelRole = (typeof LABEL_ROLES)[number];

/**
 * The position of a section's labels: left of a box, left of a line, above a box, under a line, inside the box's cell,
 * or in row and column headers.
 */
export const PLACEMENTS = ["left", "inline", "above", "under", "cell", "table"] as const;
export type Placement = (typeof PLACEMENTS)[number];

export interface Section extends Box {
  placement: Placement;
  columns: number;
}

/** The page of a PDF that a form was imported from. */
export interface SourcePage {
  /** The digest of the PDF's bytes. */
  digest: string;
  /** The 1-based page number. */
  page: number;
}

/**
 * One task: a page, a profile and the hidden answers that map profile lines to regions. Each field has a linked list of
 * regions, such as all the boxes of a question, and succeeds when each contains its expected text.
 */
export interface Form {
  template: string;
  size: PageSize;
  original: SourcePage | null;
  profile: readonly ProfileLine[];
  /** For each profile line, the index in `regions` of the field's first region. Hidden from the model. */
  answers: Int32Array;
  /** For each region of a field, the index of the field's next region, or END_OF_PARTS. Hidden from the model. */
  nextPartIndexes: Int16Array;
  /** For each region of a field, the expected content: text, TICK or NO_TEXT. Hidden from the model. */
  expected: readonly MeasuredText[];
  /** For each tick box, decoys included, its option text. Unused for other regions. Hidden from the model. */
  options: readonly string[];
  /** `regions` and `labels` are in the order in which `inspect_page` lists them. */
  regions: readonly Region[];
  labels: readonly Label[];
  /** For each label, its index in LABEL_ROLES. Hidden from the model, as are `sections`. */
  roles: Uint8Array;
  sections: readonly Section[];
}

export const MAX_REGION_COUNT = 999;
/** The maximum region id on a page with at most this many regions. */
export const SMALL_ID_RANGE = 97;
export const MAX_LABEL_COUNT = 2000;
export const NO_REGION_ID = 0;
export const END_OF_PARTS = -1;

/** Formats a region id as it is shown to the model. */
export function formatRegionId(id: number): string {
  return `r${id}`;
}

const IDS_BY_NAME = new Map(
  Array.from({ length: MAX_REGION_COUNT }, (_, index) => [formatRegionId(index + 1), index + 1]),
);

/** Parses a region name such as "r7". Returns NO_REGION_ID if `name` is invalid. */
export function parseRegionId(name: string): number {
  return IDS_BY_NAME.get(name) ?? NO_REGION_ID;
}

export function formatUnknownRegionError(name: string): string {
  return `unknown region_id ${quoteValue(name)}; inspect_page lists the regions`;
}

export function getAnswerRegion(form: Form, fieldIndex: number): Region {
  return form.regions[form.answers[fieldIndex]];
}

/** Returns the indexes of all regions of the field at `fieldIndex`. */
export function getFieldRegionIndexes({ answers, nextPartIndexes }: Form, fieldIndex: number): number[] {
  const regionIndexes: number[] = [];
  for (let index = answers[fieldIndex]; index !== END_OF_PARTS; index = nextPartIndexes[index])
    regionIndexes.push(index);
  return regionIndexes;
}

export function isSingleLineField({ regions }: Form, regionIndexes: readonly number[]): boolean {
  return regionIndexes.length === 1 && regions[regionIndexes[0]].kind === "text";
}

/** The maximum font size, up to MAX_FONT_SIZE, at which the expected text fits the region at `index`. */
export function getMaxFittingFontSize({ expected, regions, size }: Form, index: number): number {
  return computeMaxFontSize(expected[index], regions[index], size);
}

/** The minimum font size that the reward accepts in the region at `index`. */
export function getRequiredFontSize({ expected, regions, size }: Form, index: number): number {
  return computeMaxFontSize(expected[index], regions[index], size, READABLE_FONT_SIZE);
}

export function isBoldRole(role: LabelRole): boolean {
  return role === "title" || role === "heading" || role === "code" || role === "header";
}
