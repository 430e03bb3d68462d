import { join } from "node:path";
import { type RunOptions, runScriptedPolicy } from "../../commands/run.ts";
import { UsageError } from "../../core/errors.ts";
import type { WorkerJob } from "../../engine/plan/run-plan.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, logInfo, printResult } from "../output.ts";
import { formatReport } from "../report.ts";

interface RunFlags extends Omit<RunOptions, "env">, JsonFlag {
  pdfSample?: number;
  pdfDir?: string;
}

export async function runPolicyCommand(env: string, { json, pdfSample, pdfDir, ...options }: RunFlags): Promise<void> {
  const outputDir = pdfDir ?? (options.out && join(options.out, "pdfs"));
  if (pdfSample && !outputDir)
    throw new UsageError("--pdf-sample requires an output directory; add --out DIR or --pdf-dir DIR");
  const report = await runWithHooks(
    (hooks) => {
      const renderSample = async (job: WorkerJob, exampleCount: number): Promise<void> => {
        // Only slice 0 renders, because every slice would select the same episodes.
        if (!pdfSample || !outputDir || Number.parseInt(options.shard ?? "0", 10) > 0) return;
        const { sampleRun } = await import("../../analysis/run-sample.ts");
        const { written } = await sampleRun(
          job,
          { examples: exampleCount, count: pdfSample, outputDir, workers: options.workers },
          hooks,
        );
        logInfo(`sampled episodes in ${outputDir}: ${written.length}`);
      };
      return runScriptedPolicy({ env, ...options }, hooks, renderSample);
    },
    () => options.out,
  );
  const heading = `${report.env}, ${report.policy} policy, ${report.split} split`;
  printResult(json, report, () => formatReport(heading, report));
}
