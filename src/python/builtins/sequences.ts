// list, tuple and slice.

import { requireIndex, tryUnwrapInt } from "../runtime/arguments.ts";
import { applyKeyFunction } from "../runtime/attributes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { compare, isIdenticalOrEqual, isTrue } from "../runtime/comparison.ts";
import { createPyError, createTypeError, createValueError, INDEX_ERROR } from "../runtime/exceptions.ts";
import { PySlice, SLICE } from "../runtime/items.ts";
import { iterate, toList } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { repr } from "../runtime/repr.ts";
import { LIST, TUPLE } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

/**
 * V8 uses Timsort, as CPython does, and only tests whether the comparator result is negative, so errors and NaN
 * ordering match CPython.
 */
export function sortItems(items: readonly Value[], key: Value = null, reverse: Value = false): Value[] {
  const isReversed = isTrue(reverse);
  const keyedItems = items.map((item) => ({ item, sortKey: applyKeyFunction(key, item) }));
  if (isReversed) keyedItems.reverse();
  keyedItems.sort((a, b) => {
    consumeSteps();
    return compare("<", a.sortKey, b.sortKey) ? -1 : 0;
  });
  if (isReversed) keyedItems.reverse();
  return keyedItems.map(({ item }) => item);
}

function clampIndex(index: number, length: number): number {
  return index < 0 ? Math.max(0, index + length) : Math.min(index, length);
}

function findItemIndex(
  items: readonly Value[],
  target: Value,
  startBound: Value = 0,
  endBound: Value = items.length,
): number {
  const [start, end] = [startBound, endBound].map((bound) => {
    if (tryUnwrapInt(bound) === undefined)
      throw createTypeError("slice indices must be integers or have an __index__ method");
    return clampIndex(requireIndex(bound), items.length);
  });
  consumeStepsForSize(items.length);
  for (let index = start; index < end && index < items.length; index++)
    if (isIdenticalOrEqual(items[index], target)) return index;
  return -1;
}

function countItem(items: readonly Value[], target: Value): number {
  consumeStepsForSize(items.length);
  return items.reduce((total: number, item) => total + Number(isIdenticalOrEqual(item, target)), 0);
}

function appendItem(list: Value[], item: Value): null {
  consumeSteps();
  list.push(item);
  return null;
}

defineMembers(LIST, {
  construct: { "list(items?)": (items?: Value) => (items === undefined ? [] : toList(items)) },
  methods: {
    "append(item)": appendItem,
    "extend(items)": (list: Value[], items: Value) => {
      for (const item of items === list ? toList(list) : iterate(items)) appendItem(list, item);
      return null;
    },
    "insert(position, item)": (list: Value[], position: Value, item: Value) => {
      const index = clampIndex(requireIndex(position), list.length);
      consumeStepsForSize(list.length - index);
      list.splice(index, 0, item);
      return null;
    },
    "pop(position?, /)": (list: Value[], position: Value = -1) => {
      const index = requireIndex(position);
      if (list.length === 0) throw createPyError(INDEX_ERROR, "pop from empty list");
      const resolvedIndex = index < 0 ? index + list.length : index;
      if (resolvedIndex < 0 || resolvedIndex >= list.length) throw createPyError(INDEX_ERROR, "pop index out of range");
      consumeStepsForSize(list.length - resolvedIndex);
      return list.splice(resolvedIndex, 1)[0];
    },
    "remove(item)": (list: Value[], item: Value) => {
      const index = findItemIndex(list, item);
      if (index === -1) throw createValueError("list.remove(x): x not in list");
      list.splice(index, 1);
      return null;
    },
    "index(item, from?, to?)": (list: Value[], item: Value, startBound?: Value, endBound?: Value) => {
      const index = findItemIndex(list, item, startBound, endBound);
      if (index === -1) throw createValueError(`${repr(item)} is not in list`);
      return index;
    },
    "count(item)": countItem,
    "copy()": toList,
    "clear()": (list: Value[]) => {
      list.length = 0;
      return null;
    },
    "reverse()": (list: Value[]) => {
      consumeStepsForSize(list.length);
      list.reverse();
      return null;
    },
    "sort(*, key?, reverse?)": (list: Value[], key?: Value, reverse?: Value) => {
      // As in CPython, the list appears empty to a key function during the sort.
      let items = list.splice(0);
      try {
        items = sortItems(items, key, reverse);
        if (list.length > 0) throw createValueError("list modified during sort");
      } finally {
        list.length = 0;
        for (const item of items) list.push(item);
      }
      return null;
    },
  },
});

defineMembers(TUPLE, {
  construct: { "tuple(items?)": (items: Value = []) => new PyTuple(toList(items)) },
  methods: {
    "count(item)": ({ items }: PyTuple, item: Value) => countItem(items, item),
    "index(item, from?, to?)": ({ items }: PyTuple, item: Value, startBound?: Value, endBound?: Value) => {
      const index = findItemIndex(items, item, startBound, endBound);
      if (index === -1) throw createValueError("tuple.index(x): x not in tuple");
      return index;
    },
  },
});

defineMembers(SLICE, {
  construct: {
    "slice(first, second?, third?)": (first: Value, stop?: Value, step: Value = null) =>
      stop === undefined ? new PySlice(null, first, null) : new PySlice(first, stop, step),
  },
  properties: {
    start: (slice: PySlice) => slice.start,
    stop: (slice: PySlice) => slice.stop,
    step: (slice: PySlice) => slice.step,
  },
  unsupported: "indices",
});
