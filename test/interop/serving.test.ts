// Runs the trainers' clients against `rollmill serve`. Observations and rewards must equal those of in-process
// execution.

import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { loadEnvironment, rollouts } from "../../src/index.ts";
import { CLI_PATH, createEnvOptions, createTempDirectory, parseLines } from "../support/files.ts";
import { createCompletion, getTurnIndex, startModelServer, USAGE } from "../support/model-server.ts";
import { runPythonScript, runWithBytecodeCache } from "../support/python.ts";
import { createEpisodeScript, createToolAction, startServer } from "../support/server.ts";

const [FORM_ENV, PYDANTIC_ENV] = ["pdf-form-fill", "pydantic-adherence"];
const TOKEN = "a-token-for-these-tests";
const serveEnvironment = async (env, token = "") =>
  (await startServer(env, createEnvOptions({ ROLLMILL_TOKEN: token || undefined }))).url;

const createTextTurn = (content) => ({ content });
const createToolCallTurn = (name, text) => ({
  content: "",
  tool_calls: [{ type: "function", function: { name, arguments: text } }],
});
const toAction = ({ tool_calls: [{ function: call }] }) => createToolAction(call.name, JSON.parse(call.arguments));

test("OpenEnv's clients run both environments, with a token in a header or in the URL", async () => {
  const [formServerUrl, pydanticServerUrl] = await Promise.all([
    serveEnvironment(FORM_ENV, TOKEN),
    serveEnvironment(PYDANTIC_ENV),
  ]);
  const headerAuthServer = { base_url: formServerUrl, headers: { Authorization: `Bearer ${TOKEN}` } };
  const episodes = [];
  const expected = [];
  function addEpisode(client, server, resetOptions, session, turns, actions) {
    const prompt = [...session.messages];
    const responses = turns.map((turn) => session.send(turn));
    const { reward, metrics, stop_condition } = session.result();
    const lastStep = {
      reward,
      done: true,
      metadata: { metrics, stop_condition: stop_condition ?? "ended_by_trainer" },
    };
    const observations = responses.map((messages, turnIndex) => {
      const { tool_name } = actions[turnIndex];
      return tool_name ? { tool_name, result: messages[0].content, error: null } : { messages };
    });
    const tools = session.tools.map((tool) => tool.function.name);
    const expectedOutput =
      client === "tools" ? { tools, results: observations.map(({ result }) => result) } : { observations };
    episodes.push({ client, server, reset: resetOptions, actions });
    expected.push({ prompt, ...expectedOutput, last: expect.objectContaining(lastStep) });
  }
  for (const client of ["sync", "async", "tools"]) {
    for (const [server, turnCount] of [[headerAuthServer], [{ base_url: `${formServerUrl}/token/${TOKEN}` }, 5]]) {
      const envArgs = { curriculum_tier: 1 };
      const { turns, session } = await createEpisodeScript(episodes.length, { envArgs });
      const sentTurns = [
        createToolCallTurn("no_such_tool", "{}"),
        createToolCallTurn("write_text", '{"region_id":7}'),
        ...turns,
      ].slice(0, turnCount);
      addEpisode(client, server, { index: episodes.length, ...envArgs }, session, sentTurns, sentTurns.map(toAction));
    }
    for (const turnCount of client === "tools" ? [0] : [1, 2]) {
      const { record, turns, session } = await createEpisodeScript(episodes.length, {
        env: PYDANTIC_ENV,
        policy: "oracle",
      });
      const sentTurns = [createTextTurn("I would say {}"), turns[0]].slice(0, turnCount);
      const actions = sentTurns.map(({ content }) => ({ reply_text: content }));
      addEpisode(client, { base_url: pydanticServerUrl }, { seed: record.seed }, session, sentTurns, actions);
    }
    episodes.push({ client, server: { base_url: formServerUrl }, reset: {}, actions: [] });
    expected.push({ error: expect.stringContaining("401") });
  }
  expect(await runPythonScript("openenv", "openenv_clients.py", JSON.stringify(episodes))).toEqual(expected);
});

