// Unseeded random values, which models use as defaults. Any value is valid in Python, so they are derived from a
// counter.
import { requireReal, tryUnwrapInt } from "../runtime/arguments.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { getItem } from "../runtime/items.ts";
import { getLength } from "../runtime/iteration.ts";
import { consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { PyFloat, toInt } from "../runtime/scalars.ts";
import type { Value } from "../runtime/values.ts";
import { generateToken } from "./secrets.ts";

/** Returns an int from `low` up to `high`. `high` is included only if `endOffset` is 1. */
function sampleInt(low: Value, high: Value, endOffset: bigint = 0n): Value {
  const [start, end] = [tryUnwrapInt(low), tryUnwrapInt(high)];
  const rangeSize = start === undefined || end === undefined ? 0n : BigInt(end) + endOffset - BigInt(start);
  if (start === undefined || rangeSize <= 0n) throw new Unsupported("sampling from an empty or non-integer range");
  return toInt(BigInt(start) + (BigInt(`0x${generateToken(16).toString("hex")}`) % rangeSize));
}

const sampleFloat = (): number => generateToken(6).readUIntBE(0, 6) / 2 ** 48;
const sampleItem = (items: Value): Value => getItem(items, sampleInt(0, getLength(items)));

function sampleItems(items: Value, weights: Value[], sampleCount: Value = 1): Value[] {
  if (weights.length > 0 || typeof sampleCount !== "number" || sampleCount < 0)
    throw new Unsupported("choices() with weights, or with a negative or non-integer k");
  consumeStepsForSize(sampleCount);
  return Array.from({ length: sampleCount }, () => sampleItem(items));
}

export const RANDOM_MODULE = new PyModule(
  "random",
  {},
  {
    "random()": () => new PyFloat(sampleFloat()),
    "uniform(a, b)": (low: Value, high: Value) =>
      new PyFloat(requireReal(low) + (requireReal(high) - requireReal(low)) * sampleFloat()),
    "randint(a, b)": (low: Value, high: Value) => sampleInt(low, high, 1n),
    "choice(seq)": sampleItem,
    "choices(population, *weights, k?)": sampleItems,
  },
);
