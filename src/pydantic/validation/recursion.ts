// Validators for records and aliases, which may be recursive.
import { enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { Config, ValidationState, Validator } from "./validator.ts";

/** A placeholder for a validator that is still being built. */
class ValidatorReference implements Validator {
  name = "...";
  rejectsJson = false;
  private target: Validator = this;

  setTarget(target: Validator): void {
    this.target = target;
    this.name = target.name;
    this.rejectsJson = target.rejectsJson ?? false;
  }

  validate(input: Value, state: ValidationState): Value | undefined {
    enterRecursiveCall();
    try {
      return this.target.validate(input, state);
    } finally {
      leaveRecursiveCall();
    }
  }
}

const validatorCache = new WeakMap<Config, Map<unknown, ValidatorReference>>();

/** Returns the cached validator for `key` and `config`, building it on first use. */
export function getOrBuildValidator(config: Config, key: unknown, build: () => Validator): Validator {
  const validatorsByKey = validatorCache.get(config) ?? new Map<unknown, ValidatorReference>();
  validatorCache.set(config, validatorsByKey);
  const validator = validatorsByKey.get(key) ?? new ValidatorReference();
  if (validatorsByKey.has(key)) return validator;
  validatorsByKey.set(key, validator);
  enterRecursiveCall();
  try {
    validator.setTarget(build());
    return validator;
  } catch (error) {
    validatorsByKey.delete(key);
    throw error;
  } finally {
    leaveRecursiveCall();
  }
}
