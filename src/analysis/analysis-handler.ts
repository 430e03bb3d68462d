// The task handler of an analysis worker. A task either replays file segments or generates episode reports.
import type { DatasetSummary, OriginalPdfPaths } from "../core/dataset.ts";
import { EpisodeError } from "../core/errors.ts";
import { type EpisodeRecord, toNamedMetrics } from "../core/record.ts";
import { openStoredEnvironment } from "../envs/loader/user-modules.ts";
import type { TaskHandler } from "../pool/task-protocol.ts";
import { addErrors } from "../stats/totals.ts";
import type { OutputFile } from "../store/output-files.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import { forEachRecord } from "../store/readers/records.ts";
import { type Findings, FindingsAccumulator } from "./findings.ts";
import { Replayer } from "./replayer.ts";
import { type Candidate, type RankThreshold, TopK, toCandidate } from "./top-k.ts";

export interface AnalysisJob {
  env: string;
  envArgs: Readonly<Record<string, unknown>>;
  dataset?: DatasetSummary;
  originals?: OriginalPdfPaths;
  module?: string;
  seeds?: number[];
  onlyFailed: boolean;
  ranksByReward: boolean;
  /** The maximum number of episode reports to write. */
  reportCount: number;
}

export type AnalysisTask =
  { segments: FileSegment[]; threshold: RankThreshold } | { records: { record: EpisodeRecord; name: string }[] };

export interface WrittenEpisode {
  seed: number;
  rollout: number;
  reward: number;
  files: string[];
}

export interface AnalysisResult {
  findings: Findings;
  candidates: Candidate[];
  /** The members of `job.seeds` that were found. */
  seedsFound: number[];
  written: WrittenEpisode[];
  /** The files that `written` lists. The main thread writes them. */
  files: OutputFile[];
  warnings: string[];
}

export async function createHandler(job: AnalysisJob): Promise<TaskHandler<AnalysisTask, AnalysisResult>> {
  const environment = await openStoredEnvironment(job.env, job.module, job.envArgs);
  const { metrics } = environment;
  const replayer = new Replayer(environment);
  const { episode, scores } = replayer;
  const seeds = job.seeds && new Set(job.seeds);

  const rendererWarnings: string[] = [];
  const renderer = await environment.loadRenderer?.({
    originals: job.originals,
    warn: (warning) => rendererWarnings.push(warning),
  });

  async function generateEpisodeReport(
    record: EpisodeRecord,
    name: string,
    files: OutputFile[],
  ): Promise<WrittenEpisode> {
    const { env, seed, rollout, policy } = record;
    const reward = scores[0];
    const scoreFields = {
      reward,
      stored_reward: record.reward,
      metrics: toNamedMetrics(metrics, scores),
      stop_condition: replayer.getStopCondition(record),
    };
    const report = { env, seed, rollout, policy, ...scoreFields, ...episode.diagnose?.() };
    const contentsByExtension = {
      json: `${JSON.stringify(report, null, 2)}\n`,
      ...(await renderer?.createEpisodeRenderer(episode).renderFiles(`Form ${seed}, rollout ${rollout}`)),
    };
    const episodeFiles = Object.entries(contentsByExtension).map(
      ([extension, content]): OutputFile => [`${name}.${extension}`, content],
    );
    files.push(...episodeFiles);
    return { seed, rollout, reward, files: episodeFiles.map(([fileName]) => fileName) };
  }

  return async (task) => {
    const accumulator = new FindingsAccumulator(metrics);
    const topK = new TopK(job.reportCount, "threshold" in task ? task.threshold : null);
    const writtenEpisodes: WrittenEpisode[] = [];
    const files: OutputFile[] = [];
    const warnings: string[] = [];
    const seedsFound: number[] = [];
    for (const { record, name } of "records" in task ? task.records : []) {
      replayer.replayRecord(record);
      replayer.accumulateFindings(accumulator, record);
      writtenEpisodes.push(await generateEpisodeReport(record, name, files));
      warnings.push(...rendererWarnings.splice(0));
    }
    for (const segment of "segments" in task ? task.segments : []) {
      const errorCount = await forEachRecord(
        segment,
        { env: job.env, warn: (warning) => warnings.push(warning) },
        (record) => {
          if (seeds && !seeds.has(record.seed)) return;
          if (seeds) seedsFound.push(record.seed);
          try {
            replayer.replayRecord(record);
          } catch (error) {
            if (!(error instanceof EpisodeError)) throw error;
            warnings.push(`seed ${record.seed}, rollout ${record.rollout} has no score: ${error.message}`);
            return addErrors(accumulator.totals, 1);
          }
          replayer.accumulateFindings(accumulator, record);
          if (job.onlyFailed && replayer.isCleanSuccess) return;
          topK.addCandidate(toCandidate(record, job.ranksByReward ? scores[0] : 0));
        },
      );
      addErrors(accumulator.totals, errorCount);
    }
    return {
      findings: accumulator.getFindings(),
      candidates: topK.selectTop(),
      seedsFound,
      written: writtenEpisodes,
      files,
      warnings,
    };
  };
}
