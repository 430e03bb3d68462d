// A field's width is sampled from a range common to all regions, constrained only by the font size that must fit. A
// decoy uses the limits of a random field, so decoys and fields have the same width distribution.
import { max, min } from "../../../core/branchless.ts";
import type { Random } from "../../../core/random.ts";
import type { ProfileLine } from "../form.ts";
import { computeMinWidth, GRID_SIZE, MAX_FONT_SIZE, READABLE_FONT_SIZE, toGridX } from "../geometry.ts";
import { TEXT_FIELDS } from "./field-catalog.ts";

/** The common width range runs from this value to the width available at the slot. */
const MIN_REGION_WIDTH = toGridX(44);
/** The distribution of a tight field's maximum font size: mostly 9 or 8. */
const TIGHT_FONT_SIZES = [9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 8, 8, 8, 8, 8, 8, 7, 7, 6];
const TIER_TIGHT_FONT_SIZE = 9;

// Working state for the current form, indexed by profile line.
const minWidths = new Int32Array(TEXT_FIELDS.length);
const maxWidths = new Int32Array(TEXT_FIELDS.length);
const tightCandidates = new Int32Array(TEXT_FIELDS.length);

/**
 * Samples a count from 10% to 20% of `fieldCount`. If no integer is in that range, returns 0 or 1 with a mean of 15%.
 */
function sampleTightCount(random: Random, fieldCount: number): number {
  const minCount = ((fieldCount + 9) / 10) | 0;
  const maxCount = (fieldCount / 5) | 0;
  return minCount <= maxCount
    ? random.nextIntInRange(minCount, maxCount)
    : Number(random.nextBoolean(0.15 * fieldCount));
}

function setTightLimits(lineIndex: number, advance: number, targetFontSize: number): void {
  let fontSize = targetFontSize;
  while (computeMinWidth(advance, fontSize + 1) <= MIN_REGION_WIDTH) fontSize++;
  minWidths[lineIndex] = max(MIN_REGION_WIDTH, computeMinWidth(advance, fontSize));
  maxWidths[lineIndex] = computeMinWidth(advance, fontSize + 1) - 1;
}

/**
 * Sets the width limits of each text field. `tierTightCount` is the required number of tight fields for a curriculum
 * tier. Returns false if too few values are long enough to be tight in any region.
 */
export function planWidths(
  random: Random,
  profile: readonly ProfileLine[],
  itemIds: Int32Array,
  tierTightCount: number | null,
): boolean {
  let candidateCount = 0;
  let textFieldCount = 0;
  for (let lineIndex = 0; lineIndex < profile.length; lineIndex++) {
    if (itemIds[lineIndex] >= TEXT_FIELDS.length) continue;
    textFieldCount++;
    const { advance } = profile[lineIndex].value;
    const readableWidth = computeMinWidth(advance, READABLE_FONT_SIZE);
    minWidths[lineIndex] = max(
      MIN_REGION_WIDTH,
      tierTightCount === null ? readableWidth : computeMinWidth(advance, MAX_FONT_SIZE),
    );
    maxWidths[lineIndex] = GRID_SIZE;
    tightCandidates[candidateCount] = lineIndex;
    candidateCount += (MIN_REGION_WIDTH - readableWidth) >>> 31;
  }
  let remainingCount = tierTightCount ?? sampleTightCount(random, textFieldCount);
  if (candidateCount < remainingCount) return false;
  for (; remainingCount > 0; remainingCount--) {
    const candidateIndex = random.nextInt(candidateCount);
    const lineIndex = tightCandidates[candidateIndex];
    tightCandidates[candidateIndex] = tightCandidates[--candidateCount];
    setTightLimits(
      lineIndex,
      profile[lineIndex].value.advance,
      tierTightCount === null ? random.pick(TIGHT_FONT_SIZES) : TIER_TIGHT_FONT_SIZE,
    );
  }
  return true;
}

export function sampleWidth(random: Random, lineIndex: number, availableWidth: number): number {
  // Samples range up to 1.5 times `availableWidth` and are clamped to it, so that many boxes align as on a printed
  // form.
  return min(
    availableWidth,
    random.nextIntInRange(
      minWidths[lineIndex],
      max(minWidths[lineIndex], min(maxWidths[lineIndex], availableWidth + (availableWidth >> 1))),
    ),
  );
}
