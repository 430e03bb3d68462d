// Groups the tick boxes that answer the same question.
import { areInSameBlock } from "../imported/proximity.ts";
import type { NormalizedWidget } from "./normalized-page.ts";
import { extractFieldNameWords, splitClauses } from "./tooltip-parser.ts";
import { groupBy } from "./widget-classification.ts";

export interface TickBox {
  widget: NormalizedWidget;
  /** `caption` is the tooltip's last clause. `contexts` are the preceding clauses, nearest first. */
  caption: string;
  contexts: string[];
}

const TICK_INSTRUCTION_PATTERN =
  /^(?:check|select|tick|mark|click)(?: (?:this|the))?(?: (?:box|here|button))?(?: (?:if|for|to indicate))? /i;
export const YES_NO_SUFFIX_PATTERN = /[ _.-]?(yes|no)(?:\[\d+\])?$/i;

export function readTickBox(widget: NormalizedWidget): TickBox {
  const clauses = splitClauses(widget.tooltip).reverse();
  // After "Select Yes." a tooltip may continue with further instructions, which are skipped.
  const instructionIndex = clauses.findIndex((clause) => TICK_INSTRUCTION_PATTERN.test(clause));
  const isAnswer =
    instructionIndex > 0 &&
    clauses.slice(0, instructionIndex).every((clause) => /^(?:if|note|then|go|skip)\b/i.test(clause));
  const [caption = "", ...contexts] = clauses.slice(isAnswer ? instructionIndex : 0);
  return { widget, caption: caption.replace(TICK_INSTRUCTION_PATTERN, ""), contexts };
}

function areAllDistinct(texts: readonly string[]): boolean {
  return new Set(texts).size === texts.length;
}

/**
 * Groups a box that has a heading with the adjacent boxes after it that have none, since only the first may repeat the
 * heading.
 */
function groupConsecutiveBoxes(boxes: readonly TickBox[], widgets: readonly NormalizedWidget[]): TickBox[][] {
  const groups: TickBox[][] = [];
  for (const box of boxes) {
    const group = groups.at(-1) ?? [];
    const lastWidget = group.at(-1)?.widget;
    const isInSameBlock = group.some(({ widget }) => areInSameBlock(widget, box.widget));
    const isConsecutive = lastWidget && widgets[widgets.indexOf(lastWidget) + 1] === box.widget && isInSameBlock;
    if (isConsecutive && group[0].contexts.length > 0 && box.contexts.length === 0 && box.caption !== "")
      group.push(box);
    else groups.push([box]);
  }
  return groups;
}

/** Returns the groups of two or more boxes, and the ungrouped boxes. `widgets` are all the widgets of the page. */
export function findQuestions(
  boxes: readonly TickBox[],
  widgets: readonly NormalizedWidget[],
): { groups: TickBox[][]; ungrouped: TickBox[] } {
  const groups: TickBox[][] = [];
  let ungrouped = [...boxes];
  const extractGroups = (candidates: TickBox[][], isQuestion: (group: TickBox[]) => boolean): void => {
    const questionGroups = candidates.filter((group) => group.length > 1 && isQuestion(group));
    const groupedBoxes = new Set(questionGroups.flat());
    groups.push(...questionGroups);
    ungrouped = ungrouped.filter((box) => !groupedBoxes.has(box));
  };
  // Groups the boxes of one field. XFA indexes them, as in sex[0] and sex[1].
  extractGroups(
    groupBy(ungrouped, ({ widget }) => widget.fieldName.replace(/\[\d+\]$/, "")),
    (group) => group[0].widget.fieldName !== "" && areAllDistinct(group.map(({ widget }) => widget.onState)),
  );
  extractGroups(
    groupBy(ungrouped, ({ widget }) => widget.fieldName.replace(YES_NO_SUFFIX_PATTERN, "")),
    (group) => group.length === 2 && areAllDistinct(group.map(({ widget }) => extractFieldNameWords(widget.fieldName))),
  );
  // A box's question is its nearest shared heading, because one tooltip may have more clauses than another.
  const isShared = (context: string): boolean =>
    ungrouped.filter(({ contexts }) => contexts.includes(context)).length > 1;
  for (const box of ungrouped) box.contexts = box.contexts.slice(Math.max(box.contexts.findIndex(isShared), 0));
  extractGroups(
    groupBy(ungrouped, ({ contexts }) => contexts[0] ?? ""),
    (group) => group[0].contexts.length > 0,
  );
  extractGroups(groupConsecutiveBoxes(ungrouped, widgets), () => true);
  return { groups, ungrouped };
}
