// The functions of pydantic_core.core_schema that custom types commonly use.

import { DECIMAL } from "../../python/modules/decimal/decimal.ts";
import { call, isCallable } from "../../python/runtime/attributes.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { type Parameter, PyFunction } from "../../python/runtime/functions.ts";
import { isEnumMember } from "../../python/runtime/instances.ts";
import { toList } from "../../python/runtime/iteration.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { type NativeBody, PyModule } from "../../python/runtime/natives.ts";
import { GenericAlias, LITERAL, SpecialForm } from "../../python/runtime/type-forms.ts";
import { BOOL, BYTES, createBuiltInType, FLOAT, INT, NONE_TYPE, PyType, STR } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { createInstanceSchema } from "../validation/annotations.ts";
import {
  createCallbackSchema,
  getCallableName,
  toCallback,
  VALIDATION_INFO,
  VALIDATOR_MODES,
  type ValidatorMode,
} from "../validation/functions.ts";
import { ANY_SCHEMA, Schema, type Scope } from "../validation/schema.ts";
import type { Config, Options, Validator } from "../validation/validator.ts";
import { createDictSchema } from "./dicts.ts";
import { createListSchema } from "./sequences.ts";
import { createNullableSchema, createUnionSchema } from "./unions.ts";

const CORE_SCHEMA = createBuiltInType("dict");
for (const name of "clear copy get items keys pop popitem setdefault update values".split(" "))
  CORE_SCHEMA.unsupportedAttributes.add(name);

function rejectInspection(): never {
  throw new Unsupported("inspecting a core schema");
}

/** A dict in Python. Here it is opaque, and can only be passed as an argument or returned. */
export class CoreSchema extends PyObject {
  readonly type = CORE_SCHEMA;

  constructor(readonly createSchema: (scope: Scope) => Schema) {
    super();
  }

  static fromSchema(schema: Schema): CoreSchema {
    return new CoreSchema(() => schema);
  }

  override getItem = rejectInspection;
  override setItem = rejectInspection;
  override contains = rejectInspection;
  override iterate = rejectInspection;
  override applyBinaryOperator = rejectInspection;
  override repr = rejectInspection;
}

export function toSchema(value: Value, scope: Scope): Schema {
  if (!(value instanceof CoreSchema)) throw new Unsupported("a core schema not created by core_schema");
  consumeSteps(20);
  enterRecursiveCall();
  try {
    return value.createSchema(scope);
  } finally {
    leaveRecursiveCall();
  }
}

/** `takesInfo` determines whether `target` receives `info`, regardless of its signature. */
export function createFunctionSchema(
  mode: ValidatorMode,
  target: Value,
  takesInfo: boolean,
  innerSchema: Schema,
): Schema {
  if (!isCallable(target)) throw new Unsupported("a validator that cannot be called");
  captureValue(target);
  const parameterCount = 1 + Number(mode === "wrap") + Number(takesInfo);
  const parameters = new Array<Parameter>(parameterCount).fill({
    name: "value",
    kind: "positional",
    hasDefault: false,
  });
  const wrapper = new PyFunction(getCallableName(target), parameters, (args) => call(target, args));
  return createCallbackSchema(mode, toCallback(wrapper, mode), innerSchema);
}

function createCompoundSchema(kind: string, build: (config: Config) => Validator): Schema {
  return new Schema({ kind, constraints: [], build: (_constraints, _isStrict, config) => build(config) });
}

export function createChainSchema(steps: readonly Schema[]): Schema {
  if (steps.length === 0) throw new Unsupported("a chain of no validators");
  return createCompoundSchema("chain", (config) => {
    const validators = steps.map((step) => step.build(config));
    if (validators.length === 1) return validators[0];
    return {
      name: `chain[${validators.map(({ name }) => name.replace(/^chain\[(.*)\]$/s, "$1")).join(",")}]`,
      rejectsJson: validators[0].rejectsJson,
      validate(input, state) {
        consumeSteps(validators.length);
        let value: Value | undefined = input;
        for (const validator of validators) if (value !== undefined) value = validator.validate(value, state);
        return value;
      },
    };
  });
}

function createJsonOrPythonSchema(jsonSchema: Schema, pythonSchema: Schema): Schema {
  return createCompoundSchema("json-or-python", (config) => {
    const pythonValidator = pythonSchema.build(config);
    return {
      name: `json-or-python[json=${jsonSchema.build(config).name},python=${pythonValidator.name}]`,
      rejectsJson: pythonValidator.rejectsJson,
      validate: (input, state) => pythonValidator.validate(input, state),
    };
  });
}

/** Options that do not affect validation. */
const IGNORED_OPTIONS = ["serialization", "metadata", "json_schema_input_schema"];

function applyOptions(schema: Schema, options: Options, functionName: string): Schema {
  let constrainedSchema = schema;
  for (const [name, value] of options) {
    if (value === null || IGNORED_OPTIONS.includes(name)) continue;
    if (name === "union_mode" || !schema.family.constraints.includes(name))
      throw new Unsupported(`the argument ${name} of ${functionName}()`);
    constrainedSchema = constrainedSchema.withConstraint(name, value);
  }
  return constrainedSchema;
}

