// A mock chat completions server on loopback, and a scripted model that generates its responses.
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { loadEnvironment, rollouts } from "../../src/index.ts";

export const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

export function createCompletion(message, finish_reason = message.tool_calls ? "tool_calls" : "stop") {
  return { choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }], usage: USAGE };
}

export function createToolCall(name, fields = {}) {
  return { id: name, type: "function", function: { name, arguments: "{}" }, ...fields };
}

export function sendResponse(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

/** Sends a completion as server-sent events. The first event contains the complete message. */
function streamCompletion(response, { choices: [{ message, finish_reason }], usage }) {
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
  const events = [
    { choices: [{ index: 0, delta, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ id: "c", object: "chat.completion.chunk", created: 0, model: "m", ...chunk }));
  const text = [...events, "[DONE]"].map((event) => `data: ${event}\n\n`).join("");
  sendResponse(response, 200, text, { "content-type": "text/event-stream" });
}

/** Returns the error that a strict server would report for `messages`, or undefined if they are valid. */
function findHistoryError({ messages }) {
  const pendingCallIds = [];
  for (const { role, content, tool_calls = [], tool_call_id } of messages) {
    if (typeof content !== "string" && !Array.isArray(content)) return "content must be a string or an array";
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
    if (role === "assistant" && text.trim() === "" && tool_calls.length === 0)
      return "an assistant message must have content or tool_calls";
    if (role === "tool" ? pendingCallIds.shift() !== tool_call_id : pendingCallIds.length > 0)
      return "each tool call must be followed by its tool message, in order";
    for (const { id, function: call } of tool_calls) {
      if (!id || !/^[\w-]+$/.test(call.name)) return "a tool call must have an id and a valid function name";
      if (!call.arguments.startsWith("{") || !call.arguments.endsWith("}")) return "arguments must be a JSON object";
      pendingCallIds.push(id);
    }
  }
}

/** `handleRequest(body, response, request)` returns a completion, or undefined if it handles `response` itself. */
export async function startModelServer(handleRequest) {
  const state = { url: "", requestCount: 0, rejectedHistoryCount: 0 };
  const server = createServer(async (request, response) => {
    const chunks = await request.toArray().catch(() => null);
    if (chunks === null) return;
    const body = JSON.parse(Buffer.concat(chunks).toString());
    state.requestCount++;
    const historyError = findHistoryError(body);
    if (historyError) state.rejectedHistoryCount++;
    const completion = historyError
      ? sendResponse(response, 400, { error: { message: historyError } })
      : await handleRequest(body, response, request);
    if (completion && body.stream) streamCompletion(response, completion);
    else if (completion) sendResponse(response, 200, completion);
  });
  await new Promise((resolve) => server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${server.address().port}/v1`;
  return state;
}

export const getTurnIndex = ({ messages }) => messages.filter(({ role }) => role === "assistant").length;
export const getUserPrompt = ({ messages }) => messages.find(({ role }) => role === "user").content;

/**
 * Creates a model that replays a scripted policy's turns on the evaluation split, after `editTurns(turns, seed)`.
 * `expected` maps each seed to the result of running those turns in process.
 */
export async function createScriptedModel(
  { env = "pdf-form-fill", envArgs, policy = "noisy", examples },
  editTurns = (turns) => turns,
) {
  const environment = await loadEnvironment(env, envArgs);
  const [turnsByPrompt, expected] = [new Map(), new Map()];
  for await (const record of rollouts({ env, envArgs, policy, examples, split: "eval", workers: 1 })) {
    const assistantMessages = record.messages.filter(({ role }) => role === "assistant");
    const turns = [...editTurns(assistantMessages, record.seed), { content: "I have finished." }];
    const session = environment.start(record.seed);
    for (const turn of turns) if (!session.done) session.send(turn);
    turnsByPrompt.set(getUserPrompt(record), turns);
    expected.set(record.seed, { ...session.result(), turns: getTurnIndex(session), scripted: record.reward });
  }
  return {
    expected,
    getCompletion: (body) => createCompletion(turnsByPrompt.get(getUserPrompt(body))[getTurnIndex(body)]),
  };
}

/** Applies one nonstandard encoding of turns, selected by `seed`. Only the last two variants change the episode. */
export function applyNonstandardEncoding(turns, seed) {
  const mapToolCalls = (getOverrides) =>
    turns.map((turn) => ({
      ...turn,
      tool_calls: turn.tool_calls?.map((call) => ({ ...call, ...getOverrides(call) })),
    }));
  const createMalformedTurn = (name, text) => ({ tool_calls: [{ id: "x", function: { name, arguments: text } }] });
  const tryParseObject = (text) => {
    try {
      return text.startsWith("{") ? JSON.parse(text) : text;
    } catch {
      return text;
    }
  };
  return [
    () => turns,
    () => turns.map((turn) => ({ ...turn, content: turn.content || null })),
    () => mapToolCalls(({ function: call }) => ({ function: { ...call, arguments: tryParseObject(call.arguments) } })),
    () => mapToolCalls(() => ({ id: undefined })),
    () => [
      createMalformedTurn("write_text", JSON.stringify('{"region_id":"r1"}')),
      createMalformedTurn("", '{"a'),
      ...turns,
    ],
    () => [...turns.slice(0, 3), { content: null }],
  ][seed % 6]();
}

/** Fails the request with a transient fault, with probability `faultRate`. Returns whether it injected a fault. */
export function injectFault(response, nextRandom, faultRate) {
  if (nextRandom() >= faultRate) return false;
  const retryHeaders = { "retry-after-ms": "1" };
  const faults = [
    () => sendResponse(response, 429, { error: { message: "slow down" } }, retryHeaders),
    () => sendResponse(response, 500, "Internal Server Error", retryHeaders),
    () => response.socket.resetAndDestroy(),
    () => {},
    () => response.writeHead(200, { "content-length": 500 }).write('{"choices":[{"mess', () => response.destroy()),
    () => sendResponse(response, 200, '{"choices":[{"mess'),
    () => sendResponse(response, 200, { choices: [] }),
    () => sendResponse(response, 200, { error: { code: 502, message: "the provider failed" } }),
  ];
  faults[Math.floor(nextRandom() * faults.length)]();
  return true;
}
