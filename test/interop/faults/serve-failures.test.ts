import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createTempDirectory, readRows, writeTempFile } from "../../support/files.ts";
import { connectClient, createToolAction, sendHttpRequest, startServer } from "../../support/server.ts";
import { createUserModule } from "../../support/user-modules.ts";

const ROW = {
  prompt: "Go.",
  verification_info: { pydantic_config: "from pydantic import *\nclass M(BaseModel):\n    n: int", model_name: "M" },
};

async function serveOneRow() {
  const datasetPath = writeTempFile(JSON.stringify(ROW));
  const { url } = await startServer(
    "pydantic-adherence",
    "--workers",
    1,
    "-a",
    JSON.stringify({ dataset_name: datasetPath }),
  );
  return { file: datasetPath, client: await connectClient(url) };
}

/** Starts a server for an environment whose score is always NaN. */
function serveUnscorableEnvironment(...flags) {
  return startServer(createUserModule("episode.score = (out) => out.fill(NaN)"), "--workers", 1, ...flags);
}

test("a seed that the environment rejects leaves the episode in progress", async () => {
  const { client } = await serveOneRow();
  await client.reset({ seed: 0 });
  await client.step({});
  expect((await client.reset({ seed: 7 })).code).toBe("VALIDATION_ERROR");
  expect(await client.step({ n: 1 })).toMatchObject({ reward: 0.95, done: true });
});

test("a dataset that has changed since the server started is not served", async () => {
  const { file: datasetPath, client } = await serveOneRow();
  writeFileSync(datasetPath, JSON.stringify({ ...ROW, prompt: "Another task." }));
  expect((await client.reset({ max_turns: 2 })).message).toContain("has changed since the server started");
  expect((await client.reset({})).observation.messages.at(-1).content).toBe("Go.");
});

test("a NaN score is never reported, and does not affect later episodes", async () => {
  const { url, output } = await serveUnscorableEnvironment("--idle-seconds", 2);
  const client = await connectClient(url);
  await client.reset({ rewards: "stepwise" });
  expect((await client.step(createToolAction("guess"))).message).toContain("not a finite number");
  expect((await client.reset({ rewards: "stepwise" })).done).toBe(false);
  expect([await client.closed, output.stderr]).toEqual([1001, ""]);
});

test("/verify frees a session that has no score", async () => {
  const { url } = await serveUnscorableEnvironment("--max-sessions", 1);
  const { cookie } = await sendHttpRequest(`${url}/seed_session`, {});
  expect((await sendHttpRequest(`${url}/verify`, { response: {} }, { cookie })).status).toBe(500);
  expect((await sendHttpRequest(`${url}/seed_session`, {})).status).toBe(200);
});

test("the assigned port is unchanged after a restart of the only worker", async () => {
  const { url, child, waitForStderr } = await startServer("pdf-form-fill", "--workers", 1);
  process.kill(Number(execFileSync("pgrep", ["-P", String(child.pid)])), "SIGKILL");
  await waitForStderr("starting another");
  await expect.poll(() => sendHttpRequest(`${url}/reset`, {})).toMatchObject({ status: 200 });
});

test("a reply without a verdict fails only the affected session in every protocol, and is never rewarded", async () => {
  const modulePath = createUserModule(`const step = episode.step.bind(episode);
    episode.step = (action) => {
      if (action.number === 13) throw Object.assign(new Error("no verdict"), { name: "EpisodeError" });
      step(action);
    }`);
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(modulePath, "--out", outputDirectory, "-a", '{"highest":1}');
  const failingCall = createToolAction("guess", { number: 13 });
  const [client, otherClient] = [await connectClient(url), await connectClient(url)];
  for (const currentClient of [client, otherClient]) await currentClient.reset({ rewards: "stepwise" });
  for (const frame of [{ type: "step", data: failingCall }, { type: "end" }])
    expect(await client.send(frame)).toEqual({ code: "EXECUTION_ERROR", message: expect.stringContaining("verdict") });

  const openSession = async () => (await sendHttpRequest(`${url}/reset`, {})).json.session_id;
  const [httpId, mcpId] = [await openSession(), await openSession()];
  expect((await sendHttpRequest(`${url}/step`, { session_id: httpId, action: failingCall })).status).toBe(500);
  const params = { session_id: mcpId, name: "guess", arguments: { number: 13 } };
  expect((await sendHttpRequest(`${url}/mcp`, { method: "tools/call", params })).json.error.message).toBe("no verdict");
  for (const session_id of [httpId, mcpId])
    expect((await sendHttpRequest(`${url}/end`, { session_id })).status).toBe(500);

  const { cookie } = await sendHttpRequest(`${url}/seed_session`, {});
  expect((await sendHttpRequest(`${url}/guess`, { number: 13 }, { cookie })).status).toBe(500);
  expect((await sendHttpRequest(`${url}/verify`, { response: {} }, { cookie })).status).toBe(500);

  await client.reset({});
  for (const currentClient of [client, otherClient])
    expect((await currentClient.step(createToolAction("guess", { number: 1 }))).reward).toBe(1);
  child.kill("SIGTERM");
  await exited;
  expect(readRows(outputDirectory).map(({ reward }) => reward)).toEqual([1, 1]);
});

test("feedback that exceeds the size limit is replaced, and the episode is scored", async () => {
  const modulePath = createUserModule('chat.writeFeedback = (view, out) => out.text("x".repeat(25 * 2 ** 20))');
  const client = await connectClient((await startServer(modulePath, "--workers", 1)).url);
  await client.reset({});
  expect(await client.step(createToolAction("guess"))).toMatchObject({
    observation: { result: expect.stringContaining("at most 24 MiB") },
    reward: 0,
    metadata: { stop_condition: "context_overflow" },
  });
});
