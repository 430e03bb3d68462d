// The totals that a model's run has in addition to those of every run.

import { createEmptyUsage, type EpisodeRecord, EXTERNAL_STOP_CONDITIONS, type Usage } from "../core/record.ts";
import { addCounts, type Counts, incrementCount } from "./counts.ts";
import { addCluster, type ClusterSums, computeInterval, createClusterSums, type Interval } from "./intervals.ts";
import { UNPARSED_MARKERS } from "./unparsed-markers.ts";

export interface ModelTotals {
  usage: Usage;
  rewards: ClusterSums;
  /** By k: the sum of the examples' pass probabilities, and the number of examples with at least k scored rollouts. */
  pass_chances: Counts;
  pass_examples: Counts;
  unparsed: Counts;
  error_causes: Counts;
}

export interface ModelSummary {
  reward_interval: Interval;
  pass_at_k: Counts;
  usage: Usage;
  /**
   * The number of replies with markup that the server did not parse, keyed by `<tool_call>` or `<think>` for any
   * syntax.
   */
  unparsed: Counts;
  error_causes: Counts;
}

const MAX_ERROR_CAUSES = 20;

export function createModelTotals(): ModelTotals {
  return {
    usage: createEmptyUsage(),
    rewards: createClusterSums(),
    pass_chances: {},
    pass_examples: {},
    unparsed: {},
    error_causes: {},
  };
}

/** A server may put a request id in its message, so the number of distinct causes is capped. */
function countCause(causes: Counts, cause: string, amount: number): void {
  const isWithinLimit = Object.hasOwn(causes, cause) || Object.keys(causes).length < MAX_ERROR_CAUSES;
  incrementCount(causes, isWithinLimit ? cause : "other causes", amount);
}

/** Returns the probability that k rollouts, sampled without replacement, include one that passed. */
export function computePassProbability(rolloutCount: number, passCount: number, k: number): number {
  let allFailProbability = 1;
  for (let sampleIndex = 0; sampleIndex < k; sampleIndex++)
    allFailProbability *= Math.max(0, rolloutCount - passCount - sampleIndex) / (rolloutCount - sampleIndex);
  return 1 - allFailProbability;
}

/** Adds one example's records. `rolloutCount` is the number that the run requested. */
export function addExample(
  totals: ModelTotals,
  records: readonly EpisodeRecord[],
  rolloutCount: number,
  isPass: (record: EpisodeRecord) => boolean,
): void {
  for (const { usage, error, messages, stop_condition } of records) {
    if (usage) addCounts(totals.usage, usage);
    if (error) countCause(totals.error_causes, error, 1);
    // A correct parser also leaves the start of a tool call in a reply that the token limit truncated.
    const truncatedMessage =
      stop_condition === EXTERNAL_STOP_CONDITIONS.tokens ? messages.findLast(({ role }) => role === "assistant") : null;
    for (const message of messages) {
      const { role, content } = message;
      if (role !== "assistant" || content === "") continue;
      for (const [tag, pattern] of Object.entries(UNPARSED_MARKERS))
        if (pattern.test(content) && !(message === truncatedMessage && tag === "<tool_call>"))
          incrementCount(totals.unparsed, tag);
    }
  }
  const scoredRecords = records.filter(({ error }) => !error);
  if (scoredRecords.length === 0) return;
  const totalReward = scoredRecords.reduce((sum, { reward }) => sum + reward, 0);
  addCluster(totals.rewards, totalReward, scoredRecords.length);
  const passCount = scoredRecords.filter(isPass).length;
  for (let k = 1; k <= scoredRecords.length; k = k < rolloutCount ? Math.min(2 * k, rolloutCount) : 2 * k) {
    incrementCount(totals.pass_chances, String(k), computePassProbability(scoredRecords.length, passCount, k));
    incrementCount(totals.pass_examples, String(k));
  }
}

export function addModelTotals(totals: ModelTotals, otherTotals: ModelTotals): void {
  for (const key of ["usage", "pass_chances", "pass_examples", "unparsed"] as const)
    addCounts(totals[key], otherTotals[key]);
  for (const key of Object.keys(totals.rewards) as (keyof ClusterSums)[])
    totals.rewards[key] += otherTotals.rewards[key];
  for (const [cause, amount] of Object.entries(otherTotals.error_causes))
    countCause(totals.error_causes, cause, amount);
}

export function summarizeModel(totals: ModelTotals): ModelSummary {
  const { usage, rewards, pass_chances, pass_examples, unparsed, error_causes } = totals;
  const passRates = Object.entries(pass_chances).map(([k, sum]) => [k, sum / pass_examples[k]]);
  return {
    reward_interval: computeInterval(rewards),
    pass_at_k: Object.fromEntries(passRates),
    usage,
    unparsed,
    error_causes,
  };
}
