// pathlib types. Types that access the file system, such as FilePath, are not supported.

import { joinPath, PATH_TYPES } from "../../python/modules/pathlib.ts";
import { isInstance, type PyType, STR, unwrapPrimitive } from "../../python/runtime/types.ts";
import { createInstanceFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import { Exactness, type Validator } from "../validation/validator.ts";

function createPathValidator(
  type: PyType,
  concreteType: PyType,
  stringValidator: Validator,
  isStrict: boolean,
): Validator {
  const afterValidatorName = `function-after[path_validator(), ${stringValidator.name}]`;
  const instanceValidatorName = `json-or-python[json=${afterValidatorName},python=is-instance[${type.name}]]`;
  return {
    name: `lax-or-strict[lax=union[${instanceValidatorName},${afterValidatorName}],strict=${instanceValidatorName}]`,
    rejectsJson: isStrict,
    validate(input, state) {
      if (isInstance(input, type)) return input;
      if (state.strict ?? isStrict) return state.addIssue(...createInstanceFailure(type.name), input);
      state.floorExactness(Exactness.lax);
      const issueStart = state.issues.length;
      const value = typeof unwrapPrimitive(input) === "string" ? stringValidator.validate(input, state) : undefined;
      if (value !== undefined) return joinPath(concreteType, [value]);
      state.issues.length = issueStart;
      return state.addCustomIssue("path_type", `Input is not a valid path for ${type.repr()}`, input);
    },
  };
}

export const PATH_TYPE_GROUP: TypeGroup = {
  resolve(origin, _args, scope) {
    const [type, concreteType] = [...PATH_TYPES].find(([candidate]) => candidate === origin) ?? [];
    if (type === undefined || concreteType === undefined) return undefined;
    const stringSchema = scope.resolveSchema(STR);
    return new Schema({
      kind: "lax-or-strict",
      constraints: ["strict"],
      build: (_constraints, isStrict, config) =>
        createPathValidator(type, concreteType, stringSchema.build(config), isStrict),
    });
  },
};
