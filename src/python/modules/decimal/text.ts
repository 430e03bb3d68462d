// Parsing and string conversion of decimals.
import { isSpace, toAsciiNumerals } from "../../builtins/unicode.ts";
import { consumeStepsForSize } from "../../runtime/limits.ts";
import { parseShortInteger } from "../../runtime/scalars.ts";
import {
  consumeDigitSteps,
  countCoefficientDigits,
  createFinite,
  createSpecial,
  type DecimalNumber,
  formatCoefficient,
} from "./number.ts";
import { CONVERSION_SYNTAX, createSignalError, INVALID_OPERATION } from "./signals.ts";

const FINITE_PATTERN = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const SPECIAL_PATTERN = /^([+-]?)(?:inf(?:inity)?|(s?)nan(\d*))$/i;
/** Exponents are clamped to this, so that their sums are exact. Any context overflows or underflows far below it. */
const MAX_EXPONENT_MAGNITUDE = 1e15;
/** Python's `decimal.MAX_EMAX` and `decimal.MIN_ETINY`. */
const MAX_ADJUSTED_EXPONENT = 999_999_999_999_999_999n;
const MIN_EXPONENT = -1_999_999_999_999_999_997n;

/** Python allows surrounding whitespace, underscores at any position, and non-ASCII digits. */
function normalizeDecimalText(text: string): string {
  consumeStepsForSize(text.length);
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text[start])) start++;
  while (start < end && isSpace(text[end - 1])) end--;
  return toAsciiNumerals(text.slice(start, end).replaceAll("_", ""));
}

function parseDigits(digits: string): bigint {
  consumeDigitSteps(digits.length);
  const fastPathValue = parseShortInteger(digits);
  return BigInt(fastPathValue === -1 ? digits : fastPathValue);
}

function createDecimalFromMatch([, sign, integerPart, fraction = "", exponentDigits]: RegExpExecArray): DecimalNumber {
  const exponent = (exponentDigits === undefined ? 0 : Number(exponentDigits)) - fraction.length;
  const coefficient = parseDigits(integerPart + fraction);
  if (Math.abs(exponent) <= MAX_EXPONENT_MAGNITUDE) return createFinite(sign === "-", coefficient, exponent + 0);
  const exactExponent = BigInt(exponentDigits) - BigInt(fraction.length);
  if (
    exactExponent < MIN_EXPONENT ||
    exactExponent + BigInt(countCoefficientDigits(coefficient) - 1) > MAX_ADJUSTED_EXPONENT
  )
    throw createSignalError(INVALID_OPERATION);
  return { ...createFinite(sign === "-", coefficient, Math.sign(exponent) * MAX_EXPONENT_MAGNITUDE), exactExponent };
}

export function parseDecimal(text: string): DecimalNumber {
  const directMatch = FINITE_PATTERN.exec(text);
  if (directMatch) return createDecimalFromMatch(directMatch);
  const normalizedText = normalizeDecimalText(text);
  const normalizedMatch = FINITE_PATTERN.exec(normalizedText);
  if (normalizedMatch) return createDecimalFromMatch(normalizedMatch);
  const [, sign, signalingPrefix, payload] = SPECIAL_PATTERN.exec(normalizedText) ?? [];
  if (sign === undefined) throw createSignalError(CONVERSION_SYNTAX);
  if (payload === undefined) return createSpecial("Infinity", sign === "-");
  return createSpecial(signalingPrefix ? "sNaN" : "NaN", sign === "-", parseDigits(payload));
}

/** Splits `digits` at `pointIndex` into the integer part and the fraction, which includes the decimal point. */
export function splitAtPoint(digits: string, pointIndex: number): [integerPart: string, fraction: string] {
  consumeStepsForSize(Math.abs(pointIndex));
  if (pointIndex >= digits.length) return [digits.padEnd(pointIndex, "0"), ""];
  return pointIndex > 0
    ? [digits.slice(0, pointIndex), `.${digits.slice(pointIndex)}`]
    : ["0", `.${"0".repeat(-pointIndex)}${digits}`];
}

export function formatExponent(letter: string, exponent: number | bigint): string {
  return `${letter}${exponent < 0 ? "" : "+"}${exponent}`;
}

/** Whether `str` formats a number with `digitCount` digits and this `exponent` in fixed-point notation. */
export function usesFixedNotation(digitCount: number, exponent: number): boolean {
  return exponent <= 0 && digitCount + exponent > -6;
}

export function convertDecimalToString({
  kind,
  isNegative,
  coefficient,
  exponent,
  exactExponent,
}: DecimalNumber): string {
  const sign = isNegative ? "-" : "";
  const digits = formatCoefficient(coefficient);
  if (kind !== "finite") return sign + kind + (coefficient === 0n ? "" : digits);
  const pointIndex = digits.length + exponent;
  if (usesFixedNotation(digits.length, exponent)) return sign + splitAtPoint(digits, pointIndex).join("");
  return (
    sign +
    splitAtPoint(digits, 1).join("") +
    formatExponent("E", BigInt(digits.length - 1) + (exactExponent ?? BigInt(exponent)))
  );
}
