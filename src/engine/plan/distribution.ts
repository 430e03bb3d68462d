// The two ways to distribute a run over machines: slices and a queue.
import { quoteValue, UsageError } from "../../core/errors.ts";
import type { Slice } from "../../core/run-spec.ts";
import type { Pool } from "../../pool/pool.ts";
import type { RunDirectory } from "../../store/run-directory/run-directory.ts";
import type { LiveCounts } from "../shard/live-counts.ts";
import type { ModelTask } from "../shard/model-shard.ts";
import type { ShardResult } from "../shard/shard-writer.ts";
import type { Connection } from "./eval-plan.ts";
import type { WorkerJob } from "./run-plan.ts";

export type RemoteTask = Pick<ModelTask, "shard" | "destination"> & Partial<ModelTask>;

/** Remote workers that replace the local pool. */
export interface RemoteExecutor {
  lookaheadShardCount: number;
  openPool(
    job: WorkerJob,
    directory: RunDirectory | null,
    model?: { connection: Connection; counts: LiveCounts },
  ): Promise<Pool<RemoteTask, ShardResult>>;
}

export interface DistributionOptions {
  /** For example "3/8": execute only that slice. The index is 0-based. */
  shard?: string;
  remote?: RemoteExecutor;
}

export function planSlice({ shard, remote }: DistributionOptions): Slice | undefined {
  if (shard === undefined) return undefined;
  if (remote) throw new UsageError("specify either --shard or --queue, not both");
  const [, index, count] = (/^(\d{1,9})\/(\d{1,9})$/.exec(shard) ?? []).map(Number);
  if (!(index < count))
    throw new UsageError(`--shard takes I/N with I from 0 to N - 1, as in 0/8; got ${quoteValue(shard)}`);
  return { index, count };
}
