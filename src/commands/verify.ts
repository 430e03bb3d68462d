import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../core/errors.ts";
import { countShards, getRunKind, getShard, type RunKind } from "../core/run-spec.ts";
import type { VerifyTask } from "../engine/shard/verify-file.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { openPool } from "../pool/pool.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import { summarizeTotals } from "../stats/totals.ts";
import { MANIFEST_FILE, type Manifest, readManifest, sumShardTotals } from "../store/manifest.ts";
import { getLogPath, listLoggedShards } from "../store/readers/log-lines.ts";

export interface VerifyReport {
  ok: boolean;
  files: number;
  episodes: number;
  rows: number;
  bytes: number;
  problems: string[];
  /** The recovery instructions for `problems`. They depend on whether the episodes can be regenerated. */
  advice?: string;
}

const REPEAT_ADVICE = "then repeat the command that made the run";
const ADVICE_BY_RUN_KIND: Record<RunKind, string> = {
  scripted: `Move any damaged or unlisted file out of the run directory, ${REPEAT_ADVICE}.`,
  export: `Move any damaged or unlisted file out of the run directory, ${REPEAT_ADVICE}.`,
  model: `A model's episodes cannot be generated again, so keep every file. Restore any that has changed, ${REPEAT_ADVICE}: it adds unlisted shards to the manifest.`,
  served: `Recorded episodes cannot be generated again, so keep every file. Restore any that has changed, ${REPEAT_ADVICE}: it adds unlisted shards to the manifest.`,
};

/** Returns the inconsistencies in `manifest` that can be detected without reading the shard files. */
function findManifestProblems(manifest: Manifest): string[] {
  const { spec, examples, shards, shard_count, summary, metrics } = manifest;
  const completeShards = shards.filter(({ index, first, examples: exampleCount, totals }) =>
    spec.source || spec.served
      ? true
      : isDeepStrictEqual({ index, first, examples: exampleCount }, getShard(spec, examples, index)) &&
        totals.episodes === exampleCount * spec.rollouts,
  );
  const expectedShardCount = spec.source || spec.served ? shard_count : countShards(spec, examples);
  if (completeShards.length !== expectedShardCount)
    return [`the run is unfinished: it has ${completeShards.length} of its ${expectedShardCount} shards`];
  if (!manifest.complete) return ["the run is unfinished: it was stopped before its end, or its source was incomplete"];
  // Compared as JSON, in which the mean of zero scores is null.
  const isSummaryConsistent = isDeepStrictEqual(
    JSON.parse(JSON.stringify(summarizeTotals(sumShardTotals(manifest), metrics))),
    summary,
  );
  if (summary.rows === 0) return ["the run holds no rows"];
  return isSummaryConsistent ? [] : [`the summary in ${MANIFEST_FILE} is not the sum of its shards`];
}

/** Checks that every shard exists, with the size, digest and row count that the manifest lists. */
export async function verifyRun(directory: string, workers?: number, hooks: Hooks = {}): Promise<VerifyReport> {
  const manifest = await readManifest(directory).catch((error) =>
    error.code === "ENOTDIR" ? null : Promise.reject(error),
  );
  if (manifest === null) throw new UsageError(`${directory} has no ${MANIFEST_FILE}; give a run directory`);
  const { episodes, rows } = sumShardTotals(manifest);
  const tasks = manifest.shards.flatMap(({ file, bytes = 0, digest = "", totals }): VerifyTask[] =>
    file === undefined ? [] : [{ file, bytes, digest, rows: totals.rows }],
  );
  if (manifest.joined) tasks.push({ ...manifest.joined, rows });

  const problems = findManifestProblems(manifest);
  const listedFiles = new Set(tasks.map(({ file }) => file));
  for (const name of await readdir(join(directory, "data")).catch(() => [])) {
    // `datasets` loads `data/part-*` by glob, so it would read a file that the manifest does not list.
    if (name.startsWith("part-") && !listedFiles.has(`data/${name}`))
      problems.push(`data/${name} is not in the manifest`);
  }
  const importHandler = (): Promise<typeof import("../engine/shard/verify-file.ts")> =>
    import("../engine/shard/verify-file.ts");
  const pool = await openPool<string, VerifyTask, string | null>({
    worker: "verify",
    job: directory,
    tasks: tasks.length,
    workers,
    inline: importHandler,
  });
  // A finished recording has no log, so any log contains episodes that the manifest does not count.
  for (const index of getRunKind(manifest.spec) === "served" && manifest.complete
    ? await listLoggedShards(directory)
    : [])
    problems.push(`${getLogPath(".", index)} is not in the manifest`);
  let checkedCount = 0;
  const windowOptions = { count: tasks.length, perWorker: 2, signal: hooks.signal };
  for await (const problem of runInOrder(pool, windowOptions, (index) => pool.run(() => tasks[index]))) {
    if (problem !== null) problems.push(problem);
    const completedFraction = ++checkedCount / tasks.length;
    hooks.onProgress?.({ share: completedFraction, episodes: completedFraction * episodes, steps: 0 });
  }
  const bytes = tasks.reduce((sum, task) => sum + task.bytes, 0);
  const ok = problems.length === 0;
  return {
    ok,
    files: tasks.length,
    episodes,
    rows,
    bytes,
    problems,
    ...(!ok && { advice: ADVICE_BY_RUN_KIND[getRunKind(manifest.spec)] }),
  };
}
