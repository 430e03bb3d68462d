import { isSpace } from "../builtins/unicode.ts";
import { requireIndex, requireString } from "../runtime/arguments.ts";
import { callMethod } from "../runtime/attributes.ts";
import { createValueError } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForLength, consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { repr } from "../runtime/repr.ts";
import { countCodePoints } from "../runtime/scalars.ts";
import type { Value } from "../runtime/values.ts";

function dedentText(value: Value): string {
  const text = requireString(value);
  consumeSteps(text.length);
  const lines = text.split("\n").map((line) => (/^[ \t]*$/.test(line) ? "" : line));
  const margins = lines.filter(Boolean).map((line) => /^[ \t]*/.exec(line)?.[0] ?? "");
  let width = margins[0]?.length ?? 0;
  for (const margin of margins) {
    const mismatchIndex = [...margins[0].slice(0, width)].findIndex((space, index) => space !== margin[index]);
    if (mismatchIndex !== -1) width = mismatchIndex;
  }
  return lines.map((line) => line.slice(width)).join("\n");
}

const LETTER_PATTERN = String.raw`[\p{L}\p{Nl}\p{No}_]`;
const WORD_CHARACTER_PATTERN = String.raw`[\p{L}\p{N}_]`;
const DASH_PATTERN = String.raw`(?<=[\p{L}\p{N}_!"'&.,?])-{2,}(?=${WORD_CHARACTER_PATTERN})`;
const HYPHEN_BREAK_PATTERN = `(?<=${LETTER_PATTERN}{2}-|${LETTER_PATTERN}-${LETTER_PATTERN}-)(?=${LETTER_PATTERN}-?${LETTER_PATTERN})`;
/** Matches an unbreakable chunk: spaces, a dash between words, or a word up to a hyphen that joins letters. */
const CHUNK_PATTERN = new RegExp(` +|${DASH_PATTERN}|[^ ]+?(?:-${HYPHEN_BREAK_PATTERN}|(?= |$|${DASH_PATTERN}))`, "gu");

/** Returns the chunks of `text` in reverse order, each as an array of code points. */
function splitChunks(text: string): string[][] {
  consumeSteps(text.length * 2);
  const normalizedText = (callMethod(text, "expandtabs", []) as string).replace(/[\t-\r]/g, " ");
  return (normalizedText.match(CHUNK_PATTERN) ?? []).map((chunk) => [...chunk]).reverse();
}

function isBlank(chunk: readonly string[] | undefined): boolean {
  return chunk?.every(isSpace) ?? false;
}

/** Pops one line from `chunks`. A word longer than `width` is split, after a hyphen if it has one. */
function takeLine(chunks: string[][], width: number): string[][] {
  const line: string[][] = [];
  let remainingWidth = width;
  while (chunks.length > 0 && chunks[chunks.length - 1].length <= remainingWidth) {
    line.push(chunks.pop() as string[]);
    remainingWidth -= line[line.length - 1].length;
  }
  const nextChunk = chunks.at(-1);
  if (nextChunk !== undefined && nextChunk.length > width) {
    consumeStepsForSize(nextChunk.length);
    const hyphenIndex = nextChunk.slice(0, remainingWidth).lastIndexOf("-");
    const isAfterText = hyphenIndex > 0 && nextChunk.slice(0, hyphenIndex).some((character) => character !== "-");
    line.push(nextChunk.splice(0, isAfterText ? hyphenIndex + 1 : remainingWidth));
  }
  if (isBlank(line.at(-1))) line.pop();
  return line;
}

function toLineWidth(maxWidth: Value): number {
  const width = requireIndex(maxWidth);
  if (width <= 0) throw createValueError(`invalid width ${repr(maxWidth)} (must be > 0)`);
  return width;
}

function wrapText(text: Value, maxWidth: Value = 70): string[] {
  const [chunks, width] = [splitChunks(requireString(text)), toLineWidth(maxWidth)];
  const lines: string[] = [];
  while (chunks.length > 0) {
    if (lines.length > 0 && isBlank(chunks.at(-1))) chunks.pop();
    const line = takeLine(chunks, width);
    if (line.length > 0) lines.push(line.flat().join(""));
  }
  return lines;
}

function shortenText(text: Value, maxWidth: Value, placeholder: Value = " [...]"): string {
  const [words, width, suffix] = [
    callMethod(text, "split", []) as string[],
    toLineWidth(maxWidth),
    requireString(placeholder),
  ];
  const strippedSuffix = callMethod(suffix, "lstrip", []) as string;
  if (countCodePoints(strippedSuffix) > width) throw createValueError("placeholder too large for max width");
  const collapsedText = words.join(" ");
  if (countCodePoints(collapsedText) <= width) return collapsedText;
  const line = takeLine(splitChunks(collapsedText), width);
  let excessWidth = line.flat().length + countCodePoints(suffix) - width;
  while (line.length > 0 && (excessWidth > 0 || isBlank(line.at(-1)))) excessWidth -= (line.pop() as string[]).length;
  return line.length > 0 ? line.flat().join("") + suffix : strippedSuffix;
}

export const TEXTWRAP_MODULE = new PyModule(
  "textwrap",
  {},
  {
    "dedent(text)": dedentText,
    "wrap(text, width?)": wrapText,
    "fill(text, width?)": (text: Value, width?: Value) => consumeStepsForLength(wrapText(text, width).join("\n")),
    "shorten(text, width, *, placeholder?)": shortenText,
  },
);
