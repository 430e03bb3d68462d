import { call } from "./attributes.ts";
import { Unsupported } from "./exceptions.ts";
import { createBuiltInType, FUNCTION, type PyType } from "./types.ts";
import { type Keywords, PyObject, type Value } from "./values.ts";

export interface Parameter {
  name: string;
  kind: "positional" | "rest" | "keyword" | "keywords";
  hasDefault: boolean;
}

const METHOD = createBuiltInType("method");
export const CLASSMETHOD = createBuiltInType("classmethod");
export const STATICMETHOD = createBuiltInType("staticmethod");
export const PROPERTY = createBuiltInType("property");

/** A `def` or a lambda. Pydantic inspects its parameters to decide which arguments to pass. */
export class PyFunction extends PyObject {
  constructor(
    readonly name: string,
    readonly parameters: readonly Parameter[],
    override readonly call: (args: readonly Value[], keywords: Keywords) => Value,
  ) {
    super();
  }

  get type(): PyType {
    return FUNCTION;
  }

  override getAttribute(name: string): Value | undefined {
    return name === "__name__" ? this.name : undefined;
  }

  override setAttribute(): never {
    throw new Unsupported("assigning to an attribute of a function");
  }

  override bind(instance: Value | undefined): Value {
    return instance === undefined ? this : new BoundMethod(this, instance);
  }
}

export class BoundMethod extends PyObject {
  constructor(
    readonly target: Value,
    readonly self: Value,
  ) {
    super();
  }

  get type(): PyType {
    return METHOD;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof BoundMethod ? other.target === this.target && other.self === this.self : undefined;
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    return call(this.target, args.length === 1 ? [this.self, args[0]] : [this.self, ...args], keywords);
  }
}

/** The result of applying `classmethod`, `staticmethod` or `property` to a function. */
export class Descriptor extends PyObject {
  constructor(
    readonly type: PyType,
    readonly target: Value,
    /** The setter of a property, or null. */
    readonly setter: Value = null,
  ) {
    super();
  }

  override bind(instance: Value | undefined, owner: PyType): Value {
    if (this.type === PROPERTY) return instance === undefined ? this : call(this.target, [instance]);
    if (this.type === STATICMETHOD) return this.target;
    // As in Python 3.12, a classmethod defers to a descriptor that it wraps.
    const { target } = this;
    return target instanceof PyObject && target.bind && !(target instanceof PyFunction)
      ? target.bind(owner, owner)
      : new BoundMethod(target, owner);
  }
}
