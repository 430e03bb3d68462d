// Draws the entries that an episode wrote.
import { LINE_HEIGHT_PER_MILLE, wrapLines } from "../fit.ts";
import { UNITS_PER_EM } from "../font.ts";
import type { Form, Region } from "../form.ts";
import {
  type Box,
  GRID_SIZE,
  type PageSize,
  READABLE_FONT_SIZE,
  REGION_PADDING_POINTS,
  US_LETTER,
} from "../geometry.ts";
import type { RegionKind } from "../kinds.ts";
import type { RegionEntry } from "../view.ts";
import { type Canvas, measureTextWidth, type Rect, toColor } from "./canvas.ts";

type EntryDrawer = (canvas: Canvas, rect: Rect, entry: RegionEntry, region: Region) => void;

const ENTRY_COLOR = toColor(0x12309a);
/** As fractions of the font size: the height of a capital letter, and the width of the widest one. */
const CAP_HEIGHT_RATIO = 0.72;
const CAP_WIDTH_RATIO = 0.95;

export function toRect({ x0, y0, x1, y1 }: Box, { width, height }: PageSize = US_LETTER): Rect {
  return [(x0 * width) / GRID_SIZE, (y0 * height) / GRID_SIZE, (x1 * width) / GRID_SIZE, (y1 * height) / GRID_SIZE];
}

/** `centerY` is the vertical center of the capital letters. */
function drawEntryText(canvas: Canvas, text: string, x: number, centerY: number, size: number): void {
  canvas.drawText(text, x, centerY + (size * CAP_HEIGHT_RATIO) / 2, { size, weight: "regular", color: ENTRY_COLOR });
}

const ENTRY_DRAWERS: Record<RegionKind, EntryDrawer> = {
  text(canvas, [left, top, right, bottom], { text, fontSize: size, align }) {
    const freeWidth = right - left - 2 * REGION_PADDING_POINTS - (text.advance * size) / UNITS_PER_EM;
    drawEntryText(
      canvas,
      text.toString(),
      left + REGION_PADDING_POINTS + freeWidth * { left: 0, center: 0.5, right: 1 }[align],
      (top + bottom) / 2,
      size,
    );
  },
  multiline(canvas, [left, top], { text, fontSize: size }, region) {
    for (const [index, line] of wrapLines(text.toString(), size, region, canvas.size).entries())
      drawEntryText(
        canvas,
        line,
        left + REGION_PADDING_POINTS,
        top + REGION_PADDING_POINTS / 2 + ((index + 0.5) * size * LINE_HEIGHT_PER_MILLE) / GRID_SIZE,
        size,
      );
  },
  comb(canvas, [left, top, right, bottom], { text }, { cells }) {
    const cellWidth = (right - left) / cells;
    const size = Math.max(1, Math.floor(Math.min(READABLE_FONT_SIZE, cellWidth / CAP_WIDTH_RATIO, bottom - top)));
    for (const [cellIndex, character] of [...text.toString()].entries()) {
      const width = measureTextWidth(character, { size, weight: "regular" });
      drawEntryText(canvas, character, left + (cellIndex + 0.5) * cellWidth - width / 2, (top + bottom) / 2, size);
    }
  },
  checkbox(canvas, rect) {
    const [left, top, right, bottom] = computeCenteredSquare(rect, 0.62);
    canvas.drawLine([left, top, right, bottom], ENTRY_COLOR, 1.2);
    canvas.drawLine([left, bottom, right, top], ENTRY_COLOR, 1.2);
  },
  radio(canvas, rect) {
    const dot = computeCenteredSquare(rect, 0.56);
    canvas.drawRect(dot, { fill: ENTRY_COLOR, radius: (dot[2] - dot[0]) / 2 });
  },
};

/**
 * Returns a centered square whose side is `fraction` of the box's shorter side, since a box may span the full row of
 * its option.
 */
function computeCenteredSquare([left, top, right, bottom]: Rect, fraction: number): Rect {
  const halfSide = (Math.min(right - left, bottom - top, 14) * fraction) / 2;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return [x - halfSide, y - halfSide, x + halfSide, y + halfSide];
}

export function drawEntries(canvas: Canvas, { regions, size }: Form, entries: readonly RegionEntry[]): void {
  for (const region of regions) {
    const entry = entries.find(({ regionId }) => regionId === region.id);
    if (entry) ENTRY_DRAWERS[region.kind](canvas, toRect(region, size), entry, region);
  }
}
