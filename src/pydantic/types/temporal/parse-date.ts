// Parses dates and datetimes as speedate does. Year 0 is accepted here, and rejected only after the constraint checks.
import { PyDate } from "../../../python/modules/datetime/date.ts";
import { PyDatetime } from "../../../python/modules/datetime/datetime.ts";
import { parseFixedDigits } from "../../../python/modules/datetime/digits.ts";
import {
  floorMod,
  getDaysInMonth,
  MAX_ORDINAL,
  MICROSECONDS_PER_SECOND,
  SECONDS_PER_DAY,
  toOrdinal,
  toYearMonthDay,
  UNIX_EPOCH_ORDINAL,
} from "../../../python/modules/datetime/gregorian.ts";
import { PyTime } from "../../../python/modules/datetime/time.ts";
import { consumeSteps } from "../../../python/runtime/limits.ts";
import {
  EXTRA_CHARACTERS_MESSAGE,
  NAN_MESSAGE,
  type ParseResult,
  parseTime,
  scaleFraction,
  TIME_TOO_LARGE_MESSAGE,
  TOO_SHORT_MESSAGE,
} from "./parse-time.ts";
import { TzInfo } from "./tz-info.ts";

/** A timestamp larger than this is in milliseconds. */
const MAX_TIMESTAMP_SECONDS = 2e10;
const MIN_ORDINAL = toOrdinal(0, 1, 1);
const INVALID_SEPARATOR_MESSAGE = "invalid date separator, expected `-`";

function parseLeadingDate(text: string): ParseResult<PyDate> {
  if (text.length < 10) return TOO_SHORT_MESSAGE;
  const year = parseFixedDigits(text, 0, 4);
  if (year < 0) return "invalid character in year";
  if (text[4] !== "-") return INVALID_SEPARATOR_MESSAGE;
  const month = parseFixedDigits(text, 5, 2);
  if (month < 0) return "invalid character in month";
  if (text[7] !== "-") return INVALID_SEPARATOR_MESSAGE;
  const day = parseFixedDigits(text, 8, 2);
  if (day < 0) return "invalid character in day";
  if (month < 1 || month > 12) return "month value is outside expected range of 1-12";
  return day < 1 || day > getDaysInMonth(year, month)
    ? "day value is outside expected range"
    : new PyDate(year, month, day);
}

/** speedate uses wrapping 64-bit arithmetic, and detects overflow only when the result is negative. */
function parseInteger(text: string): number | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  if (text.length < 16) return Number(text);
  consumeSteps(text.length);
  let magnitude = 0n;
  for (const digit of text.replace(/^[+-]/, "")) {
    magnitude = BigInt.asIntN(64, magnitude * 10n + BigInt(digit));
    if (magnitude < 0n) return undefined;
  }
  return text[0] === "-" ? -Number(magnitude) : Number(magnitude);
}

function parseDecimal(text: string): number | undefined {
  if (!/^[+-]?(\d+\.\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return undefined;
  return parseInteger(text.slice(0, text.indexOf(".")).replace(/^[+-]?/, "0")) === undefined ? undefined : Number(text);
}

function convertTimestampToDatetime(integerPart: number, microseconds: number): ParseResult<PyDatetime> {
  const isMilliseconds = Math.abs(integerPart) > MAX_TIMESTAMP_SECONDS;
  // speedate's microsecond count overflows 32 bits before the date range is checked.
  if (integerPart > 0 && microseconds >= 2 ** 32 - 807_000) return TIME_TOO_LARGE_MESSAGE;
  const fraction =
    microseconds + (isMilliseconds && Number.isSafeInteger(integerPart) ? floorMod(integerPart, 1000) * 1000 : 0);
  const seconds =
    (isMilliseconds ? Math.floor(integerPart / 1000) : integerPart) + Math.floor(fraction / MICROSECONDS_PER_SECOND);
  const ordinal = UNIX_EPOCH_ORDINAL + Math.floor(seconds / SECONDS_PER_DAY);
  if (ordinal < MIN_ORDINAL) return "dates before 0000 are not supported as unix timestamps";
  if (ordinal > MAX_ORDINAL) return "dates after 9999 are not supported as unix timestamps";
  const time = new PyTime(floorMod(seconds, SECONDS_PER_DAY), fraction % MICROSECONDS_PER_SECOND, new TzInfo(0));
  return new PyDatetime(new PyDate(...toYearMonthDay(ordinal)), time);
}

export function convertNumberToDatetime(number: number): ParseResult<PyDatetime> {
  if (Number.isNaN(number)) return NAN_MESSAGE;
  return convertTimestampToDatetime(
    Math.floor(number),
    scaleFraction(number, Math.abs(number) > MAX_TIMESTAMP_SECONDS ? 1000 : MICROSECONDS_PER_SECOND),
  );
}

/** Unlike a float, a decimal string is scaled before it is split, so it may be interpreted as milliseconds twice. */
function convertDecimalToDatetime(number: number): ParseResult<PyDatetime> {
  const scaledTimestamp = Math.abs(number) > MAX_TIMESTAMP_SECONDS ? number / 1000 : number;
  const integerPart = Math.max(-(2 ** 63), Math.min(2 ** 63, Math.floor(scaledTimestamp)));
  return convertTimestampToDatetime(
    integerPart,
    Math.max(0, Math.round((scaledTimestamp - integerPart) * MICROSECONDS_PER_SECOND)),
  );
}

function parseIsoDatetime(text: string): ParseResult<PyDatetime> {
  const date = parseLeadingDate(text);
  if (typeof date === "string") return date;
  const separator = text.length > 10 ? text[10] : "";
  if (separator !== "T" && separator !== " " && separator !== "t" && separator !== "_")
    return "invalid datetime separator, expected `T`, `t`, `_` or space";
  const time = parseTime(text, 11);
  return typeof time === "string" ? time : new PyDatetime(date, time);
}

export function parseDatetime(text: string): ParseResult<PyDatetime> {
  const parseResult = parseIsoDatetime(text);
  if (typeof parseResult !== "string") return parseResult;
  const integer = parseInteger(text);
  if (integer !== undefined) return convertTimestampToDatetime(integer, 0);
  const decimal = parseDecimal(text);
  return decimal === undefined ? parseResult : convertDecimalToDatetime(decimal);
}

export function isMidnight({ time }: PyDatetime): boolean {
  return time.seconds === 0 && time.microsecond === 0;
}

export function parseDate(text: string): ParseResult<PyDate> {
  const parseResult = parseLeadingDate(text);
  if (typeof parseResult !== "string") return text.length > 10 ? EXTRA_CHARACTERS_MESSAGE : parseResult;
  const integer = parseInteger(text);
  if (integer === undefined) return parseResult;
  const datetime = convertTimestampToDatetime(integer, 0);
  if (typeof datetime === "string") return datetime;
  return isMidnight(datetime) ? datetime.date : "Timestamp is not an exact date";
}
