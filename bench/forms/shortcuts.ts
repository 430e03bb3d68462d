// Strategies that bypass the label reading that pdf-form-fill is meant to train. Each strategy is given the correct
// font size, and all boxes of a field if it selects any one of them. The real episode scores it. A strategy with
// several variants reports the highest score.
import { computeStreamId, Random } from "../../src/core/random.ts";
import { seedAt } from "../../src/core/seeds.ts";
import { INSPECT_PAGE_ACTION } from "../../src/envs/form-fill/actions.ts";
import { parseConfig } from "../../src/envs/form-fill/config.ts";
import { FormEpisode } from "../../src/envs/form-fill/episode.ts";
import {
  type Form,
  getAnswerRegion,
  getFieldRegionIndexes,
  getRequiredFontSize,
  type Region,
} from "../../src/envs/form-fill/form.ts";
import { computeFontSizeLimit, computeMinWidth } from "../../src/envs/form-fill/geometry.ts";
import { isTickBox } from "../../src/envs/form-fill/kinds.ts";
import { type MeasuredText, NO_TEXT, TICK } from "../../src/envs/form-fill/measured-text.ts";
import { findNearestRegion } from "../../src/envs/form-fill/policies/spatial.ts";
import { WriteActionBuilder } from "../../src/envs/form-fill/policies/write-action-builder.ts";

interface Placement {
  region: Region;
  value: MeasuredText;
  size?: number;
}

type Strategy = (form: Form) => Placement[];

const random = new Random();
const getRegionWidth = (region: Region): number => region.x1 - region.x0;
const compareReadingOrder = (a: Region, b: Region): number => a.y0 - b.y0 || a.x0 - b.x0;

/** Returns the indices of a field's text regions and tick boxes, excluding a text region that must stay empty. */
function getTargetRegionIndices(form: Form, fieldIndex: number): number[] {
  return getFieldRegionIndexes(form, fieldIndex).filter(
    (index) => form.expected[index] !== NO_TEXT || isTickBox(form.regions[index].kind),
  );
}

function toShuffled<T>(items: readonly T[]): T[] {
  const order = new Int32Array(items.length);
  random.fillPermutation(order, items.length);
  return Array.from(order, (index) => items[index]);
}

function createOrderStrategy(arrangeRegions: (regions: readonly Region[]) => readonly Region[]): Strategy {
  return ({ profile, regions }) => {
    const arrangedRegions = arrangeRegions(regions);
    return profile.map(({ value }, fieldIndex) => ({ value, region: arrangedRegions[fieldIndex] }));
  };
}

interface RatedPlacement extends Placement {
  rating: number;
}

function assignGreedily(pairs: readonly RatedPlacement[]): RatedPlacement[] {
  const assignment: RatedPlacement[] = [];
  for (const pair of pairs.toSorted((a, b) => b.rating - a.rating)) {
    if (!assignment.some(({ value, region }) => value === pair.value || region === pair.region)) assignment.push(pair);
  }
  return assignment;
}

function assignExhaustively(pairs: readonly RatedPlacement[]): RatedPlacement[] {
  if (pairs.length === 0) return [];
  const sumRatings = (assignment: RatedPlacement[]): number => assignment.reduce((sum, { rating }) => sum + rating, 0);
  const remainingPairs = pairs.filter(({ value }) => value !== pairs[0].value);
  return pairs
    .filter(({ value }) => value === pairs[0].value)
    .map((pair) => [pair, ...assignExhaustively(remainingPairs.filter(({ region }) => region !== pair.region))])
    .reduce((best, assignment) => (sumRatings(assignment) > sumRatings(best) ? assignment : best));
}

/**
 * Assigns each region its best-rated value, so a value may be written to several regions. That is unpenalized only with
 * `stray_writes: "ignore"`.
 */
function assignEveryRegion(pairs: readonly RatedPlacement[]): RatedPlacement[] {
  return [...new Map(pairs.toSorted((a, b) => a.rating - b.rating).map((pair) => [pair.region, pair])).values()];
}

