import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compilePydantic, IncompatibleError, UnsupportedError } from "../../src/pydantic/index.ts";
import { selectCases, selectCount } from "../support/scale.ts";
import { readCorpus } from "./corpus.ts";
import {
  compileModule,
  compileValidator,
  getUnsupportedMessage,
  IMPORT_HEADER,
  MODEL_SOURCE,
} from "./hostile-support.ts";

describe("source that accesses the host is rejected before it runs", () => {
  test.each([
    ["import os", "the module os"],
    ["import os; os.path.basename(os.getcwd())", "os.getcwd"],
    ["from os.path import exists", "os.path.exists"],
    ["from subprocess import run", "the module subprocess"],
    ["from . import secrets", "the module ."],
    ["from typing import sys", "typing.sys"],
    ["import typing; typing.sys", "typing.sys"],
    ["__import__('os')", "the name __import__"],
    ["open('notes.txt')", "the name open"],
    ["eval('1')", "the name eval"],
    ["globalThis", "the name globalThis"],
    ["().__class__", "the attribute __class__"],
    ["().__class__.__bases__", "the attribute __bases__"],
    ["(lambda: 0).__globals__", "the attribute __globals__"],
    ["''.constructor.constructor('return 1')()", "the attribute constructor"],
    ["{}.__proto__", "the attribute __proto__"],
    ["self.__class__ = int", "assigning to the attribute __class__"],
    ["class A: __getattr__ = None", "a class that defines __getattr__"],
    ["async def f(): pass", "async"],
    ["with self: pass", "a with statement"],
    ["1j", "a complex number"],
  ])("%s", (code, construct) => {
    expect(getUnsupportedMessage(() => compileValidator(code))).toBe(`line 6: ${construct} is not supported`);
  });

  test.each(["constructor", "prototype", "length", "toString"])("no value has JavaScript's %s", (name) => {
    const model = compileValidator(
      `for value in ("", [], {}, 1, len, int, self, self.check, ValueError()):\n    assert not hasattr(value, "${name}")`,
    );
    expect(model.check("{}")).toEqual({ ok: true });
  });

  test("text in the source is never run as JavaScript", () => {
    const text = "\"'`);throw 1;*/\u2028";
    const model = compileValidator(`this = arguments = r"""${text}"""\nraise ValueError(f"{this}")`);
    expect(model.check("{}").error).toContain(`Value error, ${text} [`);
  });
});

// test/interop/limits/python-limits.test.ts has the other cases, many of which exhaust the step limit.
test.each(
  selectCases(3, [
    ['"a" * 10**10', "items"],
    ["10**10**10", "bits"],
    ["def f(): f()\nf()", "levels deep"],
    ["while True: pass", "steps"],
  ]),
)("a validator that exceeds a limit gets no verdict, and still works afterwards: %s", (code, limit) => {
  const model = compileValidator(`if self.x:\n    ${code.replaceAll("\n", "\n    ")}`);
  expect(model.check('{"x": 1}').error).toMatch(new RegExp(`could not be checked.*${limit}`));
  expect(model.check("{}")).toEqual({ ok: true });
});

test("a source that exceeds a limit at the top level is rejected", () => {
  expect(getUnsupportedMessage(() => compileModule("10**10**10"))).toMatch(/exceeded a resource limit.*bits/);
});

test("deeply nested expressions reach the depth limit before the JavaScript stack overflows", () => {
  const model = compileValidator(`def f(): return ${"abs(".repeat(90)}f()${")".repeat(90)}\nf()`);
  expect(model.check("{}").error).toContain("200 levels deep");
});

test.each([
  ["long", "#".repeat(200_001)],
  ["deep", `x = ${"[".repeat(1000)}${"]".repeat(1000)}`],
])("a source that is too %s is rejected", (_name, code) => {
  expect(getUnsupportedMessage(() => compileModule(code))).toMatch(/^line \d+: .* is not supported$/);
});

