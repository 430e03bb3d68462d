import { Packr } from "msgpackr/pack";
import { move, workerData } from "piscina";
import { type CreateHandler, serializeError, type TaskHandler, type TaskResponse } from "./task-protocol.ts";

/**
 * Creates a worker's entry point. Each response is returned as one msgpack buffer, which is transferred without a copy.
 */
export function createWorkerEntry<Job, Task, Result>(
  createHandler: CreateHandler<Job, Task, Result>,
  { keepsFailedHandler = false }: { keepsFailedHandler?: boolean } = {},
): TaskHandler<Task, unknown> {
  const packr = new Packr();
  let handler: Promise<TaskHandler<Task, Result>> | undefined;
  return async (task) => {
    let response: TaskResponse<Result>;
    try {
      handler ??= createHandler(workerData);
      response = { result: await (await handler)(task) };
    } catch (error) {
      // The exception may have left the handler's caches in an inconsistent state.
      if (!keepsFailedHandler) handler = undefined;
      response = { failure: serializeError(error) };
    }
    // The packer reuses its buffer between calls, so only a copy can be transferred.
    return move(new Uint8Array(packr.pack(response)) as never);
  };
}
