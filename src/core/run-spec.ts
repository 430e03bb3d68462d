import type { DatasetSummary } from "./dataset.ts";
import type { Tool } from "./messages.ts";
import type { Split } from "./seeds.ts";

export const FORMAT_NAMES = ["jsonl", "msgpack", "parquet", "openai", "trl", "dpo", "verifiers"] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

/** Selects the episodes that become rows. */
export interface RowSelection {
  filters: string[];
  clean_only: boolean;
  without_mistakes: boolean;
  /** Which of a task's rollouts are kept: all, the best, or the best and the worst as a pair. */
  keep: "all" | "best" | "pair";
}

export const UNFILTERED_SELECTION: RowSelection = {
  filters: [],
  clean_only: false,
  without_mistakes: false,
  keep: "all",
};

export interface OutputSpec extends RowSelection {
  format: FormatName;
  gzip: boolean;
  allow_eval: boolean;
  /** Set if only the first of a task's identical rows is kept. */
  deduplicate?: true;
}

/** A user's module. The digest prevents a changed file from extending a run. */
export interface ModuleSpec {
  file: string;
  digest: string;
}

/** The policy name of an episode that a trainer ran through the server. */
export const TRAINER_POLICY = "trainer";

export interface PolicySpec {
  name: string;
  weight: number;
  args: Readonly<Record<string, unknown>>;
  module?: ModuleSpec;
}

/** Every setting that determines a run's bytes. The example count and the worker count are not among them. */
export interface RunSpec {
  env: string;
  env_version: number;
  env_module?: ModuleSpec;
  env_args: Readonly<Record<string, unknown>>;
  dataset?: DatasetSummary;
  /** A weighted mix of curriculum tiers, sampled for each example. */
  tiers?: { tier: number | null; weight: number }[];
  /** A weighted mix of policies, sampled for each rollout. */
  policies: PolicySpec[];
  /** Set for a model's episodes. The model's name is the name of the only policy. */
  model?: { sampling: Readonly<Record<string, unknown>> };
  /** Set for episodes that trainers ran through the server. Their seeds are arbitrary. */
  served?: true;
  split: Split;
  /** The index of the first example within the split. */
  start: number;
  rollouts: number;
  shard_examples: number;
  output: OutputSpec;
  /** For an export: its input, and whether that input was a filtered subset of the episodes. */
  source?: { name: string; digest: string; selected?: boolean };
}

export type RunKind = "scripted" | "model" | "served" | "export";

/** An export inherits `model` and `served` from its source run, so `source` is checked first. */
export function getRunKind({ source, model, served }: RunSpec): RunKind {
  if (source) return "export";
  return model ? "model" : served ? "served" : "scripted";
}

/** Whether the run directory contains the only copy of episodes that cannot be regenerated. */
export function isIrreproducible(spec: RunSpec): boolean {
  return ["model", "served"].includes(getRunKind(spec));
}

/** The properties of an environment that encoding and filtering need. A manifest stores them too. */
export interface EnvironmentMetadata {
  metrics: readonly string[];
  /** The conditions that make an episode a clean success. */
  clean_success: readonly string[];
  tools: readonly Tool[];
}

/** A range of examples: one pool task, and one output file. */
export interface Shard {
  index: number;
  /** The index of the first example within the split. */
  first: number;
  examples: number;
  /** In an export, identifies the input file. The shard is written again when this changes. */
  source?: string;
}

/** One of `count` processes that divide a run's shards. Round-robin assignment is stable when the run is extended. */
export interface Slice {
  index: number;
  count: number;
}

/** Without a slice, every shard belongs to this process. */
export function isInSlice(shardIndex: number, slice: Slice | undefined): boolean {
  return !slice || shardIndex % slice.count === slice.index;
}

export function countShards(spec: RunSpec, examples: number): number {
  return Math.ceil(examples / spec.shard_examples);
}

export function createServedShard(index: number): Shard {
  return { index, first: 0, examples: 0 };
}

export function getShard(spec: RunSpec, examples: number, index: number): Shard {
  if (spec.served) return createServedShard(index);
  const precedingExamples = index * spec.shard_examples;
  return {
    index,
    first: spec.start + precedingExamples,
    examples: Math.min(spec.shard_examples, examples - precedingExamples),
  };
}

/** Formats a weighted mix in the syntax of the command line. */
export function formatMix(parts: readonly { name: string; weight: number }[]): string {
  return parts.length === 1 ? parts[0].name : parts.map(({ name, weight }) => `${name}=${weight}`).join(",");
}
