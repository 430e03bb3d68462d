// The loop that `run`, `eval` and `export` share: dispatch the missing shards, commit the results and sum their totals.

import type { DatasetSummary } from "../core/dataset.ts";
import { RunError } from "../core/errors.ts";
import { getRunKind, isInSlice, type Shard } from "../core/run-spec.ts";
import type { Pool } from "../pool/pool.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import type { Counts } from "../stats/counts.ts";
import { addTotals, createTotals, type Summary, summarizeTotals, type Totals } from "../stats/totals.ts";
import type { ShardEntry } from "../store/manifest.ts";
import type { WarningHandler } from "../store/readers/file-segment.ts";
import type { RunDirectory, RunDirectoryHooks, RunLayout } from "../store/run-directory/run-directory.ts";
import { EXCLUSION_REASONS } from "./shard/selector.ts";
import type { Destination, ShardResult } from "./shard/shard-writer.ts";

export interface Progress {
  /** The completed fraction, from 0 to 1, of the work that remained when this call began. */
  share: number;
  episodes: number;
  steps: number;
  /** For a model run. The reward is the mean so far, and NaN before the first score. */
  model?: { reward: number; errors: number; retries: number; tokens: number };
}

export interface Hooks {
  onProgress?(progress: Progress): void;
  onWarning?(warning: string): void;
  /** Aborts the run. Finished shards are kept, and the same call resumes from them. */
  signal?: AbortSignal;
}

export interface Report extends Summary {
  dataset?: DatasetSummary;
  /** The number of `episodes` that were already stored in the directory. The rates exclude them. */
  resumed_episodes: number;
  workers: number;
  seconds: number;
  steps_per_second: number;
  episodes_per_second: number;
  /** Null when nothing is written. */
  out: string | null;
  bytes: number;
  /**
   * For a slice: the number of the run's shards that are still missing from its directory. All other fields describe
   * only the slice.
   */
  awaited_shards?: number;
  /** The peak resident memory of the process, including its worker threads. */
  peak_memory_bytes: number;
}

export interface ShardExecutionPlan<Task> {
  layout: RunLayout;
  out: string | undefined;
  /** A `performance.now()` timestamp. */
  startedAt: number;
  openPool(taskCount: number, directory: RunDirectory | null): Promise<Pool<Task, ShardResult>>;
  /** The number of shards dispatched ahead, per worker. */
  lookaheadShardCount?: number;
  /** `previousEntry` is the directory's existing entry at the shard's index. */
  createTask(shard: Shard, destination: Destination, previousEntry?: ShardEntry): Task;
  /** Whether `storedEntry` needs no more work. By default this is true unless it contains a model's errors. */
  isFinal?(storedEntry: ShardEntry): boolean;
  /** Called once the directory is locked, with the number of examples that need no more work. */
  onStart?(finishedExampleCount: number): Promise<void>;
}

interface ExecutionResult {
  totals: Totals;
  /** The part of the totals that this call added. */
  added: { episodes: number; steps: number };
  workers: number;
  bytes: number;
  missingShardCount?: number;
}

/** The default lookahead, which prevents idle workers while earlier shards are synced to disk. */
const SHARDS_PER_WORKER = 4;
/** A warning is logged if this many shards produce no row, which suggests a misconfigured run. */
const EMPTY_SHARD_WARNING_THRESHOLD = 8;
const DISK_FULL_CODES = ["ENOSPC", "EDQUOT", "EFBIG"];

const ADVICE_BY_EXCLUSION_REASON = {
  [EXCLUSION_REASONS.hasError]: "correct the cause of the errors, and repeat the command",
  [EXCLUSION_REASONS.isEval]: "use the train split, or --allow-eval",
  [EXCLUSION_REASONS.notClean]: "use a better policy, or --keep-failures",
  [EXCLUSION_REASONS.hasMistakes]: "use a policy that makes fewer, the openai format, or --keep-mistakes",
  [EXCLUSION_REASONS.notPaired]: "mix in a policy that fails, as in --policy oracle,noisy",
};

export function getPeakMemoryBytes(): number {
  return process.resourceUsage().maxRSS * 1024;
}

function describeEmptyOutput(filtered: Counts): string {
  const reasons = Object.entries(filtered).sort(([, a], [, b]) => b - a);
  const advice = ADVICE_BY_EXCLUSION_REASON[reasons[0]?.[0]] ?? "relax --filter";
  return `every episode was excluded (${reasons.map(([reason, count]) => `${reason}: ${count}`).join("; ")}); ${advice}`;
}

