// set and frozenset.

import { PySet } from "../runtime/collections.ts";
import { isSubset } from "../runtime/comparison.ts";
import { createPyError, KEY_ERROR } from "../runtime/exceptions.ts";
import { computeSetLookupKey } from "../runtime/hashing.ts";
import { iterate } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../runtime/natives.ts";
import { applySetOperator } from "../runtime/operators.ts";
import { FROZENSET, type PyType, SET } from "../runtime/types.ts";
import type { BinaryOperator, Value } from "../runtime/values.ts";

function createSet(items: Value, type: PyType = SET): PySet {
  const set = new PySet(iterate(items), type);
  consumeSteps(set.size);
  return set;
}

function toSet(items: Value): PySet {
  return items instanceof PySet ? items : createSet(items);
}

function combineSets(operator: BinaryOperator, set: PySet, otherIterables: readonly Value[]): PySet {
  if (otherIterables.length === 0) return createSet(set, set.type);
  return otherIterables.reduce(
    (result: PySet, other) => applySetOperator(operator, result, toSet(other)) as PySet,
    set,
  );
}

function discardMember(set: PySet, member: Value): boolean {
  return set.membersByHash.delete(computeSetLookupKey(member));
}

function isDisjoint(set: PySet, other: Value): boolean {
  for (const item of iterate(other)) if (set.has(item)) return false;
  return true;
}

function isSuperset(set: PySet, other: Value): boolean {
  for (const item of iterate(other)) if (!set.has(item)) return false;
  return true;
}

function addMember(set: PySet, member: Value): null {
  consumeSteps();
  set.add(member);
  return null;
}

const SHARED_METHODS: Record<string, NativeBody> = {
  "copy()": (set: PySet) => createSet(set, set.type),
  "union(*others)": (set: PySet, otherIterables: Value[]) => combineSets("|", set, otherIterables),
  "intersection(*others)": (set: PySet, otherIterables: Value[]) => combineSets("&", set, otherIterables),
  "difference(*others)": (set: PySet, otherIterables: Value[]) => combineSets("-", set, otherIterables),
  "symmetric_difference(items)": (set: PySet, other: Value) => combineSets("^", set, [other]),
  "issubset(items)": (set: PySet, other: Value) => isSubset(set, toSet(other)),
  "issuperset(items)": isSuperset,
  "isdisjoint(items)": isDisjoint,
};

defineMembers(FROZENSET, {
  construct: { "frozenset(items?)": (items: Value = []) => createSet(items, FROZENSET) },
  methods: SHARED_METHODS,
});

defineMembers(SET, {
  construct: { "set(items?)": (items: Value = []) => createSet(items) },
  methods: {
    ...SHARED_METHODS,
    "add(member)": addMember,
    "discard(member)": (set: PySet, member: Value) => {
      discardMember(set, member);
      return null;
    },
    "remove(member)": (set: PySet, member: Value) => {
      if (!discardMember(set, member)) throw createPyError(KEY_ERROR, member);
      return null;
    },
    "pop()": (set: PySet) => {
      if (set.size === 0) throw createPyError(KEY_ERROR, "pop from an empty set");
      consumeSteps(set.size);
      const [member] = set.getMembers();
      discardMember(set, member);
      return member;
    },
    "clear()": (set: PySet) => set.replaceMembers(new PySet()),
    "update(*others)": (set: PySet, otherIterables: Value[]) => {
      for (const other of otherIterables) for (const member of iterate(other)) addMember(set, member);
      return null;
    },
    "intersection_update(*others)": (set: PySet, otherIterables: Value[]) =>
      set.replaceMembers(combineSets("&", set, otherIterables)),
    "difference_update(*others)": (set: PySet, otherIterables: Value[]) =>
      set.replaceMembers(combineSets("-", set, otherIterables)),
    "symmetric_difference_update(items)": (set: PySet, other: Value) =>
      set.replaceMembers(combineSets("^", set, [other])),
  },
});
