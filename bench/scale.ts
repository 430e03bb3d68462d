// Time and peak memory of every command on two workers, for one item, a typical size and ten times that size. Each run
// starts at a random example, so that the code cannot be tuned to the input. Requires 8 GB of temporary space. Usage:
// npm run bench:scale -- [CASE_PATTERN]
import { randomInt } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatBytes, formatCount, formatTable } from "../src/cli/terminal.ts";
import { writeFillablePdf } from "./forms/fillable-pdf.ts";
import { MACHINE_DESCRIPTION, measureCommand } from "./processes.ts";

type Args = (string | number)[];

interface BenchmarkCase {
  typicalSize: number;
  /** Returns the command for `size` items. Creating its input is not timed. */
  buildCommand(size: number): Args | Promise<Args>;
}

const CASE_PATTERN = new RegExp(process.argv[2] ?? "");
const START_INDEX = randomInt(1e6, 1e9);
const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));
const [inputDirectory, outputDirectory] = ["inputs", "out"].map((name) => join(tempDirectory, name));
const FORM_FILL_ENV = "pdf-form-fill";
const ADHERENCE_ENV = "pydantic-adherence";
const WORKER_ARGS = ["--workers", 2];
const NOISY_POLICY_ARGS = ["--policy", "noisy"];
const HARDEST_FORM_ARGS = ["-a", '{"layouts":"procedural","field_kinds":"all"}'];

function buildRunArgs(env: string, size: number, ...args: Args): Args {
  return ["run", env, "-n", size, "--start", START_INDEX, ...WORKER_ARGS, ...args];
}

function createRunCase(typicalSize: number, env: string, ...args: Args): BenchmarkCase {
  return { typicalSize, buildCommand: (size) => buildRunArgs(env, size, ...args) };
}

function createStoredRun(name: string, env: string, size: number, ...args: Args): string {
  measureCommand(...buildRunArgs(env, size, ...args, "--out", join(inputDirectory, name)));
  return join(inputDirectory, name);
}

function createAnalyzeCase(typicalSize: number, env: string, formatArgs: Args, ...args: Args): BenchmarkCase {
  const createInput = (size: number): string => createStoredRun("run", env, size, ...NOISY_POLICY_ARGS, ...formatArgs);
  return {
    typicalSize,
    buildCommand: (size) => ["analyze", createInput(size), "--output-dir", outputDirectory, ...WORKER_ARGS, ...args],
  };
}

async function createFillablePdf(pageCount: number): Promise<string> {
  await writeFillablePdf(join(inputDirectory, "form.pdf"), pageCount);
  return join(inputDirectory, "form.pdf");
}

async function buildImportedFormArgs(size: number): Promise<Args> {
  const template = join(inputDirectory, "form.json");
  measureCommand("import", await createFillablePdf(3), "--out", template);
  return buildRunArgs(FORM_FILL_ENV, size, "-a", JSON.stringify({ templates: [template] }));
}

