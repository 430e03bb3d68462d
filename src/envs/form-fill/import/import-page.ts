// Converts one PDF page to a template page.
import { MAX_REGION_COUNT } from "../form.ts";
import { type Box, type Corners, GRID_SIZE, type PageSize } from "../geometry.ts";
import { buildFields } from "../imported/fields.ts";
import { areInSameRow } from "../imported/proximity.ts";
import type { TemplatePage, UNFILLABLE_KINDS, Widget } from "../imported/template.ts";
import { isTickBox } from "../kinds.ts";
import type { OriginalPage } from "../render/original/page.ts";
import { classifyTextWidgets } from "./classify-text-widgets.ts";
import { classifyTickBoxes } from "./classify-tick-boxes.ts";
import { clipBox, computeArea, NormalizedPage, type NormalizedWidget, normalizeText } from "./normalized-page.ts";
import { isChoice } from "./text-description.ts";
import { createUnclassified, type WidgetClassification, type WidgetClassifications } from "./widget-classification.ts";

const UNFILLABLE_REASONS: Record<string, string | undefined> = {
  button: "a button",
  signature: "a signature",
  read_only: "read-only",
  hidden: "hidden",
  off_page: "off the visible page",
} satisfies Record<(typeof UNFILLABLE_KINDS)[number], string>;
const MAX_HINT_LENGTH = 90;
/** In points. It is large because a line of leader dots may separate a caption from its widget. */
const MAX_HINT_DISTANCE = 120;

function toBbox({ x0, y0, x1, y1 }: Box, { width, height }: PageSize): Corners {
  return [x0 / width, y0 / height, x1 / width, y1 / height].map(
    (fraction) => Math.round(fraction * GRID_SIZE) / GRID_SIZE,
  ) as Corners;
}

function hasMajorOverlap(a: Box, b: Box): boolean {
  return computeArea(clipBox(a, b)) > Math.min(computeArea(a), computeArea(b)) / 2;
}

function classifyWidgets(page: NormalizedPage): WidgetClassifications {
  const fillableWidgets = page.widgets.filter(({ kind }) => UNFILLABLE_REASONS[kind] === undefined);
  const markAllUnclassified = (reason: string): WidgetClassifications =>
    new Map(fillableWidgets.map((widget) => [widget, createUnclassified(reason)]));
  if (fillableWidgets.length > MAX_REGION_COUNT)
    return markAllUnclassified(`its page has more than ${MAX_REGION_COUNT} boxes`);
  if (page.labels.length === 0) return markAllUnclassified("its page has no text to find it by; is it a scan?");
  const tickBoxes = fillableWidgets.filter(({ kind }) => isTickBox(kind));
  const textWidgets = fillableWidgets.filter(({ kind }) => !isTickBox(kind));
  const classifications = new Map([...classifyTextWidgets(textWidgets, page), ...classifyTickBoxes(tickBoxes, page)]);
  for (const widget of fillableWidgets) {
    if (fillableWidgets.some((other) => other !== widget && hasMajorOverlap(widget, other)))
      classifications.set(widget, createUnclassified("ambiguous: it lies on top of another widget"));
  }
  return classifications;
}

function truncateHint(text: string): string {
  return text.length > MAX_HINT_LENGTH ? `${text.slice(0, MAX_HINT_LENGTH)}...` : text;
}

/**
 * Returns the nearest caption text, so that a user can identify `widget`. A line number is extended with the nearest
 * words.
 */
function buildHint(widget: NormalizedWidget, page: NormalizedPage): string | undefined {
  const captions = page.findCaptions(widget, MAX_HINT_DISTANCE);
  const captionsWithWords = captions.filter(({ text }) => /\p{L}{2}/u.test(text));
  if (captionsWithWords.length === 0) return captions[0]?.text;
  if (captionsWithWords[0] === captions[0]) return truncateHint(captionsWithWords[0].text);
  return truncateHint(
    `${captions[0].text} ${(captionsWithWords.find((label) => areInSameRow(label, widget)) ?? captionsWithWords[0]).text}`,
  );
}

function toWidget(
  widget: NormalizedWidget,
  index: number,
  classification: WidgetClassification,
  page: NormalizedPage,
): Widget {
  const { kind, maxLength, tooltip, fieldName } = widget;
  const choices = [...new Set(widget.choices.filter(isChoice))];
  return {
    id: `w${index + 1}`,
    name: classification.name,
    option: isTickBox(kind) ? (classification.option ?? null) : undefined,
    value: classification.value,
    format: classification.format,
    hint: buildHint(widget, page),
    reported: classification.reported,
    kind,
    max_length: (!isTickBox(kind) && maxLength) || undefined,
    bbox: toBbox(widget, page.size),
    field: truncateHint(normalizeText(tooltip) || normalizeText(fieldName).replace(/.*\.(?=.{3})/, "")),
    choices: choices.length > 0 ? choices : undefined,
  };
}

export function importPage(originalPage: OriginalPage, pageNumber: number): TemplatePage {
  const page = new NormalizedPage(originalPage);
  const classifications = classifyWidgets(page);
  // Widgets are numbered in reading order, so that an id is easy to find in the annotated PNG.
  const getRowIndex = ({ y0, y1 }: Box): number => Math.round((y0 + Math.min(y1, y0 + 20)) / 16);
  const widgets = page.widgets
    .toSorted((a, b) => getRowIndex(a) - getRowIndex(b) || a.x0 - b.x0)
    .map((widget, index) =>
      toWidget(
        widget,
        index,
        classifications.get(widget) ?? createUnclassified(UNFILLABLE_REASONS[widget.kind] as string),
        page,
      ),
    );
  // Reports at import time the fields that a run would reject.
  for (const fieldResult of buildFields(widgets, page.size)) {
    if (!("problem" in fieldResult)) continue;
    for (const widget of fieldResult.widgets)
      Object.assign(
        widget,
        createUnclassified(fieldResult.problem.replace(/;.*/, "")),
        widget.option && { option: null },
      );
  }
  const labels = page.labels.map((label) => ({ text: label.text, bbox: toBbox(label, page.size) }));
  return { page: pageNumber, size: [page.size.width, page.size.height], widgets, labels };
}
