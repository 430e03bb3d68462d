import type { Random } from "../../core/random.ts";

const MAX_RANGE_SIZE = 2 ** 31;

/** Seeded random numbers: the same seed always gives the same sequence. */
export interface RandomSource {
  /** Returns an integer from `min` to `max`, inclusive. The range may contain up to 2 ** 31 integers. */
  nextIntInRange(min: number, max: number): number;
  /** A number from 0 up to but not including 1. */
  nextFloat(): number;
  /** True with `probability`, which is 0.5 by default. */
  nextBoolean(probability?: number): boolean;
  pick<Item>(items: readonly Item[]): Item;
  /** Returns a shuffled copy of `items`. */
  shuffle<Item>(items: readonly Item[]): Item[];
}

/** Wraps `random`, which does not validate its arguments, with validation for calls from user code. */
export function createRandomSource(random: Random): RandomSource {
  function nextIntInRange(min: number, max: number): number {
    const rangeSize = max - min + 1;
    if (!Number.isSafeInteger(min) || !Number.isInteger(rangeSize) || rangeSize < 1 || rangeSize > MAX_RANGE_SIZE)
      throw new RangeError(`nextIntInRange takes integers with min <= max < min + 2 ** 31, got ${min} and ${max}`);
    return random.nextIntInRange(min, max);
  }
  return {
    nextIntInRange,
    nextFloat: () => random.nextInt(MAX_RANGE_SIZE) / MAX_RANGE_SIZE,
    nextBoolean: (probability = 0.5) => random.nextBoolean(probability),
    pick(items) {
      if (items.length === 0) throw new RangeError("pick takes an array with at least one item");
      return random.pick(items);
    },
    shuffle(items) {
      const permutation = new Int32Array(items.length);
      random.fillPermutation(permutation, items.length);
      return Array.from(permutation, (index) => items[index]);
    },
  };
}
