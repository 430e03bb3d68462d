// Raising and catching exceptions.
import { call } from "../../runtime/attributes.ts";
import { PyTuple } from "../../runtime/collections.ts";
import { ASSERTION_ERROR, BASE_EXCEPTION, createTypeError, PyException } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { PyType } from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";

function isExceptionType(value: Value): value is PyType {
  return value instanceof PyType && value.isSubtypeOf(BASE_EXCEPTION);
}

/** Returns the exception that `raise value from cause` throws. */
export function resolveRaisedException(value: Value, cause: Value): Value {
  const exception = isExceptionType(value) ? call(value, []) : value;
  if (!(exception instanceof PyException)) return createTypeError("exceptions must derive from BaseException");
  const isValidCause = cause === null || (isExceptionType(cause) ? call(cause, []) : cause) instanceof PyException;
  return isValidCause ? exception : createTypeError("exception causes must derive from BaseException");
}

export function createAssertionError(args: readonly Value[]): PyException {
  return new PyException(ASSERTION_ERROR, args);
}

export function matchesExceptionType(error: PyException, expectedType: Value): boolean {
  const types = expectedType instanceof PyTuple ? expectedType.items : [expectedType];
  consumeSteps(types.length >> 1);
  if (!types.every(isExceptionType))
    throw createTypeError("catching classes that do not inherit from BaseException is not allowed");
  return types.some((type) => error.type.isSubtypeOf(type));
}
