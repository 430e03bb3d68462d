import { createEncodedStrings } from "../../../encoding/encoded-string.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import type { FormAction } from "../actions.ts";
import { formatRegionId } from "../form.ts";

const JSON_FRAGMENTS = createEncodedStrings({
  regionId: '{"region_id":"r',
  text: '","text":"',
  fontSize: '","font_size":',
  align: ',"align":',
  end: "}",
  textEnd: '"}',
  ticked: '","checked":true}',
  unticked: '","checked":false}',
  noArguments: "{}",
});

export function getToolName(action: FormAction): string | null {
  if (action.kind === "message") return null;
  return action.kind === "malformed" ? action.tool : action.kind;
}

export function writeAction(action: FormAction, out: TextWriter): void {
  switch (action.kind) {
    case "write_text":
    case "write_multiline":
      out.put(JSON_FRAGMENTS.regionId).integer(action.regionId);
      action.text.writeEscaped(out.put(JSON_FRAGMENTS.text));
      out.put(JSON_FRAGMENTS.fontSize).number(action.fontSize);
      if (action.align !== "left") out.put(JSON_FRAGMENTS.align).json(action.align);
      out.put(JSON_FRAGMENTS.end);
      break;
    case "write_cells":
      action.text.writeEscaped(out.put(JSON_FRAGMENTS.regionId).integer(action.regionId).put(JSON_FRAGMENTS.text));
      out.put(JSON_FRAGMENTS.textEnd);
      break;
    case "set_checkbox":
      out.put(JSON_FRAGMENTS.regionId).integer(action.regionId);
      out.put(action.text.isEmpty ? JSON_FRAGMENTS.unticked : JSON_FRAGMENTS.ticked);
      break;
    case "inspect_page":
    case "done":
      out.put(JSON_FRAGMENTS.noArguments);
      break;
    case "inspect_regions":
      if (action.regionIds === null) out.put(JSON_FRAGMENTS.noArguments);
      else out.json({ region_ids: action.regionIds.map(formatRegionId) });
      break;
    case "clear_region":
      out.json({ region_id: formatRegionId(action.regionId) });
      break;
    case "malformed":
      out.text(action.argumentsText);
      break;
    case "message":
      out.text(action.text);
  }
}
