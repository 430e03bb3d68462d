// The members that providers add to an assistant message and to its tool calls, beyond OpenAI's chat shape.
import { isObject } from "./arguments.ts";
import type { AssistantMessage, ProviderFields, ToolCall } from "./messages.ts";

/** `type` is the discriminator of an OpenEnv action, which is applied as a message. */
const MESSAGE_KEYS = new Set(["role", "type", "content", "tool_calls", "tool_call_id"]);
const CALL_KEYS = new Set(["id", "type", "function", "name", "arguments"]);
const FUNCTION_KEYS = new Set(["name", "arguments"]);
/** Encoders and readers recurse, so a field that is nested deeper would make its record unreadable. */
const MAX_NESTING_DEPTH = 32;

/** Servers write null or `[]` for each field that they did not set, and some reject those values in a request. */
export function isUnset(value: unknown): boolean {
  return value === null || value === undefined || (Array.isArray(value) && value.length === 0);
}

function copyWellFormed(value: unknown, depth: number): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_NESTING_DEPTH) throw new RangeError(`the value is nested more than ${MAX_NESTING_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item) => copyWellFormed(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.toWellFormed(), copyWellFormed(item, depth + 1)]),
  );
}

/** Returns a JSON copy without lone surrogates, which Arrow rejects, or undefined if `value` cannot be stored. */
export function toStorableValue(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  try {
    return copyWellFormed(JSON.parse(JSON.stringify(value)), 0);
  } catch {
    return undefined;
  }
}

function pickFields(source: Record<string, unknown>, standardKeys: ReadonlySet<string>): ProviderFields {
  return Object.fromEntries(
    Object.keys(source)
      .filter((key) => !standardKeys.has(key) && !isUnset(source[key]))
      .map((key) => [key.toWellFormed(), toStorableValue(source[key])])
      .filter(([, value]) => !isUnset(value)),
  );
}

export function getMessageFields(message: Record<string, unknown>): ProviderFields {
  return pickFields(message, MESSAGE_KEYS);
}

/** The provider fields of `call.function` are returned under the key `function`. */
export function getCallFields(call: Record<string, unknown>): ProviderFields {
  const fields = pickFields(call, CALL_KEYS);
  const functionFields = isObject(call.function) ? pickFields(call.function, FUNCTION_KEYS) : {};
  return Object.keys(functionFields).length > 0 ? { ...fields, function: functionFields } : fields;
}

/** The inverse of `getCallFields`. */
export function addCallFields(call: ToolCall, { function: functionFields, ...fields }: ProviderFields): ToolCall {
  return { ...call, function: { ...call.function, ...(functionFields as object) }, ...fields };
}

export function removeCallFields({ id, type, function: { name, arguments: argumentsText } }: ToolCall): ToolCall {
  return { id, type, function: { name, arguments: argumentsText } };
}

/** Returns the provider fields of `message`. The fields of its calls, if any, are listed under `tool_calls`. */
export function collectFields(message: AssistantMessage): ProviderFields {
  const callFields = message.tool_calls?.map(getCallFields) ?? [];
  const hasCallFields = callFields.some((fields) => Object.keys(fields).length > 0);
  return { ...getMessageFields(message), ...(hasCallFields && { tool_calls: callFields }) };
}

/** The inverse of `collectFields`. */
export function restoreFields(
  message: AssistantMessage,
  { tool_calls: callFields, ...fields }: ProviderFields,
): AssistantMessage {
  const restoredMessage = { ...message, ...fields };
  if (Array.isArray(callFields))
    restoredMessage.tool_calls = message.tool_calls?.map((call, index) => addCallFields(call, callFields[index] ?? {}));
  return restoredMessage;
}
