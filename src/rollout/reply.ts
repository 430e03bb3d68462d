import { isObject } from "../core/arguments.ts";
import { type AssistantMessage, getCallId, type ToolCall } from "../core/messages.ts";
import { addCallFields, getCallFields, getMessageFields, isUnset, toStorableValue } from "../core/provider-fields.ts";
import { isReasoningPart } from "../core/reasoning.ts";

const UNREADABLE_PLACEHOLDER = "[unreadable]";

function getPartText(part: unknown): string {
  const text = isObject(part) && !isReasoningPart(part) ? (part.text ?? part.refusal) : part;
  return typeof text === "string" ? text : "";
}

function getContentText(content: unknown): string {
  return Array.isArray(content) ? content.map(getPartText).join("") : getPartText(content);
}

/** Whether `part` is only text, so that the message's `content` represents it without loss. */
function isPlainText(part: unknown): boolean {
  if (!isObject(part)) return true;
  return (
    !isReasoningPart(part) && Object.keys(part).every((key) => key === "type" || key === "text" || isUnset(part[key]))
  );
}

function toArgumentsText(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === undefined || value === null) return "";
  try {
    return JSON.stringify(value) ?? "";
  } catch {
    // The value is nested too deeply to serialise. The placeholder is not JSON, so the call is rejected as malformed.
    return UNREADABLE_PLACEHOLDER;
  }
}

function toToolCall(rawCall: unknown, callNumber: number, usedIds: Set<string>): ToolCall {
  const call = isObject(rawCall) ? rawCall : {};
  const functionFields = isObject(call.function) ? call.function : call;
  let id = typeof call.id === "string" && call.id !== "" && !usedIds.has(call.id) ? call.id : getCallId(callNumber);
  while (usedIds.has(id)) id += "x";
  usedIds.add(id);
  const name = typeof functionFields.name === "string" ? functionFields.name.toWellFormed() : "";
  const text = toArgumentsText(functionFields.arguments).toWellFormed();
  return addCallFields({ id, type: "function", function: { name, arguments: text } }, getCallFields(call));
}

/**
 * Normalises any reply to a well-formed message. Argument text is kept verbatim, so a malformed call stays malformed.
 * Calls without an id are numbered from `previousCallCount` + 1.
 */
export function toAssistantMessage(reply: unknown, previousCallCount: number): AssistantMessage {
  const rawMessage = isObject(reply) ? reply : { content: reply };
  const message: AssistantMessage = {
    role: "assistant",
    content: getContentText(rawMessage.content ?? rawMessage.refusal).toWellFormed(),
    ...getMessageFields(rawMessage),
  };
  const parts =
    Array.isArray(rawMessage.content) && !rawMessage.content.every(isPlainText) && toStorableValue(rawMessage.content);
  if (Array.isArray(parts)) message.content_parts = parts;
  if (Array.isArray(rawMessage.tool_calls) && rawMessage.tool_calls.length > 0) {
    const usedIds = new Set<string>();
    message.tool_calls = Array.from(rawMessage.tool_calls, (call, index) =>
      toToolCall(call, previousCallCount + index + 1, usedIds),
    );
  }
  return message;
}
