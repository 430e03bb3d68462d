import { createBuiltInType, type PyType } from "./types.ts";
import { PyObject, type Value } from "./values.ts";

/**
 * A Python exception. It is thrown directly, and does not extend Error, because capturing a stack trace takes
 * microseconds.
 */
export class PyException extends PyObject {
  /** The instance attributes that user code has assigned, or null if there are none. */
  attributes: Map<string, Value> | null = null;

  constructor(
    readonly type: PyType,
    public args: readonly Value[],
  ) {
    super();
  }

  override getAttribute(name: string): Value | undefined {
    return this.attributes?.get(name);
  }

  override setAttribute(name: string, value: Value): true {
    if (this.type.lookUpAttribute(name) instanceof PyObject)
      throw new Unsupported(`assigning to an exception's ${name}`);
    this.attributes ??= new Map();
    this.attributes.set(name, value);
    return true;
  }
}

/**
 * An exception that a function returns instead of throwing. A JavaScript throw is as slow as validating several fields.
 */
export class RaisedException {
  constructor(readonly exception: Value) {}
}

/** The source line being executed, or null if no source is running. */
export const executionState: { line: number | null } = { line: null };

/** The source uses a construct that CPython supports and this subset does not. Python code cannot catch this error. */
export class Unsupported extends Error {
  override name = "Unsupported";

  constructor(
    readonly construct: string,
    public line: number | null = executionState.line,
  ) {
    super(construct);
  }
}

/** A limit on steps, memory or depth was exceeded. Python code cannot catch this error. */
export class LimitExceeded extends Error {
  override name = "LimitExceeded";
}

/** The built-in exception types, by name. */
export const EXCEPTION_TYPES = new Map<string, PyType>();

function defineExceptionType(name: string, base?: PyType): PyType {
  const type = createBuiltInType(name, "", base);
  EXCEPTION_TYPES.set(name, type);
  return type;
}

export const BASE_EXCEPTION = defineExceptionType("BaseException");
export const EXCEPTION = defineExceptionType("Exception", BASE_EXCEPTION);
export const ARITHMETIC_ERROR = defineExceptionType("ArithmeticError", EXCEPTION);
export const ZERO_DIVISION_ERROR = defineExceptionType("ZeroDivisionError", ARITHMETIC_ERROR);
export const OVERFLOW_ERROR = defineExceptionType("OverflowError", ARITHMETIC_ERROR);
export const ASSERTION_ERROR = defineExceptionType("AssertionError", EXCEPTION);
export const ATTRIBUTE_ERROR = defineExceptionType("AttributeError", EXCEPTION);
defineExceptionType("ImportError", EXCEPTION);
export const LOOKUP_ERROR = defineExceptionType("LookupError", EXCEPTION);
export const INDEX_ERROR = defineExceptionType("IndexError", LOOKUP_ERROR);
export const KEY_ERROR = defineExceptionType("KeyError", LOOKUP_ERROR);
export const NAME_ERROR = defineExceptionType("NameError", EXCEPTION);
export const UNBOUND_LOCAL_ERROR = defineExceptionType("UnboundLocalError", NAME_ERROR);
export const RUNTIME_ERROR = defineExceptionType("RuntimeError", EXCEPTION);
export const NOT_IMPLEMENTED_ERROR = defineExceptionType("NotImplementedError", RUNTIME_ERROR);
export const STOP_ITERATION = defineExceptionType("StopIteration", EXCEPTION);
export const TYPE_ERROR = defineExceptionType("TypeError", EXCEPTION);
export const VALUE_ERROR = defineExceptionType("ValueError", EXCEPTION);

export function createPyError(type: PyType, message: Value): PyException {
  return new PyException(type, [message]);
}

export function createTypeError(message: string): PyException {
  return createPyError(TYPE_ERROR, message);
}

export function createValueError(message: string): PyException {
  return createPyError(VALUE_ERROR, message);
}

export function isException(error: unknown, type: PyType): error is PyException {
  return error instanceof PyException && error.type.isSubtypeOf(type);
}

const ADDITIONAL_EXCEPTIONS: [base: string, names: string][] = [
  ["BaseException", "GeneratorExit KeyboardInterrupt SystemExit"],
  ["Exception", "BufferError EOFError MemoryError OSError ReferenceError SyntaxError SystemError Warning"],
  ["ArithmeticError", "FloatingPointError"],
  ["ImportError", "ModuleNotFoundError"],
  ["RuntimeError", "RecursionError"],
  ["ValueError", "UnicodeError"],
  ["UnicodeError", "UnicodeDecodeError UnicodeEncodeError"],
  ["OSError", "ConnectionError FileExistsError FileNotFoundError IsADirectoryError NotADirectoryError"],
  ["OSError", "PermissionError TimeoutError"],
  ["Warning", "DeprecationWarning FutureWarning PendingDeprecationWarning RuntimeWarning SyntaxWarning UserWarning"],
];
for (const [base, names] of ADDITIONAL_EXCEPTIONS) {
  for (const name of names.split(" ")) defineExceptionType(name, EXCEPTION_TYPES.get(base));
}
for (const alias of ["IOError", "EnvironmentError"])
  EXCEPTION_TYPES.set(alias, EXCEPTION_TYPES.get("OSError") as PyType);
