// Selects which segments of stored results to read, so that sampling a few episodes does not read every file.
import { computeStreamId, Random } from "../core/random.ts";
import { seedAt } from "../core/seeds.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import { isSeekable, type StoredResults, toSegments } from "../store/readers/results.ts";

/** Below this many bytes per sampled episode, a full scan is fast and samples more uniformly. */
const MIN_BYTES_PER_PROBE = 1 << 20;

export function mayContainSeeds(
  { manifest }: StoredResults,
  { shard }: FileSegment,
  seeds: readonly number[],
): boolean {
  if (!shard || !manifest || shard.examples === 0) return true;
  const [firstSeed, lastSeed] = [shard.first, shard.first + shard.examples - 1].map((index) =>
    seedAt(manifest.spec.split, index),
  );
  return seeds.some((seed) => seed >= firstSeed && seed <= lastSeed);
}

/** Returns the segments that may contain any of `seeds`, or every segment if `seeds` is undefined. */
export function selectScanSegments(results: StoredResults, seeds?: readonly number[]): FileSegment[] {
  return results.files.filter((file) => !seeds || mayContainSeeds(results, file, seeds)).flatMap(toSegments);
}

/** Returns segments that contain `sampleSize` evenly distributed episodes, or null if a full scan is required. */
export function selectProbeSegments({ files }: StoredResults, sampleSize: number): FileSegment[] | null {
  // A log, or a file that the manifest does not list, has no row count.
  if (files.some(({ encoding, shard }) => encoding === "log" || shard?.totals.rows === 0)) return null;
  const usesByteOffsets = files.every(isSeekable);
  const getSize = (file: FileSegment): number => (usesByteOffsets ? file.bytes : (file.shard?.totals.rows ?? 0));
  const totalSize = files.reduce((sum, file) => sum + getSize(file), 0);
  if (totalSize < sampleSize * (usesByteOffsets ? MIN_BYTES_PER_PROBE : 1)) return null;

  const random = new Random();
  random.seed(computeStreamId("analysis probes"));
  // One offset in each of `sampleSize` equal ranges. With byte offsets, a margin prevents two from selecting the same
  // line.
  const offsets = Array.from({ length: sampleSize }, (_, index) => {
    const [start, end] = [index, index + 1].map((boundary) => Math.floor((boundary * totalSize) / sampleSize));
    return start + Math.floor((random.nextInt(2 ** 30) / 2 ** 30) * (end - start) * (usesByteOffsets ? 0.8 : 1));
  });
  let fileStart = 0;
  return files.flatMap((file) => {
    const fileOffsets = offsets
      .map((offset) => offset - fileStart)
      .filter((offset) => offset >= 0 && offset < getSize(file));
    fileStart += getSize(file);
    if (!usesByteOffsets) return fileOffsets.length > 0 ? [{ ...file, rowIndexes: fileOffsets }] : [];
    // Limits the start offset, so that every probe has a complete line after it.
    const maxStartOffset = Math.max(0, file.bytes - (file.shard?.totals.row_bytes.max ?? 0) - 2);
    return fileOffsets.map((start) => ({
      ...file,
      byteRange: { start: Math.min(start, maxStartOffset), end: file.bytes },
      rowIndexes: [0],
    }));
  });
}
