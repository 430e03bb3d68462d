// Finds a model's reasoning, in whichever form its provider returned it.
import { isObject } from "./arguments.ts";
import type { AssistantMessage } from "./messages.ts";

/** Providers often duplicate the text under several of these keys, so only the first non-empty one is read. */
const MESSAGE_KEYS = [
  "reasoning_content",
  "reasoning",
  "reasoning_text",
  "thinking",
  "thinking_blocks",
  "reasoning_details",
  "reasoning_items",
];
const PART_KEYS = ["thinking", "text", "reasoning", "content", "summary"];

/** Whether `part`, an element of a content array, contains reasoning. */
export function isReasoningPart(part: unknown): boolean {
  return (
    isObject(part) &&
    (part.thought === true || (typeof part.type === "string" && /think|thought|reason/.test(part.type)))
  );
}

function findText(source: Record<string, unknown>, keys: readonly string[]): string {
  return keys.map((key) => extractText(source[key])).find(Boolean) ?? "";
}

function extractText(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(extractText).join("");
  return isObject(value) ? findText(value, PART_KEYS) : "";
}

/** Returns the reasoning text of `message`, or undefined if it is absent or encrypted. */
export function getReasoningText(message: AssistantMessage): string | undefined {
  const parts = Array.isArray(message.content_parts) ? message.content_parts : [];
  return findText(message, MESSAGE_KEYS) || extractText(parts.filter(isReasoningPart)) || undefined;
}
