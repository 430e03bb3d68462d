import { getErrorMessage, RunError } from "../../core/errors.ts";
import type { Shard } from "../../core/run-spec.ts";
import { seedAt } from "../../core/seeds.ts";
import type { TaskHandler } from "../../pool/task-protocol.ts";
import type { WorkerJob } from "../plan/run-plan.ts";
import { RolloutGroup } from "./rollout-group.ts";
import { type Destination, type ShardResult, type ShardSink, ShardWriter } from "./shard-writer.ts";

export interface ScriptedTask {
  shard: Pick<Shard, "first" | "examples">;
  destination: Destination;
}

/**
 * Creates the handler of a job's shards. Its runners and writer are the worker's cache, and are reused for every shard.
 */
export async function createHandler(job: WorkerJob): Promise<TaskHandler<ScriptedTask, ShardResult>> {
  const group = await RolloutGroup.create(job);
  const writer = new ShardWriter(job);
  const { split } = job.spec;

  /** Runs examples until a chunk is ready to be written. Returns the index of the next example. */
  function runChunk(sink: ShardSink, startIndex: number, endIndex: number): number {
    let exampleIndex = startIndex;
    try {
      for (; exampleIndex < endIndex && !sink.isFull(); exampleIndex++) {
        group.seed = seedAt(split, exampleIndex);
        sink.addGroup(group);
      }
    } catch (error) {
      throw new RunError(`seed ${group.seed}: ${getErrorMessage(error)}`, { cause: error });
    }
    return exampleIndex;
  }

  return ({ shard, destination }) =>
    writer.write(destination, async (sink) => {
      const endIndex = shard.first + shard.examples;
      for (let exampleIndex = shard.first; exampleIndex < endIndex; await sink.flush())
        exampleIndex = runChunk(sink, exampleIndex, endIndex);
    });
}
