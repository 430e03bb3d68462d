// PydanticUseDefault and PydanticOmit, which propagate until a field with a default or a container handles them.
import { isImported } from "../../python/compile/imports.ts";
import { EXCEPTION, PyException, Unsupported } from "../../python/runtime/exceptions.ts";
import { executionBudget } from "../../python/runtime/limits.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { ValidationState, Validator } from "./validator.ts";

const CORE_MODULE_NAME = "pydantic_core._pydantic_core";
export const SCHEMA_ERROR = createBuiltInType("SchemaError", CORE_MODULE_NAME, EXCEPTION);
export const USE_DEFAULT = createBuiltInType("PydanticUseDefault", CORE_MODULE_NAME, EXCEPTION);
export const OMIT = createBuiltInType("PydanticOmit", CORE_MODULE_NAME, EXCEPTION);

const UNCAUGHT_MESSAGES = new Map([
  [OMIT, "Uncaught Omit error, please check your usage of `default` validators."],
  [
    USE_DEFAULT,
    "Uncaught `PydanticUseDefault` exception: the error was raised in a field validator and no default value is available for that field.",
  ],
]);

class SignalRequest extends PyException {
  override str(): string {
    return `${this.type.name}()`;
  }
}

for (const kind of UNCAUGHT_MESSAGES.keys()) {
  kind.construct = (type, args, keywords) => {
    if (type !== kind || args.length > 0 || keywords !== null) throw new Unsupported(`this use of ${kind.name}`);
    return new SignalRequest(kind, []);
  };
}

/** A propagating SignalRequest. Its type is SchemaError, the exception that results if no validator handles it. */
export class Signal extends PyException {
  constructor(
    readonly kind: PyType,
    readonly state: ValidationState,
  ) {
    super(SCHEMA_ERROR, [UNCAUGHT_MESSAGES.get(kind) as string]);
  }
}

const ON_ERROR_OMIT_KEY = "pydantic.OnErrorOmit";

/** Validators install signal handlers only for a source that can raise signals, so other sources have no overhead. */
export function enableSignals(): void {
  executionBudget.moduleState.set(ON_ERROR_OMIT_KEY, OMIT);
}

function canRaiseSignals(): boolean {
  return executionBudget.moduleState.has(ON_ERROR_OMIT_KEY) || isImported(USE_DEFAULT) || isImported(OMIT);
}

/**
 * Converts an exception that escapes a validator function to the error to rethrow. Signals do not propagate through
 * Python code.
 */
export function toPropagatedError(error: unknown, state: ValidationState): unknown {
  if (error instanceof Signal) return new PyException(SCHEMA_ERROR, error.args);
  if (!(error instanceof SignalRequest)) return error;
  return canRaiseSignals()
    ? new Signal(error.type, state)
    : new Unsupported(`${error.type.name} without an import by name`);
}

type SignalHandler = (signal: Signal, state: ValidationState) => Value | undefined;

export function addSignalHandler(innerValidator: Validator, handler: SignalHandler): Validator {
  if (!canRaiseSignals()) return innerValidator;
  return {
    get name() {
      return innerValidator.name;
    },
    rejectsJson: innerValidator.rejectsJson,
    validate(input, state) {
      const { data, fieldName } = state;
      const issueStart = state.issues.length;
      try {
        return innerValidator.validate(input, state);
      } catch (error) {
        if (!(error instanceof Signal) || error.state !== state) throw error;
        state.issues.length = issueStart;
        Object.assign(state, { data, fieldName });
        return handler(error, state);
      }
    },
  };
}

/** Wraps a container's item validator so that an omitted item produces neither a value nor an issue. */
export function allowOmission(itemValidator: Validator): Validator {
  return addSignalHandler(itemValidator, (signal) => {
    if (signal.kind !== OMIT) throw signal;
    return undefined;
  });
}

export function rejectSignals(innerValidator: Validator, contextName: string): Validator {
  return addSignalHandler(innerValidator, ({ kind }) => {
    throw new Unsupported(`${kind.name} in ${contextName}`);
  });
}
