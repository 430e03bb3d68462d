// Scripted shards can be regenerated. Model and recorded shards cannot, so their files are validated before a run
// resumes.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getErrorMessage, RunError } from "../../core/errors.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import { getShard, isInSlice, type RunSpec } from "../../core/run-spec.ts";
import { seedAt } from "../../core/seeds.ts";
import { createTotals, type Totals } from "../../stats/totals.ts";
import { type DataFile, findUnlistedShards, getShardFile, listDataFiles } from "../data-files.ts";
import { keepsAllRecords } from "../formats/index.ts";
import { hasExpectedFileSize, type Manifest, type ShardEntry } from "../manifest.ts";
import { computeFileDigest } from "../readers/digest.ts";
import type { FileSegment, WarningHandler } from "../readers/file-segment.ts";
import {
  countLogLines,
  getEpisodeKey,
  getLogPath,
  LOGS_DIRECTORY,
  listLoggedShards,
  readLogRows,
} from "../readers/log-lines.ts";
import { forEachRecord } from "../readers/records.ts";
import { describeFile } from "../readers/results.ts";
import { backUpFile } from "./replaced-files.ts";
import type { RunLayout } from "./run-directory.ts";

export interface RecoveryContext {
  directory: string;
  layout: RunLayout;
  /** Computes the totals that were committed with the records of `segment`. */
  computeTotals(segment: FileSegment): Promise<Totals>;
  warn: WarningHandler;
}

/** Reads every record of `path`. Reader warnings are thrown as RunError. */
async function readAllRecords(path: string, env: string): Promise<EpisodeRecord[]> {
  const records: EpisodeRecord[] = [];
  const warn = (warning: string): never => {
    throw new RunError(warning);
  };
  await forEachRecord(await describeFile(path), { env, warn, includesErrors: true }, (record) => records.push(record));
  return records;
}

/** A log that was compressed or renamed would be ignored, and its episodes lost or requested again. */
async function checkLogNames(directory: string): Promise<void> {
  const names = await readdir(join(directory, LOGS_DIRECTORY)).catch(() => []);
  const compressedLogName = names.find((name) => /^part-\d+\.log\.(gz|zst|bz2|xz|zip)$/.test(name));
  if (compressedLogName !== undefined)
    throw new RunError(
      `${join(directory, LOGS_DIRECTORY, compressedLogName)} is a compressed episode log; decompress it first`,
    );
}

/** Readers skip invalid lines, and a log is deleted after its shard is committed, so a corrupted log needs a backup. */
async function checkLogContent({ directory, warn }: RecoveryContext, index: number): Promise<void> {
  const path = getLogPath(directory, index);
  const { validCount, corruptedCount } = await countLogLines(path);
  if (corruptedCount === 0) return;
  if (validCount === 0)
    throw new RunError(
      `${path} is not uncompressed JSON with one value per line; restore it, or move it out of the run directory`,
    );
  warn(
    `${path} has ${corruptedCount} corrupted lines, which are skipped; it was copied to ${await backUpFile(directory, path)}`,
  );
}

/** The shard's file will be rewritten from its log, so the log must contain every scored episode of the file. */
async function checkLogCoversFile({ directory, layout }: RecoveryContext, entry: ShardEntry): Promise<void> {
  const logPath = getLogPath(directory, entry.index);
  const path = join(directory, entry.file as string);
  const rows = existsSync(logPath) ? await readLogRows(logPath) : [];
  const loggedRecords = rows.map(({ value }) => value as EpisodeRecord).filter(({ error }) => !error);
  let missingCount = entry.totals.episodes - entry.totals.errors - loggedRecords.length;
  if (keepsAllRecords(layout.spec.output)) {
    const rewards = new Map(loggedRecords.map((record) => [getEpisodeKey(record), record.reward]));
    const storedRecords = await readAllRecords(path, layout.spec.env);
    missingCount = storedRecords.filter(
      (record) => !record.error && rewards.get(getEpisodeKey(record)) !== record.reward,
    ).length;
  }
  if (missingCount > 0)
    throw new RunError(
      `${logPath} lacks ${missingCount} episodes of ${path}, which would be written again from it; ` +
        "restore the log, or move one of the two files out of the run directory",
    );
}

/** Describes how the file differs from its entry. Null if it is unchanged, or missing under every extension. */
async function describeChange(directory: string, { index, file, digest }: ShardEntry): Promise<string | null> {
  const path = join(directory, file as string);
  if (!existsSync(path)) {
    const renamedFile = (await listDataFiles(directory)).find((dataFile) => dataFile.index === index);
    return renamedFile ? `${path} was renamed to ${join(directory, renamedFile.file)}` : null;
  }
  const actualDigest = await computeFileDigest(path);
  return actualDigest === digest ? null : `${path} has digest ${actualDigest}, expected ${digest}`;
}

