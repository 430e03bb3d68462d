import { BYTE_ARRAY } from "../../builtins/byte-array.ts";
import { isCallable } from "../../runtime/attributes.ts";
import { PyDict, PySet } from "../../runtime/collections.ts";
import { tryComputeHashKey } from "../../runtime/hashing.ts";
import { Instance } from "../../runtime/instances.ts";
import { PyIterator } from "../../runtime/iteration.ts";
import { PyModule } from "../../runtime/natives.ts";
import { SUBSCRIPTABLE_TYPES } from "../../runtime/type-forms.ts";
import { BYTES, createBuiltInType, getType, LIST, type PyType, SET, STR, TUPLE } from "../../runtime/types.ts";
import { PyObject, type Value } from "../../runtime/values.ts";
import { DEQUE } from "./types.ts";

type InstancePredicate = (value: Value) => boolean;

function defineAbstractType(name: string, isInstance: InstancePredicate): PyType {
  const type = createBuiltInType(name, "collections.abc");
  type.isVirtualInstance = isInstance;
  SUBSCRIPTABLE_TYPES.add(type);
  return type;
}

function isBuiltInNamed(value: Value, ...names: string[]): boolean {
  const type = getType(value);
  return type.isBuiltIn && names.includes(type.name);
}

const isDict: InstancePredicate = (value) => value instanceof PyDict;
const isMapping: InstancePredicate = (value) => isDict(value) || isBuiltInNamed(value, "mappingproxy");
const isMutableSequence: InstancePredicate = (value) => [LIST, DEQUE, BYTE_ARRAY].includes(getType(value));
const isSet: InstancePredicate = (value) => value instanceof PySet || isBuiltInNamed(value, "dict_keys", "dict_items");
const isSequence: InstancePredicate = (value) =>
  [LIST, STR, TUPLE, BYTES, BYTE_ARRAY, DEQUE].some((type) => getType(value).isSubtypeOf(type)) ||
  isBuiltInNamed(value, "range");

/** Returns a predicate for whether a value has `methodName`, a special method that every built-in container has. */
function createProtocolCheck(methodName: string, hook: "iterate" | "getLength" | "contains"): InstancePredicate {
  return (value) => {
    if (isSequence(value) || isMapping(value) || isSet(value)) return true;
    if (!(value instanceof Instance)) return value instanceof PyObject && value[hook] !== undefined;
    const isModel = value.type.mro.some((type) => type.isBuiltIn && type.name === "BaseModel");
    return value.type.lookUpAttribute(methodName) !== undefined || (hook === "iterate" && isModel);
  };
}

function isHashable(value: Value): boolean {
  if (value instanceof Instance) return tryComputeHashKey(value) !== undefined;
  return !(isMutableSequence(value) || isMapping(value) || (isSet(value) && getType(value).name !== "frozenset"));
}

const isIterable = createProtocolCheck("__iter__", "iterate");
const isSized = createProtocolCheck("__len__", "getLength");
const isContainer = createProtocolCheck("__contains__", "contains");

export const ABSTRACT_TYPES = {
  Iterable: defineAbstractType("Iterable", isIterable),
  Iterator: defineAbstractType("Iterator", (value) => value instanceof PyIterator),
  Generator: defineAbstractType("Generator", (value) => isBuiltInNamed(value, "generator")),
  Sized: defineAbstractType("Sized", isSized),
  Container: defineAbstractType("Container", isContainer),
  Collection: defineAbstractType("Collection", (value) => isIterable(value) && isSized(value)),
  Sequence: defineAbstractType("Sequence", isSequence),
  MutableSequence: defineAbstractType("MutableSequence", isMutableSequence),
  Mapping: defineAbstractType("Mapping", isMapping),
  MutableMapping: defineAbstractType("MutableMapping", isDict),
  Set: defineAbstractType("Set", isSet),
  MutableSet: defineAbstractType("MutableSet", (value) => getType(value) === SET),
  Hashable: defineAbstractType("Hashable", isHashable),
  Callable: defineAbstractType("Callable", isCallable),
};

export const COLLECTIONS_ABC_MODULE = new PyModule("collections.abc", ABSTRACT_TYPES);
