// Validates and normalises email addresses as Pydantic and the email-validator package do.
import { WHITESPACE_CHARACTERS } from "../../../python/builtins/unicode.ts";
import { compileRegex } from "../../../python/regex/regex.ts";
import { consumeSteps } from "../../../python/runtime/limits.ts";
import { countCodePoints } from "../../../python/runtime/scalars.ts";
import { checkDomain, RESERVED_DOMAIN_PATTERN } from "./domain.ts";
import {
  EmailSyntaxError,
  formatCharacter,
  formatExcess,
  rejectCharacters,
  rejectIf,
  rejectUnsafeCharacters,
  TWO_PERIODS_MESSAGE,
} from "./errors.ts";

const MAX_INPUT_LENGTH = 2048;
const MAX_ADDRESS_BYTES = 254;
const ATOM_CHARACTERS = "\\w!#$%&'*+\\-/=?^`{|}~";
const INVALID_LOCAL_PART_PATTERN = new RegExp(`[^.${ATOM_CHARACTERS}\\x80-\\u{10ffff}]`, "gu");
const INVALID_DISPLAY_NAME_PATTERN = new RegExp(`[^ ${ATOM_CHARACTERS}]`, "gu");
/** Uses Python regex syntax. */
const NAMED_ADDRESS_PATTERN = `\\s*(?:([${ATOM_CHARACTERS}]+(?:\\s+[${ATOM_CHARACTERS}]+)*)|"((?s:.)+)")?\\s*<(.+)>\\s*`;
/** Fast path for most addresses: already normalised, and too short to exceed any length limit. */
const FAST_PATH_PATTERN = /^[a-z\d_+-]+(?:\.[a-z\d_+-]+)*@(?:[a-z\d]+(?:-[a-z\d]+)*\.)+[a-z]+$/;
const MAX_FAST_PATH_LENGTH = 64;
const SURROUNDING_WHITESPACE_PATTERN = new RegExp(
  `^[${WHITESPACE_CHARACTERS}]+|(?<![${WHITESPACE_CHARACTERS}])[${WHITESPACE_CHARACTERS}]+$`,
  "gu",
);
const BEFORE_AT_OR_BRACKET_PATTERN = /^(?:"(?:\\.?|[^"\\])*"?|<\u0338|[^"@<])*/s;
const BEFORE_AT_PATTERN = /^(?:"(?:\\.?|[^"\\])*"?|[^"@])*/s;
/** The mailbox names of RFC 2142, which are case-insensitive. */
const ROLE_MAILBOX_PATTERN =
  /^(?:info|marketing|sales|support|abuse|noc|security|(?:post|host|web)master|usenet|news|www|uucp|ftp)$/i;

function splitAfterPrefix(text: string, prefixPattern: RegExp): [string, string] {
  const prefix = prefixPattern.exec(text)?.[0] ?? "";
  if (prefix.length < text.length) return [prefix, text.slice(prefix.length)];
  const homoglyph = text.includes("＠") ? '"full-width" at-sign (@)' : text.includes("﹫") && '"small commercial at"';
  throw new EmailSyntaxError(
    homoglyph
      ? `The email address has the ${homoglyph} character instead of a regular at-sign.`
      : "An email address must have an @-sign.",
  );
}

function unquoteText(text: string): string {
  const [, quotedText, trailingText] = /^"((?:\\.?|[^"\\])*)"?(.*)/s.exec(text) ?? [];
  if (trailingText)
    throw new EmailSyntaxError(
      `Extra character(s) found after close quote: ${[...trailingText].map(formatCharacter).join(", ")}`,
    );
  return quotedText?.replace(/\\(.?)/gs, "$1") ?? text;
}

/** Returns the address in `name <address>`. */
function extractBracketedAddress(name: string, bracketedText: string): string {
  const unquotedName = unquoteText(name);
  if (unquotedName === name)
    rejectCharacters(
      name,
      INVALID_DISPLAY_NAME_PATTERN,
      "The display name contains invalid characters when not quoted",
    );
  rejectUnsafeCharacters(unquotedName, true);
  rejectIf(
    !bracketedText.includes(">"),
    "An open angle bracket at the start of the email address has to be followed by a close angle bracket at the end.",
  );
  rejectIf(!bracketedText.endsWith(">"), "There can't be anything after the email address.");
  return bracketedText.slice(1).replace(/(?<!>)>+$/, "");
}

