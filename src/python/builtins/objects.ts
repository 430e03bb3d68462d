// The built-ins that inspect any object: its type, attributes, string form and identity.

import { createHash } from "node:crypto";
import { requireIndex, requireString, requireStringArgument } from "../runtime/arguments.ts";
import {
  getAttribute,
  isCallable,
  setAttribute,
  tryGetAttribute,
  validateAttributeName,
} from "../runtime/attributes.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  OVERFLOW_ERROR,
  Unsupported,
} from "../runtime/exceptions.ts";
import { ascii, format } from "../runtime/formatting/format.ts";
import { computeHashKey, computeSequenceKey, getObjectId } from "../runtime/hashing.ts";
import { Instance, isEnumMember } from "../runtime/instances.ts";
import { getLength } from "../runtime/iteration.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../runtime/natives.ts";
import { toExactRatio } from "../runtime/ratios.ts";
import { repr, str } from "../runtime/repr.ts";
import { PyBytes, toInt } from "../runtime/scalars.ts";
import { GenericAlias, isGenericAlias, TypeForm, UNION } from "../runtime/type-forms.ts";
import { getType, getTypeName, isInstance, PyType, TYPE, unwrapPrimitive } from "../runtime/types.ts";
import { type Int, PyObject, type Value } from "../runtime/values.ts";

/** Whether any class in `classes`, the second argument of isinstance or issubclass, satisfies `predicate`. */
function matchesAnyClass(classes: Value, predicate: (type: PyType) => boolean, errorMessage: string): boolean {
  if (classes instanceof PyType) return predicate(classes);
  const members =
    classes instanceof PyTuple ? classes.items : isGenericAlias(classes, UNION) ? classes.args : undefined;
  if (members !== undefined) {
    enterRecursiveCall();
    try {
      consumeSteps(members.length);
      return members.some((member) => matchesAnyClass(member, predicate, errorMessage));
    } finally {
      leaveRecursiveCall();
    }
  }
  if (classes instanceof GenericAlias && classes.args.length === 0)
    return matchesAnyClass(classes.origin, predicate, errorMessage);
  // Python's error message depends on the source syntax of the type form, which is not stored.
  if (classes instanceof TypeForm) throw new Unsupported("a class check against a subscripted or special type");
  throw createTypeError(errorMessage);
}

function isSubclass(candidate: Value, type: PyType): boolean {
  if (candidate instanceof TypeForm) throw new Unsupported("issubclass of a type annotation");
  if (!(candidate instanceof PyType)) throw createTypeError("issubclass() arg 1 must be a class");
  if (candidate.isSubtypeOf(type)) return true;
  if (type.isVirtualInstance) throw new Unsupported(`issubclass with ${type.name}`);
  return false;
}

function toAttributeName(name: Value): string {
  return validateAttributeName(
    requireString(name, (actualType) => `attribute name must be string, not '${actualType}'`),
  );
}

const HASH_BITS = 61n;
const HASH_MODULUS = 2n ** HASH_BITS - 1n;

/**
 * Matches CPython for ints and finite floats. CPython randomizes string hashes per process, so any value is valid for a
 * string.
 */
function hash(value: Value): Int {
  const key = (value instanceof Instance ? value.callHashMethod() : undefined) ?? computeHashKey(value);
  if (typeof key === "bigint" || (typeof key === "number" && Number.isFinite(key))) {
    const [numerator, denominator] = typeof key === "bigint" ? [key, 1n] : toExactRatio(key);
    // The denominator is a power of two, and 2**61 is congruent to 1 modulo HASH_MODULUS.
    const denominatorExponent = BigInt(denominator.toString(2).length - 1) % HASH_BITS;
    const result = (numerator << (HASH_BITS - denominatorExponent)) % HASH_MODULUS;
    return result === -1n ? -2 : toInt(result);
  }
  consumeSteps(8);
  return createHash("sha256")
    .update(computeSequenceKey("hash", [value]), "utf16le")
    .digest()
    .readIntBE(0, 6);
}

function ord(value: Value): number {
  const text = value instanceof PyBytes ? value.text : unwrapPrimitive(value);
  if (typeof text !== "string")
    throw createTypeError(`ord() expected string of length 1, but ${getTypeName(value)} found`);
  if (getLength(text) !== 1)
    throw createTypeError(`ord() expected a character, but string of length ${getLength(text)} found`);
  return text.codePointAt(0) as number;
}

function vars(value?: Value): Value {
  if (value instanceof Instance && !isEnumMember(value)) return PyDict.createView(value.attributes);
  if (value === undefined || (value instanceof PyObject && (value.getAttribute || !value.type.isBuiltIn)))
    throw new Unsupported("vars() of a non-instance");
  throw createTypeError("vars() argument must have __dict__ attribute");
}

export const OBJECT_FUNCTIONS: Record<string, NativeBody> = {
  "isinstance(value, classes)": (value: Value, classes: Value) =>
    matchesAnyClass(
      classes,
      (type) => isInstance(value, type),
      "isinstance() arg 2 must be a type, a tuple of types, or a union",
    ),
  "issubclass(candidate, classes)": (candidate: Value, classes: Value) =>
    matchesAnyClass(
      classes,
      (type) => isSubclass(candidate, type),
      "issubclass() arg 2 must be a class, a tuple of classes, or a union",
    ),
  "callable(value)": isCallable,
  "getattr(value, attribute, fallback?)": (value: Value, name: Value, fallback?: Value) => {
    if (fallback === undefined) return getAttribute(value, toAttributeName(name));
    const attribute = tryGetAttribute(value, toAttributeName(name));
    return attribute === undefined ? fallback : attribute;
  },
  "hasattr(value, attribute)": (value: Value, name: Value) =>
    tryGetAttribute(value, toAttributeName(name)) !== undefined,
  "setattr(target, attribute, assigned)": (target: Value, name: Value, value: Value) => {
    setAttribute(target, toAttributeName(name), value);
    return null;
  },
  "vars(value?)": vars,
  "hash(value)": hash,
  "id(value)": (value: Value) => {
    if (typeof value !== "object" || value === null) throw new Unsupported(`id() of a ${getTypeName(value)}`);
    return getObjectId(value);
  },
  "repr(value)": repr,
  "ascii(value)": ascii,
  "format(shown, spec?)": (value: Value, spec: Value = "") =>
    format(value, requireStringArgument(spec, "format() argument 2")),
  "print(*values, sep?, end?, file?, flush?)": (values: Value[]) => {
    // Output is discarded, but str() of a value may raise.
    for (const value of values) str(value);
    return null;
  },
  "ord(character)": ord,
  "chr(code)": (value: Value) => {
    const code = requireIndex(value);
    if (code >= 2 ** 31 || code < -(2 ** 31))
      throw createPyError(OVERFLOW_ERROR, "Python int too large to convert to C int");
    if (code < 0 || code > 0x10ffff) throw createValueError("chr() arg not in range(0x110000)");
    return String.fromCodePoint(code);
  },
};

defineMembers(TYPE, {
  construct: {
    "type(*args)": (args: Value[]) => {
      if (args.length === 3) throw new Unsupported("type() with three arguments");
      if (args.length !== 1) throw createTypeError("type() takes 1 or 3 arguments");
      return getType(args[0]);
    },
  },
  unsupported: "mro",
});
