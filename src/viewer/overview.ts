import type { Usage } from "../core/record.ts";
import { addCounts, type Counts } from "../stats/counts.ts";
import { summarizeTotals } from "../stats/totals.ts";
import { sumShardTotals } from "../store/manifest.ts";
import type { Breakdown, HistogramBin, Overview } from "./api.ts";
import type { ColumnBlock } from "./index/run-index.ts";
import type { ViewedRun } from "./viewed-run.ts";

const BIN_COUNT = 20;
const MAX_BREAKDOWN_ROWS = 200;
/** Assigns a reward such as 0.35, whose binary value is slightly below the bin edge, to the correct bin. */
const BIN_EPSILON = 1e-9;

/** Covers 0 to 1, extended to include every reward. The maximum has a separate bin, because it means success. */
function buildHistogram(blocks: readonly ColumnBlock[]): HistogramBin[] {
  let [minReward, maxReward] = [0, 1];
  for (const { reward: rewards } of blocks) {
    for (let rowIndex = 0; rowIndex < rewards.length; rowIndex++) {
      if (rewards[rowIndex] < minReward) minReward = rewards[rowIndex];
      if (rewards[rowIndex] > maxReward) maxReward = rewards[rowIndex];
    }
  }
  const binWidth = Math.max(1, Math.round(maxReward - minReward)) / BIN_COUNT;
  const getBinNumber = (reward: number): number => Math.floor(reward / binWidth + BIN_EPSILON);
  const firstBinNumber = getBinNumber(minReward);
  const bins = Array.from({ length: getBinNumber(maxReward) - firstBinNumber + 1 }, (_, index): HistogramBin => {
    const lowerBound = (firstBinNumber + index) * binWidth;
    return {
      from: lowerBound,
      to: Math.min(lowerBound + binWidth, Math.max(lowerBound, maxReward)),
      count: 0,
      least: maxReward,
      most: minReward,
    };
  });
  for (const { reward: rewards } of blocks) {
    for (let rowIndex = 0; rowIndex < rewards.length; rowIndex++) {
      const reward = rewards[rowIndex];
      if (Number.isNaN(reward)) continue;
      const bin = bins[getBinNumber(reward) - firstBinNumber];
      bin.count++;
      if (reward < bin.least) bin.least = reward;
      if (reward > bin.most) bin.most = reward;
    }
  }
  return bins;
}

function sortByFailureRate(rows: [string, Breakdown][]): [string, Breakdown][] {
  return rows.sort(([, a], [, b]) => b.failed / b.fields - a.failed / a.fields).slice(0, MAX_BREAKDOWN_ROWS);
}

export function buildOverview({ results, index, environment }: ViewedRun): Overview {
  const { totals, failed, rescored, byField, byTemplate } = index.accumulator.getFindings();
  const causes: Counts = {};
  for (const [, breakdown] of byTemplate) addCounts(causes, breakdown.causes);
  // The manifest of an unfinished run excludes the episodes that are still in its logs.
  const completeManifest = results.manifest?.complete ? results.manifest : null;
  const summary = completeManifest
    ? summarizeTotals(sumShardTotals(completeManifest), completeManifest.metrics)
    : summarizeTotals(totals, environment.metrics);
  if (Object.keys(index.usage).length > 0) summary.usage ??= index.usage as Usage;
  return {
    share: index.share,
    summary,
    replayed: totals.episodes - totals.errors,
    failed,
    rescored,
    histogram: buildHistogram(index.blocks.filter((block) => block !== null)),
    causes,
    by_field: sortByFailureRate(byField),
    by_template: sortByFailureRate(byTemplate),
    warnings: index.warnings,
  };
}
