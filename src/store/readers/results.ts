import { open, readdir, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { OriginalPdfPaths } from "../../core/dataset.ts";
import { RunError, UsageError } from "../../core/errors.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import { getRunKind, getShard, isIrreproducible } from "../../core/run-spec.ts";
import { createTotals } from "../../stats/totals.ts";
import { findUnlistedShards, getShardFile, toggleGzipSuffix } from "../data-files.ts";
import { FORMATS } from "../formats/index.ts";
import { MANIFEST_FILE, type Manifest, readManifest } from "../manifest.ts";
import { listOriginals } from "../originals.ts";
import { RESULTS_FILE } from "../run-directory/verifiers-files.ts";
import type { FileSegment, WarningHandler } from "./file-segment.ts";
import { getLogPath, listLoggedShards } from "./log-lines.ts";
import { forEachRecord } from "./records.ts";
import { NO_TASK_MESSAGE } from "./to-record.ts";

/** Stored episodes: a run directory or a single file. */
export interface StoredResults {
  name: string;
  env: string;
  envVersion: number;
  manifest: Manifest | null;
  files: FileSegment[];
  originals?: OriginalPdfPaths;
}

/** The first few rows may be errors instead of episodes. */
const MAX_PROBED_ROWS = 16;
const SEGMENT_BYTES = 32 * 1024 * 1024;

async function readPrefix(path: string, byteCount: number): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(byteCount), 0, byteCount, 0).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}

export async function describeFile(path: string): Promise<FileSegment> {
  const [, encoding = "jsonl"] = /\.(msgpack|parquet)(\.gz)?$/i.exec(path) ?? /part-\d+\.(log)$/.exec(path) ?? [];
  const magicBytes = await readPrefix(path, 2);
  const gzip = magicBytes[0] === 0x1f && magicBytes[1] === 0x8b;
  return { path, encoding: encoding.toLowerCase() as FileSegment["encoding"], gzip, bytes: (await stat(path)).size };
}

async function openRun(directory: string, manifest: Manifest, warn: WarningHandler): Promise<StoredResults> {
  const { spec, shards, shard_count } = manifest;
  // A model's log contains every episode, including those that the format or a filter excludes and those of an
  // unfinished shard.
  const loggedIndexes = new Set(await listLoggedShards(directory));
  const hasRecordFormat = FORMATS[spec.output.format].purpose === "records";
  if (!hasRecordFormat && loggedIndexes.size === 0) {
    throw new UsageError(`${directory} is in the ${spec.output.format} format, and ${NO_TASK_MESSAGE}`);
  }
  if (!manifest.complete)
    warn(
      `${directory} is unfinished; ${spec.model || spec.served ? "its finished episodes" : `its ${shards.length} finished shards of ${shard_count}`} were used`,
    );
  const files: FileSegment[] = [];
  const unlistedShards = isIrreproducible(spec) && hasRecordFormat ? await findUnlistedShards(directory, manifest) : [];
  const pathsWithoutEntry = new Map<number, string>();
  for (const { index, file } of unlistedShards) {
    if ([file, toggleGzipSuffix(file)].includes(getShardFile(index, spec.output)))
      pathsWithoutEntry.set(index, join(directory, file));
    else warn(`${join(directory, file)} is not in the manifest and has an unknown extension, so it was not used`);
  }
  for (const index of loggedIndexes) pathsWithoutEntry.set(index, getLogPath(directory, index));
  for (const [index, path] of pathsWithoutEntry) {
    const file = await describeFile(path);
    files.push({ ...file, shard: { ...getShard(spec, manifest.examples, index), totals: createTotals([]) } });
  }
  for (const shard of shards) {
    if (shard.file === undefined || loggedIndexes.has(shard.index)) continue;
    const path = join(directory, shard.file);
    // A file that was compressed or decompressed after the run is read under its new name.
    const file = await describeFile(path).catch(() => describeFile(toggleGzipSuffix(path)).catch(() => null));
    if (file !== null) files.push({ ...file, shard });
    else if (getRunKind(spec) === "served")
      warn(`${path} is missing; its ${shard.totals.episodes} episodes were not used`);
    else throw new RunError(`${path} is missing; restore it, or repeat the command that made the run`);
  }
  files.sort((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  if (files.length === 0) throw new RunError(`${directory} holds no rows`);
  return {
    name: basename(resolve(directory)),
    env: spec.env,
    envVersion: spec.env_version,
    manifest,
    files,
    originals: await listOriginals(directory),
  };
}

export async function readFirstRecord(file: FileSegment): Promise<EpisodeRecord> {
  const records: EpisodeRecord[] = [];
  const warnings: string[] = [];
  await forEachRecord(
    { ...file, rowIndexes: Array.from({ length: MAX_PROBED_ROWS }, (_, rowIndex) => rowIndex) },
    { warn: (text) => warnings.push(text), includesErrors: true },
    (record) => records.push(record),
  );
  if (records.length === 0)
    throw new RunError(
      `${file.path} holds no complete record${warnings.length > 0 ? ": it is truncated, or is not a results file" : ""}`,
    );
  return records[0];
}

async function openFile(path: string): Promise<StoredResults> {
  const file = await describeFile(path);
  const { env, env_version } = await readFirstRecord(file);
  return { name: basename(path), env, envVersion: env_version, manifest: null, files: [file] };
}

export async function openResults(path: string, warn: WarningHandler): Promise<StoredResults> {
  const stats = await stat(path).catch(() => null);
  if (stats === null) throw new UsageError(`${path} does not exist; give a run directory or a results file`);
  if (basename(path) === MANIFEST_FILE) return openResults(join(path, ".."), warn);
  if (stats.isFile()) return openFile(path);
  if (!stats.isDirectory()) throw new UsageError(`${path} is a pipe or a device; save the results to a file first`);
  const manifest = await readManifest(path);
  if (manifest !== null) return openRun(path, manifest, warn);
  if ((await readdir(path)).includes(RESULTS_FILE)) return openFile(join(path, RESULTS_FILE));
  throw new UsageError(
    `${path} has neither ${MANIFEST_FILE} nor ${RESULTS_FILE}; give a run directory or a results file`,
  );
}

/** Whether a filter or `--best` has excluded episodes. A model's log is never filtered. */
export function isFilteredSubset({ manifest, files }: StoredResults): boolean {
  if (manifest === null) return false;
  const { output, source } = manifest.spec;
  const isFiltered = output.filters.length > 0 || output.keep !== "all";
  return source?.selected === true || (isFiltered && files.some(({ encoding }) => encoding !== "log"));
}

export function isSeekable({ encoding, gzip }: FileSegment): boolean {
  return encoding === "jsonl" && !gzip;
}

/** Splits a single seekable file into byte ranges for the pool. A run's shard files are small, and are not split. */
export function toSegments(file: FileSegment): FileSegment[] {
  return file.shard ? [file] : splitIntoByteRanges(file, SEGMENT_BYTES);
}

export function splitIntoByteRanges(file: FileSegment, byteCount: number): FileSegment[] {
  if (!isSeekable(file)) return [file];
  return Array.from({ length: Math.ceil(file.bytes / byteCount) }, (_, index) => ({
    ...file,
    byteRange: { start: index * byteCount, end: (index + 1) * byteCount },
  }));
}
