import type { Random } from "../../../core/random.ts";

/**
 * Returns the first index, at or cyclically after a random index, whose bit in `usedMask` is clear. `itemCount` is at
 * most 15.
 */
export function pickUnusedIndex(random: Random, usedMask: number, itemCount: number): number {
  const unusedMask = ~usedMask & ((1 << itemCount) - 1);
  const candidateMask = (unusedMask | (unusedMask << itemCount)) & (-1 << random.nextInt(itemCount));
  return (31 - Math.clz32(candidateMask & -candidateMask)) % itemCount;
}
