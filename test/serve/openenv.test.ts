import * as fc from "fast-check";
import { expect, test } from "vitest";
import { extractMemberJson, parseJsonObject } from "../../src/server/transport/json.ts";
import { writeTempFile } from "../support/files.ts";
import { IS_FULL_SCALE } from "../support/scale.ts";
import {
  connectClient,
  createEpisodeScript,
  createToolAction,
  sendHttpRequest,
  startServer,
} from "../support/server.ts";

const FORM_ENV = "pdf-form-fill";

test("a WebSocket session matches an in-process session, and reports the reward once for every stop condition", async () => {
  const client = await connectClient((await startServer(FORM_ENV)).url);
  expect((await client.step({ type: "list_tools" })).observation.tools.map(({ name }) => name)).toContain("write_text");
  expect(await client.step(createToolAction("done"))).toMatchObject({ code: "EXECUTION_ERROR" });
  const endActionsByStopCondition = {
    done: () => client.step(createToolAction("done")),
    no_tools_called: () => client.step({ tool_name: "I have finished." }),
    ended_by_trainer: () => client.send({ type: "end" }),
  };
  for (const [stop_condition, endEpisode] of Object.entries(endActionsByStopCondition)) {
    const { calls, turns, session } = await createEpisodeScript(10_000);
    expect(await client.reset({ split: "train", index: 10_000 })).toEqual({
      observation: { messages: session.messages },
      reward: null,
      done: false,
    });
    for (const [index, [name, text]] of calls.slice(0, 4).entries()) {
      const observation = { tool_name: name, result: session.send(turns[index])[0].content, error: null };
      expect(await client.step(createToolAction(name, JSON.parse(text)))).toEqual({
        observation,
        reward: null,
        done: false,
      });
    }
    expect(await client.send({ type: "state" })).toEqual({
      episode_id: expect.any(String),
      step_count: 4,
      seed: 1_000_000,
      done: false,
    });
    expect(session.result().reward).toBeGreaterThan(0);
    expect(await endEpisode()).toMatchObject({
      reward: session.result().reward,
      done: true,
      metadata: { stop_condition },
    });
    expect(await client.step(createToolAction("done"))).toMatchObject({ reward: null, done: true });
    expect((await client.send({ type: "end" })).message).toContain("already been scored");
  }

  // Any invalid model action gets a tool error as its observation. It never causes a protocol error or ends the
  // episode.
  await client.reset({ seed: 1 });
  for (const action of [
    { type: "end" },
    { type: "reset" },
    createToolAction("end"),
    createToolAction(7, []),
    createToolAction("write_text", "{"),
    {},
  ])
    expect(await client.step(action)).toMatchObject({
      observation: { result: expect.stringContaining("error") },
      reward: null,
      done: false,
    });
  const multiCallMessage = {
    type: "message",
    tool_calls: [{ function: { name: "inspect_page" } }, { function: { name: "done" } }],
  };
  expect(await client.step(multiCallMessage)).toMatchObject({
    observation: { messages: { length: 2 } },
    metadata: { metrics: { num_turns: 7 } },
  });

  const { calls, turns, session } = await createEpisodeScript(3, { policy: "solver" });
  await client.reset({ index: 3, rewards: "stepwise" });
  let totalReward = 0;
  for (const [index, [name, text]] of calls.entries()) {
    totalReward += (await client.step(createToolAction(name, JSON.parse(text)))).reward;
    session.send(turns[index]);
    expect(totalReward).toBeCloseTo(session.result().reward, 14);
  }
});

test("a reset may set arguments, samples a new training seed, and is rejected with the cause", async () => {
  const client = await connectClient((await startServer(FORM_ENV, "-a", '{"max_tool_calls": 9}')).url);
  const { session } = await createEpisodeScript(5, { envArgs: { curriculum_tier: 1, max_tool_calls: 9 } });
  for (const data of [{ curriculum_tier: 1 }, { env_args: { curriculum_tier: 1 }, split: null }])
    expect((await client.reset({ seed: 5, ...data })).observation.messages).toEqual(session.messages);
  const seeds = new Set();
  for (let iteration = 0; iteration < 20; iteration++)
    seeds.add((await client.reset({})) && (await client.send({ type: "state" })).seed);
  expect([seeds.size, [...seeds].some((seed) => seed >= 10_000 && seed < 1_000_000)]).toEqual([20, false]);
  const invalidResets = [
    [{ curriculum_teir: 1 }, "curriculum_tier"],
    [{ seed: -1 }, "seed must be"],
    [{ seed: 1, index: 1 }, "either"],
    [{ split: "eval" }, "needs an index"],
    [{ split: "eval", index: 990_000 }, "990000 examples"],
  ];
  for (const [data, message] of invalidResets)
    expect(await client.reset(data)).toEqual({ code: "VALIDATION_ERROR", message: expect.stringContaining(message) });
});

