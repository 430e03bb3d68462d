// Truth testing, equality and ordering.
import { PyDict, PySet, PyTuple } from "./collections.ts";
import { createTypeError } from "./exceptions.ts";
import { consumeSteps, consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "./limits.ts";
import { hasNoSurrogates, PyBytes, PyFloat } from "./scalars.ts";
import { getTypeName, unwrapPrimitive } from "./types.ts";
import { type Ordering, PyObject, type Value } from "./values.ts";

export const REFLECTED_ORDERINGS: Record<Ordering, Ordering> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

export function isTrue(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof PyFloat) return value.value !== 0;
  if (value instanceof PyDict || value instanceof PySet) return value.size > 0;
  if (value instanceof PyTuple) return value.items.length > 0;
  if (value instanceof PyBytes) return value.text !== "";
  return value.isTrue?.() ?? (value.primitive === undefined ? value.getLength?.() !== 0 : isTrue(value.primitive));
}

/** Converts an int, float or bool to a JavaScript numeric value. Returns undefined for any other type. */
export function tryUnwrapNumber(value: Value): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "boolean") return Number(value);
  if (!(value instanceof PyObject)) return undefined;
  return value instanceof PyFloat
    ? value.value
    : value.primitive === undefined
      ? undefined
      : tryUnwrapNumber(value.primitive);
}

/** Identity or equality, as containers compare their members: an object matches itself, even a NaN. */
export function isIdenticalOrEqual(a: Value, b: Value): boolean {
  return a === b || equals(a, b);
}

function testEveryMember<T>(members: Iterable<T>, predicate: (member: T) => boolean): boolean {
  enterRecursiveCall();
  try {
    for (const member of members) {
      consumeSteps();
      if (!predicate(member)) return false;
    }
    return true;
  } finally {
    leaveRecursiveCall();
  }
}

function areSequencesEqual(a: readonly Value[], b: readonly Value[]): boolean {
  return a.length === b.length && testEveryMember(a.keys(), (index) => isIdenticalOrEqual(a[index], b[index]));
}

export function isSubset(a: PySet, b: PySet): boolean {
  return a.size <= b.size && testEveryMember(a.membersByHash.keys(), (hash) => b.membersByHash.has(hash));
}

export function areMapsEqual<Key>(a: ReadonlyMap<Key, Value>, b: ReadonlyMap<Key, Value>): boolean {
  return (
    a.size === b.size &&
    testEveryMember(a, ([key, value]) => b.has(key) && isIdenticalOrEqual(value, b.get(key) as Value))
  );
}

export function equals(a: Value, b: Value): boolean {
  return typeof a === typeof b && typeof a !== "object" ? a === b : areObjectsEqual(a, b);
}

function areObjectsEqual(a: Value, b: Value): boolean {
  const customResult =
    (a instanceof PyObject ? a.equals?.(b) : undefined) ?? (b instanceof PyObject ? b.equals?.(a) : undefined);
  return customResult ?? areBuiltInsEqual(a, b);
}

/** The fallback for when neither operand implements the ordering comparison. */
export function areBuiltInsEqual(a: Value, b: Value): boolean {
  const x = tryUnwrapNumber(a);
  const y = tryUnwrapNumber(b);
  // Unlike `===`, `<=` and `>=` compare a number with a bigint by value.
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (Array.isArray(a)) return Array.isArray(b) && areSequencesEqual(a, b);
  if (a instanceof PyTuple) return b instanceof PyTuple && areSequencesEqual(a.items, b.items);
  if (a instanceof PyDict) return b instanceof PyDict && areMapsEqual(a.valuesByHash, b.valuesByHash);
  if (a instanceof PySet) return b instanceof PySet && a.size === b.size && isSubset(a, b);
  if (a instanceof PyBytes) return b instanceof PyBytes && a.text === b.text;
  return unwrapPrimitive(a) === unwrapPrimitive(b);
}

/** Applies `operator` to two JavaScript primitives. */
export function comparePrimitives(
  operator: Ordering,
  a: number | bigint | string,
  b: number | bigint | string,
): boolean {
  return operator === "<" ? a < b : operator === ">" ? a > b : operator === "<=" ? a <= b : a >= b;
}

function compareStrings(operator: Ordering, a: string, b: string): boolean {
  consumeStepsForSize(Math.min(a.length, b.length));
  // Python orders strings by code point. UTF-8 preserves that order, and UTF-16 does not.
  return hasNoSurrogates(a) && hasNoSurrogates(b)
    ? comparePrimitives(operator, a, b)
    : comparePrimitives(operator, Buffer.compare(Buffer.from(a), Buffer.from(b)), 0);
}

function compareSequences(operator: Ordering, a: readonly Value[], b: readonly Value[]): boolean {
  let index = 0;
  const minLength = Math.min(a.length, b.length);
  testEveryMember(a.keys(), () => index < minLength && isIdenticalOrEqual(a[index], b[index]) && ++index > 0);
  return index < minLength ? compare(operator, a[index], b[index]) : comparePrimitives(operator, a.length, b.length);
}

export function compare(operator: Ordering, a: Value, b: Value): boolean {
  const x = a instanceof PyFloat ? a.value : a;
  const y = b instanceof PyFloat ? b.value : b;
  return typeof x === "number" && typeof y === "number"
    ? comparePrimitives(operator, x, y)
    : compareObjects(operator, a, b);
}

function compareObjects(operator: Ordering, a: Value, b: Value): boolean {
  const customResult =
    (a instanceof PyObject ? a.compare?.(operator, b) : undefined) ??
    (b instanceof PyObject ? b.compare?.(REFLECTED_ORDERINGS[operator], a) : undefined);
  return customResult ?? compareBuiltIns(operator, a, b);
}

/** The fallback for when neither operand implements the ordering comparison. */
export function compareBuiltIns(operator: Ordering, a: Value, b: Value): boolean {
  const x = tryUnwrapNumber(a);
  const y = tryUnwrapNumber(b);
  if (x !== undefined && y !== undefined) return comparePrimitives(operator, x, y);
  const left = unwrapPrimitive(a);
  const right = unwrapPrimitive(b);
  if (typeof left === "string" && typeof right === "string") return compareStrings(operator, left, right);
  if (Array.isArray(a) && Array.isArray(b)) return compareSequences(operator, a, b);
  if (a instanceof PyTuple && b instanceof PyTuple) return compareSequences(operator, a.items, b.items);
  if (a instanceof PyBytes && b instanceof PyBytes) return comparePrimitives(operator, a.text, b.text);
  if (a instanceof PySet && b instanceof PySet) {
    return comparePrimitives(operator, a.size, b.size) && (operator[0] === "<" ? isSubset(a, b) : isSubset(b, a));
  }
  throw createTypeError(`'${operator}' not supported between instances of '${getTypeName(a)}' and '${getTypeName(b)}'`);
}
