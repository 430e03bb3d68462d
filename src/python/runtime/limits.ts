// Dataset code is untrusted. Each load of a source, and each check of a reply, gets a new execution budget.
import { LimitExceeded } from "./exceptions.ts";

/** A step is a call, a loop iteration, or a few items or characters handled by a built-in. */
export const MAX_CHECK_STEPS = 30_000_000;
/** Lower than MAX_CHECK_STEPS, because opening a dataset loads the source of every row. */
export const MAX_LOAD_STEPS = 2_000_000;
const MAX_RECURSION_DEPTH = 200;
/** The maximum length of one list or string. */
export const MAX_ITEM_COUNT = 10_000_000;
const STEPS_PER_OBJECT = 16;
export const MAX_INT_BITS = 32_768;

export const executionBudget = {
  /** A unique id for the current load or check. */
  id: 0,
  maxSteps: MAX_LOAD_STEPS,
  remainingSteps: MAX_LOAD_STEPS,
  depth: 0,
  /** The time that `now()` and `today()` return, in milliseconds since the Unix epoch. The local time zone is UTC. */
  clockMs: 0,
  /** Module state set by the running source, such as its decimal context. It is not visible to other sources. */
  moduleState: new Map<string, object>(),
};

export function resetExecutionBudget(
  clockMs: number,
  moduleState: Map<string, object> = new Map(),
  maxSteps: number = MAX_LOAD_STEPS,
): void {
  executionBudget.id++;
  executionBudget.moduleState = moduleState;
  executionBudget.maxSteps = maxSteps;
  executionBudget.remainingSteps = maxSteps;
  executionBudget.depth = 0;
  executionBudget.clockMs = clockMs;
}

export function consumeSteps(stepCount: number = 1): void {
  executionBudget.remainingSteps -= stepCount;
  if (executionBudget.remainingSteps < 0)
    throw new LimitExceeded(`the code took more than ${executionBudget.maxSteps} steps`);
}

/** Call this before building or scanning a string or collection of `size` items. */
export function consumeStepsForSize(size: number): void {
  if (size > MAX_ITEM_COUNT) throw new LimitExceeded(`the code made a value of more than ${MAX_ITEM_COUNT} items`);
  consumeSteps(size >> 3);
}

/** Call this before building a list of `size` items. It costs more than a scan, so that the step limit bounds memory. */
export function consumeStepsForList(size: number): void {
  consumeStepsForSize(size);
  consumeSteps(size >> 1);
}

/** Call this before creating a container or an instance, so that the step limit bounds memory. */
export function consumeStepsForObject(): void {
  consumeSteps(STEPS_PER_OBJECT);
}

export function createIntTooLargeError(): LimitExceeded {
  return new LimitExceeded(`the code made an int of more than ${MAX_INT_BITS} bits`);
}

/** Consumes steps for the length of a newly built string or list, and returns `value`. */
export function consumeStepsForLength<T extends { length: number }>(value: T): T {
  consumeStepsForSize(value.length);
  return value;
}

/**
 * Call this on entering a function or a nested value, and call `leaveRecursiveCall` with the same `depthCost` in a
 * finally block.
 */
export function enterRecursiveCall(depthCost: number = 1): void {
  consumeSteps();
  if (executionBudget.depth + depthCost > MAX_RECURSION_DEPTH)
    throw new LimitExceeded(`the code went more than ${MAX_RECURSION_DEPTH} levels deep`);
  executionBudget.depth += depthCost;
}

export function leaveRecursiveCall(depthCost: number = 1): void {
  executionBudget.depth -= depthCost;
}

/**
 * A counter from 0 that replaces randomness. Each source has its own counters, so other sources cannot affect its
 * results.
 */
export function getAndIncrementCounter(name: string): number {
  const { count = 0 } = (executionBudget.moduleState.get(name) ?? {}) as { count?: number };
  executionBudget.moduleState.set(name, { count: count + 1 });
  return count;
}
