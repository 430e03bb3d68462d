// Character sets, with the semantics of each dialect.
import { WHITESPACE_CHARACTERS } from "../builtins/unicode.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { DECIMAL_DIGITS } from "../runtime/unicode-tables.ts";
import { type Dialect, Flag, type RegexNode } from "./tree.ts";

/** `members` is the body of a JavaScript character class, without the brackets. */
export interface CharacterSet {
  members: string;
  isNegated: boolean;
  isAscii: boolean;
}

/** The decimal digits added in Unicode 16, the version that Rust's regex crate uses. */
const UNICODE_16_DIGITS = String.raw`\u{10d40}-\u{10d49}\u{116d0}-\u{116e3}\u{11bf0}-\u{11bf9}\u{16130}-\u{16139}\u{16d70}-\u{16d79}\u{1ccf0}-\u{1ccf9}\u{1e5f1}-\u{1e5fa}`;
const ASCII_CLASSES: Record<string, string> = { d: "0-9", w: "0-9A-Za-z_", s: "\\t-\\r " };
const UNICODE_CLASSES: Record<Dialect, Record<string, string>> = {
  python: { d: DECIMAL_DIGITS, w: "\\p{L}\\p{N}_", s: WHITESPACE_CHARACTERS },
  rust: {
    d: DECIMAL_DIGITS + UNICODE_16_DIGITS,
    w: "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}",
    s: "\\p{White_Space}",
  },
};

const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: "0-9A-Za-z",
    alpha: "A-Za-z",
    ascii: "\\x00-\\x7f",
    blank: "\\t ",
    cntrl: "\\x00-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-\\/:-@\\[-`\\{-~",
    space: ASCII_CLASSES.s,
    upper: "A-Z",
    word: ASCII_CLASSES.w,
    xdigit: "0-9A-Fa-f",
  }),
);

/** Creates the set for a shorthand class such as `\d` or `\W`. */
export function createShorthandSet(letter: string, dialect: Dialect, flags: number): CharacterSet {
  const [name, isAscii] = [letter.toLowerCase(), (flags & Flag.ascii) !== 0];
  return { members: (isAscii ? ASCII_CLASSES : UNICODE_CLASSES[dialect])[name], isNegated: name !== letter, isAscii };
}

export function createPosixSet(name: string, isNegated: boolean): CharacterSet | undefined {
  const members = POSIX_CLASSES.get(name);
  return members === undefined ? undefined : { members, isNegated, isAscii: true };
}

/** Creates the set for Rust's `\p{name}`. */
export function createPropertySet(name: string, isNegated: boolean): CharacterSet {
  for (const members of /^\w+$/.test(name) ? [`\\p{${name}}`, `\\p{Script=${name}}`] : []) {
    try {
      return { members: new RegExp(members, "u").source, isNegated, isAscii: false };
    } catch {
      // JavaScript requires the `Script=` prefix for a script name, so the next candidate is tried.
    }
  }
  throw new Unsupported(`the Unicode class ${name} in a pattern`);
}

function escapeCodePoint(code: number): string {
  return `\\u{${code.toString(16)}}`;
}

const MAX_CASED_CODE_POINT = 0x1e943;
const TURKISH_I_CODE_POINTS = [0x130, 0x131];
const NON_ASCII_CASE_VARIANTS: Record<string, number[]> = { i: TURKISH_I_CODE_POINTS, k: [0x212a], s: [0x17f] };
const ASCII_CASE_GROUPS = [..."abcdefghijklmnopqrstuvwxyz"].map((letter, index) => [
  0x41 + index,
  0x61 + index,
  ...(NON_ASCII_CASE_VARIANTS[letter] ?? []),
]);
let unicodeCaseGroups: number[][] | undefined;

/** Returns the groups of code points that differ only in case. */
function computeUnicodeCaseGroups(): number[][] {
  const codesByLowercase = new Map<string, number[]>();
  for (let code = 0; code <= MAX_CASED_CODE_POINT; code++) {
    const character = String.fromCodePoint(code);
    if (!/\p{Changes_When_Casemapped}/u.test(character)) continue;
    const upper = character.toUpperCase();
    const key = TURKISH_I_CODE_POINTS.includes(code)
      ? "i"
      : (upper.length === character.length ? upper : character).toLowerCase();
    codesByLowercase.set(key, [...(codesByLowercase.get(key) ?? []), code]);
  }
  return [...codesByLowercase.values()];
}

function findCaseVariants(low: number, high: number, dialect: Dialect, flags: number): number[] {
  const isInRange = (code: number): boolean => code >= low && code <= high;
  const isFoldable = (code: number): boolean =>
    flags & Flag.ascii ? code < 0x80 : dialect === "python" || !TURKISH_I_CODE_POINTS.includes(code);
  if (high >= 0x80) unicodeCaseGroups ??= computeUnicodeCaseGroups();
  const caseGroups = (high >= 0x80 && unicodeCaseGroups) || ASCII_CASE_GROUPS;
  consumeSteps(caseGroups.length);
  return caseGroups
    .filter((codes) => codes.some((code) => isInRange(code) && isFoldable(code)))
    .flatMap((codes) => codes.filter((code) => isFoldable(code) && !isInRange(code)));
}

export function createRangeSet(low: number, high: number, dialect: Dialect, flags: number): CharacterSet {
  const caseVariants = flags & Flag.ignoreCase ? findCaseVariants(low, high, dialect, flags) : [];
  const range = low === high ? escapeCodePoint(low) : `${escapeCodePoint(low)}-${escapeCodePoint(high)}`;
  return {
    members: range + caseVariants.map(escapeCodePoint).join(""),
    isNegated: false,
    isAscii: Math.max(high, ...caseVariants) < 0x80,
  };
}

/** Creates a node that matches one character in any of `sets`, or in none of them if `isNegated`. */
export function createCharacterNode(sets: readonly CharacterSet[], isNegated: boolean = false): RegexNode {
  const includedMembers = sets.map((set) => (set.isNegated ? "" : set.members)).join("");
  const complements = sets.filter((set) => set.isNegated).map((set) => `[${set.members}]`);
  const isAscii = !isNegated && sets.every((set) => set.isAscii && !set.isNegated);
  if (complements.length === 0)
    return { kind: "character", source: `[${isNegated ? "^" : ""}${includedMembers}]`, isAscii };
  // Uses lookaheads, because overlapping alternatives would add backtracking paths.
  const complementSource = `${complements.map((set) => `(?=${set})`).join("")}[^${includedMembers}]`;
  return { kind: "character", source: isNegated ? complementSource : `(?!${complementSource})[^]`, isAscii };
}

/** Creates the assertion node for `\b`, `\B`, or Rust's `\<` and `\>`. */
export function createBoundaryNode(letter: string, dialect: Dialect, flags: number): RegexNode {
  const wordClass = `[${createShorthandSet("w", dialect, flags).members}]`;
  const [wordStart, wordEnd] = [`(?<!${wordClass})(?=${wordClass})`, `(?<=${wordClass})(?!${wordClass})`];
  const sources: Record<string, string> = {
    "<": wordStart,
    ">": wordEnd,
    b: `(?:${wordStart}|${wordEnd})`,
    // Python's `\B` does not match in an empty string.
    B: `(?!${wordStart}|${wordEnd}${dialect === "python" ? "|^$" : ""})`,
  };
  return { kind: "assertion", source: sources[letter] };
}
