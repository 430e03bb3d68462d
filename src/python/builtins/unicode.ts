// Python's character classes and case conversions, where they differ from JavaScript's.

import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { isAscii } from "../runtime/scalars.ts";
import { DECIMAL_DIGITS } from "../runtime/unicode-tables.ts";

/** WHITESPACE_CHARACTERS, DIGIT_CHARACTERS and NUMERIC_IDEOGRAPHS are fragments of a regex character class. */
export const WHITESPACE_CHARACTERS = String.raw`\p{White_Space}\x1c-\x1f`;
/** Characters whose Unicode Numeric_Type is Decimal or Digit. JavaScript regexes do not support that property. */
const DIGIT_CHARACTERS = String.raw`${DECIMAL_DIGITS}²³¹፩-፱᧚⁰⁴-⁹₀-₉①-⑨⑴-⑼⒈-⒐⓪⓵-⓽⓿❶-❾➀-➈➊-➒\u{10a40}-\u{10a43}\u{10e60}-\u{10e68}\u{11052}-\u{1105a}\u{1f100}-\u{1f10a}`;
const NUMERIC_IDEOGRAPHS =
  "㐅㒃㠪㭍一七万三九二五亖亿什仟仨伍佰億兆兩八六十千卄卅卌叁参參叄四壱壹幺廾廿弌弍弎弐拾捌柒漆玖百肆萬貮貳贰阡陆陌陸零" +
  "\uf96b\uf973\uf978\uf9b2\uf9d1\uf9d3\uf9fd\u{20001}\u{20064}\u{200e2}\u{20121}\u{2092a}\u{20983}\u{2098c}" +
  "\u{2099c}\u{20aea}\u{20afd}\u{20b19}\u{22390}\u{22998}\u{23b1b}\u{2626d}\u{2f890}";

const NON_ASCII_DIGIT_PATTERN = new RegExp(String.raw`(?!\d)[${DECIMAL_DIGITS}]`, "gu");

function createCharacterClassPredicate(characters: string): (text: string) => boolean {
  const outsideClassPattern = new RegExp(`[^${characters}]`, "u");
  return (text) => text !== "" && !outsideClassPattern.test(text);
}

export const isSpace = createCharacterClassPredicate(WHITESPACE_CHARACTERS);
const isIdentifierContinuation = createCharacterClassPredicate(String.raw`\p{XID_Continue}`);

/** The predicates of str, by name. */
export const STR_PREDICATES: Record<string, (text: string) => boolean> = {
  isalnum: createCharacterClassPredicate(String.raw`\p{L}\p{N}`),
  isalpha: createCharacterClassPredicate(String.raw`\p{L}`),
  isascii: isAscii,
  isdecimal: createCharacterClassPredicate(DECIMAL_DIGITS),
  isdigit: createCharacterClassPredicate(DIGIT_CHARACTERS),
  isidentifier: (text) =>
    /^[\p{XID_Start}_]/u.test(text) && isIdentifierContinuation(text) && !/[\p{Join_Control}\u30fb\uff65]/u.test(text),
  islower: (text) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text),
  isnumeric: createCharacterClassPredicate(String.raw`\p{N}${NUMERIC_IDEOGRAPHS}`),
  isprintable: (text) => !/(?! )[\p{C}\p{Z}]/u.test(text),
  isspace: isSpace,
  istitle: (text) =>
    /\p{Cased}/u.test(text) && !/\p{Cased}[\p{Uppercase}\p{Lt}]|(?<!\p{Cased})\p{Lowercase}/u.test(text),
  isupper: (text) => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text),
};

/** Unicode assigns decimal digits in contiguous runs of ten, starting at zero. */
function getDigitValue(digit: string): number {
  const code = digit.codePointAt(0) as number;
  consumeSteps(8);
  let runStart = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(runStart - 1))) runStart--;
  return (code - runStart) % 10;
}

/** Converts non-ASCII digits and whitespace to ASCII, as int() and float() do before parsing. */
export function toAsciiNumerals(text: string): string {
  if (isAscii(text)) return text;
  return text
    .replace(/\p{White_Space}/gu, " ")
    .replace(NON_ASCII_DIGIT_PATTERN, (digit) => String(getDigitValue(digit)));
}

function toTitleCase(character: string): string {
  if (character < "ß") return character.toUpperCase();
  const digraph = ["Ǆǅǆ", "Ǉǈǉ", "Ǌǋǌ", "Ǳǲǳ"].find((forms) => forms.includes(character));
  if (digraph !== undefined) return digraph[1];
  if (/[ა-ჿ]/.test(character)) return character;
  const upper = character.toUpperCase();
  if (/[ßևﬀ-\ufb17]/.test(character)) return upper[0] + upper.slice(1).toLowerCase();
  if (/[ᾀ-ῼ]/.test(character) && upper.endsWith("Ι")) throw new Unsupported("the title case of an iota subscript");
  return upper;
}

/**
 * Replaces each cased character. `convert` also receives the lowercase form, which for sigma depends on the adjacent
 * characters.
 */
function mapCasedCharacters(
  text: string,
  convert: (character: string, lower: string, index: number) => string,
): string {
  consumeSteps(text.length);
  // U+0130 (dotted I) is the only letter with a longer lowercase form, which would shift the indices.
  const lowercaseText = text.includes("Σ") ? text.replaceAll("İ", "I").toLowerCase() : "";
  return text.replace(/\p{Cased}/gu, (character, index: number) =>
    convert(character, character === "Σ" ? lowercaseText[index] : character.toLowerCase(), index),
  );
}

const AFTER_CASED_PATTERN = /(?<=\p{Cased})/uy;

function foldCase(character: string): string {
  if (character === "ı") return character;
  if (/\p{Script=Cherokee}/u.test(character)) return character.toUpperCase();
  return character.toLowerCase().toUpperCase().toLowerCase();
}

/** The methods of str that change case, by name. */
export const CASE_CONVERSIONS: Record<string, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  casefold: (text) => (isAscii(text) ? text.toLowerCase() : mapCasedCharacters(text, foldCase)),
  capitalize: (text) =>
    mapCasedCharacters(text, (character, lower, index) => (index === 0 ? toTitleCase(character) : lower)),
  swapcase: (text) =>
    mapCasedCharacters(text, (character, lower) => {
      if (/\p{Uppercase}/u.test(character)) return lower;
      return /\p{Lowercase}/u.test(character) ? character.toUpperCase() : character;
    }),
  title: (text) =>
    mapCasedCharacters(text, (character, lower, index) => {
      AFTER_CASED_PATTERN.lastIndex = index;
      return AFTER_CASED_PATTERN.test(text) ? lower : toTitleCase(character);
    }),
};
