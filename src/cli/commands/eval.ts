import { join } from "node:path";
import type { EvalReport } from "../../commands/evaluate.ts";
import { type EvalOptions, evaluate } from "../../commands/evaluate.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, logInfo, printResult } from "../output.ts";
import { parseHeaders } from "../parsers.ts";
import { formatReport } from "../report.ts";
import { formatCount } from "../terminal.ts";

interface EvalFlags extends Omit<EvalOptions, "env" | "baseUrl">, JsonFlag {
  apiBaseUrl?: string;
  header?: string[];
  pdfSample?: number;
  pdfDir?: string;
  /** Aliases for vf-eval's flags. */
  numExamples?: number;
  rolloutsPerExample?: number;
  saveResults?: boolean;
}

const UNPARSED_ADVICE: Record<string, string> = {
  "<tool_call>": "turn on the server's tool-call parser (vLLM and SGLang: --tool-call-parser; llama.cpp: --jinja)",
  "<think>":
    "turn on the server's reasoning parser (vLLM and SGLang: --reasoning-parser; llama.cpp: --reasoning-format)",
};

function formatWarnings({ unparsed, errors, error_causes, out }: EvalReport): string[] {
  const tagWarnings = Object.entries(unparsed).map(
    ([tag, count]) =>
      `warning: ${formatCount(count)} of the replies hold ${tag} or its equivalent as plain text; ${UNPARSED_ADVICE[tag]}`,
  );
  if (errors === 0) return tagWarnings;
  const causes = Object.entries(error_causes).sort(([, a], [, b]) => b - a);
  return [
    ...tagWarnings,
    `error: ${formatCount(errors)} of the episodes have no score; the same command with --out ${out} reruns only those episodes`,
    ...causes.slice(0, 5).map(([cause, count]) => `  ${formatCount(count)} x ${cause}`),
  ];
}

export async function runEvalCommand(env: string, flags: EvalFlags): Promise<void> {
  const {
    json,
    pdfSample,
    pdfDir,
    apiBaseUrl,
    header,
    numExamples,
    rolloutsPerExample,
    saveResults: _,
    ...remainingOptions
  } = flags;
  const options: EvalOptions = {
    ...{ env, examples: numExamples, rollouts: rolloutsPerExample, ...remainingOptions },
    baseUrl: apiBaseUrl,
    headers: parseHeaders(header),
  };
  let outputDirectory = options.out;
  const onStart = (out: string): void => {
    outputDirectory = out;
    logInfo(`saving to ${out}`);
  };
  const report = await runWithHooks(
    (hooks) => evaluate(options, { ...hooks, onStart }),
    () => outputDirectory,
  );
  const heading = `${report.env}, ${report.model}, ${report.split} split`;
  printResult(json, report, () => formatReport(heading, report));
  for (const line of formatWarnings(report)) logInfo(line);
  if (report.errors > 0 || (report.rows === 0 && flags.shard === undefined)) process.exitCode = 1;
  // In a sliced run, only the slice that completes the run renders the sample.
  if (!pdfSample || report.awaited_shards) return;
  const { analyze } = await import("../../analysis/analyze.ts");
  const outputDir = pdfDir ?? join(report.out, "pdfs");
  const analyzeOptions = {
    outputDir,
    sample: pdfSample,
    env: env === report.env ? undefined : env,
    workers: options.workers,
  };
  const { written } = await runWithHooks((hooks) => analyze(report.out, analyzeOptions, hooks));
  logInfo(`sampled episodes in ${outputDir}: ${written.length}`);
}
