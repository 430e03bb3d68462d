import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EpisodeError } from "../../src/core/errors.ts";
import { createEnvironment } from "../../src/envs/loader/registry.ts";
import { MAX_ERROR_LENGTH } from "../../src/envs/pydantic-adherence/episode.ts";
import { ModelCache } from "../../src/envs/pydantic-adherence/models.ts";
import { parseReply } from "../../src/envs/pydantic-adherence/reply.ts";
import { loadEnvironment } from "../../src/index.ts";
import { replayRecord } from "../../src/rollout/replay.ts";
import { applyTurn } from "../../src/rollout/session.ts";
import { ServedEpisode } from "../../src/server/sessions/served-episode.ts";
import { createDatasetArgs, createRow, ENV } from "./support.ts";

const BOX_ROW = createRow("Box");
const VALID_REPLY = '{"size": 1}';
const createValidatorBody = (line) =>
  `    size: int\n    @field_validator("size")\n    def check(cls, v):\n        ${line}`;
const startSession = async (task = BOX_ROW, overrides = {}) =>
  (await loadEnvironment(ENV, createDatasetArgs([task], overrides))).start(0);

describe("turns", () => {
  test.each([
    [[VALID_REPLY], 1, 1, 0, "valid"],
    [["{}", VALID_REPLY], 0.95, 1, -0.05, "valid"],
    [["{}", "no", VALID_REPLY], 0.9, 1, -0.1, "valid"],
    [["{}", "no", "[]"], -0.1, 0, -0.1, "max_turns"],
  ])("%j scores %d", async (replies, reward, adherence, penalty, stop_condition) => {
    const session = await startSession();
    const responseRoles = replies.map((reply) => session.send(reply).map(({ role }) => role));
    expect(responseRoles).toEqual([...replies.slice(1).map(() => ["user"]), []]);
    expect(session.result()).toEqual({
      reward,
      metrics: {
        pydantic_adherence_reward_func: adherence,
        turn_penalty_reward_func: penalty,
        num_turns: replies.length,
      },
      stop_condition,
    });
  });

  test.each([0, 1, 2, 4, 5])("an unsolved episode gets the full penalty after %d of 5 turns", async (turnCount) => {
    const session = await startSession(BOX_ROW, { max_turns: 5 });
    for (let turn = 0; turn < turnCount; turn++) session.send("{}");
    expect(session.result()).toMatchObject({
      reward: -0.2,
      metrics: { turn_penalty_reward_func: -0.2, num_turns: turnCount },
    });
  });

  test.each([
    [[], -0.1],
    [["{}"], -0.1],
    [["{}", VALID_REPLY], 0.95],
    [["{}", "{}", VALID_REPLY], 0.9],
    [["{}", "{}", "{}"], -0.1],
  ])("the stepwise rewards of %j sum to %d", async (replies, expected) => {
    const environment = await createEnvironment(ENV, createDatasetArgs([BOX_ROW]));
    const servedEpisode = new ServedEpisode(
      { environment, seed: 0, isStepwise: true },
      environment.createEpisode(),
      null,
    );
    let totalReward = 0;
    for (const reply of replies) {
      servedEpisode.applyReply(reply);
      totalReward += servedEpisode.takeRewardDelta();
    }
    expect(servedEpisode.finish().reward).toBe(expected);
    expect(totalReward + (servedEpisode.takeRewardDelta() ?? 0)).toBeCloseTo(expected, 12);
  });

  test("a task stored by version 1 is penalized only for the turns that were taken", async () => {
    const source = JSON.parse(BOX_ROW.verification_info).pydantic_config;
    const task = { model_name: "Box", max_turns: 3, clock: "2026-01-01", source, prompt: BOX_ROW.prompt };
    const messages = [{ role: "assistant", content: "{}" }];
    expect(replayRecord(await createEnvironment(ENV, {}), { task, messages }).result().reward).toBe(0);
  });

  test("the prompt comes from the row, and a failure returns Pydantic's error text", async () => {
    const session = await startSession();
    expect(session.messages).toEqual([{ role: "user", content: BOX_ROW.prompt }]);
    expect(session.send("{}")[0].content).toBe(
      "1 validation error for Box\nsize\n  Field required [type=missing, input_value={}, input_type=dict]\n" +
        "    For further information visit https://errors.pydantic.dev/2.12/v/missing\n\n" +
        "Reply with the corrected JSON object and nothing else.",
    );
  });

  test("max_turns of 1 allows no retry", async () => {
    const session = await startSession(BOX_ROW, { max_turns: 1 });
    session.send("{}");
    expect(session.result()).toMatchObject({ reward: 0, stop_condition: "max_turns" });
  });

  test("a message with tool calls is one failed attempt, and each call gets a reply", async () => {
    const session = await startSession();
    const createCall = (id) => ({ id, function: { name: "submit", arguments: VALID_REPLY } });
    const responses = session.send({ content: VALID_REPLY, tool_calls: [createCall("a"), createCall("b")] });
    expect(responses).toEqual(
      ["a", "b"].map((id) => ({ role: "tool", tool_call_id: id, content: expect.stringContaining("no tools") })),
    );
    session.send(VALID_REPLY);
    expect(session.result().reward).toBe(0.95);
  });

  test("a reply that triggers an unsupported construct is an error that names the row, and consumes no turn", async () => {
    const session = await startSession(
      createRow("Box", createValidatorBody('return getattr(v, "__re" + "duce__") if v == 2 else v')),
    );
    expect(() => session.send('{"size": 2}')).toThrow(EpisodeError);
    expect(() => session.send('{"size": 2}')).toThrow("row 1 (Box) cannot be judged");
    session.send(VALID_REPLY);
    expect([session.result().reward, session.messages.length]).toEqual([1, 2]);
  });

  test("validators read the clock argument", async () => {
    const task = createRow(
      "Box",
      createValidatorBody("assert v == date.today().year; return v"),
      "from datetime import date",
    );
    const acceptsYear = async (year, overrides) =>
      (await startSession(task, overrides)).send(`{"size": ${year}}`).length === 0;
    const laterClockArgs = { clock: "2031-05-01" };
    expect([
      await acceptsYear(2026, {}),
      await acceptsYear(2026, laterClockArgs),
      await acceptsYear(2031, laterClockArgs),
    ]).toEqual([true, false, true]);
    for (const clock of ["2031-02-30", "2031-05-01T10:00", "now", 5])
      await expect(loadEnvironment(ENV, { clock })).rejects.toThrow("clock must be a date");
  });

  test("the diagnosis gives each attempt's cause", async () => {
    const environment = await createEnvironment(
      ENV,
      createDatasetArgs([createRow("Box", createValidatorBody("return 1 / v"))], { max_turns: 9 }),
    );
    const episode = environment.createEpisode();
    episode.reset(0);
    for (const content of ["{}", '{"size": "x"}', '{"size": 0}', "{", "Sure", VALID_REPLY])
      applyTurn(environment.chat, episode, { role: "assistant", content });
    const causes = episode.diagnose().fields.map(({ cause }) => cause);
    expect(causes).toEqual(["missing", "int_parsing", "ZeroDivisionError", "json_invalid", "prose", null]);
    expect(episode.steps).toBe(6);
  });
});

