import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_EPISODE_BYTES } from "../../../src/server/settings.ts";
import { parseJsonObject } from "../../../src/server/transport/json.ts";
import { createTempDirectory } from "../../support/files.ts";
import { runCliForJson } from "../../support/runs.ts";
import {
  connectClient,
  createCallMessage,
  createEpisodeScript,
  createToolAction,
  sendHttpRequest,
  startServer,
} from "../../support/server.ts";

const FORM_ENV = "pdf-form-fill";

test("deeply nested arguments are handled as a model error in every process, and can be recorded", async () => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--out", outputDirectory);
  const depths = [2000, 3000, 100_000];
  for (const depth of depths) {
    const nestedJson = `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
    const { session_id } = (await sendHttpRequest(`${url}/reset`, {})).json;
    const sendStep = async (action) =>
      (await sendHttpRequest(`${url}/step`, `{"session_id":"${session_id}","action":${action}}`)).json;
    for (const _worker of [1, 2])
      expect((await sendStep(`{"tool_name":"write_text","arguments":${nestedJson}}`)).observation.result).toContain(
        "error",
      );
    expect(await sendStep(`{"type":"message","reasoning_details":[${nestedJson}]}`)).toMatchObject({
      reward: 0,
      done: true,
    });
  }
  child.kill("SIGTERM");
  expect((await exited).status).toBe(0);
  expect(await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory())).toMatchObject({
    episodes: depths.length,
    rescored: 0,
  });
});

test("an episode ends at its size limit with its current score, and its record can be read", async () => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--workers", 1, "--out", outputDirectory);
  const { calls, turns, session } = await createEpisodeScript(0);
  for (const turn of turns.slice(0, 2)) session.send(turn);
  const { reward } = session.result();
  const expectedResult = { reward, stop_condition: "context_overflow" };
  // Each character takes six bytes in the record, so the fourth call exceeds MAX_EPISODE_BYTES.
  const text = "\u0001".repeat(MAX_EPISODE_BYTES / 6 / 4);

  const client = await connectClient(url);
  await client.reset({ seed: 0 });
  for (const [name, args] of calls.slice(0, 2)) await client.step(createToolAction(name, args));
  const sendLargeCall = () => client.step({ type: "message", ...createCallMessage("write_text", text) });
  for (let callIndex = 0; callIndex < 3; callIndex++) expect((await sendLargeCall()).done).toBe(false);
  expect(await sendLargeCall()).toMatchObject({
    observation: { messages: [{ role: "tool", content: expect.stringContaining("at most 24 MiB") }] },
    reward,
    done: true,
  });

  const row = { task: { seed: 0 }, trainer_key: "key" };
  const { cookie } = await sendHttpRequest(`${url}/seed_session`, row);
  for (const [name, args] of [...calls.slice(0, 2), ...Array(12).fill(["write_text", text])])
    expect((await sendHttpRequest(`${url}/${name}`, args, { cookie })).status).toBe(200);
  const output = Array(2).fill({ type: "function_call", arguments: text });
  const { json } = await sendHttpRequest(`${url}/verify`, { ...row, response: { output } }, { cookie });
  expect({ reward: json.reward, stop_condition: json.stop_condition }).toEqual(expectedResult);

  child.kill("SIGTERM");
  expect((await exited).status).toBe(0);
  expect(await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory())).toMatchObject({
    episodes: 2,
    rescored: 0,
  });
});

test("a reply with millions of escape sequences scores 0", async () => {
  const client = await connectClient((await startServer("pydantic-adherence", "--workers", 1)).url);
  await client.reset({ max_turns: 1 });
  expect(await client.step({ reply_text: "\n".repeat(4e6) })).toMatchObject({ reward: 0, done: true });
});

test("Python's NaN and Infinity are read as null, except in a string", async () => {
  const textArbitrary = fc.string({ unit: fc.constantFrom('"', "\\", "NaN", "-Infinity", " ") });
  const property = fc.property(textArbitrary, (inputText) => {
    const jsonText = JSON.stringify(inputText);
    expect(parseJsonObject(`{"a": [${jsonText}, NaN, -Infinity, ${jsonText}]}`).a).toEqual([
      inputText,
      null,
      null,
      inputText,
    ]);
  });
  await fc.assert(property, { seed: 1 });
});

test("a message with too many tool calls is rejected, and uses no step", async () => {
  const client = await connectClient((await startServer(FORM_ENV, "--workers", 1)).url);
  const sendToolCalls = (callCount) => client.step({ type: "message", tool_calls: Array(callCount).fill({}) });
  await client.reset({});
  expect((await sendToolCalls(10_001)).message).toContain("at most 10000 tool calls");
  expect((await client.send({ type: "state" })).step_count).toBe(0);
  expect((await sendToolCalls(10_000)).observation.messages.length).toBe(10_000);
});

test("a client that pipelines requests without reading gets every response, in order, and each reward once", async () => {
  const { socket, closed } = await connectClient((await startServer(FORM_ENV, "--workers", 1)).url);
  const episodeFrames = [
    { type: "reset" },
    ...Array(20).fill({ type: "step", data: { type: "list_tools" } }),
    { type: "end" },
    { type: "end" },
  ];
  const responses = [];
  socket.on("message", (frame) => {
    const { data } = JSON.parse(String(frame));
    responses.push(data.code ?? data.reward);
  });
  socket.pause();
  const episodeCount = 600;
  for (const frame of [...Array(episodeCount).fill(episodeFrames).flat(), { type: "close" }])
    socket.send(JSON.stringify(frame));
  await sleep(2000);
  socket.resume();
  expect(await closed).toBe(1005);
  const expected = [...Array(21).fill(null), 0, "EXECUTION_ERROR"];
  expect(responses).toEqual(Array(episodeCount).fill(expected).flat());
});
