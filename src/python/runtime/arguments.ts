// Validates the arguments of built-ins, with CPython's error messages.

import { tryUnwrapNumber } from "./comparison.ts";
import { createPyError, createTypeError, createValueError, OVERFLOW_ERROR, type PyException } from "./exceptions.ts";
import { PyBytes, PyFloat, toInt } from "./scalars.ts";
import { getTypeName, unwrapPrimitive } from "./types.ts";
import { type Int, PyObject, type Value } from "./values.ts";

/** Converts an int or a bool to an int. Returns undefined for any other type. */
export function tryUnwrapInt(value: Value): Int | undefined {
  const unwrapped = unwrapPrimitive(value);
  if (typeof unwrapped === "boolean") return Number(unwrapped);
  return typeof unwrapped === "number" || typeof unwrapped === "bigint" ? unwrapped : undefined;
}

/**
 * Requires an int argument. The result is approximate beyond the safe integer range, which suffices for a count or an
 * index.
 */
export function requireIndex(value: Value): number {
  const int = tryUnwrapInt(value);
  if (int === undefined) throw createTypeError(`'${getTypeName(value)}' object cannot be interpreted as an integer`);
  return Number(int);
}

/** Requires an int argument, and returns its exact value. */
export function requireInt(value: Value): Int {
  return tryUnwrapInt(value) ?? requireIndex(value);
}

export function convertIntToFloat(value: number | bigint): number {
  const float = Number(value);
  if (typeof value === "bigint" && !Number.isFinite(float))
    throw createPyError(OVERFLOW_ERROR, "int too large to convert to float");
  return float;
}

/** Requires a real number, as the functions of `math` do. */
export function requireReal(value: Value): number {
  const number = tryUnwrapNumber(value);
  if (number !== undefined) return convertIntToFloat(number);
  const converted = value instanceof PyObject ? value.convertToNumber?.("float") : undefined;
  if (converted instanceof PyFloat) return converted.value;
  throw createTypeError(`must be real number, not ${getTypeName(value)}`);
}

/** Requires a str argument. `formatMessage` receives the name of the actual type. */
export function requireString(
  value: Value,
  formatMessage: (actualType: string) => string = (actualType) => `must be str, not ${actualType}`,
): string {
  const unwrapped = unwrapPrimitive(value);
  if (typeof unwrapped !== "string") throw createTypeError(formatMessage(getTypeName(value)));
  return unwrapped;
}

/** Messages of the form "f() argument must be str" report None as "None", not as "NoneType". */
export function getArgumentTypeName(value: Value): string {
  return value === null ? "None" : getTypeName(value);
}

/**
 * Like `requireString`, with the message "<argumentLabel> must be str". `argumentLabel` is, for example, "replace()
 * argument 1".
 */
export function requireStringArgument(value: Value, argumentLabel: string): string {
  const unwrapped = unwrapPrimitive(value);
  if (typeof unwrapped !== "string")
    throw createTypeError(`${argumentLabel} must be str, not ${getArgumentTypeName(value)}`);
  return unwrapped;
}

export function requireBytes(value: Value): PyBytes {
  if (value instanceof PyBytes) return value;
  throw createTypeError(`a bytes-like object is required, not '${getTypeName(value)}'`);
}

export function createByteRangeError(): PyException {
  return createValueError("byte must be in range(0, 256)");
}

/** Converts an int from 0 to 255 to the character that represents it in a PyBytes. */
export function requireByte(value: Value): string {
  const code = requireIndex(value);
  if (code < 0 || code > 255) throw createByteRangeError();
  return String.fromCharCode(code);
}

/** Converts a float to an int by truncation, as `int()` does. */
export function convertFloatToInt(value: number): Int {
  if (Number.isNaN(value)) throw createValueError("cannot convert float NaN to integer");
  if (!Number.isFinite(value)) throw createPyError(OVERFLOW_ERROR, "cannot convert float infinity to integer");
  // Adding zero turns -0 into 0.
  const truncated = Math.trunc(value) + 0;
  return Number.isSafeInteger(truncated) ? truncated : toInt(BigInt(truncated));
}
