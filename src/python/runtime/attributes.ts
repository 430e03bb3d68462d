import {
  ATTRIBUTE_ERROR,
  createPyError,
  createTypeError,
  isException,
  type PyException,
  Unsupported,
} from "./exceptions.ts";
import { consumeSteps, consumeStepsForObject } from "./limits.ts";
import { NativeMethod } from "./natives.ts";
import { getType, getTypeName, INT, PyType, STR } from "./types.ts";
import { type Keywords, PyObject, type Value } from "./values.ts";

export function isSpecialName(name: string): boolean {
  return name.length > 4 && name.startsWith("__") && name.endsWith("__");
}

/**
 * Validates an attribute name that is known only at run time. Rejects special names, which expose interpreter
 * internals.
 */
export function validateAttributeName(name: string): string {
  if (isSpecialName(name)) throw new Unsupported(`dynamic access to the special attribute ${name}`);
  return name;
}

/** Returns the attribute, or undefined where Python would raise AttributeError because it is missing. */
export function findAttribute(value: Value, name: string): Value | undefined {
  const instanceAttribute = value instanceof PyObject ? value.getAttribute?.(name) : undefined;
  if (instanceAttribute !== undefined) return instanceAttribute;
  const type = getType(value);
  const classAttribute = type.lookUpAttribute(name);
  if (classAttribute !== undefined)
    return classAttribute instanceof PyObject && classAttribute.bind
      ? classAttribute.bind(value, type)
      : classAttribute;
  const mro = value instanceof PyType ? value.mro : type.mro;
  if (isSpecialName(name) || mro.some((ancestor) => ancestor.unsupportedAttributes.has(name)))
    throw new Unsupported(`${mro[0].name}.${name}`);
  return undefined;
}

function createAttributeError(value: Value, name: string): PyException {
  const objectLabel =
    value instanceof PyType
      ? `type object '${value.qualifiedName.replace("__main__.", "")}'`
      : `'${getTypeName(value)}' object`;
  return createPyError(ATTRIBUTE_ERROR, `${objectLabel} has no attribute '${name}'`);
}

export function getAttribute(value: Value, name: string): Value {
  const attribute = findAttribute(value, name);
  if (attribute === undefined) throw createAttributeError(value, name);
  return attribute;
}

/** Like `getattr` with a default, which also suppresses an AttributeError raised by a property. */
export function tryGetAttribute(value: Value, name: string): Value | undefined {
  try {
    return findAttribute(value, name);
  } catch (error) {
    if (isException(error, ATTRIBUTE_ERROR)) return undefined;
    throw error;
  }
}

export function setAttribute(target: Value, name: string, value: Value): void {
  if (!(target instanceof PyObject && target.setAttribute?.(name, value))) throw createAttributeError(target, name);
}

export function call(callee: Value, args: readonly Value[], keywords: Keywords = null): Value {
  consumeSteps();
  if (callee instanceof PyObject && callee.call) return callee.call(args, keywords);
  if (!(callee instanceof PyType)) throw createTypeError(`'${getTypeName(callee)}' object is not callable`);
  const construct = callee.construct ?? callee.mro.find((type) => type.construct)?.construct;
  if (construct === undefined) throw new Unsupported(`calling ${callee.name}`);
  if (callee !== INT && callee !== STR) consumeStepsForObject();
  return construct(callee, args, keywords);
}

/** Returns `key(item)`, or `item` if `key` is None. */
export function applyKeyFunction(key: Value, item: Value): Value {
  return key === null ? item : call(key, [item]);
}

export function isCallable(value: Value): boolean {
  return value instanceof PyType || (value instanceof PyObject && value.call !== undefined);
}

/** Returns the built-in method `self.name`, provided that no instance attribute can shadow it. */
export function findNativeMethod(self: Value, name: string): NativeMethod | undefined {
  if (self instanceof PyObject && self.getAttribute) return undefined;
  const method = getType(self).lookUpAttribute(name);
  return method instanceof NativeMethod ? method : undefined;
}

export function callMethod(self: Value, name: string, args: readonly Value[], keywords: Keywords = null): Value {
  const method = findNativeMethod(self, name);
  return method ? method.invoke(self, args, keywords) : call(getAttribute(self, name), args, keywords);
}
