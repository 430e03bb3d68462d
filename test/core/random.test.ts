import { expect, test } from "vitest";
import { computeStreamId, Random } from "../../src/core/random.ts";
import { getSplit, SPLIT_SIZES, seedAt } from "../../src/core/seeds.ts";

function computeChiSquared(counts) {
  const expected = counts.reduce((sum, count) => sum + count) / counts.length;
  return counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
}

test("the first values of consecutive seeds are uniform and independent", () => {
  const random = new Random();
  const counts = Array(1000).fill(0);
  let previousValue = 0;
  for (let seed = 0; seed < 200_000; seed++) {
    random.seedTask(computeStreamId("test"), seed);
    const firstValue = random.nextInt(10);
    counts[previousValue * 100 + firstValue * 10 + random.nextInt(10)]++;
    previousValue = firstValue;
  }
  expect(computeChiSquared(counts)).toBeLessThan(1150);
});

test("every permutation is equally likely", () => {
  const random = new Random();
  const permutation = new Int32Array(5);
  const counts = new Map();
  for (let sampleIndex = 0; sampleIndex < 120_000; sampleIndex++) {
    random.fillPermutation(permutation, 5);
    counts.set(permutation.join(), (counts.get(permutation.join()) ?? 0) + 1);
  }
  expect(counts.size).toBe(120);
  expect(computeChiSquared([...counts.values()])).toBeLessThan(175);
});

test("the train split skips the evaluation seeds", () => {
  expect([0, 9999, 10_000].map((index) => seedAt("train", index))).toEqual([0, 9999, 1_000_000]);
  expect([0, SPLIT_SIZES.eval - 1].map((index) => seedAt("eval", index))).toEqual([10_000, 999_999]);
  expect([9999, 10_000, 999_999, 1_000_000].map(getSplit)).toEqual(["train", "eval", "eval", "train"]);
});
