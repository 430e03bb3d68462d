import type { Message } from "../../core/messages.ts";

/** A control character or a lone surrogate is written as \uXXXX. */
const MAX_BYTES_PER_CODE_UNIT = 6;
/** The longest JSON of a number, which is also longer than true, false or null. */
const MAX_SCALAR_BYTES = 25;
/** Totals below this are upper bounds, so an episode reaches its size limit less than this many bytes early. */
export const MAX_ESTIMATED_BYTES = 2 ** 20;

/** Returns an upper bound on the UTF-8 size of `value` as JSON, from string lengths alone. */
function estimateJsonBytes(value: unknown): number {
  if (typeof value === "string") return value.length * MAX_BYTES_PER_CODE_UNIT + 2;
  if (typeof value !== "object" || value === null) return MAX_SCALAR_BYTES;
  let byteCount = 2;
  if (Array.isArray(value)) for (const item of value) byteCount += estimateJsonBytes(item) + 1;
  else
    for (const key in value)
      byteCount += estimateJsonBytes(key) + estimateJsonBytes((value as Record<string, unknown>)[key]) + 2;
  return byteCount;
}

/** Adds the JSON size of `messages` to `totalBytes`. Only an unusually large episode is serialised to count it exactly. */
export function addMessageBytes(totalBytes: number, messages: readonly Message[]): number {
  const upperBound = totalBytes + estimateJsonBytes(messages);
  if (upperBound < MAX_ESTIMATED_BYTES) return upperBound;
  return messages.reduce((sum, message) => sum + Buffer.byteLength(JSON.stringify(message)), totalBytes);
}
