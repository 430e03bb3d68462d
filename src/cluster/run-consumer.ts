import { setImmediate } from "node:timers/promises";
import { type Job, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { serializeError } from "../pool/task-protocol.ts";
import { QUEUE_OPTIONS, type RunDescriptor, type ShardJob, type WorkerResponse } from "./protocol.ts";
import { type RedisConnection, waitForCleanup } from "./redis.ts";
import type { ShardExecutor } from "./shard-executor.ts";

/** A shard whose job has stalled this many times is probably crashing the workers. */
const MAX_STALL_COUNT = 10;

/** Consumes the shard jobs of one run on a worker. */
export class RunConsumer {
  completedShardCount = 0;
  /** Set when a lock renewal fails, because the shards may then have been reassigned to another worker. */
  hasLostLock = false;
  private isClosing = false;
  private readonly connection: Redis;
  private readonly worker: Worker<ShardJob, WorkerResponse>;
  private readonly activeJobs = new Set<Promise<WorkerResponse>>();

  constructor(
    { redis, onError }: RedisConnection,
    readonly runId: string,
    readonly descriptor: RunDescriptor,
    private readonly executor: ShardExecutor,
    private readonly workerName: string,
  ) {
    const lockDuration = descriptor.lockSeconds * 1000;
    const processJob = (job: Job<ShardJob>, token?: string): Promise<WorkerResponse> => {
      const response = this.executeJob(job, token).finally(() => this.activeJobs.delete(response));
      this.activeJobs.add(response);
      return response;
    };
    // A dedicated connection, because BullMQ's disconnect() also closes a shared one.
    this.connection = redis.duplicate().on("error", onError);
    this.worker = new Worker(runId, processJob, {
      connection: this.connection,
      ...QUEUE_OPTIONS,
      concurrency: executor.concurrency,
      lockDuration,
      stalledInterval: lockDuration / 4,
      maxStalledCount: MAX_STALL_COUNT,
      runRetryDelay: 500,
    });
    // Redis rejects the result of a shard that was reassigned to another worker. That is harmless, so only permanent
    // errors matter.
    this.worker.on("error", onError);
    this.worker.on("lockRenewalFailed", () => {
      this.hasLostLock = true;
    });
  }

  /** Stops immediately, and returns the active shards to the queue. */
  async close(): Promise<void> {
    this.isClosing = true;
    await waitForCleanup(this.worker.pause(true));
    await this.executor.close();
    await waitForCleanup(Promise.allSettled(this.activeJobs));
    // A result may still be in flight to Redis. It precedes this ping on the same connection.
    await waitForCleanup(setImmediate().then(() => this.connection.ping()));
    // Forced: a graceful close that waits for a failed Redis never stops BullMQ's timers, and the process cannot exit.
    await waitForCleanup(this.worker.close(true));
    this.connection.disconnect();
  }

  private async executeJob(job: Job<ShardJob>, token?: string): Promise<WorkerResponse> {
    const workerInfo = { worker: this.workerName, threads: this.executor.threadCount };
    try {
      const result = await this.executor.executeShard(job.data);
      this.completedShardCount++;
      return { ...workerInfo, result };
    } catch (error) {
      if (!this.isClosing) return { ...workerInfo, failure: serializeError(error) };
      // This fails if the job's lock has expired, in which case the job is already back in the queue.
      await job.moveToWait(token).catch(() => {});
      throw new WaitingError();
    }
  }
}