describe("the reply parser", () => {
  const wrapInFence = (label, separator) => `\`\`\`${label}${separator}${VALID_REPLY}${separator}\`\`\``;

  test.each([
    ` ${VALID_REPLY}\n`,
    wrapInFence("json", "\n"),
    wrapInFence("", "\n"),
    wrapInFence("JSON", "\r\n"),
    wrapInFence("json", ""),
  ])("accepts %j", (reply) => expect(parseReply(reply)).toEqual({ json: VALID_REPLY }));

  test.each([
    ["", "is empty"],
    ["```", "code fence"],
    ["```json\n```", "is empty"],
    [`[${VALID_REPLY}]`, "array"],
    ["1", "does not start"],
    [`Here: ${VALID_REPLY}`, "does not start"],
    [`Here:\n${wrapInFence("json", "\n")}`, "does not start"],
    [`${wrapInFence("json", "\n")}\nDone.`, "code fence"],
    [wrapInFence("python", "\n"), "code fence"],
    [`${VALID_REPLY} Done.`, "Extra data"],
    [`${wrapInFence("json", "\n")}\n${wrapInFence("json", "\n")}`, "Extra data"],
    ['{"size": 1,}', "JSONDecodeError"],
  ])("rejects %j", async (reply, expectedText) => {
    expect((await startSession()).send(reply)[0].content).toContain(expectedText);
  });

  test("parses any object, with or without a code fence, regardless of its string contents", async () => {
    const textArbitrary = fc.oneof(fc.string(), fc.constantFrom("```", "```json\n{}\n```"));
    const wrapperArbitrary = fc.constantFrom(["", ""], ["```json\n", "\n```"], ["\n```\r\n", "```\n"]);
    const property = fc.property(
      fc.dictionary(textArbitrary, textArbitrary),
      wrapperArbitrary,
      (object, [prefix, suffix]) => {
        const json = JSON.stringify(object);
        expect(parseReply(prefix + json + suffix)).toEqual({ json });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("accepts random fragments exactly when the reference pattern does", async () => {
    const env = await loadEnvironment(ENV, createDatasetArgs([BOX_ROW]));
    const fragmentArbitrary = fc.constantFrom(
      VALID_REPLY,
      VALID_REPLY,
      "```",
      "```json",
      "`",
      "\n",
      " ",
      "{",
      "}",
      "[",
      "]",
      "ok",
      "\ud800",
    );
    const seenVerdicts = new Set();
    const property = fc.property(fc.array(fragmentArbitrary, { maxLength: 5 }), (fragments) => {
      const reply = fragments.join("");
      const isAccepted = env.start(0).send(reply).length === 0;
      expect(isAccepted).toBe(/^\s*(\{"size": 1\}|``` *(json)?\s*\{"size": 1\}\s*```)\s*$/.test(reply));
      seenVerdicts.add(isAccepted);
    });
    await fc.assert(property, { seed: 1, numRuns: 10_000 });
    expect(seenVerdicts.size).toBe(2);
  });
});

describe("adversarial replies", () => {
  const STRICT_ROW = createRow("Box", '    model_config = ConfigDict(extra="forbid")\n    size: int');
  const extraMembersJson = Array.from({ length: 20_000 }, (_, index) => `"k${index}": 1`).join();

  test.each([
    ["10 MB of JSON", `{"size": 1, "x": "${"a".repeat(1e7)}"}`, "the limit is"],
    ["10 MB of fence", `\`\`\`${" ".repeat(1e7)}x\`\`\``, "code fence"],
    ["10,000 levels", `${'{"size":'.repeat(10_000)}1${"}".repeat(10_000)}`, "levels deep"],
    ["a __proto__ key", '{"__proto__": {"size": 1}}', "Field required"],
    ["20,000 errors", `{${extraMembersJson}}`, "more characters"],
    ["half a surrogate pair", '{"size": 1, "\\ud800": 1}', "validation error"],
  ])("%s gets a short error, and the episode continues", async (_name, reply, expectedText) => {
    const session = await startSession(STRICT_ROW);
    const [{ content }] = session.send(reply);
    expect(content).toContain(expectedText);
    expect(content.length).toBeLessThan(MAX_ERROR_LENGTH + 200);
    session.send(VALID_REPLY);
    expect(session.result().reward).toBe(0.95);
    expect({}.size).toBeUndefined();
  });
});

test("the cache compiles a source once, distinguishes models and clocks, and is bounded", () => {
  const source = `${JSON.parse(BOX_ROW.verification_info).pydantic_config}\nclass Bag(BaseModel):\n    name: str\n`;
  const task = { source, model_name: "Box", clock: "2026-01-01" };
  const cache = new ModelCache(4);
  expect(cache.getModel({ ...task, model_name: "Bag" }).check(VALID_REPLY).ok).toBe(false);
  const earlierClockModel = cache.getModel({ ...task, clock: "2020-01-01" });
  const model = cache.getModel(task);
  expect([model.check(VALID_REPLY).ok, model === earlierClockModel, model === cache.getModel({ ...task })]).toEqual([
    true,
    false,
    true,
  ]);
  for (let index = 0; index < 4; index++) cache.getModel({ ...task, source: `${source}# ${index}\n` });
  expect(cache.getModel(task)).not.toBe(model);
});

test("an open episode references neither a compiled model nor the generator's state", async () => {
  const episode = (await createEnvironment(ENV, {})).createEpisode();
  episode.reset(0);
  episode.step("{}");
  episode.endTurn();
  const { taskSource, modelCache, ...episodeState } = episode;
  // `taskSource` and `modelCache` are excluded because they contain functions, which structuredClone rejects.
  expect(structuredClone(episodeState)).toEqual(episodeState);
});
