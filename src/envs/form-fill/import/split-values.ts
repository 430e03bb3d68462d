// Finds the values that a form splits across a row of boxes.
import { isLeftNeighbor } from "../imported/proximity.ts";
import { DATE_KINDS, type ValueKind } from "../imported/value-kinds.ts";
import { inferValueKind } from "../imported/value-names.ts";
import type { NormalizedWidget } from "./normalized-page.ts";
import type { TextDescription } from "./text-description.ts";
import { extractFieldNameWords } from "./tooltip-parser.ts";

/** The comma-separated part lengths of each value kind. */
const PART_LENGTHS: Partial<Record<ValueKind, string>> = { ssn: "3,2,4", phone: "3,3,4", ein: "2,7" };
const DATE_UNIT_PATTERNS = { M: /\b(?:month|mm)\b/i, D: /\b(?:day|dd)\b(?! of \w+ment)/i, Y: /\b(?:year|yy|yyyy)\b/i };
const PART_WORDS_PATTERN =
  /\b(?:first|second|middle|next|last) \w+ (?:digits|numbers)(?: of)?(?: the| your)?|\barea code\b|\b(?:\w+[ -]digit )?(?:month|day|year|mm|dd|yyyy|yy)\b(?: of (?=.*date))?|(?<!item|line|section)(?: part)? \d$/gi;

/** Returns "M", "D" or "Y" if the widget's description mentions only that date unit, and otherwise null. */
export function detectDateUnit({ tooltip, fieldName }: NormalizedWidget): string | null {
  const text = tooltip || extractFieldNameWords(fieldName);
  const units = Object.entries(DATE_UNIT_PATTERNS).filter(([, pattern]) => pattern.test(text));
  return units.length === 1 && !/\b(?:first|last) day\b/i.test(text) ? units[0][0] : null;
}

function inferDateFormat(row: readonly NormalizedWidget[]): string | undefined {
  const units = row.map(detectDateUnit);
  if (units.toSorted().join("") !== "DMY") return undefined;
  return units
    .map((unit, index) => (unit as string).repeat(unit === "Y" && row[index].maxLength !== 2 ? 4 : 2))
    .join("/");
}

/** Returns the merged description of the split value that starts at `row[0]`, or null if there is none. */
function mergeValueParts(row: readonly TextDescription[]): TextDescription | null {
  const clauses = [row[0].subject, ...row[0].contexts].map((clause) =>
    clause.replace(PART_WORDS_PATTERN, "").replace(/^[ ,-]+|[ ,-]+$/g, ""),
  );
  const kinds = clauses.slice(0, 2).map(inferValueKind);
  // Prefers the heading as the name, as in "Mother's number. First three digits of the number".
  const subjectIndex = kinds[1] !== null && (kinds[0] === null || kinds[0] === kinds[1]) && kinds.length > 1 ? 1 : 0;
  const kind = kinds[subjectIndex];
  if (kind === null) return null;
  const widgets = row.slice(0, kind === "ein" ? 2 : 3).map((part) => part.widgets[0]);
  const format = DATE_KINDS.includes(kind) ? inferDateFormat(widgets) : undefined;
  const hasExpectedParts =
    format !== undefined || PART_LENGTHS[kind] === widgets.map(({ maxLength }) => maxLength).join();
  return hasExpectedParts
    ? { widgets, subject: clauses[subjectIndex], contexts: clauses.slice(subjectIndex + 1), kind, format }
    : null;
}

export function joinSplitValues(descriptions: readonly TextDescription[]): TextDescription[] {
  const sortedByX = descriptions
    .filter(({ widgets }) => widgets[0].kind !== "multiline")
    .sort((a, b) => a.widgets[0].x0 - b.widgets[0].x0);
  const findRightNeighbor = (left: TextDescription | undefined): TextDescription | undefined =>
    left && sortedByX.find(({ widgets }) => isLeftNeighbor(left.widgets[0], widgets[0]));
  const mergedValues: TextDescription[] = [];
  const isMerged = ({ widgets: [widget] }: TextDescription): boolean =>
    mergedValues.some(({ widgets }) => widgets.includes(widget));
  for (const firstPart of sortedByX) {
    const row = [firstPart, findRightNeighbor(firstPart), findRightNeighbor(findRightNeighbor(firstPart))].filter(
      (part) => part !== undefined,
    );
    const mergedValue = isMerged(firstPart) ? null : mergeValueParts(row);
    if (mergedValue) mergedValues.push(mergedValue);
  }
  return [...descriptions.filter((description) => !isMerged(description)), ...mergedValues];
}
