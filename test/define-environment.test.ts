import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { analyze } from "../src/analysis/analyze.ts";
import { FORMAT_NAMES } from "../src/core/run-spec.ts";
import { checkEnvironment } from "../src/engine/contract-check.ts";
import { defineEnvironment, evaluate, exportRun, run } from "../src/index.ts";
import { Session } from "../src/rollout/session.ts";
import { createTempDirectory, readRows, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { createStoredRun } from "./support/runs.ts";

useInlinePools();

const EXAMPLE_PATH = "./examples/guess-number.js";
const COUNTER_DEFINITION = {
  id: "counter",
  args: { limit: { type: "integer", minimum: 1, default: 5 } },
  generateTask: (random, { limit }) => ({ target: random.nextIntInRange(1, limit) }),
  createState: () => ({ total: 0 }),
  system: "Count.",
  prompt: ({ target }) => `Reach ${target}.`,
  maxToolCalls: 3,
  tools: {
    add: {
      description: "Adds to the total.",
      parameters: {
        type: "object",
        properties: { amount: { type: "integer", default: 1 } },
        additionalProperties: false,
      },
      handler: ({ amount }, { state }) => Object.assign(state, { total: state.total + amount }),
    },
  },
  score: ({ task, state }) => state.total === task.target,
  metrics: { total: ({ state }) => state.total },
};

async function startSession(overrides = {}, args = { limit: 1 }) {
  const environment = await defineEnvironment({ ...COUNTER_DEFINITION, ...overrides })(args);
  const episode = environment.createEpisode();
  episode.reset(0);
  return new Session(environment, episode);
}

const createCalls = (...calls) => ({ tool_calls: calls.map(([name, text]) => ({ name, arguments: text })) });

test("a handler gets validated arguments with defaults, and a plain message ends the episode", async () => {
  const session = await startSession();
  expect(session.messages.map(({ content }) => content)).toEqual(["Count.", "Reach 1."]);
  expect(session.send(createCalls(["add", ""]))[0].content).toBe('{"total":1}');
  session.send("Finished.");
  expect(session.result()).toEqual({ reward: 1, metrics: { total: 1 }, stop_condition: "answered" });
});

test.each([
  ["subtract", "{}", 'unknown tool "subtract"; the tools are: add'],
  ["add", "{", "the arguments are not valid JSON"],
  ["add", "[]", "the arguments must be a JSON object"],
  ["add", '{"amount":"1"}', "amount must be integer"],
  ["add", '{"amout":1}', 'the arguments must NOT have additional properties: "amout"'],
])("the call %s(%s) gets an error reply and does not modify the state", async (name, text, error) => {
  const session = await startSession();
  expect(JSON.parse(session.send(createCalls([name, text]))[0].content)).toEqual({ error });
  expect(session.result()).toMatchObject({ metrics: { total: 0 }, stop_condition: null });
});

test("calls beyond maxToolCalls get a reply and are not executed", async () => {
  const session = await startSession();
  const replies = session.send(createCalls(...Array(4).fill(["add", "{}"])));
  expect(replies[3].content).toContain("was not run");
  expect(session.result()).toMatchObject({ metrics: { total: 3 }, stop_condition: "max_tool_calls" });
});

test.each([
  [{ promt: "x" }, 'unknown argument "promt"'],
  [
    { tools: { add: { ...COUNTER_DEFINITION.tools.add, parameters: { type: "object", requird: [] } } } },
    "tools.add.parameters is not",
  ],
  [
    { tools: { add: { ...COUNTER_DEFINITION.tools.add, handler: async () => "" } } },
    "handler of add returned a promise",
  ],
  [{ score: async () => 1 }, "score returned a promise"],
  [{ score() {} }, "score must return a finite number"],
  [{ prompt() {} }, "prompt must return a string"],
  [{ generateTask: () => ({ seen: new Set() }) }, 'its member "seen" is not'],
  [{ generateTask: (random) => random.nextIntInRange(2, 1) }, "got 2 and 1"],
  [{ args: { limit: { type: "integer", minimum: 2, default: 2 } } }, "limit must be >= 2"],
])("an invalid definition causes an error that names the member: %#", async (overrides, message) => {
  const runEpisode = async () => {
    const session = await startSession(overrides);
    session.send(createCalls(["add", "{}"]));
    session.result();
  };
  await expect(runEpisode()).rejects.toThrow(message);
});

describe("without a policy", () => {
  test("check still detects a task that is not determined by the seed", async () => {
    const countFailures = async (overrides) =>
      checkEnvironment(await defineEnvironment({ ...COUNTER_DEFINITION, ...overrides })(), [0, 1]).filter(
        ({ failure }) => failure,
      ).length;
    expect(await countFailures({})).toBe(0);
    expect(await countFailures({ generateTask: () => ({ target: Math.random() }) })).toBeGreaterThan(0);
  });

  test("a TypeScript module is evaluated, analyzed and exported, and run names the missing policy", async () => {
    const env = writeTempFile(
      `import { defineEnvironment } from "${pathToFileURL(resolve("dist/bundle/index.js"))}";
      export default defineEnvironment({
        id: "echo",
        generateTask: (random): { word: string } => ({ word: random.pick(["a", "b"]) }),
        prompt: ({ word }) => word,
        score: ({ task, answer }) => answer === task.word,
      });`,
      "echo.mts",
    );
    await expect(run({ env })).rejects.toThrow("echo has no policy");
    const respond = ({ messages }) => messages[0].content;
    const { out: runDirectory, reward } = await evaluate({
      env,
      respond,
      split: "train",
      examples: 4,
      out: createTempDirectory(),
    });
    expect(reward).toBe(1);
    expect(await analyze(runDirectory, { env, outputDir: createTempDirectory(), workers: 1 }, {})).toMatchObject({
      reward: 1,
      rescored: 0,
    });
    expect(readRows(await createStoredRun({ from: runDirectory, format: "trl" }, exportRun))).toHaveLength(4);
  });
});

test("the example has at most 40 lines, and its run is exported to every format", async () => {
  expect(readFileSync(EXAMPLE_PATH, "utf8").trimEnd().split("\n").length).toBeLessThanOrEqual(40);
  const { out: sourceDirectory, reward } = await run({
    env: EXAMPLE_PATH,
    envArgs: { highest: 50 },
    examples: 20,
    out: createTempDirectory(),
  });
  expect(reward).toBe(1);
  for (const format of FORMAT_NAMES.filter((name) => name !== "dpo"))
    expect((await exportRun({ from: sourceDirectory, format, out: createTempDirectory() })).rows).toBe(20);
});
