import {
  type ComparedRun,
  type CompareOptions,
  type Comparison,
  compare,
  formatConclusion,
} from "../../analysis/compare.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatInterval, formatScore } from "../report.ts";
import { formatCount, formatTable } from "../terminal.ts";

function formatComparedRun(label: string, { name, policy, seeds, errors }: ComparedRun): string {
  const errorNote = errors > 0 ? `, ${formatCount(errors)} errors left out` : "";
  return `${label}: ${name} (${policy}, ${formatCount(seeds)} seeds${errorNote})`;
}

function formatComparison(comparison: Comparison): string {
  const { env, a, b, common_seeds, better, worse, same, different_tasks, reward, metrics } = comparison;
  const rows = Object.entries({ reward, ...metrics }).map(([name, { a, b, difference, interval }]) => [
    ...[name, formatScore(a), formatScore(b)],
    (difference > 0 ? "+" : "") + formatScore(difference),
    formatInterval(interval),
  ]);
  const caveat = `On ${formatCount(different_tasks)} of them the task or its budget differs, so the settings are compared too.`;
  return [
    [env, formatComparedRun("A", a), formatComparedRun("B", b)].join("\n"),
    formatTable([["", "A", "B", "B - A", "95% interval"], ...rows]),
    [
      `Of ${formatCount(common_seeds)} common seeds, B is better on ${formatCount(better)}, worse on ${formatCount(worse)} and the same on ${formatCount(same)}.`,
      ...(different_tasks > 0 ? [caveat] : []),
      formatConclusion(comparison),
    ].join("\n"),
  ].join("\n\n");
}

export async function runCompareCommand(
  firstPath: string,
  secondPath: string,
  { json, ...options }: CompareOptions & JsonFlag,
): Promise<void> {
  const comparison = await runWithHooks((hooks) => compare(firstPath, secondPath, options, hooks));
  printResult(json, comparison, formatComparison);
}
