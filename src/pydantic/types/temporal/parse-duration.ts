// Parses durations as speedate does: ISO 8601, and formats such as "1 day, 10:20:30".
import { parseFixedDigits } from "../../../python/modules/datetime/digits.ts";
import { MICROSECONDS_PER_SECOND, SECONDS_PER_DAY } from "../../../python/modules/datetime/gregorian.ts";
import { createTimedelta, MAX_DELTA_DAYS, PyTimedelta } from "../../../python/modules/datetime/timedelta.ts";
import type { Int } from "../../../python/runtime/values.ts";
import {
  INVALID_HOUR_MESSAGE,
  NAN_MESSAGE,
  type ParseResult,
  parseTime,
  scaleFraction,
  TOO_SHORT_MESSAGE,
} from "./parse-time.ts";

/** speedate stores the sign separately, so this value compares as less than zero in a constraint. */
export const NEGATIVE_ZERO = new PyTimedelta(0, 0, 0);

/** Each duration component must fit in 32 bits. */
const MAX_COMPONENT_VALUE = 2 ** 32 - 1;
const INVALID_DIGIT_MESSAGE = "invalid digit in duration";
const VALUE_TOO_LARGE_MESSAGE = "a numeric value in the duration is too large";
const TOO_MANY_HOURS_MESSAGE = "durations may not exceed 999,999,999 hours";
const TOO_MANY_DAYS_MESSAGE = "durations may not exceed 999,999,999 days";
const DAYS_PER_UNIT = new Map(Object.entries({ Y: 365, M: 30, W: 7, D: 1 }));
const SECONDS_PER_UNIT = new Map(Object.entries({ H: 3600, M: 60, S: 1 }));

type DurationComponents = [days: number, seconds: number, microseconds: number];

function toTimedelta(isNegative: boolean, [days, seconds, microseconds]: DurationComponents): ParseResult<PyTimedelta> {
  const carriedSeconds = seconds + Math.floor(microseconds / MICROSECONDS_PER_SECOND);
  const carriedDays = days + Math.floor(carriedSeconds / SECONDS_PER_DAY);
  if (Math.max(carriedSeconds, carriedDays) > MAX_COMPONENT_VALUE) return VALUE_TOO_LARGE_MESSAGE;
  if (carriedDays > MAX_DELTA_DAYS) return TOO_MANY_DAYS_MESSAGE;
  const totalSeconds = days * SECONDS_PER_DAY + seconds;
  if (!isNegative) return createTimedelta(totalSeconds, microseconds);
  return totalSeconds === 0 && microseconds === 0 ? NEGATIVE_ZERO : createTimedelta(-totalSeconds, -microseconds);
}

function findDigitsEnd(text: string, start: number): number {
  let end = start;
  while (parseFixedDigits(text, end, 1) >= 0) end++;
  return end;
}

function parseComponent(text: string, start: number, end: number): ParseResult<number> {
  const value = parseFixedDigits(text, start, end - start);
  return end === start ? INVALID_DIGIT_MESSAGE : value > MAX_COMPONENT_VALUE ? VALUE_TOO_LARGE_MESSAGE : value;
}

function parseFraction(text: string, start: number, end: number): number {
  let denominator = 1;
  for (let index = start; index < end; index++) denominator *= 10;
  return parseFixedDigits(text, start, end - start) / denominator || 0;
}

function addSeconds(components: DurationComponents, seconds: number): void {
  components[1] += Math.trunc(seconds);
  components[2] += scaleFraction(seconds, MICROSECONDS_PER_SECOND);
}

