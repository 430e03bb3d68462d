// The files in a run's data/ directory, whether or not its manifest lists them.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { OutputSpec } from "../core/run-spec.ts";
import { getFileExtension } from "./formats/index.ts";
import type { Manifest } from "./manifest.ts";

export interface DataFile {
  index: number;
  /** Relative to the run directory. */
  file: string;
}

export function getShardFile(index: number, output: OutputSpec): string {
  return `data/part-${String(index).padStart(5, "0")}.${getFileExtension(output)}`;
}

/** Returns the name of `file` after `gzip` or `gunzip`. */
export function toggleGzipSuffix(file: string): string {
  return file.endsWith(".gz") ? file.slice(0, -3) : `${file}.gz`;
}

export async function listDataFiles(directory: string): Promise<DataFile[]> {
  const names = await readdir(join(directory, "data")).catch(() => []);
  return names.sort().flatMap((name) => {
    const index = /^part-(\d+)\./.exec(name)?.[1];
    return index === undefined ? [] : { index: Number(index), file: `data/${name}` };
  });
}

/**
 * Returns the shard files that are not in the manifest, one per index. They occur in a copy of a crashed run that omits
 * `.journal`.
 */
export async function findUnlistedShards(directory: string, { spec, shards }: Manifest): Promise<DataFile[]> {
  const listedIndexes = new Set(shards.filter(({ file }) => file !== undefined).map(({ index }) => index));
  const unlistedByIndex = new Map<number, DataFile>();
  for (const { index, file } of await listDataFiles(directory)) {
    if (listedIndexes.has(index)) continue;
    if (file === getShardFile(index, spec.output) || !unlistedByIndex.has(index))
      unlistedByIndex.set(index, { index, file });
  }
  return [...unlistedByIndex.values()];
}