/** Validates the file of `entry`, and returns whether `entry` remains in the manifest. */
async function checkListedShard(
  context: RecoveryContext,
  storedManifest: Manifest,
  entry: ShardEntry,
): Promise<boolean> {
  const { directory, layout, warn } = context;
  const { index, examples, file, totals } = entry;
  const hasLog = existsSync(getLogPath(directory, index));
  const isRewritten = storedManifest.spec.served
    ? hasLog
    : totals.errors > 0 || examples !== layout.getShard(index).examples;
  const hasExpectedSize = await hasExpectedFileSize(directory, entry);
  if (file === undefined || (hasExpectedSize && !isRewritten)) return true;

  const path = join(directory, file);
  const change = await describeChange(directory, entry);
  // A recording never writes a finished shard again, so the entry stays, and describes the file once it is restored.
  if (storedManifest.spec.served && !hasLog) {
    warn(`${change ?? `${path} is missing`}; the manifest still lists its ${totals.episodes} episodes`);
    return true;
  }
  if (change !== null) {
    const consequence = hasLog ? "write it again from its log" : `request its ${totals.episodes} episodes again`;
    throw new RunError(`${change}; restore it, or move it out of the run directory to ${consequence}`);
  }
  if (hasExpectedSize) {
    if (hasLog || !keepsAllRecords(storedManifest.spec.output)) await checkLogCoversFile(context, entry);
    return true;
  }
  if (hasLog) return false;
  const joinedPath = storedManifest.joined && join(directory, storedManifest.joined.file);
  if (joinedPath && existsSync(joinedPath))
    throw new RunError(
      `${path} is missing, and ${joinedPath} holds the only copy of its episodes; ` +
        `restore the shard, or move that file out of the run directory to request ${totals.episodes} episodes again`,
    );
  warn(`${path} is missing, so its ${totals.episodes} episodes will be rerun`);
  return false;
}

function isShardOfRun(records: readonly EpisodeRecord[], spec: RunSpec, firstExample: number): boolean {
  const { env_version, policies, rollouts, split, served } = spec;
  if (records.some((record) => record.env_version !== env_version || record.policy !== policies[0].name)) return false;
  const expectedKeys = records.map((_, index) =>
    getEpisodeKey({ seed: seedAt(split, firstExample + Math.floor(index / rollouts)), rollout: index % rollouts }),
  );
  return served || (records.length % rollouts === 0 && isDeepStrictEqual(records.map(getEpisodeKey), expectedKeys));
}

/**
 * Builds the manifest entry of an unlisted file without modifying it. Returns null if it can be rewritten from its log.
 */
async function adoptShard(context: RecoveryContext, { index, file }: DataFile): Promise<ShardEntry | null> {
  const { directory, layout, computeTotals } = context;
  const { spec } = layout;
  const path = join(directory, file);
  const hasLog = existsSync(getLogPath(directory, index));
  const createError = (cause: string): RunError =>
    new RunError(`${path} is not in the manifest, and ${cause}; correct that, or move it out of the run directory`);
  const expectedFile = getShardFile(index, spec.output);
  if (file !== expectedFile) throw createError(`should be ${expectedFile}`);
  if (!keepsAllRecords(spec.output)) {
    if (hasLog) return null;
    throw createError(`its log ${getLogPath(directory, index)} is missing`);
  }
  const records = await readAllRecords(path, spec.env).catch((error) => {
    throw createError(`cannot be read (${getErrorMessage(error)})`);
  });
  const shard = getShard(spec, layout.examples, index);
  const examples = spec.served ? 0 : records.length / spec.rollouts;
  if (records.length === 0 || examples > shard.examples || !isShardOfRun(records, spec, shard.first))
    throw createError(`does not hold the episodes of shard ${index} of this run`);
  const segment = await describeFile(path);
  const totals = await computeTotals({ ...segment, shard: { ...shard, totals: createTotals([]) } });
  const entry = { ...shard, examples, file, bytes: segment.bytes, digest: await computeFileDigest(path), totals };
  if (hasLog) await checkLogCoversFile(context, entry);
  return entry;
}

/** Returns the entries that the run resumes with. Throws if resuming would overwrite episodes that have no other copy. */
export async function recoverShards(context: RecoveryContext, storedManifest: Manifest): Promise<ShardEntry[]> {
  const { directory, layout } = context;
  await checkLogNames(directory);
  const listedIndexes = new Set(storedManifest.shards.map(({ index }) => index));
  for (const index of await listLoggedShards(directory)) {
    // A log that a training format keeps beside its finished shard is never deleted.
    const isLogRetained = listedIndexes.has(index) && !keepsAllRecords(storedManifest.spec.output);
    if (isInSlice(index, layout.slice) && !isLogRetained) await checkLogContent(context, index);
  }
  const entries: ShardEntry[] = [];
  for (const entry of storedManifest.shards) {
    if (!isInSlice(entry.index, layout.slice) || (await checkListedShard(context, storedManifest, entry)))
      entries.push(entry);
  }
  for (const unlistedShard of await findUnlistedShards(directory, storedManifest)) {
    const entry = isInSlice(unlistedShard.index, layout.slice) ? await adoptShard(context, unlistedShard) : null;
    if (entry) entries.push(entry);
  }
  return entries;
}
