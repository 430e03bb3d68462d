// Python's representation of a decimal. The exponent is significant, so 1.10 and 1.1 differ, which decimal.js cannot
// represent.
import { consumeSteps } from "../../runtime/limits.ts";

type DecimalKind = "finite" | "Infinity" | "NaN" | "sNaN";

export interface DecimalNumber {
  readonly kind: DecimalKind;
  readonly isNegative: boolean;
  /** Never negative. For a NaN it is the payload. */
  readonly coefficient: bigint;
  readonly exponent: number;
  /** Set if the exponent was parsed from text and is too large for `exponent`, which is then clamped. */
  readonly exactExponent?: bigint;
}

const POWERS_OF_TEN = Array.from({ length: 100 }, (_, power) => 10n ** BigInt(power));
const STEPS_PER_DIGIT = 4;

export function createFinite(isNegative: boolean, coefficient: bigint, exponent: number): DecimalNumber {
  return { kind: "finite", isNegative, coefficient, exponent };
}

export function createSpecial(kind: DecimalKind, isNegative: boolean, payload: bigint = 0n): DecimalNumber {
  return { kind, isNegative, coefficient: payload, exponent: 0 };
}

export function copyWithSign({ kind, coefficient, exponent }: DecimalNumber, isNegative: boolean): DecimalNumber {
  return { kind, isNegative, coefficient, exponent };
}

export function createDecimalFromInteger(value: number | bigint): DecimalNumber {
  return createFinite(value < 0, BigInt(value < 0 ? -value : value), 0);
}

export const ONE = createDecimalFromInteger(1);

export function isNan({ kind }: DecimalNumber): boolean {
  return kind === "NaN" || kind === "sNaN";
}

export function isZero({ kind, coefficient }: DecimalNumber): boolean {
  return kind === "finite" && coefficient === 0n;
}

/** Arithmetic on long coefficients is slow, so it consumes steps in proportion to `digitCount`. */
export function consumeDigitSteps(digitCount: number): void {
  if (digitCount >= POWERS_OF_TEN.length) consumeSteps(digitCount * STEPS_PER_DIGIT);
}

export function getPowerOfTen(power: number): bigint {
  consumeDigitSteps(power);
  return power < POWERS_OF_TEN.length ? POWERS_OF_TEN[power] : 10n ** BigInt(power);
}

export function formatCoefficient(coefficient: bigint): string {
  const digits = String(coefficient);
  consumeDigitSteps(digits.length);
  return digits;
}

export function countCoefficientDigits(coefficient: bigint): number {
  for (let digitCount = 1; digitCount < 16; digitCount++)
    if (coefficient < POWERS_OF_TEN[digitCount]) return digitCount;
  return formatCoefficient(coefficient).length;
}

/** The exponent of the leading digit. */
export function getAdjustedExponent({ coefficient, exponent }: DecimalNumber): number {
  return exponent + countCoefficientDigits(coefficient) - 1;
}

/** Removes trailing zeros without raising the exponent above `maxExponent`. */
export function trimZeros(value: DecimalNumber, maxExponent: number = Number.POSITIVE_INFINITY): DecimalNumber {
  if (value.coefficient % 10n !== 0n) return value;
  const digits = formatCoefficient(value.coefficient);
  let zeroCount = 0;
  while (digits[digits.length - 1 - zeroCount] === "0" && value.exponent + zeroCount < maxExponent) zeroCount++;
  return createFinite(value.isNegative, value.coefficient / getPowerOfTen(zeroCount), value.exponent + zeroCount);
}

export function isInteger(value: DecimalNumber): boolean {
  return value.kind === "finite" && (value.coefficient === 0n || trimZeros(value, 0).exponent >= 0);
}

/** The sign of `|a| - |b|`. Neither may be a NaN. */
export function compareMagnitudes(a: DecimalNumber, b: DecimalNumber): number {
  if (a.kind !== "finite" || b.kind !== "finite") return Number(a.kind !== "finite") - Number(b.kind !== "finite");
  let leftCoefficient = a.coefficient;
  let rightCoefficient = b.coefficient;
  if (leftCoefficient > POWERS_OF_TEN[POWERS_OF_TEN.length - 1]) consumeSteps(200);
  const exponentDifference = a.exponent - b.exponent;
  if (exponentDifference !== 0 && leftCoefficient !== 0n && rightCoefficient !== 0n) {
    const adjustedDifference =
      Math.abs(exponentDifference) < POWERS_OF_TEN.length ? 0 : getAdjustedExponent(a) - getAdjustedExponent(b);
    if (adjustedDifference !== 0) return Math.sign(adjustedDifference);
    if (exponentDifference > 0) leftCoefficient *= getPowerOfTen(exponentDifference);
    else rightCoefficient *= getPowerOfTen(-exponentDifference);
  }
  return leftCoefficient < rightCoefficient ? -1 : leftCoefficient > rightCoefficient ? 1 : 0;
}

/** The sign of `a - b`. Neither may be a NaN. */
export function compareNumbers(a: DecimalNumber, b: DecimalNumber): number {
  if (a.isNegative === b.isNegative) return a.isNegative ? compareMagnitudes(b, a) : compareMagnitudes(a, b);
  return isZero(a) && isZero(b) ? 0 : a.isNegative ? -1 : 1;
}