async function executeMissingShards<Task>(
  plan: ShardExecutionPlan<Task>,
  directory: RunDirectory | null,
  hooks: Hooks,
): Promise<ExecutionResult> {
  const { layout } = plan;
  const { metrics } = layout.metadata;
  const isModelRun = getRunKind(layout.spec) === "model";
  const { isFinal = ({ totals }) => !isModelRun || totals.errors === 0 } = plan;
  const { index: firstShardIndex, count: stride } = layout.slice ?? { index: 0, count: 1 };
  const sliceShardCount = Math.max(0, Math.ceil((layout.shardCount - firstShardIndex) / stride));
  const finalEntries =
    directory?.listFinishedEntries().filter((entry) => isInSlice(entry.index, layout.slice) && isFinal(entry)) ?? [];
  const missingCount = sliceShardCount - finalEntries.length;
  await plan.onStart?.(finalEntries.reduce((sum, { examples }) => sum + examples, 0));
  const pool = await plan.openPool(missingCount, directory);

  async function executeShard(position: number): Promise<ShardResult & { bytes: number; isNew: boolean }> {
    const shard = layout.getShard(firstShardIndex + position * stride);
    const storedEntry = directory?.findFinishedEntry(shard);
    if (storedEntry && isFinal(storedEntry))
      return { totals: storedEntry.totals, written: null, bytes: storedEntry.bytes ?? 0, isNew: false };
    let path = "";
    const result = await pool.run(() => {
      path = directory?.createTempPath() ?? "";
      return plan.createTask(shard, directory && { path }, directory?.getEntry(shard.index));
    });
    await directory?.commit(shard, result.totals, result.written && { ...result.written, path }, result.keepsLog);
    return { ...result, bytes: result.written?.bytes ?? 0, isNew: true };
  }

  const totals = createTotals(metrics);
  const added = { shards: 0, episodes: 0, steps: 0 };
  let bytes = 0;
  const windowOptions = {
    count: sliceShardCount,
    perWorker: plan.lookaheadShardCount ?? SHARDS_PER_WORKER,
    signal: hooks.signal,
  };
  // Summing in shard order makes the means bit-identical for any worker count.
  for await (const result of runInOrder(pool, windowOptions, executeShard)) {
    addTotals(totals, result.totals);
    bytes += result.bytes;
    for (const warning of result.warnings ?? []) hooks.onWarning?.(warning);
    if (!result.isNew) continue;
    added.shards++;
    added.episodes += result.totals.episodes;
    added.steps += result.totals.steps;
    if (
      directory &&
      totals.rows === 0 &&
      added.shards === EMPTY_SHARD_WARNING_THRESHOLD &&
      missingCount > EMPTY_SHARD_WARNING_THRESHOLD
    )
      hooks.onWarning?.(`so far, ${describeEmptyOutput(totals.filtered)}`);
    hooks.onProgress?.({ share: added.shards / missingCount, episodes: added.episodes, steps: added.steps });
  }
  if (directory && totals.rows === 0 && !layout.slice) {
    if (!isModelRun) throw new RunError(`nothing was written: ${describeEmptyOutput(totals.filtered)}`);
    hooks.onWarning?.(
      `the episodes are saved for rollmill export, but no row was written: ${describeEmptyOutput(totals.filtered)}`,
    );
  }
  return { totals, added, workers: pool.workers, bytes };
}

export function createRunDirectoryHooks({ spec, metadata }: RunLayout, warn: WarningHandler): RunDirectoryHooks {
  return {
    warn,
    async computeTotals(segment, path) {
      const exportShard = await (await import("./shard/export-shard.ts")).createHandler({
        spec,
        metadata,
        modulePaths: {},
      });
      return (await exportShard({ segment, destination: { path } })).totals;
    },
  };
}

async function executeInDirectory<Task>(
  plan: ShardExecutionPlan<Task>,
  out: string,
  hooks: Hooks,
): Promise<ExecutionResult> {
  try {
    const { RunDirectory } = await import("../store/run-directory/run-directory.ts");
    const { layout } = plan;
    const warn = (warning: string): void => hooks.onWarning?.(warning);
    const directoryHooks = createRunDirectoryHooks(layout, warn);
    const slices = layout.slice && (await import("../store/run-directory/slices.ts"));
    const directory = await (slices
      ? slices.openSlice(out, layout, directoryHooks)
      : RunDirectory.open(out, layout, directoryHooks));
    const result = await executeMissingShards(plan, directory, hooks).catch(async (error) => {
      // The journal already lists the finished shards, so a failed close loses nothing, and must not hide the original
      // error.
      await directory.close().catch(() => {});
      throw error;
    });
    const warning = await directory.close();
    if (warning !== null) warn(warning);
    return { ...result, missingShardCount: await slices?.finalizeIfComplete(out, layout, directoryHooks) };
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!DISK_FULL_CODES.includes(code)) throw error;
    throw new RunError(
      `no space is left on the disk of ${out} (${code}); free disk space, and repeat the command to resume`,
    );
  }
}

export async function executeShards<Task>(plan: ShardExecutionPlan<Task>, hooks: Hooks): Promise<Report> {
  const { layout, out, startedAt } = plan;
  const { slice, shardCount, spec } = layout;
  if (slice && slice.index >= shardCount)
    hooks.onWarning?.(
      `this slice has no shards: the run has only ${shardCount} shards of ${spec.shard_examples} examples`,
    );
  const { totals, added, workers, bytes, missingShardCount } = await (out === undefined
    ? executeMissingShards(plan, null, hooks)
    : executeInDirectory(plan, out, hooks));
  const seconds = (performance.now() - startedAt) / 1000;
  return {
    ...(layout.spec.dataset && { dataset: layout.spec.dataset }),
    ...summarizeTotals(totals, layout.metadata.metrics),
    resumed_episodes: totals.episodes - added.episodes,
    workers,
    seconds,
    steps_per_second: Math.round(added.steps / seconds),
    episodes_per_second: Math.round(added.episodes / seconds),
    out: out ?? null,
    bytes,
    ...(missingShardCount !== undefined && { awaited_shards: missingShardCount }),
    peak_memory_bytes: getPeakMemoryBytes(),
  };
}
