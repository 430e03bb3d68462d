import * as v from "valibot";
import { parseArguments } from "../core/arguments.ts";
import { h64ToString } from "../core/hash.ts";
import { SHARD_EPISODES } from "../core/limits.ts";
import type { EnvironmentMetadata, FormatName, RunSpec, Shard } from "../core/run-spec.ts";
import { getSplit } from "../core/seeds.ts";
import {
  checkHoldout,
  checkOutput,
  comparesRollouts,
  OUTPUT_OPTION_SCHEMAS,
  type OutputOptions,
  planOutput,
  rejectsEvalEpisodes,
} from "../engine/plan/output-plan.ts";
import { getEnvironmentMetadata, WORKERS_SCHEMA, type WorkerJob } from "../engine/plan/run-plan.ts";
import type { ExportTask } from "../engine/shard/export-shard.ts";
import { planScatteredSeeds, type SeedRun } from "../engine/shard/seed-index.ts";
import { executeShards, type Hooks, type Report } from "../engine/shard-scheduler.ts";
import { isDatasetTask } from "../envs/loader/registry.ts";
import { openStoredEnvironment } from "../envs/loader/user-modules.ts";
import { openPool } from "../pool/pool.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import type { ShardEntry } from "../store/manifest.ts";
import { computeFileDigest } from "../store/readers/digest.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import {
  isFilteredSubset,
  openResults,
  readFirstRecord,
  type StoredResults,
  toSegments,
} from "../store/readers/results.ts";

export interface ExportOptions extends OutputOptions {
  /** A run directory or a results file. */
  from: string;
  out: string;
  /** The module of a user's environment. It is required only when `from` is a single file. */
  env?: string;
  workers?: number;
}

export interface ExportReport extends Report {
  env: string;
  format: FormatName;
}

const OPTIONS_SCHEMA = v.strictObject({
  from: v.string("a path"),
  out: v.string("a path"),
  env: v.optional(v.string("a path")),
  workers: WORKERS_SCHEMA,
  ...OUTPUT_OPTION_SCHEMAS,
});

/** A single file has no manifest, so its spec is inferred from its first record. */
async function inferSpec(results: StoredResults): Promise<Omit<RunSpec, "output">> {
  const { seed, policy, usage, task } = await readFirstRecord(results.files[0]);
  return {
    env: results.env,
    env_version: results.envVersion,
    env_args: {},
    // The file does not record whether a holdout was used.
    ...(isDatasetTask(results.env, task) && { dataset: { name: results.name, dropped: {}, shared_splits: true } }),
    policies: [{ name: policy, weight: 1, args: {} }],
    ...(usage && { model: { sampling: {} } }),
    split: getSplit(seed),
    start: 0,
    rollouts: 1,
    shard_examples: SHARD_EPISODES,
  };
}

async function inferMetadata({ env, files }: StoredResults, modulePath?: string): Promise<EnvironmentMetadata> {
  const environment = await openStoredEnvironment(env, modulePath, {});
  const tools = environment.chat.toolsOfTask?.((await readFirstRecord(files[0])).task);
  return { ...getEnvironmentMetadata(environment), ...(tools && { tools }) };
}

async function indexSeeds(
  segments: FileSegment[],
  workers: number | undefined,
  { signal }: Hooks,
): Promise<SeedRun[][]> {
  const importHandler = (): Promise<typeof import("../engine/shard/seed-index.ts")> =>
    import("../engine/shard/seed-index.ts");
  const pool = await openPool<null, FileSegment, SeedRun[]>({
    worker: "index-seeds",
    job: null,
    tasks: segments.length,
    workers,
    inline: importHandler,
  });
  const windowOptions = { count: segments.length, perWorker: 2, signal };
  return Array.fromAsync(runInOrder(pool, windowOptions, (position) => pool.run(() => segments[position])));
}

