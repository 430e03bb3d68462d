import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isObject } from "../../../src/core/arguments.ts";
import { createEnvOptions, createTempDirectory, readRows, spawnCli, spawnCliSync } from "../../support/files.ts";
import { runCliForJson } from "../../support/runs.ts";
import {
  connectClient,
  createEpisodeScript,
  createToolAction,
  sendHttpRequest,
  startServer,
} from "../../support/server.ts";

const FORM_ENV = "pdf-form-fill";

test("cross-origin browser requests are rejected", async () => {
  const { url } = await startServer(FORM_ENV, "--workers", 1);
  const browserHeaderSets = [
    { origin: "https://example.com" },
    { origin: "null" },
    { origin: "http://localhost:1" },
    { "sec-fetch-site": "cross-site" },
    { host: "example.com", origin: "http://example.com" },
    { host: "example.com" },
  ];
  for (const headers of browserHeaderSets) {
    expect((await sendHttpRequest(`${url}/reset`, {}, headers)).status).toBe(403);
    await expect(connectClient(url, "", { headers })).rejects.toThrow("403");
  }
  expect((await (await connectClient(url, "", { origin: url })).reset({})).done).toBe(false);
});

test("a non-loopback host requires a token, and every route except /health then checks it", async () => {
  const rejectedResult = spawnCliSync("serve", FORM_ENV, "--host", "0.0.0.0");
  expect([rejectedResult.status, rejectedResult.stderr]).toEqual([2, expect.stringContaining("ROLLMILL_TOKEN")]);
  const { url } = await startServer(FORM_ENV, "--workers", 1, createEnvOptions({ ROLLMILL_TOKEN: "open-sesame" }));
  const pendingResponses = [
    sendHttpRequest(`${url}/health`),
    sendHttpRequest(`${url}/schema`),
    sendHttpRequest(`${url}/reset`, {}, { authorization: "Bearer open-sesam" }),
    sendHttpRequest(`${url}/reset`, {}, { authorization: "Bearer open-sesame", host: "trainer.example" }),
    sendHttpRequest(`${url}/token/open-sesame/schema`),
  ];
  expect((await Promise.all(pendingResponses)).map(({ status }) => status)).toEqual([200, 401, 401, 200, 200]);
  await expect(connectClient(url)).rejects.toThrow("401");
  expect((await (await connectClient(`${url}/token/open-sesame`)).reset({})).done).toBe(false);
  const portInUseResult = await spawnCli("serve", FORM_ENV, "--port", new URL(url).port).exited;
  expect([portInUseResult.status, portInUseResult.stderr]).toEqual([
    1,
    expect.stringContaining("is in use; choose another --port"),
  ]);
});

test("--max-sessions applies across all processes, and closed sessions are freed", async () => {
  const { url } = await startServer(FORM_ENV, "--max-sessions", 3);
  const [firstClient, secondClient] = [await connectClient(url), await connectClient(url)];
  await Promise.all([firstClient.reset({}), secondClient.reset({})]);
  expect((await sendHttpRequest(`${url}/reset`, { seed: "bad" })).status).toBe(422);
  expect((await sendHttpRequest(`${url}/reset`, {})).status).toBe(200);
  expect(await (await connectClient(url)).reset({})).toEqual({
    code: "CAPACITY_REACHED",
    message: expect.stringContaining("3 open sessions"),
  });
  expect((await sendHttpRequest(`${url}/seed_session`, {})).status).toBe(503);
  firstClient.socket.terminate();
  await expect.poll(() => sendHttpRequest(`${url}/reset`, {})).toMatchObject({ status: 200 });
});

test("an idle session is freed, with or without a socket", async () => {
  const { url } = await startServer(FORM_ENV, "--workers", 1, "--idle-seconds", 1);
  const { session_id } = (await sendHttpRequest(`${url}/reset`, {})).json;
  // Polling the first session would reset its idle timer. This session is newer, so it expires no earlier.
  const client = await connectClient(url);
  await client.reset({});
  expect(await client.closed).toBe(1001);
  expect((await sendHttpRequest(`${url}/end`, { session_id })).status).toBe(404);
});

/** Returns the expected `data` of the response to a random frame. No such frame is a valid tool call or JSON-RPC request. */
function getExpectedResponse(text, { isScored }) {
  let frame: unknown;
  try {
    frame = JSON.parse(text);
  } catch {
    return { code: "INVALID_JSON" };
  }
  if (!isObject(frame)) return { code: "VALIDATION_ERROR" };
  const { type, data } = frame;
  if ((type === "step" || type === "reset") && !isObject(data)) return { code: "VALIDATION_ERROR" };
  switch (type) {
    case "step":
      return { observation: { result: expect.stringContaining('"ok":false') }, reward: null, done: isScored };
    case "reset":
      if (Object.keys(data).length > 0) return { code: "VALIDATION_ERROR" };
      return { observation: { messages: [{ role: "system" }, { role: "user" }] }, reward: null, done: false };
    case "end":
      return isScored ? { code: "EXECUTION_ERROR" } : { reward: 0, done: true };
    case "state":
      return { episode_id: expect.any(String), step_count: expect.any(Number), done: isScored };
    case "mcp":
      return { jsonrpc: "2.0", id: null, error: { code: -32600 } };
    default:
      return { code: "UNKNOWN_TYPE" };
  }
}

