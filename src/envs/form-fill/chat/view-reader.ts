import type { ViewReader } from "../../../core/environment.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import type { Alignment } from "../actions.ts";
import { parseRegionId } from "../form.ts";
import { type Box, type Corners, GRID_SIZE } from "../geometry.ts";
import { FIELD_KINDS, type RegionKind } from "../kinds.ts";
import { MeasuredText, NO_TEXT, TICK } from "../measured-text.ts";
import { FormView, type RegionEntry } from "../view.ts";
import { KIND_RULES, STRAY_WRITES_RULE } from "./prompt.ts";

interface ReplyEntry {
  region_id: string;
  kind?: RegionKind;
  checked?: boolean;
  text?: string;
  font_size?: number | null;
  align?: Alignment | null;
  overflow?: boolean;
}

interface ReplyRegion {
  id: string;
  kind?: RegionKind;
  cells?: number;
  bbox: Corners;
}

type ToolReply =
  | { error: string }
  | { labels: { text: string; bbox: Corners }[]; regions: ReplyRegion[] }
  | { regions: ReplyEntry[] }
  | { region_id: string; overflow: boolean }
  | { region_id: string; checked: boolean }
  | { region_id: string; cleared: true }
  | { submitted: true };

function toBox(bbox: Corners): Box {
  const [x0, y0, x1, y1] = bbox.map((value) => Math.round(value * GRID_SIZE));
  return { x0, y0, x1, y1 };
}

function toEntry({
  region_id,
  kind = "text",
  checked,
  text,
  font_size,
  align,
  overflow = false,
}: ReplyEntry): RegionEntry {
  const content = text !== undefined ? MeasuredText.fromString(text) : checked ? TICK : NO_TEXT;
  return {
    regionId: parseRegionId(region_id),
    kind,
    text: content,
    fontSize: font_size ?? 0,
    align: align ?? "left",
    overflow,
  };
}

/** Builds a view from the text of the messages, with no access to the episode. */
export class FormViewReader implements ViewReader<FormView> {
  readonly view = new FormView();

  constructor(system: string, user: string) {
    const [, callBudget, turnBudget = callBudget] =
      /(\d+) tool calls, including done(?:, in at most (\d+))?/.exec(system) ?? [];
    this.view.callBudget = Number(callBudget);
    this.view.turnBudget = Number(turnBudget);
    const [, width, height] = /(\d+) x (\d+) pt page/.exec(system) ?? [];
    this.view.size = { width: Number(width), height: Number(height) };
    this.view.kinds = FIELD_KINDS.filter((kind) => system.includes(KIND_RULES[kind].text));
    this.view.strayWrites = system.includes(STRAY_WRITES_RULE.text) ? "fail" : "ignore";
    this.view.profile = [...user.matchAll(/^(.+?): (.+)$/gm)].map(([, name, value]) => ({
      name: new EncodedString(name),
      value: MeasuredText.fromString(value),
    }));
  }

  read(feedback: string): void {
    const { view } = this;
    const reply: ToolReply = JSON.parse(feedback);
    view.callCount++;
    if ("error" in reply) {
      view.reply = "error";
      view.error = reply.error;
    } else if ("labels" in reply) {
      view.reply = "page";
      view.labels = reply.labels.map(({ text, bbox }) => ({ text: new EncodedString(text), ...toBox(bbox) }));
      view.regions = reply.regions.map(({ id, kind = "text", cells = 0, bbox }) => ({
        id: parseRegionId(id),
        kind,
        cells,
        ...toBox(bbox),
      }));
    } else if ("regions" in reply) {
      view.reply = "entries";
      view.entries = reply.regions.map(toEntry);
    } else if ("overflow" in reply) {
      view.reply = "written";
      view.regionId = parseRegionId(reply.region_id);
      view.overflow = reply.overflow;
    } else if ("checked" in reply) {
      view.reply = reply.checked ? "ticked" : "unticked";
      view.regionId = parseRegionId(reply.region_id);
    } else if ("cleared" in reply) {
      view.reply = "cleared";
      view.regionId = parseRegionId(reply.region_id);
    } else {
      view.reply = "submitted";
    }
  }
}
