import type { WriteAction } from "../actions.ts";
import type { Region } from "../form.ts";
import { MIN_FONT_SIZE, READABLE_FONT_SIZE } from "../geometry.ts";
import { getWriteTool } from "../kinds.ts";
import { type MeasuredText, NO_TEXT, TICK } from "../measured-text.ts";
import type { FormView } from "../view.ts";

/** Builds writes in one reused action object, and retries at a smaller font size on overflow. */
export class WriteActionBuilder {
  private readonly action: WriteAction = { kind: "write_text", regionId: 0, text: NO_TEXT, fontSize: 0, align: "left" };

  /** Uses the tool for the region's kind. For a tick box, any `text` becomes TICK. */
  buildWrite(region: Region, text: MeasuredText, fontSize: number = READABLE_FONT_SIZE): WriteAction {
    const { action } = this;
    const tool = getWriteTool(region.kind);
    action.kind = tool;
    action.regionId = region.id;
    action.text = tool === "set_checkbox" ? TICK : text;
    action.fontSize = fontSize;
    return action;
  }

  /** Returns the last write with `fontSize` reduced by 1 if `view` reports overflow, or null. */
  buildOverflowRetry(view: FormView): WriteAction | null {
    const { action } = this;
    if (view.reply !== "written" || !view.overflow) return null;
    if (action.fontSize === MIN_FONT_SIZE || action.kind === "write_cells") return null;
    action.fontSize--;
    return action;
  }
}
