// Compares two single-thread workers through Redis with two local threads, and measures the coordinator's and Redis's
// CPU time per shard. Requires Linux, redis-server on the PATH and 12 GB of temporary space. Usage: npm run bench:queue
// -- [ROUNDS]
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatCount, formatTable } from "../src/cli/terminal.ts";
import { SHARD_EPISODES } from "../src/core/limits.ts";
import { type RunOptions, run } from "../src/index.ts";
import { computeMedian, findFreePort, MACHINE_DESCRIPTION, readCpuSeconds } from "./processes.ts";

const ROUND_COUNT = Number(process.argv[2] ?? 3);
const CASES: Record<string, { shardCount: number; writesOutput: boolean }> = {
  "solver, scores": { shardCount: 600, writesOutput: false },
  "solver, jsonl": { shardCount: 200, writesOutput: true },
};
const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));
const children: ChildProcess[] = [];

async function spawnAndWaitForOutput(
  readyText: string,
  program: string,
  ...args: (string | number)[]
): Promise<ChildProcess> {
  const child = spawn(program, args.map(String), { cwd: tempDirectory });
  children.push(child);
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk) => String(chunk).includes(readyText) && resolve());
    child.on("error", reject).on("exit", () => reject(new Error(`${program} exited before it was ready`)));
  });
  return child;
}

async function measureRun(
  options: Partial<RunOptions>,
  writesOutput: boolean,
  redis: ChildProcess,
): Promise<Record<"rate" | "coordinator" | "redis", number>> {
  const outputDirectory = writesOutput ? join(tempDirectory, "run") : undefined;
  const [initialCpuUsage, initialRedisCpuSeconds] = [process.cpuUsage(), readCpuSeconds(String(redis.pid))];
  const { steps_per_second: rate } = await run({ env: "pdf-form-fill", out: outputDirectory, ...options });
  const { user, system } = process.cpuUsage(initialCpuUsage);
  const cpuSeconds = {
    coordinator: (user + system) / 1e6,
    redis: readCpuSeconds(String(redis.pid)) - initialRedisCpuSeconds,
  };
  if (outputDirectory) rmSync(outputDirectory, { recursive: true });
  return { rate, ...cpuSeconds };
}

try {
  const port = await findFreePort();
  const queueUrl = `redis://127.0.0.1:${port}`;
  const redis = await spawnAndWaitForOutput(
    "Ready to accept",
    "redis-server",
    "--port",
    port,
    "--bind",
    "127.0.0.1",
    "--save",
    "",
  );
  const workerArgs = [join(process.cwd(), "dist/bundle/cli.js"), "worker", "--queue", queueUrl, "--workers", 1];
  await Promise.all([0, 1].map(() => spawnAndWaitForOutput("waiting for runs", process.execPath, ...workerArgs)));
  const rows = [["", "local steps/s", "queue steps/s", "share", "range", "a shard: a thread", "coordinator", "Redis"]];
  for (const [name, { shardCount, writesOutput }] of Object.entries(CASES)) {
    const exampleCount = shardCount * SHARD_EPISODES;
    const rounds: Record<"local" | "remote", Awaited<ReturnType<typeof measureRun>>>[] = [];
    while (rounds.length < ROUND_COUNT)
      rounds.push({
        local: await measureRun({ examples: exampleCount, workers: 2 }, writesOutput, redis),
        remote: await measureRun({ examples: exampleCount, queue: queueUrl }, writesOutput, redis),
      });
    const rateRatios = rounds.map(({ local, remote }) => remote.rate / local.rate);
    const formatTimePerShard = (seconds: number[]): string =>
      `${((1000 * computeMedian(seconds)) / shardCount).toFixed(2)} ms`;
    rows.push([
      name,
      ...(["local", "remote"] as const).map((mode) =>
        formatCount(computeMedian(rounds.map((round) => round[mode].rate))),
      ),
      computeMedian(rateRatios).toFixed(2),
      `${Math.min(...rateRatios).toFixed(2)} to ${Math.max(...rateRatios).toFixed(2)}`,
      formatTimePerShard(rounds.map(({ local }) => local.coordinator)),
      formatTimePerShard(rounds.map(({ remote }) => remote.coordinator)),
      formatTimePerShard(rounds.map(({ remote }) => remote.redis)),
    ]);
  }
  console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable(rows)}`);
} finally {
  await Promise.all(children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  rmSync(tempDirectory, { recursive: true });
}
