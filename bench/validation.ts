// Compares compilePydantic with Pydantic on one core, including error formatting and without caching. Usage: npm run
// bench:validation -- [CASES.jsonl]. Each line has model_name, pydantic_config and cases: [{ reply }]. Without a file,
// it uses generated tasks, each with its valid reply and four invalid replies.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Bench } from "tinybench";
import { formatCount, formatTable } from "../src/cli/terminal.ts";
import { Random } from "../src/core/random.ts";
import { DIFFICULTIES, generateTask } from "../src/envs/pydantic-adherence/generator/index.ts";
import { type CompiledModel, compilePydantic, IncompatibleError } from "../src/pydantic/index.ts";
import { computeMedian, MACHINE_DESCRIPTION } from "./processes.ts";

interface ValidationCase {
  model_name: string;
  pydantic_config: string;
  cases: { reply: string }[];
}

const ROUND_COUNT = 5;
/** The baseline's timing includes its first builds. This count amortizes its one-time imports. */
const BUILD_COUNT = 600;

function generateRows(): ValidationCase[] {
  const random = new Random();
  return Array.from({ length: 60 }, (_, seed) => {
    const task = generateTask(seed, DIFFICULTIES[seed % DIFFICULTIES.length]);
    const cases = [{ reply: task.answer }, ...Array.from({ length: 4 }, () => task.sampleMistake(random))];
    return { model_name: task.modelName, pydantic_config: task.source, cases };
  });
}

function compileRow({ pydantic_config, model_name }: ValidationCase): CompiledModel {
  try {
    return compilePydantic(pydantic_config, model_name);
  } catch (error) {
    if (error instanceof IncompatibleError && error.model) return error.model;
    throw error;
  }
}

function measurePydanticBaseline(
  rows: readonly ValidationCase[],
): Record<"builds_per_second" | "checks_per_second", number> {
  const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));
  writeFileSync(join(tempDirectory, "cases.jsonl"), rows.map((row) => JSON.stringify(row)).join("\n"));
  const output = execFileSync(".venv/pydantic/bin/python", [
    "bench/baseline/validate.py",
    join(tempDirectory, "cases.jsonl"),
  ]);
  rmSync(tempDirectory, { recursive: true });
  return JSON.parse(String(output));
}

/** Returns items per second, where each call of `operation` processes `itemCount` items. */
function measureRate(itemCount: number, operation: () => void): number {
  const [{ result }] = new Bench({ time: 3000, warmupTime: 3000, iterations: 3, warmupIterations: 3, throws: true })
    .add("work", operation)
    .runSync();
  if (result.state !== "completed") throw new Error("the benchmark did not complete");
  return (itemCount * 1000) / result.latency.mean;
}

const path = process.argv[2];
const rows: ValidationCase[] = path
  ? readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
  : generateRows();
const checks = rows.flatMap((row) => {
  const model = compileRow(row);
  return row.cases.map(({ reply }) => ({ model, reply }));
});

function checkAllReplies(): void {
  for (const { model, reply } of checks) {
    const verdict = model.check(reply);
    // Reading a character forces V8 to flatten the rope string, which is part of the measured cost.
    if (!verdict.ok) verdict.error.charCodeAt(0);
  }
}

const CASES: Record<string, () => [rollmillRate: number, baselineRate: number]> = {
  checks: () => [measureRate(checks.length, checkAllReplies), measurePydanticBaseline(rows).checks_per_second],
  builds: () => [
    measureRate(rows.length, () => rows.forEach(compileRow)),
    measurePydanticBaseline(Array.from({ length: BUILD_COUNT }, (_, index) => rows[index % rows.length]))
      .builds_per_second,
  ],
};

const table = Object.entries(CASES).map(([name, measureRound]) => {
  const rounds = Array.from({ length: ROUND_COUNT }, measureRound);
  const ratios = rounds.map(([rollmillRate, baselineRate]) => rollmillRate / baselineRate);
  const ratioRange = `${Math.min(...ratios).toFixed(1)} to ${Math.max(...ratios).toFixed(1)}`;
  return [
    name,
    ...rounds[ratios.indexOf(computeMedian(ratios))].map(formatCount),
    `${computeMedian(ratios).toFixed(2)}x`,
    ratioRange,
  ];
});
console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable([["", "a second", "Pydantic", "ratio", "range"], ...table])}`);
