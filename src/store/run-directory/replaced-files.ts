// A file that rollmill must overwrite but cannot regenerate is moved to the run's replaced/ directory.
import { createReadStream } from "node:fs";
import { copyFile, mkdir, rename, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { create64, formatDigest } from "../../core/hash.ts";
import type { RunSpec } from "../../core/run-spec.ts";
import type { ShardEntry } from "../manifest.ts";
import { computeFileDigest } from "../readers/digest.ts";
import type { WarningHandler } from "../readers/file-segment.ts";

const REPLACED_DIRECTORY = "replaced";

export interface Replacement {
  /** The file that is about to be overwritten or deleted. */
  path: string;
  /** The file that will be renamed to `path`, if any. */
  tempPath?: string;
  /** The digest of an earlier version that the new content is known to supersede. */
  supersededDigest?: string;
}

function countScoredEpisodes({ totals }: ShardEntry): number {
  return totals.episodes - totals.errors;
}

/** Whether `newEntry` covers all the episodes of `previousEntry`, or those episodes can be regenerated. */
export function supersedesShard(newEntry: ShardEntry, previousEntry: ShardEntry, spec: RunSpec): boolean {
  if (!spec.model && !spec.served) return true;
  if (countScoredEpisodes(newEntry) < countScoredEpisodes(previousEntry)) return false;
  if (!spec.source) return true;
  // A finished source shard never changes, so another digest means another run with the same name and settings.
  const [newDigest, previousDigest] = [newEntry, previousEntry].map(({ source }) => source?.split(",")[0]);
  const wasUnfinished =
    previousEntry.totals.errors > 0 || previousEntry.examples < newEntry.examples || previousDigest === "a log";
  return wasUnfinished || newDigest === previousDigest;
}

async function computePrefixDigest(path: string, byteCount: number): Promise<string> {
  const hash = create64();
  for await (const chunk of createReadStream(path, { end: byteCount - 1 })) hash.update(chunk);
  return formatDigest(hash.digest());
}

async function createBackupPath(directory: string, path: string, digest: string): Promise<string> {
  await mkdir(join(directory, REPLACED_DIRECTORY), { recursive: true });
  return join(directory, REPLACED_DIRECTORY, `${digest}-${basename(path)}`);
}

/** Copies the file to replaced/, and returns the path of the copy. */
export async function backUpFile(directory: string, path: string): Promise<string> {
  const destination = await createBackupPath(directory, path, await computeFileDigest(path));
  await copyFile(path, destination);
  return destination;
}

/** Moves the file to replaced/, unless its replacement contains all of its content. */
export async function preserveFile(directory: string, replacement: Replacement, warn: WarningHandler): Promise<void> {
  const { path, tempPath, supersededDigest } = replacement;
  const byteCount = (await stat(path).catch(() => null))?.size;
  if (!byteCount) return;
  const digest = await computeFileDigest(path);
  if (digest === supersededDigest) return;
  if (tempPath !== undefined && digest === (await computePrefixDigest(tempPath, byteCount))) return;
  const destination = await createBackupPath(directory, path, digest);
  await rename(path, destination);
  warn(`${path} differs from the file that replaces it, so it was moved to ${destination}`);
}
