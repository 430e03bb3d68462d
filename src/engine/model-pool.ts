import { availableParallelism } from "node:os";
import { openPool, type Pool } from "../pool/pool.ts";
import type { EvalRequest } from "./plan/eval-plan.ts";
import type { ModelJob, ModelTask } from "./shard/model-shard.ts";
import type { ShardResult } from "./shard/shard-writer.ts";

/** One thread handles thousands of turns per second, which is enough for this many concurrent episodes. */
const EPISODES_PER_WORKER = 512;

/** The first failure stops every shard, and all of them reject with that error. */
export async function openModelPool(
  job: ModelJob,
  taskCount: number,
  request: Pick<EvalRequest, "respond" | "workers">,
): Promise<Pool<ModelTask, ShardResult>> {
  const { maxConcurrent } = job.connection;
  const { respond, workers = Math.min(availableParallelism(), Math.ceil(maxConcurrent / EPISODES_PER_WORKER)) } =
    request;
  const abortController = new AbortController();
  const pool = await openPool<ModelJob, ModelTask, ShardResult>({
    worker: "eval",
    job: respond ? { ...job, local: { respond, signal: abortController.signal } } : job,
    tasks: taskCount,
    workers,
    // Every open shard except the next one has an episode in flight.
    tasksPerWorker: maxConcurrent + 1,
    inline: respond && (() => import("./shard/model-shard.ts")),
    // The slots of a crashed worker's episodes would never be released. Its turns are logged, so the run can be
    // resumed.
    isRetryable: () => false,
    isAlwaysInline: respond !== undefined,
  });
  const abortAndClose = (reason?: unknown): Promise<void> => {
    abortController.abort(reason);
    return pool.close();
  };
  return {
    workers: pool.workers,
    run: (task) =>
      pool.run(task).catch(async (error) => {
        await abortAndClose(error);
        throw abortController.signal.reason;
      }),
    close: () => abortAndClose(),
  };
}
