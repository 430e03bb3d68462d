// Converts a page's named widgets into fields. Widgets with the same name form one field.
import { quoteValue } from "../../../core/errors.ts";
import { formatUnknownName } from "../../../core/names.ts";
import type { Random } from "../../../core/random.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import type { Region } from "../form.ts";
import { GRID_SIZE, type PageSize } from "../geometry.ts";
import { isTickBox, REGION_KINDS, type RegionKind } from "../kinds.ts";
import type { MeasuredText } from "../measured-text.ts";
import { CHOICE_KINDS, ChoiceField } from "./choice-field.ts";
import { DATE_FORMAT_RULE, isDateFormat } from "./patterns.ts";
import { isLeftNeighbor, toPoints } from "./proximity.ts";
import { toGridBox, type Widget } from "./template.ts";
import { type TextBox, TextField } from "./text-field.ts";
import { DATE_KINDS, VALUE_KINDS, type ValueKind } from "./value-kinds.ts";
import { inferValueKind } from "./value-names.ts";

export interface Field {
  readonly name: EncodedString;
  /** Each region's id is the index of its widget in the page's widget list. */
  readonly regions: readonly Region[];
  readonly isSplit: boolean;
  /** Samples a profile value into `value`, and writes each region's expected content to the start of `expected`. */
  sampleValue(random: Random, value: MeasuredText, expected: MeasuredText[]): void;
}

/** A field, or the reason why `widgets` do not form a valid field. */
export type FieldBuildResult = { widgets: Widget[] } & ({ field: Field } | { problem: string });

export function isFillable(widget: Widget): widget is Widget & { kind: RegionKind } {
  return (REGION_KINDS as readonly string[]).includes(widget.kind);
}

export function toRegion({ kind, bbox, max_length }: Widget, id: number): TextBox {
  const maxLength = max_length ?? 0;
  const cells = kind === "comb" ? Math.min(maxLength, GRID_SIZE) : 0;
  return { id, kind: kind as RegionKind, cells, ...toGridBox(bbox), maxLength };
}

/** A setting on any one of a field's widgets applies to the field. */
function getDistinctSettings(widgets: readonly Widget[], key: "value" | "format"): (string | null)[] {
  const settings = [...new Set(widgets.flatMap((widget) => widget[key] ?? []))];
  return settings.length === 0 ? [null] : settings;
}

function createChoiceField(name: EncodedString, widgets: Widget[], regions: Region[], kind: string): Field | string {
  const options = widgets.map(({ option }) => option ?? "");
  if (widgets.length === 1)
    return "a lone box is never asked for; give two or more the same name, each with its option";
  if (options.includes("")) return "each box of a question needs an option";
  if (new Set(options.map((option) => option.toLowerCase())).size < options.length) return "two options are the same";
  if (!(CHOICE_KINDS as readonly string[]).includes(kind))
    return `the value of a question must be "one" or "some", got ${quoteValue(kind)}`;
  if (kind === "some" && widgets.some((widget) => widget.kind === "radio"))
    return 'value must be "one" for radio buttons, got "some"';
  return new ChoiceField(name, regions, options, kind === "some");
}

function createTextField(
  name: EncodedString,
  widgets: Widget[],
  boxes: TextBox[],
  declaredKind: string | null,
  pageSize: PageSize,
): Field | string {
  const choices = widgets[0].choices ?? [];
  const kind = (declaredKind ?? (choices.length > 0 ? "listed" : inferValueKind(name.text))) as ValueKind | null;
  const [format] = getDistinctSettings(widgets, "format");
  const kinds = Object.keys(VALUE_KINDS);
  if (kind === null) return `cannot infer the value kind from name; set value to one of ${kinds.join(", ")}`;
  if (!kinds.includes(kind)) return formatUnknownName("value", kind, kinds);
  if (kind === "listed" && choices.length === 0) return 'the value "listed" requires choices, an array of strings';
  if (format !== null && !DATE_KINDS.includes(kind))
    return `format is valid only when value is one of ${DATE_KINDS.join(", ")}`;
  if (format !== null && !isDateFormat(format)) return `format must be ${DATE_FORMAT_RULE}, got ${quoteValue(format)}`;
  const row = boxes.toSorted((a, b) => a.x0 - b.x0);
  const rects = row.map((box) => toPoints(box, pageSize));
  const isRow = rects.every((rect, index) => index === 0 || isLeftNeighbor(rects[index - 1], rect));
  if (row.length > 1 && (!isRow || row.some((box) => box.kind === "multiline")))
    return "they have the same name, but are not one-line boxes side by side; give each widget a unique name";
  const maxLength = row.length === 1 ? row[0].maxLength : 0;
  const field = TextField.create(name, row, kind, { format, choices, maxLength }, pageSize);
  return field ?? `no ${kind} value fits ${row.length > 1 ? `these ${row.length} boxes, one part in each` : "it"}`;
}

function createField(widgets: Widget[], regions: TextBox[], pageSize: PageSize): Field | string {
  const name = new EncodedString(widgets[0].name as string);
  const unfillableWidget = widgets.find((widget) => !isFillable(widget));
  if (unfillableWidget) return `a widget of kind ${unfillableWidget.kind} is not fillable; set its name to null`;
  const conflictingKey = (["value", "format"] as const).find((key) => getDistinctSettings(widgets, key).length > 1);
  if (conflictingKey) return `they have the same name, but not the same ${conflictingKey}`;
  const [value] = getDistinctSettings(widgets, "value");
  const tickBoxCount = widgets.filter(({ kind }) => isTickBox(kind)).length;
  if (tickBoxCount === 0) return createTextField(name, widgets, regions, value, pageSize);
  return tickBoxCount === widgets.length
    ? createChoiceField(name, widgets, regions, value ?? "one")
    : "a tick box and a text box have the same name";
}

export function buildFields(widgets: readonly Widget[], pageSize: PageSize): FieldBuildResult[] {
  const indexesByName = new Map<string, number[]>();
  for (const [index, { name }] of widgets.entries()) {
    if (name !== null) indexesByName.set(name.toLowerCase(), [...(indexesByName.get(name.toLowerCase()) ?? []), index]);
  }
  return [...indexesByName.values()].map((indexes) => {
    const fieldWidgets = indexes.map((index) => widgets[index]);
    const fieldOrProblem = createField(
      fieldWidgets,
      indexes.map((index) => toRegion(widgets[index], index)),
      pageSize,
    );
    return typeof fieldOrProblem === "string"
      ? { widgets: fieldWidgets, problem: fieldOrProblem }
      : { widgets: fieldWidgets, field: fieldOrProblem };
  });
}
