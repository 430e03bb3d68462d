// The coordinator's side of the queue. Only the run directory records which shards are finished, so Redis may lose all
// its data.
import { randomUUID } from "node:crypto";
import { rename, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { getErrorMessage, RunError } from "../core/errors.ts";
import type { RemoteExecutor, RemoteTask } from "../engine/plan/distribution.ts";
import type { WorkerJob } from "../engine/plan/run-plan.ts";
import type { ShardResult } from "../engine/shard/shard-writer.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { deserializeError, type Pool } from "../pool/pool.ts";
import { getLogPath } from "../store/readers/log-lines.ts";
import { getAttemptPath } from "../store/run-directory/attempt-logs.ts";
import type { RunDirectory } from "../store/run-directory/run-directory.ts";
import {
  getDescriptorKey,
  getHeartbeatKey,
  getRejectionsKey,
  PACKAGE_VERSION,
  QUEUE_OPTIONS,
  RUN_IDS_KEY,
  type RunDescriptor,
  type ShardJob,
  type ShardJobResult,
  type WorkerResponse,
} from "./protocol.ts";
import { connectToRedis, waitForCleanup } from "./redis.ts";

interface QueuePoolOptions {
  url: string;
  lockSeconds: number;
  job: WorkerJob;
  runDirectory: RunDirectory | null;
  model: Parameters<RemoteExecutor["openPool"]>[2];
  hooks: Hooks;
}

interface PendingJob {
  data: ShardJob;
  resolve(jobResult: ShardJobResult): void;
  reject(error: unknown): void;
}

const POLL_INTERVAL_MS = 40;
const RECONCILE_INTERVAL_MS = 1000;
const DESCRIPTOR_TTL_SECONDS = 15;
/** Counted in `reconcileQueue` calls, so that time spent waiting for Redis is excluded. */
const IDLE_TICKS_BEFORE_WARNING = 8;
const JOB_BATCH_SIZE = 500;

function createRunDescriptor({
  job: { spec, metadata },
  runDirectory,
  lockSeconds,
  model,
}: QueuePoolOptions): RunDescriptor {
  const descriptor = {
    release: PACKAGE_VERSION,
    spec,
    description: metadata,
    claim: runDirectory && resolve(runDirectory.lockPath),
    lockSeconds,
  };
  if (!model?.connection.endpoint) return descriptor;
  const { endpoint, ...limits } = model.connection;
  return { ...descriptor, model: { ...limits, url: endpoint.displayUrl, keyVariable: endpoint.keyVariable } };
}

export class QueuePool implements Pool<RemoteTask, ShardResult> {
  /** The total thread count of the workers that have returned a shard. */
  workers = 0;
  private readonly runId = `${Date.now()}-${randomUUID().slice(0, 8)}`;
  private readonly queue: Queue<ShardJob, WorkerResponse>;
  /** Keyed by job id. */
  private readonly pendingJobs = new Map<string, PendingJob>();
  private unsentJobIds: string[] = [];
  private readonly workerNames = new Set<string>();
  private readonly reportedWarnings = new Set<string>();
  private idleTickCount = 0;
  private stopReason: Error | undefined;
  private closePromise: Promise<void> | undefined;

  private constructor(
    private readonly redis: Redis,
    private readonly options: QueuePoolOptions,
  ) {
    this.queue = new Queue(this.runId, { connection: redis, ...QUEUE_OPTIONS });
    // `connectToRedis` already reports connection errors.
    this.queue.on("error", () => {});
  }

  static async open(options: QueuePoolOptions): Promise<QueuePool> {
    const { redis, failureSignal } = await connectToRedis(options.url, (message) => options.hooks.onWarning?.(message));
    const pool = new QueuePool(redis, options);
    failureSignal.addEventListener("abort", () => pool.stop(failureSignal.reason));
    void pool.runPollLoop();
    return pool;
  }

  async run(createTask: () => RemoteTask): Promise<ShardResult> {
    if (this.stopReason) throw this.stopReason;
    const task = createTask();
    const jobId = `shard-${task.shard.index}`;
    const data = {
      shard: task.shard,
      stored: task.storedPath ? basename(task.storedPath) : undefined,
      basis: task.baseRevision,
    };
    const { promise, resolve, reject } = Promise.withResolvers<ShardJobResult>();
    this.pendingJobs.set(jobId, { data, resolve, reject });
    this.unsentJobIds.push(jobId);
    return this.acceptResult(task, await promise);
  }

  close(): Promise<void> {
    this.closePromise ??= (async () => {
      const { redis, queue, runId } = this;
      this.stop(new RunError("the queue has been closed"));
      await waitForCleanup(
        Promise.all([
          redis.del(getDescriptorKey(runId), getRejectionsKey(runId), getHeartbeatKey(runId)),
          queue.obliterate({ force: true }),
        ]),
      );
      await waitForCleanup(queue.close());
      redis.disconnect();
    })();
    return this.closePromise;
  }

  /**
   * Rejects every pending shard with the first `cause`. In a model run, waiting for earlier shards could take hours.
   */
  private stop(cause: Error): void {
    this.stopReason ??= cause;
    for (const { reject } of this.pendingJobs.values()) reject(this.stopReason);
  }

  /** Moves a worker's files to the paths that a local pool would have written. */
  private async acceptResult(
    { shard, destination }: RemoteTask,
    { draft: tempFileName, log: logFileName, news: counterDeltas, ...result }: ShardJobResult,
  ): Promise<ShardResult> {
    const { runDirectory, model } = this.options;
    if (runDirectory && logFileName)
      await rename(
        getAttemptPath(runDirectory.path, basename(logFileName)),
        getLogPath(runDirectory.path, shard.index),
      );
    if (counterDeltas) model?.counts.addDeltas(counterDeltas);
    if (!result.written) return result;
    const { path } = destination as { path: string };
    await rename(join(dirname(path), basename(tempFileName ?? "")), path);
    if ((await stat(path)).size !== result.written.bytes)
      throw new RunError(`shard ${shard.index} is incomplete in the shared directory; repeat the command to rerun it`);
    return result;
  }

  private async runPollLoop(): Promise<void> {
    for (let nextReconcileTime = 0; !this.closePromise;) {
      try {
        if (Date.now() >= nextReconcileTime) {
          nextReconcileTime = Date.now() + RECONCILE_INTERVAL_MS;
          await this.reconcileQueue();
        }
        await this.enqueueJobs();
        if ((await this.collectResults()) === JOB_BATCH_SIZE) continue;
      } catch (error) {
        // The next `reconcileQueue` call detects any job that was not sent.
        if (!this.stopReason) this.warnOnce(`Redis: ${getErrorMessage(error)}; retrying`);
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }

  private async enqueueJobs(): Promise<void> {
    const jobs = this.unsentJobIds.splice(0, JOB_BATCH_SIZE).flatMap((jobId) => {
      const data = this.pendingJobs.get(jobId)?.data;
      return data ? { name: "shard", data, opts: { jobId } } : [];
    });
    if (jobs.length > 0) await this.queue.addBulk(jobs);
  }

  /** Accepts the first response for each shard. Returns the number of completed and failed jobs. */
  private async collectResults(): Promise<number> {
    const jobs = await this.queue.getJobs(["completed", "failed"], 0, JOB_BATCH_SIZE - 1, true);
    for (const { id = "", returnvalue, failedReason } of jobs) {
      const pendingJob = this.pendingJobs.get(id);
      if (!pendingJob) continue;
      if (returnvalue) this.handleResponse(returnvalue, pendingJob);
      else this.stop(new RunError(`${id} failed on every worker that attempted it: ${failedReason}`));
      this.pendingJobs.delete(id);
    }
    await Promise.all(jobs.map((job) => job.remove()));
    return jobs.length;
  }

  private handleResponse(response: WorkerResponse, pendingJob: PendingJob): void {
    const { worker, threads } = response;
    if (!this.workerNames.has(worker)) this.workers += threads;
    this.workerNames.add(worker);
    if ("result" in response) pendingJob.resolve(response.result);
    else this.stop(deserializeError({ ...response.failure, message: `on ${worker}: ${response.failure.message}` }));
  }

  /** Renews the run descriptor, and enqueues again any jobs that Redis has lost. Adding an existing job is a no-op. */
  private async reconcileQueue(): Promise<void> {
    const { redis, queue, runId, pendingJobs } = this;
    const descriptor = JSON.stringify(createRunDescriptor(this.options));
    const [, , rejections, hasWorker, jobCounts] = await Promise.all([
      redis.set(getDescriptorKey(runId), descriptor, "EX", DESCRIPTOR_TTL_SECONDS),
      redis.sadd(RUN_IDS_KEY, runId),
      redis.hgetall(getRejectionsKey(runId)),
      redis.exists(getHeartbeatKey(runId)),
      queue.getJobCounts("waiting", "active", "completed", "failed"),
    ]);
    for (const [worker, reason] of Object.entries(rejections)) this.warnOnce(`${worker} rejected this run: ${reason}`);
    const queuedCount = Object.values(jobCounts).reduce((sum, count) => sum + count);
    if (queuedCount + this.unsentJobIds.length < pendingJobs.size) this.unsentJobIds = [...pendingJobs.keys()];
    this.idleTickCount = hasWorker ? 0 : this.idleTickCount + 1;
    if (this.idleTickCount === IDLE_TICKS_BEFORE_WARNING)
      this.options.hooks.onWarning?.("no worker has joined this run; start rollmill worker with the same --queue");
  }

  private warnOnce(warning: string): void {
    if (!this.reportedWarnings.has(warning)) this.options.hooks.onWarning?.(warning);
    this.reportedWarnings.add(warning);
  }
}
