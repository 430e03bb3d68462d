// Finds regions by position. Results are indexes in `regions`.
import { clampToZero, min } from "../../../core/branchless.ts";
import type { Region } from "../form.ts";
import type { Box } from "../geometry.ts";

export const NO_INDEX = -1;
const INDEX_BITS = 10;
/** The gap between boxes of one value is below this limit, in grid steps; all other gaps are at least this. */
const PART_GAP_LIMIT = 8;
const MAX_PART_WIDTH = 100;

/** The region whose edge is closest to `label`. */
export function findNearestRegion(label: Box, regions: readonly Region[]): number {
  const { x0, y0, x1, y1 } = label;
  // The gap and the index are packed into one integer, so that tracking the minimum needs no branch.
  let minKey = 1 << 30;
  for (let index = 0; index < regions.length; index++) {
    const region = regions[index];
    const horizontalGap = clampToZero((region.x0 - x1) | 0) | clampToZero((x0 - region.x1) | 0);
    const verticalGap = clampToZero((region.y0 - y1) | 0) | clampToZero((y0 - region.y1) | 0);
    minKey = min(minKey, ((horizontalGap + verticalGap) << INDEX_BITS) | index);
  }
  return minKey & ((1 << INDEX_BITS) - 1);
}

/** The region in the row of the lower header and the column of the higher header, or NO_INDEX. */
export function findRegionAtIntersection(a: Box, b: Box, regions: readonly Region[]): number {
  const [column, row] = a.y0 < b.y0 ? [a, b] : [b, a];
  return regions.findIndex(({ x0, y0, x1, y1 }) => x0 < column.x1 && column.x0 < x1 && y0 < row.y1 && row.y0 < y1);
}

function findAdjacentRegion(index: number, regions: readonly Region[], isToTheRight: boolean): number {
  const { x0, y0, x1 } = regions[index];
  for (let otherIndex = 0; otherIndex < regions.length; otherIndex++) {
    if (regions[otherIndex].y0 !== y0) continue;
    const gap = isToTheRight ? regions[otherIndex].x0 - x1 : x0 - regions[otherIndex].x1;
    if (gap >= 0 && gap < PART_GAP_LIMIT) return otherIndex;
  }
  return NO_INDEX;
}

/** The narrow region at `index` and its adjacent regions, from left to right. Null if it has no adjacent region. */
export function findRowOfBoxes(index: number, regions: readonly Region[]): number[] | null {
  if (regions[index].x1 - regions[index].x0 > MAX_PART_WIDTH) return null;
  let left = findAdjacentRegion(index, regions, false);
  let right = findAdjacentRegion(index, regions, true);
  if (left === NO_INDEX && right === NO_INDEX) return null;
  const row = [index];
  for (; left !== NO_INDEX; left = findAdjacentRegion(left, regions, false)) row.unshift(left);
  for (; right !== NO_INDEX; right = findAdjacentRegion(right, regions, true)) row.push(right);
  return row;
}
