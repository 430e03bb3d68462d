import { quoteValue, UsageError } from "./errors.ts";

export const SPLITS = ["train", "eval"] as const;
export type Split = (typeof SPLITS)[number];

const FIRST_EVAL_SEED = 10_000;
const EVAL_SEED_COUNT = 990_000;

/** The maximum number of examples in each split. */
export const SPLIT_SIZES: Record<Split, number> = { train: 2 ** 52, eval: EVAL_SEED_COUNT };

/** Returns the seed of a split's example. Training seeds skip the evaluation range. */
export function seedAt(split: Split, index: number): number {
  if (split === "eval") return FIRST_EVAL_SEED + index;
  return index < FIRST_EVAL_SEED ? index : index + EVAL_SEED_COUNT;
}

export function getSplit(seed: number): Split {
  return seed >= FIRST_EVAL_SEED && seed < FIRST_EVAL_SEED + EVAL_SEED_COUNT ? "eval" : "train";
}

/** The inverse of `seedAt`: returns the index of a seed within its split. */
export function getExampleIndex(seed: number): number {
  if (getSplit(seed) === "eval") return seed - FIRST_EVAL_SEED;
  return seed < FIRST_EVAL_SEED ? seed : seed - EVAL_SEED_COUNT;
}

export function checkSeed(seed: number): number {
  if (!Number.isSafeInteger(seed) || seed < 0) {
    throw new UsageError(`a seed must be an integer of at least 0, got ${quoteValue(seed)}`);
  }
  // Normalizes -0 to 0, because the two hash differently.
  return seed + 0;
}
