// A model run has one log file per shard. Each line is a record, or one turn of an unfinished episode.
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { parseObject } from "../../core/arguments.ts";
import type { DecodedRow } from "./file-segment.ts";
import { splitLines } from "./lines.ts";

export const LOGS_DIRECTORY = "episodes";

export function getLogPath(directory: string, shardIndex: number): string {
  return join(directory, LOGS_DIRECTORY, `part-${String(shardIndex).padStart(5, "0")}.log`);
}

/** Returns the indexes of the shards that have a log. */
export async function listLoggedShards(directory: string): Promise<number[]> {
  const names = await readdir(join(directory, LOGS_DIRECTORY)).catch(() => []);
  return names.flatMap((name) => /^part-(\d+)\.log$/.exec(name)?.[1] ?? []).map(Number);
}

export function getEpisodeKey({ seed, rollout }: { seed?: unknown; rollout?: unknown }): string {
  return `${seed}/${rollout}`;
}

/** A line that a crash truncated is skipped. Its turn or episode is requested again. */
export async function* readLogLines(path: string): AsyncGenerator<Record<string, unknown>> {
  for await (const lines of splitLines(createReadStream(path), path)) {
    for (const line of lines) {
      const value = line.length === 0 ? undefined : parseObject(line.toString());
      if (value) yield value;
    }
  }
}

/** A crash leaves only the start of a line, so an invalid line of any other shape was corrupted afterwards. */
export async function countLogLines(path: string): Promise<{ validCount: number; corruptedCount: number }> {
  const counts = { validCount: 0, corruptedCount: 0 };
  for await (const lines of splitLines(createReadStream(path), path)) {
    for (const line of lines) {
      const text = line.toString().trim();
      if (parseObject(text)) counts.validCount++;
      else if (text !== "" && !(text.startsWith('{"') && !text.endsWith("}"))) counts.corruptedCount++;
    }
  }
  return counts;
}

/** Returns the latest record of each episode, sorted by seed and rollout. */
export async function readLogRows(path: string): Promise<DecodedRow[]> {
  const records = new Map<string, Record<string, unknown>>();
  for await (const line of readLogLines(path)) if ("messages" in line) records.set(getEpisodeKey(line), line);
  return [...records.values()]
    .sort((a, b) => Number(a.seed) - Number(b.seed) || Number(a.rollout) - Number(b.rollout))
    .map((value, offset) => ({ value, offset, getLocation: async () => `${path}, seed ${value.seed}` }));
}
