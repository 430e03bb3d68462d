// The file that `rollmill import` writes and a user edits.
import { readFileSync } from "node:fs";
import * as v from "valibot";
import { type ArgumentSchema, checkArguments, createIntegerSchema, isObject } from "../../../core/arguments.ts";
import { describeReadError, getErrorMessage, UsageError } from "../../../core/errors.ts";
import { findUnsupportedCodePoint } from "../font.ts";
import { MAX_LABEL_COUNT } from "../form.ts";
import { type Box, type Corners, GRID_SIZE } from "../geometry.ts";
import { OPTION_SEPARATOR, REGION_KINDS } from "../kinds.ts";

export const TEMPLATE_VERSION = 1;
/** In points. On a larger page, one grid step would be a significant fraction of a line height. */
export const PAGE_SIDE_LIMITS = { min: 36, max: 3400 };

/** Widget kinds that do not become regions and are not shown to the model. */
export const UNFILLABLE_KINDS = ["button", "signature", "read_only", "hidden", "off_page"] as const;
const WIDGET_KINDS = [...REGION_KINDS, ...UNFILLABLE_KINDS] as const;
export type WidgetKind = (typeof WIDGET_KINDS)[number];

const TEXT_RULE = "single-line text with only characters that the font supports";
const TEXT_SCHEMA = v.pipe(
  v.string(TEXT_RULE),
  v.trim(),
  v.normalize("NFC"),
  v.maxLength(1000, "at most 1000 characters"),
  v.check((text) => text !== "" && findUnsupportedCodePoint(text) === null, TEXT_RULE),
);
/** Creates a schema for text that does not contain `separator`, which would make a profile line ambiguous. */
function createTextSchemaWithout(separator: string): v.GenericSchema<string> {
  const hasNoSeparator = (text: string): boolean => !`${text} `.includes(separator);
  return v.pipe(TEXT_SCHEMA, v.check(hasNoSeparator, `text without "${separator}"`));
}

const BOX_RULE = "[x0, y0, x1, y1], from 0 to 1, with x0 <= x1 and y0 <= y1";
const COORDINATE_SCHEMA = v.pipe(v.number(BOX_RULE), v.minValue(0, BOX_RULE), v.maxValue(1, BOX_RULE));
const BBOX_SCHEMA = v.pipe(
  v.strictTuple([COORDINATE_SCHEMA, COORDINATE_SCHEMA, COORDINATE_SCHEMA, COORDINATE_SCHEMA], BOX_RULE),
  v.check(([x0, y0, x1, y1]) => x0 <= x1 && y0 <= y1, BOX_RULE),
);
const NOTE_SCHEMA = v.optional(v.string("a string"));
const LIST_SCHEMA = v.array(v.unknown(), "a list");

const WIDGET_SCHEMA = v.strictObject({
  id: v.string("a string"),
  name: v.nullish(createTextSchemaWithout(": "), null),
  option: v.nullish(createTextSchemaWithout(OPTION_SEPARATOR)),
  value: v.nullish(v.string("the name of a kind of value, or null"), null),
  format: v.nullish(TEXT_SCHEMA),
  kind: v.picklist(WIDGET_KINDS, `one of ${WIDGET_KINDS.join(", ")}`),
  max_length: v.nullish(createIntegerSchema(1)),
  bbox: BBOX_SCHEMA,
  // Annotations for the user who edits the file.
  hint: NOTE_SCHEMA,
  reported: NOTE_SCHEMA,
  field: NOTE_SCHEMA,
  choices: v.nullish(v.array(TEXT_SCHEMA, "a list of strings")),
});
const LABEL_SCHEMA = v.strictObject({ text: TEXT_SCHEMA, bbox: BBOX_SCHEMA });
const PAGE_SIDE_SCHEMA = createIntegerSchema(PAGE_SIDE_LIMITS.min, PAGE_SIDE_LIMITS.max);
const PAGE_SCHEMA = v.strictObject({
  page: createIntegerSchema(1),
  size: v.strictTuple([PAGE_SIDE_SCHEMA, PAGE_SIDE_SCHEMA], "[width, height] in points"),
  widgets: LIST_SCHEMA,
  labels: v.pipe(LIST_SCHEMA, v.maxLength(MAX_LABEL_COUNT, `at most ${MAX_LABEL_COUNT} labels`)),
});
const DIGEST_RULE = "the 16 hexadecimal digits that import wrote";
const TEMPLATE_SCHEMA = v.strictObject({
  rollmill_template: v.literal(TEMPLATE_VERSION, `${TEMPLATE_VERSION} (a later version needs a later rollmill)`),
  name: TEXT_SCHEMA,
  /** Relative to the template's directory. */
  pdf: v.string("a path"),
  pdf_digest: v.pipe(v.string(DIGEST_RULE), v.regex(/^[\da-f]{16}$/, DIGEST_RULE)),
  pages: LIST_SCHEMA,
});

export type Widget = v.InferOutput<typeof WIDGET_SCHEMA>;
export type TemplateLabel = v.InferOutput<typeof LABEL_SCHEMA>;
export type TemplatePage = Omit<v.InferOutput<typeof PAGE_SCHEMA>, "widgets" | "labels"> & {
  widgets: Widget[];
  labels: TemplateLabel[];
};
export type Template = Omit<v.InferOutput<typeof TEMPLATE_SCHEMA>, "pages"> & { pages: TemplatePage[] };

export function toGridBox(bbox: Readonly<Corners>): Box {
  const [x0, y0, x1, y1] = bbox.map((value) => Math.round(value * GRID_SIZE));
  return { x0, y0, x1, y1 };
}

function validateInput<S extends ArgumentSchema>(location: string, schema: S, input: unknown): v.InferOutput<S> {
  const validation = checkArguments(schema, input);
  if (validation.ok) return validation.value;
  throw new UsageError(`${location}: ${validation.problem.replace(/^(unknown )?argument/, "$1member")}`);
}

function validatePage(path: string, input: unknown, index: number): TemplatePage {
  const page = validateInput(`${path}, entry ${index + 1} of pages`, PAGE_SCHEMA, input);
  const location = `${path}, page ${page.page}`;
  const widgets = page.widgets.map((widget, widgetIndex) =>
    validateInput(
      `${location}, ${isObject(widget) && widget.id ? widget.id : `widget ${widgetIndex + 1}`}`,
      WIDGET_SCHEMA,
      widget,
    ),
  );
  const labels = page.labels.map((label, labelIndex) =>
    validateInput(`${location}, label ${labelIndex + 1}`, LABEL_SCHEMA, label),
  );
  return { ...page, widgets, labels };
}

function readText(path: string): string {
  try {
    const bytes = readFileSync(path);
    if (bytes.subarray(0, 5).toString() === "%PDF-")
      throw new Error("it is a PDF; create a template with rollmill import");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${describeReadError(error)}`);
  }
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The file has one widget per line, so a line number locates the syntax error better than a character offset.
    const errorOffset = /at position (\d+)/.exec(getErrorMessage(error))?.[1];
    const lineSuffix = errorOffset && `, line ${text.slice(0, Number(errorOffset)).split("\n").length}`;
    throw new UsageError(`${path}${lineSuffix ?? ""} is not valid JSON: ${getErrorMessage(error)}`);
  }
}

export function readTemplate(path: string): Template {
  const input = parseJson(path, readText(path));
  if (!isObject(input) || !("rollmill_template" in input))
    throw new UsageError(`${path} is not a template; create one with rollmill import`);
  const file = validateInput(path, TEMPLATE_SCHEMA, input);
  return { ...file, pages: file.pages.map((page, index) => validatePage(path, page, index)) };
}
