// Reads one episode from a run, whether or not it has been indexed yet.
import { mayContainSeeds } from "../analysis/sampling.ts";
import type { EpisodeRecord } from "../core/record.ts";
import { getExampleIndex } from "../core/seeds.ts";
import { type FileSegment, selectRow } from "../store/readers/file-segment.ts";
import { forEachRecord } from "../store/readers/records.ts";
import { isSeekable, type StoredResults } from "../store/readers/results.ts";
import type { RunIndex } from "./index/run-index.ts";

export interface RecordKey {
  seed: number;
  rollout: number;
  /** The row's offset in a standalone file, which may contain the same seed and rollout twice. */
  at?: number;
}

type IndexSnapshot = Pick<RunIndex, "blocks" | "share">;

/** Below this many bytes, a sequential read is faster than another probe. */
const LINEAR_SCAN_BYTES = 1 << 17;

async function findInSegment(
  segment: FileSegment,
  env: string,
  isMatch: (record: EpisodeRecord) => boolean,
): Promise<EpisodeRecord | null> {
  let match: EpisodeRecord | null = null;
  await forEachRecord(segment, { env, warn: () => {}, includesErrors: true }, (record) => {
    if (isMatch(record)) match ??= record;
  });
  return match;
}

/** Finds the byte range that contains a record by binary search. A shard's rows are sorted by seed and rollout. */
async function searchByteRange(file: FileSegment, env: string, { seed, rollout }: RecordKey): Promise<FileSegment> {
  let [start, end] = [0, file.bytes];
  while (end - start > LINEAR_SCAN_BYTES) {
    const middle = Math.floor((start + end) / 2);
    const probedRecord = await findInSegment(selectRow(file, middle), env, () => true);
    if (probedRecord !== null && (probedRecord.seed - seed || probedRecord.rollout - rollout) <= 0) start = middle;
    else end = middle;
  }
  return { ...file, byteRange: { start, end } };
}

/** Rows have similar sizes, so the estimate usually contains the record and avoids about ten uncached seeks. */
function estimateByteRange(file: FileSegment, fraction: number): FileSegment {
  const middle = Math.round(file.bytes * fraction);
  return { ...file, byteRange: { start: Math.max(0, middle - LINEAR_SCAN_BYTES), end: middle + LINEAR_SCAN_BYTES } };
}

/** Yields the segments to search, cheapest first. */
async function* generateCandidateSegments(
  results: StoredResults,
  index: IndexSnapshot,
  key: RecordKey,
): AsyncGenerator<FileSegment> {
  const { files, manifest, env } = results;
  const { seed, rollout, at } = key;
  if (at !== undefined && !manifest) yield selectRow(files[0], at);
  for (const block of index.blocks) {
    if (block === null || !mayContainSeeds(results, files[block.file], [seed])) continue;
    for (let rowIndex = block.seed.indexOf(seed); rowIndex !== -1; rowIndex = block.seed.indexOf(seed, rowIndex + 1))
      if (block.rollout[rowIndex] === rollout) yield selectRow(files[block.file], block.offset[rowIndex]);
  }
  if (index.share === 1) return;
  for (const file of files.filter((file) => mayContainSeeds(results, file, [seed]))) {
    const { shard } = file;
    if (manifest && shard?.examples) {
      const { rollouts } = manifest.spec;
      // The row index, assuming that no filter removed any rows.
      const rowIndex = (getExampleIndex(seed) - shard.first) * rollouts + rollout;
      if (isSeekable(file)) {
        yield estimateByteRange(file, rowIndex / (shard.examples * rollouts));
        yield await searchByteRange(file, env, key);
        continue;
      }
      yield { ...file, rowIndexes: [rowIndex] };
    }
    yield { ...file, shard: undefined };
  }
}

export async function findRecord(
  results: StoredResults,
  index: IndexSnapshot,
  key: RecordKey,
): Promise<EpisodeRecord | null> {
  for await (const segment of generateCandidateSegments(results, index, key)) {
    const record = await findInSegment(
      segment,
      results.env,
      ({ seed, rollout }) => seed === key.seed && rollout === key.rollout,
    );
    if (record !== null) return record;
  }
  return null;
}
