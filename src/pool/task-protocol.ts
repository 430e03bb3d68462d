// The messages between the main thread and a worker. The server and the queue use the same replies between processes.
import { getErrorMessage } from "../core/errors.ts";

export type TaskHandler<Task, Result> = (task: Task) => Promise<Result>;

/** Builds a worker's caches for a job, once. */
export type CreateHandler<Job, Task, Result> = (job: Job) => Promise<TaskHandler<Task, Result>>;

/** A serialised error. An `Error` that crosses a thread or process boundary loses its class and its own properties. */
export interface SerializedError {
  name: string;
  message: string;
  code?: string;
  stack?: string;
  /** The `kind` of a server request error, which determines its HTTP status. */
  kind?: string;
}

export type TaskResponse<Result> = { result: Result } | { failure: SerializedError };

export function serializeError(error: unknown): SerializedError {
  const { name = "Error", code, stack, cause, kind } = (error ?? {}) as NodeJS.ErrnoException & { kind?: unknown };
  const failure = { name, message: getErrorMessage(error), code, stack: (cause as Error | undefined)?.stack ?? stack };
  return typeof kind === "string" ? { ...failure, kind } : failure;
}