test("openenv validate passes both environments", async () => {
  const urls = [`${await serveEnvironment(FORM_ENV, TOKEN)}/token/${TOKEN}`, await serveEnvironment(PYDANTIC_ENV)];
  const reports = await Promise.all(
    urls.map((url) => runWithBytecodeCache(".venv/openenv/bin/openenv", ["validate", url, "--json"])),
  );
  for (const report of reports)
    expect(JSON.parse(report)).toMatchObject({ passed: true, summary: { failed_criteria: [] } });
});

const MAX_OUTPUT_TOKENS = 1000;
/** Returns `turn` with a usage that reaches verifiers' output token limit. */
const addMaxTokenUsage = (turn) => ({
  ...turn,
  usage: { ...USAGE, completion_tokens: MAX_OUTPUT_TOKENS, total_tokens: 1100 },
});
/** Returns `turn` with the finish reason of a truncated completion. */
const markTruncated = (turn) => ({ ...turn, finish_reason: "length" });
const mergeTurns = (turns) => ({ content: "", tool_calls: turns.flatMap(({ tool_calls }) => tool_calls) });

/** Runs examples/verifiers-eval.sh and returns verifiers' traces in task order. */
async function runVerifiersEval(taskset, env, envArgs, modelUrl, flags) {
  const directory = createTempDirectory();
  writeFileSync(join(directory, "rollmill"), `#!/bin/sh\nexec "${process.execPath}" "${CLI_PATH}" "$@"\n`, {
    mode: 0o755,
  });
  const binDirectory = resolve(".venv/verifiers-0.5/bin");
  await runWithBytecodeCache(
    "bash",
    ["examples/verifiers-eval.sh", taskset, env, modelUrl, "scripted", "--run.name", "run", ...flags],
    {
      // verifiers installs its chat program with uv, and would download uv if it found none.
      PATH: [directory, binDirectory, resolve(".venv/uv/bin"), process.env.PATH].join(delimiter),
      UV_PYTHON: join(binDirectory, "python"),
      UV_PYTHON_DOWNLOADS: "never",
      OPENAI_API_KEY: "none",
      SERVER_URL: `${await serveEnvironment(env, TOKEN)}/token/${TOKEN}`,
      ENV_ARGS: JSON.stringify(envArgs),
      OUT: directory,
    },
  );
  return parseLines(readFileSync(join(directory, "run", "traces.jsonl"), "utf8"))
    .map(({ traces }) => traces[0])
    .sort((a, b) => a.task.data.idx - b.task.data.idx);
}

/** For each taskset: how to encode a model turn, and how to extract the environment's content from a request. */
const TASKSETS = {
  openenv: {
    roleName: "player",
    encodeTurn: (turn) =>
      turn.tool_calls ? createTextTurn(JSON.stringify(toAction(turn))) : createTextTurn(turn.content),
    extractObservations: (messages) =>
      messages.flatMap(({ content }) => {
        const { observation, action_schema, ...otherFields } = JSON.parse(content);
        const { messages, tool_name, result, error = null, ...otherObservationFields } = observation;
        expect.soft({ ...otherFields, ...otherObservationFields, error }).toEqual({ error: null });
        expect.soft(JSON.stringify(action_schema)).not.toMatch(/reward|score/);
        return messages?.map(({ content }) => content) ?? result;
      }),
  },
  "nemo-gym": {
    roleName: "agent",
    encodeTurn: ({ content, tool_calls }, turnIndex) => ({
      content,
      tool_calls: tool_calls?.map((call, index) => ({ ...call, id: `call_${turnIndex}_${index}` })),
    }),
    extractObservations: (messages) => messages.map(({ content }) => content),
  },
};

