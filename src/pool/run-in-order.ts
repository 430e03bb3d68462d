import type { Pool } from "./pool.ts";

interface WindowOptions {
  count: number;
  perWorker: number;
  signal?: AbortSignal;
  /** Leaves the pool open once every job has succeeded. */
  keepsPool?: boolean;
}

/**
 * Runs jobs 0 to `count` - 1, with `perWorker` of them pending for each worker, and yields their results in order.
 * However the iteration ends, the pool is closed and every job has settled before this returns.
 */
export async function* runInOrder<T>(
  pool: Pool<never, unknown>,
  { count, perWorker, signal, keepsPool }: WindowOptions,
  runJob: (index: number) => Promise<T>,
): AsyncGenerator<T> {
  const pendingJobs: Promise<T>[] = [];
  const closePool = (): Promise<void> => pool.close();
  signal?.addEventListener("abort", closePool);
  try {
    for (let nextIndex = 0; nextIndex < count || pendingJobs.length > 0;) {
      signal?.throwIfAborted();
      while (nextIndex < count && pendingJobs.length < Math.max(1, pool.workers) * perWorker) {
        const promise = runJob(nextIndex++);
        // A rejection is rethrown below in order, and must not be reported as unhandled before that.
        promise.catch(() => {});
        pendingJobs.push(promise);
      }
      yield await (pendingJobs.shift() as Promise<T>);
    }
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", closePool);
    if (!keepsPool || pendingJobs.length > 0) await closePool();
    await Promise.allSettled(pendingJobs);
  }
}
