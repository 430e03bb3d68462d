import { isCrash, openPool, type Pool } from "../pool/pool.ts";
import type { WorkerJob } from "./plan/run-plan.ts";
import type { ScriptedTask } from "./shard/scripted-shard.ts";
import type { ShardResult } from "./shard/shard-writer.ts";

export function openScriptedPool(
  job: WorkerJob,
  taskCount: number,
  workers?: number,
): Promise<Pool<ScriptedTask, ShardResult>> {
  // A user's code always runs in a worker thread, so that a crash or a hang does not terminate the main thread.
  const isBuiltIn = Object.keys(job.modulePaths).length === 0;
  return openPool({
    worker: "run",
    job,
    tasks: taskCount,
    workers,
    // An exception in a policy or an environment is reported as a RunError, and may be transient like a crash.
    isRetryable: (failure) => failure.name === "RunError" || isCrash(failure),
    inline: isBuiltIn ? () => import("./shard/scripted-shard.ts") : undefined,
  });
}