/** Writes stored episodes in another format or through filters. It resumes as `run` does. */
export async function exportRun(options: ExportOptions, hooks: Hooks = {}): Promise<ExportReport> {
  const startedAt = performance.now();
  const { from, out, env, workers } = parseArguments("options", OPTIONS_SCHEMA, options);
  const results = await openResults(from, (warning) => hooks.onWarning?.(warning));
  const { manifest, name, files } = results;
  // The digest covers only the spec, so an export can be extended after its source run is.
  const digest = manifest ? h64ToString(JSON.stringify(manifest.spec)) : await computeFileDigest(files[0].path);
  const { metrics, clean_success, tools }: EnvironmentMetadata = manifest ?? (await inferMetadata(results, env));
  const metadata = { metrics, clean_success, tools };
  const output = planOutput(options, metadata);
  const source = { name, digest, ...(isFilteredSubset(results) && { selected: true }) };
  const spec: RunSpec = { ...(manifest?.spec ?? (await inferSpec(results))), output, source };
  const segments = files.flatMap(toSegments);
  // The seeds of a recording or a single file are arbitrary: they may belong to both splits, in any order.
  const isPlanned = manifest !== null && !spec.served;
  const runsBySegment = !isPlanned && comparesRollouts(output) ? await indexSeeds(segments, workers, hooks) : undefined;
  const hasTrainSeeds = runsBySegment?.some((runs) => runs.some(({ seed }) => getSplit(seed) === "train"));
  if (hasTrainSeeds) spec.split = "train";
  checkOutput(output, {
    split: hasTrainSeeds === false ? "eval" : spec.split,
    rollouts: isPlanned ? spec.rollouts : Number.POSITIVE_INFINITY,
  });
  if (rejectsEvalEpisodes(output)) checkHoldout(spec);

  const getScatteredSeeds = runsBySegment && planScatteredSeeds(segments, runsBySegment);
  const describeSource = ({ shard, bytes }: FileSegment): string => `${shard?.digest ?? "a log"}, ${bytes} bytes`;
  // Each shard keeps the index of its source shard, which is stable when missing source shards are added.
  const shards = segments.map((segment, position): Shard => {
    if (!segment.shard)
      return {
        index: position,
        first: 0,
        examples: 0,
        ...(getScatteredSeeds && { source: "a byte range, regrouped" }),
      };
    const { index, first, examples } = segment.shard;
    const { skippedSeeds = [], sourcePositions = [] } = getScatteredSeeds?.(position) ?? {};
    const regroupingInputs = [
      skippedSeeds,
      sourcePositions.map((sourcePosition) => describeSource(segments[sourcePosition])),
    ];
    const suffix = skippedSeeds.length > 0 ? `, regrouped as ${h64ToString(JSON.stringify(regroupingInputs))}` : "";
    return { index, first, examples, source: describeSource(segment) + suffix };
  });
  const positions = new Map(shards.map(({ index }, position) => [index, position]));
  function isTruncated({ index, totals }: ShardEntry): boolean {
    const position = positions.get(index) as number;
    const rowCount = runsBySegment?.[position].reduce((sum, run) => sum + run.rowCount, 0) ?? totals.episodes;
    return rowCount < (segments[position].shard?.totals.rows ?? 0);
  }
  const job: WorkerJob = { spec, metadata, modulePaths: {} };
  const report = await executeShards<ExportTask>(
    {
      layout: {
        spec,
        metadata,
        examples: manifest?.examples ?? 0,
        originals: results.originals,
        shardCount: segments.length,
        getShard: (position) => shards[position],
        isPartial: manifest?.complete === false,
        isTruncated,
      },
      out,
      startedAt,
      openPool: (taskCount) =>
        openPool({
          worker: "export",
          job,
          tasks: taskCount,
          workers,
          inline: () => import("../engine/shard/export-shard.ts"),
        }),
      createTask({ index }, destination) {
        const position = positions.get(index) as number;
        return { segment: segments[position], scattered: getScatteredSeeds?.(position), destination };
      },
    },
    hooks,
  );
  return { env: spec.env, format: output.format, ...report };
}
