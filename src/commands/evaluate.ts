import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { RunError } from "../core/errors.ts";
import { countShards, type FormatName, getShard, type RunSpec } from "../core/run-spec.ts";
import type { Split } from "../core/seeds.ts";
import { openModelPool } from "../engine/model-pool.ts";
import { planSlice } from "../engine/plan/distribution.ts";
import { type EvalRequest, planEval } from "../engine/plan/eval-plan.ts";
import { LiveCounts } from "../engine/shard/live-counts.ts";
import type { ModelJob, ModelTask } from "../engine/shard/model-shard.ts";
import { executeShards, type Hooks, type Progress, type Report } from "../engine/shard-scheduler.ts";
import type { ModelSummary } from "../stats/model-totals.ts";
import { keepsAllRecords } from "../store/formats/index.ts";
import { listLoggedShards } from "../store/readers/log-lines.ts";
import { getBaseRevision } from "../store/run-directory/attempt-logs.ts";
import { adoptStoredShardSize } from "../store/run-directory/compatibility.ts";
import { planQueue, type QueueOptions } from "./queue-options.ts";

export interface EvalOptions extends Omit<EvalRequest, "remote">, QueueOptions {}

export interface EvalHooks extends Hooks {
  /** Called with the output directory before the first request. */
  onStart?(out: string): void;
}

export interface EvalReport extends Omit<Report, keyof ModelSummary>, ModelSummary {
  env: string;
  model: string;
  split: Split;
  format: FormatName;
  out: string;
  /** The number of retries in this call. */
  retries: number;
}

/** A queued shard has negligible cost, and one stalled episode must not block later shards. */
const LOOKAHEAD_SHARD_COUNT = 4096;
const PROGRESS_INTERVAL_MS = 100;

function createOutputPath({ env, policies: [{ name }] }: RunSpec): string {
  const timestamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const label = `${env}--${name}`.replace(/[^\w.-]+/g, "-").slice(0, 120);
  return join("out", "evals", `${label}--${timestamp}-${randomUUID().slice(0, 4)}`);
}

function computeProgress(counts: LiveCounts, expectedEpisodeCount: number): Progress {
  const [episodes, errors] = [counts.get("episodes"), counts.get("errors")];
  return {
    share: Math.min(1, episodes / Math.max(1, expectedEpisodeCount - counts.get("skipped"))),
    episodes,
    steps: counts.get("steps"),
    model: {
      reward: counts.get("reward") / (episodes - errors),
      errors,
      retries: counts.get("retries"),
      tokens: counts.get("tokens"),
    },
  };
}

/**
 * Runs a model and saves every episode. In a directory that holds this run, it runs only the episodes without a score.
 */
export async function evaluate(
  { queue, lockSeconds, ...options }: EvalOptions,
  hooks: EvalHooks = {},
): Promise<EvalReport> {
  const startedAt = performance.now();
  const request: EvalRequest = { ...options, remote: planQueue({ queue, lockSeconds }, hooks) };
  const slice = planSlice(request);
  const { job, examples, connection } = await planEval(request);
  const { spec, metadata } = job;
  const { out = createOutputPath(spec), remote } = request;
  await adoptStoredShardSize(out, spec);
  const counts = new LiveCounts();
  const modelJob: ModelJob = { ...job, connection, directory: resolve(out), counts: counts.sharedBuffer };
  const keepsAllEpisodes = keepsAllRecords(spec.output);
  let progressTimer: NodeJS.Timeout | undefined;
  try {
    const report = await executeShards<ModelTask>(
      {
        layout: {
          ...{ spec, metadata, examples, originals: job.originals, slice },
          shardCount: countShards(spec, examples),
          getShard: (index) => getShard(spec, examples, index),
        },
        out,
        startedAt,
        lookaheadShardCount: remote?.lookaheadShardCount ?? LOOKAHEAD_SHARD_COUNT,
        openPool: (taskCount, directory) =>
          remote && taskCount > 0
            ? remote.openPool(job, directory, { connection, counts })
            : openModelPool(modelJob, taskCount, request),
        createTask: (shard, destination, previousEntry) => ({
          shard,
          storedPath: keepsAllEpisodes && previousEntry?.file ? resolve(out, previousEntry.file) : null,
          destination,
          baseRevision: getBaseRevision(previousEntry),
        }),
        async onStart(finishedExampleCount) {
          hooks.onStart?.(out);
          const expectedEpisodeCount = (examples / (slice?.count ?? 1) - finishedExampleCount) * spec.rollouts;
          progressTimer = setInterval(
            () => hooks.onProgress?.(computeProgress(counts, expectedEpisodeCount)),
            PROGRESS_INTERVAL_MS,
          );
        },
      },
      { ...hooks, onProgress: undefined },
    );
    return {
      ...{ env: spec.env, model: spec.policies[0].name, split: spec.split, format: spec.output.format },
      ...(report as Report & ModelSummary),
      out,
      // A shard may have been partly executed by an earlier call.
      resumed_episodes: Math.max(0, report.episodes - counts.get("episodes")),
      episodes_per_second: counts.get("episodes") / report.seconds,
      steps_per_second: counts.get("steps") / report.seconds,
      retries: counts.get("retries"),
    };
  } catch (error) {
    if (request.out !== undefined) throw error;
    // An invalid API key would otherwise leave an empty run directory after every attempt.
    const isEmpty =
      counts.successCount === 0 && counts.get("episodes") === 0 && (await listLoggedShards(out)).length === 0;
    if (isEmpty) await rm(out, { recursive: true, force: true });
    // Without `--out`, repeating the command would create a new directory and request every episode again.
    else if (error instanceof RunError) error.message += `; to resume from the saved episodes, add --out ${out}`;
    throw error;
  } finally {
    clearInterval(progressTimer);
  }
}
