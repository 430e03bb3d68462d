// Compares `rollmill serve` with OpenEnv's server under the same load, and measures its memory with open and abandoned
// sessions. Requires Linux for /proc, and `bash scripts/setup-interop.sh openenv` for the baseline. Usage: npm run
// bench:serve -- [all|speed|open|abandoned] [SCALE] [CONNECTIONS]. A SCALE below 1 reduces the measurement duration and
// the session counts.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { formatCount, formatTable } from "../src/cli/terminal.ts";
import { rollouts } from "../src/index.ts";
import {
  CORE_COUNT,
  computeMedian,
  findFreePort,
  MACHINE_DESCRIPTION,
  readCpuSeconds,
  readProcessStat,
} from "./processes.ts";

const SECTION = process.argv[2] ?? "all";
const SCALE = Number(process.argv[3] ?? 1);
const CONNECTION_COUNT = Number(process.argv[4] ?? 64);
const ROUND_COUNT = 3;
const MEASUREMENT_DURATION_MS = 5000 * SCALE;
const OPEN_SESSION_COUNT = Math.ceil(10_000 * SCALE);
const ABANDONED_BATCH_SIZE = Math.ceil(20_000 * SCALE);
const ABANDONED_BATCH_COUNT = 5;
const IDLE_SECONDS = 2;

type CommandBuilder = (port: number) => (string | number)[];

interface Server {
  child: ChildProcess;
  port: number;
}

/** The requests of one solver episode. `frames` contains the reset frame followed by the step frames. */
interface EpisodeScript {
  seed: number;
  calls: { name: string; arguments: string }[];
  frames: string[];
}

interface StepResponse {
  observation: { message?: string };
  reward: number | null;
  done: boolean;
}

async function collectSolverScripts(): Promise<EpisodeScript[]> {
  const scripts: EpisodeScript[] = [];
  for await (const { seed, messages } of rollouts({ env: "pdf-form-fill", policy: "solver", examples: 1000 })) {
    const calls = messages
      .flatMap((message) => (message.role === "assistant" ? (message.tool_calls ?? []) : []))
      .map((call) => call.function);
    const steps = calls.map(({ name, arguments: args }) => ({
      type: "step",
      data: { type: "call_tool", tool_name: name, arguments: JSON.parse(args) },
    }));
    const frames = [{ type: "reset", data: { seed } }, ...steps].map((frame) => JSON.stringify(frame));
    scripts.push({ seed, calls, frames });
  }
  return scripts;
}

async function runWithServer<T>(buildCommand: CommandBuilder, callback: (server: Server) => Promise<T>): Promise<T> {
  const port = await findFreePort();
  const [program, ...args] = buildCommand(port).map(String);
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  const stopServer = (): boolean => child.kill();
  process.once("exit", stopServer);
  try {
    while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => null))?.ok) {
      assert.equal(child.exitCode, null, `${program} exited during start-up`);
      await sleep(100);
    }
    // The health check reaches only one worker, so wait until CPU usage shows that all workers have loaded.
    const server = { child, port };
    for (let previousCpuSeconds = -1; readServerCpuSeconds(server) - previousCpuSeconds > 0.05; await sleep(500))
      previousCpuSeconds = readServerCpuSeconds(server);
    return await callback(server);
  } finally {
    stopServer();
    await exited;
  }
}

function createRollmillCommand(...flags: (string | number)[]): CommandBuilder {
  const serveArgs = [process.execPath, "dist/bundle/cli.js", "serve", "pdf-form-fill"];
  return (port) => [...serveArgs, "--port", port, "--drain-seconds", 0, ...flags];
}

function createEchoCommand(style: "async" | "plain"): CommandBuilder {
  return (port) => [".venv/openenv/bin/python", "bench/baseline/openenv_echo.py", port, CORE_COUNT, style];
}

function sumOverProcesses({ child }: Server, measureProcess: (pid: string) => number): number {
  const parentPids = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [pid, readProcessStat(pid)[1]]);
  const sumProcessTree = (rootPid: string): number =>
    parentPids.reduce(
      (sum, [pid, parentPid]) => (parentPid === rootPid ? sum + sumProcessTree(pid) : sum),
      measureProcess(rootPid),
    );
  return sumProcessTree(String(child.pid));
}

function readServerCpuSeconds(server: Server): number {
  return sumOverProcesses(server, readCpuSeconds);
}

const FOOTPRINT_COLUMNS = ["PSS", "RSS", "descriptors"];

function measureFootprint(server: Server): string[] {
  const memory = ["Pss", "Rss"].map((name) => {
    const linePattern = new RegExp(`^${name}: +(\\d+) kB`, "m");
    const kibibytes = sumOverProcesses(server, (pid) =>
      Number(linePattern.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]),
    );
    return `${Math.round((kibibytes * 1024) / 1e6)} MB`;
  });
  return [...memory, formatCount(sumOverProcesses(server, (pid) => readdirSync(`/proc/${pid}/fd`).length))];
}

