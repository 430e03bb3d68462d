// The operations of the General Decimal Arithmetic specification, which Python follows.
import {
  compareMagnitudes,
  compareNumbers,
  copyWithSign,
  countCoefficientDigits,
  createDecimalFromInteger,
  createFinite,
  createSpecial,
  type DecimalNumber,
  getAdjustedExponent,
  getPowerOfTen,
  isNan,
  isZero,
  trimZeros,
} from "./number.ts";
import {
  applyContext,
  applyContextToAny,
  type Context,
  getMinExponent,
  MAX_CONTEXT_EXPONENT,
  propagateNan,
} from "./rounding.ts";
import {
  createSignalError,
  DIVISION_BY_ZERO,
  DIVISION_IMPOSSIBLE,
  DIVISION_UNDEFINED,
  INVALID_OPERATION,
} from "./signals.ts";

export type Operation = (a: DecimalNumber, b: DecimalNumber, context: Context) => DecimalNumber;

function toScaledInteger({ isNegative, coefficient, exponent }: DecimalNumber, targetExponent: number): bigint {
  const scaledCoefficient =
    exponent === targetExponent || coefficient === 0n
      ? coefficient
      : coefficient * getPowerOfTen(exponent - targetExponent);
  return isNegative ? -scaledCoefficient : scaledCoefficient;
}

/**
 * An addend far below the precision of the sum affects only rounding, so it is replaced by an equivalent with a larger
 * exponent.
 */
function clampSmallAddend(
  lowExponentAddend: DecimalNumber,
  highExponentAddend: DecimalNumber,
  { precision }: Context,
): DecimalNumber {
  const minExponent = highExponentAddend.exponent - precision - 2;
  if (
    lowExponentAddend.exponent >= minExponent ||
    isZero(highExponentAddend) ||
    getAdjustedExponent(lowExponentAddend) >= minExponent
  )
    return lowExponentAddend;
  return createFinite(lowExponentAddend.isNegative, isZero(lowExponentAddend) ? 0n : 1n, minExponent);
}

export function addDecimals(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  if (a.kind !== "finite" || b.kind !== "finite") {
    if (a.kind === "Infinity" && b.kind === "Infinity" && a.isNegative !== b.isNegative)
      throw createSignalError(INVALID_OPERATION);
    return propagateNan(a, b, context) ?? (a.kind === "Infinity" ? a : b);
  }
  const highExponentAddend = a.exponent < b.exponent ? b : a;
  const lowExponentAddend = clampSmallAddend(highExponentAddend === a ? b : a, highExponentAddend, context);
  const sum =
    toScaledInteger(highExponentAddend, lowExponentAddend.exponent) +
    toScaledInteger(lowExponentAddend, lowExponentAddend.exponent);
  const isZeroNegative = a.isNegative === b.isNegative ? a.isNegative : context.rounding === "ROUND_FLOOR";
  return applyContext(
    createFinite(sum === 0n ? isZeroNegative : sum < 0n, sum < 0n ? -sum : sum, lowExponentAddend.exponent),
    context,
  );
}

export function subtractDecimals(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  return addDecimals(a, isNan(b) ? b : copyWithSign(b, !b.isNegative), context);
}

export function multiplyDecimals(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  const isNegative = a.isNegative !== b.isNegative;
  if (a.kind === "finite" && b.kind === "finite")
    return applyContext(createFinite(isNegative, a.coefficient * b.coefficient, a.exponent + b.exponent), context);
  const nan = propagateNan(a, b, context);
  if (nan === undefined && (isZero(a) || isZero(b))) throw createSignalError(INVALID_OPERATION);
  return nan ?? createSpecial("Infinity", isNegative);
}

/** Returns the quotient for special operands, or undefined if both are finite and the divisor is nonzero. */
function divideSpecialOperands(
  a: DecimalNumber,
  b: DecimalNumber,
  context: Context,
  zeroExponent: number,
): DecimalNumber | undefined {
  const nan = propagateNan(a, b, context);
  if (nan) return nan;
  const isNegative = a.isNegative !== b.isNegative;
  if (a.kind === "Infinity" && b.kind === "Infinity") throw createSignalError(INVALID_OPERATION);
  if (a.kind === "Infinity") return createSpecial("Infinity", isNegative);
  if (isZero(b)) throw createSignalError(isZero(a) ? DIVISION_UNDEFINED : DIVISION_BY_ZERO);
  return b.kind === "Infinity" ? createFinite(isNegative, 0n, zeroExponent) : undefined;
}

