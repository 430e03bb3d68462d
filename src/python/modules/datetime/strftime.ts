// strftime, matching glibc in the C locale.
import { requireStringArgument } from "../../runtime/arguments.ts";
import { Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import type { Value } from "../../runtime/values.ts";
import { abbreviateName, DAY_NAMES, getWeekday, MONTH_NAMES, padWithZeros, toIsoWeek, toOrdinal } from "./gregorian.ts";
import { formatUtcOffset, type Zone } from "./timezone.ts";

export interface DateTimeFields {
  date: { year: number; month: number; day: number; ordinal: number };
  time: { hour: number; minute: number; second: number; microsecond: number; zone: Zone | null };
  getUtcOffset(): number | null;
}

const COMPOSITE_DIRECTIVES: Record<string, string> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

function getDayOfYear({ date }: DateTimeFields): number {
  return date.ordinal - toOrdinal(date.year, 1, 0);
}

function getWeekOfYear(fields: DateTimeFields, firstWeekday: number): number {
  return Math.floor((getDayOfYear(fields) + 6 - getWeekday(fields.date.ordinal - firstWeekday)) / 7);
}

const NUMERIC_DIRECTIVES: Record<
  string,
  [getValue: (fields: DateTimeFields) => number, width: number, padCharacter?: string]
> = {
  d: [({ date }) => date.day, 2],
  e: [({ date }) => date.day, 2, " "],
  G: [({ date }) => toIsoWeek(date.ordinal)[0], 1],
  H: [({ time }) => time.hour, 2],
  I: [({ time }) => time.hour % 12 || 12, 2],
  j: [getDayOfYear, 3],
  k: [({ time }) => time.hour, 2, " "],
  l: [({ time }) => time.hour % 12 || 12, 2, " "],
  m: [({ date }) => date.month, 2],
  M: [({ time }) => time.minute, 2],
  S: [({ time }) => time.second, 2],
  u: [({ date }) => getWeekday(date.ordinal) + 1, 1],
  U: [(fields) => getWeekOfYear(fields, 6), 2],
  V: [({ date }) => toIsoWeek(date.ordinal)[1], 2],
  w: [({ date }) => date.ordinal % 7, 1],
  W: [(fields) => getWeekOfYear(fields, 0), 2],
  y: [({ date }) => date.year % 100, 2],
  Y: [({ date }) => date.year, 1],
};

const TEXT_DIRECTIVES: Record<string, (fields: DateTimeFields) => string> = {
  a: ({ date }) => abbreviateName(DAY_NAMES[getWeekday(date.ordinal)]),
  A: ({ date }) => DAY_NAMES[getWeekday(date.ordinal)],
  b: ({ date }) => abbreviateName(MONTH_NAMES[date.month - 1]),
  B: ({ date }) => MONTH_NAMES[date.month - 1],
  f: ({ time }) => padWithZeros(time.microsecond, 6),
  n: () => "\n",
  p: ({ time }) => (time.hour < 12 ? "AM" : "PM"),
  P: ({ time }) => (time.hour < 12 ? "am" : "pm"),
  t: () => "\t",
  z: (fields) => formatUtcOffset(fields.getUtcOffset(), ""),
  ":z": (fields) => formatUtcOffset(fields.getUtcOffset()),
  Z: ({ time }) => time.zone?.getAbbreviation() ?? "",
  "%": () => "%",
};

function expandDirective(fields: DateTimeFields, code: string): string {
  if (Object.hasOwn(TEXT_DIRECTIVES, code)) return TEXT_DIRECTIVES[code](fields);
  if (Object.hasOwn(COMPOSITE_DIRECTIVES, code)) return strftime(fields, COMPOSITE_DIRECTIVES[code]);
  const isUnpadded = code.startsWith("-");
  const letter = isUnpadded ? code.slice(1) : code;
  if (!Object.hasOwn(NUMERIC_DIRECTIVES, letter)) throw new Unsupported(`%${code} in strftime()`);
  const [getValue, width, padCharacter = "0"] = NUMERIC_DIRECTIVES[letter];
  return String(getValue(fields)).padStart(isUnpadded ? 0 : width, padCharacter);
}

export function strftime(fields: DateTimeFields, format: Value): string {
  const text = requireStringArgument(format, "strftime() argument 1");
  consumeStepsForSize(text.length);
  if (text.includes("\0")) throw new Unsupported("a NUL in the format of strftime()");
  let outputLength = text.length;
  return text.replace(/%([-:]?.?)/gs, (_directive, code: string) => {
    const expandedText = expandDirective(fields, code);
    outputLength += expandedText.length;
    consumeSteps();
    consumeStepsForSize(outputLength);
    return expandedText;
  });
}
