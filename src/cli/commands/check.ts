import { type Dataset, formatDataset } from "../../core/dataset.ts";
import { SPLITS, seedAt } from "../../core/seeds.ts";
import { checkEnvironment } from "../../engine/contract-check.ts";
import { openEnvironment } from "../../envs/loader/user-modules.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatTable } from "../terminal.ts";

interface CheckOptions extends JsonFlag {
  examples: number;
  envArgs?: Record<string, unknown>;
}

function formatDatasetLines({ summary, faultyRows }: Dataset): string[] {
  const rows = faultyRows.map(
    ({ row, name, kind, reason, dropped }) =>
      `${dropped ? "dropped" : "kept"} row ${row} (${name}), ${kind}: ${reason.replace(/\s*\n\s*/g, " ")}`,
  );
  return [`dataset: ${formatDataset(summary)}`, ...rows, ""];
}

export async function runCheckCommand(env: string, { examples, envArgs = {}, json }: CheckOptions): Promise<void> {
  const environment = await openEnvironment(env, envArgs);
  const { dataset, policies } = environment;
  const seeds = SPLITS.flatMap((split) =>
    Array.from({ length: Math.min(examples, dataset?.sizes?.[split] ?? examples) }, (_, index) => seedAt(split, index)),
  );
  const skippedPolicies = Object.keys(policies).filter((name) => policies[name].unavailable);
  const checks = seeds.length > 0 ? checkEnvironment(environment, seeds) : [];
  const failedChecks = checks.filter((check) => check.failure !== null);
  const ok = seeds.length > 0 && failedChecks.length === 0;
  if (!ok) process.exitCode = 1;
  const datasetFields = dataset && { dataset: dataset.summary, faulty_rows: dataset.faultyRows };
  const table = checks.map(({ failure, policy, name }) => [failure ? "FAIL" : "ok", policy, name]);
  const reportSections = [
    formatTable(table, 3),
    ...failedChecks.map(({ policy, name, failure }) => `${policy}, ${name}: ${failure}`),
    ...(skippedPolicies.length > 0
      ? [`Not checked: ${skippedPolicies.join(", ")}, since ${policies[skippedPolicies[0]].unavailable}.`]
      : []),
    `${checks.length - failedChecks.length} of ${checks.length} checks passed on ${seeds.length} seeds.`,
  ];
  printResult(json, { env, ok, ...datasetFields, checks, skipped_policies: skippedPolicies }, () =>
    [
      ...(dataset ? formatDatasetLines(dataset) : []),
      seeds.length > 0 ? reportSections.join("\n\n") : "The dataset has no usable rows.",
    ].join("\n"),
  );
}
