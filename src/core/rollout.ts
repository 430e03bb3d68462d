import type { TextWriter } from "../encoding/text-writer.ts";
import type { Tool } from "./messages.ts";
import type { ModelFields } from "./record.ts";
import type { Transcript } from "./transcript.ts";

/** An episode to encode as a row: either one that a policy will run, or a stored record. */
export interface Rollout {
  readonly seed: number;
  readonly rollout: number;
  readonly policy: string;
  /** The tools of this episode. In a mix of tiers they may be a subset of the run's tools. */
  readonly tools: readonly Tool[];
  /** The reward, then the metrics. `run` sets this field and the following ones. */
  readonly scores: Float64Array;
  readonly stopCondition: string;
  readonly steps: number;
  readonly hasMistakes: boolean;
  /** True if the episode ended before any assistant message, which only a trainer can cause. */
  readonly hasNoAssistantMessage?: boolean;
  readonly model?: ModelFields;
  /** The error message of an episode without a score. `scores` is then filled with NaN. */
  readonly error?: string | null;
  /** Computes the result, and writes the messages to `transcript` if one is given. */
  run(transcript?: Transcript | null): void;
  writeTask(out: TextWriter): void;
}

/** The rollouts of one task. A rollout may be a reused object, valid until the next call of `getRollout`. */
export interface TaskRollouts {
  readonly size: number;
  getRollout(index: number): Rollout;
}
