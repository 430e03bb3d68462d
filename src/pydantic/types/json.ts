// Json and JsonValue.

import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { parseJson } from "../../python/runtime/json.ts";
import { consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { PyBytes, PyFloat } from "../../python/runtime/scalars.ts";
import { ANY, SpecialForm } from "../../python/runtime/type-forms.ts";
import { DICT, unwrapPrimitive } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema, wrapSchema } from "../validation/schema.ts";
import { Exactness, isEnabled, type SchemaFamily } from "../validation/validator.ts";
import { findJsonSyntaxError } from "./json-syntax.ts";

/** Pydantic validates the parsed text in JSON mode. These validators behave identically in JSON and Python modes. */
const MODE_INDEPENDENT_VALIDATOR_PATTERN = /^(constrained-)?(any|int|float|str|bool|none|list|dict|nullable|)$/;

function createJsonSchema(contentSchema: Schema): Schema {
  const { family } = wrapSchema("json", contentSchema, (contentValidator, config) => {
    if (
      isEnabled(config, "strict") ||
      !contentValidator.name.split(/[[\],]/).every((name) => MODE_INDEPENDENT_VALIDATOR_PATTERN.test(name))
    )
      throw new Unsupported(`Json of ${contentValidator.name}`);
    return {
      name: `json[${contentValidator.name}]`,
      validate(input, state) {
        const text = unwrapPrimitive(input);
        if (text instanceof PyBytes) throw new Unsupported("bytes as Json");
        if (typeof text !== "string")
          return state.addIssue("json_type", "JSON input should be string, bytes or bytearray", input);
        state.floorExactness(Exactness.lax);
        consumeStepsForSize(text.length);
        const error = findJsonSyntaxError(text);
        if (error !== null) return state.addIssue("json_invalid", `Invalid JSON: ${error}`, input);
        return contentValidator.validate(parseJson(text), state);
      },
    };
  });
  return new Schema(family);
}

function isJsonValue(value: Value): boolean {
  enterRecursiveCall();
  try {
    if (Array.isArray(value)) return value.every(isJsonValue);
    if (!(value instanceof PyDict && value.type === DICT))
      return value instanceof PyFloat || !(value instanceof PyObject);
    return value.entries().every(([key, member]) => typeof key === "string" && isJsonValue(member));
  } finally {
    leaveRecursiveCall();
  }
}

const jsonValueFamily: SchemaFamily = {
  kind: "json-or-python",
  constraints: [],
  build(_constraints, _isStrict, config) {
    const setting = [...config.keys()].find((name) => name.startsWith("str_") || name === "allow_inf_nan");
    if (setting !== undefined) throw new Unsupported(`JsonValue with the setting ${setting}`);
    return {
      name: "json-or-python[json=any,python=tagged-union[list[...],dict[str,...],str,bool,int,float,none]]",
      validate(input) {
        if (!isJsonValue(input)) throw new Unsupported("a Python object as a JsonValue");
        return input;
      },
    };
  },
};

const JSON_TEXT = new SpecialForm("Json");
const JSON_VALUE = new SpecialForm("JsonValue");

export const JSON_TYPE_GROUP: TypeGroup = {
  families: [[JSON_VALUE, jsonValueFamily]],
  resolve: (origin, [contentType = ANY], scope) =>
    origin === JSON_TEXT ? createJsonSchema(scope.resolveSchema(contentType)) : undefined,
  constants: { Json: JSON_TEXT, JsonValue: JSON_VALUE },
};
