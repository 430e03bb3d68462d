import { expect, test } from "vitest";
import { evaluate } from "../../src/index.ts";
import { createTempDirectory } from "../support/files.ts";
import { createCompletion, createScriptedModel, createToolCall, getTurnIndex } from "../support/model-server.ts";

const countTokens = (value) => Math.ceil(JSON.stringify(value).length / 3);
const countPromptTokens = ({ messages, tools }) => countTokens({ messages, tools });
const countNewMessageTokens = (request) =>
  getTurnIndex(request) ? countTokens(request.messages.slice(-2)) : countPromptTokens(request);
const countTokensWithoutReasoning = (request) =>
  countPromptTokens({ ...request, messages: request.messages.map(({ reasoning: _, ...message }) => message) });

/** Drops the oldest messages after the system prompt until the prompt fits `contextTokens`, as Ollama does. */
function countTruncatedTokens(request, contextTokens) {
  const messages = [...request.messages];
  while (countPromptTokens({ ...request, messages }) > contextTokens && messages.length > 2) messages.splice(1, 1);
  return countPromptTokens({ ...request, messages });
}

function respondWithInspectCalls(request) {
  return createCompletion({ tool_calls: [createToolCall(getTurnIndex(request) < 8 ? "inspect_page" : "done")] });
}

async function createOracleResponder(reasoning) {
  const addReasoning = (turns) =>
    turns.map((turn, index) => ({ ...turn, reasoning: reasoning?.repeat(1 + (index % 3)) }));
  return (await createScriptedModel({ policy: "oracle", examples: 4 }, addReasoning)).getCompletion;
}

async function countOverflows(respondToRequest, getUsage, fields = {}) {
  const respond = (request) => ({ ...respondToRequest(request), usage: getUsage(request), ...fields });
  const report = await evaluate({ env: "pdf-form-fill", examples: 4, respond, out: createTempDirectory() });
  expect(report.errors).toBe(0);
  return report.stop_conditions.context_overflow ?? 0;
}

test.each([
  ["truncates the prompt at 2,048 tokens", (request) => Math.min(2048, countPromptTokens(request))],
  ["truncates the prompt at 4,000 tokens", (request) => Math.min(4000, countPromptTokens(request))],
  ["drops the oldest messages", (request) => countTruncatedTokens(request, 4096)],
])("a server that %s ends the episode as context_overflow", async (_name, countReportedTokens) => {
  expect(
    await countOverflows(respondWithInspectCalls, (request) => ({ prompt_tokens: countReportedTokens(request) })),
  ).toBe(4);
});

test("Ollama's first dropped message ends the episode, also for a reasoning model", async () => {
  const respondToRequest = await createOracleResponder("Let me see. ".repeat(100));
  const getUsage = (request) => ({ prompt_tokens: countTruncatedTokens(request, 4096) });
  expect(await countOverflows(respondToRequest, getUsage, { system_fingerprint: "fp_ollama" })).toBe(4);
});

test.each([
  ["exact", (request) => ({ prompt_tokens: countPromptTokens(request) })],
  ["missing", () => undefined],
  ["constant", () => ({ prompt_tokens: 2000 })],
  ["exclusive of cached tokens", (request) => ({ prompt_tokens: countNewMessageTokens(request) })],
  [
    "exclusive of cached tokens, with occasional cache misses",
    (request) => ({
      prompt_tokens: getTurnIndex(request) % 4 === 1 ? countPromptTokens(request) : countNewMessageTokens(request),
    }),
  ],
  [
    "exclusive of reported cached tokens beyond 3,072",
    (request) => ({
      prompt_tokens: Math.min(3072, countPromptTokens(request)),
      cache_read_input_tokens: Math.max(0, countPromptTokens(request) - 3072),
    }),
  ],
  [
    "exclusive of all but the latest reasoning",
    (request) => ({
      prompt_tokens: countTokensWithoutReasoning(request) + countTokens(request.messages.at(-2).reasoning ?? ""),
    }),
  ],
  [
    "from alternating tokenizers",
    (request) => ({ prompt_tokens: Math.round(countPromptTokens(request) * (getTurnIndex(request) % 2 ? 1.15 : 1)) }),
  ],
])("a prompt token count that is %s is not treated as an overflow", async (_name, getUsage) => {
  for (const respondToRequest of [
    respondWithInspectCalls,
    await createOracleResponder(),
    await createOracleResponder("Let me see. ".repeat(200)),
  ])
    expect(await countOverflows(respondToRequest, getUsage)).toBe(0);
});

test("Ollama's removal of reasoning at a user message is not treated as an overflow", async () => {
  const respond = (request) => ({
    ...createCompletion({ content: "{}", reasoning: "Let me see. ".repeat(500) }),
    usage: { prompt_tokens: countTokensWithoutReasoning(request) },
    system_fingerprint: "fp_ollama",
  });
  const options = { env: "pydantic-adherence", envArgs: { dataset_name: "generated" }, examples: 4 };
  expect((await evaluate({ ...options, respond, out: createTempDirectory() })).stop_conditions).toEqual({
    max_turns: 4,
  });
});
