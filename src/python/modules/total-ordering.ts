import { UserClass } from "../runtime/classes.ts";
import { equals, isTrue } from "../runtime/comparison.ts";
import { createValueError, Unsupported } from "../runtime/exceptions.ts";
import { callSpecialMethod } from "../runtime/instances.ts";
import { NativeMethod } from "../runtime/natives.ts";
import { Signature } from "../runtime/signature.ts";
import { NOT_IMPLEMENTED } from "../runtime/singletons.ts";
import type { PyObject, Value } from "../runtime/values.ts";

/** In Python's order of preference for the root method, from which the other comparisons are derived. */
const ORDERING_METHODS = ["__lt__", "__le__", "__gt__", "__ge__"];

const isStrict = (name: string): boolean => name.endsWith("t__");
const isLess = (name: string): boolean => name.startsWith("__l");

function deriveComparison(rootMethod: string, name: string, self: PyObject, other: Value): Value {
  const result = callSpecialMethod(self, rootMethod, [other]);
  if (result === undefined) return NOT_IMPLEMENTED;
  const isSameDirection = isLess(rootMethod) === isLess(name);
  const isSatisfied = isTrue(result) === isSameDirection;
  if (!isSameDirection && isStrict(rootMethod) !== isStrict(name)) return isSatisfied;
  return isStrict(name) ? isSatisfied && !equals(self, other) : isSatisfied || equals(self, other);
}

/** Implements `functools.total_ordering`. */
export function applyTotalOrdering(type: Value): Value {
  if (
    !(type instanceof UserClass) ||
    type.isBuiltIn ||
    type.mro.some(({ name }) => /^(?:int|str|float|tuple)$/.test(name))
  )
    throw new Unsupported("total_ordering on this class");
  const rootMethod = ORDERING_METHODS.find((name) => type.lookUpAttribute(name) !== undefined);
  if (rootMethod === undefined) throw createValueError("must define at least one ordering operation: < > <= >=");
  for (const name of ORDERING_METHODS.filter((candidate) => type.lookUpAttribute(candidate) === undefined)) {
    const body = (self: PyObject, other: Value): Value => deriveComparison(rootMethod, name, self, other);
    type.attributes.set(name, new NativeMethod(type, new Signature(`${name}(other)`), body));
  }
  return type;
}
