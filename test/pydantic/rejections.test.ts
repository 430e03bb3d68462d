// Sources for which real Pydantic's behaviour is not reproduced. They must throw UnsupportedError instead of getting a
// verdict.
import { expect, test } from "vitest";
import { compilePydantic, UnsupportedError } from "../../src/pydantic/index.ts";

const MODEL_SOURCE = "class M(BaseModel):\n    x: int = 1\n";
const createAfterValidator = (line) =>
  `    @model_validator(mode="after")\n    def run(self):\n        ${line}\n        return self\n`;
const createDumpSource = (field) =>
  `class A(BaseModel):\n    a: int = 1\nclass B(A):\n    b: int = 2\nclass M(BaseModel):\n    x: ${field}\n${createAfterValidator("self.model_dump()")}`;

test.each([
  ["class M(BaseModel):\n    x: str = Field(min_length=-1)", "an invalid value of min_length"],
  ["class M(BaseModel):\n    x: conint(strict=1)", "an invalid value of strict"],
  ["class M(BaseModel, revalidate_instances='yes'):\n    x: int", "an invalid value of revalidate_instances"],
  [`${MODEL_SOURCE}M.model_config['extra'] = 'forbid'`, "changing model_config"],
  [`${MODEL_SOURCE}M.model_config.update(extra='forbid')`, "changing model_config"],
  [`${MODEL_SOURCE}M.model_config = {'extra': 'forbid'}`, "assigning to model_config"],
  [`${MODEL_SOURCE}del M.model_fields['x']`, "changing model_fields"],
  [`${MODEL_SOURCE}M.model_fields['x'].default = 2`, "assigning to the default of a field"],
  [`${MODEL_SOURCE}import collections\ncollections.Counter().note = 1`, "an attribute of a Counter"],
  [createDumpSource("A = B()"), "dumping a B from a field of A"],
  [createDumpSource("dict[str, list['A']] = {'k': [B()]}"), "dumping a B from a field of A"],
])("%j is rejected", (source, reason) => {
  const compileAndCheck = () => compilePydantic(`from pydantic import *\n${source}\n`, "M").check("{}");
  expect(compileAndCheck).toThrow(UnsupportedError);
  expect(compileAndCheck).toThrow(reason);
});

test("a model that a validator defines and cannot build is rejected, and does not affect the next source", () => {
  const validatorSource = createAfterValidator("class N(BaseModel):\n            y: str = Field(pattern='(?=a)')");
  const model = compilePydantic(`from pydantic import *\n${MODEL_SOURCE}${validatorSource}`, "M");
  expect(() => model.check("{}")).toThrow("a model that cannot be built");
  expect(compilePydantic(`from pydantic import *\n${MODEL_SOURCE}`, "M").check("{}")).toEqual({ ok: true });
});