export function divideDecimals(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  const specialResult = divideSpecialOperands(a, b, context, getMinExponent(context));
  if (specialResult) return specialResult;
  const isNegative = a.isNegative !== b.isNegative;
  const idealExponent = a.exponent - b.exponent;
  if (a.coefficient % b.coefficient === 0n)
    return applyContext(createFinite(isNegative, a.coefficient / b.coefficient, idealExponent), context);
  const shift = Math.max(
    0,
    countCoefficientDigits(b.coefficient) - countCoefficientDigits(a.coefficient) + context.precision + 1,
  );
  const dividend = a.coefficient * getPowerOfTen(shift);
  const quotient = dividend / b.coefficient;
  if (quotient * b.coefficient === dividend)
    return applyContext(trimZeros(createFinite(isNegative, quotient, idealExponent - shift), idealExponent), context);
  // Appends a sticky digit of 1 for the nonzero remainder, so that rounding does not see an exact tie.
  return applyContext(createFinite(isNegative, quotient * 10n + 1n, idealExponent - shift - 1), context);
}

/** Returns the quotient truncated toward zero and the unrounded remainder. Both operands must be finite. */
function divideWithRemainder(
  a: DecimalNumber,
  b: DecimalNumber,
  { precision }: Context,
): [DecimalNumber, DecimalNumber] {
  const isNegative = a.isNegative !== b.isNegative;
  const exponent = Math.min(a.exponent, b.exponent);
  const getDividend = (): bigint => toScaledInteger(copyWithSign(a, false), exponent);
  if (compareMagnitudes(a, b) < 0)
    return [createFinite(isNegative, 0n, 0), createFinite(a.isNegative, getDividend(), exponent)];
  if (getAdjustedExponent(a) - getAdjustedExponent(b) > precision) throw createSignalError(DIVISION_IMPOSSIBLE);
  const scaledDividend = getDividend();
  const scaledDivisor = toScaledInteger(copyWithSign(b, false), exponent);
  if (scaledDividend / scaledDivisor >= getPowerOfTen(precision)) throw createSignalError(DIVISION_IMPOSSIBLE);
  return [
    createFinite(isNegative, scaledDividend / scaledDivisor, 0),
    createFinite(a.isNegative, scaledDividend % scaledDivisor, exponent),
  ];
}

export function divideInteger(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  return divideSpecialOperands(a, b, context, 0) ?? divideWithRemainder(a, b, context)[0];
}

export function computeRemainder(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  const nan = propagateNan(a, b, context);
  if (nan) return nan;
  if (a.kind === "Infinity" || isZero(b)) throw createSignalError(isZero(a) ? DIVISION_UNDEFINED : INVALID_OPERATION);
  return applyContext(b.kind === "Infinity" ? a : divideWithRemainder(a, b, context)[1], context);
}

/** Unary plus, minus or abs. The result is rounded to `context`, and zero is positive except under ROUND_FLOOR. */
export function applySign(value: DecimalNumber, isNegative: boolean, context: Context): DecimalNumber {
  const keepsSign = !isZero(value) || context.rounding === "ROUND_FLOOR";
  return applyContextToAny(isNan(value) ? value : copyWithSign(value, isNegative && keepsSign), context);
}

export function scaleByPowerOfTen(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  const nan = propagateNan(a, b, context);
  if (nan) return nan;
  if (b.kind !== "finite" || b.exponent !== 0 || b.coefficient > 2 * (MAX_CONTEXT_EXPONENT + context.precision))
    throw createSignalError(INVALID_OPERATION);
  if (a.kind !== "finite") return a;
  return applyContext(createFinite(a.isNegative, a.coefficient, a.exponent + Number(toScaledInteger(b, 0))), context);
}

export function compareToDecimal(a: DecimalNumber, b: DecimalNumber, context: Context): DecimalNumber {
  return propagateNan(a, b, context) ?? createDecimalFromInteger(compareNumbers(a, b));
}

/**
 * Returns `max` if `direction` is 1, and `min` if it is -1. If only one operand is a quiet NaN, the result is the other
 * operand.
 */
export function createMinMaxOperation(direction: 1 | -1): Operation {
  return (a, b, context) => {
    const nan = propagateNan(a, b, context);
    if (nan) return applyContextToAny(!isNan(a) ? a : !isNan(b) ? b : nan, context);
    const comparisonResult =
      compareNumbers(a, b) ||
      Number(b.isNegative) - Number(a.isNegative) ||
      (a.exponent - b.exponent) * (a.isNegative ? -1 : 1);
    return applyContextToAny(comparisonResult * direction < 0 ? b : a, context);
  };
}
