// Groups a page's glyphs into text runs.
import { findUnsupportedCodePoint } from "../font.ts";
import type { Box } from "../geometry.ts";
import { areInSameRow } from "../imported/proximity.ts";
import type { Glyph } from "../render/original/glyphs.ts";
import { type Bounds, ROTATION_MATRICES, transformBounds } from "../render/original/page-transform.ts";

export interface TextRun {
  text: string;
  bounds: Bounds;
}

/** Gaps as fractions of the font size: the minimum for a space, and the minimum that ends a text run. */
const MIN_SPACE_GAP = 0.2;
const MIN_BREAK_GAP = 0.9;
/** Adjacent words whose heights differ by more than this ratio belong to separate text runs. */
const MAX_HEIGHT_RATIO = 1.4;
/** Matches underlines, leader dots, and boxes and bullets that are typeset as characters. */
const DECORATION_PATTERN = /_+|(?:[.·…] ?){3,}|(?<=\s)\.(?!\S)|-{3,}|…+|[•■□▪○●►▶]/g;
/** Separates text runs. No text contains it, because the font has no control characters. */
const RUN_SEPARATOR = "\n";

/**
 * Restricts `text` to the font's characters: ligatures are decomposed, and other unsupported characters become
 * `replacement`.
 */
export function toWritableText(text: string, replacement: string = " "): string {
  return text.replace(/[^ -~]/gu, (character) => {
    if (/\s/.test(character)) return " ";
    if (/\p{Cf}/u.test(character)) return "";
    const normalizedCharacter = character.normalize("NFKC");
    const isLigature = /^[a-z]+$/i.test(normalizedCharacter);
    return (
      [isLigature ? normalizedCharacter : character, normalizedCharacter].find(
        (candidate) => findUnsupportedCodePoint(candidate) === null,
      ) ?? replacement
    );
  });
}

function toUprightBox(bounds: Bounds, quarterTurns: number): Box {
  const [x0, y0, x1, y1] = transformBounds(bounds, ROTATION_MATRICES[quarterTurns]);
  return { x0, y0, x1, y1 };
}

/** Returns the separator between two glyphs: "", a space or RUN_SEPARATOR. */
function getSeparator(previousGlyph: Glyph, nextGlyph: Glyph, hasSpace: boolean, widgets: readonly Bounds[]): string {
  const [left, right] = [previousGlyph, nextGlyph].map(({ bounds }) =>
    toUprightBox(bounds, previousGlyph.quarterTurns),
  );
  const gap = (right.x0 - left.x1) / Math.max(left.y1 - left.y0, right.y1 - right.y0);
  if (
    previousGlyph.quarterTurns !== nextGlyph.quarterTurns ||
    !areInSameRow(left, right) ||
    !(gap > -1 && gap < MIN_BREAK_GAP)
  )
    return RUN_SEPARATOR;
  if (gap < MIN_SPACE_GAP && !hasSpace) return "";
  const heights = [left, right].map(({ y0, y1 }) => y1 - y0);
  if (Math.max(...heights) > MAX_HEIGHT_RATIO * Math.min(...heights)) return RUN_SEPARATOR;
  // Words on opposite sides of a widget's edge belong to separate text runs.
  const hasEdgeBetweenGlyphs = (box: Box): boolean =>
    areInSameRow(box, left) && [box.x0, box.x1].some((edge) => edge > left.x1 - 1 && edge < right.x0 + 1);
  return widgets.some((bounds) => hasEdgeBetweenGlyphs(toUprightBox(bounds, previousGlyph.quarterTurns)))
    ? RUN_SEPARATOR
    : " ";
}

function computeBoundingBox(glyphs: readonly Glyph[]): Bounds {
  const reduceEdge = (sideIndex: number, selectValue: (a: number, b: number) => number): number =>
    glyphs.reduce((extremum, { bounds }) => selectValue(extremum, bounds[sideIndex]), glyphs[0].bounds[sideIndex]);
  return [reduceEdge(0, Math.min), reduceEdge(1, Math.min), reduceEdge(2, Math.max), reduceEdge(3, Math.max)];
}

export function extractTextRuns(glyphs: readonly Glyph[], widgets: readonly Bounds[]): TextRun[] {
  // The page's text as one string, and the source glyph of each character.
  let pageText = "";
  const sourceGlyphs: Glyph[] = [];
  let previousGlyph: Glyph | undefined;
  let hasSpace = false;
  for (const glyph of glyphs) {
    const text = toWritableText(glyph.text, RUN_SEPARATOR);
    if (text === " " || text === "") {
      hasSpace ||= text === " ";
      continue;
    }
    pageText += (previousGlyph ? getSeparator(previousGlyph, glyph, hasSpace, widgets) : "") + text;
    while (sourceGlyphs.length < pageText.length) sourceGlyphs.push(glyph);
    [previousGlyph, hasSpace] = [glyph, false];
  }
  const runMatches = pageText
    .replace(DECORATION_PATTERN, (decoration) => RUN_SEPARATOR.repeat(decoration.length))
    .matchAll(/\S(?:.{0,400}\S(?!\S))?/g);
  return [...runMatches]
    .filter(([text]) => /[\p{L}\p{N}$€£%#]/u.test(text))
    .map(({ 0: text, index }) => ({
      text,
      bounds: computeBoundingBox(sourceGlyphs.slice(index, index + text.length)),
    }));
}
