// Proximity heuristics that associate printed labels with boxes. Distances are in points.
import { type Box, GRID_SIZE, type PageSize } from "../geometry.ts";

/** The maximum gap between the boxes of one value, such as the three boxes of a date. */
const MAX_PART_GAP = 30;
/** The maximum gap between two rows of one block. */
const MAX_ROW_GAP = 20;
/** The maximum word count of a column header. */
const MAX_HEADER_WORDS = 5;

export function toPoints({ x0, y0, x1, y1 }: Box, { width, height }: PageSize): Box {
  return {
    x0: (x0 * width) / GRID_SIZE,
    y0: (y0 * height) / GRID_SIZE,
    x1: (x1 * width) / GRID_SIZE,
    y1: (y1 * height) / GRID_SIZE,
  };
}

function getHorizontalGap(a: Box, b: Box): number {
  return Math.max(a.x0 - b.x1, b.x0 - a.x1, 0);
}

function getVerticalGap(a: Box, b: Box): number {
  return Math.max(a.y0 - b.y1, b.y0 - a.y1, 0);
}

export function areInSameRow(a: Box, b: Box): boolean {
  return Math.min(a.y1, b.y1) - Math.max(a.y0, b.y0) > Math.min(a.y1 - a.y0, b.y1 - b.y0) / 2;
}

export function isLeftNeighbor(left: Box, right: Box): boolean {
  return areInSameRow(left, right) && left.x0 < right.x0 && getHorizontalGap(left, right) <= MAX_PART_GAP;
}

export function areInSameBlock(a: Box, b: Box): boolean {
  return getVerticalGap(a, b) <= MAX_ROW_GAP;
}

export function isColumnHeader(label: Box & { words: readonly string[] }, box: Box): boolean {
  return label.words.length <= MAX_HEADER_WORDS && label.y0 < box.y0 && getHorizontalGap(label, box) === 0;
}

/**
 * The cost of treating `label` as the caption of `box`. A caption follows a tick box, and is before or above any other
 * box.
 */
export function computeCaptionDistance(label: Box, box: Box, isTickBox: boolean): number {
  const [horizontalGap, verticalGap] = [getHorizontalGap(label, box), getVerticalGap(label, box)];
  if (areInSameRow(label, box)) {
    const isBefore = label.x0 + label.x1 < box.x0 + box.x1;
    if (isTickBox) return isBefore ? 4 + horizontalGap * 0.6 : horizontalGap * 0.5;
    return isBefore || horizontalGap === 0 ? horizontalGap * 0.25 : 14 + horizontalGap * 1.5;
  }
  const isAbove = label.y0 < box.y0;
  const verticalCost = (isAbove ? 1 + verticalGap : 5 + verticalGap * 1.5) + (isTickBox ? 8 : 0);
  return (
    verticalCost + (horizontalGap === 0 ? Math.min(Math.abs(label.x0 - box.x0) * 0.04, 6) : 8 + horizontalGap * 0.6)
  );
}

/**
 * The cost of treating `label` as the heading or question of `box`. A heading may be distant, but is rarely below or to
 * the right.
 */
export function computeHeadingDistance(label: Box, box: Box): number {
  const verticalCost = areInSameRow(label, box)
    ? 0
    : label.y0 < box.y0
      ? 12 + getVerticalGap(label, box)
      : 70 + getVerticalGap(label, box) * 3;
  return verticalCost + getHorizontalGap(label, box) * (label.x0 > box.x1 ? 1 : 0.05);
}
