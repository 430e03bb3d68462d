// A port of Python 3.12's fromisoformat, which parses UTF-8 bytes and ignores some invalid characters.
import { requireString } from "../../runtime/arguments.ts";
import { createValueError, type PyException, Unsupported } from "../../runtime/exceptions.ts";
import { consumeStepsForSize } from "../../runtime/limits.ts";
import { repr } from "../../runtime/repr.ts";
import { toUtf8 } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import { createValidatedDate, type PyDate } from "./date.ts";
import { PyDatetime } from "./datetime.ts";
import { hasUnpairedSurrogate, parseFixedDigits } from "./digits.ts";
import { getIsoWeekStart, toYearMonthDay, type YearMonthDay } from "./gregorian.ts";
import { MIDNIGHT, type PyTime, replaceTime } from "./time.ts";
import { createTimedelta } from "./timedelta.ts";
import { createTimezone, UTC, type Zone } from "./timezone.ts";

type TimeFields = [hour: number, minute: number, second: number, microsecond: number];

function toUtf8Argument(value: Value): string {
  const text = requireString(value, () => "fromisoformat: argument must be str");
  consumeStepsForSize(text.length);
  if (text.includes("\0") || hasUnpairedSurrogate(text))
    throw new Unsupported("a NUL or a lone surrogate in fromisoformat()");
  return toUtf8(text);
}

function createIsoFormatError(value: Value): PyException {
  return createValueError(`Invalid isoformat string: ${repr(value)}`);
}

function readDate(text: string, dateLength: number): YearMonthDay | undefined {
  const year = parseFixedDigits(text, 0, 4);
  const separatorLength = text[4] === "-" ? 1 : 0;
  const isWeek = text[4 + separatorLength] === "W";
  const monthOrWeekIndex = 4 + separatorLength + Number(isWeek);
  const monthOrWeek = parseFixedDigits(text, monthOrWeekIndex, 2);
  const isDayOmitted = isWeek && monthOrWeekIndex + 2 >= dateLength;
  const day = isDayOmitted ? 1 : parseFixedDigits(text, monthOrWeekIndex + 2 + separatorLength, isWeek ? 1 : 2);
  if (
    year < 0 ||
    monthOrWeek < 0 ||
    day < 0 ||
    (separatorLength === 1 && !isDayOmitted && text[monthOrWeekIndex + 2] !== "-")
  )
    return undefined;
  if (!isWeek) return [year, monthOrWeek, day];
  if (year === 0) throw new Unsupported("an ISO week in year 0");
  const mondayOrdinal = getIsoWeekStart(year, monthOrWeek);
  return mondayOrdinal === undefined || day < 1 || day > 7 ? undefined : toYearMonthDay(mondayOrdinal + day - 1);
}

/** Parses `text` from `start` to `end`. Trailing characters are allowed only if a UTC offset follows. */
function readTimeFields(text: string, start: number, end: number): TimeFields | undefined {
  const timeFields: TimeFields = [0, 0, 0, 0];
  const hasColons = text[start + 2] === ":";
  const rejectTrailingText = (index: number): TimeFields | undefined =>
    index >= text.length || end < text.length ? timeFields : undefined;
  let index = start;
  for (let fieldIndex = 0; fieldIndex < 3; fieldIndex++) {
    timeFields[fieldIndex] = parseFixedDigits(text, index, 2);
    if (timeFields[fieldIndex] < 0) return undefined;
    const nextCharacter = text[index + 2];
    if (index + 3 >= end) return rejectTrailingText(index + 2);
    const startsFraction = nextCharacter === "." || nextCharacter === ",";
    if (hasColons && nextCharacter !== ":" && !startsFraction) return undefined;
    index += hasColons || startsFraction ? 3 : 2;
    if (startsFraction) break;
  }
  const digitCount = Math.min(6, end - index);
  timeFields[3] = parseFixedDigits(text, index, digitCount) * 10 ** (6 - digitCount);
  if (timeFields[3] < 0) return undefined;
  while (parseFixedDigits(text, index, 1) >= 0) index++;
  return rejectTrailingText(index);
}

function readOffset(text: string, index: number): Zone | undefined {
  if (text[index] === "Z") return index === text.length - 1 ? UTC : undefined;
  const timeFields = readTimeFields(text, index + 1, text.length);
  if (timeFields === undefined) return undefined;
  const sign = text[index] === "-" ? -1 : 1;
  const seconds = timeFields[0] * 3600 + timeFields[1] * 60 + timeFields[2];
  return seconds === 0 ? UTC : createTimezone(createTimedelta(sign * seconds, sign * timeFields[3]));
}

function readTime(text: string): [...TimeFields, Zone | null] | undefined {
  const offsetIndex = text.search(/[Z+-]/);
  const timeFields = readTimeFields(text, 0, offsetIndex === -1 ? text.length : offsetIndex);
  if (timeFields === undefined) return undefined;
  const zone = offsetIndex === -1 ? null : readOffset(text, offsetIndex);
  return zone === undefined ? undefined : [...timeFields, zone];
}

/** Any character can separate the date from the time, even a digit, which makes week dates ambiguous. */
function findDateLength(text: string): number {
  if (text.length === 7) return 7;
  if (text[4] === "-") return text[5] !== "W" || (text[8] === "-" && parseFixedDigits(text, 10, 1) < 0) ? 10 : 8;
  if (text[4] !== "W") return 8;
  let end = 7;
  while (parseFixedDigits(text, end, 1) >= 0) end++;
  return end < 9 ? end : 7 + (end % 2);
}

export function parseIsoDate(value: Value): PyDate {
  const text = toUtf8Argument(value);
  const fields = [7, 8, 10].includes(text.length) ? readDate(text, text.length) : undefined;
  if (fields === undefined) throw createIsoFormatError(value);
  return createValidatedDate(...fields);
}

export function parseIsoTime(value: Value): PyTime {
  const fields = readTime(toUtf8Argument(value).replace(/^T/, ""));
  if (fields === undefined) throw createIsoFormatError(value);
  return replaceTime(MIDNIGHT, ...fields);
}

export function parseIsoDatetime(value: Value): PyDatetime {
  const text = toUtf8Argument(value);
  const dateLength = findDateLength(text);
  const date = readDate(text, dateLength);
  if (date === undefined) throw createIsoFormatError(value);
  const time = text.length > dateLength ? readTime(text.slice(dateLength + 1).replace(/^[\x80-\xbf]+/, "")) : [];
  if (time === undefined) throw createIsoFormatError(value);
  return new PyDatetime(createValidatedDate(...date), replaceTime(MIDNIGHT, ...time));
}
