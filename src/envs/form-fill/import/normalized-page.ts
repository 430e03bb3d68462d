// A page after cropping and rotation, in points. It is the input of widget classification.
import { MAX_LABEL_COUNT } from "../form.ts";
import type { Box, PageSize } from "../geometry.ts";
import { extractKeywords } from "../imported/keywords.ts";
import { computeCaptionDistance, computeHeadingDistance, isColumnHeader } from "../imported/proximity.ts";
import { isTickBox } from "../kinds.ts";
import type { OriginalPage } from "../render/original/page.ts";
import type { Bounds } from "../render/original/page-transform.ts";
import type { PdfWidget } from "../render/original/widgets.ts";
import { extractTextRuns, toWritableText } from "./labels.ts";

export interface NormalizedLabel extends Box {
  text: string;
  words: string[];
}

export type NormalizedWidget = PdfWidget & Box;

const MIN_WIDGET_SIDE_POINTS = 2;
/** A widget with a larger fraction of its area cropped is classified as off_page. */
const MAX_CROPPED_FRACTION = 0.2;
const MAX_LABEL_LENGTH = 400;
const MAX_CHOICE_LENGTH = 100;
const MAX_CAPTION_DISTANCE = 40;
const MAX_HEADING_DISTANCE = 120;

export function computeArea({ x0, y0, x1, y1 }: Box): number {
  return Math.max(x1 - x0, 0) * Math.max(y1 - y0, 0);
}

/** Returns the intersection of `box` and `clipBounds`. */
export function clipBox({ x0, y0, x1, y1 }: Box, clipBounds: Box): Box {
  const clampX = (x: number): number => Math.min(Math.max(x, clipBounds.x0), clipBounds.x1);
  const clampY = (y: number): number => Math.min(Math.max(y, clipBounds.y0), clipBounds.y1);
  return { x0: clampX(x0), y0: clampY(y0), x1: clampX(x1), y1: clampY(y1) };
}

export function normalizeText(text: string): string {
  return toWritableText(text.normalize("NFC")).replace(/ +/g, " ").trim();
}

export class NormalizedPage {
  readonly size: PageSize;
  readonly widgets: NormalizedWidget[];
  readonly labels: NormalizedLabel[];

  constructor({ pageTransform, glyphs, widgets }: OriginalPage) {
    this.size = pageTransform.size;
    const pageBox = { x0: 0, y0: 0, x1: pageTransform.size.width, y1: pageTransform.size.height };
    const toPageBox = (bounds: Bounds): Box => {
      const [x0, y0, x1, y1] = pageTransform.toPageRect(bounds);
      return { x0, y0, x1, y1 };
    };
    const toClippedBox = (bounds: Bounds): Box => clipBox(toPageBox(bounds), pageBox);
    this.widgets = widgets.map((widget) => {
      const [unclippedBox, box] = [toPageBox(widget.bounds), toClippedBox(widget.bounds)];
      const isCropped = !(computeArea(box) > (1 - MAX_CROPPED_FRACTION) * computeArea(unclippedBox));
      const isHidden =
        widget.kind === "hidden" ||
        Math.min(unclippedBox.x1 - unclippedBox.x0, unclippedBox.y1 - unclippedBox.y0) < MIN_WIDGET_SIDE_POINTS;
      const choices = widget.choices.map(normalizeText).filter((choice) => choice.length <= MAX_CHOICE_LENGTH);
      return { ...widget, ...box, choices, kind: isHidden ? "hidden" : isCropped ? "off_page" : widget.kind };
    });
    const visibleGlyphs = glyphs.filter(
      ({ text, bounds }) => text.trim() === "" || computeArea(toClippedBox(bounds)) > 0,
    );
    // Some forms print captions with read-only widgets.
    const captions = this.widgets
      .filter(({ kind, value }) => kind === "read_only" && normalizeText(value) !== "")
      .map(({ value, bounds }) => ({ text: normalizeText(value).slice(0, MAX_LABEL_LENGTH).trim(), bounds }));
    const boxes = widgets.map(({ bounds }) => bounds);
    this.labels = [...extractTextRuns(visibleGlyphs, boxes), ...captions]
      .slice(0, MAX_LABEL_COUNT)
      .map(({ text, bounds }) => ({ text, words: extractKeywords(text), ...toClippedBox(bounds) }));
  }

  /** Returns the labels within `maxDistance` that could be the caption of `widget`, nearest first. */
  findCaptions(widget: NormalizedWidget, maxDistance: number = MAX_CAPTION_DISTANCE): NormalizedLabel[] {
    return this.labels
      .map((label) => ({ label, distance: computeCaptionDistance(label, widget, isTickBox(widget.kind)) }))
      .filter(({ distance }) => distance <= maxDistance)
      .sort((a, b) => a.distance - b.distance)
      .map(({ label }) => label);
  }

  /** Returns the labels that could be a heading of `widget`: those near it, and those above its column. */
  findHeadings(widget: NormalizedWidget): NormalizedLabel[] {
    return this.labels.filter(
      (label) => computeHeadingDistance(label, widget) <= MAX_HEADING_DISTANCE || isColumnHeader(label, widget),
    );
  }
}

/**
 * Returns the fraction of the keywords of `text` that occur in `labels`. The model receives only labels, so a field
 * name must share keywords with them.
 */
export function computeLabelCoverage(text: string, labels: readonly NormalizedLabel[]): number {
  // Numbers are ignored, because they occur throughout a form.
  const words = extractKeywords(text).filter((word) => !/^\d+$/.test(word));
  return words.filter((word) => labels.some((label) => label.words.includes(word))).length / (words.length || 1);
}
