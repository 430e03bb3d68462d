// re.Pattern.

import { compileRegex, type Regex } from "../../regex/regex.ts";
import { Flag, type MatchMode, PatternError } from "../../regex/tree.ts";
import { requireIndex, requireString } from "../../runtime/arguments.ts";
import { call, isCallable } from "../../runtime/attributes.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { computeHashKey, createCompoundKey } from "../../runtime/hashing.ts";
import { PyIterator } from "../../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../../runtime/natives.ts";
import { formatStringRepr } from "../../runtime/repr.ts";
import { PyBytes, truncateCodePoints } from "../../runtime/scalars.ts";
import { SUBSCRIPTABLE_TYPES } from "../../runtime/type-forms.ts";
import { createBuiltInType, getTypeName, type PyType, unwrapPrimitive } from "../../runtime/types.ts";
import { type HashKey, PyObject, type Value } from "../../runtime/values.ts";
import { toReError } from "./errors.ts";
import { formatRegexFlags, SUPPORTED_FLAGS_MASK } from "./flags.ts";
import { compileReplacement, PyMatch } from "./match.ts";

export const PATTERN = createBuiltInType("Pattern", "re");
SUBSCRIPTABLE_TYPES.add(PATTERN);
const CALLABLE_ITERATOR_TYPE = createBuiltInType("callable_iterator");
const MAX_REPR_LENGTH = 200;

function toSubjectString(value: Value): string {
  if (typeof value === "string") return value;
  if (value instanceof PyBytes) throw createTypeError("cannot use a string pattern on a bytes-like object");
  return requireString(value, (actualType) => `expected string or bytes-like object, got '${actualType}'`);
}

/** Converts `position` in code points to a UTF-16 offset into `text`. */
function toUtf16Offset(text: string, position: Value): number {
  consumeStepsForSize(text.length);
  return truncateCodePoints(text, Math.max(0, requireIndex(position))).length;
}

export class PyPattern extends PyObject {
  constructor(
    readonly text: string,
    readonly regex: Regex,
  ) {
    super();
  }

  get type(): PyType {
    return PATTERN;
  }

  get flags(): number {
    const { flags } = this.regex.tree;
    return flags & Flag.ascii ? flags : flags | Flag.unicode;
  }

  findMatch(mode: MatchMode, string: Value, position?: Value, end?: Value): PyMatch | null {
    const { regex } = this;
    const subject = toSubjectString(string);
    const text = end === undefined ? subject : subject.slice(0, toUtf16Offset(subject, end));
    const startOffset = position === undefined ? 0 : toUtf16Offset(subject, position);
    const execResult = regex.selectEngine(text, mode === "search")(mode, text, startOffset);
    return execResult && new PyMatch(regex, mode, execResult, subject);
  }

