// Slices write concurrently to one directory. The last one to finish takes an exclusive lock and finalizes the run.
import { setTimeout as sleep } from "node:timers/promises";
import { readManifest } from "../manifest.ts";
import { DirectoryLockedError, parseLockScope } from "./directory-lock.ts";
import { RunDirectory, type RunDirectoryHooks, type RunLayout } from "./run-directory.ts";

/** Finalizing is fast, unless the shards must be joined into one file. */
const LOCK_TIMEOUT_MS = 20_000;
const RETRY_INTERVAL_MS = 100;

/** Retries while `isTransient` reports that the conflicting lock will soon be released. */
async function openWithRetries(
  path: string,
  layout: RunLayout,
  hooks: RunDirectoryHooks,
  isTransient: (conflictingLock: string) => boolean,
): Promise<RunDirectory> {
  for (const deadline = Date.now() + LOCK_TIMEOUT_MS; ; await sleep(RETRY_INTERVAL_MS)) {
    try {
      return await RunDirectory.open(path, layout, hooks);
    } catch (error) {
      if (!(error instanceof DirectoryLockedError && isTransient(error.conflictingLock)) || Date.now() > deadline)
        throw error;
    }
  }
}

/** A slice that starts late, with no remaining shards, may find another slice finalizing the run. */
export function openSlice(path: string, layout: RunLayout, hooks: RunDirectoryHooks): Promise<RunDirectory> {
  return openWithRetries(path, layout, hooks, (conflictingLock) => parseLockScope(conflictingLock) === null);
}

/** Finalizes the run if every shard is stored. Returns the number of missing shards. */
export async function finalizeIfComplete(path: string, layout: RunLayout, hooks: RunDirectoryHooks): Promise<number> {
  const storedEntries = (await readManifest(path))?.shards ?? [];
  const missingCount =
    layout.shardCount -
    storedEntries.filter(({ index, examples }) => examples === layout.getShard(index).examples).length;
  if (missingCount > 0) return missingCount;
  try {
    // Every slice releases its lock before this point, so the last slice finds no conflicting lock.
    const directory = await openWithRetries(path, { ...layout, slice: undefined }, hooks, () => true);
    const warning = await directory.close();
    if (warning !== null) hooks.warn(warning);
  } catch (error) {
    if (!(error instanceof DirectoryLockedError)) throw error;
    hooks.warn(
      `every shard is in ${path}, but another process still holds its lock; if that process has exited, run rollmill merge ${path}`,
    );
  }
  return 0;
}
