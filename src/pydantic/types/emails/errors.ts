// The email-validator package's error messages for invalid characters and periods.
import { formatStringRepr } from "../../../python/runtime/repr.ts";
import { POST_UNICODE_15_CHARACTERS } from "../../../python/runtime/unicode-tables.ts";

/** Thrown with the reason that follows "value is not a valid email address". */
export class EmailSyntaxError {
  constructor(readonly reason: string) {}
}

/** JavaScript has no Unicode name table, so any other invisible character is formatted as its code point. */
const UNICODE_NAMES: Record<string, string> = {
  " ": "SPACE",
  "\xa0": "NO-BREAK SPACE",
  "\xad": "SOFT HYPHEN",
  "\u0301": "COMBINING ACUTE ACCENT",
  "\u2009": "THIN SPACE",
  "\u200b": "ZERO WIDTH SPACE",
  "\u200c": "ZERO WIDTH NON-JOINER",
  "\u200d": "ZERO WIDTH JOINER",
  "\u2028": "LINE SEPARATOR",
  "\u202f": "NARROW NO-BREAK SPACE",
  "\u3000": "IDEOGRAPHIC SPACE",
  "\ufeff": "ZERO WIDTH NO-BREAK SPACE",
};

const UNSAFE_CHARACTER_PATTERN = new RegExp(String.raw`^\p{M}|[\p{Z}\p{C}${POST_UNICODE_15_CHARACTERS}]`, "gu");
const UNSAFE_NON_SPACE_PATTERN = new RegExp(String.raw`(?!\p{Zs})(?:${UNSAFE_CHARACTER_PATTERN.source})`, "gu");
const VISIBLE_CHARACTER_PATTERN = new RegExp(
  String.raw`(?![${POST_UNICODE_15_CHARACTERS}])[\p{L}\p{N}\p{P}\p{S}]`,
  "u",
);

export function formatCodePoint(character: string, digitCount: number = 4): string {
  return `U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(digitCount, "0")}`;
}

export function formatCharacter(character: string): string {
  if (character === "\\") return '"\\"';
  if (VISIBLE_CHARACTER_PATTERN.test(character)) return formatStringRepr(character);
  return UNICODE_NAMES[character] ?? formatCodePoint(character, character.length * 4);
}

/** `forbiddenPattern` must have the g and u flags. */
export function rejectCharacters(text: string, forbiddenPattern: RegExp, message: string): void {
  const matches = text.match(forbiddenPattern);
  if (matches)
    throw new EmailSyntaxError(`${message}: ${[...new Set(matches)].map(formatCharacter).sort().join(", ")}.`);
}

export function rejectUnsafeCharacters(text: string, allowsSpaces: boolean = false): void {
  const matches = text.match(allowsSpaces ? UNSAFE_NON_SPACE_PATTERN : UNSAFE_CHARACTER_PATTERN);
  if (matches)
    throw new EmailSyntaxError(
      `The email address contains unsafe characters: ${[...new Set(matches)].sort().map(formatCharacter).join(", ")}.`,
    );
}

export function rejectIf(isInvalid: boolean, reason: string): void {
  if (isInvalid) throw new EmailSyntaxError(reason);
}

export const TWO_PERIODS_MESSAGE = "An email address cannot have two periods in a row.";

export function formatExcess(excessCount: number, unit: string = "character"): string {
  return `${excessCount} ${unit}${excessCount > 1 ? "s" : ""} too many`;
}