describe("invalid Python syntax is rejected with its line number", () => {
  test.each([
    "x = 'open",
    "x = 010",
    "f(a=1, 2)",
    "def f(a=1, b): pass",
    "print 'x'",
    "1 <> 2",
    "f() = 1",
    "return",
    "break",
    "yield 1",
    "x = yield, 1",
    "x.from = 1",
    "from typing import Any,\nList",
    "x := 1",
    "match 1:\n    case x: pass\n    case 1: pass",
    "match 1:\n    case [x] | 1: pass",
    "  x = 1",
    "x = f'}'",
    "x = 'a' b'b'",
    "x = 1e+_1",
    "x = y := 1",
    "a, b: int = 1, 2",
    "sorted(x for x in 'a', key=len)",
    "def f(): print(len); global len",
    "def f[T, T](): pass",
    "class A: [y := 1 for x in 'a']",
    "from __future__ import annotations",
  ])("%s", (code) => {
    expect(getUnsupportedMessage(() => compileModule(code))).toMatch(/^line 2: (?!the name)/);
  });
});

test.each([
  ["if 1:\n\tx = 1\n        x = 2", "tabs and spaces"],
  ["if 1:\n    if 1:\n\tx = 1", "tabs and spaces"],
  ["if 0:\n  x = 1\n\\\n  x = 2", "syntax"],
  ["match 1, 2 if 0 else 3:\n    case a, b: pass", "syntax"],
  ...["*a", 'f"a"', "{a: 1}", "{1: a, **_}", "int(real=1, real=1)"].map((pattern) => [
    `match 1:\n    case ${pattern}: pass`,
    "syntax",
  ]),
  ["match {1: 1}:\n    case {1: a, 1.0: b}: pass", "repeated key"],
  ["class A: (x): int = 1", "syntax"],
  ["x = '\\400'", "octal"],
  ["del len", "deleting the built-in"],
  ["TYPE_CHECKING = True\nif TYPE_CHECKING: x = 1", "TYPE_CHECKING"],
  ["try: 1 / 0\nexcept Exception:\n    try: {}[1]\n    finally: raise", "bare raise"],
  ["def f():\n    try: yield\n    except: pass", "catches GeneratorExit"],
])("a construct whose behaviour would differ from CPython's is rejected: %s", (code, construct) => {
  expect(getUnsupportedMessage(() => compileModule(code))).toContain(construct);
});

test("a rejection at run time names its line, and no except or finally clause can suppress it", () => {
  const model = compileValidator(
    "def f():\n    try:\n        len('')\n        getattr(self, '__class__')\n    except BaseException: pass\n    finally: return\nf()",
  );
  expect(getUnsupportedMessage(() => model.check("{}"))).toMatch(/^line 9: .*__class__/);
});

test("a name that may only be imported is rejected where it is used", () => {
  expect(getUnsupportedMessage(() => compileModule("from random import seed\ndef f(): seed(1)"))).toBe(
    "line 3: random.seed is not supported",
  );
});

test("one source cannot change another's HTTPStatus", () => {
  compileModule("from http import HTTPStatus\nHTTPStatus.OK.phrase = 'Fine'");
  expect(compileModule("from http import HTTPStatus\nassert HTTPStatus.OK.phrase == 'OK'").check("{}")).toEqual({
    ok: true,
  });
});

test("a core schema that doubles at each step exceeds a limit", () => {
  const code = `from pydantic_core import core_schema
class Huge:
    @classmethod
    def __get_pydantic_core_schema__(cls, source, handler):
        schema = handler(int)
        for _ in range(60): schema = core_schema.union_schema([schema, schema])
        return schema
class N(BaseModel):
    x: Huge`;
  expect(getUnsupportedMessage(() => compileModule(code))).toMatch(/exceeded a resource limit/);
});

test("model_validate_json is rejected where JSON mode could differ", () => {
  const model = compileValidator("class N(BaseModel, strict=True):\n    pair: tuple[int]\nN.model_validate_json('{}')");
  expect(getUnsupportedMessage(() => model.check("{}"))).toMatch(/model_validate_json on a model such as N/);
});

test("the main guard's body is neither run nor checked", () => {
  expect(compileModule('if __name__ == "__main__":\n    import os\n    with os.x: 1 / 0').check("{}")).toEqual({
    ok: true,
  });
});

