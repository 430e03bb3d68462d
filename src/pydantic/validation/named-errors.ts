// Built-in errors that source raises by name, with `PydanticKnownError` or `ValidationError.from_exception_data`.

import { PyDict } from "../../python/runtime/collections.ts";
import { createPyError, createTypeError, KEY_ERROR, Unsupported } from "../../python/runtime/exceptions.ts";
import { str } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import type { Value } from "../../python/runtime/values.ts";
import { getPluralSuffix } from "./failures.ts";

/** `{name}` is a context entry, and `{s}` is the plural suffix for the preceding entry. */
const MESSAGE_TEMPLATES = new Map(
  Object.entries({
    missing: "Field required",
    extra_forbidden: "Extra inputs are not permitted",
    value_error: "Value error, {error}",
    assertion_error: "Assertion failed, {error}",
    greater_than: "Input should be greater than {gt}",
    greater_than_equal: "Input should be greater than or equal to {ge}",
    less_than: "Input should be less than {lt}",
    less_than_equal: "Input should be less than or equal to {le}",
    too_short: "{field_type} should have at least {min_length} item{s} after validation, not {actual_length}",
    too_long: "{field_type} should have at most {max_length} item{s} after validation, not {actual_length}",
    string_too_short: "String should have at least {min_length} character{s}",
    string_too_long: "String should have at most {max_length} character{s}",
    string_pattern_mismatch: "String should match pattern '{pattern}'",
    multiple_of: "Input should be a multiple of {multiple_of}",
    finite_number: "Input should be a finite number",
    enum: "Input should be {expected}",
    literal_error: "Input should be {expected}",
    string_type: "Input should be a valid string",
    int_type: "Input should be a valid integer",
    int_parsing: "Input should be a valid integer, unable to parse string as an integer",
    float_type: "Input should be a valid number",
    float_parsing: "Input should be a valid number, unable to parse string as a number",
    bool_type: "Input should be a valid boolean",
    list_type: "Input should be a valid list",
    dict_type: "Input should be a valid dictionary",
    date_past: "Date should be in the past",
    date_future: "Date should be in the future",
    datetime_past: "Input should be in the past",
    datetime_future: "Input should be in the future",
    timezone_naive: "Input should not have timezone info",
    timezone_aware: "Input should have timezone info",
  }),
);

/** Matches Pydantic 1 error types, which Pydantic 2 does not recognise. */
const V1_ERROR_TYPE_PATTERN = /^type_error$|^(type|value)_error\.[\w.]+$/;

const STRING_CONTEXT_KEYS = ["field_type", "pattern", "expected"];

function formatContextEntry(name: string, value: Value): string {
  if (name === "error" && value !== null) return str(value);
  const kind = STRING_CONTEXT_KEYS.includes(name) ? "text" : name.endsWith("_length") ? "count" : "number";
  if (typeof value === "string" && kind === "text") return value;
  if (typeof value === "number" && (kind === "count" ? value >= 0 : kind === "number")) return String(value);
  if (value instanceof PyFloat && kind === "number" && /^-?[\d.]+$/.test(str(value)) && value.value !== 0)
    return String(value.value);
  throw new Unsupported(`this ${name} in the ctx of an error`);
}

export function formatKnownError(type: string, context: Value): string {
  if (V1_ERROR_TYPE_PATTERN.test(type)) throw createPyError(KEY_ERROR, `Invalid error type: '${type}'`);
  const template = MESSAGE_TEMPLATES.get(type);
  if (template === undefined) throw new Unsupported(`a ValidationError of type ${type}`);
  let lastEntry: Value | undefined;
  return template.replace(/\{(\w+)\}/g, (_, name: string) => {
    if (name === "s") return getPluralSuffix(lastEntry ?? null);
    lastEntry = context instanceof PyDict ? context.get(name) : undefined;
    if (lastEntry !== undefined) return formatContextEntry(name, lastEntry);
    const title = type.replace(/(?:^|_)(.)/g, (_match, initial: string) => initial.toUpperCase());
    throw createTypeError(`${title}: '${name}' required in context`);
  });
}
