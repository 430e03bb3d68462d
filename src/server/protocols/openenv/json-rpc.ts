// OpenEnv's tool-session flow: a session is created by JSON-RPC, reset over its WebSocket, and stepped through either.
import { isObject } from "../../../core/arguments.ts";
import { quoteValue } from "../../../core/errors.ts";
import { RequestError, type RequestErrorKind, toRequestError } from "../../request-error.ts";
import type { SessionRegistry } from "../../sessions/session-registry.ts";
import { createToolCallMessage, EPISODE_OVER_ERROR, toToolDescriptors } from "./actions.ts";

const RPC_CODES_BY_KIND: Partial<Record<RequestErrorKind, number>> = {
  json: -32700,
  type: -32601,
  invalid: -32602,
  unknown: -32602,
};
const INVALID_REQUEST_CODE = -32600;
const SERVER_ERROR_CODE = -32000;

export function createRpcError(error: unknown, id: unknown = null, code?: number): object {
  const { kind, message } = toRequestError(error);
  return { jsonrpc: "2.0", id, error: { code: code ?? RPC_CODES_BY_KIND[kind] ?? SERVER_ERROR_CODE, message } };
}

async function dispatchRpcMethod(
  registry: SessionRegistry,
  method: string,
  params: Record<string, unknown>,
  socketSessionId: string | null,
): Promise<object> {
  const requireSessionId = (): string => {
    const sessionId = socketSessionId ?? params.session_id;
    if (typeof sessionId !== "string")
      throw new RequestError("invalid", "session_id is required; use the one from openenv/session/create");
    return sessionId;
  };
  switch (method) {
    case "openenv/session/create":
      return { session_id: socketSessionId ?? (await registry.openSession()) };
    case "openenv/session/close":
      await registry.runOperation(requireSessionId(), "free");
      return { session_id: requireSessionId(), closed: true };
    case "tools/list":
      return {
        tools: toToolDescriptors(
          await registry.getTools(socketSessionId ?? (params.session_id === undefined ? null : requireSessionId())),
        ),
      };
    case "tools/call": {
      // The entire result may be shown to the model, so the reward is withheld until the trainer sends `end`.
      const { feedback, result } = await registry.runOperation(
        requireSessionId(),
        "step",
        createToolCallMessage(params.name, params.arguments),
        false,
      );
      const text = feedback?.[0].content ?? EPISODE_OVER_ERROR;
      return { content: [{ type: "text", text }], data: text, isError: false, done: result !== null };
    }
    default:
      throw new RequestError("type", `unknown method ${quoteValue(method)}`);
  }
}

/** `socketSessionId` is the session of the WebSocket that received the request, or null for an HTTP request. */
export async function handleRpcRequest(
  registry: SessionRegistry,
  request: unknown,
  socketSessionId: string | null,
): Promise<object> {
  const { id: rawId, method, params = {} } = isObject(request) ? request : {};
  const id = typeof rawId === "string" || typeof rawId === "number" ? rawId : null;
  if (typeof method !== "string" || !isObject(params))
    return createRpcError(
      new RequestError("invalid", "method must be a string, and params must be an object"),
      id,
      INVALID_REQUEST_CODE,
    );
  try {
    return { jsonrpc: "2.0", id, result: await dispatchRpcMethod(registry, method, params, socketSessionId) };
  } catch (error) {
    return createRpcError(error, id);
  }
}
