import { verifyRun } from "../../commands/verify.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatBytes, formatCount } from "../terminal.ts";

export async function runVerifyCommand(
  runDirectory: string,
  { workers, json }: { workers?: number } & JsonFlag,
): Promise<void> {
  const report = await runWithHooks((hooks) => verifyRun(runDirectory, workers, hooks));
  const { ok, files, rows, bytes, problems } = report;
  if (!ok) process.exitCode = 1;
  const summary = ok
    ? `${runDirectory} is whole: ${formatCount(rows)} rows, ${formatBytes(bytes)} in ${formatCount(files)} file${files === 1 ? "" : "s"}`
    : `${problems.join("\n")}\n\n${report.advice}`;
  printResult(json, report, () => summary);
}
