import { consumeSteps, executionBudget } from "./limits.ts";

const MAX_ENTRY_COUNT = 2048;

interface CacheEntry<T> {
  value: T;
  /** The number of steps consumed by creating `value`. */
  stepCount: number;
  /** The id of the last execution budget that was charged for this entry. */
  budgetId: number;
}

/**
 * Evicts its oldest entry when full. Each execution budget is charged once per entry, so a cache hit consumes the same
 * steps as a miss.
 */
export class BoundedCache<T> {
  private readonly entries = new Map<string, CacheEntry<T>>();

  get(key: string, createValue: () => T): T {
    const entry = this.entries.get(key) ?? this.addEntry(key, createValue);
    if (entry.stepCount > 0 && entry.budgetId !== executionBudget.id) {
      entry.budgetId = executionBudget.id;
      consumeSteps(entry.stepCount);
    }
    return entry.value;
  }

  private addEntry(key: string, createValue: () => T): CacheEntry<T> {
    const { remainingSteps, id } = executionBudget;
    const entry = { value: createValue(), stepCount: remainingSteps - executionBudget.remainingSteps, budgetId: id };
    if (this.entries.size >= MAX_ENTRY_COUNT) this.entries.delete(this.entries.keys().next().value as string);
    this.entries.set(key, entry);
    return entry;
  }
}
