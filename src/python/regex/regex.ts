// Runs a pattern on V8's engine where its backtracking is bounded, and otherwise on a matcher that counts steps.

import { BoundedCache } from "../runtime/cache.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { isAscii } from "../runtime/scalars.ts";
import { Backtracker } from "./backtracker.ts";
import { computeMaxWork } from "./cost.ts";
import { createLinearMatcher, type LinearMatcher } from "./linear.ts";
import { parsePattern } from "./parser.ts";
import {
  collectMandatoryGroups,
  computeWidthRange,
  type Dialect,
  getChildNodes,
  type MatchMode,
  type RegexNode,
  type RegexTree,
  toJavaScriptSource,
} from "./tree.ts";

/** Attempts a match at `startIndex`, or at each index from `startIndex` onwards in "search" mode. */
export type MatchFunction = (
  mode: MatchMode,
  text: string,
  startIndex: number,
  hasIndices?: boolean,
) => RegExpExecArray | null;

const MAX_NATIVE_WORK = 250_000;
const WORK_PER_STEP = 128;
/** Text lengths are rounded up to a multiple of this value, so that few work bounds are computed. */
const LENGTH_BUCKET_SIZE = 8;
const MAX_CACHED_LENGTH = 512;

function isAnchored(node: RegexNode): boolean {
  if (node.kind === "sequence") return node.parts.length > 0 && isAnchored(node.parts[0]);
  if (node.kind === "choice") return node.parts.every(isAnchored);
  return node.kind === "group" ? isAnchored(node.body) : node.kind === "start";
}

type RepeatNode = Extract<RegexNode, { kind: "repeat" }>;

function collectLoops(node: RegexNode): RepeatNode[] {
  return [...(node.kind === "repeat" && node.maxCount > 1 ? [node] : []), ...getChildNodes(node).flatMap(collectLoops)];
}

function collectGroupIndices(node: RegexNode): number[] {
  return [...(node.kind === "group" ? [node.index] : []), ...getChildNodes(node).flatMap(collectGroupIndices)];
}

export class Regex {
  private engineDifferences: { hasEmptyIterations: boolean; resettableGroups: number[] } | undefined;
  private readonly isAnchored: boolean;
  private readonly mayBeEmpty: boolean;
  private readonly plainRegExps: Partial<Record<MatchMode, RegExp>> = {};
  private readonly indexedRegExps: Partial<Record<MatchMode, RegExp>> = {};
  private readonly workBoundCache: number[] = [];
  private backtracker: Backtracker | undefined;
  private linearMatcher: LinearMatcher | null | undefined;

  constructor(readonly tree: RegexTree) {
    this.isAnchored = isAnchored(tree.root);
    this.mayBeEmpty = computeWidthRange(tree.root)[0] === 0;
  }

  private getAttemptWorkBound(length: number): number {
    if (length > MAX_CACHED_LENGTH) return computeMaxWork(this.tree.root, length);
    const bucketIndex = Math.ceil(length / LENGTH_BUCKET_SIZE);
    this.workBoundCache[bucketIndex] ??= computeMaxWork(this.tree.root, bucketIndex * LENGTH_BUCKET_SIZE);
    return this.workBoundCache[bucketIndex];
  }

  private computeWorkBound({ length }: string, isSearch: boolean): number {
    return length + this.getAttemptWorkBound(length) * (isSearch && !this.isAnchored ? length + 1 : 1);
  }

  private createRegExp(mode: MatchMode, extraFlags: string): RegExp {
    const { root, foldsReferences } = this.tree;
    // To reject an empty match, "advance" first captures the remaining text, and then asserts that the match consumed
    // part of it.
    const source =
      mode === "advance"
        ? `(?=([^]*))${toJavaScriptSource(root, 1)}(?!\\1)`
        : toJavaScriptSource(root) + (mode === "fullmatch" ? "$" : "");
    return new RegExp(source, `u${mode === "search" ? "g" : "y"}${foldsReferences ? "i" : ""}${extraFlags}`);
  }

