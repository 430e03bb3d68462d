// Infers a text widget's purpose from its tooltip or field name.
import { areInSameBlock } from "../imported/proximity.ts";
import { DATE_KINDS, type ValueKind } from "../imported/value-kinds.ts";
import { inferValueKind } from "../imported/value-names.ts";
import { computeLabelCoverage, type NormalizedPage, type NormalizedWidget } from "./normalized-page.ts";
import { extractFieldNameWords, parseDateFormat, removeDateFormat, splitClauses } from "./tooltip-parser.ts";

export interface TextDescription {
  /** More than one for a value that is split across widgets. */
  widgets: NormalizedWidget[];
  /** The information that the widget requests. Empty if unknown. */
  subject: string;
  /** The headings above the widget, nearest first. */
  contexts: string[];
  kind: ValueKind | null;
  format?: string;
}

export const SIGNATURE_PATTERN = /^(?!.*\bdate\b).*\b(?:signature|sign here|initials)\b/i;
const IMPERATIVE_PATTERN =
  /^(?:if .*?,? )?(?:please )?(?:enter|type(?! of)|provide|select|print(?! name)|write|input) (?:in )?(?:(?:the|your|an?) )?/i;
const TRAILING_QUALIFIER_PATTERN =
  /,? (?:here|if (?:any|applicable|known)|as (?:\d|two|a ).*|in (?:the )?format.*|from the (?:drop|list).*)$/i;
const STATEMENT_PATTERN =
  /^(?!(?:what|how|why|who|where|which|describe|explain)\b).*\b(?:must|will|should|may|can|cannot|does not)\b.*[^?]$/i;
const OPEN_QUESTION_PATTERN =
  /^(?:briefly |please )?(?:describe|explain|why|how (?!many|much|long|often|old))|^what (?:happened|\w+ed\b)/i;
const NAME_PART_PATTERN = /^(?:full )?(?:first|middle|last)$/i;
/** Acrobat's format scripts, which declare a field's value kind. */
const FORMAT_SCRIPT_KINDS: readonly (readonly [RegExp, ValueKind])[] = [
  [/AFDate_Format/, "date"],
  [/AFTime_Format/, "time"],
  [/AFPercent_Format/, "percent"],
  [/AFNumber_Format\(2\b|AFNumber_Format\(.*"\$"/, "money"],
  [/AFSpecial_Format\([01]\)/, "zip"],
  [/AFSpecial_Format\(2\)/, "phone"],
  [/AFSpecial_Format\(3\)/, "ssn"],
];
const RELATED_KIND_GROUPS: readonly (readonly ValueKind[])[] = [
  ["given_name", "family_name", "initial"],
  ["street", "unit", "city", "county", "state", "zip", "country"],
  ["area_code", "local_phone"],
];
/** The minimum height of a paragraph widget, in points. */
const MIN_PARAGRAPH_HEIGHT = 30;

export function isChoice(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text) && !/^\W*(?:please )?(?:select|choose|pick)\b/i.test(text);
}

function inferWidgetKind(subject: string, widget: NormalizedWidget): ValueKind | null {
  if (widget.choices.some(isChoice)) return "listed";
  if (OPEN_QUESTION_PATTERN.test(subject)) return "sentence";
  const isParagraph = widget.kind === "multiline" && widget.y1 - widget.y0 >= MIN_PARAGRAPH_HEIGHT;
  const isFactualField = /\b(?:number|name|address|date|signature|other)/i.test(subject);
  const kind =
    inferValueKind(subject) ?? FORMAT_SCRIPT_KINDS.find(([pattern]) => pattern.test(widget.formatScript))?.[1];
  if (kind === "street" && isParagraph && !/street/i.test(subject)) return "address";
  return kind ?? (isParagraph && !isFactualField && subject.includes(" ") ? "sentence" : null);
}

function parseTooltip(widget: NormalizedWidget): Pick<TextDescription, "subject" | "contexts"> {
  // A tooltip that is an identifier (camelCase or snake_case) is parsed as a field name.
  const tooltip = /^\w*(?:[a-z][A-Z]|_)\w*$/.test(widget.tooltip)
    ? extractFieldNameWords(widget.tooltip)
    : widget.tooltip;
  const clauses = splitClauses(tooltip).filter(
    (clause) => IMPERATIVE_PATTERN.test(clause) || !STATEMENT_PATTERN.test(clause),
  );
  const subjects = clauses.map((clause) =>
    removeDateFormat(clause.replace(IMPERATIVE_PATTERN, "").replace(TRAILING_QUALIFIER_PATTERN, "")),
  );
  const imperativeIndexes = [...clauses.keys()].filter((index) => IMPERATIVE_PATTERN.test(clauses[index]));
  const subjectIndex =
    imperativeIndexes.find((index) => inferValueKind(subjects[index]) !== null) ??
    imperativeIndexes[0] ??
    clauses.length - 1;
  const contexts = clauses.slice(0, Math.max(subjectIndex, 0)).filter((clause) => !IMPERATIVE_PATTERN.test(clause));
  return { subject: subjects[subjectIndex] ?? "", contexts: contexts.reverse() };
}

/**
 * Whether `description` continues the name or address of `previousDescription`, on the same or the next row. The
 * heading may be present only on the first widget.
 */
function isContinuation(description: TextDescription, previousDescription: TextDescription): boolean {
  const hasRelatedKind = RELATED_KIND_GROUPS.some((kindGroup) =>
    [description, previousDescription].every(({ kind }) => kind && kindGroup.includes(kind)),
  );
  const isShortWithoutContext = description.contexts.length === 0 && description.subject.split(" ").length <= 4;
  return (
    hasRelatedKind &&
    isShortWithoutContext &&
    description.subject !== previousDescription.subject &&
    areInSameBlock(description.widgets[0], previousDescription.widgets[0])
  );
}

function inferDateFormat(widget: NormalizedWidget, page: NormalizedPage): string | undefined {
  const script = /AFDate_FormatEx\("([^"]*)"/.exec(widget.formatScript)?.[1] ?? "";
  const captions = page.findCaptions(widget, 15).map(({ text }) => text);
  // Printed captions take precedence, because only they reliably show the format's punctuation.
  return [...captions.slice(0, 3), script, widget.tooltip].map(parseDateFormat).find((format) => format !== undefined);
}

