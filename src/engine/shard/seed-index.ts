// Rollouts are compared by task. In a recording or a single file, the rows of one seed need not be adjacent, so they
// are indexed first.

import type { TaskHandler } from "../../pool/task-protocol.ts";
import type { FileSegment } from "../../store/readers/file-segment.ts";
import { readSeeds } from "../../store/readers/records.ts";
import { isSeekable } from "../../store/readers/results.ts";

/** Adjacent rows of one seed. The offsets are values of `DecodedRow.offset`. */
export interface SeedRun {
  seed: number;
  firstRow: number;
  rowCount: number;
  firstOffset: number;
  lastOffset: number;
}

/** The seeds whose rows are not all adjacent, for one segment of an export. */
export interface ScatteredSeeds {
  /** The scattered seeds that occur in the segment. They are skipped while it is streamed. */
  skippedSeeds: number[];
  /**
   * The scattered seeds that occur in no earlier segment, with the segments that select all their rows. Each batch fits
   * in memory.
   */
  batches: { seeds: number[]; segments: FileSegment[] }[];
  /** The positions of the segments that the batches read. */
  sourcePositions: number[];
}

const MAX_BATCH_ROWS = 4096;

export async function createHandler(): Promise<TaskHandler<FileSegment, SeedRun[]>> {
  return async (segment) => {
    const runs: SeedRun[] = [];
    let rowIndex = 0;
    for await (const { seed, offset } of readSeeds(segment)) {
      const run = runs.at(-1);
      if (run && run.seed === seed) Object.assign(run, { rowCount: rowIndex + 1 - run.firstRow, lastOffset: offset });
      else if (seed !== undefined)
        runs.push({ seed, firstRow: rowIndex, rowCount: 1, firstOffset: offset, lastOffset: offset });
      rowIndex++;
    }
    return runs;
  };
}

function listRowIndexes(firstRow: number, rowCount: number): number[] {
  return Array.from({ length: rowCount }, (_, index) => firstRow + index);
}

function selectRows(segment: FileSegment, runs: readonly SeedRun[]): FileSegment[] {
  // A log may grow, which changes its row indexes. Its reader filters by seed.
  if (segment.encoding === "log") return [segment];
  if (!isSeekable(segment))
    return [
      {
        ...segment,
        rowIndexes: runs.flatMap((run) => listRowIndexes(run.firstRow, run.rowCount)).sort((a, b) => a - b),
      },
    ];
  return runs.map(({ rowCount, firstOffset, lastOffset }) => ({
    ...segment,
    byteRange: { start: firstOffset, end: lastOffset + 1 },
    rowIndexes: listRowIndexes(0, rowCount),
  }));
}

interface LocatedRun {
  position: number;
  run: SeedRun;
}

/** Assigns each scattered seed to the first segment that contains it. Returns a lookup by segment position. */
export function planScatteredSeeds(
  segments: readonly FileSegment[],
  runsBySegment: readonly SeedRun[][],
): (position: number) => ScatteredSeeds {
  const sortedSeeds = Float64Array.from(runsBySegment.flat(), ({ seed }) => seed).sort();
  const runsBySeed = new Map<number, LocatedRun[]>();
  for (const [index, seed] of sortedSeeds.entries()) if (seed === sortedSeeds[index + 1]) runsBySeed.set(seed, []);
  for (const [position, runs] of runsBySegment.entries())
    for (const run of runs) runsBySeed.get(run.seed)?.push({ position, run });

  return (position) => {
    const skippedSeeds = [...new Set(runsBySegment[position].map(({ seed }) => seed))].filter((seed) =>
      runsBySeed.has(seed),
    );
    const runsByBatch: LocatedRun[][] = [];
    let rowCount = MAX_BATCH_ROWS;
    for (const seed of skippedSeeds) {
      const locatedRuns = runsBySeed.get(seed) as LocatedRun[];
      if (locatedRuns[0].position !== position) continue;
      if (rowCount >= MAX_BATCH_ROWS) {
        runsByBatch.push([]);
        rowCount = 0;
      }
      for (const item of locatedRuns) {
        runsByBatch[runsByBatch.length - 1].push(item);
        rowCount += item.run.rowCount;
      }
    }
    const batches = runsByBatch.map((locatedRuns) => ({
      seeds: [...new Set(locatedRuns.map(({ run }) => run.seed))],
      segments: [...Map.groupBy(locatedRuns, (item) => item.position)]
        .sort(([a], [b]) => a - b)
        .flatMap(([sourcePosition, items]) =>
          selectRows(
            segments[sourcePosition],
            items.map(({ run }) => run),
          ),
        ),
    }));
    return { skippedSeeds, batches, sourcePositions: [...new Set(runsByBatch.flat().map((item) => item.position))] };
  };
}
