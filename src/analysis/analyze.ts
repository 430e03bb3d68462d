import { resolve } from "node:path";
import type { DatasetSummary } from "../core/dataset.ts";
import { RunError, UsageError } from "../core/errors.ts";
import { MAX_RENDERED_EPISODES } from "../core/limits.ts";
import type { EpisodeRecord } from "../core/record.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { openStoredEnvironment } from "../envs/loader/user-modules.ts";
import { openPool, type Pool } from "../pool/pool.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import { addCounts, type Counts, incrementCount } from "../stats/counts.ts";
import { summarizeTotals } from "../stats/totals.ts";
import { createOutputDirectory } from "../store/directories.ts";
import { sumShardTotals } from "../store/manifest.ts";
import { type OutputFile, type OutputTarget, writeOutputFiles } from "../store/output-files.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import { openResults } from "../store/readers/results.ts";
import type { AnalysisJob, AnalysisResult, AnalysisTask, WrittenEpisode } from "./analysis-handler.ts";
import { type Breakdown, FindingsAccumulator } from "./findings.ts";
import { selectProbeSegments, selectScanSegments } from "./sampling.ts";
import { TopK } from "./top-k.ts";

export interface AnalyzeOptions {
  outputDir: string;
  sample?: number;
  worst?: number;
  seeds?: number[];
  failed?: boolean;
  /** The path of a user's environment module. */
  env?: string;
  /** Templates that locate the PDFs of imported forms, if the run directory does not contain them. */
  templates?: string[];
  workers?: number;
}

export interface AnalysisReport {
  env: string;
  /** Present if the run's manifest names a dataset. */
  dataset?: DatasetSummary;
  /** The run's total episode count, or null without a manifest. */
  stored_episodes: number | null;
  /** The number of episodes that the statistics below cover. */
  episodes: number;
  /** The number of those episodes that have an error instead of a score. Means exclude them. */
  errors: number;
  failed: number;
  /** The number of episodes whose stored reward differs from the replayed reward. */
  rescored: number;
  reward: number;
  metrics: Record<string, number>;
  stop_conditions: Counts;
  by_cause: Counts;
  by_field: Record<string, Breakdown>;
  by_template: Record<string, Breakdown>;
  written: WrittenEpisode[];
}

type AnalysisPool = Pool<AnalysisTask, AnalysisResult>;

export const REPORT_FILE_NAME = "analysis.json";
const DEFAULT_SAMPLE_SIZE = 10;
const REPORTS_PER_TASK = 4;

function splitIntoBatches<T>(items: readonly T[], batchSize: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / batchSize) }, (_, index) =>
    items.slice(index * batchSize, (index + 1) * batchSize),
  );
}

function openAnalysisPool(job: AnalysisJob, taskCount: number, workers?: number): Promise<AnalysisPool> {
  return openPool({
    worker: "analyze",
    job,
    tasks: taskCount,
    workers,
    inline: job.module ? undefined : () => import("./analysis-handler.ts"),
  });
}

function assignFileNames(records: readonly EpisodeRecord[]): { record: EpisodeRecord; name: string }[] {
  const nameCounts: Counts = {};
  return records.map((record) => {
    // A file that concatenates several runs may contain the same seed and rollout twice.
    const name = `seed-${record.seed}-rollout-${record.rollout}`;
    incrementCount(nameCounts, name);
    return { record, name: nameCounts[name] === 1 ? name : `${name}-${nameCounts[name]}` };
  });
}

function createReport(
  job: AnalysisJob,
  accumulator: FindingsAccumulator,
  metrics: readonly string[],
  storedEpisodeCount: number | null,
  writtenEpisodes: WrittenEpisode[],
): AnalysisReport {
  const { totals, failed, rescored, byField, byTemplate } = accumulator.getFindings();
  const { episodes, errors, reward, metrics: means, stop_conditions } = summarizeTotals(totals, metrics);
  const by_cause: Counts = {};
  for (const [, { causes }] of byTemplate) addCounts(by_cause, causes);
  const breakdowns = { by_cause, by_field: Object.fromEntries(byField), by_template: Object.fromEntries(byTemplate) };
  return {
    env: job.env,
    ...(job.dataset && { dataset: job.dataset }),
    stored_episodes: storedEpisodeCount,
    episodes,
    errors,
    failed,
    rescored,
    reward,
    metrics: means,
    stop_conditions,
    ...breakdowns,
    written: writtenEpisodes,
  };
}

interface WriteOptions {
  output: Pick<OutputTarget, "directory" | "flag">;
  pool?: AnalysisPool;
  workers?: number;
  scanFindings?: FindingsAccumulator;
  storedEpisodeCount?: number | null;
}

/**
 * Writes a report for each of `records`, then the summary report. The summary covers `scanFindings`, or `records` if
 * that is undefined.
 */
