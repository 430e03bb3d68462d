import { describe, expect, test } from "vitest";
import { EpisodeError } from "../../src/core/errors.ts";
import { getReasoningText } from "../../src/core/reasoning.ts";
import { ModelRunner } from "../../src/engine/shard/model-runner.ts";
import { createEnvironment } from "../../src/envs/loader/registry.ts";
import { evaluate, exportRun } from "../../src/index.ts";
import { readResponse } from "../../src/models/outcomes.ts";
import { toAssistantMessage } from "../../src/rollout/reply.ts";
import { createTempDirectory, readRows } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import {
  createCompletion,
  createScriptedModel,
  createToolCall,
  getTurnIndex,
  sendResponse,
  startModelServer,
} from "../support/model-server.ts";
import { runCliForJson } from "../support/runs.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", model: "m", examples: 1 };
const GENERATED_OPTIONS = { env: "pydantic-adherence", envArgs: { dataset_name: "generated" }, examples: 1 };
const DONE_COMPLETION = createCompletion({ tool_calls: [createToolCall("done")] });
const readOutcome = (status, body) => readResponse({ status, headers: {}, body: JSON.stringify(body) });
const listReplies = (messages) => messages.filter(({ role }) => role === "assistant");

useInlinePools();

describe("provider fields", () => {
  const THINKING_PART = { type: "thinking", thinking: [{ type: "text", text: "Look first." }], signature: "c2ln" };
  const addFields = (turn) => ({
    ...turn,
    content: [THINKING_PART, { type: "text", text: "Next." }],
    reasoning: { effort: 2 },
    thinking_blocks: [{ type: "redacted_thinking", data: "abc", cache: null }],
    provider_fields: "{}",
    tool_calls: turn.tool_calls.map((call, index) => ({
      ...call,
      function: { ...call.function, thought_signature: "aW5uZXI=" },
      index,
      extra_content: { google: { thought_signature: "b3V0ZXI=" } },
    })),
  });
  const createModel = () => createScriptedModel({ policy: "oracle", examples: 1 }, (turns) => turns.map(addFields));

  test.each(["jsonl", "msgpack", "parquet", "verifiers"])(
    "are sent back after a resume from %s, and are exported",
    async (format) => {
      const { getCompletion } = await createModel();
      const [outputDirectory, exportDirectory] = [createTempDirectory(), createTempDirectory()];
      const failThirdTurn = (request) =>
        getTurnIndex(request) === 2 ? Promise.reject(new Error("down")) : getCompletion(request);
      expect((await evaluate({ ...FORM_OPTIONS, format, out: outputDirectory, respond: failThirdTurn })).errors).toBe(
        1,
      );
      const requests = [];
      const report = await evaluate({
        ...FORM_OPTIONS,
        format,
        out: outputDirectory,
        respond: (body) => requests.push(body) && getCompletion(body),
      });
      expect([report.reward, getTurnIndex(requests[0])]).toEqual([1, 2]);
      const expected = [0, 1].map((turn) => getCompletion({ messages: requests[0].messages.slice(0, 2 + 2 * turn) }));
      const messages = expected.map(({ choices }) => choices[0].message);
      expect(listReplies(requests[0].messages)).toEqual(messages);
      await exportRun({ from: outputDirectory, out: exportDirectory, workers: 1 });
      expect(listReplies(readRows(exportDirectory)[0].messages).slice(0, 2)).toEqual(
        messages.map((message) => ({ ...message, content: "Next.", content_parts: message.content })),
      );
    },
  );

  test("are excluded from a training row, except for reasoning_content in trl and dpo", async () => {
    const { getCompletion } = await createModel();
    const outputDirectory = createTempDirectory();
    let episodeCount = 0;
    const respond = (request) => {
      if (getTurnIndex(request) === 0) episodeCount++;
      return episodeCount === 1
        ? getCompletion(request)
        : createCompletion(addFields(DONE_COMPLETION.choices[0].message));
    };
    await evaluate({ ...FORM_OPTIONS, rollouts: 2, maxConcurrent: 1, respond, out: outputDirectory });
    for (const format of ["openai", "trl", "dpo"]) {
      const exportDirectory = createTempDirectory();
      await exportRun({ from: outputDirectory, out: exportDirectory, format, allowEval: true, workers: 1 });
      const [{ messages, chosen }] = readRows(exportDirectory);
      expect(listReplies(messages ?? chosen)[0]).toEqual({
        role: "assistant",
        content: "Next.",
        reasoning_content: format === "openai" ? undefined : "Look first.",
        tool_calls: [
          { id: "call00001", type: "function", function: { name: "inspect_page", arguments: expect.anything() } },
        ],
      });
    }
  });

  test.each([
    { reasoning: "ab", reasoning_details: [{ type: "reasoning.text", text: "ab" }] },
    { reasoning_content: "", reasoning: "ab" },
    { reasoning_text: "ab", reasoning_opaque: "c2ln" },
    { reasoning_details: [{ type: "reasoning.encrypted", data: "x" }, { summary: "a" }, { text: "b" }] },
    { thinking_blocks: [{ type: "thinking", thinking: "ab", signature: "c2ln" }] },
    { content: [{ type: "reasoning", summary: [{ type: "summary_text", text: "ab" }] }, { text: "{}" }] },
    { content: [{ type: "reasoning", text: "ab" }, { text: "{}" }] },
    { content: [{ type: "text", text: "ab", thought: true }, { text: "{}" }] },
  ])("%j has the reasoning separate from the answer", (fields) => {
    const message = toAssistantMessage({ content: "{}", ...fields }, 0);
    expect([getReasoningText(message), message.content]).toEqual(["ab", "{}"]);
  });

  test("are omitted if unset or nested too deeply, and have no unpaired surrogates", () => {
    const nestedArray = JSON.parse(`${"[".repeat(100)}${"]".repeat(100)}`);
    const rawMessage = {
      content: [{ type: "text", text: "a" }],
      refusal: null,
      annotations: [],
      deep: nestedArray,
      note: ["\ud800"],
    };
    expect(toAssistantMessage(rawMessage, 0)).toEqual({ role: "assistant", content: "a", note: ["\ufffd"] });
  });

  test("that the endpoint rejects are stored, and the others are still sent", async () => {
    const sentReplies = [];
    const server = await startModelServer((body, response) => {
      const [sentReply] = listReplies(body.messages);
      if (!sentReply)
        return createCompletion({ executed_tools: [1], reasoning: "a", tool_calls: [createToolCall("inspect_page")] });
      const message = `property 'executed_tools' is unsupported in ${JSON.stringify(sentReply)}`;
      return sentReply.executed_tools
        ? sendResponse(response, 400, { message })
        : sentReplies.push(sentReply) && DONE_COMPLETION;
    });
    const outputDirectory = createTempDirectory();
    const report = await evaluate({
      ...FORM_OPTIONS,
      examples: 3,
      baseUrl: server.url,
      maxRetries: 0,
      out: outputDirectory,
    });
    expect([report.errors, sentReplies.map(({ reasoning }) => reasoning)]).toEqual([0, ["a", "a", "a"]]);
    expect(readRows(outputDirectory)[0].messages[2].executed_tools).toEqual([1]);
  });
});