  /** Returns at most `limit` matches, or all matches if `limit` is 0. */
  collectMatches(string: Value, limit: number = 0): PyMatch[] {
    const { regex } = this;
    const text = toSubjectString(string);
    const findMatch = regex.selectEngine(text, true);
    const matches: PyMatch[] = [];
    const addMatch = (mode: MatchMode, startOffset: number): string | undefined => {
      const execResult = limit === 0 || matches.length < limit ? findMatch(mode, text, startOffset) : null;
      if (execResult === null) return undefined;
      consumeSteps(execResult.length);
      matches.push(new PyMatch(regex, mode, execResult, text));
      return execResult[0];
    };
    if (!regex.isCaptureCompatible(0, true)) throw new Unsupported("every match of a repeated group that can be empty");
    for (let startOffset = 0; addMatch("search", startOffset) !== undefined;) {
      const { index, 0: matchedText } = matches[matches.length - 1].execResult;
      // After an empty match, Python tries a non-empty match at the same index.
      const consumedText = matchedText || addMatch("advance", index);
      startOffset = index + (consumedText ? consumedText.length : (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
    }
    return matches;
  }

  findAll(string: Value): Value[] {
    const { groupCount } = this.regex.tree;
    return this.collectMatches(string).map((match) =>
      groupCount > 1 ? new PyTuple(match.getGroups("")) : (match.getGroupText(groupCount) ?? ""),
    );
  }

  iterateMatches(string: Value): Value {
    return new PyIterator(this.collectMatches(string).values(), CALLABLE_ITERATOR_TYPE);
  }

  split(string: Value, limit: Value = 0): Value[] {
    const text = toSubjectString(string);
    const segments: Value[] = [];
    let startOffset = 0;
    for (const match of this.collectMatches(text, requireIndex(limit))) {
      segments.push(text.slice(startOffset, match.execResult.index), ...match.getGroups(null));
      startOffset = match.execResult.index + match.execResult[0].length;
    }
    return [...segments, text.slice(startOffset)];
  }

  private createReplacer(replacement: Value): (match: PyMatch) => string {
    if (isCallable(replacement))
      return (match) =>
        requireString(
          call(replacement, [match]) ?? "",
          (actualType) => `sequence item 0: expected str instance, ${actualType} found`,
        );
    return compileReplacement(replacement, this.regex);
  }

  /** Returns the substituted text and the number of replacements. */
  substitute(replacement: Value, string: Value, limit: Value = 0): [string, number] {
    const replace = this.createReplacer(replacement);
    const text = toSubjectString(string);
    const matches = this.collectMatches(text, requireIndex(limit));
    const segments: string[] = [];
    let startOffset = 0;
    for (const match of matches) {
      segments.push(text.slice(startOffset, match.execResult.index), replace(match));
      startOffset = match.execResult.index + match.execResult[0].length;
    }
    segments.push(text.slice(startOffset));
    consumeStepsForSize(segments.reduce((sum, { length }) => sum + length, 0));
    return [segments.join(""), matches.length];
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyPattern ? other.text === this.text && other.flags === this.flags : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("pattern", `${this.flags},${this.text}`);
  }

  override repr(): string {
    const flags = formatRegexFlags(this.flags & ~Flag.unicode);
    return `re.compile(${truncateCodePoints(formatStringRepr(this.text), MAX_REPR_LENGTH)}${flags && `, ${flags}`})`;
  }
}

/** Implements `re.compile`. */
export function toPattern(pattern: Value, flags: Value = 0): PyPattern {
  const bits = requireIndex(flags);
  if (pattern instanceof PyPattern && bits !== 0)
    throw createValueError("cannot process flags argument with a compiled pattern");
  if (pattern instanceof PyPattern) return pattern;
  const text = unwrapPrimitive(pattern);
  if (text instanceof PyBytes) throw new Unsupported("a pattern of bytes");
  if (typeof text !== "string") {
    computeHashKey(text);
    throw createTypeError("first argument must be string or compiled pattern");
  }
  if ((bits & SUPPORTED_FLAGS_MASK) !== bits || (bits & Flag.ascii && bits & Flag.unicode))
    throw new Unsupported(`this ${getTypeName(flags)} as the flags of a pattern`);
  try {
    return new PyPattern(text, compileRegex(text, "python", bits));
  } catch (error) {
    throw error instanceof PatternError ? toReError(error, text) : error;
  }
}

export const MATCH_MODES = ["match", "fullmatch", "search"] as const;

function rejectBoundsArguments(name: string, scan: (self: PyPattern, string: Value) => Value): NativeBody {
  return (self: PyPattern, string: Value, bounds: Value[]): Value => {
    if (bounds.length > 0) throw new Unsupported(`a pos or endpos argument of ${name}()`);
    return scan(self, string);
  };
}

defineMembers(PATTERN, {
  methods: {
    ...Object.fromEntries(
      MATCH_MODES.map((mode) => [
        `${mode}(string, pos?, endpos?)`,
        (self: PyPattern, string: Value, position?: Value, end?: Value) => self.findMatch(mode, string, position, end),
      ]),
    ),
    "findall(string, *bounds)": rejectBoundsArguments("findall", (self, string) => self.findAll(string)),
    "finditer(string, *bounds)": rejectBoundsArguments("finditer", (self, string) => self.iterateMatches(string)),
    "split(string, maxsplit?)": (self: PyPattern, string: Value, limit?: Value) => self.split(string, limit),
    "sub(repl, string, count?)": (self: PyPattern, replacement: Value, string: Value, limit?: Value) =>
      self.substitute(replacement, string, limit)[0],
    "subn(repl, string, count?)": (self: PyPattern, replacement: Value, string: Value, limit?: Value) =>
      new PyTuple(self.substitute(replacement, string, limit)),
  },
  properties: {
    pattern: (self: PyPattern) => self.text,
    flags: (self: PyPattern) => self.flags,
    groups: (self: PyPattern) => self.regex.tree.groupCount,
    groupindex: (self: PyPattern) => PyDict.fromEntries(self.regex.tree.groupNames),
  },
  unsupported: "scanner",
});
