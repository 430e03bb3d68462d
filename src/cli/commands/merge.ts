import { type MergeOptions, merge } from "../../commands/merge.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatReport } from "../report.ts";

export async function runMergeCommand(
  runDirectories: string[],
  { json, ...options }: Omit<MergeOptions, "from"> & JsonFlag,
): Promise<void> {
  const report = await runWithHooks((hooks) => merge({ from: runDirectories, ...options }, hooks));
  printResult(json, report, () => formatReport(`${report.env}, merged and verified`, report));
}
