// Compares complete rollmill processes with the Python baseline, on every core. Each round measures both consecutively,
// so that background load affects them equally, and the table reports the median round. Usage: npm run bench:throughput
// -- [ROUNDS] [CASE_PATTERN]
import {
  closeSync,
  fdatasyncSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatBytes, formatCount, formatTable } from "../src/cli/terminal.ts";
import { rollouts } from "../src/index.ts";
import { CORE_COUNT, computeMedian, MACHINE_DESCRIPTION, runBaseline, runRollmill } from "./processes.ts";

const ROUND_COUNT = Number(process.argv[2] ?? 3);
const CASE_PATTERN = new RegExp(process.argv[3] ?? "");
const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));

function measureStepsPerSecond(...args: (string | number)[]): number {
  const { steps, wallSeconds } = runRollmill("run", "pdf-form-fill", ...args);
  return steps / wallSeconds;
}

function measurePythonBaseline(mode: "scores" | "transcripts"): number {
  return runBaseline("form_fill.py", mode, (mode === "scores" ? 20_000 : 10_000) * CORE_COUNT, CORE_COUNT)
    .steps_per_second;
}

/** Returns bytes per second for one thread that copies and syncs the files in `directory`. Reading is not timed. */
function measureRawWriteRate(directory: string): number {
  let seconds = 0;
  let bytes = 0;
  for (const name of readdirSync(directory)) {
    const content = readFileSync(join(directory, name));
    const startedAt = performance.now();
    const copyDescriptor = openSync(join(directory, `${name}.copy`), "w");
    writeFileSync(copyDescriptor, content);
    fdatasyncSync(copyDescriptor);
    closeSync(copyDescriptor);
    seconds += (performance.now() - startedAt) / 1000;
    bytes += content.length;
  }
  return bytes / seconds;
}

interface RoundResult {
  rollmillRate: number;
  baselineRate: number;
  note?: string;
}

function createDiskCase(format: string, examplesPerCore: number): () => RoundResult {
  return () => {
    const outputDirectory = join(tempDirectory, "run");
    const baselineRate = measurePythonBaseline("transcripts");
    const { steps, bytes, wallSeconds } = runRollmill(
      "run",
      "pdf-form-fill",
      "-n",
      examplesPerCore * CORE_COUNT,
      "--format",
      format,
      "--out",
      outputDirectory,
    );
    const rawWriteNote =
      format === "jsonl" ? `; raw write ${formatBytes(measureRawWriteRate(join(outputDirectory, "data")))}/s` : "";
    rmSync(outputDirectory, { recursive: true });
    return {
      rollmillRate: steps / wallSeconds,
      baselineRate,
      note: `${formatBytes(bytes / wallSeconds)}/s${rawWriteNote}`,
    };
  };
}

async function measureStreaming(): Promise<RoundResult> {
  const baselineRate = measurePythonBaseline("transcripts");
  const startedAt = performance.now();
  let steps = 0;
  for await (const record of rollouts({ env: "pdf-form-fill", examples: 100_000 }))
    steps += record.metrics.total_tool_calls;
  return { rollmillRate: (steps * 1000) / (performance.now() - startedAt), baselineRate };
}

const CASES: Record<string, () => RoundResult | Promise<RoundResult>> = {
  "oracle, scores": () => ({
    baselineRate: measurePythonBaseline("scores"),
    rollmillRate: measureStepsPerSecond("--policy", "oracle", "-n", 2.5e6 * CORE_COUNT),
  }),
  "solver, scores": () => ({
    baselineRate: measurePythonBaseline("scores"),
    rollmillRate: measureStepsPerSecond("-n", 1e6 * CORE_COUNT),
  }),
  "solver, jsonl": createDiskCase("jsonl", 150_000),
  "solver, openai": createDiskCase("openai", 150_000),
  "solver, trl": createDiskCase("trl", 150_000),
  "solver, msgpack": createDiskCase("msgpack", 65_536),
  "solver, parquet": createDiskCase("parquet", 32_768),
  "solver, rollouts()": measureStreaming,
  "all cores against one": () => ({
    baselineRate: measureStepsPerSecond("--policy", "oracle", "-n", 2.5e6, "--workers", 1),
    rollmillRate: measureStepsPerSecond("--policy", "oracle", "-n", 2.5e6 * CORE_COUNT),
  }),
};

const rows = [["case", "steps/s", "baseline", "ratio", "range", ""]];
try {
  for (const [name, measureRound] of Object.entries(CASES)) {
    if (!CASE_PATTERN.test(name)) continue;
    console.error(`timing ${name}`);
    const rounds: RoundResult[] = [];
    while (rounds.length < ROUND_COUNT) rounds.push(await measureRound());
    const ratios = rounds.map(({ rollmillRate, baselineRate }) => rollmillRate / baselineRate);
    const { rollmillRate, baselineRate, note = "" } = rounds[ratios.indexOf(computeMedian(ratios))];
    const ratioRange = `${Math.min(...ratios).toFixed(1)} to ${Math.max(...ratios).toFixed(1)}`;
    rows.push([
      name,
      formatCount(rollmillRate),
      formatCount(baselineRate),
      `${(rollmillRate / baselineRate).toFixed(2)}x`,
      ratioRange,
      note,
    ]);
  }
} finally {
  rmSync(tempDirectory, { recursive: true });
}
console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable(rows)}`);
