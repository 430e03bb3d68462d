// An index of an imported page's labels and regions, independent of their listing order.
import type { Region } from "../form.ts";
import type { Box } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import type { FormView } from "../view.ts";
import { extractKeywords } from "./keywords.ts";
import {
  computeCaptionDistance,
  computeHeadingDistance,
  isColumnHeader,
  isLeftNeighbor,
  toPoints,
} from "./proximity.ts";

export interface RegionMatch {
  /** An index in the page's `regions`. */
  regionIndex: number;
  score: number;
}

interface IndexedLabel extends Box {
  words: string[];
  /** The `computeCaptionDistance` from the label to its most likely region. */
  nearestDistance: number;
}

/** The decay distances of the caption score and the heading score, in points. */
const CAPTION_DECAY_DISTANCE = 14;
const HEADING_DECAY_DISTANCE = 50;
const MAX_OPTION_DISTANCE = 25;
/** The minimum heading score of a label that is the header of a region's column, at any distance. */
const COLUMN_HEADER_WEIGHT = 0.6;
const HEADING_WEIGHT = 0.8;
/**
 * A word that occurs in more labels than this limit is skipped: it is uninformative, and scoring it would take minutes
 * on a dense page.
 */
const MAX_WORD_FREQUENCY = 40;
const MAX_MATCH_COUNT = 12;
const LETTER_PATTERN = /\p{L}/u;
const MAX_CACHE_ENTRIES = 4096;

export function compareReadingOrder(a: Box, b: Box): number {
  return a.y0 - b.y0 || a.x0 - b.x0 || a.y1 - b.y1 || a.x1 - b.x1;
}

/** Returns the cached value for `key`, or computes it. Profile values are unbounded, so a full cache is cleared. */
export function getOrCompute<T>(cache: Map<string, T>, key: string, computeValue: () => T): T {
  const cachedValue = cache.get(key);
  if (cachedValue !== undefined) return cachedValue;
  if (cache.size >= MAX_CACHE_ENTRIES) cache.clear();
  const value = computeValue();
  cache.set(key, value);
  return value;
}

function selectTopMatches(matches: RegionMatch[]): RegionMatch[] {
  return matches.sort((a, b) => b.score - a.score).slice(0, MAX_MATCH_COUNT);
}

export class PageIndex {
  /** In reading order, and in points. */
  readonly regions: (Box & Pick<Region, "kind" | "cells">)[];
  /** For each region, the index of the adjacent text box on its right, or -1. */
  readonly rightNeighborIndexes: number[];
  private readonly labelsByWord = new Map<string, IndexedLabel[]>();
  private readonly tickBoxIndexes: number[];
  private readonly textBoxIndexes: number[];
  private readonly matchesByName = new Map<string, RegionMatch[]>();
  private readonly matchesByOption = new Map<string, RegionMatch[]>();
  private readonly matchesByAnswer = new Map<string, RegionMatch[]>();

  constructor({ labels, regions, size }: FormView) {
    this.regions = regions
      .toSorted(compareReadingOrder)
      .map(({ kind, cells, ...box }) => ({ kind, cells, ...toPoints(box, size) }));
    const indexes = [...this.regions.keys()];
    this.tickBoxIndexes = indexes.filter((index) => isTickBox(this.regions[index].kind));
    this.textBoxIndexes = indexes.filter((index) => !isTickBox(this.regions[index].kind));
    const textBoxesByX = this.textBoxIndexes.toSorted((a, b) => this.regions[a].x0 - this.regions[b].x0);
    this.rightNeighborIndexes = this.regions.map(
      (left) => textBoxesByX.find((right) => isLeftNeighbor(left, this.regions[right])) ?? -1,
    );
    for (const label of labels) {
      const box = toPoints(label, size);
      const nearestDistance = Math.min(
        ...this.regions.map((region) => computeCaptionDistance(box, region, isTickBox(region.kind))),
      );
      const indexedLabel = { ...box, words: extractKeywords(label.text.text), nearestDistance };
      for (const word of indexedLabel.words) this.labelsByWord.set(word, [...this.getLabelsByWord(word), indexedLabel]);
    }
  }

