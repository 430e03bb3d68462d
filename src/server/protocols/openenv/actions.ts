// Translates OpenEnv's actions and observations. An action is arbitrary model output, so it is rejected only for its
// size.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../../core/arguments.ts";
import type { Tool } from "../../../core/messages.ts";
import { chainResult, type MaybePromise } from "../../maybe-promise.ts";
import { RequestError } from "../../request-error.ts";
import type { ResetResult, StepResult } from "../../sessions/client-session.ts";
import type { SessionRegistry } from "../../sessions/session-registry.ts";
import { MAX_TOOL_CALLS } from "../../settings.ts";
import { extractMemberJson } from "../../transport/json.ts";

export interface StepResponse {
  observation: Record<string, unknown>;
  reward: number | null;
  done: boolean;
  /** The metrics and stop condition, for the trainer. Set once the episode has ended. */
  metadata?: object;
}

/** The key of a plain-text reply in an action. A JSON reply is unlikely to have this as its only key. */
export const REPLY_TEXT_KEY = "reply_text";
export const EPISODE_OVER_ERROR = '{"ok":false,"error":"the episode is over"}';

export function toToolDescriptors(tools: readonly Tool[]): object[] {
  return tools.map(({ function: { name, description, parameters } }) => ({
    name,
    description,
    input_schema: parameters,
  }));
}

export function createToolCallMessage(name: unknown, args: unknown): object {
  return { tool_calls: [{ function: { name, arguments: args ?? "{}" } }] };
}

/** Clients list the tools before a reset, so the response includes the tools if the reset changed them. */
export function createResetResponse(registry: SessionRegistry, { messages, tools }: ResetResult): StepResponse {
  const hasDefaultTools = isDeepStrictEqual(tools, registry.context.environmentCache.baseEnvironment.chat.tools);
  return {
    observation: hasDefaultTools ? { messages } : { messages, tools: toToolDescriptors(tools) },
    reward: null,
    done: false,
  };
}

export function createStepResponse(
  { feedback, reward, result }: StepResult,
  toolName: string | null = null,
): StepResponse {
  const observation =
    toolName === null
      ? { messages: feedback ?? [] }
      : { tool_name: toolName, result: feedback?.[0].content ?? EPISODE_OVER_ERROR, error: null };
  if (result === null) return { observation, reward, done: false };
  return {
    observation,
    reward,
    done: true,
    metadata: { metrics: result.metrics, stop_condition: result.stop_condition },
  };
}

function applyReply(
  registry: SessionRegistry,
  sessionId: string,
  reply: unknown,
  toolName: string | null,
): MaybePromise<StepResponse> {
  return chainResult(registry.runOperation(sessionId, "step", reply, true), (step) =>
    createStepResponse(step, toolName),
  );
}

function applyToolAction(
  registry: SessionRegistry,
  sessionId: string,
  action: Record<string, unknown>,
): MaybePromise<StepResponse> {
  const { type, tool_name: name } = action;
  if (type === "message") {
    if (Array.isArray(action.tool_calls) && action.tool_calls.length > MAX_TOOL_CALLS)
      throw new RequestError("size", `a message may have at most ${MAX_TOOL_CALLS} tool calls`);
    return applyReply(registry, sessionId, action, null);
  }
  const toolCallMessage = createToolCallMessage(name, name === undefined ? action : action.arguments);
  const toolName = typeof name === "string" ? name : "";
  if (name === undefined || type !== undefined || action.arguments !== undefined)
    return applyReply(registry, sessionId, toolCallMessage, toolName);
  // verifiers puts a reply that is not a JSON object into the schema's one required member.
  return chainResult(registry.getTools(sessionId), (tools) =>
    tools.some((tool) => tool.function.name === name)
      ? applyReply(registry, sessionId, toolCallMessage, toolName)
      : applyReply(registry, sessionId, typeof name === "string" ? name : JSON.stringify(name), null),
  );
}

function extractReplyText(action: Record<string, unknown>, actionJson: string): string {
  if (!(REPLY_TEXT_KEY in action) || Object.keys(action).length > 1) return actionJson;
  const text = action[REPLY_TEXT_KEY];
  return typeof text === "string" ? text : extractMemberJson(actionJson, REPLY_TEXT_KEY);
}

/** Applies `action`, the parsed value of `memberName` in `requestJson`. */
export function applyAction(
  registry: SessionRegistry,
  sessionId: string | null,
  action: unknown,
  requestJson: string,
  memberName: string,
): MaybePromise<StepResponse> {
  if (!isObject(action)) throw new RequestError("invalid", `${memberName} must be a JSON object`);
  const hasTools = registry.context.environmentCache.baseEnvironment.chat.tools.length > 0;
  const createToolListResponse = (): MaybePromise<StepResponse> =>
    chainResult(registry.getTools(sessionId), (tools) => ({
      observation: { tools: toToolDescriptors(tools) },
      reward: null,
      done: false,
    }));
  if (action.type === "list_tools" && (hasTools || sessionId === null)) return createToolListResponse();
  if (sessionId === null) throw new RequestError("invalid", "session_id is required; use the one that /reset returned");
  if (hasTools) return applyToolAction(registry, sessionId, action);
  // Without tools, any object is a valid reply in a running episode, including one with the type "list_tools".
  return chainResult(action.type !== "list_tools" || registry.runOperation(sessionId, "isRunning"), (isReply) =>
    isReply
      ? applyReply(registry, sessionId, extractReplyText(action, extractMemberJson(requestJson, memberName)), null)
      : createToolListResponse(),
  );
}
