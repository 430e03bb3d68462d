// Computes the hash keys under which dicts and sets store values.

import { PyDict, PySet, PyTuple } from "./collections.ts";
import { equals } from "./comparison.ts";
import { createTypeError, isException, PyException, TYPE_ERROR, Unsupported } from "./exceptions.ts";
import {
  consumeSteps,
  consumeStepsForSize,
  enterRecursiveCall,
  executionBudget,
  leaveRecursiveCall,
} from "./limits.ts";
import { PyBytes, PyFloat, toInt } from "./scalars.ts";
import { BYTES, getTypeName, SET } from "./types.ts";
import type { HashKey, Int, PyObject, Value } from "./values.ts";
/**
 * Creates a key for a value that no primitive represents. It starts with NUL, so it cannot collide with a string's key.
 */
export function createCompoundKey(kind: string, text: string): string {
  consumeStepsForSize(text.length);
  return `\0${kind}:${text}`;
}

const objectIds = new WeakMap<object, number>();
let lastObjectId = 0;

export function getObjectId(object: object): number {
  if (!objectIds.has(object)) objectIds.set(object, ++lastObjectId);
  return objectIds.get(object) as number;
}

/** Computes the hash key of a sequence of values. */
export function computeSequenceKey(kind: string, parts: Iterable<Value>, isOrdered: boolean = true): string {
  enterRecursiveCall();
  try {
    const encodedKeys = Array.from(parts, (part) => {
      const key = computeHashKey(part);
      if (typeof key === "string") return `${key.length}"${key}`;
      return typeof key === "object" && key !== null ? `#${getObjectId(key)}` : String(key);
    });
    return createCompoundKey(kind, (isOrdered ? encodedKeys : encodedKeys.sort()).join());
  } finally {
    leaveRecursiveCall();
  }
}

/** 1, 1.0 and True have the same key. */
export function computeFloatKey(value: number): HashKey {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? toInt(BigInt(value)) : value;
}

export function computeHashKey(value: Value): HashKey {
  if (typeof value === "string") return value.charCodeAt(0) === 0 ? createCompoundKey("str", value) : value;
  if (typeof value === "boolean") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof PyFloat) return computeFloatKey(value.value);
  if (value instanceof PyTuple) return computeSequenceKey("tuple", value.items);
  if (value instanceof PyBytes) {
    if (value.type !== BYTES) throw createUnhashableError(value);
    return createCompoundKey("bytes", value.text);
  }
  if (value instanceof PySet && value.type !== SET) return computeSetLookupKey(value);
  if (Array.isArray(value) || value instanceof PyDict || value instanceof PySet) throw createUnhashableError(value);
  if (value.computeHashKey) return value.computeHashKey();
  return value.primitive === undefined ? value : computeHashKey(value.primitive);
}

/** Computes the key for a set lookup, where Python treats a set as the equal frozenset. */
export function computeSetLookupKey(value: Value): HashKey {
  return value instanceof PySet
    ? computeSequenceKey("set", value.membersByHash.values(), false)
    : computeHashKey(value);
}

export function createUnhashableError(value: Value): unknown {
  return createTypeError(`unhashable type: '${getTypeName(value)}'`);
}

/** Returns undefined if `value` is unhashable. */
export function tryComputeHashKey(value: Value): HashKey | undefined {
  try {
    return computeHashKey(value);
  } catch (error) {
    if (isException(error, TYPE_ERROR)) return undefined;
    throw error;
  }
}

/** Maps each result of a user-defined `__hash__` to a bucket of objects, no two of which are equal. */
export function getHashBuckets(): Map<string, Value[]> {
  const { moduleState } = executionBudget;
  if (!moduleState.has("hashed")) moduleState.set("hashed", new Map());
  return moduleState.get("hashed") as Map<string, Value[]>;
}

/** Objects with the same hash may be unequal, so the key includes the index of the equal object in the hash bucket. */
export function computeEqualityKey(object: PyObject, hash: Int | string): string {
  const bucket = getHashBuckets().get(String(hash)) ?? [];
  getHashBuckets().set(String(hash), bucket);
  consumeSteps(bucket.length);
  let index = bucket.indexOf(object);
  try {
    if (index === -1) index = bucket.findIndex((candidate) => equals(candidate, object));
  } catch (error) {
    // Python would call `__eq__` only if both objects were in the same container.
    throw error instanceof PyException
      ? new Unsupported("an __eq__ that raises for objects with the same hash")
      : error;
  }
  return createCompoundKey("hash", `${hash} ${index === -1 ? bucket.push(object) - 1 : index}`);
}
