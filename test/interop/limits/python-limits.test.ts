import { describe, expect, test } from "vitest";
import { compileModule, compileValidator, getUnsupportedMessage } from "../../pydantic/hostile-support.ts";

describe("unbounded computation exceeds a limit", () => {
  const unboundedPrograms = [
    ["while True: pass", "steps"],
    ['"a" * 10**10', "items"],
    ["10**10**10", "bits"],
    ["[0 for a in range(10**5) for b in range(10**5)]", "steps"],
    ['s = "ab"\nwhile True: s = f"{s}{s}"', "(items|steps)"],
    ["s = [1]\nwhile True: s = [*s, *s]", "(items|steps)"],
    ["def f(): f()\nf()", "levels deep"],
    ["def f(): yield from f()\nlist(f())", "levels deep"],
    ["while True:\n    class A: pass", "steps"],
    ["def f():\n    try: f()\n    except BaseException: pass\nf()", "levels deep"],
    ["def f():\n    try: 10**10**10\n    finally: return\nf()", "bits"],
  ];

  test("a long loop body counts toward the step limit", () => {
    expect(getUnsupportedMessage(() => compileModule(`while True: x = [${"1, ".repeat(5000)}]`))).toMatch(/steps/);
    expect(
      getUnsupportedMessage(() => compileModule(`def f():\n${"    x = 1 + 1\n".repeat(2000)}while True: f()`)),
    ).toMatch(/steps/);
  });

  test.each([
    ["imports", `while True:\n    import ${"math, ".repeat(20_000)}math`],
    ["deletions", `while True: del ${"(), ".repeat(20_000)}()`],
    ["hints", `while True:\n    def f(a: (${"BaseModel, ".repeat(15_000)})): pass`],
    ["negations", `while True: x = 0 ${`or ${"not ".repeat(150)}0 `.repeat(200)}`],
    ["exception types", "types = (KeyError,) * 900_000\nwhile True:\n    try: {}[1]\n    except types: pass"],
  ])("many %s in one statement count toward the step limit", (_name, code) => {
    expect(getUnsupportedMessage(() => compileModule(code))).toMatch(/steps/);
  });

  test.each(unboundedPrograms)("at the top level: %s", (code, limit) => {
    expect(getUnsupportedMessage(() => compileModule(code))).toMatch(new RegExp(`exceeded a resource limit.*${limit}`));
  });

  test.each(unboundedPrograms)("in a validator, which still works afterwards: %s", (code, limit) => {
    const model = compileValidator(`if self.x:\n    ${code.replaceAll("\n", "\n    ")}`);
    expect(model.check('{"x": 1}').error).toMatch(new RegExp(`could not be checked.*${limit}`));
    expect(model.check("{}")).toEqual({ ok: true });
  });
});

test.each([
  "for divisor in range(2, 1000003):\n    assert 1000003 % divisor",
  "assert all(1000003 % divisor != 0 for divisor in range(2, 1000003))",
  "sieve = [True] * 1000004\nfor index in range(4, 1000004, 2): sieve[index] = False",
  "items = []\nfor index in range(100000): items += [index]",
])("computation that takes CPython tens of milliseconds is within the limits: %s", (code) => {
  expect(compileValidator(code).check("{}")).toEqual({ ok: true });
});

describe("source that is too large or too deep is rejected", () => {
  test.each([
    ["length", "#".repeat(200_001)],
    ["brackets", `x = ${"[".repeat(50_000)}${"]".repeat(50_000)}`],
    ["open brackets", `x = ${"(".repeat(50_000)}`],
    ["operators", `x = 1${"+1".repeat(50_000)}`],
    ["signs", `x = ${"-".repeat(50_000)}1`],
    ["calls", `x = int${"()".repeat(50_000)}`],
    ["lambdas", `x = ${"lambda: ".repeat(20_000)}1`],
    ["f-strings", `x = ${'f"{'.repeat(10_000)}1${'}"'.repeat(10_000)}`],
    ["repairs", `${"a = [1, 2, 3]\n".repeat(13_000)}match 1:\n${" case 1, 2: pass\n".repeat(49)}`],
    ["letters", `x = f"\\n{"${"a".repeat(150_000)} "}{undefined}"`],
    ["clauses", `x = [1 ${"for a in 'a' ".repeat(10_000)}]`],
    ["decorators", `@a${".a".repeat(50_000)}\ndef f(): pass`],
    [
      "blocks",
      `${Array.from({ length: 500 }, (_, depth) => `${" ".repeat(depth)}if 1:\n`)
        .join("")
        .trimEnd()} pass`,
    ],
  ])("%s", (_name, code) => {
    expect(getUnsupportedMessage(() => compileModule(code))).toMatch(/^line \d+: .* is not supported$/);
  });
});
