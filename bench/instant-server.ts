// A minimal chat completions server, so that the benchmark measures the client. Start it with fork(path, [WRITE_COUNT,
// DELAY_MS]): it sends its port, replies to any IPC message with its ServerLoad, and exits with its parent.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { ChatRequest, Message } from "../src/index.ts";

export interface ServerLoad {
  requestCount: number;
  requestBytes: number;
  peakRequests: number;
  peakConnections: number;
}

const [WRITE_COUNT, DELAY_MS] = process.argv.slice(2).map(Number);
/** Node's default of 511 would drop connections when thousands open together. */
const LISTEN_BACKLOG = 8192;

/** Calls inspect_page, then write_text WRITE_COUNT times, then done. Region ids differ between forms. */
function createNextToolCall(turn: number, messages: Message[]): { name: string; arguments: string } {
  if (turn === 0) return { name: "inspect_page", arguments: "{}" };
  if (turn > WRITE_COUNT) return { name: "done", arguments: "{}" };
  const { regions } = JSON.parse(messages.find(({ role }) => role === "tool")?.content ?? "");
  const writeArguments = { region_id: regions[turn % regions.length].id, text: "Joanna Gupta", font_size: 10 };
  return { name: "write_text", arguments: JSON.stringify(writeArguments) };
}

function createCompletion(body: Buffer): string {
  const { model, messages }: ChatRequest = JSON.parse(body.toString());
  const turn = messages.filter(({ role }) => role === "assistant").length;
  const call = { id: `call_${turn}`, type: "function", function: createNextToolCall(turn, messages) };
  const promptTokens = body.length >> 2;
  return JSON.stringify({
    id: "chatcmpl-instant",
    object: "chat.completion",
    created: 0,
    model,
    choices: [
      { index: 0, finish_reason: "tool_calls", message: { role: "assistant", content: null, tool_calls: [call] } },
    ],
    usage: { prompt_tokens: promptTokens, completion_tokens: 20, total_tokens: promptTokens + 20 },
  });
}

const load: ServerLoad = { requestCount: 0, requestBytes: 0, peakRequests: 0, peakConnections: 0 };
let openRequestCount = 0;
let openConnectionCount = 0;

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  load.peakRequests = Math.max(load.peakRequests, ++openRequestCount);
  response.on("close", () => openRequestCount--);
  const chunks: Buffer[] = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const body = Buffer.concat(chunks);
    load.requestCount++;
    load.requestBytes += body.length;
    const text = createCompletion(body);
    response.setHeader("content-type", "application/json");
    if (DELAY_MS > 0) setTimeout(() => response.end(text), DELAY_MS);
    else response.end(text);
  });
});
server.on("connection", (socket) => {
  load.peakConnections = Math.max(load.peakConnections, ++openConnectionCount);
  socket.on("close", () => openConnectionCount--);
});
server.listen({ host: "127.0.0.1", port: 0, backlog: LISTEN_BACKLOG }, () =>
  process.send?.((server.address() as AddressInfo).port),
);
process.on("message", () => process.send?.(load));
process.on("disconnect", () => process.exit());
