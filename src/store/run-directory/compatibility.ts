// Checks whether a request may resume the run that is stored in a directory.
import { isObject } from "../../core/arguments.ts";
import { UsageError } from "../../core/errors.ts";
import { getRunKind, type RunSpec, type Shard } from "../../core/run-spec.ts";
import { findUnlistedShards, listDataFiles } from "../data-files.ts";
import { type Manifest, readManifest } from "../manifest.ts";
import { listLoggedShards } from "../readers/log-lines.ts";
import { hasAttempts } from "./attempt-logs.ts";

/** Describes the first setting that differs, or returns null. */
export function findFirstDifference(stored: unknown, requested: unknown, path: string = ""): string | null {
  const areEqualLengthArrays = Array.isArray(stored) && Array.isArray(requested) && stored.length === requested.length;
  if (!areEqualLengthArrays && !(isObject(stored) && isObject(requested))) {
    const [storedText, requestedText] = [stored, requested].map((value) => JSON.stringify(value) ?? "not set");
    return storedText === requestedText ? null : `${path} is ${storedText} there and ${requestedText} here`;
  }
  const [storedMembers, requestedMembers] = [stored, requested] as Record<string, unknown>[];
  for (const key of new Set([...Object.keys(storedMembers), ...Object.keys(requestedMembers)])) {
    const difference = findFirstDifference(
      storedMembers[key],
      requestedMembers[key],
      path === "" ? key : `${path}.${key}`,
    );
    if (difference !== null) return difference;
  }
  return null;
}

/** A user's environment may have been stored with another `shardExamples`. Such a run keeps its shard size. */
export async function adoptStoredShardSize(directory: string | undefined, spec: RunSpec): Promise<void> {
  if (directory === undefined || !spec.env_module) return;
  const storedSpec = (await readManifest(directory).catch(() => null))?.spec;
  if (storedSpec && findFirstDifference(storedSpec, { ...spec, shard_examples: storedSpec.shard_examples }) === null)
    spec.shard_examples = storedSpec.shard_examples;
}

/**
 * Returns whether the request resumes or extends the stored run. Otherwise throws, unless the stored run has no data.
 */
export async function checkResumable(
  directory: string,
  storedManifest: Manifest,
  spec: RunSpec,
  lastShard: Shard,
): Promise<boolean> {
  const hasLogs = (await listLoggedShards(directory)).length > 0 || (await hasAttempts(directory));
  const hasUnlistedShards = (await findUnlistedShards(directory, storedManifest)).length > 0;
  const hasData =
    hasLogs ||
    (await listDataFiles(directory)).length > 0 ||
    storedManifest.shards.some(({ file }) => file !== undefined);
  const difference = findFirstDifference(storedManifest.spec, spec);
  const exceedsRequest =
    ((hasLogs || hasUnlistedShards) && storedManifest.examples > lastShard.first - spec.start + lastShard.examples) ||
    storedManifest.shards.some(
      ({ index, examples }) => index > lastShard.index || (index === lastShard.index && examples > lastShard.examples),
    );
  // A recording has no planned size.
  if (difference === null && (!exceedsRequest || getRunKind(spec) === "served")) return true;
  if (!hasData) return false;
  if (difference !== null)
    throw new UsageError(`${directory} holds a different run (${difference}); choose another --out`);
  if (spec.source)
    throw new UsageError(
      `${directory} holds an export with more shards than ${spec.source.name} has; choose another --out`,
    );
  throw new UsageError(
    `${directory} holds a larger run; use -n ${storedManifest.examples} or more, or choose another --out`,
  );
}
