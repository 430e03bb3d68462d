import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { toPattern } from "../../src/python/modules/re/pattern.ts";
import { Backtracker } from "../../src/python/regex/backtracker.ts";
import { compileRegex } from "../../src/python/regex/regex.ts";
import { LimitExceeded, Unsupported } from "../../src/python/runtime/exceptions.ts";
import { executionBudget, resetExecutionBudget } from "../../src/python/runtime/limits.ts";
import { selectCount } from "../support/scale.ts";

function matchesRustPattern(pattern, text) {
  resetExecutionBudget(0);
  return compileRegex(pattern, "rust", 0).test(text);
}

function compilePythonPattern(pattern) {
  resetExecutionBudget(0);
  return toPattern(pattern);
}

test("a field pattern with catastrophic backtracking completes, as in Rust", () => {
  const repeatedText = "a".repeat(5000);
  for (const pattern of ["^(a+)+$", "^(a|a)*$", "^(a|aa)+$", "^(\\w+\\s?)*$", "^(a*)*$", "^a*a*a*a*a*a*$"]) {
    expect(matchesRustPattern(pattern, `${repeatedText}!`), pattern).toBe(false);
    expect(matchesRustPattern(pattern, repeatedText), pattern).toBe(true);
  }
  expect(matchesRustPattern(`^${"a?".repeat(40)}${"a".repeat(40)}$`, "a".repeat(40))).toBe(true);
  expect(matchesRustPattern(`^${"(|)".repeat(50)}b`, "a")).toBe(false);
});

test("a catastrophic search in Python's dialect is stopped", () => {
  const text = `${"a".repeat(60)}!`;
  expect(() => compilePythonPattern("(a+)+\\1$").findMatch("match", text)).toThrow(LimitExceeded);
  expect(() => compilePythonPattern("(?=(a|a)*b)").findAll(text)).toThrow(LimitExceeded);
  expect(compilePythonPattern("(a+)+!").findMatch("match", text)?.execResult[0]).toBe(text);
});

test("many slow searches exhaust the execution budget", () => {
  const pattern = compilePythonPattern("(a+)+$");
  expect(() => {
    for (;;) pattern.findMatch("match", `${"a".repeat(18)}!`);
  }).toThrow(LimitExceeded);
});

test("a search's step count is independent of the clock and of the pattern cache", () => {
  const countSteps = () => {
    compilePythonPattern("(b+)+$").findMatch("match", `${"b".repeat(15)}!`);
    return executionBudget.maxSteps - executionBudget.remainingSteps;
  };
  const expected = countSteps();
  let timeMs = 0;
  using _clock = vi.spyOn(performance, "now").mockImplementation(() => (timeMs += 60_000));
  expect(countSteps()).toBe(expected);
});

test("the step-counting matcher finds the same matches as V8", async () => {
  const atomArbitrary = fc.constantFrom("a", "b", "😀", ".", "[^a]", "\\w", "(?:a|ab|)", "(?:a*b?)", "(?:b+?a)");
  const repetitionArbitrary = fc
    .tuple(atomArbitrary, fc.constantFrom("", "?", "??", "*", "*?", "+", "{2}", "{1,2}?"))
    .map((parts) => parts.join(""));
  const groupArbitrary = fc
    .tuple(fc.constantFrom("(", "(?=", "(?!"), repetitionArbitrary)
    .map(([opener, body]) => `${opener}${body})`);
  const assertionArbitrary = fc.constantFrom("^", "$", "\\b", "(?<=a.)", "(?<!😀)", "|");
  const patternArbitrary = fc.tuple(
    fc.constantFrom("", "(.)\\1", "(?i)(.)\\1"),
    fc.array(fc.oneof(repetitionArbitrary, groupArbitrary, assertionArbitrary), { maxLength: 4 }),
  );
  const subjectArbitrary = fc.string({ unit: fc.constantFrom("a", "A", "b", " ", "😀"), maxLength: 6 });
  const modeArbitrary = fc.constantFrom("search", "match", "fullmatch", "advance");
  const summarizeMatch = (match) => match && [match.index, [...match], [...match.indices]];
  const property = fc.property(patternArbitrary, subjectArbitrary, modeArbitrary, ([prefix, parts], text, mode) => {
    const { regex } = compilePythonPattern(prefix + parts.join(""));
    const expected = regex.selectEngine("", false)(mode, text, 0, true);
    expect(summarizeMatch(new Backtracker(regex.tree).findMatch(mode, text, 0))).toEqual(summarizeMatch(expected));
  });
  await fc.assert(property, { seed: 1, numRuns: selectCount({ unit: 400, full: 2000 }) });
});

test("an ordinary pattern works on a long text", () => {
  expect(compilePythonPattern("\\w+").findAll("word ".repeat(2000)).length).toBe(2000);
  expect(matchesRustPattern("^[a-z]+(-[a-z]+)*$", `${"ab-".repeat(10_000)}c`)).toBe(true);
});

test("huge patterns and results are rejected", () => {
  expect(() => compilePythonPattern(`${"(".repeat(1000)}${")".repeat(1000)}`)).toThrow(LimitExceeded);
  expect(() => compilePythonPattern("a".repeat(100_000))).toThrow(LimitExceeded);
  expect(() => compilePythonPattern("").substitute("x".repeat(10_000), "y".repeat(10_000))).toThrow(LimitExceeded);
});

test("patterns that JavaScript would match differently are rejected", () => {
  expect(() => compilePythonPattern("(a)?\\1")).toThrow(Unsupported);
  expect(() => compilePythonPattern("(?:(a)|b)+").findMatch("match", "ab")?.getGroupText(1)).toThrow(Unsupported);
  expect(() => compilePythonPattern("(a*)*").findMatch("match", "a")?.getGroupText(1)).toThrow(Unsupported);
});
