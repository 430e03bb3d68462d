// Parses tooltips and field names. Tooltips are written for screen readers, from the outermost heading to the widget's
// caption.
import { isDateFormat } from "../imported/patterns.ts";
import { normalizeText } from "./normalized-page.ts";

const MAX_TOOLTIP_LENGTH = 2000;
const MAX_NAME_LENGTH = 140;
/** Matches the default names that authoring tools generate. */
const PLACEHOLDER_PATTERN =
  /^(?:undefined|null|(?:text|check|radio|combo|list|date ?time|numeric|decimal|drop ?down)(?: ?(?:box|field|button|list))*|date ?field|group|field|button|choice|toggle|fill|row|cell|untitled|off|on)?[\s\d_]*$/i;
const CLAUSE_END_PATTERN =
  /(?<!\b(?:[Nn]o|Apt|Ste|Exp|St|Dr|Mrs?|Ms|etc|vs?|[A-Za-z]\.[A-Za-z]))(?!(?<=(?:Numbers?|and|or) \d+)\.,? +[a-z])\.,? +|(?<=\?):? +|[:;!] +/;
const NUMBERING_PATTERN = /^(?:(?:item|line|question|box)(?: number)? )?(?:\d+ ?[a-z]?|[a-z]|ay|[ivx]+)$|^page \d/i;
const LEADING_NUMBER_PATTERN = /^(?:\d+[a-z]?[.)] ?|\d{3,} |\d+[a-z]? (?=[A-Z]))/;
const INSTRUCTION_PATTERN =
  /^(?:if (?:any|applicable|known)$|optional$|required$|see |please (?:print|note|see)|do not |(?:check|select|mark|choose|tick) (?:only )?(?:one|all)\b|(?:enter|use) (?:the |a )?(?:date )?(?:as |in )?(?:\d|two|four)[ -]digit|enter date\b(?! of)|this is a |form approved|(?:begin|end) .* section$|[mdy/ -]+$)/i;
const NAME_PART_BY_INITIAL: Record<string, string> = { f: "first", m: "middle", l: "last" };
const SPACED_ACRONYM_PATTERN = /\b[A-Z](?:[ /]+[A-Z]\b){2,}/g;
const DATE_FORMAT_PATTERN = /\b(?:m{1,4}|d{1,2}|y{2,4})(?:[ ,./-]{0,2}(?:m{1,4}|d{1,2}|y{2,4})){1,2}\b/gi;

function removeParentheticals(text: string): string {
  const strippedText = text.replace(/ ?\([^()]*\)/g, "");
  return strippedText === text ? text.replace(/ ?\(.*|\)/g, "") : removeParentheticals(strippedText);
}

function normalizeTooltip(tooltip: string): string {
  return normalizeText(tooltip.slice(0, MAX_TOOLTIP_LENGTH)).replace(SPACED_ACRONYM_PATTERN, (letters) =>
    letters.replaceAll(" ", ""),
  );
}

/** Splits a tooltip into clauses, without numbering, parentheticals or formatting instructions. */
export function splitClauses(tooltip: string): string[] {
  // Acrobat numbers a repeated caption with _2, and a table's cells with Row1.
  const text = normalizeTooltip(tooltip)
    .replace(/_\d+$| Instructions: .*/, "")
    .replace(/[_ ]?Row_?(\d+)$/, " row $1")
    .replaceAll("_", " ")
    .replace(/^\(([^()]*)\)$/, "$1");
  return removeParentheticals(text)
    .split(CLAUSE_END_PATTERN)
    .map((clause) => clause.replace(/^[ ,*-]+|[ .,:*-]+$/g, "").replace(LEADING_NUMBER_PATTERN, ""))
    .filter(
      (clause) =>
        !PLACEHOLDER_PATTERN.test(clause) && !NUMBERING_PATTERN.test(clause) && !INSTRUCTION_PATTERN.test(clause),
    );
}

/**
 * Returns the words of the last component of `fieldName`, without identifier prefixes and suffixes, or "" if it has
 * none.
 */
export function extractFieldNameWords(fieldName: string): string {
  const lastComponent =
    normalizeText(fieldName)
      .split(/\.(?! )/)
      .findLast((component) => !/^\d*$/.test(component)) ?? "";
  const spacedName = lastComponent
    .slice(0, MAX_NAME_LENGTH)
    .replace(/\[\d+\]|_af_\w+|_es_:.*|_+\d+$/g, "")
    .replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Z][a-z])|[_#:]/g, " ")
    .replace(/(?<=date|name|place)of\b/gi, " of")
    .replace(/\b([fml]) ?name\b/gi, (_, letter) => `${NAME_PART_BY_INITIAL[letter.toLowerCase()]} name`);
  const words = removeParentheticals(spacedName)
    .replace(/^(?:(?:\w{0,3}\d\w*|pt|part|line|item|sec|txt|tf|fld|chk|cb|rb|[a-z]) +)+/i, "")
    .replace(/ +/g, " ")
    .trim();
  return PLACEHOLDER_PATTERN.test(words) || !/\p{L}{3}/u.test(words) ? "" : words;
}

/** Converts `clause` to a field name that is valid in a profile line. */
export function toFieldName(clause: string): string {
  const caseNormalizedName = /[a-z]/.test(clause) || clause.length < 12 ? clause : clause.toLowerCase();
  const truncatedName =
    caseNormalizedName.length <= MAX_NAME_LENGTH
      ? caseNormalizedName
      : caseNormalizedName.slice(0, MAX_NAME_LENGTH).replace(/,? \S*$/, "...");
  const name = truncatedName
    .replace(/[:;]+(?= |$)/g, ",")
    .replace(/[ ,]+$/, "")
    .trim();
  return normalizeText(name.charAt(0).toUpperCase() + name.slice(1));
}

/**
 * Returns the date format that `text` specifies, as in "(dd/mm/yyyy)" or "2-digit month, 2-digit day and 4-digit year".
 */
export function parseDateFormat(text: string): string | undefined {
  const candidateFormats = normalizeTooltip(text)
    .match(DATE_FORMAT_PATTERN)
    ?.map((match) => match.toUpperCase().replace(/Y{3,}/, "YYYY"));
  const format = candidateFormats?.find(
    (match) => isDateFormat(match) && /M/.test(match) && /[DY]/.test(match) && match.length > 2,
  );
  if (format) return format;
  const units = [...text.matchAll(/\b(month|day|year)\b/gi)].map(([unit]) => unit[0].toUpperCase()).join("");
  return { MDY: "MM/DD/YYYY", DMY: "DD/MM/YYYY", YMD: "YYYY-MM-DD", MY: "MM/YYYY" }[units];
}

/** Removes date formats from `text`, so that no fragment of one remains in a field name. */
export function removeDateFormat(text: string): string {
  return text.replace(DATE_FORMAT_PATTERN, (match) => (parseDateFormat(match) ? "" : match)).trim();
}
