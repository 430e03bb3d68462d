import { type EpisodeRecord, type ModelFields, toNamedMetrics } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { getSplit } from "../../core/seeds.ts";
import type { RowContext } from "./format.ts";

interface RecordContext {
  spec: Pick<RowContext["spec"], "env" | "env_version">;
  metadata: Pick<RowContext["metadata"], "metrics">;
}

interface RecordSource extends Pick<Rollout, "seed" | "rollout" | "policy" | "scores" | "stopCondition"> {
  /** A served episode has only `steps`. */
  readonly model?: Partial<ModelFields>;
}

/** A failed rollout has null scores. */
function createNullScores(metrics: readonly string[]): object {
  return { reward: null, metrics: Object.fromEntries(metrics.map((name) => [name, null])) };
}

/**
 * Builds the record of a finished episode. This defines the fields and their order for every format and for the server.
 * `RecordWriter` streams the same fields without building the object, and test/serve/record-fields.test.ts compares them.
 */
export function createRecord<Task>(
  { spec, metadata }: RecordContext,
  rollout: RecordSource,
  { messages, mistakes }: Pick<EpisodeRecord, "messages" | "mistakes">,
  task: Task,
): EpisodeRecord & { task: Task } {
  return {
    env: spec.env,
    env_version: spec.env_version,
    split: getSplit(rollout.seed),
    seed: rollout.seed,
    rollout: rollout.rollout,
    policy: rollout.policy,
    messages,
    mistakes,
    reward: rollout.scores[0],
    metrics: toNamedMetrics(metadata.metrics, rollout.scores),
    stop_condition: rollout.stopCondition,
    ...rollout.model,
    ...(rollout.model?.error && createNullScores(metadata.metrics)),
    task,
  };
}
