import { toNamedMetrics } from "../core/record.ts";
import type { Rollout } from "../core/rollout.ts";
import { addCounts, type Counts, incrementCount } from "./counts.ts";
import {
  addModelTotals,
  createModelTotals,
  type ModelSummary,
  type ModelTotals,
  summarizeModel,
} from "./model-totals.ts";

export interface LengthTotals {
  sum: number;
  max: number;
}

/** Sums over episodes. It is plain data, so it can be sent between threads and stored unchanged. */
export interface Totals {
  episodes: number;
  steps: number;
  errors: number;
  /** The reward, then the metrics in their declared order. */
  sums: number[];
  stop_conditions: Counts;
  /** The number of rows, and the number of excluded episodes by reason. */
  rows: number;
  filtered: Counts;
  /** Like `sums`, but over the rows. For a pair, the chosen rollout counts. */
  row_sums: number[];
  row_messages: LengthTotals;
  /** The uncompressed row sizes. */
  row_bytes: LengthTotals;
  model?: ModelTotals;
}

/** The members of ModelSummary are present only for a model's episodes. */
export interface Summary extends Partial<ModelSummary> {
  /** The number of episodes that ran. The means include those that were excluded from the output. */
  episodes: number;
  steps: number;
  errors: number;
  reward: number;
  metrics: Record<string, number>;
  stop_conditions: Counts;
  rows: number;
  filtered: Counts;
}

export function createTotals(metrics: readonly string[]): Totals {
  return {
    episodes: 0,
    steps: 0,
    errors: 0,
    sums: Array.from({ length: metrics.length + 1 }, () => 0),
    stop_conditions: {},
    rows: 0,
    filtered: {},
    row_sums: Array.from({ length: metrics.length + 1 }, () => 0),
    row_messages: { sum: 0, max: 0 },
    row_bytes: { sum: 0, max: 0 },
  };
}

export function addLength(lengthTotals: LengthTotals, sum: number, max: number = sum): void {
  lengthTotals.sum += sum;
  lengthTotals.max = Math.max(lengthTotals.max, max);
}

export function addEpisode(
  totals: Totals,
  { scores, steps, stopCondition }: Pick<Rollout, "scores" | "steps" | "stopCondition">,
): void {
  const { sums } = totals;
  totals.episodes++;
  totals.steps += steps;
  for (let index = 0; index < sums.length; index++) sums[index] += scores[index];
  incrementCount(totals.stop_conditions, stopCondition);
}

/** Counts rollouts that failed for reasons outside the episode. They are excluded from every mean. */
export function addErrors(totals: Totals, errorCount: number): void {
  totals.episodes += errorCount;
  totals.errors += errorCount;
}

export function addTotals(totals: Totals, otherTotals: Totals): void {
  for (const key of ["episodes", "steps", "errors", "rows"] as const) totals[key] += otherTotals[key];
  for (const key of ["sums", "row_sums"] as const)
    for (const [index, sum] of otherTotals[key].entries()) totals[key][index] += sum;
  for (const key of ["stop_conditions", "filtered"] as const) addCounts(totals[key], otherTotals[key]);
  for (const key of ["row_messages", "row_bytes"] as const)
    addLength(totals[key], otherTotals[key].sum, otherTotals[key].max);
  if (otherTotals.model === undefined) return;
  totals.model ??= createModelTotals();
  addModelTotals(totals.model, otherTotals.model);
}

export function summarizeTotals(totals: Totals, metrics: readonly string[]): Summary {
  const { episodes, steps, errors, sums, stop_conditions, rows, filtered } = totals;
  const means = sums.map((sum) => sum / (episodes - errors));
  return {
    episodes,
    steps,
    errors,
    reward: means[0],
    metrics: toNamedMetrics(metrics, means),
    stop_conditions,
    rows,
    filtered,
    ...(totals.model && summarizeModel(totals.model)),
  };
}
