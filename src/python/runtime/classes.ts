// Class statements.
import { call } from "./attributes.ts";
import { createTypeError, Unsupported } from "./exceptions.ts";
import { callSpecialMethod, ENUM, Instance, SPECIAL_METHODS } from "./instances.ts";
import { type ClassDefinition, OBJECT, PyType, STR } from "./types.ts";
import { PyObject, type Value } from "./values.ts";

/** A value that resolves to a class in a list of bases, as `Generic[T]` does. */
export abstract class BaseClassProxy extends PyObject {
  abstract resolveBaseClass(): PyType;
}

export function toBaseClass(base: Value): PyType {
  if (base instanceof PyType) return base;
  if (base instanceof BaseClassProxy) return base.resolveBaseClass();
  throw new Unsupported("a base class that is not a class");
}

/** Python's C3 linearization. */
function linearizeBases(bases: readonly PyType[]): PyType[] {
  if (bases.length === 1) return [...bases[0].mro];
  let lists = [...bases.map((base) => base.mro), bases];
  const mro: PyType[] = [];
  while (lists.length > 0) {
    const nextType = lists.map((list) => list[0]).find((head) => lists.every((list) => list.indexOf(head) <= 0));
    if (nextType === undefined)
      throw createTypeError("Cannot create a consistent method resolution order (MRO) for bases");
    mro.push(nextType);
    lists = lists.map((list) => list.filter((type) => type !== nextType)).filter((list) => list.length > 0);
  }
  return mro;
}

/** A class that dataset code defines. Classes with a metaclass, such as models and enums, extend UserClass. */
export class UserClass extends PyType {
  override isBuiltIn = false;

  constructor(readonly definition: ClassDefinition) {
    const bases = definition.bases.length > 0 ? definition.bases.map(toBaseClass) : [OBJECT];
    super(definition.name, bases, "__main__", linearizeBases(bases));
    for (const [name, value] of definition.namespace) this.attributes.set(name, value);
  }
}

OBJECT.construct = (type, args, keywords) => {
  // A built-in type without a constructor inherits this one, and must not be instantiated as a user class.
  if (type.isBuiltIn && type !== OBJECT) throw new Unsupported(`calling ${type.name}`);
  const instance = new Instance(type);
  const hasInit = callSpecialMethod(instance, "__init__", args, keywords) !== undefined;
  if (!hasInit && (args.length > 0 || keywords !== null)) throw createTypeError(`${type.name}() takes no arguments`);
  return instance;
};

/** Built-in types that a class without a metaclass may derive from. Any other built-in base needs `createSubclass`. */
export const SUBCLASSABLE_BUILT_INS = new Set<PyType>([OBJECT]);

class StrSubclassInstance extends Instance {
  constructor(
    type: PyType,
    override readonly primitive: string,
  ) {
    super(type);
  }

  override copy(): Value {
    return this;
  }
}

/**
 * A subclass of str may only add members. Built-ins operate on the primitive string, so they would ignore an override.
 */
function defineStrSubclass(definition: ClassDefinition): PyType {
  const type = new UserClass(definition);
  const names = type.mro.flatMap((ancestor) => (ancestor.isBuiltIn ? [] : [...ancestor.attributes.keys()]));
  const overriddenName = names.find(
    (name) => SPECIAL_METHODS.has(name) || (name !== "__doc__" && STR.attributes.has(name)),
  );
  if (overriddenName !== undefined) throw new Unsupported(`a subclass of str that defines ${overriddenName}`);
  if (type.mro.some((ancestor) => ancestor.isBuiltIn && ancestor !== STR && !SUBCLASSABLE_BUILT_INS.has(ancestor)))
    throw new Unsupported("a subclass of str and of another built-in type");
  type.construct = (instanceType, args, keywords) =>
    new StrSubclassInstance(instanceType, call(STR, args, keywords) as string);
  return type;
}

export function defineClass(definition: ClassDefinition): PyType {
  const ancestors = definition.bases.flatMap((base) => toBaseClass(base).mro);
  if (definition.namespace.has("__new__") && !ancestors.includes(ENUM))
    throw new Unsupported("a class that defines __new__");
  const createSubclass = ancestors.find((type) => type.createSubclass)?.createSubclass;
  if (createSubclass) return createSubclass(definition);
  const unsupportedBase = ancestors.find((type) => type.isBuiltIn && !SUBCLASSABLE_BUILT_INS.has(type));
  if (unsupportedBase === STR && definition.keywords === null) return defineStrSubclass(definition);
  if (unsupportedBase) throw new Unsupported(`a subclass of ${unsupportedBase.name}`);
  if (definition.keywords !== null) throw new Unsupported("keywords in a class statement");
  return new UserClass(definition);
}
