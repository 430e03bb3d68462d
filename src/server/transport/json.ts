// Parses JSON from Python clients, which may contain NaN and Infinity.
import { isObject } from "../../core/arguments.ts";
import { getErrorMessage } from "../../core/errors.ts";
import { RequestError } from "../request-error.ts";

/**
 * Far deeper than any valid action. Several thousand levels overflow the stack when a value is sent to another process.
 */
const MAX_NESTING_DEPTH = 256;
const TRUNCATION_PLACEHOLDER = "[nested too deeply]";

/**
 * Returns the index after the string that opens at `start`. A regular expression would use stack space for each escape.
 */
function findStringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashCount = 0;
    while (text[end - backslashCount - 1] === "\\") backslashCount++;
    if (backslashCount % 2 === 0) return end + 1;
  }
  return text.length;
}

/**
 * Calls `onToken` for each match of `pattern` outside strings. `pattern` must also match a quote, in which case the
 * token is the entire string.
 */
function forEachToken(text: string, pattern: RegExp, onToken: (token: string, index: number) => void): void {
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    if (match[0] === '"') pattern.lastIndex = findStringEnd(text, match.index);
    onToken(text.slice(match.index, pattern.lastIndex), match.index);
  }
}

function parseLenientJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Python serialises a model's NaN or Infinity as a bare token. It is replaced with null so that the message still
    // parses.
    let [sanitizedPrefix, copiedLength] = ["", 0];
    forEachToken(text, /"|-?Infinity|NaN/g, (token, index) => {
      if (token[0] !== '"')
        [sanitizedPrefix, copiedLength] = [
          `${sanitizedPrefix}${text.slice(copiedLength, index)}null`,
          index + token.length,
        ];
    });
    return JSON.parse(sanitizedPrefix + text.slice(copiedLength));
  }
}

/** Replaces values nested deeper than `remainingDepth`. They may be model output, so the request is not rejected. */
function truncateNesting(remainingDepth: number, container: object): void {
  const members = container as Record<string | number, unknown>;
  for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
    const member = members[key];
    if (typeof member !== "object" || member === null) continue;
    if (remainingDepth === 1) members[key] = TRUNCATION_PLACEHOLDER;
    else truncateNesting(remainingDepth - 1, member);
  }
}

export function parseJsonObject(text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = parseLenientJson(text);
  } catch (error) {
    throw new RequestError("json", `the message is not valid JSON: ${getErrorMessage(error).slice(0, 200)}`);
  }
  if (!isObject(value)) throw new RequestError("invalid", "the message must be a JSON object");
  if (text.length > 2 * MAX_NESTING_DEPTH) truncateNesting(MAX_NESTING_DEPTH, value);
  return value;
}

/**
 * Returns the raw JSON of the member `name` in `text`, which `parseJsonObject` has accepted. Parsing and serialising it
 * would turn 1.0 into 1 and round large integers, which could change the validation result.
 */
export function extractMemberJson(text: string, name: string): string {
  let [depth, start, memberJson] = [0, -1, ""];
  let previousToken = "";
  forEachToken(text, /["{}[\],:]/g, (token, index) => {
    if (depth === 1 && token === ":" && JSON.parse(previousToken) === name) start = index + 1;
    if (depth === 1 && start !== -1 && (token === "," || token === "}"))
      [memberJson, start] = [text.slice(start, index), -1];
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    previousToken = token;
  });
  return memberJson.trim();
}
