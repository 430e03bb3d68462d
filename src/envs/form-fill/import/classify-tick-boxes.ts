// Assigns a question name and an option to each tick box of a page.

import { extractKeywords } from "../imported/keywords.ts";
import { isColumnHeader } from "../imported/proximity.ts";
import { computeLabelCoverage, type NormalizedPage, type NormalizedWidget } from "./normalized-page.ts";
import { findQuestions, readTickBox, type TickBox, YES_NO_SUFFIX_PATTERN } from "./questions.ts";
import { extractFieldNameWords, toFieldName } from "./tooltip-parser.ts";
import {
  createUnclassified,
  groupBy,
  NO_DESCRIPTION_CLASSIFICATION,
  NO_MATCHING_LABEL_CLASSIFICATION,
  type WidgetClassifications,
} from "./widget-classification.ts";

/** The question name for the ungrouped boxes, because a single box cannot be a field. */
const FALLBACK_QUESTION_NAME = "Box to tick";
const MULTI_SELECT_PATTERN = /all that apply|one or more|all applicable/i;
const GENERIC_ANSWER_PATTERN = /^(?:yes|no|n\/?a|other|unknown|none)$/i;
const MAX_OPTION_DISTANCE = 25;
const DUPLICATE_OPTION_CLASSIFICATION = createUnclassified("ambiguous: another box reads the same");

/** The candidate sources of an option's text. */
const OPTION_TEXT_EXTRACTORS: readonly ((box: TickBox) => string)[] = [
  ({ caption }) => caption,
  ({ widget }) =>
    /\p{L}{2}/u.test(widget.onState) && !/^(?:on|choice\d*)$/i.test(widget.onState)
      ? widget.onState.replaceAll("_", " ")
      : "",
  ({ widget }) => (/^[yn]$/i.test(widget.onState) ? (/y/i.test(widget.onState) ? "Yes" : "No") : ""),
  ({ widget }) => YES_NO_SUFFIX_PATTERN.exec(widget.fieldName)?.[1] ?? extractFieldNameWords(widget.fieldName),
];

/** Returns the fraction of the words of `option` that are printed beside the box, or as its column header. */
function computeOptionCoverage(option: string, { widget }: TickBox, page: NormalizedPage): number {
  const columnHeaders = page.labels.filter(
    (label) => isColumnHeader(label, widget) && label.text.toLowerCase() === option.toLowerCase(),
  );
  return computeLabelCoverage(option, [...page.findCaptions(widget, MAX_OPTION_DISTANCE), ...columnHeaders]);
}

function isDuplicate(text: string, texts: readonly string[]): boolean {
  return texts.filter((other) => other.toLowerCase() === text.toLowerCase()).length > 1;
}

/**
 * Returns the options from the source that distinguishes the boxes and best matches the labels. An unmatched box gets
 * "".
 */
function selectOptions(group: readonly TickBox[], page: NormalizedPage): string[] {
  const candidates = OPTION_TEXT_EXTRACTORS.map((getOptionText) => {
    const texts = group.map((box) => toFieldName(getOptionText(box)));
    const coverages = texts.map((text, index) =>
      isDuplicate(text, texts) ? 0 : computeOptionCoverage(text, group[index], page),
    );
    const options = texts.map((text, index) => (coverages[index] >= 0.5 ? text : ""));
    return { options, score: coverages.reduce((sum, coverage) => sum + (coverage >= 0.5 ? 1 + coverage : 0), 0) };
  });
  return candidates.reduce((bestCandidate, candidate) =>
    candidate.score > bestCandidate.score ? candidate : bestCandidate,
  ).options;
}

/** Returns the candidate names of the question, best first. */
function listQuestionNames(group: readonly TickBox[]): string[] {
  const [{ widget, caption }] = group;
  const contexts = group.find((box) => box.contexts.length > 0)?.contexts ?? [];
  const sharedClauses = group.every((box) => box.caption === caption) ? [caption, ...contexts] : contexts;
  const question = sharedClauses.slice(0, 2).find((clause) => clause.endsWith("?"));
  return [
    question ?? sharedClauses[0] ?? "",
    extractFieldNameWords(widget.fieldName.replace(YES_NO_SUFFIX_PATTERN, "")),
  ]
    .filter((name) => name !== "" && !GENERIC_ANSWER_PATTERN.test(name))
    .map(toFieldName);
}

