// Checks many forms of each variant: their invariants, the oracle, the solver, and that the train and eval splits are
// disjoint. Usage: npm run audit:forms -- [SEEDS_PER_SPLIT] [original|harder]
import { formatCount, formatTable } from "../../src/cli/terminal.ts";
import { h64ToString } from "../../src/core/hash.ts";
import { SPLIT_SIZES, SPLITS, seedAt } from "../../src/core/seeds.ts";
import { runThroughSession } from "../../src/engine/contract-check.ts";
import type { FormEpisode } from "../../src/envs/form-fill/episode.ts";
import { createEnvironment } from "../../src/envs/loader/registry.ts";
import { PolicyRunner } from "../../src/rollout/policy-runner.ts";
import { computeContentKey, computeFittingSizes, findFormViolation } from "./invariants.ts";
import { HARDER_VARIANTS, HIGHER_TIER_VARIANTS, ORIGINAL_VARIANTS } from "./variants.ts";

const SEEDS_PER_SPLIT = Number(process.argv[2] ?? 1e6);
/** Parsing a view from chat text is much slower than the other checks, so it runs only once per this many seeds. */
const CHAT_CHECK_INTERVAL = 10;

async function auditVariant(name: string, args: Record<string, unknown>): Promise<string[]> {
  const environment = await createEnvironment("pdf-form-fill", args);
  const tier = environment.args.curriculum_tier as number | null;
  const [oracle, solver] = ["oracle", "solver"].map((policy) => new PolicyRunner(environment, policy));
  const trainingFormHashes = new Set<string>();
  const fieldCountsBySize = Array<number>(13).fill(0);
  const counts = {
    formCount: 0,
    oracleSuccesses: 0,
    solverSuccesses: 0,
    chatSuccesses: 0,
    chatAttempts: 0,
    invalidFormCount: 0,
    splitOverlapCount: 0,
    maxToolCalls: 0,
  };
  for (const split of SPLITS) {
    for (let index = 0; index < Math.min(SEEDS_PER_SPLIT, SPLIT_SIZES[split]); index++) {
      const seed = seedAt(split, index);
      oracle.select(seed).run();
      solver.select(seed).run();
      const { form } = (oracle.episode as FormEpisode).formState;
      counts.formCount++;
      counts.oracleSuccesses += Number(oracle.scores[0] === 1 && oracle.episode.stopCondition === "done");
      counts.solverSuccesses += Number(solver.scores[0] === 1 && solver.episode.stopCondition === "done");
      counts.maxToolCalls = Math.max(counts.maxToolCalls, solver.episode.steps);
      if (index % CHAT_CHECK_INTERVAL === 0) {
        counts.chatAttempts++;
        counts.chatSuccesses += runThroughSession(solver, seed).result().metrics.task_success;
      }
      const violation = findFormViolation(form, tier);
      if (violation !== null && counts.invalidFormCount++ === 0) console.error(`${name}, seed ${seed}: ${violation}`);
      for (const size of computeFittingSizes(form)) fieldCountsBySize[size]++;
      const contentHash = h64ToString(computeContentKey(form));
      if (split === "train") trainingFormHashes.add(contentHash);
      else counts.splitOverlapCount += Number(trainingFormHashes.has(contentHash));
    }
  }
  const failureCount =
    2 * counts.formCount - counts.oracleSuccesses - counts.solverSuccesses + counts.chatAttempts - counts.chatSuccesses;
  if (failureCount + counts.invalidFormCount + counts.splitOverlapCount > 0) process.exitCode = 1;
  const fieldCount = fieldCountsBySize.reduce((sum, count) => sum + count);
  return [
    name,
    ...[counts.formCount, counts.oracleSuccesses, counts.solverSuccesses].map(formatCount),
    `${formatCount(counts.chatSuccesses)} of ${formatCount(counts.chatAttempts)}`,
    ...[counts.maxToolCalls, counts.invalidFormCount, counts.splitOverlapCount].map(formatCount),
    [9, 8, 7, 6].map((size) => ((100 * fieldCountsBySize[size]) / fieldCount).toFixed(1)).join(" / "),
  ];
}

const rows = [
  [
    "",
    "forms",
    "oracle",
    "solver",
    "solver on text",
    "most calls",
    "faulty",
    "in both splits",
    "% needing 9 / 8 / 7 / 6 pt",
  ],
];
const variants = process.argv[3] === "harder" ? { ...HARDER_VARIANTS, ...HIGHER_TIER_VARIANTS } : ORIGINAL_VARIANTS;
for (const [name, args] of Object.entries(variants)) rows.push(await auditVariant(name, args));
console.log(formatTable(rows));
