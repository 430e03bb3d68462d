// The methods of str that search, split and strip.
import { requireIndex, requireString, requireStringArgument } from "../runtime/arguments.ts";
import { PyTuple } from "../runtime/collections.ts";
import { isTrue } from "../runtime/comparison.ts";
import { createTypeError, createValueError } from "../runtime/exceptions.ts";
import { getItem, PySlice } from "../runtime/items.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { countCodePoints, hasNoSurrogates } from "../runtime/scalars.ts";
import { unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { isSpace, WHITESPACE_CHARACTERS } from "./unicode.ts";

export type TextMethod = (text: string, ...args: never[]) => Value;

const WORD_PATTERN = new RegExp(`[^${WHITESPACE_CHARACTERS}]+`, "gu");
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python treats these control characters as line boundaries
const LINE_BREAK_PATTERN = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/u;

/** Returns `text[start:end]` and its offset. Returns null if `start` exceeds `end`, where even "" does not match. */
function getSearchRange(
  text: string,
  start: Value = null,
  end: Value = null,
): { substring: string; offset: number } | null {
  if (start === null && end === null) return { substring: text, offset: 0 };
  const substring = getItem(text, new PySlice(start, end, null)) as string;
  const codePointCount = countCodePoints(text);
  const resolveBound = (bound: number): number => (bound < 0 ? Math.max(0, bound + codePointCount) : bound);
  const offset = resolveBound(requireIndex(start ?? 0));
  return offset > Math.min(codePointCount, resolveBound(requireIndex(end ?? codePointCount)))
    ? null
    : { substring, offset };
}

/** Consumes the steps for a substring search, whose worst case in JavaScript is the product of the two lengths. */
function consumeSearchSteps(text: string, searchText: string): void {
  consumeSteps(Math.floor((Math.max(0, text.length - searchText.length) * searchText.length) / 128));
}

function findSubstring(text: string, searchText: string, isBackward: boolean): number {
  consumeSearchSteps(text, searchText);
  return isBackward ? text.lastIndexOf(searchText) : text.indexOf(searchText);
}

/** `String.split` calls into the V8 runtime, and for a short `text` that overhead exceeds the cost of this loop. */
function splitAll(text: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let index = text.indexOf(separator); index !== -1; index = text.indexOf(separator, start)) {
    parts.push(text.slice(start, index));
    start = index + separator.length;
  }
  parts.push(text.slice(start));
  return parts;
}

