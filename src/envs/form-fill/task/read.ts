import * as v from "valibot";
import { createIntegerSchema, isObject } from "../../../core/arguments.ts";
import { RunError } from "../../../core/errors.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import { BUDGET_SCHEMA, ENVIRONMENT_ID, STRAY_WRITE_RULES } from "../config.ts";
import { findUnsupportedCodePoint } from "../font.ts";
import { END_OF_PARTS, type Form, LABEL_ROLES, NO_REGION_ID, PLACEMENTS, parseRegionId } from "../form.ts";
import { type Corners, GRID_SIZE, MAX_PAGE_SIDE_POINTS, US_LETTER } from "../geometry.ts";
import { FIELD_KINDS, type FieldKind, isTickBox, REGION_KINDS } from "../kinds.ts";
import { MeasuredText, NO_TEXT, TICK } from "../measured-text.ts";
import type { TaskSettings } from "./write.ts";

function hasEqualColumnLengths(table: object): boolean {
  const columns = Object.values(table).filter(Array.isArray);
  return columns.every(({ length }) => length > 0 && length === columns[0].length);
}

function createTableSchema<Columns extends Record<string, v.GenericSchema<unknown[] | null | undefined>>>(
  columns: Columns,
): v.GenericSchema<v.InferOutput<v.ObjectSchema<Columns, undefined>>> {
  return v.pipe(
    v.object(columns),
    v.check((value) => hasEqualColumnLengths(value), "columns must be non-empty and of equal length"),
  );
}

/** Creates a column schema from the predicate `isItem`, because a schema per item would dominate the replay time. */
function createColumnSchema<Item>(
  isItem: (item: unknown) => boolean,
  itemDescription: string,
): v.GenericSchema<Item[]> {
  return v.custom(
    (list) => Array.isArray(list) && list.every(isItem),
    `the column must be a list of ${itemDescription}`,
  );
}

function createEnumColumnSchema<Name extends string>(names: readonly Name[]): v.GenericSchema<Name[]> {
  return createColumnSchema((item) => names.includes(item as Name), names.join(", "));
}

function isCoordinate(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) <= GRID_SIZE;
}

function isDrawable(text: unknown): boolean {
  return typeof text === "string" && findUnsupportedCodePoint(text) === null;
}

const BOX_COLUMN_SCHEMA = createColumnSchema<Corners>(
  (box) => Array.isArray(box) && box.length === 4 && box.every(isCoordinate),
  `boxes, each four integers from 0 to ${GRID_SIZE}`,
);
const DRAWABLE_TEXT_RULE = "text that the font can draw";
const TEXT_COLUMN_SCHEMA = createColumnSchema<string>((text) => text !== "" && isDrawable(text), DRAWABLE_TEXT_RULE);
const ID_COLUMN_SCHEMA = v.pipe(
  createColumnSchema<string>((id) => typeof id === "string" && parseRegionId(id) !== NO_REGION_ID, "region ids"),
  v.check((ids) => new Set(ids).size === ids.length, "region ids must be distinct"),
);
const PAGE_SIDE_SCHEMA = createIntegerSchema(1, MAX_PAGE_SIDE_POINTS);

const TASK_SCHEMA = v.object({
  template: v.string(),
  curriculum_tier: v.nullable(createIntegerSchema(0)),
  max_turns: BUDGET_SCHEMA,
  max_tool_calls: BUDGET_SCHEMA,
  stray_writes: v.nullish(v.picklist(STRAY_WRITE_RULES), "ignore"),
  original: v.nullish(
    v.object({
      digest: v.pipe(v.string(), v.hexadecimal()),
      page: createIntegerSchema(1),
      width: PAGE_SIDE_SCHEMA,
      height: PAGE_SIDE_SCHEMA,
    }),
  ),
  field_kinds: v.nullish(v.array(v.picklist(FIELD_KINDS))),
  parts: v.nullish(
    createTableSchema({
      field: v.array(createIntegerSchema(0)),
      region: ID_COLUMN_SCHEMA,
      text: createColumnSchema<string>(isDrawable, DRAWABLE_TEXT_RULE),
    }),
  ),
  fields: createTableSchema({ name: TEXT_COLUMN_SCHEMA, value: TEXT_COLUMN_SCHEMA, region: ID_COLUMN_SCHEMA }),
  regions: createTableSchema({
    id: ID_COLUMN_SCHEMA,
    // Arrow fills in null for columns that only other rows have.
    cells: v.nullish(createColumnSchema<number>(isCoordinate, `integers from 0 to ${GRID_SIZE}`)),
    kind: v.nullish(createEnumColumnSchema(REGION_KINDS)),
    option: v.nullish(createColumnSchema<string>((option) => typeof option === "string", "strings")),
    bbox: BOX_COLUMN_SCHEMA,
  }),
  labels: createTableSchema({
    text: TEXT_COLUMN_SCHEMA,
    role: createEnumColumnSchema(LABEL_ROLES),
    bbox: BOX_COLUMN_SCHEMA,
  }),
  sections: v.nullish(
    createTableSchema({
      columns: v.array(createIntegerSchema(1, 20)),
      placement: createEnumColumnSchema(PLACEMENTS),
      bbox: BOX_COLUMN_SCHEMA,
    }),
  ),
});

