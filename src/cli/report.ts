import { type DatasetSummary, formatDataset } from "../core/dataset.ts";
import type { Report } from "../engine/shard-scheduler.ts";
import type { Counts } from "../stats/counts.ts";
import type { Interval } from "../stats/intervals.ts";
import { formatBytes, formatCount, formatDuration, formatTable } from "./terminal.ts";

function formatCountRows(prefix: string, counts: Counts): string[][] {
  return Object.entries(counts).map(([name, count]) => [`${prefix}: ${name}`, formatCount(count)]);
}

export function appendDatasetLine(heading: string, dataset: DatasetSummary | undefined): string {
  return dataset ? `${heading}\ndataset: ${formatDataset(dataset)}` : heading;
}

/** `score` is NaN for the mean of an empty set. */
export function formatScore(score: number): string {
  return Number.isNaN(score) ? "none" : score.toFixed(4);
}

export function formatInterval(interval: Interval): string {
  return interval === null ? "none" : interval.map(formatScore).join(" to ");
}

function formatRate(rate: number): string {
  return rate < 10 ? rate.toFixed(2) : formatCount(rate);
}

type Scores = Pick<Report, "reward" | "reward_interval" | "pass_at_k" | "metrics" | "stop_conditions">;

export function formatScoreRows({
  reward,
  reward_interval,
  pass_at_k = {},
  metrics,
  stop_conditions,
}: Scores): string[][] {
  const formatRows = (prefix: string, scores: Counts): string[][] =>
    Object.entries(scores).map(([name, score]) => [prefix + name, formatScore(score)]);
  return [
    ...formatRows("", { reward }),
    ...(reward_interval ? [["95% interval", formatInterval(reward_interval)]] : []),
    ...formatRows("pass@", pass_at_k),
    ...formatRows("", metrics),
    [],
    ...formatCountRows("stop", stop_conditions),
  ];
}

/** Most servers report no cached or reasoning tokens. */
function formatUsageRows(usage: Counts): string[][] {
  const nonzeroCounts = Object.entries(usage).filter(([, count]) => count > 0);
  return nonzeroCounts.map(([name, count]) => [name.replace("_", " "), formatCount(count)]);
}

export function formatReport(heading: string, report: Report): string {
  const { episodes, resumed_episodes, steps, rows, out, bytes, workers } = report;
  const includeRowsIf = (condition: boolean, ...optionalRows: string[][]): string[][] =>
    condition ? optionalRows : [];
  const hasNewEpisodes = resumed_episodes < episodes;
  const table = formatTable([
    ["episodes", formatCount(episodes)],
    ...includeRowsIf(report.errors > 0, ["errors, in no mean", formatCount(report.errors)]),
    ...includeRowsIf(resumed_episodes > 0, ["already stored", formatCount(resumed_episodes)]),
    ...includeRowsIf(steps > 0, ["steps", formatCount(steps)]),
    ["time", formatDuration(report.seconds)],
    ...includeRowsIf(
      hasNewEpisodes,
      ["workers", String(workers)],
      ["episodes/s", formatRate(report.episodes_per_second)],
    ),
    ...includeRowsIf(hasNewEpisodes && steps > 0, ["steps/s", formatRate(report.steps_per_second)]),
    [],
    ...formatScoreRows(report),
    ...includeRowsIf(report.usage !== undefined, [], ...formatUsageRows(report.usage ?? {})),
    ...includeRowsIf(rows !== episodes, [], ...formatCountRows("left out", report.filtered), [
      "rows kept",
      formatCount(rows),
    ]),
  ]);
  const { awaited_shards: pendingShardCount } = report;
  const sliceStatus = pendingShardCount
    ? `; it lacks ${formatCount(pendingShardCount)} shards of other slices`
    : ", and now has every slice";
  const outputSummary = `${out} holds ${formatCount(rows)} rows, ${formatBytes(bytes)}${pendingShardCount === undefined ? "" : ` of this slice${sliceStatus}`}`;
  const footer = out === null ? "" : `\n\n${outputSummary}`;
  return `${appendDatasetLine(heading, report.dataset)}\n\n${table}${footer}`;
}
