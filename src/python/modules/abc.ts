import { SUBCLASSABLE_BUILT_INS } from "../runtime/classes.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { Descriptor, PyFunction } from "../runtime/functions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { type Constructor, createBuiltInType, type PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

export const ABC = createBuiltInType("ABC", "abc");
SUBCLASSABLE_BUILT_INS.add(ABC);

class AbstractFunction extends PyFunction {}

function isAbstract(member: Value | undefined): boolean {
  return (member instanceof Descriptor ? member.target : member) instanceof AbstractFunction;
}

/** The names of the abstract methods of `type`, which prevent instantiation if its metaclass is ABCMeta. */
export function getAbstractMethodNames(type: PyType): string[] {
  const names = new Set<string>();
  for (const ancestor of type.mro) {
    if (ancestor.isBuiltIn) continue;
    consumeSteps(ancestor.attributes.size >> 2);
    for (const [name, member] of ancestor.attributes)
      if (isAbstract(member) && type.lookUpAttribute(name) === member) names.add(name);
  }
  return [...names].sort();
}

export function checkConcrete(type: PyType, abstractNames: readonly string[] = getAbstractMethodNames(type)): void {
  if (abstractNames.length === 0) return;
  const methodList = `method${abstractNames.length > 1 ? "s" : ""} '${abstractNames.join("', '")}'`;
  throw createTypeError(
    `Can't instantiate abstract class ${type.name} without an implementation for abstract ${methodList}`,
  );
}

ABC.construct = (type, args, keywords) => {
  checkConcrete(type);
  const nextConstructor = type.mro.slice(type.mro.indexOf(ABC) + 1).find(({ construct }) => construct)?.construct;
  return (nextConstructor as Constructor)(type, args, keywords);
};

export const ABC_MODULE = new PyModule(
  "abc",
  { ABC },
  {
    "abstractmethod(funcobj)": (target: Value) => {
      if (!(target instanceof PyFunction)) throw new Unsupported("abstractmethod on a non-function");
      return new AbstractFunction(target.name, target.parameters, target.call);
    },
  },
);
