// Argument conversion for the datetime module.
import { requireIndex } from "../../runtime/arguments.ts";
import { createPyError, createTypeError, OVERFLOW_ERROR, type PyException } from "../../runtime/exceptions.ts";
import { createNativeFunction, type NativeBody } from "../../runtime/natives.ts";
import type { Constructor } from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";

/** An argument that is undefined when omitted. */
export type OptionalArgument = Value | undefined;

export function createOverflowError(message: string): PyException {
  return createPyError(OVERFLOW_ERROR, message);
}

/** Converts an argument that CPython stores in a C int. */
export function toCInt(value: OptionalArgument, defaultValue: number = 0): number {
  if (value === undefined) return defaultValue;
  const int = requireIndex(value);
  if (Math.abs(int) >= 2 ** 63) throw createOverflowError("Python int too large to convert to C long");
  if (int >= 2 ** 31) throw createOverflowError("signed integer is greater than maximum");
  if (int < -(2 ** 31)) throw createOverflowError("signed integer is less than minimum");
  return int;
}

export function toRequiredCInt(value: OptionalArgument, name: string, position: number): number {
  if (value === undefined) throw createTypeError(`function missing required argument '${name}' (pos ${position})`);
  return toCInt(value);
}

/**
 * Creates a constructor whose argument count errors omit the function name. A model reply can trigger them, as in
 * `date(*parts)`.
 */
export function createAnonymousConstructor(signature: string, body: NativeBody): Constructor {
  const { call } = createNativeFunction(signature, body);
  const maxArgumentCount = signature.split(",").length - Number(signature.includes("*"));
  const maxPositionalCount = signature.split(", *")[0].split(",").length;
  return (_type, args, keywords) => {
    const argumentCount = args.length + (keywords?.size ?? 0);
    if (argumentCount > maxArgumentCount)
      throw createTypeError(`function takes at most ${maxArgumentCount} arguments (${argumentCount} given)`);
    if (args.length > maxPositionalCount)
      throw createTypeError(`function takes at most ${maxPositionalCount} positional arguments (${args.length} given)`);
    return call(args, keywords);
  };
}
