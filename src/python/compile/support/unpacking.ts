// Destructures values for assignments and match statements.
import { tryGetAttribute } from "../../runtime/attributes.ts";
import { PyDict, PySet, PyTuple } from "../../runtime/collections.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { tryIterate } from "../../runtime/iteration.ts";
import { consumeStepsForSize } from "../../runtime/limits.ts";
import {
  BOOL,
  BYTES,
  DICT,
  FLOAT,
  FROZENSET,
  getType,
  getTypeName,
  INT,
  isInstance,
  LIST,
  PyType,
  SET,
  STR,
  TUPLE,
} from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";

/** In a class pattern, these types match their single positional pattern against the subject itself. */
const SELF_MATCHING_TYPES = new Set([BOOL, BYTES, DICT, FLOAT, FROZENSET, INT, LIST, SET, STR, TUPLE]);

/** Returns one value for each of `targetCount` targets. `starIndex` is the index of the starred target, or -1. */
export function unpackIterable(value: Value, targetCount: number, starIndex: number): readonly Value[] {
  if (starIndex === -1 && value instanceof PyTuple && value.items.length === targetCount) return value.items;
  const iterable = tryIterate(value);
  if (iterable === undefined) throw createTypeError(`cannot unpack non-iterable ${getTypeName(value)} object`);
  const items: Value[] = [];
  for (const item of iterable) {
    if (starIndex === -1 && items.length === targetCount)
      throw createValueError(`too many values to unpack (expected ${targetCount})`);
    items.push(item);
  }
  if (items.length < (starIndex === -1 ? targetCount : targetCount - 1)) {
    const expected = starIndex === -1 ? targetCount : `at least ${targetCount - 1}`;
    throw createValueError(`not enough values to unpack (expected ${expected}, got ${items.length})`);
  }
  if (starIndex !== -1) items.splice(starIndex, 0, items.splice(starIndex, items.length - targetCount + 1));
  return items;
}

export function matchSequence(subject: Value, patternCount: number, starIndex: number): readonly Value[] | null {
  if (["range", "deque"].includes(getType(subject).name))
    throw new Unsupported(`a sequence pattern on a ${getTypeName(subject)}`);
  const items = subject instanceof PyTuple ? subject.items : subject;
  if (!Array.isArray(items) || (starIndex === -1 ? items.length !== patternCount : items.length < patternCount - 1))
    return null;
  return unpackIterable(subject, patternCount, starIndex);
}

/** Returns the values of `keys`, followed by a dict of the remaining entries if `includesRest` is true. */
export function matchMapping(subject: Value, keys: readonly Value[], includesRest: boolean): Value[] | null {
  if (getTypeName(subject) === "mappingproxy") throw new Unsupported("a mapping pattern on a mappingproxy");
  if (!(subject instanceof PyDict)) return null;
  const values = keys.map((key) => subject.get(key));
  if (keys.length > 1 && new PySet(keys).size < keys.length) throw new Unsupported("a pattern with a repeated key");
  if (values.includes(undefined)) return null;
  if (!includesRest) return values as Value[];
  consumeStepsForSize(subject.size * 8);
  const remainingEntries = PyDict.fromEntries(subject.entries());
  for (const key of keys) remainingEntries.delete(key);
  return [...(values as Value[]), remainingEntries];
}

/** Returns the values of the attributes `names`, preceded by `subject` if `includesSubject` is true. */
export function matchInstance(
  subject: Value,
  type: Value,
  names: readonly string[],
  includesSubject: boolean,
): Value[] | null {
  if (!(type instanceof PyType)) throw new Unsupported("a class pattern whose type is not a class");
  if (!isInstance(subject, type)) return null;
  if (includesSubject && !SELF_MATCHING_TYPES.has(type)) throw new Unsupported(`a positional pattern for ${type.name}`);
  const values = includesSubject ? [subject] : [];
  for (const name of names) {
    const value = tryGetAttribute(subject, name);
    if (value === undefined) return null;
    values.push(value);
  }
  return values;
}