export async function writeAnalysis(
  job: AnalysisJob,
  records: readonly EpisodeRecord[],
  { output, pool, workers, scanFindings, storedEpisodeCount = null }: WriteOptions,
  hooks: Hooks,
): Promise<AnalysisReport> {
  const { metrics } = await openStoredEnvironment(job.env, job.module, job.envArgs);
  const batches = splitIntoBatches(assignFileNames(records), REPORTS_PER_TASK);
  const recordFindings = new FindingsAccumulator(metrics);
  const writtenEpisodes: WrittenEpisode[] = [];
  // A set, because every worker warns about the same missing PDFs.
  const warnings = new Set<string>();
  const getReport = (): AnalysisReport =>
    createReport(job, scanFindings ?? recordFindings, metrics, storedEpisodeCount, writtenEpisodes);

  async function* generateFiles(): AsyncGenerator<OutputFile> {
    const reportPool = pool ?? (await openAnalysisPool(job, batches.length, workers));
    const schedule = { count: batches.length, perWorker: 2, signal: hooks.signal };
    for await (const result of runInOrder(reportPool, schedule, (index) =>
      reportPool.run(() => ({ records: batches[index] })),
    )) {
      recordFindings.addFindings(result.findings);
      writtenEpisodes.push(...result.written);
      for (const warning of result.warnings) warnings.add(warning);
      yield* result.files;
    }
    yield [REPORT_FILE_NAME, `${JSON.stringify(getReport(), null, 2)}\n`];
  }

  // Stale episode reports are removed, or they would appear to belong to this analysis.
  await writeOutputFiles({ ...output, command: "analyze", removesStaleFiles: true }, generateFiles());
  for (const warning of warnings) hooks.onWarning?.(warning);
  return getReport();
}

async function scanSegments(
  pool: AnalysisPool,
  batches: FileSegment[][],
  accumulator: FindingsAccumulator,
  topK: TopK,
  hooks: Hooks,
): Promise<Set<number>> {
  const schedule = { count: batches.length, perWorker: 2, signal: hooks.signal, keepsPool: true };
  const seedsFound = new Set<number>();
  let completedCount = 0;
  for await (const result of runInOrder(pool, schedule, (index) =>
    pool.run(() => ({ segments: batches[index], threshold: topK.threshold })),
  )) {
    accumulator.addFindings(result.findings);
    for (const seed of result.seedsFound) seedsFound.add(seed);
    for (const candidate of result.candidates) topK.addCandidate(candidate);
    for (const warning of result.warnings) hooks.onWarning?.(warning);
    hooks.onProgress?.({
      share: ++completedCount / batches.length,
      episodes: accumulator.totals.episodes,
      steps: accumulator.totals.steps,
    });
  }
  return seedsFound;
}

/** Replays and rescores stored episodes, aggregates their failure causes, and writes reports for a sample. */
export async function analyze(path: string, options: AnalyzeOptions, hooks: Hooks = {}): Promise<AnalysisReport> {
  const { sample, worst, seeds, failed = false, outputDir, templates } = options;
  if (sample !== undefined && worst !== undefined) throw new UsageError("pass either --sample or --worst, not both");
  const logWarning = (warning: string): void => hooks.onWarning?.(warning);
  const results = await openResults(path, logWarning);
  const envArgs = results.manifest?.spec.env_args ?? {};
  const modulePath = options.env && resolve(options.env);
  const environment = await openStoredEnvironment(results.env, modulePath, envArgs);
  const { metrics } = environment;
  // The templates are read once, here, so that an invalid one fails before any output is written.
  const renderer =
    templates && (await environment.loadRenderer?.({ originals: results.originals, templates, warn: logWarning }));
  const job: AnalysisJob = {
    env: results.env,
    envArgs,
    dataset: results.manifest?.spec.dataset,
    originals: renderer?.originals ?? results.originals,
    module: modulePath,
    seeds,
    onlyFailed: failed,
    ranksByReward: worst !== undefined,
    reportCount: sample ?? worst ?? (seeds ? MAX_RENDERED_EPISODES : DEFAULT_SAMPLE_SIZE),
  };
  const output = { directory: outputDir, flag: "--output-dir" };
  await createOutputDirectory(output.flag, output.directory);

  // The statistics of a plain sample cover only the sampled episodes, so the others need not be read.
  const isPlainSample = sample !== undefined && sample > 0 && !seeds && !failed;
  const probeSegments = isPlainSample ? selectProbeSegments(results, sample) : null;
  const batches = probeSegments
    ? splitIntoBatches(probeSegments, probeSegments[0].byteRange ? 16 : 1)
    : splitIntoBatches(selectScanSegments(results, seeds), 1);
  const pool = await openAnalysisPool(
    job,
    Math.max(batches.length, Math.ceil(Math.min(job.reportCount, seeds?.length ?? job.reportCount) / REPORTS_PER_TASK)),
    options.workers,
  );
  try {
    const accumulator = new FindingsAccumulator(metrics);
    const topK = new TopK(job.reportCount);
    const seedsFound = await scanSegments(pool, batches, accumulator, topK, hooks);
    const records = topK.selectTop().map(({ record }) => record);
    if (worst === undefined) records.sort((a, b) => a.seed - b.seed || a.rollout - b.rollout);
    const missingSeeds = (seeds ?? []).filter((seed) => !seedsFound.has(seed));
    if (seeds && seedsFound.size === 0) throw new RunError(`${path} contains no episode of those seeds`);
    if (missingSeeds.length > 0)
      hooks.onWarning?.(`${path} contains no episode of seed ${missingSeeds.slice(0, 10).join(", ")}`);
    const storedEpisodeCount =
      results.manifest && sumShardTotals(results.manifest)[results.files[0].encoding === "log" ? "episodes" : "rows"];
    return await writeAnalysis(
      job,
      records,
      { output, pool, scanFindings: isPlainSample ? undefined : accumulator, storedEpisodeCount },
      hooks,
    );
  } finally {
    await pool.close();
  }
}