/**
 * Returns two strategies: one region per value (exhaustive search for up to 6 regions, else greedy), and one value per
 * region.
 */
function createRatingStrategies(ratePlacement: (form: Form, fieldIndex: number, region: Region) => number): Strategy[] {
  const createRatedPairs = (form: Form): RatedPlacement[] =>
    toShuffled(
      form.profile.flatMap(({ value }, fieldIndex) =>
        form.regions.map((region) => ({ value, region, rating: ratePlacement(form, fieldIndex, region) })),
      ),
    );
  return [
    (form) => (form.regions.length <= 6 ? assignExhaustively : assignGreedily)(createRatedPairs(form)),
    (form) => assignEveryRegion(createRatedPairs(form)),
  ];
}

function createTightFitStrategies(size: number): Strategy[] {
  return createRatingStrategies(({ profile }, fieldIndex, region) => {
    const unusedWidth = getRegionWidth(region) - computeMinWidth(profile[fieldIndex].value.advance, size);
    return unusedWidth < 0 ? unusedWidth - 1000 : -unusedWidth;
  });
}

/** Estimates from `trainingForms` how often a value belongs to a region, conditioned only on `computeFeatureKey`. */
function trainStrategies(
  trainingForms: Iterable<Form>,
  computeFeatureKey: (form: Form, fieldIndex: number, region: Region) => string,
): Strategy[] {
  const countsByFeature = new Map<string, { matchCount: number; totalCount: number }>();
  for (const form of trainingForms) {
    for (const fieldIndex of form.profile.keys()) {
      const targetRegions = getTargetRegionIndices(form, fieldIndex).map((index) => form.regions[index]);
      for (const region of form.regions) {
        const key = computeFeatureKey(form, fieldIndex, region);
        const featureCounts = countsByFeature.get(key) ?? { matchCount: 0, totalCount: 10 };
        countsByFeature.set(key, featureCounts);
        featureCounts.totalCount++;
        featureCounts.matchCount += Number(targetRegions.includes(region));
      }
    }
  }
  return createRatingStrategies((form, fieldIndex, region) => {
    const featureCounts = countsByFeature.get(computeFeatureKey(form, fieldIndex, region));
    return Math.log(
      featureCounts ? featureCounts.matchCount / (featureCounts.totalCount - featureCounts.matchCount) + 1e-6 : 1e-6,
    );
  });
}

const assignByNearestLabel: Strategy = ({ profile, labels, regions }) => {
  const unusedLabels = new Set(labels);
  return profile.flatMap(({ name, value }) => {
    const label = [...unusedLabels].find(({ text }) => {
      const labelText = text.text.toLowerCase().replace(":", "");
      return ` ${name.text.toLowerCase()}`.endsWith(` ${labelText}`);
    });
    if (label === undefined) return [];
    unusedLabels.delete(label);
    return { value, region: regions[findNearestRegion(label, regions)] };
  });
};

