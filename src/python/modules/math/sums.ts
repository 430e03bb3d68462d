// Sums of floats that are rounded only once.

import { requireReal } from "../../runtime/arguments.ts";
import { createPyError, createValueError, OVERFLOW_ERROR } from "../../runtime/exceptions.ts";
import { iterate } from "../../runtime/iteration.ts";
import type { Ratio } from "../../runtime/ratios.ts";
import { computeSqrtRatio, sumRatios, toExactRatio, toNearestFloat } from "../../runtime/ratios.ts";
import type { Value } from "../../runtime/values.ts";

export function sumFloats(terms: Value): number {
  const exactTerms: Ratio[] = [];
  let naiveSum = 0;
  const nonFiniteValues = new Set<number>();
  for (const term of iterate(terms)) {
    const float = requireReal(term);
    if (Number.isFinite(float)) {
      exactTerms.push(toExactRatio(float));
      naiveSum += float;
      if (!Number.isFinite(naiveSum)) throw createPyError(OVERFLOW_ERROR, "intermediate overflow in fsum");
    } else {
      nonFiniteValues.add(float);
      naiveSum = 0;
    }
  }
  if (nonFiniteValues.has(Number.POSITIVE_INFINITY) && nonFiniteValues.has(Number.NEGATIVE_INFINITY))
    throw createValueError("-inf + inf in fsum");
  return nonFiniteValues.size > 0
    ? [...nonFiniteValues].reduce((a, b) => a + b)
    : toNearestFloat(sumRatios(exactTerms));
}

/** Math.hypot often has an error of 1 ulp, whereas Python's hypot is correctly rounded. */
export function computeNorm(coordinates: readonly number[]): number {
  const nonFiniteValues = coordinates.filter((coordinate) => !Number.isFinite(coordinate));
  if (nonFiniteValues.length > 0) return nonFiniteValues.every(Number.isNaN) ? Number.NaN : Number.POSITIVE_INFINITY;
  const squares = coordinates
    .map(toExactRatio)
    .map(([numerator, denominator]): Ratio => [numerator * numerator, denominator * denominator]);
  return toNearestFloat(computeSqrtRatio(sumRatios(squares)));
}