/** A WebSocket with one request in flight. */
class Client {
  readonly socket: WebSocket;
  /** The WebSocket's underlying TCP socket. */
  stream!: Socket;
  private pendingRequest?: { resolve(frame: string): void; reject(error: Error): void };

  private constructor(port: number) {
    this.socket = new WebSocket(`ws://127.0.0.1:${port}/ws`, { perMessageDeflate: false })
      .on("upgrade", (response) => {
        this.stream = response.socket;
      })
      .on("message", (frame) => this.pendingRequest?.resolve(String(frame)))
      .on("error", (error) => this.pendingRequest?.reject(error))
      .on("close", (code) => this.pendingRequest?.reject(new Error(`the socket closed with ${code}`)));
  }

  static async connect({ port }: Server): Promise<Client> {
    const client = new Client(port);
    await once(client.socket, "open");
    return client;
  }

  async send(frame: string): Promise<StepResponse> {
    const responseText = await new Promise<string>((resolve, reject) => {
      this.pendingRequest = { resolve, reject };
      this.socket.send(frame, (error) => error && reject(error));
    });
    const { type, data } = JSON.parse(responseText);
    assert.equal(type, "observation", responseText);
    return data;
  }
}

/** Runs `count` jobs, at most CONNECTION_COUNT at a time. */
async function runInParallel<T>(jobCount: number, runJob: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let nextIndex = 0;
  const runWorkerLoop = async (): Promise<void> => {
    while (nextIndex < jobCount) {
      const index = nextIndex++;
      results[index] = await runJob(index);
    }
  };
  await Promise.all(Array.from({ length: CONNECTION_COUNT }, runWorkerLoop));
  return results;
}

interface Workload {
  frames: string[];
  /** Throws unless the response to the last step has the expected value. */
  checkResponse(lastResponse: StepResponse): void;
}

type LoadMetrics = Record<"stepsPerCpuSecond" | "stepsPerSecond" | "p50" | "p99", number>;

/** Runs complete episodes for MEASUREMENT_DURATION_MS. Resets use server CPU time, but do not count as steps. */
async function measureLoad(server: Server, workloads: readonly Workload[]): Promise<LoadMetrics> {
  const clients = await runInParallel(CONNECTION_COUNT, () => Client.connect(server));
  const latencies: number[] = [];
  let episodeCount = 0;
  const initialCpuSeconds = readServerCpuSeconds(server);
  const startedAt = performance.now();
  const runEpisodes = async (client: Client): Promise<void> => {
    while (performance.now() - startedAt < MEASUREMENT_DURATION_MS) {
      const { frames, checkResponse } = workloads[episodeCount++ % workloads.length];
      let lastResponse = await client.send(frames[0]);
      for (let step = 1; step < frames.length; step++) {
        const sentAt = performance.now();
        lastResponse = await client.send(frames[step]);
        latencies.push(performance.now() - sentAt);
      }
      checkResponse(lastResponse);
    }
  };
  await Promise.all(clients.map(runEpisodes));
  const seconds = (performance.now() - startedAt) / 1000;
  const cpuSeconds = readServerCpuSeconds(server) - initialCpuSeconds;
  for (const { socket } of clients) socket.send('{"type":"close"}');
  await Promise.all(clients.map(({ socket }) => once(socket, "close")));
  const sortedLatencies = Float64Array.from(latencies).sort();
  const [p50, p99] = [0.5, 0.99].map((quantile) => sortedLatencies[Math.floor(sortedLatencies.length * quantile)]);
  return {
    stepsPerCpuSecond: sortedLatencies.length / cpuSeconds,
    stepsPerSecond: sortedLatencies.length / seconds,
    p50,
    p99,
  };
}

async function measureSpeed(scripts: readonly EpisodeScript[]): Promise<string> {
  const formWorkloads = scripts.map(
    ({ frames }): Workload => ({ frames, checkResponse: ({ reward }) => assert.equal(reward, 1) }),
  );
  const echoWorkloads = scripts.map(
    ({ frames: [reset, ...steps] }): Workload => ({
      frames: [reset, ...steps.map((message) => JSON.stringify({ type: "step", data: { message } }))],
      checkResponse: ({ observation }) => assert.equal(observation.message, steps.at(-1)),
    }),
  );
  // Each round measures all servers consecutively, so that background load affects them equally. The first round is a
  // warm-up.
  const [, ...rounds] = await runWithServer(createRollmillCommand(), (rollmillServer) =>
    runWithServer(createEchoCommand("async"), (asyncEchoServer) =>
      runWithServer(createEchoCommand("plain"), async (syncEchoServer) => {
        const roundMetrics: LoadMetrics[][] = [];
        while (roundMetrics.length <= ROUND_COUNT)
          roundMetrics.push([
            await measureLoad(rollmillServer, formWorkloads),
            await measureLoad(asyncEchoServer, echoWorkloads),
            await measureLoad(syncEchoServer, echoWorkloads),
          ]);
        return roundMetrics;
      }),
    ),
  );
  const rows = ["rollmill, pdf-form-fill", "OpenEnv, async echo", "OpenEnv, plain echo"].map((name, serverIndex) => {
    const computeMedianMetric = (metric: keyof LoadMetrics): number =>
      computeMedian(rounds.map((round) => round[serverIndex][metric]));
    const ratios = rounds.map((round) => round[0].stepsPerCpuSecond / round[serverIndex].stepsPerCpuSecond);
    const ratioRange = `${Math.min(...ratios).toFixed(1)} to ${Math.max(...ratios).toFixed(1)}`;
    return [
      name,
      formatCount(computeMedianMetric("stepsPerCpuSecond")),
      ...(serverIndex === 0 ? ["", ""] : [`${computeMedian(ratios).toFixed(2)}x`, ratioRange]),
      formatCount(computeMedianMetric("stepsPerSecond")),
      `${computeMedianMetric("p50").toFixed(1)} ms`,
      `${computeMedianMetric("p99").toFixed(1)} ms`,
    ];
  });
  return formatTable([
    [`${CONNECTION_COUNT} connections`, "steps/CPU-second", "ratio", "range", "steps/s", "p50", "p99"],
    ...rows,
  ]);
}

