// Merges the directories of a run's slices into the directory that a single machine would have written.
import { constants, existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { parseArguments } from "../core/arguments.ts";
import { RunError, UsageError } from "../core/errors.ts";
import { getShard, type Shard } from "../core/run-spec.ts";
import { WORKERS_SCHEMA } from "../engine/plan/run-plan.ts";
import type { Destination, ShardResult } from "../engine/shard/shard-writer.ts";
import { executeShards, type Hooks, type Report } from "../engine/shard-scheduler.ts";
import {
  hasExpectedFileSize,
  isMoreComplete,
  MANIFEST_FILE,
  type Manifest,
  readManifest,
  type ShardEntry,
} from "../store/manifest.ts";
import { listOriginals } from "../store/originals.ts";
import { computeFileDigest } from "../store/readers/digest.ts";
import type { WarningHandler } from "../store/readers/file-segment.ts";
import { getLogPath } from "../store/readers/log-lines.ts";
import { findFirstDifference } from "../store/run-directory/compatibility.ts";
import { preserveFile } from "../store/run-directory/replaced-files.ts";
import type { RunDirectory } from "../store/run-directory/run-directory.ts";
import { verifyRun } from "./verify.ts";

export interface MergeOptions {
  from: string[];
  /** The default is the only directory in `from`. It may be any directory in `from`. */
  out?: string;
  workers?: number;
}

export interface MergeReport extends Report {
  env: string;
}

interface SourceRun {
  directory: string;
  manifest: Manifest;
}

interface ShardLocation {
  directory: string;
  entry: ShardEntry;
}

const OPTIONS_SCHEMA = v.strictObject({
  from: v.pipe(v.array(v.string("a path"), "an array of paths"), v.nonEmpty("at least one path")),
  out: v.optional(v.string("a path")),
  workers: WORKERS_SCHEMA,
});

async function readSources(directories: readonly string[]): Promise<SourceRun[]> {
  const sources: SourceRun[] = [];
  for (const directory of directories) {
    const manifest = existsSync(join(directory, MANIFEST_FILE)) ? await readManifest(directory) : null;
    if (manifest === null)
      throw new UsageError(`${directory} has no ${MANIFEST_FILE}; give the directories that --shard wrote`);
    if (manifest.spec.source || manifest.spec.served)
      throw new UsageError(`${directory} was not written by run or eval`);
    const getSettings = ({ spec, examples }: Manifest): object => ({ ...spec, examples });
    const difference = sources[0] ? findFirstDifference(getSettings(sources[0].manifest), getSettings(manifest)) : null;
    if (difference !== null)
      throw new UsageError(`${directory} belongs to a different run than ${sources[0].directory} (${difference})`);
    sources.push({ directory, manifest });
  }
  return sources;
}

/** Returns the location of each shard by index. Throws if any shard is missing. */
async function findShards(sources: readonly SourceRun[]): Promise<Map<number, ShardLocation>> {
  const { spec, examples, shard_count } = sources[0].manifest;
  const locations = new Map<number, ShardLocation>();
  for (const { directory, manifest } of sources) {
    for (const entry of manifest.shards) {
      if (
        entry.examples !== getShard(spec, examples, entry.index).examples ||
        !(await hasExpectedFileSize(directory, entry))
      )
        continue;
      const existingLocation = locations.get(entry.index);
      if (existingLocation && !spec.model && existingLocation.entry.digest !== entry.digest)
        throw new RunError(
          `shard ${entry.index} differs between ${existingLocation.directory} and ${directory}; they were not written by the same code`,
        );
      if (!existingLocation || isMoreComplete(entry, existingLocation.entry))
        locations.set(entry.index, { directory, entry });
    }
  }
  const missingIndexes = [...Array(shard_count).keys()].filter((index) => !locations.has(index));
  if (missingIndexes.length === 0) return locations;
  throw new RunError(
    `${missingIndexes.length} of the ${shard_count} shards are missing or truncated, from ${missingIndexes.slice(0, 5).join(", ")} on; ` +
      "shard S belongs to slice S modulo N, so add that slice's directory, or run it again, which also lists a file that was copied without its journal",
  );
}

async function copyShard(
  { directory, entry }: ShardLocation,
  destination: Destination,
  outputDirectory: RunDirectory,
  warn: WarningHandler,
): Promise<ShardResult> {
  const { file, bytes = 0, digest = "", totals, index } = entry;
  const { path } = destination as { path: string };
  if (file !== undefined) {
    await copyFile(join(directory, file), path, constants.COPYFILE_FICLONE);
    if ((await computeFileDigest(path)) !== digest)
      throw new RunError(
        `${join(directory, file)} does not match its digest; restore it, or move it out of ${directory} and run its slice again`,
      );
  }
  // The output directory may contain other episodes of this shard, which a model produced separately.
  const previousEntry = outputDirectory.getEntry(index);
  if (totals.model && previousEntry?.file)
    await preserveFile(
      outputDirectory.path,
      { path: join(outputDirectory.path, previousEntry.file), tempPath: file && path },
      warn,
    );
  // A model's log contains the episodes that a filter or a training format excluded, and the retries of failed
  // episodes.
  const keepsLog = existsSync(getLogPath(directory, index));
  const outputLogPath = getLogPath(outputDirectory.path, index);
  if (keepsLog) {
    await outputDirectory.writeFile(getLogPath(".", index), async (tempPath) => {
      await copyFile(getLogPath(directory, index), tempPath, constants.COPYFILE_FICLONE);
      await preserveFile(outputDirectory.path, { path: outputLogPath, tempPath }, warn);
    });
  } else {
    await preserveFile(outputDirectory.path, { path: outputLogPath }, warn);
  }
  return { totals, written: file === undefined ? null : { bytes, digest }, keepsLog };
}

/** Merges the slice directories `options.from` into `options.out` without modifying them. It resumes as `run` does. */
export async function merge(options: MergeOptions, hooks: Hooks = {}): Promise<MergeReport> {
  const startedAt = performance.now();
  const {
    from,
    out = from.length === 1 ? from[0] : undefined,
    workers,
  } = parseArguments("options", OPTIONS_SCHEMA, options);
  if (out === undefined) throw new UsageError("--out DIR is required to merge several directories");
  const sources = await readSources(from);
  const locations = await findShards(sources);
  const { spec, examples, shard_count, metrics, clean_success, tools } = sources[0].manifest;
  const getLocation = (index: number): ShardLocation => locations.get(index) as ShardLocation;
  const report = await executeShards<{ shard: Shard; destination: Destination }>(
    {
      layout: {
        spec,
        metadata: { metrics, clean_success, tools },
        examples,
        originals: Object.assign({}, ...(await Promise.all(from.map(listOriginals)))),
        shardCount: shard_count,
        getShard: (index) => getShard(spec, examples, index),
      },
      out,
      startedAt,
      openPool: async (_, directory) => ({
        workers: 1,
        async run(createTask) {
          const { shard, destination } = createTask();
          return copyShard(getLocation(shard.index), destination, directory as RunDirectory, (warning) =>
            hooks.onWarning?.(warning),
          );
        },
        close: async () => {},
      }),
      // Only `eval` retries failed episodes. A shard is copied only if a source has a more complete version.
      isFinal: (storedEntry) => !isMoreComplete(getLocation(storedEntry.index).entry, storedEntry),
      createTask: (shard, destination) => ({ shard, destination }),
    },
    hooks,
  );
  const { problems } = await verifyRun(out, workers, hooks);
  if (problems.length > 0) throw new RunError(`${out} failed verification: ${problems.slice(0, 3).join("; ")}`);
  return { env: spec.env, ...report };
}
