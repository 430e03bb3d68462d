import { createRequire } from "node:module";

import type { FontWeight } from "../../core/drawing.ts";

export type { FontWeight };

/** The advances of consecutive code points. */
export interface WidthRun {
  first: number;
  advances: number[];
}

export type WidthTable = Record<FontWeight, WidthRun[]>;

export const UNITS_PER_EM = 2048;
const MISSING_GLYPH = -1;

function buildAdvanceTable(runs: readonly WidthRun[]): Int16Array {
  const advances = new Int16Array(0x10000).fill(MISSING_GLYPH);
  for (const run of runs) advances.set(run.advances, run.first);
  return advances;
}

const widthTable: WidthTable = createRequire(import.meta.url)("#font-widths");
const ADVANCES_BY_WEIGHT: Record<FontWeight, Int16Array> = {
  regular: buildAdvanceTable(widthTable.regular),
  bold: buildAdvanceTable(widthTable.bold),
};

export const SPACE_ADVANCE = ADVANCES_BY_WEIGHT.regular[0x20];

/** Returns the sum of the glyph advances of `text`, in font units. Kerning is not applied, as in the rendered PDF. */
export function measureText(text: string, weight: FontWeight = "regular"): number {
  const advances = ADVANCES_BY_WEIGHT[weight];
  let totalAdvance = 0;
  for (let index = 0; index < text.length; index++) totalAdvance += advances[text.charCodeAt(index)];
  return totalAdvance;
}

/** The first code point of `text` that the font cannot draw, or null. */
export function findUnsupportedCodePoint(text: string, weight: FontWeight = "regular"): number | null {
  const advances = ADVANCES_BY_WEIGHT[weight];
  for (let index = 0; index < text.length; index++) {
    if (advances[text.charCodeAt(index)] === MISSING_GLYPH) return text.codePointAt(index) ?? null;
  }
  return null;
}
