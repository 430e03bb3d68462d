// The response types of the viewer's HTTP API.
import type { Comparison } from "../analysis/compare.ts";
import type { Breakdown } from "../analysis/findings.ts";
import type { Drawing, Rect } from "../core/drawing.ts";
import type { Usage } from "../core/record.ts";
import type { FieldVerdict, FormDrawing } from "../core/renderer.ts";
import type { Counts } from "../stats/counts.ts";
import type { Summary } from "../stats/totals.ts";

export type { Breakdown, Counts, Drawing, FieldVerdict, FormDrawing, Rect, Usage };

/**
 * `share` is the fraction of the run that has been replayed. Below 1, the response is partial and the client should
 * poll again.
 */
export interface Progress {
  share: number;
}

export interface RunInfo {
  name: string;
  env: string;
  policy: string;
  /** The manifest's environment arguments, without null values. */
  args: Record<string, unknown>;
}

export interface HistogramBin {
  from: number;
  to: number;
  count: number;
  /** The minimum and maximum rewards observed in this bin. */
  least: number;
  most: number;
}

export interface Overview extends Progress {
  /** Covers every episode that ran if there is a complete manifest, and otherwise the episodes replayed so far. */
  summary: Summary;
  /** This member and those below cover the stored episodes that have been replayed. */
  replayed: number;
  failed: number;
  rescored: number;
  histogram: HistogramBin[];
  causes: Counts;
  by_field: [string, Breakdown][];
  by_template: [string, Breakdown][];
  warnings: string[];
}

export interface ComparisonResponse extends Progress {
  comparison?: Comparison;
  verdict?: string;
  /** Why the runs cannot be compared. */
  problem?: string;
}

export const SORT_KEYS = ["seed", "reward", "steps", "policy", "cause"] as const;
export type SortKey = (typeof SORT_KEYS)[number];
export type Facet = "policy" | "stop" | "template" | "cause" | "field";

export interface ListedEpisode {
  seed: number;
  rollout: number;
  /** The row's offset in its file. Present only if the seed and rollout may not be unique. */
  at?: string;
  reward: number | null;
  steps: number;
  policy: string;
  stop: string;
  template: string;
  causes: Counts;
}

export interface EpisodeList extends Progress {
  matches: number;
  episodes: ListedEpisode[];
  /** The available values of each filter. */
  choices: Record<Facet, string[]>;
}

/** A tool call, or an assistant message without one. */
export interface Step {
  turn: number;
  /** The text of the assistant message. Only a message's first step has `text`, `reasoning` and `mistake`. */
  text?: string;
  reasoning?: string;
  mistake?: string;
  tool?: string;
  arguments?: string;
  reply?: string;
  /** The verdicts that this step changed, by field index. `ink` has the new drawing of each changed region. */
  verdicts: Record<number, FieldVerdict>;
  ink: Record<string, Drawing>;
  /** The name of the region that this step changed. */
  region?: string;
}

export interface EpisodeDetail {
  seed: number;
  rollout: number;
  policy: string;
  template: string;
  reward: number | null;
  /** Present only if it differs from the replayed reward. */
  stored_reward?: number;
  metrics: Record<string, number>;
  stop: string;
  usage?: Usage;
  /** The reason that the episode has no score or could not be replayed. */
  problem?: string;
  prompt: { role: string; content: string }[];
  /** `verdict` is the field's verdict before the first step. */
  fields: { name: string; value?: string; verdict: FieldVerdict | null }[];
  steps: Step[];
  form?: FormDrawing;
  /** For an environment that has no form: a model's Python source, or else the task as JSON. */
  source?: { title: string; text: string; isPython: boolean };
}