type StoredTask = v.InferOutput<typeof TASK_SCHEMA>;

function createInvalidTaskError(problem: string): RunError {
  return new RunError(`not a ${ENVIRONMENT_ID} task: ${problem}`);
}

function readAnswers({ fields, regions, parts }: StoredTask): Pick<Form, "answers" | "nextPartIndexes" | "expected"> {
  const { field, region, text } = parts ?? { ...fields, field: [...fields.name.keys()], text: fields.value };
  const answers = new Int32Array(fields.name.length).fill(END_OF_PARTS);
  const nextPartIndexes = new Int16Array(regions.id.length);
  const expected = regions.id.map(() => NO_TEXT);
  // Iterates in reverse, so that prepending each part to its linked list preserves the order.
  for (let partIndex = field.length - 1; partIndex >= 0; partIndex--) {
    const index = regions.id.indexOf(region[partIndex]);
    if (index === -1) throw createInvalidTaskError("a field's region is not in regions.id");
    if (field[partIndex] >= answers.length) throw createInvalidTaskError("an index in parts.field is out of range");
    nextPartIndexes[index] = answers[field[partIndex]];
    answers[field[partIndex]] = index;
    if (text[partIndex] !== "")
      expected[index] = isTickBox(regions.kind?.[index] ?? "") ? TICK : MeasuredText.fromString(text[partIndex]);
  }
  if (answers.includes(END_OF_PARTS)) throw createInvalidTaskError("a field has no region");
  const fieldsWithText = new Set(field.filter((_, partIndex) => text[partIndex] !== ""));
  if (fieldsWithText.size < answers.length) throw createInvalidTaskError("a field has no expected text");
  return { answers, nextPartIndexes, expected };
}

/**
 * Validates the columns that `field_kinds` requires. Without them, every field would be read as single-line text and
 * scored incorrectly.
 */
function validateKindColumns({ field_kinds, stray_writes, parts, regions: { kind, cells, option } }: StoredTask): void {
  if (field_kinds?.length && !(parts && kind)) throw createInvalidTaskError("field_kinds needs parts and regions.kind");
  if (kind?.some((name, index) => name === "comb" && !cells?.[index]))
    throw createInvalidTaskError("a comb has no cells");
  if (stray_writes === "fail" && kind?.some(isTickBox) && !option)
    throw createInvalidTaskError('stray_writes "fail" needs regions.option for tick boxes');
}

/** Returns the `field_kinds` of `task` without validation. Faster than `readTask`, and never throws. */
export function readStoredKinds(task: unknown): FieldKind[] {
  const kinds = isObject(task) ? task.field_kinds : null;
  return Array.isArray(kinds) ? kinds : [];
}

export function readTask(storedTask: unknown): { form: Form; settings: TaskSettings } {
  const result = v.safeParse(TASK_SCHEMA, storedTask, { abortEarly: true });
  if (!result.success)
    throw createInvalidTaskError(`${v.getDotPath(result.issues[0]) ?? "task"}: ${result.issues[0].message}`);
  const task = result.output;
  validateKindColumns(task);
  const { original, fields, regions, labels, sections } = task;
  const form: Form = {
    template: task.template,
    size: original ? { width: original.width, height: original.height } : US_LETTER,
    original: original ? { digest: original.digest, page: original.page } : null,
    profile: fields.name.map((name, i) => ({
      name: new EncodedString(name),
      value: MeasuredText.fromString(fields.value[i]),
    })),
    ...readAnswers(task),
    options: regions.option ?? [],
    regions: regions.bbox.map(([x0, y0, x1, y1], i) => {
      const [kind, cells] = [regions.kind?.[i] ?? "text", regions.cells?.[i] ?? 0];
      return { id: parseRegionId(regions.id[i]), kind, cells, x0, y0, x1, y1 };
    }),
    labels: labels.bbox.map(([x0, y0, x1, y1], i) => ({ text: new EncodedString(labels.text[i]), x0, y0, x1, y1 })),
    roles: new Uint8Array(labels.role.map((role) => LABEL_ROLES.indexOf(role))),
    sections:
      sections?.bbox.map(([x0, y0, x1, y1], i) => ({
        placement: sections.placement[i],
        columns: sections.columns[i],
        x0,
        y0,
        x1,
        y1,
      })) ?? [],
  };
  const { curriculum_tier: tier, field_kinds: kinds, max_turns: maxTurns, max_tool_calls: maxToolCalls } = task;
  return { form, settings: { tier, kinds: kinds ?? [], strayWrites: task.stray_writes, maxTurns, maxToolCalls } };
}
