// Measures the client's CPU time per model turn: rollmill eval against verifiers, and then with many episodes in
// flight. The server is a separate process, whose CPU time is excluded. The first table reports each client's median
// round. Usage: npm run bench:eval -- [ROUNDS] [SCALE], where a SCALE of 0.01 runs 1% of the episodes
import { execFileSync, fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { formatBytes, formatCount, formatTable } from "../src/cli/terminal.ts";
import { type EvalReport, evaluate, loadEnvironment, rollouts } from "../src/index.ts";
import type { ServerLoad } from "./instant-server.ts";
import { computeMedian, MACHINE_DESCRIPTION } from "./processes.ts";

const ROUND_COUNT = Number(process.argv[2] ?? 3);
const SCALE = Number(process.argv[3] ?? 1);
const ENV = "pdf-form-fill";
const MODEL = "instant";
/** With inspect_page and done, 19 writes give 21 turns, the solver's mean turn count. */
const WRITE_COUNT = 19;
const TURNS_PER_EPISODE = WRITE_COUNT + 2;
/** The default concurrency of both rollmill and verifiers. */
const CONCURRENCY = 32;
/** verifiers uses less CPU per turn with few open connections, so it is also measured at a concurrency of 2. */
const BASELINE_CONCURRENCIES = [CONCURRENCY, 2];
const ROLLMILL_EPISODE_COUNT = scaleEpisodeCount(5000);
const BASELINE_EPISODE_COUNT = scaleEpisodeCount(200);
const MAX_IN_FLIGHT = scaleEpisodeCount(2000);

const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));
const taskFile = join(tempDirectory, "task.json");
const createRunDirectory = (): string => mkdtempSync(join(tempDirectory, "run-"));

function scaleEpisodeCount(episodeCount: number): number {
  return Math.ceil(episodeCount * SCALE);
}

async function runWithServer<T>(delayMs: number, runClient: (url: string) => T | Promise<T>): Promise<T & ServerLoad> {
  const path = new URL(`instant-server${extname(import.meta.url)}`, import.meta.url);
  const server = fork(path, [WRITE_COUNT, delayMs].map(String));
  try {
    const [port] = await once(server, "message");
    const result = await runClient(`http://127.0.0.1:${port}/v1`);
    server.send("load");
    const [serverLoad] = await once(server, "message");
    return { ...result, ...serverLoad };
  } finally {
    server.kill();
  }
}

/** Writes the baseline's task file from the real episode whose page text has the median length. */
async function writeTaskFile(): Promise<void> {
  const tasks = [];
  for await (const { messages } of rollouts({ env: ENV, examples: 101 }))
    tasks.push({ prompt: messages.slice(0, 2), page: messages.find(({ role }) => role === "tool")?.content ?? "" });
  const medianLength = computeMedian(tasks.map(({ page }) => page.length));
  const { tools } = await loadEnvironment(ENV);
  writeFileSync(taskFile, JSON.stringify({ tools, ...tasks.find(({ page }) => page.length === medianLength) }));
}

/** Episodes that end early would understate the cost per turn, since later turns have larger requests. */
function checkTurnCount(turnCount: number, episodeCount: number): number {
  if (turnCount !== episodeCount * TURNS_PER_EPISODE)
    throw new Error(`expected ${episodeCount * TURNS_PER_EPISODE} turns, got ${turnCount}`);
  return turnCount;
}

interface ClientCost {
  turnCount: number;
  cpuSeconds: number;
}

/** The shell's `time` measures the entire process: all threads, system time and start-up. */
function measureRollmillCost(url: string): ClientCost {
  const flags = [
    "-m",
    MODEL,
    "-b",
    url,
    "-n",
    ROLLMILL_EPISODE_COUNT,
    "-c",
    CONCURRENCY,
    "--out",
    createRunDirectory(),
    "--json",
  ];
  const command = [process.execPath, "dist/bundle/cli.js", "eval", ENV, ...flags.map(String)];
  const { status, stdout, stderr } = spawnSync("bash", ["-c", 'time "$@"', "bash", ...command], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C", TIMEFORMAT: "%U %S" },
  });
  if (status !== 0) throw new Error(stderr);
  const [userSeconds, systemSeconds] = stderr.trim().split(/\s/).slice(-2).map(Number);
  const { usage }: EvalReport = JSON.parse(stdout);
  return { turnCount: checkTurnCount(usage.requests, ROLLMILL_EPISODE_COUNT), cpuSeconds: userSeconds + systemSeconds };
}

