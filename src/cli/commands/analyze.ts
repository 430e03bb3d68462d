import { join } from "node:path";
import { type AnalysisReport, type AnalyzeOptions, analyze, REPORT_FILE_NAME } from "../../analysis/analyze.ts";
import type { Breakdown } from "../../analysis/findings.ts";
import { getPeakMemoryBytes } from "../../engine/shard-scheduler.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { appendDatasetLine, formatScoreRows } from "../report.ts";
import { formatCount, formatTable } from "../terminal.ts";

const MAX_TABLE_ROWS = 30;
const MAX_CAUSE_COLUMNS = 6;

function formatBreakdownTable(title: string, breakdowns: Record<string, Breakdown>, causes: string[]): string {
  const rows = Object.entries(breakdowns)
    .sort(([, a], [, b]) => b.failed / b.fields - a.failed / a.fields)
    .slice(0, MAX_TABLE_ROWS)
    .map(([name, { fields, failed, causes: counts }]) => [
      name,
      formatCount(fields),
      `${((100 * failed) / fields).toFixed(1)}%`,
      ...causes.map((cause) => formatCount(counts[cause] ?? 0)),
    ]);
  return formatTable([[title, "asked", "failed", ...causes], ...rows]);
}

function formatAnalysis(report: AnalysisReport, outputDir: string): string {
  const { env, episodes, stored_episodes: storedCount, by_cause, written } = report;
  const heading = `${env}: ${formatCount(episodes)}${storedCount === null || storedCount === episodes ? "" : ` of ${formatCount(storedCount)}`} episodes`;
  if (episodes === report.errors) return `${heading}, none with a score`;
  const causes = Object.keys(by_cause).sort((a, b) => by_cause[b] - by_cause[a]);
  const overview = formatTable([
    ...(report.errors > 0 ? [["errors, left out", formatCount(report.errors)]] : []),
    ["not a clean success", formatCount(report.failed)],
    ["stored reward differs", formatCount(report.rescored)],
    [],
    ...formatScoreRows(report),
    ...(causes.length > 0 ? [[]] : []),
    ...causes.map((cause) => [`cause: ${cause}`, formatCount(by_cause[cause])]),
  ]);
  const tables = [
    formatBreakdownTable("field", report.by_field, causes.slice(0, MAX_CAUSE_COLUMNS)),
    formatBreakdownTable("template", report.by_template, causes.slice(0, MAX_CAUSE_COLUMNS)),
  ];
  const footer = `Wrote ${join(outputDir, REPORT_FILE_NAME)} and ${written.length} episodes beside it`;
  return [appendDatasetLine(heading, report.dataset), overview, ...(causes.length > 0 ? tables : []), footer].join(
    "\n\n",
  );
}

export async function runAnalyzeCommand(path: string, { json, ...options }: AnalyzeOptions & JsonFlag): Promise<void> {
  const report = await runWithHooks((hooks) => analyze(path, options, hooks));
  printResult(json, { ...report, peak_memory_bytes: getPeakMemoryBytes() }, () =>
    formatAnalysis(report, options.outputDir),
  );
}
