// The math module's functions on ints.
import { requireInt } from "../../runtime/arguments.ts";
import { computeGcd, computeIntegerSqrt, getBigIntMagnitude } from "../../runtime/big-ints.ts";
import { createValueError } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import type { NativeBody } from "../../runtime/natives.ts";
import { toInt } from "../../runtime/scalars.ts";
import type { Int, Value } from "../../runtime/values.ts";

function toBigInt(value: Value): bigint {
  return BigInt(requireInt(value));
}

function toSelectionCounts(n: Value, k: Value): [bigint, bigint] {
  const [totalCount, selectedCount] = [toBigInt(n), toBigInt(k)];
  if (totalCount < 0n) throw createValueError("n must be a non-negative integer");
  if (selectedCount < 0n) throw createValueError("k must be a non-negative integer");
  return [totalCount, selectedCount];
}

/** Counts the permutations (if `isOrdered`) or combinations of `selectedCount` out of `totalCount` items. */
function countSelections(totalCount: bigint, selectedCount: bigint, isOrdered: boolean): Int {
  if (selectedCount > totalCount) return 0;
  const factorCount = isOrdered || selectedCount * 2n < totalCount ? selectedCount : totalCount - selectedCount;
  let result: Int = 1;
  for (let index = 0n; index < factorCount; index++) {
    consumeSteps(typeof result === "bigint" ? 50 : 1);
    result = toInt((BigInt(result) * (totalCount - index)) / (isOrdered ? 1n : index + 1n));
  }
  return result;
}

function computeFactorial(n: Value): Int {
  const factorCount = toBigInt(n);
  if (factorCount < 0n) throw createValueError("factorial() not defined for negative values");
  return countSelections(factorCount, factorCount, true);
}

function computeLcm(a: bigint, b: bigint): bigint {
  return a === 0n || b === 0n ? 0n : BigInt(toInt(getBigIntMagnitude((a / computeGcd(a, b)) * b)));
}

export const INTEGER_FUNCTIONS: Record<string, NativeBody> = {
  "factorial(n)": computeFactorial,
  "comb(n, k)": (n: Value, k: Value) => countSelections(...toSelectionCounts(n, k), false),
  "perm(n, k?)": (n: Value, k: Value = null) =>
    k === null ? computeFactorial(n) : countSelections(...toSelectionCounts(n, k), true),
  "gcd(*integers)": (integers: Value[]) => toInt(integers.map(toBigInt).reduce(computeGcd, 0n)),
  "lcm(*integers)": (integers: Value[]) => toInt(integers.map(toBigInt).reduce(computeLcm, 1n)),
  "isqrt(n)": (n: Value) => {
    const square = toBigInt(n);
    if (square < 0n) throw createValueError("isqrt() argument must be nonnegative");
    return toInt(computeIntegerSqrt(square));
  },
};
