// `rollmill worker`: executes the shards of the oldest compatible run until that run ends.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { getErrorMessage } from "../core/errors.ts";
import { withTimeout } from "../core/timeout.ts";
import { describeModule } from "../envs/loader/module-digest.ts";
import { type EndpointOptions, resolveEndpoint } from "../models/endpoint.ts";
import {
  getDescriptorKey,
  getHeartbeatKey,
  getRejectionsKey,
  QUEUE_OPTIONS,
  RUN_IDS_KEY,
  type RunDescriptor,
} from "./protocol.ts";
import { connectToRedis, type RedisConnection } from "./redis.ts";
import { validateRunCompatibility, type WorkerConfig } from "./run-compatibility.ts";
import { RunConsumer } from "./run-consumer.ts";
import { openShardExecutor } from "./shard-executor.ts";

export interface WorkerOptions extends EndpointOptions {
  queue: string;
  modules: string[];
  workers?: number;
}

const WORKER_NAME = `${hostname()}:${process.pid}`;
const IDLE_POLL_INTERVAL_MS = 200;
const BUSY_POLL_INTERVAL_MS = 500;
const HEARTBEAT_TIMEOUT_MS = 2000;
/** A rejected run is validated again after this delay, because a missing mount or file may have been fixed. */
const REVALIDATION_DELAY_MS = 10_000;
const REJECTION_TTL_SECONDS = 60;
const HEARTBEAT_TTL_SECONDS = 2;

class QueueWorker {
  consumer: RunConsumer | null = null;
  private readonly redis: Redis;
  private readonly rejectedRuns = new Map<string, { reason: string; timestamp: number }>();

  constructor(
    private readonly connection: RedisConnection,
    private readonly config: WorkerConfig,
    private readonly threadCount: number | undefined,
    private readonly logInfo: (message: string) => void,
    private readonly stopSignal: AbortSignal,
  ) {
    this.redis = connection.redis;
  }

  /** Leaves the current run if it has ended, and joins the oldest compatible run if there is no current one. */
  async pollRuns(): Promise<void> {
    const { consumer, redis } = this;
    if (consumer) {
      if (await this.sendHeartbeat(consumer)) return;
      await this.leaveRun();
    }
    for (const runId of (await redis.smembers(RUN_IDS_KEY)).sort()) {
      const descriptorJson = await redis.get(getDescriptorKey(runId));
      if (descriptorJson === null) await this.removeExpiredRun(runId);
      else if (await this.tryJoinRun(runId, descriptorJson)) return;
    }
  }

  async leaveRun(): Promise<void> {
    const { consumer } = this;
    if (consumer === null) return;
    this.consumer = null;
    await consumer.close();
    this.logInfo(`left run ${consumer.runId} after ${consumer.completedShardCount} shards`);
  }

  /** Sends a heartbeat to the coordinator. Returns false if the worker must leave the run. */
  private async sendHeartbeat({ runId, descriptor: { claim: lockPath }, hasLostLock }: RunConsumer): Promise<boolean> {
    // A restarted coordinator removes its old lock directory long before its old descriptor expires.
    if (hasLostLock || (lockPath !== null && !existsSync(lockPath))) return false;
    // A command blocks while Redis is unreachable, which would prevent checking the lock directory.
    if (this.redis.status !== "ready") return true;
    return withTimeout(this.renewHeartbeatKey(runId), HEARTBEAT_TIMEOUT_MS, true);
  }

  /** Returns false if the run's descriptor no longer exists. */
  private async renewHeartbeatKey(runId: string): Promise<boolean> {
    const { redis } = this;
    if (!(await redis.exists(getDescriptorKey(runId)))) return false;
    await redis.set(getHeartbeatKey(runId), WORKER_NAME, "EX", HEARTBEAT_TTL_SECONDS);
    return true;
  }

  private async tryJoinRun(runId: string, descriptorJson: string): Promise<boolean> {
    const previousRejection = this.rejectedRuns.get(runId);
    if (previousRejection && Date.now() - previousRejection.timestamp < REVALIDATION_DELAY_MS) return false;
    try {
      const descriptor: RunDescriptor = JSON.parse(descriptorJson);
      const executor = await openShardExecutor(
        await validateRunCompatibility(descriptor, this.config),
        descriptor.claim,
        this.threadCount,
      );
      // A consumer created after the stop signal would never be closed.
      if (this.stopSignal.aborted) return await executor.close().then(() => true);
      this.consumer = new RunConsumer(this.connection, runId, descriptor, executor, WORKER_NAME);
      this.logInfo(
        `joined run ${runId}: ${descriptor.spec.env}${descriptor.claim === null ? "" : `, into ${dirname(descriptor.claim)}`}`,
      );
      return true;
    } catch (error) {
      const reason = getErrorMessage(error);
      this.rejectedRuns.set(runId, { reason, timestamp: Date.now() });
      if (reason !== previousRejection?.reason) this.logInfo(`this worker rejected run ${runId}: ${reason}`);
      await this.redis
        .multi()
        .hset(getRejectionsKey(runId), WORKER_NAME, reason)
        .expire(getRejectionsKey(runId), REJECTION_TTL_SECONDS)
        .exec();
      return false;
    }
  }

  /**
   * Removes the Redis data of a run whose descriptor has expired. A coordinator that was only suspended recreates it.
   */
  private async removeExpiredRun(runId: string): Promise<void> {
    this.rejectedRuns.delete(runId);
    if ((await this.redis.srem(RUN_IDS_KEY, runId)) === 0) return;
    const queue = new Queue(runId, { connection: this.redis, ...QUEUE_OPTIONS }).on("error", () => {});
    await queue.obliterate({ force: true }).finally(() => queue.close());
  }
}

export async function runQueueWorker(
  { queue, modules, workers, ...endpointOptions }: WorkerOptions,
  logInfo: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  await Promise.all(modules.map(describeModule));
  const endpoint =
    (endpointOptions.baseUrl ?? endpointOptions.apiKeyVar ?? endpointOptions.headers) === undefined
      ? null
      : resolveEndpoint(endpointOptions);
  const connection = await connectToRedis(queue, logInfo);
  const { redis, failureSignal } = connection;
  const stopSignal = AbortSignal.any([signal, failureSignal]);
  const worker = new QueueWorker(connection, { modules, endpoint }, workers, logInfo, stopSignal);
  logInfo(`worker ${WORKER_NAME} is waiting for runs`);
  async function runPollLoop(): Promise<void> {
    for (
      let lastErrorMessage = "";
      !stopSignal.aborted;
      await sleep(worker.consumer ? BUSY_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS)
    ) {
      await worker.pollRuns().catch((error) => {
        if (!stopSignal.aborted && getErrorMessage(error) !== lastErrorMessage)
          logInfo(`Redis: ${getErrorMessage(error)}; retrying`);
        lastErrorMessage = getErrorMessage(error);
      });
    }
  }
  // Not awaited, because `pollRuns` blocks while Redis is unreachable.
  void runPollLoop();
  if (!stopSignal.aborted) await once(stopSignal, "abort");
  await worker.leaveRun();
  redis.disconnect();
  if (!signal.aborted) throw failureSignal.reason;
}