/** `text` is the input after the leading "P". */
function parseIsoDuration(text: string): ParseResult<DurationComponents> {
  const components: DurationComponents = [0, 0, 0];
  let isTimePart = false;
  let hasFraction = false;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === "T") {
      if (isTimePart) return "`t` character repeated in duration";
      isTimePart = true;
      continue;
    }
    const integerEnd = findDigitsEnd(text, index);
    const integerPart = parseComponent(text, index, integerEnd);
    if (typeof integerPart === "string") return integerPart;
    if (hasFraction) return "quantity fraction invalid in duration";
    hasFraction = text[integerEnd] === "." || text[integerEnd] === ",";
    index = hasFraction ? findDigitsEnd(text, integerEnd + 1) : integerEnd;
    const unit = (isTimePart ? SECONDS_PER_UNIT : DAYS_PER_UNIT).get(text[index]);
    if (unit === undefined) return `quantity invalid in ${isTimePart ? "time" : "date"} part of duration`;
    const fractionValue = hasFraction ? parseFraction(text, integerEnd + 1, index) * unit : 0;
    components[isTimePart ? 1 : 0] += integerPart * unit + Math.trunc(fractionValue);
    addSeconds(components, (fractionValue % 1) * (isTimePart ? 1 : SECONDS_PER_DAY));
    if (Math.max(components[0], components[1]) > MAX_COMPONENT_VALUE) return VALUE_TOO_LARGE_MESSAGE;
  }
  return text.length < 2 ? TOO_SHORT_MESSAGE : components;
}

/** Parses any number of hours, then minutes and optional seconds. Ignores the text beyond microsecond precision. */
function parseTimeComponents(text: string): ParseResult<DurationComponents> {
  if (text.length < 5) return TOO_SHORT_MESSAGE;
  const colonIndex = text.indexOf(":");
  if (colonIndex > 10) return TOO_MANY_HOURS_MESSAGE;
  const hours = colonIndex === -1 ? -1 : parseFixedDigits(text, 0, colonIndex);
  if (hours < 0) return INVALID_HOUR_MESSAGE;
  if (hours > 24e8) return TOO_MANY_HOURS_MESSAGE;
  const time = parseTime(`00${text.slice(colonIndex, colonIndex + ":MM:SS.ffffff".length)}`, 0, false);
  return typeof time === "string"
    ? time
    : [Math.floor(hours / 24), (hours % 24) * 3600 + time.seconds, time.microsecond];
}

function parseDays(text: string): ParseResult<DurationComponents> {
  const end = findDigitsEnd(text, 0);
  const days = parseComponent(text, 0, end);
  if (typeof days === "string") return days;
  const unitMatch = /^ ?[dD](?:ays?|AYS?|(?![aA])),? ?/.exec(text.slice(end));
  if (unitMatch === null) return '"day" identifier in duration not correctly formatted';
  const timeText = text.slice(end + unitMatch[0].length);
  if (timeText === "") return [days, 0, 0];
  const timeComponents = parseTimeComponents(timeText);
  return typeof timeComponents === "string"
    ? timeComponents
    : timeComponents[0] > 0
      ? TOO_MANY_HOURS_MESSAGE
      : [days, timeComponents[1], timeComponents[2]];
}

export function parseDuration(text: string): ParseResult<PyTimedelta> {
  const unsignedText = text[0] === "-" || text[0] === "+" ? text.slice(1) : text;
  if (unsignedText === "") return TOO_SHORT_MESSAGE;
  const components =
    unsignedText[0] === "P"
      ? parseIsoDuration(unsignedText.slice(1))
      : unsignedText.length < 5 || /d/i.test(unsignedText)
        ? parseDays(unsignedText)
        : parseTimeComponents(unsignedText);
  return typeof components === "string" ? components : toTimedelta(text[0] === "-", components);
}

/** `int` is the exact value if the input was an int. Its day count then wraps at 32 bits. */
export function convertNumberToDuration(number: number, int?: Int): ParseResult<PyTimedelta> {
  if (Number.isNaN(number)) return NAN_MESSAGE;
  if (int !== undefined && Math.abs(number) >= 2 ** 32 && BigInt.asIntN(64, BigInt(int)) === BigInt(int)) {
    const magnitude = BigInt(int < 0 ? -int : int);
    const secondsPerDay = BigInt(SECONDS_PER_DAY);
    return toTimedelta(int < 0, [
      Number(BigInt.asUintN(32, magnitude / secondsPerDay)),
      Number(magnitude % secondsPerDay),
      0,
    ]);
  }
  const magnitude = Math.abs(number);
  const days = Math.floor(magnitude / SECONDS_PER_DAY);
  if (days > MAX_DELTA_DAYS) return TOO_MANY_DAYS_MESSAGE;
  return toTimedelta(number < 0, [
    days,
    Math.floor(magnitude) % SECONDS_PER_DAY,
    scaleFraction(magnitude, MICROSECONDS_PER_SECOND),
  ]);
}
