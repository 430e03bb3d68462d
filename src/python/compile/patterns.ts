// The patterns of a match statement.
import { equals } from "../runtime/comparison.ts";
import type { Value } from "../runtime/values.ts";
import type { Name, Pattern } from "../syntax/ast.ts";
import { compileExpression, compileItems } from "./expressions.ts";
import type { Condition, Frame } from "./frames.ts";
import type { Scope } from "./scopes.ts";
import { matchInstance, matchMapping, matchSequence } from "./support/unpacking.ts";

type Matcher<Result = boolean> = (frame: Frame, subject: Value) => Result;

/** A temporary slot for each captured name. Python assigns the names only after the entire pattern has matched. */
type Captures = Map<string, { target: Name; slot: number }>;

function compileCapture(scope: Scope, captures: Captures, target: Name | null): Matcher {
  if (target === null) return () => true;
  const slot = captures.get(target.name)?.slot ?? scope.allocateSlot();
  captures.set(target.name, { target, slot });
  return (frame, subject) => {
    frame.slots[slot] = subject;
    return true;
  };
}

export function isIrrefutable(pattern: Pattern): boolean {
  if (pattern.kind === "alternatives") return pattern.patterns.some(isIrrefutable);
  return pattern.kind === "capture" && (pattern.pattern === null || isIrrefutable(pattern.pattern));
}

function collectCapturedNames(pattern: Pattern): string[] {
  if (pattern.kind === "value") return [];
  if (pattern.kind === "alternatives") return collectCapturedNames(pattern.patterns[0]);
  const target = pattern.kind === "capture" ? pattern.target : pattern.kind === "mapping" ? pattern.rest : null;
  const subpatterns =
    pattern.kind === "capture"
      ? [pattern.pattern]
      : [...pattern.patterns, pattern.kind === "instance" ? pattern.positionalPattern : null];
  return [
    ...(target ? [target.name] : []),
    ...subpatterns.flatMap((subpattern) => (subpattern ? collectCapturedNames(subpattern) : [])),
  ];
}

function compileMatcher(scope: Scope, pattern: Pattern, captures: Captures): Matcher {
  const { unit } = scope;
  unit.weight++;
  /** `destructure` returns one value for each of `patterns`, or null if the subject does not match. */
  const compileSubpatterns = (destructure: Matcher<readonly Value[] | null>, patterns: readonly Pattern[]): Matcher => {
    const matchers = patterns.map((subpattern) => compileMatcher(scope, subpattern, captures));
    return (frame, subject) => {
      const values = destructure(frame, subject);
      return values !== null && matchers.every((matcher, index) => matcher(frame, values[index]));
    };
  };
  switch (pattern.kind) {
    case "value": {
      const { value } = pattern;
      const isSingleton = value.kind === "constant" && (value.value === null || typeof value.value === "boolean");
      const evaluateExpected = compileExpression(scope, value);
      return (frame, subject) =>
        isSingleton ? subject === evaluateExpected(frame) : equals(subject, evaluateExpected(frame));
    }
    case "capture": {
      const matchInner = pattern.pattern && compileMatcher(scope, pattern.pattern, captures);
      const storeCapture = compileCapture(scope, captures, pattern.target);
      return (frame, subject) => (matchInner?.(frame, subject) ?? true) && storeCapture(frame, subject);
    }
    case "alternatives": {
      const { patterns } = pattern;
      if (patterns.slice(0, -1).some(isIrrefutable)) throw unit.createUnsupportedError("an unreachable pattern");
      if (new Set(patterns.map((alternative) => collectCapturedNames(alternative).sort().join())).size > 1)
        throw unit.createUnsupportedError("alternative patterns that capture different names");
      const matchers = patterns.map((alternative) => compileMatcher(scope, alternative, captures));
      return (frame, subject) => matchers.some((matcher) => matcher(frame, subject));
    }
    case "sequence":
      return compileSubpatterns(
        (_frame, subject) => matchSequence(subject, pattern.patterns.length, pattern.starIndex),
        pattern.patterns,
      );
    case "mapping": {
      const restPatterns: Pattern[] =
        pattern.rest === null ? [] : [{ kind: "capture", pattern: null, target: pattern.rest }];
      const evaluateKeys = compileItems(scope, pattern.keys);
      return compileSubpatterns(
        (frame, subject) => matchMapping(subject, evaluateKeys(frame), restPatterns.length > 0),
        [...pattern.patterns, ...restPatterns],
      );
    }
    case "instance": {
      const { names, patterns, positionalPattern } = pattern;
      for (const name of names) unit.checks.recordAttributeUse({ name, line: unit.line });
      const evaluateType = compileExpression(scope, pattern.type);
      return compileSubpatterns(
        (frame, subject) => matchInstance(subject, evaluateType(frame), names, positionalPattern !== null),
        positionalPattern === null ? patterns : [positionalPattern, ...patterns],
      );
    }
  }
}

/** `subjectSlot` is the frame slot that stores the match subject. */
export function compilePattern(scope: Scope, pattern: Pattern, subjectSlot: number): Condition {
  const names = collectCapturedNames(pattern);
  if (new Set(names).size < names.length)
    throw scope.unit.createUnsupportedError("a pattern that captures a name twice");
  const captures: Captures = new Map();
  const matcher = compileMatcher(scope, pattern, captures);
  const assignments = Array.from(captures.values(), ({ target, slot }) => ({
    store: scope.compileStore(target),
    slot,
  }));
  return (frame) => {
    if (!matcher(frame, frame.slots[subjectSlot] as Value)) return false;
    for (const { store, slot } of assignments) store(frame, frame.slots[slot] as Value);
    return true;
  };
}
