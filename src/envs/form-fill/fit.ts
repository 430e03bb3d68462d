// Computes the maximum font size for each kind of region.
import { min } from "../../core/branchless.ts";
import { SPACE_ADVANCE } from "./font.ts";
import type { Region } from "./form.ts";
import {
  computeFontSizeLimit,
  GRID_SIZE,
  MAX_FONT_SIZE,
  MIN_FONT_SIZE,
  type PageSize,
  REGION_PADDING_POINTS,
} from "./geometry.ts";
import { MeasuredText } from "./measured-text.ts";

/** The baseline-to-baseline distance, in thousandths of the font size. */
export const LINE_HEIGHT_PER_MILLE = 1200;
const UNWRAPPABLE_LINE_COUNT = 1 << 16;

/** The result of the most recent `countLines` call. */
const lastWrapResult = { lineCount: 0, firstWordIndexes: [0] };

/** Wraps `text` greedily and returns the line count, or UNWRAPPABLE_LINE_COUNT if a word is wider than a line. */
export function countLines(text: MeasuredText, fontSize: number, width: number, pageSize: PageSize): number {
  // The fit formula is symmetric in advance and font size, so this is the maximum advance of a line.
  const maxAdvance = computeFontSizeLimit(fontSize, width, pageSize.width);
  const { endOffsets, wordCount } = text.wordEnds;
  const { firstWordIndexes } = lastWrapResult;
  let lineCount = 1;
  let lineStart = 0;
  let wordStart = 0;
  let overflowBits = 0;
  // Line breaks cause branch mispredictions, so each comparison uses the sign bit of a difference: -1 for true.
  for (let wordIndex = 0; wordIndex < wordCount; wordIndex++) {
    const end = endOffsets[wordIndex];
    const breakMask = ((maxAdvance - end + lineStart) & -wordIndex) >> 31;
    firstWordIndexes[lineCount] = wordIndex;
    lineCount -= breakMask;
    lineStart += (wordStart - lineStart) & breakMask;
    overflowBits |= maxAdvance - end + lineStart;
    wordStart = end + SPACE_ADVANCE;
  }
  lastWrapResult.lineCount = lineCount;
  return overflowBits < 0 ? UNWRAPPABLE_LINE_COUNT : lineCount;
}

/** The minimum height of a multiline region with `lineCount` lines. */
export function computeMultilineHeight(lineCount: number, fontSize: number, pageSize: PageSize): number {
  return Math.ceil(
    (lineCount * fontSize * LINE_HEIGHT_PER_MILLE + REGION_PADDING_POINTS * GRID_SIZE) / pageSize.height,
  );
}

/** Splits `text` into the lines that the multiline `region` displays at `fontSize`. */
export function wrapLines(text: string, fontSize: number, region: Region, pageSize: PageSize): string[] {
  countLines(MeasuredText.fromString(text), fontSize, region.x1 - region.x0, pageSize);
  const words = text.split(" ");
  const lineStarts = lastWrapResult.firstWordIndexes.slice(0, lastWrapResult.lineCount);
  return lineStarts.map((start, lineIndex) => words.slice(start, lineStarts[lineIndex + 1]).join(" "));
}

function computeMaxNonTextFontSize(text: MeasuredText, region: Region, pageSize: PageSize, upperBound: number): number {
  const { kind, x0, y0, x1, y1 } = region;
  if (kind !== "multiline") return kind === "comb" && text.length > region.cells ? 0 : upperBound;
  let fontSize = upperBound;
  while (
    fontSize >= MIN_FONT_SIZE &&
    computeMultilineHeight(countLines(text, fontSize, x1 - x0, pageSize), fontSize, pageSize) > y1 - y0
  )
    fontSize--;
  return fontSize;
}

/**
 * The maximum font size up to `upperBound` at which `text` fits `region`. It may be below MIN_FONT_SIZE. Tick boxes and
 * combs have no font size, so the result for them is `upperBound` or 0.
 */
export function computeMaxFontSize(
  text: MeasuredText,
  region: Region,
  pageSize: PageSize,
  upperBound: number = MAX_FONT_SIZE,
): number {
  if (region.kind !== "text") return computeMaxNonTextFontSize(text, region, pageSize, upperBound);
  const height = (region.y1 - region.y0) * pageSize.height;
  const heightLimit = height >= upperBound * GRID_SIZE ? upperBound : (height / GRID_SIZE) | 0;
  return min(computeFontSizeLimit(text.advance, region.x1 - region.x0, pageSize.width), heightLimit);
}
