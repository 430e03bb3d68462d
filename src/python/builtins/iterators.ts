// The built-ins that create and consume iterators.

import { requireInt } from "../runtime/arguments.ts";
import { applyKeyFunction, call } from "../runtime/attributes.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import { compare, isTrue } from "../runtime/comparison.ts";
import { createTypeError, createValueError, PyException, STOP_ITERATION, Unsupported } from "../runtime/exceptions.ts";
import { getItem } from "../runtime/items.ts";
import { createNextFunction, getLength, type NextFunction, PyIterator, toList } from "../runtime/iteration.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../runtime/natives.ts";
import { applyBinaryOperator } from "../runtime/operators.ts";
import { PyBytes } from "../runtime/scalars.ts";
import { createBuiltInType, getTypeName, PyType, unwrapPrimitive } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";
import { DICT_KEYS, DictView } from "./dict-views.ts";
import { PyRange } from "./range.ts";
import { sortItems } from "./sequences.ts";

const ITERATOR = createBuiltInType("iterator");

/**
 * Iterators can be nested to any depth and each level adds a JavaScript stack frame, so each counts toward the
 * recursion limit.
 */
function createNestedNextFunction(items: Value): NextFunction {
  const advance = createNextFunction(items);
  if (Array.isArray(items)) return advance;
  return () => {
    enterRecursiveCall();
    try {
      return advance();
    } finally {
      leaveRecursiveCall();
    }
  };
}

/** Defines an iterator class such as `zip`. Arguments are validated on construction, and items are produced lazily. */
function defineIteratorType(signature: string, createIteratorFunction: (...args: never[]) => NextFunction): PyType {
  const type = createBuiltInType(signature.split("(")[0]);
  const construct = (...args: never[]): PyIterator => new PyIterator(createIteratorFunction(...args), type);
  return defineMembers(type, { construct: { [signature]: construct } });
}

function createLengthMismatchError(index: number, comparison: string): unknown {
  return createValueError(
    `zip() argument ${index + 1} is ${comparison} than argument${index === 1 ? " 1" : `s 1-${index}`}`,
  );
}

function zipIterables(iterables: readonly Value[], isStrict: boolean): () => Value[] | undefined {
  const iterators = iterables.map(createNestedNextFunction);
  return () => {
    const row: Value[] = [];
    for (const advance of iterators) {
      const item = advance();
      if (item === undefined) break;
      row.push(item);
    }
    if (row.length === iterators.length) return row.length === 0 ? undefined : row;
    if (isStrict && row.length > 0) throw createLengthMismatchError(row.length, "shorter");
    const longerIndex = isStrict ? iterators.findIndex((advance, index) => index > 0 && advance() !== undefined) : -1;
    if (longerIndex !== -1) throw createLengthMismatchError(longerIndex, "longer");
    return undefined;
  };
}

function createReversedNextFunction(sequence: Value): NextFunction {
  const isIndexed =
    typeof unwrapPrimitive(sequence) === "string" || sequence instanceof PyTuple || sequence instanceof PyBytes;
  if (isIndexed || sequence instanceof PyType) return createNextFunction(toList(sequence).reverse());
  const view = sequence instanceof PyDict ? new DictView(DICT_KEYS, sequence) : sequence;
  if (view instanceof PyObject && view.iterateReversed) return view.iterateReversed();
  if (Array.isArray(sequence) || sequence instanceof PyRange) {
    let index = getLength(sequence);
    return () => (index > 0 && index <= getLength(sequence) ? getItem(sequence, --index) : undefined);
  }
  if (sequence instanceof PyObject && sequence.getItem && sequence.getLength?.() !== undefined)
    throw new Unsupported(`reversed() of a ${getTypeName(sequence)}`);
  throw createTypeError(`'${getTypeName(sequence)}' object is not reversible`);
}

export const ITERATOR_TYPES: readonly PyType[] = [
  defineIteratorType("enumerate(iterable, start?)", (items: Value, start: Value = 0) => {
    let nextIndex: Value = requireInt(start);
    const advance = createNestedNextFunction(items);
    return () => {
      const item = advance();
      if (item === undefined) return undefined;
      const pair = new PyTuple([nextIndex, item]);
      nextIndex = applyBinaryOperator("+", nextIndex, 1);
      return pair;
    };
  }),
  defineIteratorType("filter(test, items)", (predicate: Value, items: Value) => {
    const advance = createNestedNextFunction(items);
    return () => {
      let item = advance();
      while (item !== undefined && !isTrue(applyKeyFunction(predicate, item))) item = advance();
      return item;
    };
  }),
  defineIteratorType("map(change, *iterables)", (mapper: Value, iterables: Value[]) => {
    if (iterables.length === 0) throw createTypeError("map() must have at least two arguments.");
    const readRow = zipIterables(iterables, false);
    return () => {
      const row = readRow();
      return row && call(mapper, row);
    };
  }),
  defineIteratorType("zip(*iterables, strict?)", (iterables: Value[], strict: Value = false) => {
    const readRow = zipIterables(iterables, isTrue(strict));
    return () => {
      const row = readRow();
      return row && new PyTuple(row);
    };
  }),
  defineIteratorType("reversed(items)", createReversedNextFunction),
];

function createMinMaxFunction(name: string, operator: "<" | ">"): NativeBody {
  return (args: Value[], key: Value = null, fallback?: Value) => {
    if (args.length === 0) throw createTypeError(`${name} expected at least 1 argument, got 0`);
    if (args.length > 1 && fallback !== undefined)
      throw createTypeError(`Cannot specify a default for ${name}() with multiple positional arguments`);
    let bestItem = fallback;
    let bestKey: Value | undefined;
    const advance = createNextFunction(args.length === 1 ? args[0] : args);
    for (let item = advance(); item !== undefined; item = advance()) {
      consumeSteps();
      const itemKey = applyKeyFunction(key, item);
      if (bestKey !== undefined && !compare(operator, itemKey, bestKey)) continue;
      bestItem = item;
      bestKey = itemKey;
    }
    if (bestItem === undefined) throw createValueError(`${name}() iterable argument is empty`);
    return bestItem;
  };
}

function hasItemWithTruthValue(items: Value, truthValue: boolean): boolean {
  const advance = createNextFunction(items);
  for (let item = advance(); item !== undefined; item = advance()) if (isTrue(item) === truthValue) return true;
  return false;
}

export const ITERATION_FUNCTIONS: Record<string, NativeBody> = {
  "all(items)": (items: Value) => !hasItemWithTruthValue(items, false),
  "any(items)": (items: Value) => hasItemWithTruthValue(items, true),
  "len(items)": getLength,
  "max(*items, key?, default?)": createMinMaxFunction("max", ">"),
  "min(*items, key?, default?)": createMinMaxFunction("min", "<"),
  "sorted(items, *, key?, reverse?)": (items: Value, key?: Value, reverse?: Value) =>
    sortItems(toList(items), key, reverse),
  "iter(items, sentinel?)": (items: Value, sentinel?: Value) => {
    if (sentinel !== undefined) throw new Unsupported("iter with a sentinel");
    return items instanceof PyIterator ? items : new PyIterator(createNextFunction(items), ITERATOR);
  },
  "next(items, fallback?)": (iterator: Value, fallback?: Value) => {
    if (!(iterator instanceof PyIterator))
      throw createTypeError(`'${getTypeName(iterator)}' object is not an iterator`);
    const item = iterator.next();
    if (item !== undefined) return item;
    if (fallback === undefined) throw new PyException(STOP_ITERATION, []);
    return fallback;
  },
};
