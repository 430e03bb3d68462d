// A float's decimal digits, rounded half to even on its exact binary value. JavaScript's own methods round ties up.

import { divideHalfEven } from "../big-ints.ts";
import { consumeSteps } from "../limits.ts";
import { toExactRatio } from "../ratios.ts";
import { formatFloatRepr } from "../repr.ts";

/** No float has a non-zero digit beyond this many decimal places. */
const MAX_FRACTION_DIGITS = 1074;

/** Returns the digits of the integer nearest to `magnitude * 10 ** fractionDigits`, possibly with leading zeros. */
export function computeScaledDigits(magnitude: number, fractionDigits: number): string {
  if (fractionDigits > MAX_FRACTION_DIGITS)
    return computeScaledDigits(magnitude, MAX_FRACTION_DIGITS) + "0".repeat(fractionDigits - MAX_FRACTION_DIGITS);
  const isTie = (magnitude * 2 ** (fractionDigits + 1)) % 2 === 1;
  if (fractionDigits >= 0 && fractionDigits <= 100 && magnitude < 1e21 && !isTie)
    return magnitude.toFixed(fractionDigits).replace(".", "");
  consumeSteps(8 + (Math.abs(fractionDigits) >> 2));
  const [numerator, denominator] = toExactRatio(magnitude);
  const scale = 10n ** BigInt(Math.abs(fractionDigits));
  return String(
    fractionDigits < 0
      ? divideHalfEven(numerator, denominator * scale)
      : divideHalfEven(numerator * scale, denominator),
  );
}

function computeSignificantDigits(magnitude: number, digitCount: number): { digits: string; exponent: number } {
  if (magnitude === 0) return { digits: "0".repeat(digitCount), exponent: 0 };
  const exponent = Number(magnitude.toExponential(30).split("e")[1]);
  const digits = computeScaledDigits(magnitude, digitCount - 1 - exponent).replace(/^0+/, "");
  // Rounding may carry into a new leading digit.
  return { digits: digits.slice(0, digitCount), exponent: exponent + digits.length - digitCount };
}

function insertDecimalPoint(digits: string, fractionDigits: number, keepsPoint: boolean): string {
  const padded = digits.padStart(fractionDigits + 1, "0");
  const pointIndex = padded.length - fractionDigits;
  return fractionDigits === 0 && !keepsPoint ? padded : `${padded.slice(0, pointIndex)}.${padded.slice(pointIndex)}`;
}

function formatExponent(exponent: number): string {
  return `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

function stripTrailingZeros(text: string): string {
  let end = text.length;
  while (text[end - 1] === "0") end--;
  return text.slice(0, text[end - 1] === "." ? end - 1 : end);
}

/**
 * Formats with the "g" presentation type, or, if `isDefaultType`, the empty type, which always has a point or an
 * exponent.
 */
function formatGeneral(magnitude: number, digitCount: number, isAlternate: boolean, isDefaultType: boolean): string {
  const { digits, exponent } = computeSignificantDigits(magnitude, digitCount);
  const isScientific = exponent < -4 || exponent >= digitCount - Number(isDefaultType);
  const unstripped = insertDecimalPoint(digits, digitCount - 1 - (isScientific ? 0 : exponent), true);
  const text = isAlternate ? unstripped : stripTrailingZeros(unstripped);
  if (isScientific) return text + formatExponent(exponent);
  return isDefaultType && !text.includes(".") ? `${text}.0` : text;
}

/** Formats a non-negative float. `kind` is "e", "f" or "g" in either case, or empty. */
export function formatFloatMagnitude(
  magnitude: number,
  kind: string,
  precision: number | null,
  isAlternate: boolean,
): string {
  const lowercaseKind = kind.toLowerCase();
  if (kind !== lowercaseKind)
    return formatFloatMagnitude(magnitude, lowercaseKind, precision, isAlternate).toUpperCase();
  if (!Number.isFinite(magnitude)) return formatFloatRepr(magnitude);
  if (kind === "" && precision === null)
    return isAlternate ? formatFloatRepr(magnitude).replace(/^(\d)e/, "$1.e") : formatFloatRepr(magnitude);
  const effectivePrecision = precision ?? 6;
  if (kind === "f")
    return insertDecimalPoint(
      magnitude === 0 ? "0" : computeScaledDigits(magnitude, effectivePrecision),
      effectivePrecision,
      isAlternate,
    );
  if (kind !== "e") return formatGeneral(magnitude, effectivePrecision || 1, isAlternate, kind === "");
  const { digits, exponent } = computeSignificantDigits(magnitude, effectivePrecision + 1);
  return insertDecimalPoint(digits, effectivePrecision, isAlternate) + formatExponent(exponent);
}
