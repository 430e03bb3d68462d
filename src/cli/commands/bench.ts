import { availableParallelism, cpus } from "node:os";
import { getEntryByName } from "../../core/names.ts";
import { getPolicyFactory, listAvailablePolicies } from "../../core/policy.ts";
import { FORMAT_NAMES } from "../../core/run-spec.ts";
import { openEnvironment } from "../../envs/loader/user-modules.ts";
import { runBenchmarkCase } from "../benchmark-case.ts";
import { type JsonFlag, logInfo, printResult } from "../output.ts";
import { appendDatasetLine } from "../report.ts";
import { formatCount, formatTable } from "../terminal.ts";

interface BenchOptions extends JsonFlag {
  policy?: string;
  output: string;
  workers?: number;
  seconds: number;
  envArgs?: Record<string, unknown>;
}

const OUTPUT_MODES = Object.fromEntries(
  ["scores" as const, ...FORMAT_NAMES.filter((name) => name !== "dpo")].map((name) => [name, name]),
);

export async function runBenchCommand(env: string, options: BenchOptions): Promise<void> {
  const { envArgs = {}, seconds, json } = options;
  const environment = await openEnvironment(env, envArgs);
  const policies = options.policy?.split(",") ?? listAvailablePolicies(environment);
  for (const policy of policies) getPolicyFactory(environment, policy);
  const dataset = environment.dataset?.summary;
  const outputs = options.output.split(",").map((name) => getEntryByName("output", name, OUTPUT_MODES));
  const workerCounts = options.workers ? [options.workers] : [...new Set([1, availableParallelism()])];
  const machine = `${cpus()[0]?.model ?? "unknown processor"}, ${availableParallelism()} cores, Node ${process.version}`;

  const results = [];
  for (const output of outputs) {
    for (const policy of policies) {
      for (const workers of workerCounts) {
        logInfo(`timing ${policy}, ${output}, ${workers} worker${workers === 1 ? "" : "s"}`);
        const report = await runBenchmarkCase({ env, envArgs, policy, workers }, output, seconds, environment);
        const { episodes, steps_per_second, episodes_per_second } = report;
        const bytes_per_second = Math.round(report.bytes / report.seconds);
        results.push({ policy, output, workers, episodes, steps_per_second, episodes_per_second, bytes_per_second });
      }
    }
  }
  const rows = results.map((row) => [
    row.policy,
    row.output,
    ...[row.workers, row.steps_per_second, row.episodes_per_second].map(formatCount),
    row.bytes_per_second === 0 ? "" : formatCount(row.bytes_per_second / 1e6),
  ]);
  const table = formatTable([["policy", "output", "workers", "steps/s", "episodes/s", "MB/s"], ...rows], 2);
  const heading = appendDatasetLine(`${env} on ${machine}`, dataset);
  printResult(json, { env, dataset, machine, results }, () => `${heading}\n\n${table}`);
}
