// String parsing for int() and float().

import { createValueError } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize, createIntTooLargeError, MAX_INT_BITS } from "../runtime/limits.ts";
import { createDigitLimitError, MAX_INT_DIGITS, repr } from "../runtime/repr.ts";
import { type PyBytes, parseShortInteger, toInt, truncateCodePoints } from "../runtime/scalars.ts";
import type { Int } from "../runtime/values.ts";
import { toAsciiNumerals } from "./unicode.ts";

const INT_PATTERN = /^[\t-\r ]*([-+]?)(\w+)[\t-\r ]*$/;
const FLOAT_PATTERN =
  /^[\t-\r ]*([-+]?)(?:((?:[\d_]+(?:\.[\d_]*)?|\.[\d_]+)(?:e[-+]?[\d_]+)?)|(inf|infinity)|nan)[\t-\r ]*$/i;
const RADIX_BY_PREFIX = new Map([
  ["0b", 2],
  ["0o", 8],
  ["0x", 16],
]);

function normalizeNumericText(source: string | PyBytes): string {
  consumeStepsForSize((typeof source === "string" ? source : source.text).length);
  return typeof source === "string" ? toAsciiNumerals(source) : source.text;
}

function convertDigitsToInt(digits: string, radix: number): Int {
  const approximation = Number.parseInt(digits, radix);
  if (approximation < 2 ** 48) return approximation;
  if (digits.length > MAX_INT_BITS) throw createIntTooLargeError();
  consumeSteps(digits.length * (1 + (digits.length >> 10)));
  let value = 0n;
  for (const digit of digits) value = value * BigInt(radix) + BigInt(Number.parseInt(digit, radix));
  return toInt(value);
}

/** A `base` of 0 infers the radix from the prefix, as for a literal in source code. */
export function parseInteger(source: string | PyBytes, base: number): Int {
  const fastPathValue = base === 10 && typeof source === "string" ? parseShortInteger(source) : -1;
  return fastPathValue === -1 ? parseAnyInteger(source, base) : fastPathValue;
}

function parseAnyInteger(source: string | PyBytes, base: number): Int {
  const [, sign, literal = ""] = INT_PATTERN.exec(normalizeNumericText(source)) ?? [];
  const prefixRadix = RADIX_BY_PREFIX.get(literal.slice(0, 2).toLowerCase());
  const radix = base || (prefixRadix ?? 10);
  const body = prefixRadix === radix ? literal.slice(literal[2] === "_" ? 3 : 2) : literal;
  const digits = body.replaceAll("_", "");
  const isLegacyOctal = base === 0 && prefixRadix === undefined && /^0+[^0]/.test(digits);
  const hasInvalidDigit =
    radix === 10 ? /\D/.test(digits) : [...digits].some((digit) => Number.parseInt(digit, 36) >= radix);
  if (digits === "" || /^_|__|_$/.test(body) || hasInvalidDigit || isLegacyOctal)
    throw createValueError(`invalid literal for int() with base ${base}: ${truncateCodePoints(repr(source), 200)}`);
  if (digits.length > MAX_INT_DIGITS && (radix & (radix - 1)) !== 0) throw createDigitLimitError(digits.length);
  const magnitude = convertDigitsToInt(digits, radix);
  return sign === "-" && magnitude !== 0 ? -magnitude : magnitude;
}

export function parseReal(source: string | PyBytes): number {
  const match = FLOAT_PATTERN.exec(normalizeNumericText(source));
  if (match === null || /(?<!\d)_|_(?!\d)/.test(match[0]))
    throw createValueError(`could not convert string to float: ${repr(source)}`);
  const [, sign, digits, infinity] = match;
  const magnitude = digits ? Number(digits.replaceAll("_", "")) : infinity ? Number.POSITIVE_INFINITY : Number.NaN;
  return sign === "-" ? -magnitude : magnitude;
}
