// datetime.strptime, in the C locale.
import { toAsciiNumerals, WHITESPACE_CHARACTERS } from "../../builtins/unicode.ts";
import { requireStringArgument } from "../../runtime/arguments.ts";
import { BoundedCache } from "../../runtime/cache.ts";
import { createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { repr } from "../../runtime/repr.ts";
import { isAscii } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import { createDateFromIsoWeek, createDateFromOrdinal, createValidatedDate, type PyDate } from "./date.ts";
import { PyDatetime } from "./datetime.ts";
import { abbreviateName, DAY_NAMES, getWeekday, MONTH_NAMES } from "./gregorian.ts";
import { MIDNIGHT, replaceTime } from "./time.ts";
import { createTimedelta } from "./timedelta.ts";
import { createTimezone, type Zone } from "./timezone.ts";

const MAX_FORMAT_LENGTH = 200;
const WHITESPACE_PATTERN = `[${WHITESPACE_CHARACTERS}]+`;
const FORMAT_TOKEN_PATTERN = new RegExp(`%(.?)|(${WHITESPACE_PATTERN})|[\\\\^$.*+?()[\\]{}|]`, "gsu");
/** In case-insensitive matching, Python treats these letters as equal to ASCII letters. */
const ASCII_CASE_FOLDING_PATTERN = /[\u0130\u0131\u017f\u212a]/;

const ONE_TO_TWELVE_PATTERN = "1[0-2]|0?[1-9]";
const WEEK_PATTERN = "5[0-3]|[0-4]?\\d";
const DIRECTIVE_PATTERNS: Record<string, string> = {
  a: DAY_NAMES.map(abbreviateName).join("|"),
  A: DAY_NAMES.join("|"),
  b: MONTH_NAMES.map(abbreviateName).join("|"),
  B: MONTH_NAMES.join("|"),
  d: "3[01]|[12]\\d|[0 ]?[1-9]",
  f: "[0-9]{1,6}",
  G: "\\d{4}",
  H: "2[0-3]|[01]?\\d",
  I: ONE_TO_TWELVE_PATTERN,
  j: "36[0-6]|3[0-5]\\d|[12]\\d\\d|0[1-9]\\d|00[1-9]|[1-9]\\d|0?[1-9]",
  m: ONE_TO_TWELVE_PATTERN,
  M: "[0-5]?\\d",
  p: "am|pm",
  S: "6[01]|[0-5]?\\d",
  u: "[1-7]",
  U: WEEK_PATTERN,
  V: "5[0-3]|0[1-9]|[1-4]?\\d",
  w: "[0-6]",
  W: WEEK_PATTERN,
  y: "\\d\\d",
  Y: "\\d{4}",
  z: "[+-]\\d\\d:?[0-5]\\d(?::?[0-5]\\d(?:\\.\\d{1,6})?)?|Z",
  Z: "utc|gmt",
};
const COMPOSITE_DIRECTIVES: Record<string, string> = { c: "%a %b %d %H:%M:%S %Y", x: "%m/%d/%y", X: "%H:%M:%S" };

interface CompiledFormat {
  pattern: RegExp;
  /** The directive code of each capture group. */
  codes: string[];
}

const formatCache = new BoundedCache<CompiledFormat>();

function translateFormat(formatFragment: string, format: string, codes: string[]): string {
  return formatFragment.replace(FORMAT_TOKEN_PATTERN, (matchedText, code?: string, spaces?: string) => {
    if (code === undefined) return spaces === undefined ? `\\${matchedText}` : WHITESPACE_PATTERN;
    if (code === "%") return code;
    if (code === "") throw createValueError(`stray % in format '${format}'`);
    if (Object.hasOwn(COMPOSITE_DIRECTIVES, code)) return translateFormat(COMPOSITE_DIRECTIVES[code], format, codes);
    if (!Object.hasOwn(DIRECTIVE_PATTERNS, code)) {
      // Python has already regex-escaped the format, and reports "%" as the bad directive when it finds a backslash.
      const isEscaped = code.search(FORMAT_TOKEN_PATTERN) === 0;
      throw createValueError(`'${isEscaped ? "%" : code}' is a bad directive in format '${format}'`);
    }
    if (codes.includes(code)) throw new Unsupported(`%${code} twice in strptime()`);
    codes.push(code);
    return `(${DIRECTIVE_PATTERNS[code].replaceAll("\\d", "\\p{Nd}")})`;
  });
}

function compileStrptimeFormat(format: string): CompiledFormat {
  if (format.length > MAX_FORMAT_LENGTH)
    throw new Unsupported(`a strptime() format of over ${MAX_FORMAT_LENGTH} characters`);
  const codes: string[] = [];
  const compiledFormat = { pattern: new RegExp(`^${translateFormat(format, format, codes)}`, "iu"), codes };
  consumeSteps(1000);
  return compiledFormat;
}

function findNameIndex(names: readonly string[], text: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase()));
}

/**
 * The values parsed from the directives. If two directives set the same field, the later directive takes precedence.
 */