function measureBaselineCost(url: string, concurrency: number): ClientCost {
  const args = ["bench/baseline/verifiers_eval.py", url, taskFile, BASELINE_EPISODE_COUNT, concurrency].map(String);
  const { turns, cpu_seconds } = JSON.parse(execFileSync(".venv/verifiers-0.2/bin/python", args, { encoding: "utf8" }));
  return { turnCount: checkTurnCount(turns, BASELINE_EPISODE_COUNT), cpuSeconds: cpu_seconds };
}

function computeTurnRate({ turnCount, cpuSeconds }: ClientCost): number {
  return turnCount / cpuSeconds;
}

function formatCostRow(client: string, concurrency: number, cost: ClientCost & ServerLoad): string[] {
  const { turnCount, cpuSeconds, requestCount, requestBytes } = cost;
  const meanRequestSize = formatBytes(requestBytes / requestCount);
  return [
    client,
    `${concurrency}`,
    formatCount(turnCount),
    meanRequestSize,
    cpuSeconds.toFixed(2),
    formatCount(computeTurnRate(cost)),
  ];
}

function findMedianCost<T extends ClientCost>(rounds: T[]): T {
  const rates = rounds.map(computeTurnRate);
  return rounds[rates.indexOf(computeMedian(rates))];
}

async function measureCostTable(): Promise<string> {
  await writeTaskFile();
  const rollmillCosts: (ClientCost & ServerLoad)[] = [];
  const baselines = BASELINE_CONCURRENCIES.map((concurrency) => ({
    concurrency,
    baselineCosts: [] as typeof rollmillCosts,
  }));
  while (rollmillCosts.length < ROUND_COUNT) {
    console.error(`timing round ${rollmillCosts.length + 1}`);
    for (const { concurrency, baselineCosts } of baselines)
      baselineCosts.push(await runWithServer(0, (url) => measureBaselineCost(url, concurrency)));
    rollmillCosts.push(await runWithServer(0, measureRollmillCost));
  }
  const baselineRows = baselines.map(({ concurrency, baselineCosts }) => {
    const medianBaselineCost = findMedianCost(baselineCosts);
    const ratios = baselineCosts.map((cost, round) => computeTurnRate(rollmillCosts[round]) / computeTurnRate(cost));
    const ratioRange = `${Math.min(...ratios).toFixed(1)} to ${Math.max(...ratios).toFixed(1)}`;
    const ratio = computeTurnRate(findMedianCost(rollmillCosts)) / computeTurnRate(medianBaselineCost);
    return [...formatCostRow("verifiers 0.2.0", concurrency, medianBaselineCost), `${ratio.toFixed(1)}x`, ratioRange];
  });
  return formatTable([
    ["client", "in flight", "turns", "mean request", "CPU s", "turns/CPU s", "rollmill's lead", "range"],
    formatCostRow("rollmill eval", CONCURRENCY, findMedianCost(rollmillCosts)),
    ...baselineRows,
  ]);
}

async function measureInFlightRow(delayMs: number): Promise<string[]> {
  console.error(`timing ${MAX_IN_FLIGHT} in flight, with a server delay of ${delayMs} ms`);
  // Twice the concurrency limit, so that episodes finish and are saved while others are running.
  const exampleCount = 2 * MAX_IN_FLIGHT;
  const loopDelayHistogram = monitorEventLoopDelay({ resolution: 1 });
  const { usage, seconds, peakRequests, peakConnections } = await runWithServer(delayMs, (baseUrl) => {
    loopDelayHistogram.enable();
    const options = {
      env: ENV,
      model: MODEL,
      baseUrl,
      examples: exampleCount,
      maxConcurrent: MAX_IN_FLIGHT,
      out: createRunDirectory(),
    };
    return evaluate(options).finally(() => loopDelayHistogram.disable());
  });
  const turnCount = checkTurnCount(usage.requests, exampleCount);
  return [
    `${delayMs} ms`,
    ...[MAX_IN_FLIGHT, peakRequests, peakConnections, turnCount / seconds].map((count) => formatCount(count)),
    ...[loopDelayHistogram.percentile(99), loopDelayHistogram.max].map(
      (nanoseconds) => `${(nanoseconds / 1e6).toFixed(1)} ms`,
    ),
  ];
}

try {
  const costTable = await measureCostTable();
  const inFlightTable = formatTable([
    ["server delay", "in flight", "peak requests", "peak connections", "turns/s", "loop delay p99", "max"],
    await measureInFlightRow(200),
    await measureInFlightRow(0),
  ]);
  console.log(`${MACHINE_DESCRIPTION}\n\n${costTable}\n\n${inFlightTable}`);
} finally {
  rmSync(tempDirectory, { recursive: true });
}