test.each([
  ["max_tokens", "max_completion_tokens", { message: "Use 'max_completion_tokens' instead.", param: "max_tokens" }],
  ["max_tokens", "max_completion_tokens", { message: "'max_tokens' is not supported with this model" }],
  ["max_completion_tokens", "max_tokens", { message: "Unrecognized request argument: max_completion_tokens" }],
])("an endpoint that rejects %s gets the limit as %s", async (rejectedName, acceptedName, error) => {
  const tokenLimits = [];
  const server = await startModelServer((body, response) =>
    rejectedName in body
      ? sendResponse(response, 400, { error })
      : tokenLimits.push(body[acceptedName]) && DONE_COMPLETION,
  );
  const options = {
    ...FORM_OPTIONS,
    examples: 3,
    maxConcurrent: 2,
    maxRetries: 0,
    samplingArgs: { [rejectedName]: 99 },
  };
  await evaluate({ ...options, baseUrl: server.url, out: createTempDirectory() });
  expect([tokenLimits, server.requestCount]).toEqual([[99, 99, 99], 5]);
});

test.each([
  ["reply", ["stop", "STOP", "end_turn", "eos", "eos_token", "COMPLETE", "stop_sequence", "tool_use"]],
  ["truncated", ["length", "MAX_TOKENS", "model_length", "model_context_window_exceeded", "repetition"]],
  ["rejected", ["content_filter: SAFETY", "RECITATION", "sensitive", "refusal", "guardrail_intervened"]],
  ["rejected", ["a_new_reason", "stopped_by_operator", "constructor", 3, { type: "abort" }]],
  ["transient", ["network_error", "ERROR", "TIMEOUT", "pause_turn", "function_call_filter: MALFORMED_FUNCTION_CALL"]],
])("the outcome is %s for the finish reasons %j", (expected, reasons) => {
  const outcomes = reasons.map((reason) => readOutcome(200, createCompletion({ content: "a" }, reason)));
  expect(outcomes.map(({ kind, isTruncated }) => (isTruncated ? "truncated" : kind))).toEqual(
    reasons.map(() => expected),
  );
});

test.each([
  [{ native_finish_reason: "RECITATION" }, "rejected"],
  [{ provider_specific_fields: { native_finish_reason: "network_error" } }, "transient"],
  [{ native_finish_reason: "end_turn" }, "reply"],
])("a router's stop with %j is %s", (fields, kind) => {
  expect(
    readOutcome(200, { choices: [{ ...DONE_COMPLETION.choices[0], finish_reason: "stop", ...fields }] }).kind,
  ).toBe(kind);
});

