/** Feedback messages for replies that are not a single JSON object, keyed by cause. */
export const REPLY_PROBLEMS = {
  empty: "The reply is empty.",
  array: "The reply is a JSON array, not an object.",
  fence: "The reply must be one whole code fence, marked json or not at all, with nothing after it.",
  prose: 'The reply does not start with "{". No text may stand around the JSON object.',
  tool_call: "There are no tools to call.",
} as const;

export type ReplyProblem = keyof typeof REPLY_PROBLEMS;

const CODE_FENCE = "```";
const FENCE_LABEL_PATTERN = /^[ \t]*([a-z][\w+-]*)?/i;

/**
 * Returns the content of the outer code fence, or null if `text` does not end with a fence or the language is not JSON.
 */
function stripCodeFence(text: string): string | null {
  if (text.length < 2 * CODE_FENCE.length || !text.endsWith(CODE_FENCE)) return null;
  const fenceContent = text.slice(CODE_FENCE.length, -CODE_FENCE.length);
  const [infoString, label = "json"] = FENCE_LABEL_PATTERN.exec(fenceContent) as RegExpExecArray;
  return label.toLowerCase() === "json" ? fenceContent.slice(infoString.length).trim() : null;
}

/**
 * Extracts the JSON object that must make up the entire `reply`. `json.loads` checks its syntax and any trailing text.
 */
export function parseReply(reply: string): { json: string } | { problem: ReplyProblem } {
  const text = reply.trim();
  const json = text.startsWith(CODE_FENCE) ? stripCodeFence(text) : text;
  if (json === null) return { problem: "fence" };
  if (json.startsWith("{")) return { json };
  if (json === "") return { problem: "empty" };
  return { problem: json.startsWith("[") ? "array" : "prose" };
}
