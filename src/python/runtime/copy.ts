import { PyDict, PySet, PyTuple } from "./collections.ts";
import { consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "./limits.ts";
import { PyObject, type Value } from "./values.ts";

/** Copies a mutable value, applying `copyMember` to each member. An immutable value is returned unchanged. */
export function copyValue(value: Value, copyMember: (member: Value) => Value): Value {
  if (Array.isArray(value)) {
    consumeStepsForSize(value.length);
    return value.map((member) => copyMember(member));
  }
  if (!(value instanceof PyObject)) return value;
  if (value.copy) return value.copy(copyMember);
  if (value instanceof PyTuple) return new PyTuple(copyValue([...value.items], copyMember) as Value[], value.type);
  if (!(value instanceof PyDict || value instanceof PySet)) return value;
  consumeStepsForSize(value.size * 8);
  if (value instanceof PySet) return new PySet(value.membersByHash.values(), value.type);
  const dict = new PyDict(value.type);
  for (const [key, member] of value.entries()) dict.set(key, copyMember(member));
  return dict;
}

/** An object that is referenced more than once is copied once. */
export function deepCopy(root: Value): Value {
  let copies: Map<Value, Value> | undefined;
  const copyMember = (value: Value): Value => {
    enterRecursiveCall();
    try {
      if (typeof value !== "object" || value === null) return value;
      copies ??= new Map();
      const copy = copies.get(value) ?? copyValue(value, copyMember);
      copies.set(value, copy);
      return copy;
    } finally {
      leaveRecursiveCall();
    }
  };
  return copyValue(root, copyMember);
}