  private getNativeRegExp(mode: MatchMode, startIndex: number, hasIndices: boolean): RegExp {
    const regExpsByMode = hasIndices ? this.indexedRegExps : this.plainRegExps;
    regExpsByMode[mode] ??= this.createRegExp(mode, hasIndices ? "d" : "");
    regExpsByMode[mode].lastIndex = startIndex;
    return regExpsByMode[mode];
  }

  /**
   * Whether JavaScript's capture for `group` equals Python's. Both engines agree on whether the pattern matches, but
   * JavaScript rejects an empty loop iteration, and resets the captures inside a loop at each iteration.
   */
  isCaptureCompatible(group: number, isSet: boolean): boolean {
    if (this.engineDifferences === undefined) {
      const loops = collectLoops(this.tree.root);
      this.engineDifferences = {
        hasEmptyIterations: loops.some(
          ({ body, minCount, maxCount }) => minCount < maxCount && computeWidthRange(body)[0] === 0,
        ),
        resettableGroups: loops.flatMap(({ body }) => {
          const mandatoryGroups = collectMandatoryGroups(body);
          return collectGroupIndices(body).filter((index) => !mandatoryGroups.includes(index));
        }),
      };
    }
    return (
      !this.engineDifferences.hasEmptyIterations && (isSet || !this.engineDifferences.resettableGroups.includes(group))
    );
  }

  /**
   * Selects the engine for one attempt on `text`, or for an attempt at each index if `isSearch`. For V8's engine,
   * consumes the worst-case steps in advance.
   */
  selectEngine(text: string, isSearch: boolean): MatchFunction {
    const workBound = this.computeWorkBound(text, isSearch);
    if (!(workBound <= MAX_NATIVE_WORK)) return this.findMatchWithBacktracker;
    consumeSteps(Math.ceil(workBound / WORK_PER_STEP));
    return this.findMatchNatively;
  }

  private readonly findMatchWithBacktracker: MatchFunction = (mode, text, startIndex) => {
    this.backtracker ??= new Backtracker(this.tree);
    return this.backtracker.findMatch(mode, text, startIndex);
  };

  private readonly findMatchNatively: MatchFunction = (mode, text, startIndex, hasIndices = false) => {
    const match = this.getNativeRegExp(mode, startIndex, hasIndices).exec(text);
    if (match === null) return null;
    if (mode === "advance") for (const list of [match, match.indices]) list?.splice(1, 1);
    // V8 can find an empty match between the halves of a surrogate pair.
    const splitsSurrogatePair =
      mode === "search" && match[0] === "" && (text.codePointAt(match.index - 1) ?? 0) > 0xffff;
    return splitsSurrogatePair ? this.findMatchNatively(mode, text, match.index + 1, hasIndices) : match;
  };

  /** Whether the pattern matches anywhere in `text`. */
  test(text: string): boolean {
    if (this.computeWorkBound(text, true) > MAX_NATIVE_WORK && isAscii(text)) {
      if (this.linearMatcher === undefined) this.linearMatcher = createLinearMatcher(this.tree.root);
      if (this.linearMatcher !== null) {
        consumeStepsForSize(text.length);
        consumeSteps(Math.ceil((text.length * this.linearMatcher.size) / 8));
        return this.linearMatcher.test(text);
      }
    }
    const findMatch = this.selectEngine(text, true);
    // RegExp.test allocates nothing, but cannot skip an empty match inside a surrogate pair.
    if (findMatch === this.findMatchNatively && !this.mayBeEmpty)
      return this.getNativeRegExp("search", 0, false).test(text);
    return findMatch("search", text, 0) !== null;
  }
}

const regexCaches = new Map<string, BoundedCache<Regex>>();

/** Throws a PatternError if the reference engine of `dialect` would reject `text`. */
export function compileRegex(text: string, dialect: Dialect, flags: number): Regex {
  const key = flags === 0 ? dialect : dialect + flags;
  if (!regexCaches.has(key)) regexCaches.set(key, new BoundedCache());
  return (regexCaches.get(key) as BoundedCache<Regex>).get(text, () => new Regex(parsePattern(text, dialect, flags)));
}
