// The task handler of a `compare` worker: sums the stored scores of each seed.

import { isObject } from "../core/arguments.ts";
import { h64ToString } from "../core/hash.ts";
import type { TaskHandler } from "../pool/task-protocol.ts";
import { addCounts, type Counts } from "../stats/counts.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import { forEachRecord } from "../store/readers/records.ts";

export interface SeedScores {
  seed: number;
  /** The digest of the task. */
  taskDigest: string;
  rolloutCount: number;
  /** The sums of the reward and of each metric over the rollouts. */
  sums: Counts;
}

export interface SegmentScores {
  seeds: SeedScores[];
  errorCount: number;
  warnings: string[];
}

/** Other tools reorder keys when they save a file. */
function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sortKeys(value[key])]),
  );
}

export async function createHandler(env: string): Promise<TaskHandler<FileSegment, SegmentScores>> {
  return async (segment) => {
    const seeds: SeedScores[] = [];
    const warnings: string[] = [];
    const errorCount = await forEachRecord(segment, { env, warn: (warning) => warnings.push(warning) }, (record) => {
      const { seed, reward, metrics, task } = record;
      if (seeds.at(-1)?.seed !== seed)
        seeds.push({ seed, taskDigest: h64ToString(JSON.stringify(sortKeys(task))), rolloutCount: 0, sums: {} });
      const currentScores = seeds[seeds.length - 1];
      currentScores.rolloutCount++;
      addCounts(currentScores.sums, { reward, ...metrics });
    });
    return { seeds, errorCount, warnings };
  };
}
