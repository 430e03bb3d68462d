// Starts `rollmill serve`, and provides clients that use the trainers' protocols.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import WebSocket from "ws";
import { loadEnvironment } from "../../src/index.ts";
import { createEnvOptions, createTempDirectory, parseLines, spawnCli } from "./files.ts";
import { collectRollouts, runCliForJson } from "./runs.ts";
import { selectCount } from "./scale.ts";
import { waitUntil } from "./until.ts";

async function waitForServerUrl({ child, output }) {
  await waitUntil(() => output.stdout.includes("\n") || child.exitCode !== null);
  if (output.stdout === "") throw new Error(output.stderr);
  return JSON.parse(output.stdout).url;
}

export async function startServer(env, ...flags) {
  const cliProcess = spawnCli(
    "serve",
    env,
    "--port",
    0,
    "--json",
    ...(flags.includes("--workers") ? [] : ["--workers", selectCount({ unit: 1, full: 2 })]),
    ...flags,
  );
  return { ...cliProcess, url: await waitForServerUrl(cliProcess) };
}

/** Sends each request on a new connection, so that a session's requests reach every server process. */
export async function sendHttpRequest(url, body, headers = {}) {
  // The path is sent without normalization, so dot segments are preserved.
  const path = url.replace(/^http:\/\/[^/]+/, "") || "/";
  const clientRequest = request(new URL(url).origin, {
    path,
    method: body === undefined ? "GET" : "POST",
    headers,
    agent: false,
  });
  const [response] = await once(clientRequest.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  return {
    status: response.statusCode,
    text,
    json: text.startsWith("{") ? JSON.parse(text) : null,
    cookie: response.headers["set-cookie"]?.[0].split(";")[0],
  };
}

export async function connectClient(url, query = "", options = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/ws${query}`, options);
  const frames = [];
  socket.on("message", (data) => frames.push(JSON.parse(String(data))));
  const closed = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  const send = async (frame) => {
    socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
    if (frames.length === 0) await once(socket, "message");
    return frames.shift().data;
  };
  return {
    socket,
    closed,
    send,
    reset: (data) => send({ type: "reset", data }),
    step: (data) => send({ type: "step", data }),
  };
}

export const createToolAction = (tool_name, args = {}) => ({ type: "call_tool", tool_name, arguments: args });

export const createCallMessage = (name, text) => ({ tool_calls: [{ function: { name, arguments: text } }] });

export async function createTaskFile(env, trainer, ...flags) {
  const taskFilePath = join(createTempDirectory(), "new", "tasks.json");
  await runCliForJson("tasks", env, "--for", trainer, "--out", taskFilePath, ...flags);
  return readFileSync(taskFilePath, "utf8");
}

export async function createNemoGymRows(env, ...flags) {
  return parseLines(await createTaskFile(env, "nemo-gym", ...flags));
}

/**
 * Returns a scripted policy's messages for the training example `index`, and an in-process session for the same seed.
 */
export async function createEpisodeScript(index, { env = "pdf-form-fill", envArgs, policy = "solver" } = {}) {
  const [record] = await collectRollouts({ env, envArgs, policy, start: index, examples: 1 });
  const turns = record.messages.filter(({ role }) => role === "assistant");
  const calls = turns.flatMap(({ tool_calls = [] }) =>
    tool_calls.map(({ function: call }) => [call.name, call.arguments]),
  );
  return { record, turns, calls, session: (await loadEnvironment(env, envArgs)).start(record.seed) };
}

/** Spawns `rollmill view` with `cacheDirectory` as its XDG_CACHE_HOME. */
export async function startViewer(cacheDirectory, ...args) {
  const cliProcess = spawnCli(
    "view",
    ...args,
    "--port",
    0,
    "--json",
    createEnvOptions({ XDG_CACHE_HOME: cacheDirectory }),
  );
  return { ...cliProcess, ...createViewerClient(await waitForServerUrl(cliProcess)) };
}

export function createViewerClient(url) {
  const fetchRoute = (route, params = {}) => fetch(`${url}api/${route}?${new URLSearchParams(params)}`);
  /** Polls `route` until the response covers the complete run, and returns the parsed body. */
  async function fetchJson(route, params) {
    for (;;) {
      const response = await fetchRoute(route, params);
      if (!response.ok) throw new Error(await response.text());
      const responseBody = await response.json();
      if ((responseBody.share ?? 1) === 1) return responseBody;
      await sleep(20);
    }
  }
  return { url, fetchRoute, fetchJson };
}
