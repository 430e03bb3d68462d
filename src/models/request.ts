// The body of a chat completion request.
import { isObject, parseObject } from "../core/arguments.ts";
import type { Message, Tool, ToolCall } from "../core/messages.ts";

export interface ChatRequest {
  model: string;
  /** An assistant message that has `content_parts` is sent with those as its `content`. */
  messages: Message[];
  /** Omitted if the environment has no tools. */
  tools?: Tool[];
  [samplingArgument: string]: unknown;
}

const TOOL_NAME_PATTERN = /^[\w-]{1,64}$/;
/** Mistral and Anthropic reject a history with an assistant message that has neither text nor a tool call. */
const EMPTY_REPLY_PLACEHOLDER = "(empty reply)";

/** Servers parse the tool calls in a history, and reject the request if one is malformed. */
function sanitizeToolCall(call: ToolCall): ToolCall {
  const { name, arguments: argumentsJson } = call.function;
  const sanitizedFunction = {
    name: TOOL_NAME_PATTERN.test(name) ? name : "unknown",
    arguments: parseObject(argumentsJson) ? argumentsJson : "{}",
  };
  return { ...call, function: { ...call.function, ...sanitizedFunction } };
}

function isBlankText(part: unknown): boolean {
  return isObject(part) && part.type === "text" && String(part.text).trim() === "";
}

function toRequestMessage(message: Message): object {
  if (message.role !== "assistant") return message;
  const { content_parts: parts, ...requestMessage } = message;
  const hasParts = Array.isArray(parts);
  if (requestMessage.tool_calls || requestMessage.content.trim() !== "")
    return {
      ...requestMessage,
      content: hasParts ? parts : requestMessage.content,
      tool_calls: requestMessage.tool_calls?.map(sanitizeToolCall),
    };
  if (!hasParts) return { ...requestMessage, content: EMPTY_REPLY_PLACEHOLDER };
  return {
    ...requestMessage,
    content: [...parts.filter((part) => !isBlankText(part)), { type: "text", text: EMPTY_REPLY_PLACEHOLDER }],
  };
}

/** Returns the JSON of a request up to its first message. */
export function buildRequestPrefix(model: string, sampling: Record<string, unknown>, tools: readonly Tool[]): string {
  // OpenAI rejects an empty list of tools.
  return JSON.stringify({ model, ...sampling, ...(tools.length > 0 && { tools }), messages: [] }).slice(0, -2);
}

/** Builds one episode's request bodies. Each extends the previous one, so each message is serialised only once. */
export class Conversation {
  private serializedMessageCount = 0;

  constructor(private bodyPrefix: string) {}

  /** `messages` must be append-only between calls. */
  buildRequestBody(messages: readonly Message[]): string {
    for (; this.serializedMessageCount < messages.length; this.serializedMessageCount++)
      this.bodyPrefix +=
        (this.serializedMessageCount === 0 ? "" : ",") +
        JSON.stringify(toRequestMessage(messages[this.serializedMessageCount]));
    return `${this.bodyPrefix}]}`;
  }
}