function classifyQuestion(
  group: readonly TickBox[],
  page: NormalizedPage,
  classifications: WidgetClassifications,
): void {
  const names = listQuestionNames(group);
  const headings = group.flatMap(({ widget }) => page.findHeadings(widget));
  const options = selectOptions(group, page);
  // Options such as "Male" and "Female" identify their boxes without a printed question; "Yes" and "No" do not.
  const hasSpecificOption = options.some((option) => option !== "" && !GENERIC_ANSWER_PATTERN.test(option));
  const name =
    names.find((candidate) => computeLabelCoverage(candidate, headings) >= 0.3) ??
    (hasSpecificOption ? names[0] : undefined);
  const isMultiSelect =
    group.some(({ widget }) => MULTI_SELECT_PATTERN.test(widget.tooltip)) &&
    group.every(({ widget }) => widget.kind === "checkbox");
  const hasMultipleOptions = options.filter((option) => option !== "").length > 1;
  for (const [index, { widget }] of group.entries()) {
    if (name === undefined)
      classifications.set(
        widget,
        names.length === 0 ? NO_DESCRIPTION_CLASSIFICATION : NO_MATCHING_LABEL_CLASSIFICATION,
      );
    else if (!hasMultipleOptions || options[index] === "")
      classifications.set(widget, createUnclassified("unknown: nothing says which option it is"));
    else classifications.set(widget, { name, option: options[index], value: isMultiSelect ? "some" : "one" });
  }
}

/** Combines the ungrouped boxes into one single-choice question, so that no two ticks can contradict each other. */
function classifyUngroupedBoxes(
  ungroupedBoxes: readonly TickBox[],
  page: NormalizedPage,
  classifications: WidgetClassifications,
): void {
  const getOption = (box: TickBox): string => toFieldName(box.caption || extractFieldNameWords(box.widget.fieldName));
  const toComparisonKey = (option: string): string => extractKeywords(option).join(" ");
  const usedOptionKeys = [...classifications.values()].map(({ option }) => toComparisonKey(option ?? ""));
  const acceptedBoxes: TickBox[] = [];
  for (const duplicates of groupBy(ungroupedBoxes, (box) => toComparisonKey(getOption(box)))) {
    const option = getOption(duplicates[0]);
    const isUnique =
      duplicates.length === 1 && !usedOptionKeys.includes(toComparisonKey(option)) && !/^(?:yes|no)$/i.test(option);
    for (const box of duplicates) {
      if (option === "") classifications.set(box.widget, NO_DESCRIPTION_CLASSIFICATION);
      else if (!isUnique) classifications.set(box.widget, DUPLICATE_OPTION_CLASSIFICATION);
      else if (computeOptionCoverage(option, box, page) < 0.5)
        classifications.set(box.widget, NO_MATCHING_LABEL_CLASSIFICATION);
      else acceptedBoxes.push(box);
    }
  }
  for (const box of acceptedBoxes) {
    const singleBoxClassification = createUnclassified("a lone box, which could be got right without reading the form");
    classifications.set(
      box.widget,
      acceptedBoxes.length > 1
        ? { name: FALLBACK_QUESTION_NAME, option: getOption(box), value: "one" }
        : singleBoxClassification,
    );
  }
}

export function classifyTickBoxes(widgets: readonly NormalizedWidget[], page: NormalizedPage): WidgetClassifications {
  const { groups, ungrouped } = findQuestions(widgets.map(readTickBox), page.widgets);
  const classifications: WidgetClassifications = new Map();
  for (const group of groups) classifyQuestion(group, page, classifications);
  const getQuestionName = (group: TickBox[]): string =>
    group.map(({ widget }) => classifications.get(widget)?.name).find(Boolean) ?? "";
  for (const duplicates of groupBy(groups, (group) => getQuestionName(group).toLowerCase())) {
    if (duplicates.length === 1 || getQuestionName(duplicates[0]) === "") continue;
    for (const { widget } of duplicates.flat())
      classifications.set(widget, createUnclassified("ambiguous: another question on the page reads the same"));
  }
  classifyUngroupedBoxes(ungrouped, page, classifications);
  return classifications;
}