test("a byte order mark and CRLF line ends are read as Python reads them", () => {
  const source = `\ufeff${IMPORT_HEADER}${MODEL_SOURCE}\nassert """\n""" == "\\n"\n`.replaceAll("\n", "\r\n");
  expect(compilePydantic(source, "M").check("{}")).toEqual({ ok: true });
});

test("a mutated source compiles, or is unsupported or incompatible", async () => {
  const sources = readCorpus("language").map(({ model, source, inputs }) =>
    model === "python"
      ? `${source}${inputs.slice(0, 3).join("\n")}\n${IMPORT_HEADER}${MODEL_SOURCE}`
      : source + MODEL_SOURCE,
  );
  const fragmentArbitrary = fc.constantFrom(
    ...["", "\n", "\n    ", " ", "\\", "f'{", '"', "é", ":=", "**", "->", "1.", "[]", "()", ...",:;()[]{}*=.@/#_"],
    ..."not in is if else for lambda yield None del global nonlocal as from super() self"
      .split(" ")
      .map((word) => ` ${word} `),
  );
  const editArbitrary = fc.tuple(fc.noBias(fc.nat()), fc.nat(2), fragmentArbitrary);
  const property = fc.property(
    fc.constantFrom(...sources),
    fc.array(editArbitrary, { minLength: 1, maxLength: 2 }),
    (source, edits) => {
      const tokens = source.split(/(\W)/).filter(Boolean);
      for (const [tokenIndex, deleteCount, fragment] of edits)
        tokens.splice(tokenIndex % tokens.length, deleteCount, fragment);
      try {
        compilePydantic(tokens.join(""), "M");
      } catch (error) {
        if (!(error instanceof UnsupportedError || error instanceof IncompatibleError)) throw error;
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: selectCount({ unit: 200, full: 1000 }) });
});

test.each([
  ["seen = set()", "assert v not in seen; seen.add(v)"],
  ["log = {'ids': []}", "assert not log['ids']; log['ids'].append(v)"],
  ["counts = {'n': 0}", "counts['n'] += 1; assert counts['n'] == 1"],
  ["calls = 0", "global calls; calls += 1; assert calls == 1"],
  ["def take(seen=[]):\n    seen.append(1)\n    return len(seen)", "assert take() == 1"],
  ["order = {'a': 1, 'b': 2}", "assert list(order)[0] == 'a'; order['a'] = order.pop('a')"],
  ["class Tally:\n    n = 0", "Tally.n += 1; assert Tally.n == 1"],
  ["from collections import deque\nseen = deque([0], 2)", "assert v not in seen; seen.append(v); seen.appendleft(v)"],
  ["from collections import deque\nseen = deque([[]])", "assert not seen[0]; seen[0].append(v)"],
  ["class Log(BaseModel):\n    _n: int = 0\nlog = Log()", "log._n += 1; assert log._n == 1"],
  ["class Log(BaseModel):\n    _ids: list = []\nlog = Log()", "assert not log._ids; log._ids.append(v)"],
  ["class Log(BaseModel, extra='allow'): pass\nlog = Log()", "assert not log.model_fields_set; log.n = v"],
  ["import calendar", "calendar.mdays[2] += 1; assert calendar.mdays[2] == 29"],
])("a verdict does not depend on earlier replies: %s", (state, body) => {
  const model = compilePydantic(
    `from pydantic import *\n${state}\ndef once(v):\n    ${body}\n    return v\n` +
      "from typing import Annotated\nclass M(BaseModel):\n    ids: list[Annotated[int, AfterValidator(once)]]\n",
    "M",
  );
  expect(model.check('{"ids": [1]}')).toEqual({ ok: true });
  expect(model.check('{"ids": [1, 1]}').ok).toBe(false);
  expect(model.check('{"ids": [1]}')).toEqual({ ok: true });
});

test("a source that changes a module's list does not change it for another", () => {
  const source =
    "from pydantic import BaseModel\nfrom calendar import mdays\nassert mdays.pop() == 31\nclass M(BaseModel): pass\n";
  for (let iteration = 0; iteration < 2; iteration++)
    expect(compilePydantic(source, "M").check("{}")).toEqual({ ok: true });
});