test.runIf(IS_FULL_SCALE)("an answer in pydantic-adherence is validated verbatim", async () => {
  const source =
    "from pydantic import *\nclass M(BaseModel):\n    type: str\n    n: StrictInt = Field(0, multiple_of=3)\n    x: float = 0";
  const datasetPath = writeTempFile(
    JSON.stringify({ prompt: "Go.", verification_info: { pydantic_config: source, model_name: "M" } }),
  );
  const { url } = await startServer(
    "pydantic-adherence",
    "-a",
    JSON.stringify({ dataset_name: datasetPath, max_turns: 1 }),
  );
  const client = await connectClient(url);
  const expectedRewardByAction = {
    '{"type": "list_tools"}': 1,
    '{"type": "a", "n": 3.0}': 0,
    '{"type": "a", "n": 9007199254740993}': 1,
    '{"type": "NaN\\"}", "x": NaN}': 1,
    '{"reply_text": "```json\\n{\\"type\\": \\"a\\"}\\n```"}': 1,
    '{"reply_text": [{"type": "a"}]}': 0,
  };
  for (const [action, reward] of Object.entries(expectedRewardByAction)) {
    await client.reset({});
    expect(await client.send(`{"data": ${action}, "type": "step"}`), action).toMatchObject({ reward, done: true });
  }
  await client.reset({ max_turns: 2 });
  expect((await client.step({})).observation.messages[0].content).toContain("Field required");
  expect((await client.reset({ dataset_name: "generated" })).message).toContain("only when the server is started");
  expect((await client.reset({ seed: 7 })).code).toBe("VALIDATION_ERROR");
});

test("extractMemberJson returns a member's text from any JSON object", async () => {
  const property = fc.property(
    fc.dictionary(fc.string(), fc.jsonValue()),
    fc.jsonValue(),
    fc.nat(2),
    (otherMembers, data, indent) => {
      const text = JSON.stringify({ before: { data: 1 }, ...otherMembers, data, after: "data" }, null, indent);
      expect(JSON.parse(extractMemberJson(text, "data"))).toEqual(parseJsonObject(text).data);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("HTTP and the tool-session flow reach a session from any process", async () => {
  const { url } = await startServer(FORM_ENV, "--workers", 2);
  const { calls, turns, session } = await createEpisodeScript(2);
  const callRpc = async (method, params) =>
    (await sendHttpRequest(`${url}/mcp`, { jsonrpc: "2.0", id: 1, method, params })).json;
  const { session_id } = (await callRpc("openenv/session/create")).result;
  const client = await connectClient(url, `?session_id=${session_id}`);
  await client.reset({ seed: 2 });
  expect((await (await connectClient(url, `?session_id=${session_id}`)).reset({})).message).toContain(
    "already has a WebSocket",
  );
  const httpSessionId = (await sendHttpRequest(`${url}/reset`, { seed: 2 })).json.session_id;
  let lastResponse = {};
  for (const [index, [name, text]] of calls.entries()) {
    const [{ content }] = session.send(turns[index]);
    const { result } = await callRpc("tools/call", { session_id, name, arguments: JSON.parse(text) });
    expect([result.data, result.reward]).toEqual([content, undefined]);
    lastResponse = (
      await sendHttpRequest(`${url}/step`, {
        session_id: httpSessionId,
        action: createToolAction(name, JSON.parse(text)),
      })
    ).json;
  }
  expect([lastResponse.reward, (await sendHttpRequest(`${url}/end`, { session_id })).json.reward]).toEqual([1, 1]);
  for (const id of [httpSessionId, session_id])
    expect((await sendHttpRequest(`${url}/end`, { session_id: id })).status).toBe(409);
  expect((await callRpc("openenv/session/close", { session_id })).result.closed).toBe(true);
  for (const id of [session_id, "99-x", "x"])
    expect((await sendHttpRequest(`${url}/state?session_id=${id}`)).status).toBe(404);
  expect([(await callRpc("nothing")).error.code, (await sendHttpRequest(`${url}/mcp`, "{")).json.error.code]).toEqual([
    -32601, -32700,
  ]);
});

test("a reset that changes field_kinds changes the session's tools, and null clears the server's default", async () => {
  const client = await connectClient((await startServer(FORM_ENV, "-a", '{"field_kinds": ["comb"]}')).url);
  const listTools = async () => (await client.step({ type: "list_tools" })).observation.tools;
  const getExtraToolNames = (tools) => tools.map(({ name }) => name).filter((name) => /cells|checkbox/.test(name));
  expect(getExtraToolNames(await listTools())).toEqual(["write_cells"]);
  const { observation } = await client.reset({ seed: 1, env_args: { field_kinds: null } });
  expect([getExtraToolNames(observation.tools), getExtraToolNames(await listTools())]).toEqual([[], []]);

  const { calls } = await createEpisodeScript(5, { envArgs: { curriculum_tier: 8 } });
  expect((await client.reset({ seed: 5, curriculum_tier: 8 })).observation.tools).toEqual(await listTools());
  for (const [name, text] of calls.slice(0, -1)) await client.step(createToolAction(name, JSON.parse(text)));
  expect(await client.step(createToolAction("done"))).toMatchObject({ reward: 1, done: true });
});
