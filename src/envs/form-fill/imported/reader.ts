import { h64ToString } from "../../../core/hash.ts";
import type { Region } from "../form.ts";
import { OPTION_SEPARATOR, splitIntoParts } from "../kinds.ts";
import { MeasuredText, TICK } from "../measured-text.ts";
import type { FormReader, WritePlan } from "../policies/write-plan.ts";
import type { FormView } from "../view.ts";
import { compareReadingOrder, getOrCompute, PageIndex, type RegionMatch } from "./page-index.ts";

/** A PageIndex, and for each of its regions the corresponding index in `view.regions`. */
interface PageListing {
  page: PageIndex;
  regionIndexes: number[];
}

interface PlannedWrite {
  regionIndex: number;
  text: MeasuredText;
}

/** The maximum width of a box for one part of a value is PART_MARGIN plus POINTS_PER_DIGIT per digit, in points. */
const PART_MARGIN = 30;
const POINTS_PER_DIGIT = 10;
const MAX_SIMILAR_REGIONS = 3;

// An imported page never mutates a region list, so a listing can be cached by array identity.
const listingCache = new WeakMap<readonly Region[], PageListing>();
const pageCache = new Map<string, PageIndex>();

function getListing(view: FormView): PageListing {
  const { regions, labels, size } = view;
  const cachedListing = listingCache.get(regions);
  if (cachedListing) return cachedListing;
  const regionIndexes = [...regions.keys()].sort((a, b) => compareReadingOrder(regions[a], regions[b]));
  const boxes = regionIndexes
    .map((index) => regions[index])
    .map(({ kind, cells, x0, y0, x1, y1 }) => [kind, cells, x0, y0, x1, y1]);
  const texts = labels.map(({ text, x0, y0, x1, y1 }) => `${text.text} ${[x0, y0, x1, y1]}`).sort();
  const page = getOrCompute(
    pageCache,
    h64ToString(`${size.width} ${size.height} ${boxes} ${texts}`),
    () => new PageIndex(view),
  );
  listingCache.set(regions, { page, regionIndexes });
  return { page, regionIndexes };
}

/** The row of small boxes that includes `regionIndex` and fits `parts`, one per box. */
function findPartRow(
  { regions, rightNeighborIndexes }: PageIndex,
  regionIndex: number,
  parts: readonly string[],
): number[] | null {
  const canFitPart = (index: number, part: string): boolean => {
    const { kind, cells, x0, x1 } = regions[index];
    return kind === "comb" ? cells === part.length : x1 - x0 <= PART_MARGIN + part.length * POINTS_PER_DIGIT;
  };
  for (
    let firstIndex = regionIndex, stepCount = 0;
    firstIndex !== -1 && stepCount < parts.length;
    firstIndex = rightNeighborIndexes.indexOf(firstIndex), stepCount++
  ) {
    const row = [firstIndex];
    while (row.length < parts.length && rightNeighborIndexes[row[row.length - 1]] !== -1)
      row.push(rightNeighborIndexes[row[row.length - 1]]);
    if (row.length === parts.length && row.every((index, partIndex) => canFitPart(index, parts[partIndex]))) return row;
  }
  return null;
}

/** The writes that enter `value` at `regionIndex`, or null if the value does not fit there. */
function planValueWrites(
  page: PageIndex,
  regionIndex: number,
  value: MeasuredText,
  text: string,
  isSplitEnabled: boolean,
): PlannedWrite[] | null {
  const { kind, cells } = page.regions[regionIndex];
  const maySplit = isSplitEnabled && !/[a-z]/i.test(text);
  if (kind !== "comb" && !maySplit) return [{ regionIndex, text: value }];
  const parts = splitIntoParts(text);
  const row = maySplit && parts.length > 1 ? findPartRow(page, regionIndex, parts) : null;
  if (row)
    return row.map((index, partIndex) => ({ regionIndex: index, text: MeasuredText.fromString(parts[partIndex]) }));
  if (kind !== "comb") return [{ regionIndex, text: value }];
  const joinedParts = parts.join("");
  return joinedParts.length <= cells ? [{ regionIndex, text: MeasuredText.fromString(joinedParts) }] : null;
}

/**
 * Matches profile lines to the regions of an imported form by shared keywords and proximity, since its labels rarely
 * equal a field's name.
 */
export class ImportedPageReader implements FormReader {
  /** The candidate regions of each profile line. */
  private readonly matches: RegionMatch[][] = [];

  planWrites(view: FormView, plan: WritePlan): void {
    const { page, regionIndexes } = getListing(view);
    const { profile } = view;
    const { matches } = this;
    const texts = profile.map(({ value }) => value.toString());
    const writesByLine = profile.map((_, lineIndex) =>
      this.planTicks(page, profile[lineIndex].name.text, texts[lineIndex], lineIndex),
    );
    const textLineIndexes = [...profile.keys()].filter((lineIndex) => writesByLine[lineIndex].length === 0);
    for (const lineIndex of textLineIndexes) matches[lineIndex] = page.findTextBoxes(profile[lineIndex].name.text);
    // Lines are assigned in descending confidence, so that a low-confidence line cannot be assigned the region of a
    // higher-confidence line.
    const getConfidence = (lineIndex: number): number => matches[lineIndex][0]?.score ?? 0;
    const assignedRegions = new Set<number>();
    const isSplitEnabled = view.kinds.includes("split");
    for (const lineIndex of textLineIndexes.sort((a, b) => getConfidence(b) - getConfidence(a))) {
      for (const { regionIndex } of matches[lineIndex]) {
        const writes = planValueWrites(page, regionIndex, profile[lineIndex].value, texts[lineIndex], isSplitEnabled);
        if (writes === null || writes.some((write) => assignedRegions.has(write.regionIndex))) continue;
        for (const write of writes) assignedRegions.add(write.regionIndex);
        writesByLine[lineIndex] = writes;
        break;
      }
    }
    for (let lineIndex = 0; lineIndex < profile.length; lineIndex++) {
      for (const { regionIndex, text } of writesByLine[lineIndex])
        plan.addWrite(lineIndex, regionIndexes[regionIndex], text);
    }
  }

  findSimilarRegions(view: FormView, lineIndex: number): number[] {
    const { regionIndexes } = getListing(view);
    return this.matches[lineIndex].slice(0, MAX_SIMILAR_REGIONS).map(({ regionIndex }) => regionIndexes[regionIndex]);
  }

  /** Returns no writes unless the page has a tick box for each option in `text`. */
  private planTicks(page: PageIndex, name: string, text: string, lineIndex: number): PlannedWrite[] {
    const matchesByOption = text.split(OPTION_SEPARATOR).map((option) => page.findTickBoxes(name, option));
    this.matches[lineIndex] = matchesByOption[0];
    return matchesByOption.every((optionMatches) => optionMatches.length > 0)
      ? matchesByOption.map(([{ regionIndex }]) => ({ regionIndex, text: TICK }))
      : [];
  }
}
