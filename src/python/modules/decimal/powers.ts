// Powers, roots and logarithms. Non-terminating results are computed with decimal.js.
import { createRequire } from "node:module";
import type { Decimal } from "decimal.js";
import { computeIntegerSqrt } from "../../runtime/big-ints.ts";
import { Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { divideDecimals, multiplyDecimals } from "./arithmetic.ts";
import {
  compareMagnitudes,
  copyWithSign,
  countCoefficientDigits,
  createDecimalFromInteger,
  createFinite,
  createSpecial,
  type DecimalNumber,
  getAdjustedExponent,
  getPowerOfTen,
  isInteger,
  isZero,
  ONE,
  trimZeros,
} from "./number.ts";
import { applyContext, applyContextToAny, type Context, propagateNan, rescaleDecimal } from "./rounding.ts";
import { createSignalError, INVALID_OPERATION } from "./signals.ts";
import { convertDecimalToString, parseDecimal } from "./text.ts";

const ZERO = createDecimalFromInteger(0);
const INFINITY = createSpecial("Infinity", false);
const GUARD_DIGITS = 20;
const MAX_LIBRARY_DIGITS = 200;
/** An exponent with more digits than this is rejected. */
const MAX_EXPONENT_DIGITS = 15;

let decimalJs: typeof Decimal | undefined;

function createHalfEvenContext(precision: number): Context {
  return { precision, rounding: "ROUND_HALF_EVEN" };
}

/** Python pads an inexact result to the full precision, including trailing zeros. */
function computeApproximation(
  name: "exp" | "ln" | "log10" | "pow",
  operands: readonly DecimalNumber[],
  context: Context,
): DecimalNumber {
  const precision = context.precision + GUARD_DIGITS;
  const maxDigitCount = Math.max(precision, ...operands.map(({ coefficient }) => countCoefficientDigits(coefficient)));
  if (maxDigitCount > MAX_LIBRARY_DIGITS)
    throw new Unsupported(`Decimal's ${name} with more than ${MAX_LIBRARY_DIGITS} working digits`);
  consumeSteps(maxDigitCount ** 2 * 4);
  decimalJs ??= createRequire(import.meta.url)("decimal.js") as typeof Decimal;
  const [firstOperand, secondOperand] = operands.map(convertDecimalToString);
  const approximation = decimalJs
    .set({ precision, rounding: decimalJs.ROUND_HALF_EVEN })
    [name](firstOperand, secondOperand);
  if (!approximation.isFinite() || approximation.isZero())
    throw new Unsupported(`Decimal's ${name} with a result that overflows or underflows`);
  return applyContext(parseDecimal(approximation.toExponential(precision - 1)), context);
}

export function computeSquareRoot(value: DecimalNumber, context: Context): DecimalNumber {
  const nan = propagateNan(value, value, context);
  if (nan) return nan;
  const idealExponent = Math.floor(value.exponent / 2);
  if (isZero(value)) return applyContext(createFinite(value.isNegative, 0n, idealExponent), context);
  if (value.isNegative) throw createSignalError(INVALID_OPERATION);
  if (value.kind === "Infinity") return value;
  const exponent = idealExponent - context.precision - 1;
  const square = value.coefficient * getPowerOfTen(value.exponent - 2 * exponent);
  const root = computeIntegerSqrt(square);
  const result =
    root * root === square
      ? trimZeros(createFinite(false, root, exponent), idealExponent)
      : createFinite(false, root * 10n + 1n, exponent - 1);
  return applyContext(result, createHalfEvenContext(context.precision));
}

export function computeExponential(value: DecimalNumber, context: Context): DecimalNumber {
  if (value.kind === "Infinity") return value.isNegative ? ZERO : value;
  if (isZero(value)) return ONE;
  return (
    propagateNan(value, value, context) ??
    computeApproximation("exp", [value], createHalfEvenContext(context.precision))
  );
}

export function computeLogarithm(name: "ln" | "log10", value: DecimalNumber, context: Context): DecimalNumber {
  if (isZero(value)) return copyWithSign(INFINITY, true);
  if (value.isNegative && value.kind !== "NaN") throw createSignalError(INVALID_OPERATION);
  if (value.kind !== "finite") return applyContextToAny(value, context);
  const { coefficient, exponent } = trimZeros(value);
  if (coefficient === 1n && (exponent === 0 || name === "log10"))
    return applyContext(createDecimalFromInteger(exponent), createHalfEvenContext(context.precision));
  return computeApproximation(name, [value], createHalfEvenContext(context.precision));
}

/**
 * Python rounds each intermediate product to a slightly higher precision than the result, which can affect the last
 * digit.
 */
function computeIntegerPower(
  base: DecimalNumber,
  exponentMagnitude: bigint,
  isInverse: boolean,
  context: Context,
): DecimalNumber {
  const workingContext = createHalfEvenContext(
    context.precision + countCoefficientDigits(exponentMagnitude) + (isInverse ? 3 : 2),
  );
  const factor = isInverse ? divideDecimals(ONE, base, workingContext) : base;
  let result = factor;
  for (const bit of exponentMagnitude.toString(2).slice(1)) {
    consumeSteps(8);
    result = multiplyDecimals(result, result, workingContext);
    if (bit === "1") result = multiplyDecimals(result, factor, workingContext);
  }
  if (isZero(result) && !context.rounding.startsWith("ROUND_HALF"))
    throw new Unsupported(`a power that underflows with ${context.rounding}`);
  return applyContext(result, context);
}

export function computePower(base: DecimalNumber, exponent: DecimalNumber, context: Context): DecimalNumber {
  const nan = propagateNan(base, exponent, context);
  if (nan) return nan;
  const isIntegerExponent = isInteger(exponent);
  if (isZero(base) ? isZero(exponent) : base.isNegative && !isIntegerExponent)
    throw createSignalError(INVALID_OPERATION);
  if (isZero(exponent)) return ONE;
  if (getAdjustedExponent(exponent) >= MAX_EXPONENT_DIGITS)
    throw new Unsupported(`a Decimal power whose exponent has more than ${MAX_EXPONENT_DIGITS} digits`);
  const exponentMagnitude = isIntegerExponent ? rescaleDecimal(exponent, 0, "ROUND_DOWN").coefficient : 0n;
  const isNegative = base.isNegative && exponentMagnitude % 2n === 1n;
  const comparisonToOne = compareMagnitudes(base, ONE);
  if (comparisonToOne === 0) {
    const zeroCount = !isIntegerExponent
      ? context.precision
      : exponent.isNegative
        ? 0
        : -base.exponent * Number(exponentMagnitude);
    return rescaleDecimal(copyWithSign(ONE, isNegative), 0 - Math.min(zeroCount, context.precision - 1), "ROUND_DOWN");
  }
  if (isZero(base) || base.kind === "Infinity" || exponent.kind === "Infinity")
    return copyWithSign(comparisonToOne < 0 === exponent.isNegative ? INFINITY : ZERO, isNegative);
  if (isIntegerExponent) return computeIntegerPower(base, exponentMagnitude, exponent.isNegative, context);
  // In the other rounding modes, Python's result for an exact root depends on the approximation error of its algorithm.
  if (!context.rounding.startsWith("ROUND_HALF")) throw new Unsupported(`a fractional power with ${context.rounding}`);
  return computeApproximation("pow", [base, exponent], context);
}
