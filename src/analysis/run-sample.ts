import { computeStreamId, Random } from "../core/random.ts";
import type { EpisodeRecord } from "../core/record.ts";
import { UNFILTERED_SELECTION } from "../core/run-spec.ts";
import type { WorkerJob } from "../engine/plan/run-plan.ts";
import { openScriptedPool } from "../engine/scripted-pool.ts";
import { decodeRecords } from "../engine/shard/record-batch.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import { type AnalysisReport, writeAnalysis } from "./analyze.ts";

/** The maximum number of examples to run per sampled episode, for filters that reject most episodes. */
const MAX_EXAMPLES_PER_SAMPLE = 200;

function computeGcd(a: number, b: number): number {
  return b === 0 ? a : computeGcd(b, a % b);
}

/** Runs examples distributed across the run, and samples from the episodes that pass the run's filters. */
async function collectSample(
  job: WorkerJob,
  exampleCount: number,
  sampleSize: number,
  hooks: Hooks,
): Promise<EpisodeRecord[]> {
  const { spec } = job;
  const selection = spec.output.keep === "pair" ? UNFILTERED_SELECTION : {};
  const recordJob: WorkerJob = {
    ...job,
    spec: { ...spec, output: { ...spec.output, ...selection } },
  };
  // A stride near the golden ratio distributes every prefix evenly, and a coprime stride repeats no example.
  let stride = Math.round(exampleCount * 0.618) || 1;
  while (computeGcd(stride, exampleCount) !== 1) stride++;
  const random = new Random();
  random.seed(computeStreamId("run sample"));

  const records: EpisodeRecord[] = [];
  const pool = await openScriptedPool(recordJob, 1);
  const runExample = async (index: number): Promise<EpisodeRecord[]> => {
    const firstIndex = spec.start + Number((BigInt(index) * BigInt(stride)) % BigInt(exampleCount));
    const { batch } = await pool.run(() => ({ shard: { first: firstIndex, examples: 1 }, destination: "caller" }));
    return [...decodeRecords(batch)];
  };
  const samplesPerExample = Math.ceil(sampleSize / exampleCount);
  for await (const acceptedRecords of runInOrder(
    pool,
    { count: Math.min(exampleCount, sampleSize * MAX_EXAMPLES_PER_SAMPLE), perWorker: 1, signal: hooks.signal },
    runExample,
  )) {
    for (let sampledCount = 0; sampledCount < samplesPerExample && acceptedRecords.length > 0; sampledCount++)
      records.push(...acceptedRecords.splice(random.nextInt(acceptedRecords.length), 1));
    if (records.length >= sampleSize) break;
  }
  return records.slice(0, sampleSize).sort((a, b) => a.seed - b.seed || a.rollout - b.rollout);
}

/**
 * Writes reports for a sample of a run's episodes. The sampled episodes are executed here instead of being read from
 * the output, so this can precede the run and works with any output format.
 */
export async function sampleRun(
  job: WorkerJob,
  { examples, count, outputDir, workers }: { examples: number; count: number; outputDir: string; workers?: number },
  hooks: Hooks,
): Promise<AnalysisReport> {
  const { env, env_args, env_module, dataset } = job.spec;
  const modulePath = env_module && job.modulePaths[env_module.file];
  const records = await collectSample(job, examples, count, hooks);
  return writeAnalysis(
    {
      env,
      envArgs: env_args,
      dataset,
      originals: job.originals,
      module: modulePath,
      onlyFailed: false,
      ranksByReward: false,
      reportCount: count,
    },
    records,
    { output: { directory: outputDir, flag: "--pdf-dir" }, workers },
    hooks,
  );
}
