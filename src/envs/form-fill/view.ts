import type { Alignment } from "./actions.ts";
import type { StrayWriteRule } from "./config.ts";
import type { Label, ProfileLine, Region } from "./form.ts";
import { type PageSize, US_LETTER } from "./geometry.ts";
import type { FieldKind, RegionKind } from "./kinds.ts";
import type { MeasuredText } from "./measured-text.ts";

/** The content of a region. */
export interface RegionEntry {
  regionId: number;
  kind: RegionKind;
  text: MeasuredText;
  fontSize: number;
  align: Alignment;
  overflow: boolean;
}

export type ReplyKind =
  "none" | "page" | "written" | "ticked" | "unticked" | "cleared" | "entries" | "submitted" | "error";

export const EMPTY_ARRAY: readonly never[] = [];

/** The episode state that is visible to the model through the messages. */
export class FormView {
  /** The maximum numbers of tool calls and of messages. */
  callBudget = 0;
  turnBudget = 0;
  /** The field kinds whose rules are in the system prompt. */
  kinds: readonly FieldKind[] = EMPTY_ARRAY;
  strayWrites: StrayWriteRule = "ignore";
  size: PageSize = US_LETTER;
  /** The number of tool calls executed. */
  callCount = 0;
  profile: readonly ProfileLine[] = EMPTY_ARRAY;
  /** Empty until `inspect_page` has been called, as are `regions`. */
  labels: readonly Label[] = EMPTY_ARRAY;
  regions: readonly Region[] = EMPTY_ARRAY;

  /** The kind of the latest reply, which determines which of the following properties are valid. */
  reply: ReplyKind = "none";
  /** Set by "written", "ticked", "unticked" and "cleared". */
  regionId = 0;
  /** Set by "written". */
  overflow = false;
  /** Set by "entries". */
  entries: readonly RegionEntry[] = EMPTY_ARRAY;
  /** Set by "error". */
  error = "";
}
