// Parses the patterns of Python's re and of Rust's regex crate.
import { LimitExceeded, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { formatStringRepr } from "../runtime/repr.ts";
import { createBoundaryNode, createCharacterNode } from "./characters.ts";
import { PatternScanner } from "./scanner.ts";
import {
  collectMandatoryGroups,
  computeWidthRange,
  type Dialect,
  Flag,
  hasMatchingNode,
  PatternError,
  type RegexNode,
  type RegexTree,
} from "./tree.ts";

const MAX_PATTERN_LENGTH = 10_000;
const MAX_NESTING_DEPTH = 40;
const MAX_REPEAT_COUNT = 1_000_000;
const FLAGS_BY_LETTER: Record<string, number> = {
  i: Flag.ignoreCase,
  m: Flag.multiline,
  s: Flag.dotAll,
  x: Flag.verbose,
  a: Flag.ascii,
  u: Flag.unicode,
};

function parseFlagLetters(letters: string): number {
  return [...letters].reduce((flags, letter) => flags | FLAGS_BY_LETTER[letter], 0);
}

class PatternParser extends PatternScanner {
  private groupCount = 0;
  private readonly groupNames = new Map<string, number>();
  private readonly closedGroups = new Map<number, RegexNode>();
  /** For each unfinished sequence, the nodes parsed so far. */
  private readonly openSequences: RegexNode[][] = [];
  private foldsReferences = false;
  private hasScopedFlags = false;

  parse(): RegexTree {
    const root = this.parseAlternation();
    if (!this.isAtEnd) throw this.createPatternError("unbalanced parenthesis", this.offset);
    const { flags, groupCount, groupNames, foldsReferences } = this;
    if (foldsReferences && (this.hasScopedFlags || flags & Flag.ascii))
      throw new Unsupported("a case-insensitive backreference with scoped flags or the ASCII flag");
    return { root, flags, groupCount, groupNames, foldsReferences };
  }

  private parseAlternation(): RegexNode {
    const parts = [this.parseSequence()];
    while (this.consumeText("|")) parts.push(this.parseSequence());
    return parts.length === 1 ? parts[0] : { kind: "choice", parts };
  }

  private parseSequence(): RegexNode {
    const parts: RegexNode[] = [];
    if (this.openSequences.push(parts) > MAX_NESTING_DEPTH) throw new LimitExceeded("a pattern is nested too deeply");
    let followsFlags = false;
    for (
      this.skipWhitespaceAndComments();
      !this.isAtEnd && !"|)".includes(this.text[this.offset]);
      this.skipWhitespaceAndComments()
    ) {
      const start = this.offset;
      const repeatBounds = this.parseQuantifier();
      const node: RegexNode | null = repeatBounds
        ? this.parseRepeat(followsFlags ? undefined : parts.pop(), repeatBounds, start)
        : this.parseAtom();
      followsFlags = node === null && this.isRust;
      if (node) parts.push(node);
    }
    this.openSequences.pop();
    return { kind: "sequence", parts };
  }

  private parseQuantifier(): [number, number] | null {
    if (this.consumeText("*")) return [0, Infinity];
    if (this.consumeText("+")) return [1, Infinity];
    if (this.consumeText("?")) return [0, 1];
    const start = this.offset;
    if (this.text[start] !== "{") return null;
    const match = this.consumePattern(
      this.isRust ? /\{\s*(\d+)\s*(?:(,)(?:\s*(\d+)\s*)?)?\}/y : /\{(?!\})(\d*)(?:(,)(\d+)?)?\}/y,
    );
    if (match === null && this.isRust) throw this.createPatternError("bad repetition", start);
    if (match === null) return null;
    const [minCount, maxCount] = [Number(match[1]), Number(match[2] ? (match[3] ?? Infinity) : match[1])];
    if (Math.max(minCount, Number(match[3] ?? 0)) > MAX_REPEAT_COUNT)
      throw new Unsupported(`a repeat count above ${MAX_REPEAT_COUNT} in a pattern`);
    if (minCount > maxCount) throw this.createPatternError("min repeat greater than max repeat", start + 1);
    return [minCount, maxCount];
  }

  private parseRepeat(body: RegexNode | undefined, [minCount, maxCount]: [number, number], start: number): RegexNode {
    if (body === undefined || (!this.isRust && ["start", "end", "assertion"].includes(body.kind)))
      throw this.createPatternError("nothing to repeat", start);
    if (body.kind === "repeat" && !this.isRust) throw this.createPatternError("multiple repeat", start);
    if (body.kind === "repeat" && body.body.kind === "repeat")
      throw new Unsupported("three consecutive quantifiers in a pattern");
    const isLazy = this.consumeText("?");
    if (!isLazy && !this.isRust && this.consumeText("+")) throw new Unsupported("a possessive repeat in a pattern");
    return { kind: "repeat", minCount, maxCount, isLazy, body };
  }

  /** Returns null for a comment or an inline flag group. */
  private parseAtom(): RegexNode | null {
    const character = this.readCharacter();
    const isMultiline = this.flags & Flag.multiline;
    switch (character) {
      case "(":
        return this.parseGroup(this.offset - 1);
      case "[":
        return this.parseCharacterClass();
      case ".":
        return { kind: "character", source: this.flags & Flag.dotAll ? "[^]" : "[^\\n]", isAscii: false };
      case "^":
        return isMultiline ? { kind: "assertion", source: "(?<=^|\\n)" } : { kind: "start" };
      case "$":
        if (isMultiline) return { kind: "assertion", source: "(?=\\n|$)" };
        return this.isRust ? { kind: "end" } : { kind: "assertion", source: "(?=\\n?$)" };
      case "\\":
        return this.parseEscapedAtom();
      default:
        return createCharacterNode([this.toCharacterSet(character.codePointAt(0) as number)]);
    }
  }

  private parseEscapedAtom(): RegexNode {
    const start = this.offset - 1;
    if (this.consumeText("A")) return { kind: "start" };
    if (this.consumeText(this.isRust ? "z" : "Z")) return { kind: "end" };
    if (this.isRust && this.consumePattern(/b\{[a-z]/y)) throw new Unsupported("a named boundary in a pattern");
    const boundaryMatch = this.consumePattern(this.isRust ? /[bB<>]/y : /[bB]/y);
    if (boundaryMatch) return createBoundaryNode(boundaryMatch[0], this.dialect, this.flags);
    const groupNumberMatch = this.isRust ? null : this.consumePattern(/(?![0-7]{3})[1-9]\d?/y);
    return groupNumberMatch
      ? this.createBackreference(Number(groupNumberMatch[0]), start, start + 1)
      : createCharacterNode([this.toCharacterSet(this.parseEscape())]);
  }

  private createBackreference(index: number, start: number, nameStart: number): RegexNode {
    if (index > this.groupCount) throw this.createPatternError(`invalid group reference ${index}`, nameStart);
    const target = this.closedGroups.get(index);
    if (target === undefined) throw this.createPatternError("cannot refer to an open group", start);
    consumeSteps(this.offset);
    // A backreference to a group that did not participate in the match fails in Python, but matches in JavaScript.
    if (!this.openSequences.flat().flatMap(collectMandatoryGroups).includes(index))
      throw new Unsupported("a backreference to an optional group");
    if (hasMatchingNode(target, ({ kind }) => kind === "reference"))
      throw new Unsupported("a backreference to a group that contains a backreference");
    if (this.flags & Flag.ignoreCase) this.foldsReferences = true;
    return { kind: "reference", index, target };
  }

  private parseGroupBody(start: number, flags: number = this.flags): RegexNode {
    const outerFlags = this.flags;
    this.flags = flags;
    const body = this.parseAlternation();
    this.flags = outerFlags;
    if (!this.consumeText(")")) throw this.createPatternError("missing ), unterminated subpattern", start);
    return body;
  }

  private parseCaptureGroup(start: number): RegexNode {
    const index = ++this.groupCount;
    const body = this.parseGroupBody(start);
    this.closedGroups.set(index, body);
    return { kind: "group", index, body };
  }

  private parseGroupName(terminator: string): string {
    const [start, end] = [this.offset, this.text.indexOf(terminator, this.offset)];
    if (end === start || this.isAtEnd) throw this.createPatternError("missing group name", start);
    if (end === -1) throw this.createPatternError(`missing ${terminator}, unterminated name`, start);
    const name = this.text.slice(start, end);
    this.offset = end + 1;
    if ((this.isRust ? /^[\p{L}_][\p{L}\p{N}_.[\]]*$/u : /^[\p{XIDS}_]\p{XIDC}*$/u).test(name)) return name;
    throw this.createPatternError(`bad character in group name ${formatStringRepr(name)}`, start);
  }

  private parseLookaround(prefix: string, start: number): RegexNode {
    if (this.isRust) throw this.createPatternError("look-around is not supported", start);
    const body = this.parseGroupBody(start);
    if (prefix.startsWith("<")) {
      const [minWidth, maxWidth] = computeWidthRange(body);
      if (minWidth !== maxWidth) throw new PatternError("look-behind requires fixed-width pattern", null);
      if (hasMatchingNode(body, ({ kind }) => kind === "reference"))
        throw new Unsupported("a backreference in a look-behind");
    }
    return { kind: "look", prefix, body };
  }

  private parseGroup(start: number): RegexNode | null {
    if (!this.consumeText("?")) return this.parseCaptureGroup(start);
    if (this.consumeText(":")) return this.parseGroupBody(start);
    const lookaroundMatch = this.consumePattern(/<?[=!]/y);
    if (lookaroundMatch) return this.parseLookaround(lookaroundMatch[0], start);
    if (this.consumeText("P<") || (this.isRust && this.consumeText("<"))) {
      const name = this.parseGroupName(">");
      const [previousIndex, index] = [this.groupNames.get(name), this.groupCount + 1];
      if (previousIndex !== undefined)
        throw this.createPatternError(
          `redefinition of group name '${name}' as group ${index}; was group ${previousIndex}`,
          start + 4,
        );
      this.groupNames.set(name, index);
      return this.parseCaptureGroup(start);
    }
    if (!this.isRust && this.consumeText("P=")) {
      const name = this.parseGroupName(")");
      const index = this.groupNames.get(name);
      if (index === undefined) throw this.createPatternError(`unknown group name '${name}'`, start + 4);
      return this.createBackreference(index, start + 4, start + 4);
    }
    return !this.isRust && this.consumePattern(/#[^)]*\)/y) ? null : this.parseFlagGroup(start);
  }

  private parseFlagGroup(start: number): RegexNode | null {
    const match = this.consumePattern(
      this.isRust ? /(?!\))([imsxu]*)(?:-([imsx]+))?([:)])/y : /(?!\))([imsxau]*)(?:-([imsx]+)(?=:))?([:)])/y,
    );
    if (match === null) {
      if (this.isAtEnd) throw this.createPatternError("unexpected end of pattern", this.offset);
      if (this.consumePattern(this.isRust ? /[imsxuUR-]/y : /[imsxauLt(>#-]/y))
        throw new Unsupported("this kind of group in a pattern");
      const extension = this.consumePattern(/[P<]?./suy)?.[0];
      throw this.createPatternError(`unknown extension ?${extension}`, start + 1);
    }
    const [, enabledLetters, disabledLetters = "", terminator] = match;
    if (
      /(.).*\1|a.*u|u.*a/.test(enabledLetters + disabledLetters) ||
      (enabledLetters.includes("u") && this.flags & Flag.ascii)
    )
      throw new Unsupported("duplicate or conflicting inline flags in a pattern");
    const flags = (this.flags | parseFlagLetters(enabledLetters)) & ~parseFlagLetters(disabledLetters);
    if (terminator === ":") {
      this.hasScopedFlags = true;
      return this.parseGroupBody(start, flags);
    }
    const isAtPatternStart = this.openSequences.length === 1 && this.openSequences[0].length === 0;
    if (!this.isRust && (!isAtPatternStart || this.text[start - 1] === "|"))
      throw this.createPatternError("global flags not at the start of the expression", start);
    this.flags = flags;
    return null;
  }
}

/** Throws a PatternError if the reference engine of `dialect` would reject `text`. */
export function parsePattern(text: string, dialect: Dialect, flags: number): RegexTree {
  if (text.length > MAX_PATTERN_LENGTH)
    throw new LimitExceeded(`a pattern has more than ${MAX_PATTERN_LENGTH} characters`);
  consumeSteps(text.length * 8);
  return new PatternParser(text, dialect, flags).parse();
}
