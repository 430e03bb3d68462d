// Validators that call functions defined in the source.

import { SourceFunction } from "../../python/compile/support/functions.ts";
import { call, findAttribute } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { RaisedException } from "../../python/runtime/exceptions.ts";
import { BoundMethod, PyFunction } from "../../python/runtime/functions.ts";
import { Instance } from "../../python/runtime/instances.ts";
import { createNativeFunction, defineMembers } from "../../python/runtime/natives.ts";
import { repr } from "../../python/runtime/repr.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { createUserError, failWithException, validateOrRaise } from "./exceptions.ts";
import { Schema, wrapSchema } from "./schema.ts";
import type { Config, ValidationState, Validator } from "./validator.ts";

export const VALIDATOR_MODES = ["before", "after", "wrap", "plain"] as const;
export type ValidatorMode = (typeof VALIDATOR_MODES)[number];

export const VALIDATION_INFO = createBuiltInType("ValidationInfo", "pydantic_core._pydantic_core");

class ValidationInfo extends PyObject {
  constructor(
    readonly state: ValidationState,
    readonly config: Config,
  ) {
    super();
  }

  get type(): PyType {
    return VALIDATION_INFO;
  }
}

defineMembers(VALIDATION_INFO, {
  properties: {
    data: ({ state }: ValidationInfo) => state.data && PyDict.createView(state.data),
    field_name: ({ state }: ValidationInfo) => state.fieldName,
    context: ({ state }: ValidationInfo) => state.context,
    mode: () => "python",
  },
  unsupported: "config",
});

/** A user function adapted for calls from a validator. `handler` is passed to wrap validators. */
export interface ValidatorCallback {
  name: string;
  run(value: Value, state: ValidationState, config: Config, handler?: Value): Value | RaisedException;
}

/** Returns the function's parameters, excluding bound ones, or undefined for a built-in. */
export function getParameters(target: Value): PyFunction["parameters"] | undefined {
  if (target instanceof BoundMethod) return getParameters(target.target)?.slice(1);
  if (target instanceof Instance && target.call) return getParameters(findAttribute(target, "__call__") ?? null);
  return target instanceof PyFunction ? target.parameters : undefined;
}

export function getCallableName(target: Value): string {
  if (target instanceof Instance) return repr(target);
  const name = findAttribute(target instanceof BoundMethod ? target.target : target, "__name__");
  return typeof name === "string" ? name : repr(target);
}

/** Pydantic counts the required positional parameters to decide whether a function takes `info`. */
export function countRequiredParameters(target: Value): number | undefined {
  return getParameters(target)?.filter(
    ({ kind, hasDefault }, index) => kind === "positional" && (index === 0 || !hasDefault),
  ).length;
}

export function toCallback(target: Value, mode: ValidatorMode): ValidatorCallback {
  const baseArgumentCount = mode === "wrap" ? 2 : 1;
  const parameterCount = countRequiredParameters(target) ?? baseArgumentCount;
  const name = getCallableName(target);
  if (parameterCount !== baseArgumentCount && parameterCount !== baseArgumentCount + 1)
    throw createUserError(`Unrecognized validator function signature for ${name} with mode=${mode}`);
  const [callee, self] = target instanceof BoundMethod ? [target.target, target.self] : [target, undefined];
  return {
    name,
    run(value, state, config, handler) {
      const args = self === undefined ? [value] : [self, value];
      if (handler !== undefined) args.push(handler);
      if (parameterCount > baseArgumentCount) args.push(new ValidationInfo(state, config));
      return callee instanceof SourceFunction ? callee.tryCall(args, null) : call(callee, args);
    },
  };
}

export function createCallbackValidator(
  mode: ValidatorMode,
  callback: ValidatorCallback,
  innerValidator: Validator,
  config: Config,
): Validator {
  const runCallback = (value: Value, input: Value, state: ValidationState, handler?: Value): Value | undefined => {
    let result: Value | RaisedException;
    try {
      result = callback.run(value, state, config, handler);
    } catch (error) {
      return failWithException(error, input, state);
    }
    return result instanceof RaisedException ? failWithException(result.exception, input, state) : result;
  };
  const name = `function-${mode}[${callback.name}()${mode === "before" || mode === "after" ? `, ${innerValidator.name}` : ""}]`;
  switch (mode) {
    case "before":
      return {
        name,
        validate(input, state) {
          const value = runCallback(input, input, state);
          return value === undefined ? undefined : innerValidator.validate(value, state);
        },
      };
    case "after":
      return {
        name,
        rejectsJson: innerValidator.rejectsJson,
        validate(input, state) {
          const value = innerValidator.validate(input, state);
          return value === undefined ? undefined : runCallback(value, input, state);
        },
      };
    case "wrap":
      return {
        name,
        validate: (input, state) =>
          runCallback(
            input,
            input,
            state,
            createNativeFunction("handler(value)", (value: Value) =>
              validateOrRaise(innerValidator, value, "ValidatorCallable", state),
            ),
          ),
      };
    case "plain":
      return { name, validate: (input, state) => runCallback(input, input, state) };
  }
}

export function createCallbackSchema(mode: ValidatorMode, callback: ValidatorCallback, innerSchema: Schema): Schema {
  const schema = wrapSchema(`function-${mode}`, innerSchema, (validator, config) =>
    createCallbackValidator(mode, callback, validator, config),
  );
  return mode === "plain" ? new Schema(schema.family) : schema;
}
