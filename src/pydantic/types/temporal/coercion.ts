// Pydantic's lax-mode coercion of other values to dates, times and durations.

import { PyDate } from "../../../python/modules/datetime/date.ts";
import { PyDatetime } from "../../../python/modules/datetime/datetime.ts";
import { hasUnpairedSurrogate } from "../../../python/modules/datetime/digits.ts";
import { MIDNIGHT, type PyTime } from "../../../python/modules/datetime/time.ts";
import type { PyTimedelta } from "../../../python/modules/datetime/timedelta.ts";
import { tryUnwrapInt } from "../../../python/runtime/arguments.ts";
import { consumeSteps } from "../../../python/runtime/limits.ts";
import { PyBytes, PyFloat, toUtf8 } from "../../../python/runtime/scalars.ts";
import { unwrapPrimitive } from "../../../python/runtime/types.ts";
import { PyObject, type Value } from "../../../python/runtime/values.ts";
import { STRING_UNICODE_FAILURE, type ValidationFailure } from "../../validation/failures.ts";
import { convertNumberToDatetime, isMidnight, parseDate, parseDatetime } from "./parse-date.ts";
import { convertNumberToDuration, parseDuration } from "./parse-duration.ts";
import { convertNumberToTime, type ParseResult, parseTime } from "./parse-time.ts";

export const DATE_TYPE_FAILURE: ValidationFailure = ["date_type", "Input should be a valid date"];
export const DATETIME_TYPE_FAILURE: ValidationFailure = ["datetime_type", "Input should be a valid datetime"];
export const TIME_TYPE_FAILURE: ValidationFailure = ["time_type", "Input should be a valid time"];
export const TIMEDELTA_TYPE_FAILURE: ValidationFailure = ["time_delta_type", "Input should be a valid timedelta"];
const INEXACT_DATE_FAILURE: ValidationFailure = [
  "date_from_datetime_inexact",
  "Datetimes provided to dates should have zero time - e.g. be exact dates",
];

/** Returns the bytes of a str or bytes, the value of a number, or the failure for any other input. */
function extractRawValue(input: Value, typeFailure: ValidationFailure): string | number | ValidationFailure {
  const primitive = unwrapPrimitive(input);
  if (typeof primitive === "string") {
    consumeSteps(primitive.length >> 4);
    const bytes = toUtf8(primitive);
    return bytes.length !== primitive.length && hasUnpairedSurrogate(primitive) ? STRING_UNICODE_FAILURE : bytes;
  }
  if (typeof primitive === "number") return primitive;
  if (typeof primitive === "bigint") return Number.isFinite(Number(primitive)) ? Number(primitive) : typeFailure;
  if (primitive instanceof PyBytes) {
    consumeSteps(primitive.text.length >> 4);
    return primitive.text;
  }
  const float =
    primitive instanceof PyObject && !(primitive instanceof PyFloat) ? primitive.convertToNumber?.("float") : primitive;
  return float instanceof PyFloat ? float.value : typeFailure;
}

function toValueOrFailure<T>(parseResult: ParseResult<T>, type: string, messagePrefix: string): T | ValidationFailure {
  return typeof parseResult === "string" ? [type, `${messagePrefix}, ${parseResult}`] : parseResult;
}

export function coerceDate(input: Value): PyDate | ValidationFailure {
  if (input instanceof PyDatetime) return isMidnight(input) ? input.date : INEXACT_DATE_FAILURE;
  const rawValue = extractRawValue(input, DATE_TYPE_FAILURE);
  if (typeof rawValue === "object") return rawValue;
  const date = typeof rawValue === "string" ? parseDate(rawValue) : undefined;
  if (date instanceof PyDate) return date;
  const datetime = typeof rawValue === "string" ? parseDatetime(rawValue) : convertNumberToDatetime(rawValue);
  if (typeof datetime !== "string") return coerceDate(datetime);
  return ["date_from_datetime_parsing", `Input should be a valid date or datetime, ${datetime}`];
}

export function coerceDatetime(input: Value): PyDatetime | ValidationFailure {
  if (input instanceof PyDate) return new PyDatetime(input, MIDNIGHT);
  const rawValue = extractRawValue(input, DATETIME_TYPE_FAILURE);
  if (typeof rawValue === "object") return rawValue;
  if (typeof rawValue === "number")
    return toValueOrFailure(convertNumberToDatetime(rawValue), "datetime_parsing", DATETIME_TYPE_FAILURE[1]);
  const datetime = parseDatetime(rawValue);
  if (typeof datetime !== "string") return datetime;
  const date = parseDate(rawValue);
  if (typeof date !== "string") return coerceDatetime(date);
  return ["datetime_from_date_parsing", `Input should be a valid datetime or date, ${date}`];
}

export function coerceTime(input: Value): PyTime | ValidationFailure {
  const rawValue = extractRawValue(input, TIME_TYPE_FAILURE);
  if (typeof rawValue === "object") return rawValue;
  const time = typeof rawValue === "string" ? parseTime(rawValue) : convertNumberToTime(rawValue);
  return toValueOrFailure(time, "time_parsing", "Input should be in a valid time format");
}

export function coerceTimedelta(input: Value): PyTimedelta | ValidationFailure {
  const rawValue = typeof input === "boolean" ? Number(input) : extractRawValue(input, TIMEDELTA_TYPE_FAILURE);
  if (typeof rawValue === "object") return rawValue;
  const duration =
    typeof rawValue === "string" ? parseDuration(rawValue) : convertNumberToDuration(rawValue, tryUnwrapInt(input));
  return toValueOrFailure(duration, "time_delta_parsing", TIMEDELTA_TYPE_FAILURE[1]);
}