/** Splits at most `limit` times. */
export function splitBySeparator(text: string, separator: string, limit: number = Number.POSITIVE_INFINITY): string[] {
  consumeSearchSteps(text, separator);
  const parts = separator === "" ? ["", ...text, ""] : splitAll(text, separator);
  consumeSteps(parts.length >> 1);
  return parts.length <= limit ? parts : [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

function createFindMethod(isBackward: boolean, raisesIfMissing: boolean): TextMethod {
  return (text: string, searchArgument: Value, start?: Value, end?: Value) => {
    const range = getSearchRange(text, start, end);
    const searchText = requireString(searchArgument);
    const index = range === null ? -1 : findSubstring(range.substring, searchText, isBackward);
    if (range !== null && index !== -1) return range.offset + countCodePoints(range.substring.slice(0, index));
    if (raisesIfMissing) throw createValueError("substring not found");
    return -1;
  };
}

function createAffixMethod(name: string, predicate: (text: string, affix: string) => boolean): TextMethod {
  return (text: string, affixes: Value, start?: Value, end?: Value) => {
    const range = getSearchRange(text, start, end);
    const matchesAffix = (affix: string): boolean => range !== null && predicate(range.substring, affix);
    if (!(affixes instanceof PyTuple))
      return matchesAffix(
        requireString(affixes, (actualType) => `${name} first arg must be str or a tuple of str, not ${actualType}`),
      );
    return affixes.items.some((item) => {
      const affix = requireString(item, (actualType) => `tuple for ${name} must only contain str, not ${actualType}`);
      consumeStepsForSize(affix.length + 8);
      return matchesAffix(affix);
    });
  };
}

function createStripMethod(name: string, stripsLeft: boolean, stripsRight: boolean): TextMethod {
  return (text: string, charsArgument: Value = null) => {
    const stripChars = unwrapPrimitive(charsArgument);
    if (stripChars !== null && typeof stripChars !== "string") throw createTypeError(`${name} arg must be None or str`);
    if (stripChars !== null) consumeStepsForSize(stripChars.length);
    const stripSet = stripChars === null ? null : new Set(stripChars);
    const shouldStrip = (character: string): boolean => stripSet?.has(character) ?? isSpace(character);
    const characters = stripSet === null || hasNoSurrogates(text) ? text : [...text];
    let start = 0;
    let end = characters.length;
    while (stripsLeft && start < end && shouldStrip(characters[start])) start++;
    while (stripsRight && start < end && shouldStrip(characters[end - 1])) end--;
    const stripped = characters.slice(start, end);
    return typeof stripped === "string" ? stripped : stripped.join("");
  };
}

function requireSeparator(value: Value, formatError?: (actualType: string) => string): string {
  const separator = requireString(value, formatError);
  if (separator === "") throw createValueError("empty separator");
  return separator;
}

/** A negative `value` means no limit. */
export function requireLimit(value: Value): number {
  const limit = requireIndex(value);
  return limit < 0 ? Number.POSITIVE_INFINITY : limit;
}

function splitWords(text: string, limit: number): string[] {
  const words: string[] = text.match(WORD_PATTERN) ?? [];
  consumeSteps(words.length);
  if (words.length <= limit) return words;
  return [...words.slice(0, limit), text.slice([...text.matchAll(WORD_PATTERN)][limit].index)];
}

function splitText(text: string, separator: string | null, limit: number): string[] {
  return separator === null ? splitWords(text, limit) : splitBySeparator(text, separator, limit);
}

function reverseString(text: string): string {
  consumeSteps(text.length >> 1);
  return text.split("").reverse().join("");
}

function createSplitMethod(isBackward: boolean): TextMethod {
  return (text: string, sep: Value = null, maxsplit: Value = -1) => {
    const limit = requireLimit(maxsplit);
    const separator =
      sep === null ? null : requireSeparator(sep, (actualType) => `must be str or None, not ${actualType}`);
    return isBackward
      ? splitText(reverseString(text), separator && reverseString(separator), limit)
          .map(reverseString)
          .reverse()
      : splitText(text, separator, limit);
  };
}

function createPartitionMethod(isBackward: boolean): TextMethod {
  return (text: string, sep: Value) => {
    const separator = requireSeparator(sep);
    const index = findSubstring(text, separator, isBackward);
    if (index === -1) return new PyTuple(isBackward ? ["", "", text] : [text, "", ""]);
    return new PyTuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
  };
}

function splitLines(text: string, keepends: Value = false): string[] {
  const keepsEnds = isTrue(keepends);
  const segments = text.split(LINE_BREAK_PATTERN);
  consumeSteps(segments.length >> 1);
  if (segments.at(-1) === "") segments.pop();
  return segments.flatMap((line, index) =>
    index % 2 === 1 ? [] : [keepsEnds ? line + (segments[index + 1] ?? "") : line],
  );
}

export const SEARCH_METHODS: Record<string, TextMethod> = {
  "find(part, from?, to?)": createFindMethod(false, false),
  "rfind(part, from?, to?)": createFindMethod(true, false),
  "index(part, from?, to?)": createFindMethod(false, true),
  "rindex(part, from?, to?)": createFindMethod(true, true),
  "count(part, from?, to?)": (text: string, searchArgument: Value, start?: Value, end?: Value) => {
    const range = getSearchRange(text, start, end);
    const searchText = requireString(searchArgument);
    return range === null ? 0 : splitBySeparator(range.substring, searchText).length - 1;
  },
  "startswith(affix, from?, to?)": createAffixMethod("startswith", (text, affix) => text.startsWith(affix)),
  "endswith(affix, from?, to?)": createAffixMethod("endswith", (text, affix) => text.endsWith(affix)),
  "removeprefix(affix)": (text: string, affix: Value) => {
    const prefix = requireStringArgument(affix, "removeprefix() argument");
    return text.startsWith(prefix) ? text.slice(prefix.length) : text;
  },
  "removesuffix(affix)": (text: string, affix: Value) => {
    const suffix = requireStringArgument(affix, "removesuffix() argument");
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  },
  "strip(characters?)": createStripMethod("strip", true, true),
  "lstrip(characters?)": createStripMethod("lstrip", true, false),
  "rstrip(characters?)": createStripMethod("rstrip", false, true),
  "split(sep?, maxsplit?)": createSplitMethod(false),
  "rsplit(sep?, maxsplit?)": createSplitMethod(true),
  "partition(separator)": createPartitionMethod(false),
  "rpartition(separator)": createPartitionMethod(true),
  "splitlines(keepends?)": splitLines,
};
