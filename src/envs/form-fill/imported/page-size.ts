// Decides whether an imported page has enough regions to be a task.
import { isTickBox } from "../kinds.ts";
import { normalizeOption } from "../stray-writes.ts";
import type { Field } from "./fields.ts";
import type { ImportedPage } from "./page.ts";

/**
 * The maximum expected reward of the random policy on a page. The margin below the target of 0.15 allows for sampling
 * error.
 */
const MAX_RANDOM_REWARD = 0.14;
const MIN_REGION_COUNT = Math.ceil(1 / MAX_RANDOM_REWARD);
/**
 * The mean field count at the default `min_fields` and `max_fields`. It is constant, so that those arguments do not
 * affect which pages are included.
 */
const TYPICAL_FIELD_COUNT = 15;

/** The probability that `writeCount` writes to distinct random regions hit one region and miss `missCount` others. */
function computeHitProbability(regionCount: number, writeCount: number, missCount: number): number {
  let probability = writeCount / regionCount;
  for (let missIndex = 1; missIndex <= missCount; missIndex++)
    probability *= Math.max(regionCount - writeCount - missIndex + 1, 0) / (regionCount - missIndex);
  return probability;
}

function computeMean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/**
 * Returns an upper estimate of the random policy's reward under `stray_writes: "fail"`. Any write ticks a box, so a
 * question has a higher success probability than a text field.
 */
function estimateRandomReward({ fields, regions, options }: ImportedPage): number {
  const writeCount = Math.min(fields.length, TYPICAL_FIELD_COUNT);
  const tickBoxFraction = regions.filter(({ kind }) => isTickBox(kind)).length / regions.length;
  const fieldRegionIds = new Set(fields.flatMap((field) => field.regions.map(({ id }) => id)));
  const decoyOptions = regions
    .filter(({ id }) => !fieldRegionIds.has(id))
    .map(({ id }) => normalizeOption(options[id]));
  const computeFieldProbability = ({ regions: boxes }: Field): number => {
    if (!isTickBox(boxes[0].kind)) return 1 / regions.length;
    const missCounts = boxes
      .map(({ id }) => normalizeOption(options[id]))
      .map((option) => boxes.length - 1 + decoyOptions.filter((other) => other === option).length);
    // The question's value is a stray write unless it is written to a tick box.
    return (
      tickBoxFraction *
      computeMean(missCounts.map((missCount) => computeHitProbability(regions.length, writeCount, missCount)))
    );
  };
  return computeMean(fields.map(computeFieldProbability));
}

/** Returns the reason that `page` is too small to be a task, or null. `page` must have at least one field. */
export function findSizeProblem(page: ImportedPage): string | null {
  const regionCount = page.regions.length;
  if (regionCount < MIN_REGION_COUNT)
    return `it has ${regionCount} region${regionCount === 1 ? "" : "s"}, and a task needs at least ${MIN_REGION_COUNT}`;
  const randomReward = estimateRandomReward(page);
  if (randomReward <= MAX_RANDOM_REWARD) return null;
  return `its questions have so few options that random ticks may score ${randomReward.toFixed(3)}, and the limit is ${MAX_RANDOM_REWARD}`;
}
