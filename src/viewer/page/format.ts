import type { Usage } from "../api.ts";

export function formatInteger(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

/** The mean of zero values is NaN, which JSON serializes as null. */
export function formatScore(value: number | null, digits: number = 3): string {
  return value === null ? "none" : value.toFixed(digits);
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.001 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/** Returns 0 if the model reported no usage. */
export function countTokens(usage: Usage | undefined): number {
  return usage ? usage.prompt_tokens + usage.completion_tokens : 0;
}

export function formatIdentifier(name: string): string {
  return name.replaceAll("_", " ");
}

export function sortByCountDescending(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts).sort(([, a], [, b]) => b - a);
}