function checkLocalPart(rawLocalPart: string): string {
  const localPart = unquoteText(rawLocalPart);
  rejectIf(localPart === "", "There must be something before the @-sign.");
  if (localPart !== rawLocalPart) {
    rejectCharacters(
      localPart,
      /[^ -~\x80-\u{10ffff}]/gu,
      "The email address contains invalid characters in quotes before the @-sign",
    );
    rejectUnsafeCharacters(
      localPart,
      localPart.search(INVALID_LOCAL_PART_PATTERN) !== -1 || /^\.|\.\.|\.$/.test(localPart),
    );
    throw new EmailSyntaxError("Quoting the part before the @-sign is not allowed here.");
  }
  rejectCharacters(
    localPart,
    INVALID_LOCAL_PART_PATTERN,
    "The email address contains invalid characters before the @-sign",
  );
  rejectIf(localPart.endsWith("."), "An email address cannot have a period immediately before the @-sign.");
  rejectIf(localPart.startsWith("."), "An email address cannot start with a period.");
  rejectIf(localPart.includes(".."), TWO_PERIODS_MESSAGE);
  rejectUnsafeCharacters(localPart);
  const normalizedLocalPart = localPart.normalize("NFC");
  rejectCharacters(
    normalizedLocalPart,
    INVALID_LOCAL_PART_PATTERN,
    "After Unicode normalization: The email address contains invalid characters before the @-sign",
  );
  return ROLE_MAILBOX_PATTERN.test(localPart) ? localPart.toLowerCase() : normalizedLocalPart;
}

function checkLengths(originalAddress: string, normalizedAddress: string, asciiAddress: string): void {
  const excessBytes = Buffer.byteLength(originalAddress) - MAX_ADDRESS_BYTES;
  if (excessBytes > 0) {
    const maxCharacterBytes = Math.max(...Array.from(originalAddress, (character) => Buffer.byteLength(character)));
    const minExcessCharacters = Math.max(1, Math.floor(excessBytes / maxCharacterBytes));
    throw new EmailSyntaxError(
      `The email address is too long (${minExcessCharacters === excessBytes ? "" : `${minExcessCharacters}-`}${formatExcess(excessBytes)}).`,
    );
  }
  for (const [address, stage] of [
    [normalizedAddress, "after normalization"],
    [asciiAddress, "when the part after the @-sign is converted to IDNA ASCII"],
  ]) {
    const extraBytes = Buffer.byteLength(address) - MAX_ADDRESS_BYTES;
    rejectIf(extraBytes > 0, `The email address is too long ${stage} (${formatExcess(extraBytes, "byte")}).`);
  }
}

function checkAddress(text: string): string {
  const [prefix, suffix] = splitAfterPrefix(text, BEFORE_AT_OR_BRACKET_PATTERN);
  const hasName = suffix.startsWith("<");
  const [localPart, domainSuffix] = hasName
    ? splitAfterPrefix(
        extractBracketedAddress(prefix.replace(SURROUNDING_WHITESPACE_PATTERN, ""), suffix),
        BEFORE_AT_PATTERN,
      )
    : [prefix, suffix];
  const normalizedLocalPart = checkLocalPart(localPart);
  const { ascii, unicode } = checkDomain(domainSuffix.slice(1));
  checkLengths(localPart + domainSuffix, `${normalizedLocalPart}@${unicode}`, `${normalizedLocalPart}@${ascii}`);
  rejectIf(hasName, "A display name and angle brackets around the email address are not permitted here.");
  return `${normalizedLocalPart}@${unicode}`;
}

function splitDisplayName(text: string): RegExpExecArray | null {
  const regex = compileRegex(NAMED_ADDRESS_PATTERN, "python", 0);
  return regex.selectEngine(text, false)("fullmatch", text, 0);
}

/** Returns the normalised address and its display name, if any. Throws an EmailSyntaxError. */
export function parseEmail(text: string): { name: string | undefined; email: string } {
  if (text.length <= MAX_FAST_PATH_LENGTH && FAST_PATH_PATTERN.test(text) && !RESERVED_DOMAIN_PATTERN.test(text))
    return { name: undefined, email: text };
  rejectIf(
    text.length > 2 * MAX_INPUT_LENGTH || countCodePoints(text) > MAX_INPUT_LENGTH,
    `Length must not exceed ${MAX_INPUT_LENGTH} characters`,
  );
  consumeSteps(text.length);
  const [, unquotedName, quotedName, address = text] = (text.includes("<") && splitDisplayName(text)) || [];
  return { name: unquotedName ?? quotedName, email: checkAddress(address.replace(SURROUNDING_WHITESPACE_PATTERN, "")) };
}