export function describeTextWidget(
  widget: NormalizedWidget,
  page: NormalizedPage,
  previousDescription: TextDescription | undefined,
): TextDescription {
  let { subject, contexts } = parseTooltip(widget);
  const isNameContext =
    /name/i.test(`${contexts[0]} ${widget.fieldName}`) || previousDescription?.kind === "given_name";
  if (NAME_PART_PATTERN.test(subject) && isNameContext) subject += " name";
  const caption = page.findCaptions(widget)[0]?.text ?? "";
  const fieldNameWords = removeDateFormat(extractFieldNameWords(widget.fieldName));
  // A tooltip may be unrelated page text. The field name is then used if it matches the caption.
  const matchesCaption =
    inferValueKind(fieldNameWords) !== null &&
    computeLabelCoverage(fieldNameWords, page.findCaptions(widget).slice(0, 1)) >= 0.5;
  if (
    subject === "" ||
    (inferWidgetKind(subject, widget) === null && matchesCaption && !SIGNATURE_PATTERN.test(subject))
  )
    subject = fieldNameWords;
  let kind = subject === "" ? null : inferWidgetKind(subject, widget);
  if (previousDescription?.kind === "area_code" && (kind === "phone" || /^number$/i.test(subject)))
    kind = "local_phone";
  if (kind === null && caption.endsWith("$") && subject !== "") kind = "money";
  // The format of a name or an address is often specified in parentheses.
  const hasFormatHint = (pattern: RegExp): boolean =>
    [caption, ...(widget.tooltip.match(/\([^()]*\)/g) ?? [])].some((text) => pattern.test(text));
  if (kind === "street" && hasFormatHint(/\bcity\b.*\b(?:zip|postal)/i)) kind = "address";
  if (kind === "full_name" && hasFormatHint(/\blast(?: name)?, first\b/i)) kind = "name_last_first";
  const description: TextDescription = { widgets: [widget], subject, contexts, kind };
  if (previousDescription && isContinuation(description, previousDescription))
    description.contexts = previousDescription.contexts;
  if (kind !== null && DATE_KINDS.includes(kind)) description.format = inferDateFormat(widget, page);
  return description;
}
