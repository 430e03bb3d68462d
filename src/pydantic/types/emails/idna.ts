// IDNA 2008 labels (RFC 5891 to 5893), with the error messages of Python's idna package.
import punycode from "punycode/punycode.js";
import { consumeSteps } from "../../../python/runtime/limits.ts";
import { formatStringRepr } from "../../../python/runtime/repr.ts";
import { isAscii } from "../../../python/runtime/scalars.ts";
import { convertToUnicode, satisfiesBidiRule } from "../uts46.ts";
import { formatCodePoint } from "./errors.ts";

export class IdnaError {
  constructor(readonly message: string) {}
}

export const MAX_LABEL_LENGTH = 63;
const MAX_INPUT_LENGTH = 1024;
const MAX_UNICODE_LABEL_LENGTH = 254;
const ACE_PREFIX = "xn--";
const HEBREW_ALEF = "\u05d0";

/** The code point exceptions and categories of RFC 5892, section 2. */
const VALID_EXCEPTION_PATTERN = /[-ßς\u06fd\u06fe\u0f0b\u3007]/;
const INVALID_EXCEPTION_PATTERN = /[\u0640\u07fa\u3031-\u3035\u303b]|\u302e|\u302f/;
const LETTER_OR_DIGIT_PATTERN = /(?!\p{Changes_When_NFKC_Casefolded})[\p{Ll}\p{Lu}\p{Lo}\p{Lm}\p{Nd}\p{Mn}\p{Mc}]/u;
const IGNORABLE_BLOCK_OR_JAMO_PATTERN = /[\u20d0-\u20ff\u{1d100}-\u{1d24f}\u1100-\u11ff\ua960-\ua97f\ud7b0-\ud7ff]/u;
const JOINER_PATTERN = /\p{Join_Control}/u;
/** RFC 5892, appendix A.3 to A.9: a character, and a sticky pattern that matches where it is allowed. */
const CONTEXT_RULES: readonly [character: RegExp, context: RegExp][] = [
  [/\u00b7/, /(?<=l).l/uy],
  [/\u0375/, /.\p{Script=Greek}/uy],
  [/[\u05f3\u05f4]/, /(?<=\p{Script=Hebrew})/uy],
  [/\u30fb/, /(?<=^(?=.*[\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Han}]).*)/suy],
  [/[\u0660-\u0669]/, /(?<=^(?!.*[\u06f0-\u06f9]).*)/suy],
  [/[\u06f0-\u06f9]/, /(?<=^(?!.*[\u0660-\u0669]).*)/suy],
];

function throwIf(isInvalid: boolean, message: string): void {
  if (isInvalid) throw new IdnaError(message);
}

/** Applies the UTS #46 mapping. It maps one character at a time, because tr46 would also decode Punycode labels. */
export function remapDomain(domain: string): string {
  const characters = [...domain];
  throwIf(characters.length > MAX_INPUT_LENGTH, "Domain too long");
  if (isAscii(domain)) return domain.toLowerCase();
  const mappedCharacters = characters.map((character, index) => {
    // The prefix keeps a combining mark from starting the label.
    const { domain: result, error } = convertToUnicode(`0${character}`);
    if (!error) return result.slice(1);
    throw new IdnaError(
      `Codepoint ${formatCodePoint(character)} not allowed at position ${index + 1} in ${formatStringRepr(domain)}`,
    );
  });
  return mappedCharacters.join("").normalize("NFC");
}

function checkCodePoint(label: string, characters: readonly string[], index: number): void {
  const character = characters[index];
  const contextPattern = CONTEXT_RULES.find(([pattern]) => pattern.test(character))?.[1];
  const describeContextError = (): string =>
    `${formatCodePoint(character)} not allowed at position ${index + 1} in ${formatStringRepr(label)}`;
  if (contextPattern) {
    contextPattern.lastIndex = characters.slice(0, index).join("").length;
    if (!contextPattern.test(label)) throw new IdnaError(`Codepoint ${describeContextError()}`);
  } else if (JOINER_PATTERN.test(character)) {
    if (convertToUnicode(label, { checkJoiners: true }).error) throw new IdnaError(`Joiner ${describeContextError()}`);
  } else if (!isProtocolValid(character)) {
    throw new IdnaError(
      `Codepoint ${formatCodePoint(character)} at position ${index + 1} of ${formatStringRepr(label)} not allowed`,
    );
  }
}

