import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { type ArgumentSchema, checkArguments, isObject } from "../../../core/arguments.ts";
import type { Tool } from "../../../core/messages.ts";
import { ALIGNMENTS, DONE_ACTION, type FormAction, INSPECT_PAGE_ACTION, type WriteAction } from "../actions.ts";
import { formatUnknownRegionError, NO_REGION_ID, parseRegionId } from "../form.ts";
import { MAX_FONT_SIZE, MIN_FONT_SIZE, READABLE_FONT_SIZE } from "../geometry.ts";
import { type FieldKind, getToolNames, type WriteTool } from "../kinds.ts";
import { MeasuredText, NO_TEXT, TICK } from "../measured-text.ts";

const MAX_ARGUMENTS_LENGTH = 100_000;

interface FormTool {
  description: string;
  schema: ArgumentSchema;
  toAction(args: unknown): FormAction;
}

function defineTool<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  toAction: (args: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>) => FormAction,
): FormTool {
  return { description, schema: v.strictObject(entries), toAction };
}

const REGION_ID_SCHEMA = v.pipe(v.string("a string"), v.description("A region's id, from inspect_page."));
const FONT_SIZE_RULE = `an integer from ${MIN_FONT_SIZE} to ${MAX_FONT_SIZE}`;
// The schema only declares the font size range; FormEpisode enforces it as an environment rule.
const FONT_SIZE_SCHEMA = v.pipe(
  v.number(FONT_SIZE_RULE),
  v.integer(FONT_SIZE_RULE),
  v.metadata({ minimum: MIN_FONT_SIZE, maximum: MAX_FONT_SIZE }),
  v.description(`The size in points, from ${MIN_FONT_SIZE} to ${MAX_FONT_SIZE}.`),
);
const TEXT_SCHEMA = v.pipe(v.string("a string"), v.description("The text to write."));

function createWriteAction(
  kind: WriteTool,
  regionName: string,
  text: MeasuredText,
  fontSize: number = READABLE_FONT_SIZE,
  align: WriteAction["align"] = "left",
): WriteAction {
  return { kind, regionId: parseRegionId(regionName), text, fontSize, align };
}

const FORM_TOOLS: Record<string, FormTool> = {
  inspect_page: defineTool(
    "List the page's labels and regions with their bounding boxes.",
    {},
    () => INSPECT_PAGE_ACTION,
  ),
  write_text: defineTool(
    "Write one line of text in a region, replacing what it held. The reply says whether the text overflows.",
    {
      region_id: REGION_ID_SCHEMA,
      text: TEXT_SCHEMA,
      font_size: FONT_SIZE_SCHEMA,
      align: v.optional(
        v.pipe(v.picklist(ALIGNMENTS, '"left", "center" or "right"'), v.description("The alignment in the region.")),
        "left",
      ),
    },
    ({ region_id, text, font_size, align }) =>
      createWriteAction("write_text", region_id, MeasuredText.fromString(text), font_size, align),
  ),
  set_checkbox: defineTool(
    "Tick or untick a checkbox or radio region. No other region changes.",
    {
      region_id: REGION_ID_SCHEMA,
      checked: v.optional(v.pipe(v.boolean("true or false"), v.description("False to untick.")), true),
    },
    ({ region_id, checked }) => createWriteAction("set_checkbox", region_id, checked ? TICK : NO_TEXT),
  ),
  write_multiline: defineTool(
    "Write text in a multiline region, replacing what it held. Lines wrap at spaces by themselves. The reply says " +
      "whether the text overflows.",
    { region_id: REGION_ID_SCHEMA, text: TEXT_SCHEMA, font_size: FONT_SIZE_SCHEMA },
    ({ region_id, text, font_size }) =>
      createWriteAction("write_multiline", region_id, MeasuredText.fromString(text), font_size),
  ),
  write_cells: defineTool(
    "Write text in a comb region, a character a cell from the left, replacing what it held. The reply says whether " +
      "the text overflows.",
    { region_id: REGION_ID_SCHEMA, text: TEXT_SCHEMA },
    ({ region_id, text }) => createWriteAction("write_cells", region_id, MeasuredText.fromString(text)),
  ),
  clear_region: defineTool("Remove the text from a region.", { region_id: REGION_ID_SCHEMA }, ({ region_id }) => ({
    kind: "clear_region",
    regionId: parseRegionId(region_id),
  })),
  inspect_regions: defineTool(
    "Show the text, font size, alignment and overflow of regions.",
    {
      region_ids: v.optional(
        v.pipe(
          v.array(v.string("a string"), "an array of strings"),
          v.description("The regions to show. Leave it out for every region that holds text."),
        ),
      ),
    },
    ({ region_ids }) => ({ kind: "inspect_regions", regionIds: region_ids?.map(parseRegionId) ?? null }),
  ),
  done: defineTool("Submit the form. This ends the episode.", {}, () => DONE_ACTION),
};

function buildToolDefinition(name: string): Tool {
  const { description, schema } = FORM_TOOLS[name];
  const { $schema: _schemaUri, ...parameters } = toJsonSchema(schema);
  return { type: "function", function: { name, description, parameters } };
}

const toolListCache = new Map<string, readonly Tool[]>();

/** Returns the same array instance for the same tool names, so that formats can cache its serialized text. */
export function getTools(kinds: readonly FieldKind[]): readonly Tool[] {
  const names = getToolNames(kinds);
  const tools = toolListCache.get(String(names)) ?? names.map(buildToolDefinition);
  toolListCache.set(String(names), tools);
  return tools;
}

/** Models that follow a strict schema send null for an optional argument that they do not use. */
function dropOptionalNulls(args: unknown, schema: ArgumentSchema): void {
  if (!isObject(args)) return;
  for (const name in schema.entries) {
    if (args[name] === null && schema.entries[name].type === "optional") delete args[name];
  }
}

export function parseCall(tool: string, argumentsText: string): FormAction {
  const createMalformedAction = (problem: string): FormAction => ({ kind: "malformed", tool, argumentsText, problem });
  // FormEpisode has the task's tool list and builds the actual error reply.
  if (!Object.hasOwn(FORM_TOOLS, tool)) return createMalformedAction("unknown tool");
  if (argumentsText.length > MAX_ARGUMENTS_LENGTH) {
    return createMalformedAction(
      `arguments have ${argumentsText.length} characters; the limit is ${MAX_ARGUMENTS_LENGTH}`,
    );
  }
  let args: unknown;
  try {
    args = JSON.parse(argumentsText.trim() || "{}");
  } catch {
    // JSON.parse error messages differ between Node versions, and a transcript must be reproducible.
    return createMalformedAction("arguments are not valid JSON");
  }
  const { schema, toAction } = FORM_TOOLS[tool];
  dropOptionalNulls(args, schema);
  const validation = checkArguments(schema, args);
  if (!validation.ok) return createMalformedAction(validation.problem);
  const { region_id, region_ids } = validation.value as { region_id?: string; region_ids?: string[] };
  const unknownRegionName = (region_ids ?? [region_id]).find(
    (name) => name !== undefined && parseRegionId(name) === NO_REGION_ID,
  );
  return unknownRegionName === undefined
    ? toAction(validation.value)
    : createMalformedAction(formatUnknownRegionError(unknownRegionName));
}
