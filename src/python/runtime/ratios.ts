// Exact rational numbers, for results that Python rounds only once.

import {
  computeGcd,
  computeIntegerSqrt,
  divideHalfEven,
  getBigIntMagnitude,
  getBitLength,
  LARGE_INT_THRESHOLD,
} from "./big-ints.ts";
import { createPyError, createValueError, LimitExceeded, OVERFLOW_ERROR } from "./exceptions.ts";
import { consumeSteps, MAX_INT_BITS } from "./limits.ts";

/** In lowest terms, with a positive denominator. */
export type Ratio = readonly [numerator: bigint, denominator: bigint];

const INT_OVERFLOW_THRESHOLD = 1n << BigInt(MAX_INT_BITS);
const FLOAT_SIGNIFICAND_BITS = 53;
const MIN_FLOAT_EXPONENT = -1074;

/** The denominator must not be zero. */
export function createRatio(numerator: bigint, denominator: bigint): Ratio {
  const combinedMagnitude = getBigIntMagnitude(numerator) | getBigIntMagnitude(denominator);
  if (combinedMagnitude >= INT_OVERFLOW_THRESHOLD)
    throw new LimitExceeded(`the code made a ratio of more than ${MAX_INT_BITS} bits`);
  if (combinedMagnitude > LARGE_INT_THRESHOLD) consumeSteps(200);
  const commonDivisor = computeGcd(numerator, denominator) * (denominator < 0n ? -1n : 1n);
  return [numerator / commonDivisor, denominator / commonDivisor];
}

export function addRatios([a, b]: Ratio, [c, d]: Ratio): Ratio {
  return b === d ? createRatio(a + c, b) : createRatio(a * d + c * b, b * d);
}

export function multiplyRatios([a, b]: Ratio, [c, d]: Ratio): Ratio {
  return createRatio(a * c, b * d);
}

export function sumRatios(terms: readonly Ratio[]): Ratio {
  let [sum, commonDenominator] = [0n, 1n];
  for (const [numerator, denominator] of terms) {
    // The denominators of floats divide one another, so their sum needs reducing only once.
    if (commonDenominator % denominator === 0n) sum += numerator * (commonDenominator / denominator);
    else if (denominator % commonDenominator === 0n)
      [sum, commonDenominator] = [sum * (denominator / commonDenominator) + numerator, denominator];
    else [sum, commonDenominator] = addRatios([sum, commonDenominator], [numerator, denominator]);
    consumeSteps(commonDenominator > LARGE_INT_THRESHOLD ? 200 : 1);
  }
  return createRatio(sum, commonDenominator);
}

function scaleByPowerOfTwo([numerator, denominator]: Ratio, exponent: number): Ratio {
  return exponent < 0 ? [numerator, denominator << BigInt(-exponent)] : [numerator << BigInt(exponent), denominator];
}

/** Returns the nearest float, which may be infinite. */
export function toNearestFloat([numerator, denominator]: Ratio): number {
  if (numerator < 0n) return -toNearestFloat([-numerator, denominator]);
  const estimatedExponent = getBitLength(numerator) - getBitLength(denominator);
  const [a, b] = scaleByPowerOfTwo([numerator, denominator], -estimatedExponent);
  const exponent = Math.max(estimatedExponent + Number(a >= b) - FLOAT_SIGNIFICAND_BITS, MIN_FLOAT_EXPONENT);
  const [scaledNumerator, scaledDenominator] = scaleByPowerOfTwo([numerator, denominator], -exponent);
  return Number(divideHalfEven(scaledNumerator, scaledDenominator)) * 2 ** exponent;
}

export function convertRatioToFloat(value: Ratio): number {
  const float = toNearestFloat(value);
  if (!Number.isFinite(float)) throw createPyError(OVERFLOW_ERROR, "integer division result too large for a float");
  return float;
}

/**
 * Returns a ratio that rounds to the same float as the exact square root: it has a few guard bits, the last set if
 * inexact.
 */
export function computeSqrtRatio(value: Ratio): Ratio {
  const shift = FLOAT_SIGNIFICAND_BITS + 4 - ((getBitLength(value[0]) - getBitLength(value[1])) >> 1);
  const [scaledNumerator, scaledDenominator] = scaleByPowerOfTwo(value, 2 * shift);
  const root = computeIntegerSqrt(scaledNumerator / scaledDenominator);
  return scaleByPowerOfTwo([root * root * scaledDenominator === scaledNumerator ? root : root | 1n, 1n], -shift);
}

/** Returns the exact ratio of `value`, as `float.as_integer_ratio()` does. */
export function toExactRatio(value: number): Ratio {
  if (Number.isNaN(value)) throw createValueError("cannot convert NaN to integer ratio");
  if (!Number.isFinite(value)) throw createPyError(OVERFLOW_ERROR, "cannot convert Infinity to integer ratio");
  let scaled = value;
  let shift = 0;
  for (; !Number.isInteger(scaled); shift++) scaled *= 2;
  consumeSteps(shift >> 3);
  return [BigInt(scaled), 1n << BigInt(shift)];
}
