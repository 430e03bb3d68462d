// Parses times as speedate, pydantic-core's parser, does. The input text has one character per UTF-8 byte.
import { parseFixedDigits } from "../../../python/modules/datetime/digits.ts";
import { MICROSECONDS_PER_SECOND, SECONDS_PER_DAY } from "../../../python/modules/datetime/gregorian.ts";
import { PyTime } from "../../../python/modules/datetime/time.ts";
import { TzInfo } from "./tz-info.ts";

/** The parsed value, or Pydantic's error message for the input. */
export type ParseResult<T> = T | string;

export const TOO_SHORT_MESSAGE = "input is too short";
export const EXTRA_CHARACTERS_MESSAGE = "unexpected extra characters at the end of the input";
export const INVALID_HOUR_MESSAGE = "invalid character in hour";
export const TIME_TOO_LARGE_MESSAGE = "numeric times may not exceed 86,399 seconds";
export const NAN_MESSAGE = "NaN values not permitted";

/** U+2212, which ISO 8601 allows before an offset. */
const MINUS_SIGN = "\xe2\x88\x92";

/** Parses `text` from `start` to its end as a UTC offset, in seconds. */
function parseOffset(text: string, start: number): ParseResult<number> {
  const signCharacter = text[start];
  if (signCharacter === "Z" || signCharacter === "z") return start + 1 < text.length ? EXTRA_CHARACTERS_MESSAGE : 0;
  const hourIndex =
    signCharacter === "+" || signCharacter === "-" ? start + 1 : text.startsWith(MINUS_SIGN, start) ? start + 3 : -1;
  if (hourIndex === -1) return "invalid timezone sign";
  const hours = parseFixedDigits(text, hourIndex, 2);
  if (hours < 0) return "invalid timezone hour";
  const minuteIndex = hourIndex + (text[hourIndex + 2] === ":" ? 3 : 2);
  const minutes = parseFixedDigits(text, minuteIndex, 2);
  if (minutes < 0) return "invalid timezone minute";
  if (minutes > 59) return "timezone minute value is outside expected range of 0-59";
  if (hours > 23) return "timezone offset must be less than 24 hours";
  if (minuteIndex + 2 < text.length) return EXTRA_CHARACTERS_MESSAGE;
  const offsetSeconds = hours * 3600 + minutes * 60;
  return signCharacter === "+" ? offsetSeconds : 0 - offsetSeconds;
}

/** Parses `text` from `start` to its end as a time. */
export function parseTime(text: string, start: number = 0, allowsOffset: boolean = true): ParseResult<PyTime> {
  if (text.length - start < 5) return TOO_SHORT_MESSAGE;
  const hour = parseFixedDigits(text, start, 2);
  if (hour < 0) return INVALID_HOUR_MESSAGE;
  if (text[start + 2] !== ":") return "invalid time separator, expected `:`";
  const minute = parseFixedDigits(text, start + 3, 2);
  if (minute < 0) return "invalid character in minute";
  if (hour > 23) return "hour value is outside expected range of 0-23";
  if (minute > 59) return "minute value is outside expected range of 0-59";

  let index = start + 5;
  let seconds = hour * 3600 + minute * 60;
  let microsecond = 0;
  if (index < text.length && text[index] === ":") {
    const second = parseFixedDigits(text, index + 1, 2);
    if (second < 0) return "invalid character in second";
    if (second > 59) return "second value is outside expected range of 0-59";
    seconds += second;
    index += 3;
    if (index < text.length && (text[index] === "." || text[index] === ",")) {
      const fractionStart = ++index;
      while (parseFixedDigits(text, index, 1) >= 0) index++;
      if (index === fractionStart) return "second fraction digits missing after `.`";
      const fractionLength = Math.min(6, index - fractionStart);
      microsecond = parseFixedDigits(text, fractionStart, fractionLength);
      for (let digitCount = fractionLength; digitCount < 6; digitCount++) microsecond *= 10;
    }
  }
  if (index === text.length) return new PyTime(seconds, microsecond, null);
  const offset = allowsOffset ? parseOffset(text, index) : EXTRA_CHARACTERS_MESSAGE;
  return typeof offset === "string" ? offset : new PyTime(seconds, microsecond, new TzInfo(offset));
}

/** Returns the absolute fractional part of `number`, multiplied by `scale` and rounded. */
export function scaleFraction(number: number, scale: number): number {
  return Number.isFinite(number) ? Math.round(Math.abs(number % 1) * scale) : 0;
}

export function convertNumberToTime(number: number): ParseResult<PyTime> {
  if (Number.isNaN(number)) return NAN_MESSAGE;
  if (number < 0) return "time in seconds should be positive";
  const microseconds = scaleFraction(number, MICROSECONDS_PER_SECOND);
  const seconds = Math.floor(number) + Math.floor(microseconds / MICROSECONDS_PER_SECOND);
  return seconds >= SECONDS_PER_DAY
    ? TIME_TOO_LARGE_MESSAGE
    : new PyTime(seconds, microseconds % MICROSECONDS_PER_SECOND, new TzInfo(0));
}
