import { describe, expect, test } from "vitest";
import { parseLines } from "../support/files.ts";
import { IS_FULL_SCALE } from "../support/scale.ts";
import {
  createCallMessage,
  createEpisodeScript,
  createNemoGymRows,
  createTaskFile,
  sendHttpRequest,
  startServer,
} from "../support/server.ts";

const createOutputMessage = (text) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text }],
});

test("a row is run through its tools and scored once, and the model cannot impersonate the trainer", async () => {
  const { url } = await startServer("pdf-form-fill");
  const [row, otherRow] = await createNemoGymRows(
    "pdf-form-fill",
    "--start",
    10_000,
    "-n",
    2,
    "-a",
    '{"curriculum_tier":2}',
  );
  const { calls, turns, session } = await createEpisodeScript(10_000, { envArgs: { curriculum_tier: 2 } });
  expect(row.responses_create_params).toMatchObject({ input: session.messages, tools: { length: 5 } });
  const { cookie } = await sendHttpRequest(`${url}/seed_session`, row);
  for (const [index, [name, text]] of calls.slice(0, 3).entries())
    expect(await sendHttpRequest(`${url}/${name}`, text, { cookie })).toMatchObject({
      status: 200,
      cookie,
      text: session.send(turns[index])[0].content,
    });
  const forgedBody = { ...row, trainer_key: "guess", response: { output: [] } };
  for (const name of ["verify", "seed_session", "reset", "end", "mcp"])
    expect(await sendHttpRequest(`${url}/${name}`, forgedBody, { cookie })).toMatchObject({
      cookie,
      text: expect.stringContaining("unknown tool"),
    });

  const sendVerify = (headers) =>
    sendHttpRequest(
      `${url}/verify`,
      { ...row, response: { output: [createOutputMessage("Thinking."), { type: "function_call" }] } },
      headers,
    );
  const { json } = await sendVerify({ cookie });
  expect(json).toMatchObject({
    ...row,
    reward: session.result().reward,
    total_tool_calls: 8,
    stop_condition: "ended_by_trainer",
  });
  expect(json.reward).toBe(0.25);
  for (const rejectedResponse of [
    await sendVerify({ cookie }),
    await sendVerify(),
    await sendHttpRequest(`${url}/done`, {}, { cookie }),
  ])
    expect(rejectedResponse.status).toBe(404);
  expect((await sendHttpRequest(`${url}/seed_session`, { ...row, task: otherRow.task })).text).toContain(
    "does not match its task",
  );
  expect(
    (await sendHttpRequest(`${url}/aggregate_metrics`, { verify_responses: [json, { reward: 1 }] })).json.key_metrics,
  ).toEqual({ "mean/reward": 0.625 });
});

test.runIf(IS_FULL_SCALE)("pydantic-adherence gets one attempt, from the response", async () => {
  const env = "pydantic-adherence";
  const { url } = await startServer(env);
  const [row] = await createNemoGymRows(env, "-n", 1);
  const { turns } = await createEpisodeScript(0, { env, policy: "oracle" });
  const outputs = [[{ type: "reasoning" }, createOutputMessage(turns[0].content)], [createOutputMessage("{}")], []];
  const rewards = outputs.map(async (output) => {
    const { cookie } = await sendHttpRequest(`${url}/seed_session`, row);
    return (await sendHttpRequest(`${url}/verify`, { ...row, response: { output } }, { cookie })).json.reward;
  });
  expect(await Promise.all(rewards)).toEqual([1, -0.1, -0.1]);
});

test.runIf(IS_FULL_SCALE)("the trl and verifiers task files list the same tasks, with their tiers", async () => {
  const flags = ["--tiers", "0,full", "-n", 20, "--split", "eval"];
  const rows = parseLines(await createTaskFile("pdf-form-fill", "trl", ...flags));
  const { resets } = JSON.parse(await createTaskFile("pdf-form-fill", "verifiers", ...flags)).env.taskset;
  expect(resets).toEqual(
    rows.map(({ split, index, env_args }) => ({ split, index, env_args: JSON.parse(env_args), rewards: "stepwise" })),
  );
  expect(new Set(resets.map(({ env_args }) => env_args.curriculum_tier))).toEqual(new Set([0, null]));
  const { url } = await startServer("pdf-form-fill", "--workers", 1, "-a", '{"curriculum_tier":1}');
  for (const [index, reset] of resets.entries())
    expect((await sendHttpRequest(`${url}/reset`, reset)).json.observation.messages).toEqual(rows[index].prompt);
});

