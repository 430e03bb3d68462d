import type { EpisodeRecord } from "../core/record.ts";
import { countShards, getShard } from "../core/run-spec.ts";
import type { OutputOptions } from "../engine/plan/output-plan.ts";
import { type EpisodeOptions, planRun } from "../engine/plan/run-plan.ts";
import { openScriptedPool } from "../engine/scripted-pool.ts";
import { decodeRecords } from "../engine/shard/record-batch.ts";
import type { ShardResult } from "../engine/shard/shard-writer.ts";
import { runInOrder } from "../pool/run-in-order.ts";

export type RolloutsOptions = EpisodeOptions & Pick<OutputOptions, "filter" | "best">;

/** Small batches and a short lookahead limit the backlog of a slow consumer to a few megabytes per worker. */
const EPISODES_PER_BATCH = 128;
const BATCHES_PER_WORKER = 3;

/**
 * Streams records in seed order. Workers run a few batches ahead of the consumer, and stop when it ends the iteration.
 */
export async function* rollouts(options: RolloutsOptions): AsyncGenerator<EpisodeRecord, void> {
  const { job, examples } = await planRun({ ...options, format: "jsonl" });
  const batchSpec = { ...job.spec, shard_examples: Math.ceil(EPISODES_PER_BATCH / job.spec.rollouts) };
  const batchCount = countShards(batchSpec, examples);
  const pool = await openScriptedPool(job, batchCount, options.workers);
  const runBatch = (index: number): Promise<ShardResult> =>
    pool.run(() => ({ shard: getShard(batchSpec, examples, index), destination: "caller" }));
  for await (const { batch } of runInOrder(pool, { count: batchCount, perWorker: BATCHES_PER_WORKER }, runBatch)) {
    for (const record of decodeRecords(batch)) yield record;
  }
}
