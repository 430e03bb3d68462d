// Tests the isolation of mutable state that is not directly visible in a module's variables.
import { expect, test } from "vitest";
import { compilePydantic } from "../../src/pydantic/index.ts";

const IMPORTS = "from typing import Annotated, Any\nfrom pydantic import *\n";
const SINGLE_USE_BODY = "assert not seen; seen.append(1); return v";
const FACTORY_SOURCE = `def make():\n    seen = []\n    def once(v):\n        ${SINGLE_USE_BODY}\n    return once\n`;
const createAnnotatedModel = (marker) => `class M(BaseModel):\n    ids: list[Annotated[int, ${marker}]]\n`;
const createValidatorSource = (line) =>
  `def once(v):\n    ${line}\n    return v\n${createAnnotatedModel("AfterValidator(once)")}`;

test.each([
  ["a closure", `${FACTORY_SOURCE}once = make()\n${createAnnotatedModel("AfterValidator(once)")}`],
  ["a closure that only a marker holds", FACTORY_SOURCE + createAnnotatedModel("AfterValidator(make())")],
  [
    "a closure that only a predicate holds",
    `from annotated_types import Predicate\n${FACTORY_SOURCE}${createAnnotatedModel("Predicate(make())")}`,
  ],
  [
    "a nonlocal variable",
    `def make():\n    n = 0\n    def once(v):\n        nonlocal n\n        n += 1\n        assert n == 1\n        return v\n    return once\n${createAnnotatedModel("AfterValidator(make())")}`,
  ],
  [
    "a validator's default argument",
    `class I(RootModel[int]):\n    @field_validator("root")\n    @classmethod\n    def once(cls, v, *, seen=[]):\n        ${SINGLE_USE_BODY}\nclass M(BaseModel):\n    ids: list[I]\n`,
  ],
  ["an iterator", `import itertools\nids = itertools.count()\n${createValidatorSource("assert next(ids) == 0")}`],
  [
    "a partial",
    `from functools import partial\ndef once(seen, v):\n    ${SINGLE_USE_BODY}\n${createAnnotatedModel("AfterValidator(partial(once, []))")}`,
  ],
  ["a module that a function imports", createValidatorSource("from calendar import mdays; assert mdays.pop(2) == 28")],
  ["a bound method", `take = [False, True].pop\n${createValidatorSource("assert take()")}`],
  [
    "a hash",
    `import hashlib\nh = hashlib.md5()\n${createValidatorSource("assert h.digest() == hashlib.md5().digest(); h.update(b'a')")}`,
  ],
  [
    "a decimal context",
    `from decimal import getcontext\n${createValidatorSource("getcontext().prec += 1; assert getcontext().prec == 29")}`,
  ],
  [
    "a member of an enum",
    `from enum import Enum\nclass E(Enum):\n    A = []\n${createValidatorSource("assert not E.A.value; E.A.value.append(v)")}`,
  ],
  [
    "a shared default",
    `class Tally:\n    n = 0\nclass D(BaseModel):\n    t: Any = Tally()\n${createValidatorSource("t = D().t; t.n += 1; assert t.n == 1")}`,
  ],
])("state in %s does not persist between checks", (_, source) => {
  const model = compilePydantic(IMPORTS + source, "M");
  const verdicts = ["[1]", "[1]", "[1, 1]", "[1]"].map((ids) => model.check(`{"ids": ${ids}}`).ok);
  expect(verdicts).toEqual([true, true, false, true]);
});

test("the UUIDs that a check generates do not depend on earlier checks", () => {
  const model = compilePydantic(
    `${IMPORTS}import uuid\n${createValidatorSource("raise ValueError(uuid.uuid4())")}`,
    "M",
  );
  const firstResult = model.check('{"ids": [1]}');
  expect(firstResult.error).toMatch(/Value error, [\da-f]{8}-/);
  expect(model.check('{"ids": [1]}')).toEqual(firstResult);
});
