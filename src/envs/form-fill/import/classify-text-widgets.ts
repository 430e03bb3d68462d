// Assigns an unambiguous field name to each text widget of a page.

import { extractKeywords } from "../imported/keywords.ts";
import { DATE_KINDS, type ValueKind } from "../imported/value-kinds.ts";
import { inferValueKind } from "../imported/value-names.ts";
import { computeLabelCoverage, type NormalizedPage, type NormalizedWidget } from "./normalized-page.ts";
import { detectDateUnit, joinSplitValues } from "./split-values.ts";
import { describeTextWidget, SIGNATURE_PATTERN, type TextDescription } from "./text-description.ts";
import { extractFieldNameWords, toFieldName } from "./tooltip-parser.ts";
import {
  createUnclassified,
  groupBy,
  NO_DESCRIPTION_CLASSIFICATION,
  NO_MATCHING_LABEL_CLASSIFICATION,
  type WidgetClassification,
  type WidgetClassifications,
} from "./widget-classification.ts";

/**
 * A subject of at most this many words is prefixed with its heading, if the heading's word count is at most twice this
 * limit.
 */
const MAX_SHORT_SUBJECT_WORDS = 4;
const OFFICE_USE_PATTERN = /\b(?:office|official|agency|internal|government|staff) use\b|\buse only\b/i;
const AMBIGUOUS_CLASSIFICATION = createUnclassified("ambiguous: another widget on the page reads the same");
/** Value kinds that are often confused when a tooltip is copied from an adjacent widget. */
const CONFUSABLE_KINDS: readonly ValueKind[] = [
  "given_name",
  "family_name",
  "initial",
  "street",
  "city",
  "state",
  "zip",
  "phone",
  "email",
  "ssn",
];

function toComparisonKey(text: string): string {
  return extractKeywords(text).sort().join(" ");
}

function countWords(text: string): number {
  return text.split(" ").length;
}

/** Returns the nearest heading that none of `duplicates` has, or null. */
function findDistinguishingHeading(
  description: TextDescription,
  duplicates: readonly TextDescription[],
): string | null {
  // Compares only letters and digits, because spacing and punctuation vary between tooltips.
  const toAlphanumeric = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const duplicateHeadings = duplicates.map(({ contexts }) => toAlphanumeric(contexts.toReversed().join("")));
  return (
    description.contexts.find((context) => !duplicateHeadings.some((text) => text.includes(toAlphanumeric(context)))) ??
    null
  );
}

function buildFieldName(description: TextDescription, duplicates: readonly TextDescription[]): string | null {
  const { subject, contexts } = description;
  const isUsablePrefix = (context: string): boolean =>
    countWords(subject) <= MAX_SHORT_SUBJECT_WORDS &&
    countWords(context) <= 2 * MAX_SHORT_SUBJECT_WORDS &&
    !context.endsWith("?") &&
    toComparisonKey(context) !== toComparisonKey(subject);
  const context =
    duplicates.length > 0
      ? findDistinguishingHeading(description, duplicates)
      : contexts.slice(0, 1).find(isUsablePrefix);
  if (context === null) return null;
  return context === undefined ? toFieldName(subject) : `${toFieldName(context)}, ${subject.replace(/[:;]/g, "")}`;
}

function classifyTextWidget(
  description: TextDescription,
  duplicates: readonly TextDescription[],
  page: NormalizedPage,
): WidgetClassification {
  const { widgets, subject, kind, format } = description;
  const [widget] = widgets;
  if (subject === "") return NO_DESCRIPTION_CLASSIFICATION;
  if (SIGNATURE_PATTERN.test(subject)) return createUnclassified("a signature");
  if ([subject, ...description.contexts].some((clause) => OFFICE_USE_PATTERN.test(clause)))
    return createUnclassified("for office use only");
  if (kind === null) return createUnclassified("unknown: its name does not say what kind of value it takes");
  if (widgets.length === 1 && DATE_KINDS.includes(kind) && detectDateUnit(widget) !== null)
    return createUnclassified("unknown: it takes only a part of a date");
  const fieldNameKind = inferValueKind(extractFieldNameWords(widget.fieldName));
  if (
    fieldNameKind !== null &&
    fieldNameKind !== kind &&
    CONFUSABLE_KINDS.includes(fieldNameKind) &&
    CONFUSABLE_KINDS.includes(kind)
  )
    return createUnclassified(`ambiguous: its tooltip says ${kind}, and its field name says ${fieldNameKind}`);
  const name = buildFieldName(description, duplicates);
  if (name === null) return AMBIGUOUS_CLASSIFICATION;
  // A field name is an internal identifier, so it requires more label coverage than a tooltip.
  const minCoverage = subject === extractFieldNameWords(widget.fieldName) ? 0.5 : 0.15;
  return computeLabelCoverage(subject, page.findHeadings(widget)) >= minCoverage
    ? { name, value: kind, format }
    : NO_MATCHING_LABEL_CLASSIFICATION;
}

/**
 * Removes headings copied from other pages. A heading is kept if it is printed nearby, or if it is shared and printed
 * anywhere above.
 */
function filterPrintedContexts(
  description: TextDescription,
  allDescriptions: readonly TextDescription[],
  page: NormalizedPage,
): TextDescription {
  const [widget] = description.widgets;
  const [nearbyLabels, labelsAbove] = [page.findHeadings(widget), page.labels.filter(({ y0 }) => y0 < widget.y1)];
  const isShared = (context: string): boolean =>
    allDescriptions.some((other) => other !== description && other.contexts.includes(context));
  const isPrinted = (context: string): boolean =>
    computeLabelCoverage(context, isShared(context) ? [...labelsAbove, ...nearbyLabels] : nearbyLabels) >= 0.5;
  return { ...description, contexts: description.contexts.filter(isPrinted) };
}

export function classifyTextWidgets(widgets: readonly NormalizedWidget[], page: NormalizedPage): WidgetClassifications {
  const widgetDescriptions: TextDescription[] = [];
  for (const widget of widgets) widgetDescriptions.push(describeTextWidget(widget, page, widgetDescriptions.at(-1)));
  const descriptions = joinSplitValues(widgetDescriptions).map((description, _, allDescriptions) =>
    filterPrintedContexts(description, allDescriptions, page),
  );
  const classifications = new Map<TextDescription, WidgetClassification>();
  for (const sameSubjectGroup of groupBy(descriptions, ({ subject }) => toComparisonKey(subject))) {
    for (const description of sameSubjectGroup)
      classifications.set(
        description,
        classifyTextWidget(
          description,
          sameSubjectGroup.filter((other) => other !== description),
          page,
        ),
      );
  }
  // In a repeated block, one copy's tooltip may differ by mistake. Matching field names identify it as a copy.
  for (const copies of groupBy(
    descriptions,
    ({ widgets, kind }) => `${kind} ${extractFieldNameWords(widgets[0].fieldName).replace(/ \d+$/, "")}`,
  )) {
    const ambiguousDescriptions = copies.filter(
      (description) => classifications.get(description) === AMBIGUOUS_CLASSIFICATION,
    );
    if (ambiguousDescriptions.length > 1 && extractFieldNameWords(copies[0].widgets[0].fieldName) !== "")
      for (const description of copies) classifications.set(description, AMBIGUOUS_CLASSIFICATION);
  }
  return new Map(
    [...classifications].flatMap(([{ widgets }, classification]) => widgets.map((widget) => [widget, classification])),
  );
}
