import type { Random } from "../../../core/random.ts";

const MS_PER_DAY = 86_400_000;
const FIRST_EPOCH_DAY = Date.UTC(2024, 0, 1) / MS_PER_DAY;

/** Samples up to `sampleSize` of `items`, preserving their order. */
export function sampleSubset<T>(random: Random, items: readonly T[], sampleSize: number): T[] {
  let remainingCount = sampleSize;
  return items.filter((_, index) => random.nextInt(items.length - index) < remainingCount && remainingCount-- > 0);
}

/**
 * Returns a function that cycles through `items` from a random index, so that adjacent list items never share a value.
 */
export function createCyclicSampler<T>(random: Random, items: readonly T[]): () => T {
  let index = random.nextInt(items.length);
  return () => items[index++ % items.length];
}

export function sampleDigits(random: Random, digitCount: number, radix = 10): string {
  let text = "";
  while (text.length < digitCount) text += random.nextInt(radix).toString(radix);
  return text;
}

/** Samples `partCount` positive multiples of 5 that sum to 100. */
export function samplePercentages(random: Random, partCount: number): number[] {
  const parts = Array.from({ length: partCount - 1 }, () => 5 * random.nextIntInRange(1, Math.floor(19 / partCount)));
  return [100 - parts.reduce((sum, part) => sum + part, 0), ...parts];
}

/** Samples a day from 2024 to 2026, as days since the Unix epoch. */
export function sampleEpochDay(random: Random): number {
  return FIRST_EPOCH_DAY + random.nextInt(1000);
}

export function formatDate(epochDay: number): string {
  return new Date(epochDay * MS_PER_DAY).toISOString().slice(0, 10);
}

export function formatTime(minutes: number): string {
  const padTwoDigits = (part: number): string => String(part).padStart(2, "0");
  return `${padTwoDigits(Math.floor(minutes / 60))}:${padTwoDigits(minutes % 60)}:00`;
}

export function formatMoney(cents: number): string {
  return (cents / 100).toFixed(2);
}
