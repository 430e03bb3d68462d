import { UsageError } from "../core/errors.ts";
import { countShards, type FormatName, formatMix, getShard } from "../core/run-spec.ts";
import type { Split } from "../core/seeds.ts";
import { type DistributionOptions, planSlice } from "../engine/plan/distribution.ts";
import type { OutputOptions } from "../engine/plan/output-plan.ts";
import { type EpisodeOptions, planRun, type WorkerJob } from "../engine/plan/run-plan.ts";
import { openScriptedPool } from "../engine/scripted-pool.ts";
import type { ScriptedTask } from "../engine/shard/scripted-shard.ts";
import { executeShards, type Hooks, type Report } from "../engine/shard-scheduler.ts";
import { planQueue, type QueueOptions } from "./queue-options.ts";

export interface RunOptions extends EpisodeOptions, OutputOptions, Pick<DistributionOptions, "shard">, QueueOptions {
  /** The output directory. Without it, episodes are only scored. */
  out?: string;
}

export interface RunReport extends Report {
  env: string;
  policy: string;
  split: Split;
  format: FormatName | null;
}

/** Runs a scripted policy, and calls `onStart` after the options have been validated. */
export async function runScriptedPolicy(
  { out, shard, queue, lockSeconds, ...options }: RunOptions,
  hooks: Hooks,
  onStart?: (job: WorkerJob, examples: number) => Promise<void>,
): Promise<RunReport> {
  const startedAt = performance.now();
  const remote = planQueue({ queue, lockSeconds }, hooks);
  const slice = planSlice({ shard, remote });
  const { job, examples } = await planRun(options);
  const { spec, metadata } = job;
  if (spec.env_module) await (await import("../store/run-directory/compatibility.ts")).adoptStoredShardSize(out, spec);
  if (out === undefined && (options.format !== undefined || options.gzip)) {
    throw new UsageError("--format and --gzip need --out DIR; without it nothing is written");
  }
  const report = await executeShards<ScriptedTask>(
    {
      layout: {
        spec,
        metadata,
        examples,
        originals: job.originals,
        slice,
        shardCount: countShards(spec, examples),
        getShard: (index) => getShard(spec, examples, index),
      },
      out,
      startedAt,
      lookaheadShardCount: remote?.lookaheadShardCount,
      openPool: (taskCount, directory) =>
        remote && taskCount > 0 ? remote.openPool(job, directory) : openScriptedPool(job, taskCount, options.workers),
      createTask: (shard, destination) => ({ shard, destination }),
      onStart: onStart && (() => onStart(job, examples)),
    },
    hooks,
  );
  const format = out === undefined ? null : spec.output.format;
  return { env: spec.env, policy: formatMix(spec.policies), split: spec.split, format, ...report };
}

/** Runs a scripted policy on every core. With `out`, it writes the run to that directory, or resumes the run there. */
export function run(options: RunOptions, hooks: Hooks = {}): Promise<RunReport> {
  return runScriptedPolicy(options, hooks);
}
