// The Redis keys and messages. A coordinator publishes a descriptor of its run, and each worker that accepts the run
// consumes jobs from that run's queue. A worker that cannot execute a run therefore never locks one of its shards.
import { createRequire } from "node:module";
import type { EnvironmentMetadata, RunSpec, Shard } from "../core/run-spec.ts";
import type { Connection } from "../engine/plan/eval-plan.ts";
import type { ShardResult } from "../engine/shard/shard-writer.ts";
import type { TaskResponse } from "../pool/task-protocol.ts";
import type { Counts } from "../stats/counts.ts";

const KEY_PREFIX = "rollmill";
/** BullMQ's version check uses INFO, which an ACL with -@dangerous denies. `checkServer` replaces that check. */
export const QUEUE_OPTIONS = { prefix: KEY_PREFIX, skipVersionCheck: true };
/** The key of the set of run ids. The ids sort by creation time. */
export const RUN_IDS_KEY = `${KEY_PREFIX}:runs`;
export const PACKAGE_VERSION: string = createRequire(import.meta.url)("#package").version;

export function getDescriptorKey(runId: string): string {
  return `${KEY_PREFIX}:notice:${runId}`;
}

/** Returns the key of a hash that maps a worker's name to its reason for rejecting the run. */
export function getRejectionsKey(runId: string): string {
  return `${KEY_PREFIX}:refusals:${runId}`;
}

/** Returns a key that exists while any worker is consuming the run. */
export function getHeartbeatKey(runId: string): string {
  return `${KEY_PREFIX}:presence:${runId}`;
}

/** Describes a run to workers. It expires unless the coordinator renews it. */
export interface RunDescriptor {
  release: string;
  spec: RunSpec;
  description: EnvironmentMetadata;
  /** The absolute path of the coordinator's lock directory, inside the run directory. Null if the run has no output. */
  claim: string | null;
  lockSeconds: number;
  model?: Omit<Connection, "endpoint"> & { url: string; keyVariable: string | null };
}

export interface ShardJob {
  shard: Shard;
  /**
   * For a model run: `stored` is the name of the shard's existing file in data/, and `basis` is the shard's base
   * revision.
   */
  stored?: string;
  basis?: string;
}

export interface ShardJobResult extends ShardResult {
  /** `draft` is a file name in the lock directory, and `log` is the file name of an attempt log. */
  draft?: string;
  log?: string;
  news?: Counts;
}

export type WorkerResponse = TaskResponse<ShardJobResult> & { worker: string; threads: number };
