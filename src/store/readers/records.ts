import { isObject, parseObject } from "../../core/arguments.ts";
import { getErrorMessage, RunError, UsageError } from "../../core/errors.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import { computeFileDigest } from "./digest.ts";
import type { DecodedRow, FileSegment, WarningHandler } from "./file-segment.ts";
import { parseLine, readJsonlRows } from "./jsonl-rows.ts";
import { readLogRows } from "./log-lines.ts";
import { toRecord } from "./to-record.ts";

export async function* readRows(segment: FileSegment, warn: WarningHandler): AsyncGenerator<DecodedRow[]> {
  if (segment.encoding === "jsonl") yield* readJsonlRows(segment, warn);
  else if (segment.encoding === "log") yield await readLogRows(segment.path);
  else if (segment.encoding === "msgpack") yield* (await import("./msgpack-rows.ts")).readMsgpackRows(segment, warn);
  else yield* (await import("./parquet-rows.ts")).readParquetRows(segment);
}

/** Matches the beginning of a record in the jsonl format. */
const RECORD_PREFIX_PATTERN = /^\{"env":"[^"\\]*","env_version":\d+,"split":"\w+","seed":(\d+),/;
const RECORD_PREFIX_BYTES = 256;

function parseSeedOnly(line: Buffer): unknown {
  const seed = RECORD_PREFIX_PATTERN.exec(line.toString("latin1", 0, RECORD_PREFIX_BYTES))?.[1];
  return seed === undefined ? parseLine(line) : { seed: Number(seed) };
}

/** Yields the seed of each row, or undefined if it has none. Invalid rows are reported when the records are read. */
export async function* readSeeds(segment: FileSegment): AsyncGenerator<{ seed: number | undefined; offset: number }> {
  const ignoreWarning = (): void => {};
  const batches =
    segment.encoding === "jsonl"
      ? readJsonlRows(segment, ignoreWarning, parseSeedOnly)
      : readRows(segment, ignoreWarning);
  for await (const rows of batches) {
    for (const { value, offset } of rows) {
      const { seed, info } = isObject(value) ? value : {};
      // A verifiers row keeps the seed in `info`, which Arrow may have turned into JSON text.
      const rowSeed = seed ?? (typeof info === "string" ? parseObject(info) : (info as { seed?: unknown }))?.seed;
      yield { seed: typeof rowSeed === "number" ? rowSeed : undefined, offset };
    }
  }
}

export interface ReadOptions {
  env?: string;
  warn: WarningHandler;
  /**
   * Called when a run's file has the listed size but another digest, which indicates disk corruption rather than an
   * edit.
   */
  onCorruption?: WarningHandler;
  /** Also passes a model's records that have an error instead of a score to `onRecord`. */
  includesErrors?: boolean;
  /** Called between batches of records. */
  afterBatch?(): Promise<void>;
}

/**
 * Calls `onRecord` with each record of `segment`, and returns the number of records skipped for having no score. An
 * error in reading or in `onRecord` is rethrown with the record's location.
 */
export async function forEachRecord(
  segment: FileSegment,
  options: ReadOptions,
  onRecord: (record: EpisodeRecord, offset: number) => void,
): Promise<number> {
  const { env, warn, onCorruption = warn, afterBatch } = options;
  const entry =
    segment.rowIndexes || segment.byteRange || segment.shard?.digest === undefined ? undefined : segment.shard;
  if (entry && entry.bytes === segment.bytes && entry.digest !== (await computeFileDigest(segment.path))) {
    onCorruption(`${segment.path} does not match its digest; see rollmill verify`);
  }
  let [rowCount, errorCount] = [0, 0];
  for await (const rows of readRows(segment, warn)) {
    for (const { value, offset, getLocation } of rows) {
      try {
        const record = toRecord(value, env);
        if (record !== null && (options.includesErrors || !record.error)) onRecord(record, offset);
        else errorCount++;
      } catch (error) {
        throw new (error instanceof UsageError ? UsageError : RunError)(
          `${await getLocation()}: ${getErrorMessage(error)}`,
        );
      }
    }
    rowCount += rows.length;
    await afterBatch?.();
  }
  if (entry && entry.totals.rows !== rowCount)
    warn(`${segment.path} has ${rowCount} rows, not ${entry.totals.rows}; see rollmill verify`);
  return errorCount;
}
