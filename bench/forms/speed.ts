// Steps per second for each form variant, relative to the default form in the same round. Usage: npm run bench:forms --
// [ROUNDS] [EPISODES]
import { execFileSync } from "node:child_process";
import { formatTable } from "../../src/cli/terminal.ts";
import { computeMedian, MACHINE_DESCRIPTION } from "../processes.ts";
import { HARDER_VARIANTS } from "./variants.ts";

const ROUND_COUNT = Number(process.argv[2] ?? 3);
const EPISODE_COUNT = process.argv[3] ?? "1000000";
const POLICIES = ["oracle", "solver"];

// Uses one process per measurement, as users do, so that no variant runs code that was JIT-compiled for another.
function measureStepsPerSecond(args: object, policy: string): number {
  const flags = ["-n", EPISODE_COUNT, "--policy", policy, "-a", JSON.stringify(args), "--json"];
  const report = execFileSync(process.execPath, ["dist/bundle/cli.js", "run", "pdf-form-fill", ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  return JSON.parse(String(report)).steps_per_second;
}

const variants = Object.entries({ default: {}, ...HARDER_VARIANTS });
const rounds = Array.from({ length: ROUND_COUNT }, () =>
  POLICIES.map((policy) => variants.map(([, args]) => measureStepsPerSecond(args, policy))),
);
const rows = variants.map(([name], variantIndex) => [
  name,
  ...POLICIES.flatMap((_, policyIndex) => [
    `${(computeMedian(rounds.map((round) => round[policyIndex][variantIndex])) / 1e6).toFixed(2)}M`,
    computeMedian(rounds.map((round) => round[policyIndex][variantIndex] / round[policyIndex][0])).toFixed(2),
  ]),
]);
console.log(
  `${MACHINE_DESCRIPTION}\n\n${formatTable([["", ...POLICIES.flatMap((policy) => [policy, "share"])], ...rows])}`,
);
