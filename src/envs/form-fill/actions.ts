import type { WriteTool } from "./kinds.ts";
import type { MeasuredText } from "./measured-text.ts";

export const ALIGNMENTS = ["left", "center", "right"] as const;
export type Alignment = (typeof ALIGNMENTS)[number];

/**
 * A checkbox write has the `text` TICK or NO_TEXT. For tools without those arguments, `fontSize` is READABLE_FONT_SIZE
 * and `align` is "left".
 */
export interface WriteAction {
  kind: WriteTool;
  regionId: number;
  text: MeasuredText;
  fontSize: number;
  align: Alignment;
}

export type FormAction =
  | { kind: "inspect_page" }
  | WriteAction
  | { kind: "clear_region"; regionId: number }
  | { kind: "inspect_regions"; regionIds: readonly number[] | null }
  | { kind: "done" }
  /** A tool call that failed to parse, with its arguments text preserved verbatim. */
  | { kind: "malformed"; tool: string; argumentsText: string; problem: string }
  /** A message without a tool call. */
  | { kind: "message"; text: string };

export const INSPECT_PAGE_ACTION: FormAction = { kind: "inspect_page" };
export const INSPECT_WRITTEN_REGIONS_ACTION: FormAction = { kind: "inspect_regions", regionIds: null };
export const DONE_ACTION: FormAction = { kind: "done" };