/** Each case is a label, a function from the optimal episode's turns to the model's turns, and the expected result. */
async function checkTaskset(taskset, { env, envArgs = {}, policy, maxTurns }, cases) {
  const { roleName, encodeTurn, extractObservations } = TASKSETS[taskset];
  const environment = await loadEnvironment(env, envArgs);
  const episodes = [];
  for await (const record of rollouts({ env, envArgs, policy, split: "eval", examples: cases.length, workers: 1 })) {
    const [label, editTurns, expectedResult] = cases[episodes.length];
    const turns = editTurns(record.messages.filter(({ role }) => role === "assistant"));
    const session = environment.start(record.seed);
    episodes.push({
      name: `${env}: ${label}`,
      turns,
      ending: expectedResult,
      session,
      prompt: session.messages.at(-1).content,
      requests: [],
    });
  }
  const modelServer = await startModelServer((body) => {
    const promptMessages = body.messages.slice(0, 2).filter(({ role }) => role !== "assistant");
    const { turns, requests } = episodes.find(({ prompt }) => extractObservations(promptMessages).includes(prompt));
    requests.push(body);
    // An extra turn fails the turn count assertion below. Throwing here would make verifiers hang.
    const turn = turns[getTurnIndex(body)] ?? createTextTurn("");
    return {
      ...createCompletion(encodeTurn(turn, getTurnIndex(body)), turn.finish_reason),
      usage: turn.usage ?? USAGE,
    };
  });
  const traces = await runVerifiersEval(taskset, env, envArgs, modelServer.url, [
    ...["-n", cases.length, `--env.${roleName}.max-turns`, maxTurns],
    ...[`--env.${roleName}.max-output-tokens`, MAX_OUTPUT_TOKENS],
  ]);
  expect(traces).toHaveLength(cases.length);
  for (const [index, { name, turns, ending: expectedResult, session, requests }] of episodes.entries()) {
    const { inProcess: inProcessReward = expectedResult.reward, ...expected } = expectedResult;
    const { rewards, errors, stop_condition } = traces[index];
    const [{ score }] = Object.values(rewards);
    for (const turn of turns.slice(0, requests.length)) if (!session.done) session.send(turn);
    expect.soft({ errors, stop_condition, turns: requests.length, reward: score }, name).toEqual({
      ...expected,
      errors: [],
      reward: expect.closeTo(expected.reward, 12),
    });
    expect.soft(session.result().reward, name).toBeCloseTo(inProcessReward, 12);

    // The model must receive the same messages as in process, which contain no reward and no answer.
    const isEnvironmentMessage = ({ role }) => role !== "assistant";
    const receivedContents = extractObservations(requests.at(-1).messages.filter(isEnvironmentMessage));
    const inProcessContents = session.messages.filter(isEnvironmentMessage).map(({ content }) => content);
    expect.soft(receivedContents, name).toEqual(inProcessContents.slice(0, receivedContents.length));
    expect.soft(receivedContents.length, name).toBeGreaterThanOrEqual(requests.length);
    const getToolSignatures = (tools) =>
      tools.map(({ function: { name, description, parameters } }) => [name, description, parameters]);
    expect
      .soft(getToolSignatures(requests[0].tools ?? []), name)
      .toEqual(taskset === "openenv" ? [] : getToolSignatures(session.tools));
    expect.soft(JSON.stringify(requests), name).not.toMatch(new RegExp(`${TOKEN}|trainer_key`));
  }
}

const createExpectedResult = (reward, turns, stop_condition) => ({ reward, turns, stop_condition });
/** Tier 0 has four fields, which the solver writes in its second to fifth turns. */
const EASY_FORM_OPTIONS = { env: FORM_ENV, envArgs: { curriculum_tier: 0 }, policy: "solver" };
const getWriteTurns = (turns) => turns.slice(1, 5);
const corruptWrite = (turn) =>
  createToolCallTurn("write_text", JSON.stringify({ ...toAction(turn).arguments, text: "wrong" }));

const PYDANTIC_OPTIONS = { env: PYDANTIC_ENV, policy: "oracle" };
const INVALID_TURN = createTextTurn('{"wrong": true}');
const truncateToHalf = ({ content }) => markTruncated(createTextTurn(content.slice(0, content.length / 2)));

