// Executes a queue's jobs on the same pools as a local run.
import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import { basename, dirname, join } from "node:path";
import { openModelPool } from "../engine/model-pool.ts";
import type { Connection } from "../engine/plan/eval-plan.ts";
import type { WorkerJob } from "../engine/plan/run-plan.ts";
import { openScriptedPool } from "../engine/scripted-pool.ts";
import { LiveCounts } from "../engine/shard/live-counts.ts";
import { beginAttempt, getAttemptPath } from "../store/run-directory/attempt-logs.ts";
import type { ShardJob, ShardJobResult } from "./protocol.ts";
import type { AcceptedRun } from "./run-compatibility.ts";

export interface ShardExecutor {
  threadCount: number;
  /** The maximum number of active jobs. */
  concurrency: number;
  executeShard(job: ShardJob): Promise<ShardJobResult>;
  close(): Promise<void>;
}

/** With this task count a pool always uses worker threads, so the main thread stays free to renew job locks. */
const UNBOUNDED_TASK_COUNT = Number.POSITIVE_INFINITY;

async function openScriptedExecutor(
  job: WorkerJob,
  lockPath: string | null,
  threadCount: number = availableParallelism(),
): Promise<ShardExecutor> {
  const pool = await openScriptedPool(job, UNBOUNDED_TASK_COUNT, threadCount);
  async function executeShard({ shard }: ShardJob): Promise<ShardJobResult> {
    let tempFileName = "";
    const result = await pool.run(() => {
      tempFileName = randomUUID();
      return { shard, destination: lockPath === null ? null : { path: join(lockPath, tempFileName) } };
    });
    return { ...result, draft: tempFileName };
  }
  // `concurrency` exceeds the thread count by one, so that no thread waits for Redis.
  return { threadCount: pool.workers, concurrency: pool.workers + 1, executeShard, close: pool.close };
}

async function openModelExecutor(
  job: WorkerJob,
  connection: Connection,
  lockPath: string,
  threadCount?: number,
): Promise<ShardExecutor> {
  const [runDirectory, counts] = [dirname(lockPath), new LiveCounts()];
  const pool = await openModelPool(
    { ...job, connection, directory: runDirectory, counts: counts.sharedBuffer },
    UNBOUNDED_TASK_COUNT,
    { workers: threadCount },
  );
  async function executeShard({
    shard,
    stored: storedFileName,
    basis: baseRevision = "",
  }: ShardJob): Promise<ShardJobResult> {
    const [tempFileName, logFileName] = [randomUUID(), await beginAttempt(runDirectory, shard.index, baseRevision)];
    const storedPath = storedFileName === undefined ? null : join(runDirectory, "data", basename(storedFileName));
    const task = {
      shard,
      storedPath,
      baseRevision,
      log: getAttemptPath(runDirectory, logFileName),
      destination: { path: join(lockPath, tempFileName) },
    };
    return { ...(await pool.run(() => task)), draft: tempFileName, log: logFileName, news: counts.takeDeltas() };
  }
  const shardsInFlight = Math.ceil(connection.maxConcurrent / (job.spec.shard_examples * job.spec.rollouts));
  return { threadCount: pool.workers, concurrency: shardsInFlight + 1, executeShard, close: pool.close };
}

export function openShardExecutor(
  { job, connection }: AcceptedRun,
  lockPath: string | null,
  threadCount?: number,
): Promise<ShardExecutor> {
  return connection && lockPath
    ? openModelExecutor(job, connection, lockPath, threadCount)
    : openScriptedExecutor(job, lockPath, threadCount);
}