  /** The candidate text boxes for `name`, in descending score order. */
  findTextBoxes(name: string): RegionMatch[] {
    return getOrCompute(this.matchesByName, name, () => {
      // In "Home address, city", the text after the last comma is the caption, and the text before it is a heading.
      const words = extractKeywords(name);
      const captionWords = extractKeywords(name.slice(name.lastIndexOf(", ") + 1));
      const headingWords = extractKeywords(name.slice(0, name.lastIndexOf(", ") + 1));
      const scoreRegion = (regionIndex: number): number =>
        this.scoreProximity(captionWords, words, regionIndex, 0.7) +
        HEADING_WEIGHT * this.scoreProximity(headingWords, words, regionIndex, 0.15);
      return selectTopMatches(
        this.textBoxIndexes.map((regionIndex) => ({ regionIndex, score: scoreRegion(regionIndex) })),
      );
    });
  }

  /** The candidate tick boxes for `option` of `question`. Empty if `option` is not an option on the page. */
  findTickBoxes(question: string, option: string): RegionMatch[] {
    // A number next to a tick box is most likely the question number.
    if (this.tickBoxIndexes.length === 0 || !LETTER_PATTERN.test(option)) return [];
    const captionMatches = getOrCompute(this.matchesByOption, option, () =>
      this.findTickBoxesByCaption(extractKeywords(option)),
    );
    if (captionMatches.length === 0) return captionMatches;
    return getOrCompute(this.matchesByAnswer, `${question}\n${option}`, () => {
      const words = extractKeywords(question);
      return selectTopMatches(
        captionMatches.map(({ regionIndex, score }) => ({
          regionIndex,
          score: score + this.scoreProximity(words, words, regionIndex, 0),
        })),
      );
    });
  }

  private getLabelsByWord(word: string): IndexedLabel[] {
    return this.labelsByWord.get(word) ?? [];
  }

  private findTickBoxesByCaption(words: readonly string[]): RegionMatch[] {
    if (words.filter((word) => this.labelsByWord.has(word)).length * 2 <= words.length) return [];
    const isWordNearBox = (word: string, box: Box): boolean =>
      this.getLabelsByWord(word).some((label) => computeCaptionDistance(label, box, true) <= MAX_OPTION_DISTANCE);
    const adjacentBoxes = this.tickBoxIndexes.filter(
      (regionIndex) => words.filter((word) => isWordNearBox(word, this.regions[regionIndex])).length * 2 > words.length,
    );
    const isUnderHeader = (regionIndex: number): boolean =>
      this.getLabelsByWord(words[0]).some(
        (label) => label.words.length === words.length && isColumnHeader(label, this.regions[regionIndex]),
      );
    const candidates = adjacentBoxes.length > 0 ? adjacentBoxes : this.tickBoxIndexes.filter(isUnderHeader);
    return candidates.map((regionIndex) => ({ regionIndex, score: this.scoreProximity(words, words, regionIndex, 1) }));
  }

  /**
   * The proximity of `words` to a region, from 0 to 1: the caption score weighted by `captionWeight`, plus the heading
   * score weighted by the remainder.
   */
  private scoreProximity(
    words: readonly string[],
    queryWords: readonly string[],
    regionIndex: number,
    captionWeight: number,
  ): number {
    const box = this.regions[regionIndex];
    const isTickRegion = isTickBox(box.kind);
    let weightedSum = 0;
    let totalWeight = 0;
    const distinctiveWords = words.filter((word) => this.getLabelsByWord(word).length <= MAX_WORD_FREQUENCY);
    for (const word of distinctiveWords.length > 0 ? distinctiveWords : words) {
      const labels = this.getLabelsByWord(word);
      let captionScore = 0;
      let headingScore = 0;
      for (const label of labels) {
        // A label with many words outside `queryWords` is less likely to be relevant.
        const relevance =
          0.5 + (0.5 * label.words.filter((labelWord) => queryWords.includes(labelWord)).length) / label.words.length;
        const columnScore = isColumnHeader(label, box) ? COLUMN_HEADER_WEIGHT : 0;
        // A caption belongs to one region, so the distance in excess of `nearestDistance` has twice the weight.
        const distance = computeCaptionDistance(label, box, isTickRegion) - label.nearestDistance / 2;
        captionScore = Math.max(captionScore, relevance / (1 + distance / CAPTION_DECAY_DISTANCE));
        headingScore = Math.max(
          headingScore,
          relevance * Math.max(1 / (1 + computeHeadingDistance(label, box) / HEADING_DECAY_DISTANCE), columnScore),
        );
      }
      // A rare word has more weight than a common word, and a word that is not on the page has weight 0.
      const weight = labels.length === 0 ? 0 : labels.length ** -0.25;
      weightedSum += weight * (captionWeight * captionScore + (1 - captionWeight) * headingScore);
      totalWeight += weight;
    }
    return weightedSum / (totalWeight || 1);
  }
}