type ParsedFields = Partial<
  Record<"Y" | "G" | "m" | "d" | "j" | "V" | "H" | "M" | "S" | "f" | "weekday" | "week" | "weekStart", number>
>;

function readFields(captures: ReadonlyMap<string, string>): ParsedFields {
  const fields: ParsedFields = {};
  for (const [code, text] of captures) {
    const number = Number(toAsciiNumerals(text));
    if (code === "y") fields.Y = number + (number <= 68 ? 2000 : 1900);
    else if (code === "b" || code === "B") fields.m = findNameIndex(MONTH_NAMES, text) + 1;
    else if (code === "a" || code === "A") fields.weekday = findNameIndex(DAY_NAMES, text);
    else if (code === "u" || code === "w") fields.weekday = (number + 6) % 7;
    else if (code === "U" || code === "W") [fields.week, fields.weekStart] = [number, code === "U" ? 6 : 0];
    else if (code === "I") fields.H = (number % 12) + (captures.get("p")?.toLowerCase() === "pm" ? 12 : 0);
    else if (code === "f") fields.f = Number(text.padEnd(6, "0"));
    else if ("YGmdjVHMS".includes(code)) fields[code as keyof ParsedFields] = number;
  }
  return fields;
}

function resolveDate({ Y, G, V, m = 1, d = 1, j, weekday, week, weekStart = 0 }: ParsedFields): PyDate {
  if (G !== undefined || V !== undefined) {
    if (G === undefined || V === undefined || weekday === undefined || (Y ?? j ?? week) !== undefined)
      throw new Unsupported("%G or %V in strptime(), except with each other and a weekday");
    return createDateFromIsoWeek(G, V, weekday + 1);
  }
  const hasWeek = week !== undefined && weekday !== undefined;
  if (j === undefined && !hasWeek) return createValidatedDate(Y ?? 1900, m, d);
  if (Y === undefined && m === 2 && d === 29) throw new Unsupported("29 February without a year in strptime()");
  const yearStartOrdinal = createValidatedDate(Y ?? 1900, 1, 1).ordinal;
  if (j !== undefined || !hasWeek) return createDateFromOrdinal(yearStartOrdinal + (j as number) - 1);
  const daysIntoWeek = getWeekday(yearStartOrdinal - weekStart);
  const weekStartOffset = week === 0 ? -daysIntoWeek : ((7 - daysIntoWeek) % 7) + 7 * (week - 1);
  const ordinal = yearStartOrdinal + weekStartOffset + ((weekday + 7 - weekStart) % 7);
  return ordinal < 1 ? createValidatedDate(0, 1, 1) : createDateFromOrdinal(ordinal);
}

function readOffset(text: string): [seconds: number, microseconds: number] {
  if (text === "Z") return [0, 0];
  if (!isAscii(text)) throw new Unsupported("a UTC offset with non-ASCII digits in strptime()");
  const [, sign, hours, colon, minutes, secondColon, seconds = "0", fraction = ""] =
    /^(.)(..)(:?)(..)(?:(:?)(..)\.?(.*))?$/.exec(text) as RegExpExecArray;
  if (secondColon !== undefined && secondColon !== colon) {
    throw createValueError(
      colon === "" ? `invalid literal for int() with base 10: ':${seconds[0]}'` : `Inconsistent use of : in ${text}`,
    );
  }
  const signFactor = sign === "-" ? -1 : 1;
  const totalSeconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return [signFactor * totalSeconds, signFactor * Number(fraction.padEnd(6, "0"))];
}

function matchFormat(text: string, format: string): Map<string, string> {
  consumeStepsForSize(text.length);
  const { pattern, codes } = formatCache.get(format, () => compileStrptimeFormat(format));
  if (ASCII_CASE_FOLDING_PATTERN.test(text + format))
    throw new Unsupported("a non-ASCII letter that case-folds to ASCII in strptime()");
  const groups = pattern.exec(text);
  const captures = new Map(groups === null ? [] : codes.map((code, index) => [code, groups[index + 1]]));
  // Only the "Z" of a UTC offset is case-sensitive.
  if (groups === null || captures.get("z") === "z")
    throw createValueError(`time data ${repr(text)} does not match format ${repr(format)}`);
  if (groups[0].length < text.length)
    throw createValueError(`unconverted data remains: ${text.slice(groups[0].length)}`);
  return captures;
}

export function strptime(text: Value, format: Value): PyDatetime {
  const captures = matchFormat(
    requireStringArgument(text, "strptime() argument 1"),
    requireStringArgument(format, "strptime() argument 2"),
  );
  const fields = readFields(captures);
  const offsetText = captures.get("z");
  const offset = offsetText === undefined ? null : createTimedelta(...readOffset(offsetText));
  const date = resolveDate(fields);
  const zone: Zone | null = offset === null ? null : createTimezone(offset, captures.get("Z") ?? null);
  return new PyDatetime(date, replaceTime(MIDNIGHT, fields.H, fields.M, fields.S, fields.f, zone));
}
