// Times one case of `rollmill bench`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunReport } from "../commands/run.ts";
import { type RunOptions, run } from "../commands/run.ts";
import type { Environment } from "../core/environment.ts";
import { SHARD_EPISODES } from "../core/limits.ts";
import type { FormatName } from "../core/run-spec.ts";

type OutputMode = "scores" | FormatName;

/** Limits the disk usage of a long benchmark. */
const MAX_OUTPUT_BYTES = 4e9;
/** A shard slower than this already shows the steady-state rate, so the multi-shard trial is skipped. */
const SLOW_SHARD_SECONDS = 0.5;

async function runOnce(options: RunOptions, output: OutputMode): Promise<RunReport> {
  if (output === "scores") return run(options);
  const outputDirectory = await mkdtemp(join(tmpdir(), "rollmill-bench-"));
  // Disables filtering, so that the result measures the format and not the policy's success rate.
  return run({
    ...options,
    out: outputDirectory,
    format: output,
    keepFailures: true,
    keepMistakes: true,
    allowEval: true,
  }).finally(() => rm(outputDirectory, { recursive: true }));
}

/**
 * Times a complete run, including start-up, whose size is calibrated by a short trial. A small dataset is repeated with
 * more rollouts.
 */
export async function runBenchmarkCase(
  options: RunOptions & { workers: number },
  output: OutputMode,
  seconds: number,
  { dataset, shardExamples = SHARD_EPISODES }: Environment,
): Promise<RunReport> {
  const rowCount = dataset?.sizes?.train ?? Number.POSITIVE_INFINITY;
  const runEpisodes = (episodeCount: number): Promise<RunReport> => {
    const rollouts = Math.min(Math.ceil(episodeCount / rowCount), SHARD_EPISODES);
    return runOnce({ ...options, ...(episodeCount > rowCount ? { rollouts } : { examples: episodeCount }) }, output);
  };
  const episodesPerRound = shardExamples * options.workers;
  const firstReport = await runEpisodes(episodesPerRound);
  const isSlow = firstReport.seconds > SLOW_SHARD_SECONDS;
  const trialReport = isSlow ? firstReport : await runEpisodes((output === "scores" ? 16 : 2) * episodesPerRound);
  // Start-up dominates a short trial, so the steady-state rate is about twice the trial's rate.
  const scale = Math.min(((isSlow ? 1 : 2) * seconds) / trialReport.seconds, MAX_OUTPUT_BYTES / trialReport.bytes);
  return scale <= 1 ? trialReport : runEpisodes(Math.ceil(trialReport.episodes * scale));
}
