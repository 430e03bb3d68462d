// Filters, sorts and paginates a run index.
import { type Counts, incrementCount } from "../../stats/counts.ts";
import type { EpisodeList, Facet, ListedEpisode, SortKey } from "../api.ts";
import type { ColumnBlock, RunIndex } from "./run-index.ts";
import type { StringInterner } from "./string-interner.ts";

export type Query = Partial<Record<Facet, string> & Record<"seed" | "min" | "max", number>> & {
  sort: SortKey;
  isDescending: boolean;
  offset: number;
  limit: number;
};

const WILDCARD_ID = -2;
const MAX_FILTER_CHOICES = 500;

function getFirstFailureIndex({ failureEnds }: ColumnBlock, rowIndex: number): number {
  return rowIndex === 0 ? 0 : failureEnds[rowIndex - 1];
}

function createRowFilter({ interners }: RunIndex, query: Query): (block: ColumnBlock, rowIndex: number) => boolean {
  const [policyId, stopId, templateId, causeId, fieldId] = (
    ["policy", "stop", "template", "cause", "field"] as const
  ).map((facet) => (query[facet] === undefined ? WILDCARD_ID : interners[facet].findId(query[facet])));
  const { seed, min, max } = query;
  return (block, rowIndex) => {
    if (
      (seed !== undefined && block.seed[rowIndex] !== seed) ||
      (policyId !== WILDCARD_ID && block.policy[rowIndex] !== policyId)
    )
      return false;
    if (
      (stopId !== WILDCARD_ID && block.stop[rowIndex] !== stopId) ||
      (templateId !== WILDCARD_ID && block.template[rowIndex] !== templateId)
    )
      return false;
    // The comparisons are negated so that a NaN reward is outside every range.
    if (
      (min !== undefined && !(block.reward[rowIndex] >= min)) ||
      (max !== undefined && !(block.reward[rowIndex] <= max))
    )
      return false;
    if (causeId === WILDCARD_ID && fieldId === WILDCARD_ID) return true;
    for (
      let failureIndex = getFirstFailureIndex(block, rowIndex);
      failureIndex < block.failureEnds[rowIndex];
      failureIndex++
    ) {
      if (
        (causeId === WILDCARD_ID || block.cause[failureIndex] === causeId) &&
        (fieldId === WILDCARD_ID || block.field[failureIndex] === fieldId)
      )
        return true;
    }
    return false;
  };
}

function computeRanks({ strings }: StringInterner): number[] {
  const ranks = new Map(strings.toSorted().map((name, rank) => [name, rank]));
  return strings.map((name) => ranks.get(name) as number);
}

/** Returns a function that gets a row's sort key, which is NaN if the episode has no value for `sort`. */
function createSortKeyGetter({ interners }: RunIndex, sort: SortKey): (block: ColumnBlock, rowIndex: number) => number {
  if (sort === "seed") return (block, rowIndex) => block.seed[rowIndex];
  if (sort === "reward") return (block, rowIndex) => block.reward[rowIndex];
  if (sort === "steps") return (block, rowIndex) => block.steps[rowIndex];
  const ranks = computeRanks(interners[sort]);
  if (sort === "policy") return (block, rowIndex) => ranks[block.policy[rowIndex]];
  return (block, rowIndex) => {
    const firstIndex = getFirstFailureIndex(block, rowIndex);
    return firstIndex < block.failureEnds[rowIndex] ? ranks[block.cause[firstIndex]] : Number.NaN;
  };
}

/** Returns the indexes of up to `limit` keys, from `offset` in sorted order. Equal keys keep their order. */
function selectPage(keys: Float64Array, offset: number, limit: number): number[] {
  if (offset >= keys.length) return [];
  // Sorting the keys is many times faster than sorting their indexes, and determines which keys are on the page.
  const sortedKeys = keys.toSorted();
  const bucketsByKey = new Map<number, { skipCount: number; indexes: number[] }>();
  for (const key of sortedKeys.subarray(offset, offset + limit)) bucketsByKey.set(key, { skipCount: 0, indexes: [] });
  const [minKey, maxKey] = [sortedKeys[offset], sortedKeys[Math.min(offset + limit, keys.length) - 1]];
  bucketsByKey.set(minKey, { skipCount: offset - sortedKeys.indexOf(minKey), indexes: [] });
  for (let index = 0; index < keys.length; index++) {
    const bucket = keys[index] >= minKey && keys[index] <= maxKey ? bucketsByKey.get(keys[index]) : undefined;
    if (bucket !== undefined && bucket.skipCount-- <= 0 && bucket.indexes.length < limit) bucket.indexes.push(index);
  }
  return [...bucketsByKey.values()].flatMap(({ indexes }) => indexes).slice(0, limit);
}

function toListedEpisode(
  { interners }: RunIndex,
  block: ColumnBlock,
  rowIndex: number,
  includesOffset: boolean,
): ListedEpisode {
  const causes: Counts = {};
  for (const causeId of block.cause.subarray(getFirstFailureIndex(block, rowIndex), block.failureEnds[rowIndex]))
    incrementCount(causes, interners.cause.strings[causeId]);
  const [policy, stop, template] = (["policy", "stop", "template"] as const).map(
    (facet) => interners[facet].strings[block[facet][rowIndex]],
  );
  const [seed, rollout, reward, steps] = [
    block.seed[rowIndex],
    block.rollout[rowIndex],
    block.reward[rowIndex],
    block.steps[rowIndex],
  ];
  return {
    seed,
    rollout,
    ...(includesOffset && { at: String(block.offset[rowIndex]) }),
    reward,
    steps,
    policy,
    stop,
    template,
    causes,
  };
}

export function listEpisodes(index: RunIndex, query: Query, includesOffset: boolean): EpisodeList {
  const blocks = index.blocks.filter((block) => block !== null);
  const rowCount = blocks.reduce((sum, { seed }) => sum + seed.length, 0);
  const [keys, blockIndexes, rowIndexes] = [
    new Float64Array(rowCount),
    new Uint32Array(rowCount),
    new Uint32Array(rowCount),
  ];
  const [isMatch, getSortKey] = [createRowFilter(index, query), createSortKeyGetter(index, query.sort)];
  const sign = query.isDescending ? -1 : 1;
  let matchCount = 0;
  for (const [blockIndex, block] of blocks.entries()) {
    for (let rowIndex = 0; rowIndex < block.seed.length; rowIndex++) {
      if (!isMatch(block, rowIndex)) continue;
      const key = sign * getSortKey(block, rowIndex);
      keys[matchCount] = Number.isNaN(key) ? Number.POSITIVE_INFINITY : key;
      blockIndexes[matchCount] = blockIndex;
      rowIndexes[matchCount++] = rowIndex;
    }
  }
  const pageIndexes = selectPage(keys.subarray(0, matchCount), query.offset, query.limit);
  const choices = Object.entries(index.interners).map(([facet, { strings }]) => [
    facet,
    strings.filter(Boolean).sort().slice(0, MAX_FILTER_CHOICES),
  ]);
  return {
    share: query.seed !== undefined && index.prioritizeSeed(query.seed) ? 1 : index.share,
    matches: matchCount,
    episodes: pageIndexes.map((matchIndex) =>
      toListedEpisode(index, blocks[blockIndexes[matchIndex]], rowIndexes[matchIndex], includesOffset),
    ),
    choices: Object.fromEntries(choices),
  };
}