type SchemaFactory = (scope: Scope, ...args: (Value | undefined)[]) => Schema;

/**
 * `parameters` are the positional parameters, whose arguments are passed to `createSchema`. Keywords are constraints.
 */
function defineSchemaFunction(
  name: string,
  parameters: readonly string[],
  createSchema: SchemaFactory,
): [string, NativeBody] {
  const body = (...boundArgs: (Value | undefined)[]): Value => {
    const options = boundArgs[parameters.length] as unknown as Options;
    return new CoreSchema((scope) =>
      applyOptions(createSchema(scope, ...boundArgs.slice(0, parameters.length)), options, name),
    );
  };
  return [`${name}(${[...parameters, "**options"].join(", ")})`, body];
}

function toSchemaOrAny(scope: Scope, value: Value = null): Schema {
  return value === null ? ANY_SCHEMA : toSchema(value, scope);
}

function toSchemas(scope: Scope, values: Value = null): Schema[] {
  return toList(values).map((value) => toSchema(value, scope));
}

function toUnionSchema(scope: Scope, choices: Value = null): Schema {
  const members = toSchemas(scope, choices);
  if (members.length < 2) throw new Unsupported("a union_schema() of fewer than two choices");
  return createUnionSchema(members);
}

function toLiteralSchema(scope: Scope, expected: Value = null): Schema {
  if (!Array.isArray(expected) || expected.length === 0 || expected.some(isEnumMember))
    throw new Unsupported("this literal_schema()");
  return scope.resolveSchema(new GenericAlias(LITERAL, [...expected]));
}

function toInstanceSchema(_scope: Scope, type: Value = null): Schema {
  if (!(type instanceof PyType)) throw new Unsupported("is_instance_schema() of a value that is not a class");
  return createInstanceSchema(type);
}

function defineValidatorFunction(mode: ValidatorMode, takesInfo: boolean): [string, NativeBody] {
  return defineSchemaFunction(
    `${takesInfo ? "with" : "no"}_info_${mode}_validator_function`,
    mode === "plain" ? ["function"] : ["function", "schema"],
    (scope, target = null, innerSchema = null) =>
      createFunctionSchema(mode, target, takesInfo, mode === "plain" ? ANY_SCHEMA : toSchema(innerSchema, scope)),
  );
}

const SCALAR_TYPES = { str: STR, bytes: BYTES, int: INT, float: FLOAT, bool: BOOL, none: NONE_TYPE, decimal: DECIMAL };
const SERIALIZER_SCHEMA = new CoreSchema(() => {
  throw new Unsupported("a serializer schema used as a validator schema");
});

export const CORE_SCHEMA_HINT = new SpecialForm("CoreSchema");

export const CORE_SCHEMA_MODULE = new PyModule(
  "pydantic_core.core_schema",
  {
    ValidationInfo: VALIDATION_INFO,
    FieldValidationInfo: VALIDATION_INFO,
    CoreSchema: CORE_SCHEMA_HINT,
    ValidatorFunctionWrapHandler: new SpecialForm("ValidatorFunctionWrapHandler"),
  },
  {
    ...Object.fromEntries([
      ...Object.entries(SCALAR_TYPES).map(([name, type]) =>
        defineSchemaFunction(`${name}_schema`, [], (scope) => scope.resolveSchema(type)),
      ),
      ...VALIDATOR_MODES.flatMap((mode) => [defineValidatorFunction(mode, false), defineValidatorFunction(mode, true)]),
      defineSchemaFunction("any_schema", [], () => ANY_SCHEMA),
      defineSchemaFunction("literal_schema", ["expected"], toLiteralSchema),
      defineSchemaFunction("is_instance_schema", ["cls"], toInstanceSchema),
      defineSchemaFunction("union_schema", ["choices"], toUnionSchema),
      defineSchemaFunction("chain_schema", ["steps"], (scope, steps) => createChainSchema(toSchemas(scope, steps))),
      defineSchemaFunction("nullable_schema", ["schema"], (scope, innerSchema = null) =>
        createNullableSchema(toSchema(innerSchema, scope)),
      ),
      defineSchemaFunction("list_schema", ["items_schema?"], (scope, items) =>
        createListSchema(toSchemaOrAny(scope, items)),
      ),
      defineSchemaFunction("dict_schema", ["keys_schema?", "values_schema?"], (scope, keys, values) =>
        createDictSchema(toSchemaOrAny(scope, keys), toSchemaOrAny(scope, values)),
      ),
      defineSchemaFunction(
        "json_or_python_schema",
        ["json_schema", "python_schema"],
        (scope, jsonSchema = null, pythonSchema = null) =>
          createJsonOrPythonSchema(toSchema(jsonSchema, scope), toSchema(pythonSchema, scope)),
      ),
    ]),
    "to_string_ser_schema(*, when_used?)": () => SERIALIZER_SCHEMA,
    "plain_serializer_function_ser_schema(function, *, info_arg?, return_schema?, when_used?)": () => SERIALIZER_SCHEMA,
    "wrap_serializer_function_ser_schema(function, *, info_arg?, schema?, return_schema?, when_used?)": () =>
      SERIALIZER_SCHEMA,
  },
);
