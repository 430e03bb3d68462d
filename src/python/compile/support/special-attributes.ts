// The uses of `super()` and of special methods that are allowed only where the compiler can detect them.

import { requireString } from "../../runtime/arguments.ts";
import { PyDict, PySet } from "../../runtime/collections.ts";
import { ATTRIBUTE_ERROR, createPyError, createTypeError, Unsupported } from "../../runtime/exceptions.ts";
import { Descriptor, PROPERTY } from "../../runtime/functions.ts";
import { Instance } from "../../runtime/instances.ts";
import { getItem } from "../../runtime/items.ts";
import { contains } from "../../runtime/iteration.ts";
import { createNativeFunction, NativeFunction } from "../../runtime/natives.ts";
import { getType, OBJECT, PyType } from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";
import { PyObject } from "../../runtime/values.ts";

const OBJECT_INIT = new NativeFunction("__init__", (args, keywords) => {
  if (args.length === 0 && keywords === null) return null;
  throw createTypeError("object.__init__() takes exactly one argument (the instance to initialize)");
});

/** Evaluates `super(startType, receiver).name`. */
export function getSuperAttribute(startType: Value | undefined, receiver: Value, name: string): Value {
  const isClass = receiver instanceof PyType;
  const type = isClass ? receiver : getType(receiver);
  if (!(startType instanceof PyType && type.isSubtypeOf(startType))) throw new Unsupported("this use of super()");
  const remainingMro = type.mro.slice(type.mro.indexOf(startType) + 1);
  const attribute = remainingMro.find(({ attributes }) => attributes.has(name))?.attributes.get(name);
  if (attribute !== undefined)
    return attribute instanceof PyObject && attribute.bind
      ? attribute.bind(isClass ? undefined : receiver, type)
      : attribute;
  const hasOnlyUserAncestors = remainingMro.every(
    (ancestor) => !ancestor.isBuiltIn || ancestor === OBJECT || ancestor.name === "ABC",
  );
  if (hasOnlyUserAncestors && name === "__init__" && !isClass) return OBJECT_INIT;
  if (!hasOnlyUserAncestors || name.startsWith("__")) throw new Unsupported(`super().${name}`);
  throw createPyError(ATTRIBUTE_ERROR, `'super' object has no attribute '${name}'`);
}

/** Implements `object.__setattr__(target, name, value)`, which bypasses a frozen class's check. */
export function setAttributeDirectly(args: readonly Value[]): null {
  const [target, key, value] = args;
  if (args.length !== 3 || !(target instanceof Instance) || target.type.isBuiltIn)
    throw new Unsupported("this use of object.__setattr__");
  const name = requireString(key, (actualType) => `attribute name must be string, not '${actualType}'`);
  const member = target.type.lookUpAttribute(name);
  if (name.startsWith("__") || (member instanceof Descriptor && member.type === PROPERTY))
    throw new Unsupported(`object.__setattr__ of ${name}`);
  target.attributes.set(name, value);
  return null;
}

/** Returns `__getitem__` or `__contains__` as a function, as in `key=ranks.__getitem__`. */
export function getContainerMethod(container: Value, name: string): Value {
  const isSubscriptable = typeof container === "string" || Array.isArray(container) || container instanceof PyDict;
  if (!isSubscriptable && !(container instanceof PySet && name === "__contains__"))
    throw new Unsupported(`${getType(container).name}.${name}`);
  return createNativeFunction(`${name}(key)`, (key: Value) =>
    (name === "__contains__" ? contains : getItem)(container, key),
  );
}
