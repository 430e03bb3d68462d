// As in Python, means and variances are computed exactly and rounded once to the type of the data.

import { sortItems } from "../builtins/sequences.ts";
import { tryUnwrapInt } from "../runtime/arguments.ts";
import { computeIntegerSqrt } from "../runtime/big-ints.ts";
import { PyDict } from "../runtime/collections.ts";
import { createPyError, createTypeError, type PyException, Unsupported, VALUE_ERROR } from "../runtime/exceptions.ts";
import { iterate, toList } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { applyBinaryOperator } from "../runtime/operators.ts";
import type { Ratio } from "../runtime/ratios.ts";
import {
  addRatios,
  computeSqrtRatio,
  convertRatioToFloat,
  multiplyRatios,
  sumRatios,
  toExactRatio,
} from "../runtime/ratios.ts";
import { PyFloat, toInt } from "../runtime/scalars.ts";
import { createBuiltInType, FLOAT, getType, INT, type PyType, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { divideDecimals } from "./decimal/arithmetic.ts";
import { getCurrentContext } from "./decimal/context.ts";
import { toRatio } from "./decimal/conversion.ts";
import { DECIMAL, PyDecimal } from "./decimal/decimal.ts";
import {
  compareNumbers,
  createDecimalFromInteger,
  createFinite,
  getAdjustedExponent,
  getPowerOfTen,
} from "./decimal/number.ts";
import { computeSquareRoot } from "./decimal/powers.ts";
import { applyContext } from "./decimal/rounding.ts";
import { FRACTION, PyFraction } from "./fractions.ts";
import { sumFloats } from "./math/sums.ts";

const STATISTICS_ERROR = createBuiltInType("StatisticsError", "statistics", VALUE_ERROR);

function createStatisticsError(message: string): PyException {
  return createPyError(STATISTICS_ERROR, message);
}

function toExactValue(value: Value): Ratio {
  if (unwrapPrimitive(value) !== value) throw new Unsupported(`statistics of ${getType(value).name} values`);
  const int = tryUnwrapInt(value);
  if (int !== undefined) return [BigInt(int), 1n];
  if (value instanceof PyFraction) return value.ratio;
  if (value instanceof PyFloat && Number.isFinite(value.value)) return toExactRatio(value.value);
  if (value instanceof PyDecimal && value.number.kind === "finite") return toRatio(value.number);
  if (value instanceof PyFloat || value instanceof PyDecimal)
    throw new Unsupported("the variance of non-finite values");
  throw createTypeError(`can't convert type '${getType(value).name}' to numerator/denominator`);
}

function findCommonType(data: readonly Value[]): PyType {
  const [type = INT, otherType] = [DECIMAL, FLOAT, FRACTION].filter((candidateType) =>
    data.some((item) => getType(item) === candidateType),
  );
  // The order of the two types in Python's message is nondeterministic.
  if (type === DECIMAL && otherType) throw createTypeError(`don't know how to coerce Decimal and ${otherType.name}`);
  return type;
}

function convertRatio(value: Ratio, type: PyType): Value {
  if (type === FRACTION) return new PyFraction(value);
  if (type === DECIMAL)
    return new PyDecimal(
      divideDecimals(createDecimalFromInteger(value[0]), createDecimalFromInteger(value[1]), getCurrentContext()),
    );
  return type === INT && value[1] === 1n ? toInt(value[0]) : new PyFloat(convertRatioToFloat(value));
}

function isNonFinite(value: Value): boolean {
  if (value instanceof PyDecimal) return value.number.kind !== "finite";
  return value instanceof PyFloat && !Number.isFinite(value.value);
}

function computeMean(data: Value): Value {
  const items = toList(data);
  if (items.length === 0) throw createStatisticsError("mean requires at least one data point");
  const total = sumRatios(items.filter((item) => !isNonFinite(item)).map(toExactValue));
  const [type, nonFiniteItems] = [findCommonType(items), items.filter(isNonFinite)];
  if (nonFiniteItems.length > 0) return nonFiniteItems.reduce((sum, item) => applyBinaryOperator("+", sum, item));
  return convertRatio(multiplyRatios(total, [1n, BigInt(items.length)]), type);
}

/** Returns the exact variance and the common type of `data`. */
function computeVariance(functionName: string, data: Value, center: Value): [Ratio, PyType] {
  const computeSquaredDeviation = (item: Value): Value =>
    applyBinaryOperator("*", applyBinaryOperator("-", item, center), applyBinaryOperator("-", item, center));
  const items = center === null ? toList(data) : toList(data).map(computeSquaredDeviation);
  const [values, type, itemCount] = [items.map(toExactValue), findCommonType(items), BigInt(items.length)];
  const isSample = !functionName.startsWith("p");
  if (itemCount < (isSample ? 2 : 1))
    throw createStatisticsError(`${functionName} requires at least ${isSample ? "two data points" : "one data point"}`);
  let total = sumRatios(values);
  if (center === null) {
    const sumOfSquares = sumRatios(values.map((value) => multiplyRatios(value, value)));
    total = addRatios(sumOfSquares, multiplyRatios(multiplyRatios(total, total), [-1n, itemCount]));
  }
  return [multiplyRatios(total, [1n, isSample ? itemCount - 1n : itemCount]), type];
}

/** Returns the Decimal nearest to the square root. An exact root has the exponent that `sqrt` would return. */
function computeDecimalSqrt([numerator, denominator]: Ratio): Value {
  if (numerator === 0n) return new PyDecimal(createFinite(false, 0n, -1));
  const context = getCurrentContext();
  const estimate = computeSquareRoot(
    divideDecimals(createDecimalFromInteger(numerator), createDecimalFromInteger(denominator), context),
    context,
  );
  const fractionDigitCount = Math.max(0, context.precision + 2 - getAdjustedExponent(estimate));
  const digits = computeIntegerSqrt((numerator * getPowerOfTen(2 * fractionDigitCount)) / denominator);
  const roundedRoot = applyContext(createFinite(false, digits * 10n + 1n, -fractionDigitCount - 1), {
    ...context,
    rounding: "ROUND_HALF_EVEN",
  });
  return new PyDecimal(compareNumbers(estimate, roundedRoot) === 0 ? estimate : roundedRoot);
}

function computeStandardDeviation(variance: Ratio, type: PyType): Value {
  return type === DECIMAL ? computeDecimalSqrt(variance) : new PyFloat(convertRatioToFloat(computeSqrtRatio(variance)));
}

function sortData(data: Value): Value[] {
  const items = toList(data);
  // The sorted position of a NaN depends on the sorting algorithm.
  if (items.length > 1 && items.some((item) => item instanceof PyFloat && Number.isNaN(item.value)))
    throw new Unsupported("the median of data with a NaN");
  return sortItems(items);
}

function computeQuantiles(data: Value, intervalCount: Value = 4, method: Value = "exclusive"): Value[] {
  if (typeof intervalCount !== "number" || (method !== "exclusive" && method !== "inclusive"))
    throw new Unsupported("quantiles() with a non-integer n or an unknown method");
  if (intervalCount < 1) throw createStatisticsError("n must be at least 1");
  const items = sortData(data);
  if (items.length < 2) throw createStatisticsError("must have at least two data points");
  consumeSteps(intervalCount * 4);
  return Array.from({ length: intervalCount - 1 }, (_, index) => {
    const scaledIndex =
      method === "inclusive" ? (index + 1) * (items.length - 1) + intervalCount : (index + 1) * (items.length + 1);
    const upperIndex = Math.min(Math.max(Math.floor(scaledIndex / intervalCount), 1), items.length - 1);
    const weight = scaledIndex - upperIndex * intervalCount;
    const sum = applyBinaryOperator(
      "+",
      applyBinaryOperator("*", items[upperIndex - 1], intervalCount - weight),
      applyBinaryOperator("*", items[upperIndex], weight),
    );
    return applyBinaryOperator("/", sum, intervalCount);
  });
}

/** Returns the middle item of the sorted `data`, or the middle two if the count is even. */
function getMiddleItems(data: Value): Value[] {
  const items = sortData(data);
  if (items.length === 0) throw createStatisticsError("no median for empty data");
  return items.slice((items.length - 1) >> 1, (items.length >> 1) + 1);
}

function findModes(data: Value): Value[] {
  const counts = new PyDict();
  let maxCount = 0;
  for (const item of iterate(data)) {
    const occurrenceCount = ((counts.get(item) as number | undefined) ?? 0) + 1;
    counts.set(item, occurrenceCount);
    maxCount = Math.max(maxCount, occurrenceCount);
  }
  return counts.keys().filter((item) => counts.get(item) === maxCount);
}

export const STATISTICS_MODULE = new PyModule(
  "statistics",
  { StatisticsError: STATISTICS_ERROR },
  {
    "mean(data)": computeMean,
    "fmean(data, weights?)": (data: Value, weights: Value = null) => {
      if (weights !== null) throw new Unsupported("fmean with weights");
      const items = toList(data);
      if (items.length === 0) throw createStatisticsError("fmean requires at least one data point");
      return new PyFloat(sumFloats(items) / items.length);
    },
    "median(data)": (data: Value) => {
      const [low, high] = getMiddleItems(data);
      return high === undefined ? low : applyBinaryOperator("/", applyBinaryOperator("+", low, high), 2);
    },
    "median_low(data)": (data: Value) => getMiddleItems(data)[0],
    "median_high(data)": (data: Value) => getMiddleItems(data).at(-1) as Value,
    "mode(data)": (data: Value) => {
      const [firstMode] = findModes(data);
      if (firstMode === undefined) throw createStatisticsError("no mode for empty data");
      return firstMode;
    },
    "multimode(data)": findModes,
    "quantiles(data, *, n?, method?)": computeQuantiles,
    "variance(data, xbar?)": (data: Value, center: Value = null) =>
      convertRatio(...computeVariance("variance", data, center)),
    "pvariance(data, mu?)": (data: Value, center: Value = null) =>
      convertRatio(...computeVariance("pvariance", data, center)),
    "stdev(data, xbar?)": (data: Value, center: Value = null) =>
      computeStandardDeviation(...computeVariance("stdev", data, center)),
    "pstdev(data, mu?)": (data: Value, center: Value = null) =>
      computeStandardDeviation(...computeVariance("pstdev", data, center)),
  },
);