function isProtocolValid(character: string): boolean {
  if (VALID_EXCEPTION_PATTERN.test(character)) return true;
  return (
    LETTER_OR_DIGIT_PATTERN.test(character) &&
    !INVALID_EXCEPTION_PATTERN.test(character) &&
    !IGNORABLE_BLOCK_OR_JAMO_PATTERN.test(character)
  );
}

/** tr46 reports only that the bidi rule fails, so this finds the failing condition by testing parts of `label`. */
function describeBidiError(label: string): string {
  const isValid = (text: string): boolean => satisfiesBidiRule(`${text}.${HEBREW_ALEF}`);
  const characters = [...label];
  consumeSteps(characters.length ** 2);
  const letter = ["a", HEBREW_ALEF].find((candidate) => isValid(characters[0] + candidate));
  if (letter === undefined)
    return `First codepoint in label ${formatStringRepr(label)} must be directionality L, R or AL`;
  const index = characters.findIndex((_, end) => !isValid(characters.slice(0, end + 1).join("") + letter));
  if (index === -1) return "Label ends with illegal codepoint directionality";
  if (isValid(letter + characters[index] + letter)) return "Can not mix numeral types in a right-to-left label";
  return `Invalid direction for codepoint at position ${index + 1} in a ${letter === "a" ? "left-to-right" : "right-to-left"} label`;
}

function checkLabel(label: string): void {
  const characters = [...label];
  throwIf(characters.length > MAX_UNICODE_LABEL_LENGTH, "Label too long");
  throwIf(label !== label.normalize("NFC"), "Label must be in Normalization Form C");
  throwIf(/^..--/su.test(label), "Label has disallowed hyphens in 3rd and 4th position");
  throwIf(/^-|-$/.test(label), "Label must not start or end with a hyphen");
  throwIf(/^\p{M}/u.test(label), "Label begins with an illegal combining character");
  for (const index of characters.keys()) checkCodePoint(label, characters, index);
  if (!isAscii(label) && !satisfiesBidiRule(label)) throw new IdnaError(describeBidiError(label));
}

function decodePunycode(encodedLabel: string): string {
  try {
    return punycode.decode(encodedLabel);
  } catch {
    throw new IdnaError("Invalid A-label");
  }
}

/** Validates a lowercase ASCII label, and returns its Unicode form. */
function decodeLabel(label: string): string {
  let decodedLabel = label;
  if (label.startsWith(ACE_PREFIX)) {
    const encodedLabel = label.slice(ACE_PREFIX.length);
    decodedLabel = decodePunycode(encodedLabel.lastIndexOf("-") === 0 ? encodedLabel.slice(1) : encodedLabel);
    throwIf(
      punycode.encode(decodedLabel) !== encodedLabel,
      "A-label is not the canonical Punycode encoding of its U-label",
    );
  }
  checkLabel(decodedLabel);
  return decodedLabel;
}

function encodeLabel(label: string): string {
  if (isAscii(label)) decodeLabel(label);
  else checkLabel(label);
  const encodedLabel = isAscii(label) ? label : ACE_PREFIX + punycode.encode(label);
  throwIf(encodedLabel.length > MAX_LABEL_LENGTH, "Label too long");
  return encodedLabel;
}

/** Validates each label of a remapped domain, and returns its ASCII form. */
export function encodeDomain(domain: string): string {
  return domain.split(".").map(encodeLabel).join(".");
}

/** Validates an ASCII domain, and returns its Unicode form. */
export function decodeDomain(ascii: string): string {
  if (!ascii.includes(ACE_PREFIX)) return ascii;
  const labels = ascii.split(".").map(decodeLabel);
  const domain = labels.join(".");
  if (satisfiesBidiRule(domain)) return domain;
  // One right-to-left label makes the rule apply to all the others.
  throw new IdnaError(
    describeBidiError(labels.find((label) => !satisfiesBidiRule(`${label}.${HEBREW_ALEF}`)) as string),
  );
}
