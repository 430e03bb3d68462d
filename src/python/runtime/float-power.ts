// JavaScript's **, exp and log are often off by one ULP: its 10 ** -4 is less than 0.0001. Python's are almost always
// correctly rounded, which these functions match by using double-double arithmetic.
import { consumeSteps } from "./limits.ts";

/** A float and a much smaller correction term, which together have twice the precision of a float. */
type DoubleDouble = readonly [value: number, correction: number];

const DEKKER_SPLIT_FACTOR = 2 ** 27 + 1;
/** For magnitudes between this value and its reciprocal, no correction term overflows or underflows. */
const MAX_MAGNITUDE = 1e280;
/** Enough terms of the Taylor series of exp for an exponent of at most MAX_SERIES_EXPONENT. */
const SERIES_TERM_COUNT = 12;
const MAX_SERIES_EXPONENT = 1 / 32;
const ONE: DoubleDouble = [1, 0];

function isInRange(value: number): boolean {
  return Math.abs(value) < MAX_MAGNITUDE && Math.abs(value) > 1 / MAX_MAGNITUDE;
}

function computeFastTwoSum(high: number, low: number): DoubleDouble {
  const value = high + low;
  return [value, low - (value - high)];
}

function getUpperHalf(value: number): number {
  const scaled = DEKKER_SPLIT_FACTOR * value;
  return scaled - (scaled - value);
}

/** Dekker's product: the halves of two floats multiply exactly. */
function multiplyDoubleDouble([a, aCorrection]: DoubleDouble, [b, bCorrection]: DoubleDouble): DoubleDouble {
  const product = a * b;
  const aUpper = getUpperHalf(a);
  const bUpper = getUpperHalf(b);
  const aLower = a - aUpper;
  const bLower = b - bUpper;
  const roundingError = aUpper * bUpper - product + aUpper * bLower + aLower * bUpper + aLower * bLower;
  return computeFastTwoSum(product, roundingError + (a * bCorrection + aCorrection * b));
}

function computeReciprocal(value: DoubleDouble): DoubleDouble {
  const estimate = 1 / value[0];
  const [nearOne, correction] = multiplyDoubleDouble(value, [estimate, 0]);
  return computeFastTwoSum(estimate, estimate * (1 - nearOne - correction));
}

function computeIntegerPower(base: DoubleDouble, exponent: number): DoubleDouble {
  let result = ONE;
  for (const bit of Math.abs(exponent).toString(2)) {
    consumeSteps(2);
    result = multiplyDoubleDouble(result, result);
    if (bit === "1") result = multiplyDoubleDouble(result, base);
  }
  return exponent < 0 ? computeReciprocal(result) : result;
}

function computeExp([exponent, correction]: DoubleDouble): DoubleDouble {
  consumeSteps(2 * SERIES_TERM_COUNT);
  let reductionFactor = 1;
  while (Math.abs(exponent) > MAX_SERIES_EXPONENT * reductionFactor) reductionFactor *= 2;
  const reducedExponent: DoubleDouble = [exponent / reductionFactor, correction / reductionFactor];
  let series = ONE;
  for (let term = SERIES_TERM_COUNT; term > 0; term--) {
    const [tail, tailCorrection] = multiplyDoubleDouble(
      multiplyDoubleDouble(series, reducedExponent),
      computeReciprocal([term, 0]),
    );
    const [sum, roundingError] = computeFastTwoSum(1, tail);
    series = computeFastTwoSum(sum, roundingError + tailCorrection);
  }
  return computeIntegerPower(series, reductionFactor);
}

/** Refines `Math.log(value)` with one step of Newton's method. */
function computeLog(value: number): DoubleDouble {
  const estimate = Math.log(value);
  const [nearOne, correction] = multiplyDoubleDouble([value, 0], computeExp([-estimate, 0]));
  return computeFastTwoSum(estimate, nearOne - 1 + correction);
}

export function computeRoundedExp(exponent: number): number {
  const estimate = Math.exp(exponent);
  return isInRange(estimate) ? computeExp([exponent, 0])[0] : estimate;
}

export function computeRoundedLog(value: number): number {
  return value > 0 && isInRange(value) ? computeLog(value)[0] : Math.log(value);
}

export function computeRoundedPower(base: number, exponent: number): number {
  // JavaScript can return NaN for these operands, where Python returns 1.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  const estimate = base ** exponent;
  if (exponent === 2 || !isInRange(estimate) || !isInRange(base) || !isInRange(exponent)) return estimate;
  if (Number.isSafeInteger(exponent)) return computeIntegerPower([base, 0], exponent)[0];
  return base < 0 ? estimate : computeExp(multiplyDoubleDouble(computeLog(base), [exponent, 0]))[0];
}
