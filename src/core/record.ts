import type { Message } from "./messages.ts";
import type { Split } from "./seeds.ts";

export interface EpisodeResult {
  reward: number;
  metrics: Record<string, number>;
  /** Null while the episode is still running. */
  stop_condition: string | null;
}

/** A deliberate mistake or a failed turn. `message` is an index into the record's messages. */
export interface Mistake {
  message: number;
  kind: string;
}

/**
 * Usage summed over an episode's successful requests. `prompt_tokens` includes `cached_tokens`, and `completion_tokens`
 * includes `reasoning_tokens`.
 */
export type Usage = Record<
  "requests" | "prompt_tokens" | "cached_tokens" | "completion_tokens" | "reasoning_tokens",
  number
>;

/** The fields that only a model's record has. */
export interface ModelFields {
  steps: number;
  usage: Usage;
  /** The cause of a failure outside the episode. The scores are then null in a file, and NaN in memory. */
  error: string | null;
}

/** The stop conditions of an episode that was ended by a model's limit or by its trainer. */
export const EXTERNAL_STOP_CONDITIONS = {
  context: "context_overflow",
  tokens: "max_tokens",
  trainer: "ended_by_trainer",
};

export function createEmptyUsage(): Usage {
  return { requests: 0, prompt_tokens: 0, cached_tokens: 0, completion_tokens: 0, reasoning_tokens: 0 };
}

export interface EpisodeRecord extends EpisodeResult, Partial<ModelFields> {
  env: string;
  env_version: number;
  split: Split;
  seed: number;
  rollout: number;
  policy: string;
  stop_condition: string;
  messages: Message[];
  mistakes: Mistake[];
  task: unknown;
}

/** Maps each metric name to the value that `Episode.score` wrote after the reward. */
export function toNamedMetrics(names: readonly string[], scores: ArrayLike<number>): Record<string, number> {
  const metrics: Record<string, number> = {};
  for (const [index, name] of names.entries()) metrics[name] = scores[index + 1];
  return metrics;
}
