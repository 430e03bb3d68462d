// With a queue, two workers may run the same model shard concurrently, since an unresponsive worker may only be
// suspended. Each attempt therefore writes its own log, which readers ignore, and starts from a copy of the largest
// existing log.
import { randomUUID } from "node:crypto";
import { copyFile, mkdir, readdir, rename, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { h64ToString } from "../../core/hash.ts";
import { isInSlice, type Slice } from "../../core/run-spec.ts";
import type { ShardEntry } from "../manifest.ts";
import { getLogPath, LOGS_DIRECTORY } from "../readers/log-lines.ts";

const ATTEMPT_NAME_PATTERN = /^(\d+)\.(\w+)\.[\da-f-]{36}\.log$/;

/** Identifies the directory's entry for a shard. An attempt that started from another revision is obsolete. */
export function getBaseRevision(entry: ShardEntry | undefined): string {
  return entry ? h64ToString(JSON.stringify(entry)) : "nothing";
}

export function getAttemptPath(directory: string, name: string = ""): string {
  return join(directory, LOGS_DIRECTORY, "attempts", name);
}

async function listAttempts(directory: string): Promise<{ path: string; shard: number; baseRevision: string }[]> {
  const names = await readdir(getAttemptPath(directory)).catch(() => []);
  return names.flatMap((name) => {
    const [, shard, baseRevision] = ATTEMPT_NAME_PATTERN.exec(name) ?? [];
    return shard === undefined ? [] : { path: getAttemptPath(directory, name), shard: Number(shard), baseRevision };
  });
}

export async function hasAttempts(directory: string): Promise<boolean> {
  return (await listAttempts(directory)).length > 0;
}

async function findLargestLog(paths: readonly string[]): Promise<string | null> {
  const sizes = await Promise.all(paths.map(async (path) => (await stat(path).catch(() => null))?.size ?? 0));
  const maxSize = Math.max(...sizes);
  return maxSize > 0 ? paths[sizes.indexOf(maxSize)] : null;
}

/** Returns the name of a new attempt's log. */
export async function beginAttempt(directory: string, shard: number, baseRevision: string): Promise<string> {
  const name = `${shard}.${baseRevision}.${randomUUID()}.log`;
  const previousAttempts = (await listAttempts(directory)).filter(
    (attempt) => attempt.shard === shard && attempt.baseRevision === baseRevision,
  );
  const largestLog = await findLargestLog([getLogPath(directory, shard), ...previousAttempts.map(({ path }) => path)]);
  if (largestLog === null) return name;
  await mkdir(getAttemptPath(directory), { recursive: true });
  // A partial copy is never the largest log.
  await copyFile(largestLog, getAttemptPath(directory, name));
  return name;
}

/** Promotes the largest attempt log of each unfinished shard to the shard's log, and deletes the other attempt logs. */
export async function reconcileAttemptLogs(
  directory: string,
  entries: readonly ShardEntry[],
  slice?: Slice,
): Promise<void> {
  const attempts = (await listAttempts(directory)).filter(({ shard }) => isInSlice(shard, slice));
  for (const { path, shard, baseRevision } of attempts) {
    const logPath = getLogPath(directory, shard);
    const isCurrent = baseRevision === getBaseRevision(entries.find(({ index }) => index === shard));
    await (isCurrent && (await findLargestLog([logPath, path])) === path
      ? rename(path, logPath)
      : rm(path, { force: true }));
  }
  await rmdir(getAttemptPath(directory)).catch(() => {});
}
