// Scans the parts of a pattern that represent characters: escapes and bracketed classes.

import { Unsupported } from "../runtime/exceptions.ts";
import { countCodePoints } from "../runtime/scalars.ts";
import {
  type CharacterSet,
  createCharacterNode,
  createPosixSet,
  createPropertySet,
  createRangeSet,
  createShorthandSet,
} from "./characters.ts";
import { type Dialect, Flag, PatternError, type RegexNode } from "./tree.ts";

export const CONTROL_ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const HEX_DIGIT_PATTERNS: Record<string, RegExp> = { x: /[\da-f]{0,2}/iy, u: /[\da-f]{0,4}/iy, U: /[\da-f]{0,8}/iy };
const HEX_DIGIT_COUNTS: Record<string, number> = { x: 2, u: 4, U: 8 };

export class PatternScanner {
  protected offset = 0;
  protected readonly isRust: boolean;

  constructor(
    protected readonly text: string,
    protected readonly dialect: Dialect,
    protected flags: number,
  ) {
    this.isRust = dialect === "rust";
  }

  protected get isAtEnd(): boolean {
    return this.offset >= this.text.length;
  }

  protected readCharacter(): string {
    const character = this.isAtEnd ? "" : String.fromCodePoint(this.text.codePointAt(this.offset) as number);
    this.offset += character.length;
    return character;
  }

  protected consumeText(expected: string): boolean {
    const isMatch = this.text.startsWith(expected, this.offset);
    if (isMatch) this.offset += expected.length;
    return isMatch;
  }

  protected consumePattern(stickyPattern: RegExp): RegExpExecArray | null {
    stickyPattern.lastIndex = this.offset;
    const match = stickyPattern.exec(this.text);
    if (match) this.offset += match[0].length;
    return match;
  }

  protected createPatternError(message: string, offset: number): PatternError {
    return new PatternError(message, countCodePoints(this.text.slice(0, offset)));
  }

  protected skipWhitespaceAndComments(): void {
    if (this.flags & Flag.verbose)
      this.consumePattern(this.isRust ? /(?:\p{White_Space}|#[^\n]*)*/uy : /(?:[\t-\r ]|#[^\n]*)*/y);
  }

  protected toCharacterSet(item: number | CharacterSet): CharacterSet {
    return typeof item === "number" ? createRangeSet(item, item, this.dialect, this.flags) : item;
  }

  /** Returns `set`, or throws under the ignore-case flag, because Rust also folds the case of named classes. */
  private validateNamedClass(set: CharacterSet): CharacterSet {
    if (this.flags & Flag.ignoreCase) throw new Unsupported("a named class in a pattern that ignores case");
    return set;
  }

  private parseHexEscape(letter: string, start: number): number {
    const bracedDigits = this.isRust ? this.consumePattern(/\{([\da-f]+)\}/iy)?.[1] : undefined;
    const digits = bracedDigits ?? this.consumePattern(HEX_DIGIT_PATTERNS[letter])?.[0] ?? "";
    if (!bracedDigits && digits.length < HEX_DIGIT_COUNTS[letter])
      throw this.createPatternError(`incomplete escape \\${letter}${digits}`, start);
    const code = Number.parseInt(digits, 16);
    if (code > 0x10ffff || (this.isRust && code >= 0xd800 && code <= 0xdfff))
      throw this.createPatternError(`bad escape \\${letter}${digits}`, start);
    return code;
  }

  /** Parses the text after a backslash, and returns a code point or a character set. */
  protected parseEscape(): number | CharacterSet {
    const start = this.offset - 1;
    const octalDigits = this.isRust ? undefined : this.consumePattern(/[0-7]{1,3}/y)?.[0];
    if (octalDigits !== undefined) {
      if (Number.parseInt(octalDigits, 8) <= 0xff) return Number.parseInt(octalDigits, 8);
      throw this.createPatternError(`octal escape value \\${octalDigits} outside of range 0-0o377`, start);
    }
    const letter = this.readCharacter();
    if (letter === "") throw this.createPatternError("bad escape (end of pattern)", start);
    if ("dDwWsS".includes(letter)) return createShorthandSet(letter, this.dialect, this.flags);
    if (letter in HEX_DIGIT_PATTERNS) return this.parseHexEscape(letter, start);
    if (letter in CONTROL_ESCAPES && !(this.isRust && letter === "b")) return CONTROL_ESCAPES[letter];
    if (this.isRust && "pP".includes(letter))
      return this.validateNamedClass(
        createPropertySet(this.consumePattern(/\{([^}]*)\}/y)?.[1] ?? this.readCharacter(), letter === "P"),
      );
    if (!this.isRust && letter === "N") throw new Unsupported("a named character in a pattern");
    if (/[\da-z]/i.test(letter) || (this.isRust && /[<>\x80-\uffff]/.test(letter)))
      throw this.createPatternError(`bad escape \\${letter}`, start);
    return letter.codePointAt(0) as number;
  }

  private parseClassItem(): number | CharacterSet {
    return this.consumeText("\\") ? this.parseEscape() : (this.readCharacter().codePointAt(0) as number);
  }

  private parseClassRange(): CharacterSet {
    const start = this.offset;
    const low = this.parseClassItem();
    if (!this.consumePattern(this.isRust ? /-(?=[^\]-])/y : /-(?=[^\]])/y)) return this.toCharacterSet(low);
    const high = this.parseClassItem();
    if (typeof low === "number" && typeof high === "number" && low <= high)
      return createRangeSet(low, high, this.dialect, this.flags);
    throw this.createPatternError(`bad character range ${this.text.slice(start, this.offset)}`, start);
  }

  /** Parses the text after an opening bracket inside a class, which in Rust begins a nested class. */
  private parseNestedClass(): CharacterSet[] {
    const start = this.offset;
    const posixMatch = this.consumePattern(/:(\^?)(\w+):\]/y);
    const set = posixMatch && createPosixSet(posixMatch[2], posixMatch[1] !== "");
    if (set) return [this.validateNamedClass(set)];
    this.offset = start;
    const isNegated = this.consumeText("^");
    const sets = this.parseClassSets(start);
    if (isNegated) throw new Unsupported("a negated nested character class in a pattern");
    return sets;
  }

  private parseClassSets(start: number): CharacterSet[] {
    const sets: CharacterSet[] = [];
    let hasOperator = false;
    // Rust treats leading hyphens, or a leading closing bracket, as literals that never start a range.
    for (const character of (this.isRust && this.consumePattern(/-+|\]/y)?.[0]) || "")
      sets.push(this.toCharacterSet(character.charCodeAt(0)));
    while (sets.length === 0 || !this.consumeText("]")) {
      if (this.isAtEnd) throw this.createPatternError("unterminated character set", start);
      if (this.isRust && this.consumePattern(/&&|--|~~/y)) {
        hasOperator = true;
        sets.push(this.toCharacterSet(0));
      } else if (this.isRust && this.consumeText("[")) sets.push(...this.parseNestedClass());
      else sets.push(this.parseClassRange());
    }
    if (hasOperator) throw new Unsupported("a set operation on character classes in a pattern");
    if (this.isRust && this.flags & Flag.verbose && /(?<!\\)[\s#]/.test(this.text.slice(start, this.offset)))
      throw new Unsupported("whitespace or a comment inside a character class in a verbose pattern");
    return sets;
  }

  /** Parses a character class, starting after its opening bracket. */
  protected parseCharacterClass(): RegexNode {
    const start = this.offset - 1;
    const isNegated = this.consumeText("^");
    return createCharacterNode(this.parseClassSets(start), isNegated);
  }
}
