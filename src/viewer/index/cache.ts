// Caches the summary of each segment on disk, so that a run is replayed only the first time that it is viewed.
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { h64ToString } from "../../core/hash.ts";
import { writeFileAtomically } from "../../store/atomic-write.ts";
import type { FileSegment } from "../../store/readers/file-segment.ts";

const RETENTION_DAYS = 30;
const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "rollmill", "view");
/** Part of the cache key, because another build may score or store episodes differently. */
const BUILD_TIME_MS = (await stat(new URL(import.meta.url))).ctimeMs;

/** The cache is only an optimization, so read and write errors are ignored. */
export async function getOrComputeCached<T extends { warnings: string[] }>(
  segment: FileSegment,
  computeResult: () => Promise<T>,
): Promise<T> {
  const fileStats = await stat(segment.path).catch(() => null);
  if (fileStats === null) return computeResult();
  const key = [
    BUILD_TIME_MS,
    resolve(segment.path),
    fileStats.size,
    fileStats.mtimeMs,
    fileStats.ctimeMs,
    segment.byteRange,
  ];
  const path = join(CACHE_DIRECTORY, `${h64ToString(JSON.stringify(key))}.json`);
  const cachedResult = await readFile(path, "utf8")
    .then(JSON.parse)
    .catch(() => null);
  if (cachedResult !== null) return cachedResult;
  const result = await computeResult();
  // A result with warnings is not cached, because their cause may be transient.
  if (result.warnings.length === 0) await writeCacheEntry(path, JSON.stringify(result)).catch(() => {});
  return result;
}

async function writeCacheEntry(path: string, text: string): Promise<void> {
  await mkdir(CACHE_DIRECTORY, { recursive: true, mode: 0o700 });
  await writeFileAtomically(path, (tempPath) => writeFile(tempPath, text, { mode: 0o600 }));
}

export async function pruneCache(): Promise<void> {
  for (const name of await readdir(CACHE_DIRECTORY)) {
    const path = join(CACHE_DIRECTORY, name);
    if (Date.now() - (await stat(path)).mtimeMs > RETENTION_DAYS * 86_400_000) await rm(path);
  }
}
