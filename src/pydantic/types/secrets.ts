// SecretStr and SecretBytes.

import { equals, isTrue } from "../../python/runtime/comparison.ts";
import { computeSequenceKey } from "../../python/runtime/hashing.ts";
import { getLength } from "../../python/runtime/iteration.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { repr, str } from "../../python/runtime/repr.ts";
import { PyBytes } from "../../python/runtime/scalars.ts";
import { BYTES, createBuiltInType, type PyType, STR } from "../../python/runtime/types.ts";
import { type HashKey, PyObject, type Value } from "../../python/runtime/values.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import type { Config, Validator } from "../validation/validator.ts";

const SECRET_STR = createBuiltInType("SecretStr", "pydantic.types");
const SECRET_BYTES = createBuiltInType("SecretBytes", "pydantic.types");

class Secret extends PyObject {
  constructor(
    readonly type: PyType,
    readonly value: Value,
  ) {
    super();
  }

  private get mask(): Value {
    const maskText = isTrue(this.value) ? "**********" : "";
    return this.type === SECRET_STR ? maskText : new PyBytes(maskText);
  }

  override str(): string {
    return str(this.mask);
  }

  override repr(): string {
    return `${this.type.name}(${repr(this.mask)})`;
  }

  override getLength(): number {
    return getLength(this.value);
  }

  override equals(other: Value): boolean {
    return other instanceof Secret && other.type === this.type && equals(other.value, this.value);
  }

  override computeHashKey(): HashKey {
    return computeSequenceKey(this.type.name, [this.value]);
  }
}

for (const type of [SECRET_STR, SECRET_BYTES]) {
  defineMembers(type, {
    construct: { [`${type.name}(secret_value)`]: (value: Value) => new Secret(type, value) },
    methods: { "get_secret_value()": (self: Secret) => self.value },
  });
}

function createSecretValidator(type: PyType, contentSchema: Schema, isStrict: boolean, config: Config): Validator {
  const contentValidator = contentSchema.withConstraint("strict", isStrict).build(config);
  const [errorType, typeLabel] = type === SECRET_STR ? ["string_type", "string"] : ["bytes_type", "bytes"];
  const afterValidatorName = `function-after[${type.name}(), ${contentValidator.name}]`;
  const jsonOrPythonName = `json-or-python[json=${afterValidatorName},python=union[is-instance[${type.name}],${afterValidatorName}]]`;
  return {
    name: `lax-or-strict[lax=${jsonOrPythonName},strict=${jsonOrPythonName}]`,
    rejectsJson: contentValidator.rejectsJson,
    validate(input, state) {
      if (input instanceof Secret && input.type === type) return input;
      const value = contentValidator.validate(input, state);
      if (value !== undefined) return new Secret(type, value);
      // Every failure, including a length limit from the config, is reported as a type error.
      state.issues.pop();
      return state.addIssue(errorType, `Input should be a valid ${typeLabel}`, input);
    },
  };
}

export const SECRET_TYPE_GROUP: TypeGroup = {
  resolve(origin, _args, scope) {
    const type = [SECRET_STR, SECRET_BYTES].find((candidate) => candidate === origin);
    if (type === undefined) return undefined;
    const contentSchema = scope.resolveSchema(type === SECRET_STR ? STR : BYTES);
    return new Schema({
      kind: "lax-or-strict",
      constraints: ["strict"],
      build: (_constraints, isStrict, config) => createSecretValidator(type, contentSchema, isStrict, config),
    });
  },
  constants: { SecretStr: SECRET_STR, SecretBytes: SECRET_BYTES },
};
