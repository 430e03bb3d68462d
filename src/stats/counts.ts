export type Counts = Record<string, number>;

export function incrementCount(counts: Counts, name: string, amount: number = 1): void {
  const currentCount = counts[name];
  counts[name] = typeof currentCount === "number" ? currentCount + amount : amount;
}

export function addCounts(counts: Counts, otherCounts: Counts): void {
  for (const [name, amount] of Object.entries(otherCounts)) incrementCount(counts, name, amount);
}
