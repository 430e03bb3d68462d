// `__qualname__` and `__annotations__`, which come from a class statement.

import { TypedDictClass } from "../modules/typed-dict.ts";
import { UserClass } from "../runtime/classes.ts";
import { PyDict } from "../runtime/collections.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { GETTER } from "../runtime/natives.ts";
import { OBJECT, type PyType, TUPLE } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

type AttributeGetter = (type: UserClass, isInstance: boolean) => Value | undefined;

class ClassAttribute extends PyObject {
  readonly type = GETTER;

  constructor(
    private readonly name: string,
    private readonly getValue: AttributeGetter,
  ) {
    super();
  }

  override bind(instance: Value | undefined, owner: PyType): Value {
    const value = owner instanceof UserClass ? this.getValue(owner, instance !== undefined) : undefined;
    if (value === undefined) throw new Unsupported(`${this.name} of this object`);
    return value;
  }
}

const ATTRIBUTE_GETTERS: Record<string, AttributeGetter> = {
  // `Model[int]` shares the class statement of `Model` but has a different name.
  __qualname__: ({ name, definition: { statement } }, isInstance) =>
    !isInstance && statement?.qualifiedName.endsWith(name) ? statement.qualifiedName : undefined,
  // Postponed annotations are strings, which are not stored. TypedDict and named tuple classes rewrite their
  // annotations.
  __annotations__(type) {
    const { annotations, statement } = type.definition;
    const isRewritten = type instanceof TypedDictClass || type.isSubtypeOf(TUPLE);
    if (statement?.isPostponed !== false || annotations.size === 0 || isRewritten) return undefined;
    consumeSteps(annotations.size);
    return PyDict.fromEntries(Array.from(annotations, ([name, evaluate]) => [name, evaluate()]));
  },
};

for (const [name, getValue] of Object.entries(ATTRIBUTE_GETTERS))
  OBJECT.attributes.set(name, new ClassAttribute(name, getValue));
