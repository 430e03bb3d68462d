// The options of `run` and `evaluate` that distribute shards through Redis.
import * as v from "valibot";
import { createIntegerSchema, parseArguments } from "../core/arguments.ts";
import { UsageError } from "../core/errors.ts";
import type { RemoteExecutor } from "../engine/plan/distribution.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";

export interface QueueOptions {
  /** A Redis URL. The workers that are connected to it execute the shards. */
  queue?: string;
  /** The time after a worker's last heartbeat at which its shard locks expire. */
  lockSeconds?: number;
}

const OPTIONS_SCHEMA = v.strictObject({
  // Validated on connection, because a schema error message would expose the password.
  queue: v.optional(v.unknown()),
  lockSeconds: v.optional(createIntegerSchema(1, 3600), 30),
});
/** Per thread. It prevents the other workers from idling until a crashed worker's lock expires. */
const LOOKAHEAD_SHARD_COUNT = 1024;

/** Returns undefined without `queue`. `bullmq` and `ioredis` are loaded only when the pool is opened. */
export function planQueue(options: QueueOptions, hooks: Hooks): RemoteExecutor | undefined {
  const { queue } = options;
  const { lockSeconds } = parseArguments("options", OPTIONS_SCHEMA, options);
  if (queue === undefined && options.lockSeconds !== undefined) throw new UsageError("--lock-seconds needs --queue");
  if (queue === undefined) return undefined;
  const openPool: RemoteExecutor["openPool"] = async (job, directory, model) =>
    (await import("../cluster/queue-pool.ts")).QueuePool.open({
      url: queue,
      lockSeconds,
      job,
      runDirectory: directory,
      model,
      hooks,
    });
  return { lookaheadShardCount: LOOKAHEAD_SHARD_COUNT, openPool };
}
