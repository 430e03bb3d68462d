import { type PyException, Unsupported } from "./exceptions.ts";
import { getTypeName } from "./types.ts";
import { PyObject, type Value } from "./values.ts";

/** The operand of a with statement. Only built-ins can be context managers. */
export abstract class ContextManager extends PyObject {
  enter(): Value {
    return null;
  }

  /** Runs whether the block completes normally or raises. */
  exit(): void {}

  suppressesException(_error: PyException): boolean {
    return false;
  }
}

export function requireContextManager(value: Value): ContextManager {
  if (value instanceof ContextManager) return value;
  throw new Unsupported(`a with statement on a ${getTypeName(value)}`);
}
