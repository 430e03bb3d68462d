// Formats the text of `str(ValidationError)`.
import { PyDict } from "../../python/runtime/collections.ts";
import { repr } from "../../python/runtime/repr.ts";
import { DICT, getType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { Issue } from "./validator.ts";

/** An input repr longer than this many bytes is truncated to its head and tail. */
const MAX_INPUT_BYTES = 50;
const HEAD_BYTES = 25;
const TAIL_BYTES = 24;
const DOCS_LINK_PREFIX = "\n    For further information visit https://errors.pydantic.dev/2.12/v/";

/**
 * Returns a prefix of the repr of `value`, or a suffix if `step` is -1: longer than `minLength`, or else the full repr.
 */
function formatPartialRepr(value: Value, minLength: number, step: 1 | -1): string {
  const isDict = value instanceof PyDict && value.type === DICT;
  if (!isDict && !Array.isArray(value)) return repr(value);
  const hashes = isDict ? value.table.keys() : [];
  const totalItemCount = isDict ? hashes.length : (value as Value[]).length;
  const [openBracket, closeBracket] = isDict ? "{}" : "[]";
  let text = step === 1 ? openBracket : closeBracket;
  for (let formattedItemCount = 0; formattedItemCount < totalItemCount; formattedItemCount++) {
    if (text.length > minLength) return text;
    const index = step === 1 ? formattedItemCount : totalItemCount - 1 - formattedItemCount;
    const key = isDict ? `${repr(value.getOriginalKey(hashes[index]))}: ` : "";
    const separator = formattedItemCount === 0 ? "" : ", ";
    // The text after a truncated member is incorrect, but lies beyond the first `minLength` characters.
    const member =
      key +
      formatPartialRepr(
        isDict ? (value.table.get(hashes[index]) as Value) : (value as Value[])[index],
        minLength - text.length,
        step,
      );
    text = step === 1 ? text + separator + member : member + separator + text;
  }
  return step === 1 ? text + closeBracket : openBracket + text;
}

/** Formats only the head and tail of a large input, because Pydantic shows nothing else. */
function formatTruncatedRepr(value: Value): string {
  const head = formatPartialRepr(value, MAX_INPUT_BYTES, 1).slice(0, MAX_INPUT_BYTES + 1);
  const headBytes = Buffer.byteLength(head);
  if (headBytes <= MAX_INPUT_BYTES) return head;
  const tail = (head.length > MAX_INPUT_BYTES ? formatPartialRepr(value, TAIL_BYTES, -1) : head).slice(-TAIL_BYTES);
  if (headBytes === head.length && Buffer.byteLength(tail) === tail.length)
    return `${head.slice(0, HEAD_BYTES)}...${tail}`;
  // Pydantic truncates at a byte offset, and drops a character that spans that offset.
  const headBuffer = Buffer.from(head);
  const tailBuffer = Buffer.from(tail);
  let headEnd = HEAD_BYTES;
  let tailStart = tailBuffer.length - TAIL_BYTES;
  while ((headBuffer[headEnd] & 0xc0) === 0x80) headEnd--;
  while ((tailBuffer[tailStart] & 0xc0) === 0x80) tailStart++;
  return `${headBuffer.toString("utf8", 0, headEnd)}...${tailBuffer.toString("utf8", tailStart)}`;
}

function formatLocation(location: Issue["location"]): string {
  let text = "";
  for (let index = location.length - 1; index >= 0; index--) {
    const segment = location[index];
    text +=
      (typeof segment === "string" && segment.includes(".") ? `\`${segment}\`` : segment) + (index === 0 ? "\n" : ".");
  }
  return text;
}

export function formatValidationError(title: string, issues: readonly Issue[], hidesInput: boolean): string {
  let text = `${issues.length} validation error${issues.length === 1 ? "" : "s"} for ${title}`;
  // Caches the last formatted input, because every missing-field error shows the same dict.
  let cachedInput: { input: Value; formatted: string } | undefined;
  for (const { type, message, input, location, isCustom } of issues) {
    const showsInput = !hidesInput && type !== "default_factory_not_called";
    if (showsInput && cachedInput?.input !== input) {
      cachedInput = {
        input,
        formatted: `, input_value=${formatTruncatedRepr(input)}, input_type=${getType(input).name}`,
      };
    }
    text += `\n${formatLocation(location)}  ${message} [type=${type}${showsInput ? cachedInput?.formatted : ""}]${isCustom ? "" : DOCS_LINK_PREFIX + type}`;
  }
  return text;
}
