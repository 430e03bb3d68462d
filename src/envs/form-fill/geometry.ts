import { max } from "../../core/branchless.ts";
import { UNITS_PER_EM } from "./font.ts";

/** US Letter, in points. */
export const PAGE_WIDTH = 612;
export const PAGE_HEIGHT = 792;
export const US_LETTER: PageSize = { width: PAGE_WIDTH, height: PAGE_HEIGHT };
/** The maximum page side that the PDF format allows, in points. */
export const MAX_PAGE_SIDE_POINTS = 14_400;
/** Coordinates are integer thousandths of the page, so the three decimals shown to the model are exact. */
export const GRID_SIZE = 1000;
/** The horizontal padding at each end of a region, in points. */
export const REGION_PADDING_POINTS = 2;

export const MIN_FONT_SIZE = 6;
export const READABLE_FONT_SIZE = 10;
export const MAX_FONT_SIZE = 12;

/** Page dimensions, in integer points. */
export interface PageSize {
  readonly width: number;
  readonly height: number;
}

/** A rectangle on the grid, from the top left of the page. */
export interface Box {
  x0: number;
  y0: number;
  x1: number;
  y1: number;
}

export type Corners = [x0: number, y0: number, x1: number, y1: number];

export function toGridX(points: number): number {
  return Math.round((points * GRID_SIZE) / PAGE_WIDTH);
}

export function toGridY(points: number): number {
  return Math.round((points * GRID_SIZE) / PAGE_HEIGHT);
}

export function setBox(box: Box, x: number, y: number, width: number, height: number): void {
  box.x0 = x;
  box.y0 = y;
  box.x1 = x + width;
  box.y1 = y + height;
}

// Fit is computed in integer multiples of a unit common to the grid and the font, so there is no rounding error.
const UNITS_PER_GRID_STEP = PAGE_WIDTH * UNITS_PER_EM;
const PADDING_UNITS = 2 * REGION_PADDING_POINTS * UNITS_PER_EM * GRID_SIZE;

/** The maximum integer font size, unclamped, at which text of `advance` fits a region of `width`. */
export function computeFontSizeLimit(advance: number, width: number, pageWidth: number = PAGE_WIDTH): number {
  return ((width * pageWidth * UNITS_PER_EM - PADDING_UNITS) / (max(advance, 1) * GRID_SIZE)) | 0;
}

/** The minimum region width on a US Letter page for which `computeFontSizeLimit` returns `fontSize`. */
export function computeMinWidth(advance: number, fontSize: number): number {
  return ((advance * fontSize * GRID_SIZE + PADDING_UNITS + UNITS_PER_GRID_STEP - 1) / UNITS_PER_GRID_STEP) | 0;
}