function createStrategies(generateTrainingForms: () => Iterable<Form>): Record<string, Strategy[]> {
  const getFieldName = (form: Form, fieldIndex: number): string => form.profile[fieldIndex].name.text;
  const getTickBoxes = ({ regions }: Form): Region[] => regions.filter(({ kind }) => isTickBox(kind));
  return {
    "doing nothing": [() => []],
    "ticking everything": [(form) => getTickBoxes(form).map((region) => ({ region, value: TICK }))],
    random: [createOrderStrategy(toShuffled)],
    // Like random, the next two strategies assign each value to one region.
    "by region id": [
      createOrderStrategy((regions) => regions.toSorted((a, b) => a.id - b.id)),
      trainStrategies(
        generateTrainingForms(),
        (form, fieldIndex, { id }) => `${getFieldName(form, fieldIndex)} ${id}`,
      )[0],
    ],
    "by list order": [
      createOrderStrategy((regions) => regions),
      createOrderStrategy((regions) => regions.toSorted(compareReadingOrder)),
      trainStrategies(
        generateTrainingForms(),
        (form, fieldIndex, region) => `${getFieldName(form, fieldIndex)} ${form.regions.indexOf(region)}`,
      )[0],
    ],
    "boxes that values barely fit": [
      ...[6, 8, 9, 10, 12].flatMap(createTightFitStrategies),
      ...trainStrategies(generateTrainingForms(), ({ profile }, fieldIndex, region) =>
        String(computeFontSizeLimit(profile[fieldIndex].value.advance, getRegionWidth(region))),
      ),
    ],
    "by kind and size of box": trainStrategies(
      generateTrainingForms(),
      (form, fieldIndex, region) =>
        `${getFieldName(form, fieldIndex)} ${region.kind} ${region.kind === "comb" ? region.cells : 0} ${getRegionWidth(region) >> 5} ${region.y1 - region.y0}`,
    ),
    "memorised positions": [
      ...trainStrategies(
        generateTrainingForms(),
        (form, fieldIndex, { x0, y0 }) => `${form.template} ${getFieldName(form, fieldIndex)} ${x0 >> 6} ${y0 >> 5}`,
      ),
      ...trainStrategies(generateTrainingForms(), (form, fieldIndex, region) => {
        const position = form.regions.filter((otherRegion) => compareReadingOrder(otherRegion, region) < 0).length;
        return `${form.template} ${getFieldName(form, fieldIndex)} ${position}`;
      }),
    ],
    "filling every box": [
      ({ profile, regions }) => regions.map((region) => ({ region, value: profile[0].value })),
      ({ profile, regions }) =>
        regions.map((region, index) => ({ region, value: profile[index % profile.length].value })),
    ],
    // Each write overwrites the previous one, so only the last value remains.
    "writing each value into every box": [
      ({ profile, regions }) => regions.map((region) => ({ region, value: profile[profile.length - 1].value })),
    ],
    "nearest box, ignoring headings": [assignByNearestLabel],
    "right boxes, 6 pt everywhere": [
      (form) =>
        form.profile.map(({ value }, fieldIndex) => ({ value, region: getAnswerRegion(form, fieldIndex), size: 6 })),
    ],
  };
}

/**
 * Returns the mean reward of each shortcut on `formCount` evaluation forms. Trained strategies use `formCount` training
 * forms.
 */
export function scoreShortcuts(args: Record<string, unknown>, formCount: number): Record<string, number> {
  const episode = new FormEpisode(parseConfig({ ...args, max_tool_calls: 1000 }));
  const actionBuilder = new WriteActionBuilder();
  const scores = new Float64Array(16);
  random.seed(computeStreamId("shortcuts"));

  function* generateForms(split: "train" | "eval"): Generator<Form> {
    for (let index = 0; index < formCount; index++) {
      episode.reset(seedAt(split, index));
      yield episode.formState.form;
    }
  }

  function computeMeanReward(strategy: Strategy): number {
    let totalReward = 0;
    for (const form of generateForms("eval")) {
      episode.step(INSPECT_PAGE_ACTION);
      const matchedRegions: [number, number | undefined][] = [];
      for (const { region, value, size } of strategy(form)) {
        const fieldIndex = form.profile.findIndex((profileField) => profileField.value === value);
        const targetIndices = fieldIndex === -1 ? [] : getTargetRegionIndices(form, fieldIndex);
        if (targetIndices.some((index) => form.regions[index] === region))
          for (const index of targetIndices) matchedRegions.push([index, size]);
        else episode.step(actionBuilder.buildWrite(region, value));
      }
      for (const [index, size] of matchedRegions) {
        const [region, text] = [form.regions[index], form.expected[index]];
        if (text === NO_TEXT) episode.step({ kind: "clear_region", regionId: region.id });
        else episode.step(actionBuilder.buildWrite(region, text, size ?? getRequiredFontSize(form, index)));
      }
      episode.score(scores, 0);
      totalReward += scores[0];
    }
    return totalReward / formCount;
  }

  const strategyEntries = Object.entries(createStrategies(() => generateForms("train")));
  return Object.fromEntries(
    strategyEntries.map(([name, variants]) => [name, Math.max(...variants.map(computeMeanReward))]),
  );
}