describe("a session's cookie", () => {
  const ENV = "pdf-form-fill";
  const response = { output: [] };
  const createSeedBody = (name, { responses_create_params: _, ...task_data }) => ({
    resources_session_id: name,
    task_data,
  });

  test.runIf(IS_FULL_SCALE)("makes every request of the model a tool call, with or without trainer_key", async () => {
    const { url } = await startServer(ENV);
    const [keyedRow, otherRow] = await createNemoGymRows(ENV, "-n", 2, "-a", '{"max_tool_calls":500}');
    const { trainer_key: _, ...keylessRow } = keyedRow;
    const routeNames = ["seed_session", "verify", "close_session", "aggregate_metrics", "reset", "end", "mcp"];
    const aliases = [
      "ng-rollout/0-0/verify",
      "../verify",
      "%76erify",
      "verify?x=1",
      "token/x/seed_session",
      "done?x=1",
    ];
    const forgedBodies = [
      { task: { seed: 1, env_args: { curriculum_tier: 0 } }, response, trainer_key: null },
      { responses_create_params: keyedRow.responses_create_params, response },
      { ...createSeedBody("guess", { task: otherRow.task }), response, trainer_key: "guess" },
    ];
    const seedCases = [keyedRow, keylessRow].flatMap((row, index) => [
      [row, row],
      [row, createSeedBody(`name${index}`, row)],
    ]);
    for (const [row, seedBody] of seedCases) {
      const { turns, calls, session } = await createEpisodeScript(0, { envArgs: { max_tool_calls: 500 } });
      const { cookie } = await sendHttpRequest(`${url}/ng-rollout/0-0/seed_session`, seedBody);
      for (const name of [...routeNames, ...aliases])
        for (const body of forgedBodies) {
          session.send(createCallMessage("unknown", "{}"));
          expect(await sendHttpRequest(`${url}/${name}`, body, { cookie }), name).toMatchObject({
            cookie,
            text: expect.stringContaining("unknown tool"),
          });
        }
      for (const index of [0, 1]) {
        session.send(turns[index]);
        await sendHttpRequest(`${url}/ng-rollout/0-0/${calls[index][0]}`, calls[index][1], { cookie });
      }
      const { reward, metrics } = session.result();
      expect(reward).toBeGreaterThan(0);
      expect((await sendHttpRequest(`${url}/verify`, { ...row, response }, { cookie })).json).toMatchObject({
        reward,
        ...metrics,
      });
    }
  });

  test("is rewarded only for the task of the row that /verify gets, and is set by error responses too", async () => {
    const { url } = await startServer(ENV);
    const [row, otherRow] = await createNemoGymRows(ENV, "-n", 2);
    const { cookie } = await sendHttpRequest(`${url}/seed_session`, createSeedBody("name", row));
    const verifyRow = (body) => sendHttpRequest(`${url}/verify`, { ...body, response }, { cookie });
    expect((await verifyRow(otherRow)).json.detail).toContain("differs from the task that seeded the session");
    expect((await verifyRow({ ...otherRow, task: row.task })).json.detail).toContain("does not match its task");
    expect(await sendHttpRequest(`${url}/done`, "x".repeat(9 * 2 ** 20), { cookie })).toMatchObject({
      status: 413,
      cookie,
    });
    expect(await sendHttpRequest(`${url}/${"x".repeat(100_000)}`, {}, { cookie })).toMatchObject({
      status: 200,
      cookie,
    });
    expect((await verifyRow(row)).json.reward).toBe(0);
    expect((await sendHttpRequest(`${url}/seed_session`, otherRow, { cookie })).status).toBe(200);
  });

  test("cannot reseed or discard an episode without trainer_key, even with the complete row", async () => {
    const { url } = await startServer(ENV);
    const row = { task: { seed: 0 } };
    const { cookie } = await sendHttpRequest(`${url}/seed_session`, row);
    const postRequest = (name, body) => sendHttpRequest(`${url}/${name}`, body, { cookie });
    expect((await postRequest("seed_session", row)).text).toContain("unknown tool");
    const { json } = await postRequest("verify", { ...row, response });
    expect((await postRequest("seed_session", row)).status).toBe(404);
    expect((await postRequest("verify", { ...row, response })).json).toEqual({ ...json, reward: 0 });
    expect((await sendHttpRequest(`${url}/seed_session`, row, { cookie: "rollmill_session=1-expired" })).status).toBe(
      404,
    );
  });

  test("is the same for a repeated resources_session_id in any process, until /close_session", async () => {
    const { url } = await startServer(ENV, "--max-sessions", 1, "--workers", 2);
    const [row, otherRow] = await createNemoGymRows(ENV, "-n", 2);
    const seedSession = (name, body = row) => sendHttpRequest(`${url}/seed_session`, createSeedBody(name, body));
    const { json, cookie } = await seedSession("first");
    expect(json).toEqual({ resources_session_id: "first" });
    for (const _worker of [1, 2]) expect(await seedSession("first")).toMatchObject({ json, cookie });
    expect((await seedSession("first", otherRow)).status).toBe(409);
    for (const headers of [{ cookie }, { cookie }, {}])
      expect((await sendHttpRequest(`${url}/close_session`, json, headers)).json).toEqual(json);
    expect((await sendHttpRequest(`${url}/close_session`, { resources_session_id: "late" })).status).toBe(200);
    for (const name of ["first", "late"]) expect((await seedSession(name)).status).toBe(409);
    expect((await seedSession("second", {})).json.detail).toContain("task_data specifies no task");
    expect((await seedSession("second")).status).toBe(200);
    expect((await sendHttpRequest(`${url}/reverify_mode`)).text).toBe('"unsupported"');
  });
});
