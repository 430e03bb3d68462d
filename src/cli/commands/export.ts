import { type ExportOptions, exportRun } from "../../commands/export.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatReport } from "../report.ts";

export async function runExportCommand(
  sourcePath: string,
  { json, ...options }: Omit<ExportOptions, "from"> & JsonFlag,
): Promise<void> {
  const report = await runWithHooks(
    (hooks) => exportRun({ from: sourcePath, ...options }, hooks),
    () => options.out,
  );
  printResult(json, report, () => formatReport(`${report.env}, as ${report.format}`, report));
}