test("each malformed frame gets the matching error, and other sessions are unaffected", async () => {
  const { url } = await startServer(FORM_ENV, "--workers", 1);
  const { calls } = await createEpisodeScript(4);
  const [validClient, fuzzClient, oversizedClient, rawClient] = await Promise.all(
    [1, 2, 3, 4].map(() => connectClient(url)),
  );
  await validClient.reset({ seed: 4 });
  await fuzzClient.reset({});
  const framesArbitrary = fc.oneof(
    fc.string(),
    fc.json(),
    fc.record({ type: fc.constantFrom("step", "reset", "mcp", "state", "end", "toString"), data: fc.jsonValue() }),
  );
  const episode = { isScored: false };
  for (const frame of [
    ...(await fc.sample(framesArbitrary, { seed: 1, numRuns: 500 })),
    `{"type":"step","data":{"arguments":${"[".repeat(1e5)}${"]".repeat(1e5)}}}`,
    '"\\'.repeat(1e6),
  ]) {
    const text = typeof frame === "string" ? frame : JSON.stringify(frame);
    const expected = getExpectedResponse(text, episode);
    const response = await fuzzClient.send(text);
    expect(response, text.slice(0, 200)).toMatchObject(expected);
    if ("done" in response) episode.isScored = response.done;
  }
  oversizedClient.socket.send("x".repeat(9 * 2 ** 20));
  rawClient.socket._socket.write(Buffer.alloc(64, 0xff));
  expect([await oversizedClient.closed, await rawClient.closed]).toEqual([1009, 1002]);
  expect((await sendHttpRequest(`${url}/reset`, "x".repeat(9 * 2 ** 20), { connection: "keep-alive" })).status).toBe(
    413,
  );
  const steps = [];
  for (const [name, text] of calls) steps.push(await validClient.step(createToolAction(name, JSON.parse(text))));
  expect(steps.at(-1).reward).toBe(1);
});

test("a worker process that exits is replaced, and its sessions get an error and no reward", async () => {
  const { url, child, waitForStderr } = await startServer(FORM_ENV, "--max-sessions", 2);
  const sessionIds = [
    (await sendHttpRequest(`${url}/reset`, {})).json.session_id,
    (await sendHttpRequest(`${url}/reset`, {})).json.session_id,
  ];
  process.kill(Number.parseInt(String(execFileSync("pgrep", ["-P", String(child.pid)])), 10), "SIGKILL");
  await waitForStderr("starting another");
  const endResponses = await Promise.all(sessionIds.map((session_id) => sendHttpRequest(`${url}/end`, { session_id })));
  expect(endResponses.map(({ status }) => status).sort()).toEqual([200, 404]);
  expect((await sendHttpRequest(`${url}/reset`, {})).status).toBe(200);
});

test("SIGTERM lets open episodes finish, and the scored episodes form a valid run", async () => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--out", outputDirectory);
  const { calls, record } = await createEpisodeScript(6);
  const [validClient, earlyEndClient, disconnectingClient] = await Promise.all([1, 2, 3].map(() => connectClient(url)));
  for (const client of [validClient, earlyEndClient, disconnectingClient]) {
    await client.reset({ seed: 6 });
    for (const [name, text] of calls.slice(0, 3)) await client.step(createToolAction(name, JSON.parse(text)));
  }
  disconnectingClient.socket.close();
  child.kill("SIGTERM");
  const getHealthStatus = async () => (await sendHttpRequest(`${url}/health`)).status;
  // Connections are distributed round-robin over the two processes.
  await expect.poll(async () => [await getHealthStatus(), await getHealthStatus()]).toEqual([503, 503]);
  expect((await validClient.reset({})).code).toBe("CAPACITY_REACHED");
  const { reward } = await earlyEndClient.send({ type: "end" });
  for (const [name, text] of calls.slice(3)) await validClient.step(createToolAction(name, JSON.parse(text)));
  expect((await exited).status).toBe(0);

  const rows = readRows(outputDirectory).sort((a, b) => a.reward - b.reward);
  expect(rows).toEqual([
    expect.objectContaining({ reward, stop_condition: "ended_by_trainer" }),
    { ...record, policy: "trainer", rollout: expect.any(Number) },
  ]);
  expect((await runCliForJson("verify", outputDirectory)).ok).toBe(true);
  expect(await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory())).toMatchObject({
    episodes: 2,
    rescored: 0,
    stop_conditions: { ended_by_trainer: 1 },
  });
  expect((await runCliForJson("export", outputDirectory, "--format", "dpo", "--out", createTempDirectory())).rows).toBe(
    1,
  );
});

test("a recording persists after SIGKILL, and a later server appends to it", async () => {
  const outputDirectory = createTempDirectory();
  const recordEpisodes = async (episodeCount) => {
    const server = await startServer(FORM_ENV, "--out", outputDirectory, "--drain-seconds", 0);
    const client = await connectClient(server.url);
    for (let episodeIndex = 0; episodeIndex < episodeCount; episodeIndex++)
      await client.reset({ seed: episodeIndex % 7 }).then(() => client.send({ type: "end" }));
    await client.reset({});
    return server;
  };
  const killedServer = await recordEpisodes(1100);
  await expect
    .poll(
      async () =>
        (await runCliForJson("analyze", outputDirectory, "--sample", 0, "--output-dir", createTempDirectory()))
          .episodes,
    )
    .toBe(1100);
  killedServer.child.kill("SIGKILL");
  await killedServer.exited;
  const stoppedServer = await recordEpisodes(5);
  stoppedServer.child.kill("SIGINT");
  expect((await stoppedServer.exited).stderr).toContain("1 of the episodes unscored");
  expect(new Set(readRows(outputDirectory).map(({ rollout }) => rollout)).size).toBe(1105);
  expect([(await runCliForJson("verify", outputDirectory)).rows, readdirSync(outputDirectory).sort()]).toEqual([
    1105,
    ["README.md", "data", "manifest.json"],
  ]);
  expect(spawnCliSync("serve", FORM_ENV, "--out", outputDirectory, "-a", '{"max_turns": 5}').stderr).toContain(
    "different run",
  );
});