const agent = new Agent({ keepAlive: true });

/** Returns the session's cookie. */
async function postRequest({ port }: Server, path: string, body: string, cookie?: string): Promise<string | undefined> {
  const clientRequest = request({
    host: "127.0.0.1",
    port,
    path,
    method: "POST",
    agent,
    headers: cookie ? { cookie } : {},
  });
  const [response] = (await once(clientRequest.end(body), "response")) as [IncomingMessage];
  assert.equal(response.statusCode, 200, await text(response));
  return response.headers["set-cookie"]?.[0].split(";")[0];
}

async function startWebSocketSession(server: Server, { frames }: EpisodeScript, stepCount: number): Promise<Client> {
  const client = await Client.connect(server);
  for (const frame of frames.slice(0, 1 + stepCount)) assert.equal((await client.send(frame)).done, false);
  return client;
}

async function startHttpSession(server: Server, { seed, calls }: EpisodeScript, stepCount: number): Promise<undefined> {
  const cookie = await postRequest(server, "/seed_session", JSON.stringify({ task: { seed } }));
  for (const call of calls.slice(0, stepCount)) await postRequest(server, `/${call.name}`, call.arguments, cookie);
}

async function measureOpenSessions(scripts: readonly EpisodeScript[]): Promise<string> {
  const rows = [["sessions, halfway through", ...FOOTPRINT_COLUMNS]];
  for (const [name, startSession] of Object.entries({ WebSocket: startWebSocketSession, "NeMo Gym": startHttpSession }))
    await runWithServer(createRollmillCommand(), async (server) => {
      if (rows.length === 1) rows.push(["none", ...measureFootprint(server)]);
      const clients = await runInParallel<Client | undefined>(OPEN_SESSION_COUNT, (index) => {
        const script = scripts[index % scripts.length];
        return startSession(server, script, script.calls.length >> 1);
      });
      rows.push([`${formatCount(OPEN_SESSION_COUNT)} ${name}`, ...measureFootprint(server)]);
      for (const client of clients) client?.socket.terminate();
    });
  return formatTable(rows);
}

function measureAbandonedSessions(scripts: readonly EpisodeScript[]): Promise<string> {
  return runWithServer(createRollmillCommand("--idle-seconds", IDLE_SECONDS), async (server) => {
    const rows = [
      ["abandoned sessions", ...FOOTPRINT_COLUMNS],
      ["0", ...measureFootprint(server)],
    ];
    for (let batch = 1; batch <= ABANDONED_BATCH_COUNT; batch++) {
      const halfClosedSockets: Socket[] = [];
      // Abandons a third of the sessions each way: an unscored HTTP session, a terminated socket, a half-closed socket.
      await runInParallel(ABANDONED_BATCH_SIZE, async (index) => {
        const script = scripts[index % scripts.length];
        if (index % 3 === 0) return startHttpSession(server, script, 2);
        const { socket, stream } = await startWebSocketSession(server, script, 2);
        if (index % 3 === 1) return socket.terminate();
        // The socket is paused and stays open until the measurement, so that only the server can release the session.
        halfClosedSockets.push(stream.pause().end());
      });
      agent.destroy();
      await sleep(2 * IDLE_SECONDS * 1000);
      rows.push([formatCount(batch * ABANDONED_BATCH_SIZE), ...measureFootprint(server)]);
      for (const stream of halfClosedSockets) stream.destroy();
    }
    return formatTable(rows);
  });
}

const selectedSections = Object.entries({
  speed: measureSpeed,
  open: measureOpenSessions,
  abandoned: measureAbandonedSessions,
}).filter(([name]) => [name, "all"].includes(SECTION));
assert(selectedSections.length > 0, "SECTION must be one of all, speed, open, abandoned");
const scripts = await collectSolverScripts();
console.log(MACHINE_DESCRIPTION);
for (const [, measureSection] of selectedSections) console.log(`\n${await measureSection(scripts)}`);