test.each([
  [400, "input length and `max_tokens` exceed context limit: 9000 + 100 > 8192"],
  [422, "Input validation error: `inputs` must have less than 8192 tokens. Given: 9000"],
  [400, "This model's maximum prompt length is 8192 but the request contains 9000 tokens."],
  [400, "Please reduce the length of the messages or completion."],
  [400, "Current length is 9000 while limit is 8192"],
  [400, "too many tokens: the prompt has 9000"],
  [400, "Your request exceeded model token limit: 8192"],
  [400, "Prompt exceeds max length"],
  [400, "Range of input length should be [1, 8192]"],
  [400, "prompt token count of 9000 exceeds the limit of 8192"],
  [424, "`inputs` tokens + `max_new_tokens` must be <= 8192"],
  [500, "litellm.ContextWindowExceededError: the upstream refused"],
])("%s %s is a context overflow", (status, message) => {
  expect(readOutcome(status, { error: { message } }).kind).toBe("overflow");
});

test.each([[null], [""], [" \n"], [[{ type: "thinking", thinking: "hm" }]]])(
  "an empty reply (%j) consumes a turn, and is stored verbatim",
  async (content) => {
    const server = await startModelServer(() => createCompletion({ content }));
    const outputDirectory = createTempDirectory();
    const report = await evaluate({ ...GENERATED_OPTIONS, baseUrl: server.url, out: outputDirectory });
    expect([report.errors, report.reward, server.requestCount]).toEqual([0, expect.closeTo(-0.1), 3]);
    expect(readRows(outputDirectory)[0].messages[1].content.trim()).toBe("");
  },
);

describe("a truncated reply in pydantic-adherence", () => {
  const TRUNCATED_COMPLETION = createCompletion({ content: "Let me think about" }, "length");

  test("is a failed attempt, and every turn is run", async () => {
    const report = await evaluate({
      ...GENERATED_OPTIONS,
      respond: () => TRUNCATED_COMPLETION,
      out: createTempDirectory(),
    });
    expect(report).toMatchObject({ reward: expect.closeTo(-0.1), stop_conditions: { max_turns: 1 } });
  });

  test("can be corrected, and the resumed run and its replay have the same reward", async () => {
    const oracle = await createScriptedModel({ ...GENERATED_OPTIONS, policy: "oracle" });
    const outputDirectory = createTempDirectory();
    const failRetry = (request) =>
      getTurnIndex(request) === 0 ? TRUNCATED_COMPLETION : Promise.reject(new Error("down"));
    await evaluate({ ...GENERATED_OPTIONS, respond: failRetry, out: outputDirectory });
    const respond = ({ messages }) => oracle.getCompletion({ messages: messages.slice(0, 1) });
    expect(await evaluate({ ...GENERATED_OPTIONS, respond, out: outputDirectory })).toMatchObject({
      reward: 0.95,
      usage: { requests: 2 },
    });
    expect(
      await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory(), "--sample", 0),
    ).toMatchObject({
      rescored: 0,
      stop_conditions: { valid: 1 },
    });
  });
});

test.each([
  ["step", []],
  ["step", [{ role: "assistant", content: "{}" }]],
  ["score", []],
])("an EpisodeError from %s, with the stored replies %j, is the episode's error", async (method, replies) => {
  const environment = await createEnvironment(GENERATED_OPTIONS.env, GENERATED_OPTIONS.envArgs);
  const episode = environment.createEpisode();
  episode[method] = () => {
    throw new EpisodeError("no verdict");
  };
  const client = { requestCompletion: async () => readOutcome(200, createCompletion({ content: "{}" })) };
  const runner = new ModelRunner({ ...environment, createEpisode: () => episode }, "m", "", client);
  const rollout = await runner.runEpisode({ seed: 0, rollout: 0, replies, usage: {}, log: { addTurn: () => {} } });
  expect([rollout.stopCondition, rollout.model.error, rollout.scores[0]]).toEqual(["error", "no verdict", Number.NaN]);
});

test.each([
  ['<|python_tag|>{"name": "done"}', "<tool_call>"],
  ["<function=done>\n</function>", "<tool_call>"],
  ["[TOOL_CALLS]done[ARGS]{}", "<tool_call>"],
  ["<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>done", "<tool_call>"],
  ["<|channel|>commentary to=functions.done<|message|>{}", "<tool_call>"],
  ["<|tool_calls_section_begin|>", "<tool_call>"],
  ["<minimax:tool_call>", "<tool_call>"],
  ["```tool_code\ndone()\n```", "<tool_call>"],
  ["<|tool_call>call:done{}", "<tool_call>"],
  ["[THINK]hm[/THINK]", "<think>"],
  ["◁think▷hm", "<think>"],
  ["<|channel|>analysis<|message|>hm", "<think>"],
  ["<seed:think>hm", "<think>"],
  ['{"tool_call": "I think a <b> function = 1"}', undefined],
])("%j counts as an unparsed %s", async (content, key) => {
  const { unparsed } = await evaluate({ ...FORM_OPTIONS, respond: () => content, out: createTempDirectory() });
  expect(unparsed).toEqual(key ? { [key]: 1 } : {});
});