const CASES: Record<string, BenchmarkCase> = {
  "run: oracle": createRunCase(1e6, FORM_FILL_ENV, "--policy", "oracle"),
  "run: solver": createRunCase(2e5, FORM_FILL_ENV),
  "run: noisy": createRunCase(2e5, FORM_FILL_ENV, ...NOISY_POLICY_ARGS),
  "run: random": createRunCase(2e5, FORM_FILL_ENV, "--policy", "random"),
  "run: tiers": createRunCase(2e5, FORM_FILL_ENV, "--tiers", "0,1,2,3,4,5,6,7,8"),
  "run: procedural, all kinds": createRunCase(1e5, FORM_FILL_ENV, ...HARDEST_FORM_ARGS),
  "run: imported form": { typicalSize: 5e4, buildCommand: buildImportedFormArgs },
  "run: a policy module": createRunCase(5e3, FORM_FILL_ENV, "--policy", "./examples/nearest-box-policy.js"),
  "run: an environment module": createRunCase(2e5, "./examples/guess-number.js"),
  ...Object.fromEntries(
    ["jsonl", "openai", "trl", "verifiers", "msgpack"].map((format) => [
      `run: ${format}`,
      createRunCase(2e4, FORM_FILL_ENV, "--format", format, "--out", outputDirectory),
    ]),
  ),
  "run: jsonl, gzip": createRunCase(1e4, FORM_FILL_ENV, "--gzip", "--out", outputDirectory),
  "run: parquet": createRunCase(1e4, FORM_FILL_ENV, "--format", "parquet", "--out", outputDirectory),
  "run: dpo, of 16 rollouts": createRunCase(
    5e3,
    FORM_FILL_ENV,
    "--policy",
    "solver,random",
    "-r",
    16,
    "--format",
    "dpo",
    "--out",
    outputDirectory,
  ),
  "run: PDFs and PNGs": {
    typicalSize: 20,
    buildCommand: (size) => buildRunArgs(FORM_FILL_ENV, size, "--pdf-sample", size, "--pdf-dir", outputDirectory),
  },
  "pydantic: oracle": createRunCase(500, ADHERENCE_ENV),
  "pydantic: random": createRunCase(500, ADHERENCE_ENV, "--policy", "random"),
  "pydantic: noisy, jsonl": createRunCase(500, ADHERENCE_ENV, ...NOISY_POLICY_ARGS, "--out", outputDirectory),
  "pydantic: analyze": createAnalyzeCase(500, ADHERENCE_ENV, []),
  "analyze: jsonl": createAnalyzeCase(1e4, FORM_FILL_ENV, []),
  "analyze: msgpack": createAnalyzeCase(1e4, FORM_FILL_ENV, ["--format", "msgpack"]),
  "analyze: parquet": createAnalyzeCase(5e3, FORM_FILL_ENV, ["--format", "parquet"]),
  "analyze: verifiers": createAnalyzeCase(1e4, FORM_FILL_ENV, ["--format", "verifiers"]),
  "analyze: --sample 10": createAnalyzeCase(2e4, FORM_FILL_ENV, [], "--sample", 10),
  "export: jsonl to openai": {
    typicalSize: 1e4,
    buildCommand: (size) => [
      "export",
      createStoredRun("run", FORM_FILL_ENV, size),
      "--format",
      "openai",
      "--out",
      outputDirectory,
      ...WORKER_ARGS,
    ],
  },
  verify: {
    typicalSize: 2e4,
    buildCommand: (size) => ["verify", createStoredRun("run", FORM_FILL_ENV, size), ...WORKER_ARGS],
  },
  compare: {
    typicalSize: 1e4,
    buildCommand: (size) => [
      "compare",
      createStoredRun("a", FORM_FILL_ENV, size),
      createStoredRun("b", FORM_FILL_ENV, size, ...NOISY_POLICY_ARGS),
    ],
  },
  merge: {
    typicalSize: 2e4,
    buildCommand: (size) => [
      "merge",
      ...[0, 1].map((i) => createStoredRun(`${i}`, FORM_FILL_ENV, size, "--shard", `${i}/2`)),
      "--out",
      outputDirectory,
    ],
  },
  "import: pages": {
    typicalSize: 5,
    buildCommand: async (size) => [
      "import",
      await createFillablePdf(size),
      "--out",
      join(outputDirectory, "form.json"),
    ],
  },
};

const rows = [["case", "one item", "usual size", "seconds", "memory", "ten times: seconds", "memory", "µs an item"]];
try {
  for (const [name, { typicalSize, buildCommand }] of Object.entries(CASES)) {
    if (!CASE_PATTERN.test(name)) continue;
    const costs: ReturnType<typeof measureCommand>[] = [];
    for (const size of [1, typicalSize, 10 * typicalSize]) {
      mkdirSync(inputDirectory);
      costs.push(measureCommand(...(await buildCommand(size))));
      for (const directory of [inputDirectory, outputDirectory]) rmSync(directory, { recursive: true, force: true });
    }
    const [singleItemCost, ...largerCosts] = costs;
    rows.push([
      name,
      singleItemCost.seconds.toFixed(2),
      formatCount(typicalSize),
      ...largerCosts.flatMap(({ seconds, peakBytes }) => [seconds.toFixed(1), formatBytes(peakBytes)]),
      ((1e6 * (largerCosts[1].seconds - largerCosts[0].seconds)) / (9 * typicalSize)).toFixed(1),
    ]);
    console.error(rows[rows.length - 1].join("  "));
  }
} finally {
  rmSync(tempDirectory, { recursive: true });
}
console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable(rows)}`);
