import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { availableParallelism, cpus } from "node:os";
import type { RunReport } from "../src/commands/run.ts";

export const CORE_COUNT = availableParallelism();
export const MACHINE_DESCRIPTION = `${cpus()[0].model}, ${CORE_COUNT} cores, Node ${process.version}`;

const CLI_PATH = "dist/bundle/cli.js";
const PYTHON_PATH = existsSync(".venv/tools") ? ".venv/tools/bin/python" : "python3";

/** Runs a Python baseline and returns the rates that it prints, which exclude its start-up. */
export function runBaseline(script: string, ...args: (string | number)[]): Record<string, number> {
  return JSON.parse(execFileSync(PYTHON_PATH, [`bench/baseline/${script}`, ...args.map(String)], { encoding: "utf8" }));
}

/** Runs the CLI, and measures the wall-clock time of the entire process. */
export function runRollmill<Report = RunReport>(...args: (string | number)[]): Report & { wallSeconds: number } {
  const startedAt = performance.now();
  const output = execFileSync(process.execPath, [CLI_PATH, ...args.map(String), "--json"], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
  return { ...JSON.parse(output), wallSeconds: (performance.now() - startedAt) / 1000 };
}

/** A module that writes the process's peak RSS to file descriptor 3 on exit. Worker threads also load it. */
const PEAK_MEMORY_HOOK_URL = `data:text/javascript,import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS * 1024)));`;

/** Measures the wall-clock time and peak memory of any command, ignoring its stdout. */
export function measureCommand(...args: (string | number)[]): { seconds: number; peakBytes: number } {
  const startedAt = performance.now();
  const { status, stderr, output } = spawnSync(
    process.execPath,
    ["--import", PEAK_MEMORY_HOOK_URL, CLI_PATH, ...args.map(String)],
    {
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    },
  );
  if (status !== 0) throw new Error(`rollmill ${args.join(" ")}: ${stderr}`);
  return { seconds: (performance.now() - startedAt) / 1000, peakBytes: Number(output[3]) };
}

export function computeMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function findFreePort(): Promise<number> {
  const probeServer = createServer().listen(0, "127.0.0.1");
  await once(probeServer, "listening");
  const { port } = probeServer.address() as AddressInfo;
  await once(probeServer.close(), "close");
  return port;
}

/**
 * Returns the fields of `/proc/PID/stat` from the third onward. The second field is a name, which may contain spaces.
 */
export function readProcessStat(pid: string): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  } catch {
    return [];
  }
}

/** Linux's USER_HZ on every architecture that Node supports. */
const TICKS_PER_SECOND = 100;

export function readCpuSeconds(pid: string): number {
  const [userTicks, systemTicks] = readProcessStat(pid).slice(11, 13).map(Number);
  return (userTicks + systemTicks) / TICKS_PER_SECOND;
}
