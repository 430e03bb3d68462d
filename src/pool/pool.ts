import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { readAddressSpaceLimit } from "../core/address-space.ts";
import { getErrorMessage, RunError, UsageError } from "../core/errors.ts";
import {
  type CreateHandler,
  type SerializedError,
  serializeError,
  type TaskHandler,
  type TaskResponse,
} from "./task-protocol.ts";

/** Executes tasks, in worker threads, on the calling thread or remotely. */
export interface Pool<Task, Result> {
  readonly workers: number;
  /** `createTask` is called for each attempt, so that a retry shares no file with the failed attempt. */
  run(createTask: () => Task): Promise<Result>;
  /** Terminates the workers immediately. */
  close(): Promise<void>;
}

export interface PoolOptions<Job, Task, Result> {
  /** The base name of an entry point in workers/. */
  worker: "run" | "eval" | "export" | "index-seeds" | "verify" | "analyze" | "compare" | "view";
  job: Job;
  tasks: number;
  workers?: number;
  /** Set it above 1 for tasks that mostly wait for I/O. */
  tasksPerWorker?: number;
  /** If set, a single task runs on the calling thread, because starting a thread would take longer than the task. */
  inline?: () => Promise<{ createHandler: CreateHandler<Job, Task, Result> }>;
  /** For a job that holds a function, which cannot be sent to another thread. */
  isAlwaysInline?: boolean;
  /** Whether a task that failed in a worker thread is attempted again. The default is `isCrash`. */
  isRetryable?(failure: SerializedError): boolean;
}

const MAX_TASK_ATTEMPTS = 3;
/** V8 aborts the process when a thread cannot reserve memory, so `ulimit -v` also limits the number of threads. */
const THREAD_ADDRESS_SPACE_BYTES = 2 * 2 ** 30;

export function deserializeError({ name, message, code, stack }: SerializedError): Error {
  return Object.assign(name === "UsageError" ? new UsageError(message) : new RunError(message), { code, stack });
}

/** Whether the failure is a crash, which may be transient. Usage errors, run errors and system errors are permanent. */
export function isCrash({ name, code }: SerializedError): boolean {
  return name !== "UsageError" && name !== "RunError" && !/^E[A-Z]+$/.test(code ?? "");
}

async function openThreadPool<Task, Result>(
  { worker, job, tasksPerWorker = 1, isRetryable = isCrash }: Omit<PoolOptions<unknown, Task, Result>, "inline">,
  workers: number,
): Promise<Pool<Task, Result>> {
  const { Piscina } = await import("piscina");
  const piscina = new Piscina({
    filename: createRequire(import.meta.url).resolve(`#workers/${worker}`),
    // The two bounds are equal, or idle workers would be terminated along with their caches.
    minThreads: workers,
    maxThreads: workers,
    workerData: job,
    recordTiming: false,
    // The default reserves so much address space that a few threads exhaust `ulimit -v`, which aborts the process.
    resourceLimits: { codeRangeSizeMb: 64 },
    concurrentTasksPerWorker: tasksPerWorker,
    // Otherwise a worker blocks after any task has ended, which stalls its sockets and timers.
    atomics: tasksPerWorker > 1 ? "disabled" : "sync",
  });
  let closePromise: Promise<void> | undefined;
  let startupError: RunError | undefined;
  // A worker that dies between tasks is replaced. One that fails to start is not, and queued tasks would never settle.
  piscina.on("error", (error) => {
    if (piscina.threads.length > 0) return;
    startupError ??= new RunError(
      `cannot start a worker thread: ${getErrorMessage(error)}; lower --workers, or raise the memory limit (ulimit -v)`,
    );
    closePromise ??= piscina.destroy();
  });
  const { Unpackr } = await import("msgpackr/unpack");
  const unpackr = new Unpackr();

  async function attemptTask(task: Task): Promise<TaskResponse<Result>> {
    try {
      return unpackr.unpack(await piscina.run(task));
    } catch (error) {
      const failure = serializeError(error);
      return { failure: { ...failure, message: `a worker crashed: ${failure.message}` } };
    }
  }

  return {
    workers,
    async run(createTask) {
      for (let attemptCount = 1; ; attemptCount++) {
        if (closePromise) throw startupError ?? new RunError("the workers have been stopped");
        const response = await attemptTask(createTask());
        if ("result" in response) return response.result;
        if (startupError) throw startupError;
        if (!isRetryable(response.failure)) throw deserializeError(response.failure);
        if (attemptCount === MAX_TASK_ATTEMPTS)
          throw deserializeError({
            ...response.failure,
            message: `${response.failure.message} (tried ${MAX_TASK_ATTEMPTS} times)`,
          });
      }
    },
    close() {
      closePromise ??= piscina.destroy();
      return closePromise;
    },
  };
}

export async function openPool<Job, Task, Result>(
  options: PoolOptions<Job, Task, Result>,
): Promise<Pool<Task, Result>> {
  const { job, tasks, workers = availableParallelism(), inline, isAlwaysInline } = options;
  const maxThreads = Math.max(1, Math.floor(readAddressSpaceLimit() / THREAD_ADDRESS_SPACE_BYTES));
  if (!isAlwaysInline && (tasks > 1 || (tasks === 1 && !inline)))
    return openThreadPool(options, Math.min(tasks, workers, maxThreads));
  let handler: Promise<TaskHandler<Task, Result>> | undefined;
  return {
    workers: Math.min(tasks, 1),
    async run(createTask) {
      handler ??= (inline as NonNullable<typeof inline>)().then(({ createHandler }) => createHandler(job));
      return (await handler)(createTask());
    },
    close: async () => {},
  };
}