// verifiers starts a Python process for each turn here, so the episodes are short.
test("vf-run runs both environments through its OpenEnv taskset", () =>
  Promise.all([
    checkTaskset("openenv", { ...EASY_FORM_OPTIONS, maxTurns: 5 }, [
      ["perfect", (turns) => [...getWriteTurns(turns), turns.at(-1)], createExpectedResult(1, 5, "user_closed")],
      [
        "a field corrupted, and no done",
        (turns) => [turns[1], turns[2], corruptWrite(turns[1]), createTextTurn("Finished.")],
        createExpectedResult(0.25, 4, "user_closed"),
      ],
      ["an empty reply", (turns) => [turns[1], createTextTurn("")], createExpectedResult(0.25, 2, "empty_action")],
      [
        "mistakes until the turn limit",
        (turns) => [
          turns[0],
          createToolCallTurn("end", "{}"),
          createToolCallTurn("write_text", '{"region_id":7}'),
          ...getWriteTurns(turns),
        ],
        createExpectedResult(0.5, 5, "max_turns"),
      ],
      [
        "the token limit",
        (turns) => [turns[1], addMaxTokenUsage(turns[2]), turns[3]],
        createExpectedResult(0.5, 2, "max_output_tokens"),
      ],
      [
        "a truncated action",
        (turns) => [turns[1], markTruncated(createTextTurn('{"type": "call_'))],
        createExpectedResult(0.25, 2, "user_closed"),
      ],
    ]),
    checkTaskset("openenv", { ...PYDANTIC_OPTIONS, envArgs: { max_turns: 4 }, maxTurns: 3 }, [
      [
        "valid, in a code fence",
        ([correctTurn]) => [createTextTurn(`\`\`\`json\n${correctTurn.content}\n\`\`\``)],
        createExpectedResult(1, 1, "user_closed"),
      ],
      [
        "truncated, after prose, then valid",
        ([correctTurn]) => [truncateToHalf(correctTurn), createTextTurn(`Here: ${correctTurn.content}`), correctTurn],
        createExpectedResult(0.9, 3, "user_closed"),
      ],
      // verifiers never sends an empty reply, so the server receives no step and reports no reward.
      [
        "an empty reply",
        () => [createTextTurn("")],
        { ...createExpectedResult(0, 1, "empty_action"), inProcess: -0.15 },
      ],
      ["invalid, then empty", () => [INVALID_TURN, createTextTurn("")], createExpectedResult(-0.15, 2, "empty_action")],
      [
        "the turn limit",
        ([correctTurn]) => [INVALID_TURN, createTextTurn('{"type": "list_tools"}'), createTextTurn("[1]"), correctTurn],
        createExpectedResult(-0.15, 3, "max_turns"),
      ],
      [
        "the token limit",
        ([correctTurn]) => [INVALID_TURN, addMaxTokenUsage(INVALID_TURN), correctTurn],
        createExpectedResult(-0.15, 2, "max_output_tokens"),
      ],
    ]),
  ]));

test("vf-run runs both environments through its NeMo Gym taskset", () =>
  Promise.all([
    checkTaskset("nemo-gym", { ...EASY_FORM_OPTIONS, maxTurns: 8 }, [
      [
        "perfect",
        (turns) => [turns[0], ...getWriteTurns(turns), turns.at(-1), createTextTurn("Finished.")],
        createExpectedResult(1, 7, "agent_completed"),
      ],
      [
        "parallel calls, a field corrupted, and no done",
        (turns) => [mergeTurns(getWriteTurns(turns)), corruptWrite(turns[1]), createTextTurn("Finished.")],
        createExpectedResult(0.75, 3, "agent_completed"),
      ],
      ["an empty reply", (turns) => [turns[1], createTextTurn("")], createExpectedResult(0.25, 2, "agent_completed")],
      [
        "mistakes until the turn limit",
        (turns) => [...Array(6).fill(createToolCallTurn("write_text", '{"region_id":7}')), ...getWriteTurns(turns)],
        createExpectedResult(0.5, 8, "max_turns"),
      ],
      [
        "the token limit",
        (turns) => [turns[1], addMaxTokenUsage(turns[2]), turns[3]],
        createExpectedResult(0.5, 2, "max_output_tokens"),
      ],
    ]),
    checkTaskset("nemo-gym", { ...PYDANTIC_OPTIONS, maxTurns: 1 }, [
      ["valid", (turns) => turns, createExpectedResult(1, 1, "agent_completed")],
      ["invalid", ([correctTurn]) => [INVALID_TURN, correctTurn], createExpectedResult(-0.1, 1, "agent_completed")],
      ["an empty reply", () => [createTextTurn("")], createExpectedResult(-0.1, 1, "agent_completed")],
      ["truncated", ([correctTurn]) => [truncateToHalf(correctTurn)], createExpectedResult(-0.1, 1, "agent_completed")],
      [
        "valid, at the token limit",
        ([correctTurn]) => [addMaxTokenUsage(correctTurn)],
        createExpectedResult(1, 1, "agent_completed"),
      ],
    ]),
  ]));
