import {
  countCoefficientDigits,
  createFinite,
  createSpecial,
  type DecimalNumber,
  getAdjustedExponent,
  getPowerOfTen,
  isNan,
  isZero,
  trimZeros,
} from "./number.ts";
import { createSignalError, INVALID_OPERATION, OVERFLOW } from "./signals.ts";

/**
 * Whether to round `truncated` away from zero when nonzero digits are discarded. `halfComparison` is the sign of the
 * discarded fraction minus 0.5.
 */
type RoundingRule = (truncated: bigint, halfComparison: number, isNegative: boolean) => boolean;

export const ROUNDING_RULES = {
  ROUND_HALF_EVEN: (truncated, halfComparison) => halfComparison > 0 || (halfComparison === 0 && truncated % 2n === 1n),
  ROUND_HALF_UP: (_truncated, halfComparison) => halfComparison >= 0,
  ROUND_HALF_DOWN: (_truncated, halfComparison) => halfComparison > 0,
  ROUND_UP: () => true,
  ROUND_DOWN: () => false,
  ROUND_CEILING: (_truncated, _halfComparison, isNegative) => !isNegative,
  ROUND_FLOOR: (_truncated, _halfComparison, isNegative) => isNegative,
  ROUND_05UP: (truncated) => truncated % 5n === 0n,
} satisfies Record<string, RoundingRule>;

export type Rounding = keyof typeof ROUNDING_RULES;

export interface Context {
  precision: number;
  rounding: Rounding;
}

/** The context's `Emax`. Its `Emin` is the negation of this value. */
export const MAX_CONTEXT_EXPONENT = 999_999;

export function getMinExponent({ precision }: Context): number {
  return 1 - precision - MAX_CONTEXT_EXPONENT;
}

/** Rescales a finite `value` to `exponent`, with no limit on the digit count. */
export function rescaleDecimal(value: DecimalNumber, exponent: number, rounding: Rounding): DecimalNumber {
  const { isNegative, coefficient } = value;
  const discardedDigitCount = exponent - value.exponent;
  if (coefficient === 0n) return createFinite(isNegative, 0n, exponent);
  if (discardedDigitCount <= 0)
    return createFinite(isNegative, coefficient * getPowerOfTen(-discardedDigitCount), exponent);
  const unit = getPowerOfTen(Math.min(discardedDigitCount, countCoefficientDigits(coefficient) + 1));
  const truncated = coefficient / unit;
  const twiceRemainder = (coefficient % unit) * 2n;
  const halfComparison = twiceRemainder > unit ? 1 : twiceRemainder < unit ? -1 : 0;
  const roundsUp = twiceRemainder !== 0n && ROUNDING_RULES[rounding](truncated, halfComparison, isNegative);
  return createFinite(isNegative, roundsUp ? truncated + 1n : truncated, exponent);
}

/** Rounds a finite `value` to at most `precision` digits and an exponent of at least `minExponent`. */
export function roundToDigits(
  value: DecimalNumber,
  { precision, rounding }: Context,
  minExponent: number = Number.NEGATIVE_INFINITY,
): DecimalNumber {
  const coefficientLimit = getPowerOfTen(precision);
  if (value.coefficient < coefficientLimit && value.exponent >= minExponent) return value;
  const roundedValue = rescaleDecimal(
    value,
    Math.max(getAdjustedExponent(value) + 1 - precision, minExponent),
    rounding,
  );
  return roundedValue.coefficient < coefficientLimit
    ? roundedValue
    : createFinite(value.isNegative, coefficientLimit / 10n, roundedValue.exponent + 1);
}

/** Rounds an exact, finite result to the precision and exponent limits of `context`. */
export function applyContext(value: DecimalNumber, context: Context): DecimalNumber {
  const roundedValue = roundToDigits(value, context, getMinExponent(context));
  if (
    roundedValue.exponent + context.precision <= MAX_CONTEXT_EXPONENT ||
    getAdjustedExponent(roundedValue) <= MAX_CONTEXT_EXPONENT
  )
    return roundedValue;
  if (roundedValue.coefficient === 0n) return createFinite(roundedValue.isNegative, 0n, MAX_CONTEXT_EXPONENT);
  throw createSignalError(OVERFLOW);
}

/** Returns the result of an operation with a NaN operand, or undefined if neither operand is a NaN. */
export function propagateNan(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber | undefined {
  if (a.kind === "sNaN" || b.kind === "sNaN") throw createSignalError(INVALID_OPERATION);
  const nan = isNan(a) ? a : isNan(b) ? b : undefined;
  return nan && createSpecial("NaN", nan.isNegative, nan.coefficient % getPowerOfTen(context.precision));
}

/** Like `applyContext`, but also accepts infinities and NaNs. */
export function applyContextToAny(value: DecimalNumber, context: Context): DecimalNumber {
  return value.kind === "finite" ? applyContext(value, context) : (propagateNan(value, value, context) ?? value);
}

export function normalizeDecimal(value: DecimalNumber, context: Context): DecimalNumber {
  const roundedValue = applyContextToAny(value, context);
  if (roundedValue.kind !== "finite") return roundedValue;
  return isZero(roundedValue) ? createFinite(roundedValue.isNegative, 0n, 0) : trimZeros(roundedValue);
}

export function quantizeDecimal(value: DecimalNumber, quantum: DecimalNumber, context: Context): DecimalNumber {
  if (value.kind !== "finite" || quantum.kind !== "finite") {
    const result = propagateNan(value, quantum, context) ?? (value.kind === quantum.kind ? value : undefined);
    if (result === undefined) throw createSignalError(INVALID_OPERATION);
    return result;
  }
  const { exponent } = quantum;
  const fitsContext = (number: DecimalNumber): boolean =>
    isZero(number) ||
    (getAdjustedExponent(number) - exponent < context.precision && getAdjustedExponent(number) <= MAX_CONTEXT_EXPONENT);
  if (exponent <= MAX_CONTEXT_EXPONENT && exponent >= getMinExponent(context) && fitsContext(value)) {
    const result = rescaleDecimal(value, exponent, context.rounding);
    if (fitsContext(result)) return result;
  }
  throw createSignalError(INVALID_OPERATION);
}

export function toIntegral(value: DecimalNumber, context: Context): DecimalNumber {
  if (value.kind !== "finite") return applyContextToAny(value, context);
  return value.exponent >= 0 ? value : rescaleDecimal(value, 0, context.rounding);
}
