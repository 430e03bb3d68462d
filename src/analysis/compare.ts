import { RunError, UsageError } from "../core/errors.ts";
import { formatMix } from "../core/run-spec.ts";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { openPool } from "../pool/pool.ts";
import { runInOrder } from "../pool/run-in-order.ts";
import { addCounts } from "../stats/counts.ts";
import { addCluster, computeInterval, createClusterSums, type Interval } from "../stats/intervals.ts";
import type { FileSegment } from "../store/readers/file-segment.ts";
import {
  isFilteredSubset,
  openResults,
  readFirstRecord,
  type StoredResults,
  toSegments,
} from "../store/readers/results.ts";
import type { SeedScores, SegmentScores } from "./seed-scores.ts";

/** Means over the common seeds. `difference` is B minus A. */
export interface Difference {
  a: number;
  b: number;
  difference: number;
  interval: Interval;
}

export interface ComparedRun {
  name: string;
  policy: string;
  /** The number of seeds with at least one scored rollout. */
  seeds: number;
  errors: number;
}

export interface Comparison {
  env: string;
  a: ComparedRun;
  b: ComparedRun;
  common_seeds: number;
  /** The number of common seeds on which B's mean reward is higher, lower or equal. */
  better: number;
  worse: number;
  same: number;
  /** The number of common seeds whose task or budget differs between the runs. */
  different_tasks: number;
  reward: Difference;
  metrics: Record<string, Difference>;
}

export interface CompareOptions {
  workers?: number;
}

/** Means of the same scores can differ by this much, depending on the order of floating-point addition. */
const ROUNDING_TOLERANCE = 1e-12;

/**
 * With fewer differing seeds, the probability that all have the same sign by chance exceeds 5%, whatever the interval.
 */
const MIN_DIFFERING_SEEDS = 6;

export function formatConclusion({ reward: { interval }, better, worse }: Comparison): string {
  if (interval === null) return "One seed is too few for an interval.";
  if (interval[0] <= 0 && interval[1] >= 0)
    return "The interval contains 0, so these seeds do not show a difference in reward.";
  if (better + worse < MIN_DIFFERING_SEEDS) return "Too few seeds differ to show a difference in reward.";
  return `${interval[0] > 0 ? "B" : "A"} has the higher reward.`;
}

function rejectFilteredRun(results: StoredResults): void {
  if (isFilteredSubset(results))
    throw new UsageError(
      `${results.name} stores only a filtered subset of its episodes, so its means are biased; compare unfiltered runs`,
    );
}

async function readRunScores(
  results: StoredResults,
  { workers }: CompareOptions,
  hooks: Hooks,
  progressOffset: number,
): Promise<[ComparedRun, Map<number, SeedScores>]> {
  const segments = results.files.flatMap(toSegments);
  const importHandlerModule = (): Promise<typeof import("./seed-scores.ts")> => import("./seed-scores.ts");
  const pool = await openPool<string, FileSegment, SegmentScores>({
    worker: "compare",
    job: results.env,
    tasks: segments.length,
    workers,
    inline: importHandlerModule,
  });
  const scoresBySeed = new Map<number, SeedScores>();
  let [errorCount, completedCount, episodeCount] = [0, 0, 0];
  const schedule = { count: segments.length, perWorker: 2, signal: hooks.signal };
  for await (const result of runInOrder(pool, schedule, (index) => pool.run(() => segments[index]))) {
    errorCount += result.errorCount;
    for (const warning of result.warnings) hooks.onWarning?.(warning);
    for (const scores of result.seeds) {
      const existingScores = scoresBySeed.get(scores.seed);
      episodeCount += scores.rolloutCount;
      if (existingScores) addCounts(existingScores.sums, scores.sums);
      if (existingScores) existingScores.rolloutCount += scores.rolloutCount;
      else scoresBySeed.set(scores.seed, scores);
    }
    hooks.onProgress?.({
      share: progressOffset + ++completedCount / segments.length / 2,
      episodes: episodeCount,
      steps: 0,
    });
  }
  const { name, manifest, files } = results;
  const policy = manifest ? formatMix(manifest.spec.policies) : (await readFirstRecord(files[0])).policy;
  return [{ name, policy, seeds: scoresBySeed.size, errors: errorCount }, scoresBySeed];
}

function computeMean({ sums, rolloutCount }: SeedScores, name: string): number {
  return sums[name] / rolloutCount;
}

function computeDifference(pairs: readonly (readonly [SeedScores, SeedScores])[], name: string): Difference {
  const differences = createClusterSums();
  let [sumA, sumB] = [0, 0];
  for (const [scoresA, scoresB] of pairs) {
    sumA += computeMean(scoresA, name);
    sumB += computeMean(scoresB, name);
    addCluster(differences, computeMean(scoresB, name) - computeMean(scoresA, name), 1);
  }
  const { length: pairCount } = pairs;
  return {
    a: sumA / pairCount,
    b: sumB / pairCount,
    difference: differences.total / pairCount,
    interval: computeInterval(differences),
  };
}

/** Pairs the stored scores of two runs by seed, so that task difficulty cancels out of the difference. */
export async function compare(
  pathA: string,
  pathB: string,
  options: CompareOptions = {},
  hooks: Hooks = {},
): Promise<Comparison> {
  const warn = (warning: string): void => hooks.onWarning?.(warning);
  const [resultsA, resultsB] = [await openResults(pathA, warn), await openResults(pathB, warn)];
  if (resultsA.env !== resultsB.env)
    throw new UsageError(
      `${resultsA.name} uses environment ${resultsA.env}, but ${resultsB.name} uses ${resultsB.env}; compare runs of one environment`,
    );
  [resultsA, resultsB].forEach(rejectFilteredRun);
  if (resultsA.envVersion !== resultsB.envVersion)
    warn(`A was scored by version ${resultsA.envVersion} of ${resultsA.env}, and B by version ${resultsB.envVersion}`);
  const [runA, seedsA] = await readRunScores(resultsA, options, hooks, 0);
  const [runB, seedsB] = await readRunScores(resultsB, options, hooks, 0.5);
  const pairs = [...seedsA.values()].flatMap((scores) => {
    const scoresB = seedsB.get(scores.seed);
    return scoresB ? [[scores, scoresB] as const] : [];
  });
  if (pairs.length === 0)
    throw new RunError(
      `${runA.name} and ${runB.name} have no scored seed in common; run both with the same --split and --start`,
    );

  const rewardDeltas = pairs.map(
    ([scoresA, scoresB]) => computeMean(scoresB, "reward") - computeMean(scoresA, "reward"),
  );
  const [betterCount, worseCount] = [1, -1].map(
    (sign) => rewardDeltas.filter((delta) => sign * delta > ROUNDING_TOLERANCE).length,
  );
  const metricNames = Object.keys(pairs[0][0].sums).filter((name) => name !== "reward" && name in pairs[0][1].sums);
  return {
    ...{
      env: resultsA.env,
      a: runA,
      b: runB,
      common_seeds: pairs.length,
      better: betterCount,
      worse: worseCount,
      same: pairs.length - betterCount - worseCount,
    },
    different_tasks: pairs.filter(([scoresA, scoresB]) => scoresA.taskDigest !== scoresB.taskDigest).length,
    reward: computeDifference(pairs, "reward"),
    metrics: Object.fromEntries(metricNames.map((name) => [name, computeDifference(pairs, name)])),
  };
}
