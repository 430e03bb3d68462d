import { type BinaryOperator, type Keywords, PyObject, type Value } from "./values.ts";

export type Constructor = (type: PyType, args: readonly Value[], keywords: Keywords) => Value;

/** A class statement, once its body has run. */
export interface ClassDefinition {
  name: string;
  /** The bases as written, which may include non-class values such as `Generic[T]`. */
  bases: readonly Value[];
  keywords: Keywords;
  namespace: Map<string, Value>;
  /** The names that the body assigned more than once, which an enum forbids. */
  reassignedNames?: readonly string[];
  /** Absent for a class that is created by a call instead of a class statement. */
  statement?: { qualifiedName: string; isPostponed: boolean };
  /**
   * Annotations in order. An annotation that is postponed, quoted or refers to an undefined name is evaluated on
   * demand.
   */
  annotations: Map<string, () => Value>;
  /** Evaluates an expression, such as a quoted annotation, in the scope of the class definition. */
  evaluate(expression: string): Value;
}

/** Implements `X[...]` and `X | Y` for types. type-forms.ts assigns these hooks, to avoid a circular import. */
export const typeOperators: {
  applySubscript?(type: PyType, key: Value): Value | undefined;
  createUnion?(left: Value, right: Value): Value | undefined;
} = {};

/**
 * Every attribute name of a built-in type or module. The static checks reject any other name that the source does not
 * define.
 */
export const BUILT_IN_ATTRIBUTE_NAMES = new Set<string>(["__name__", "__doc__"]);

/** Counts assignments to class attributes, so that classes are scanned for changes only after an assignment. */
export const classMutations = { count: 0 };

export class PyType extends PyObject {
  /** This type and then its ancestors, in Python's lookup order. */
  readonly mro: readonly PyType[];
  readonly attributes = new Map<string, Value>();
  /** Attributes that CPython has and this interpreter lacks. Accessing one throws Unsupported, never AttributeError. */
  readonly unsupportedAttributes = new Set<string>();
  /** Built-in types are shared between all sources, so dataset code may not change them. */
  isBuiltIn = true;
  /** Handles a call of the type. Inherited along `mro`. */
  construct?: Constructor;
  /** The metaclass hook: creates the class for a statement that derives from this type. Inherited along `mro`. */
  createSubclass?: (definition: ClassDefinition) => PyType;
  /** The instance check of an abstract type such as Sequence, whose instances do not derive from it. */
  isVirtualInstance?: (value: Value) => boolean;

  /** `module` is the prefix of the name in error messages, as in "datetime.date". */
  constructor(
    readonly name: string,
    readonly bases: readonly PyType[],
    readonly module: string = "",
    ancestors: readonly PyType[] = bases[0]?.mro ?? [],
  ) {
    super();
    this.mro = [this, ...ancestors];
  }

  get type(): PyType {
    return TYPE;
  }

  get qualifiedName(): string {
    return this.module === "" ? this.name : `${this.module}.${this.name}`;
  }

  lookUpAttribute(name: string): Value | undefined {
    const { mro } = this;
    for (let index = 0; index < mro.length; index++) {
      const attribute = mro[index].attributes.get(name);
      if (attribute !== undefined) return attribute;
    }
    return undefined;
  }

  isSubtypeOf(other: PyType): boolean {
    return this === other || this.mro.includes(other);
  }

  override repr(): string {
    return `<class '${this.qualifiedName}'>`;
  }

  override getAttribute(name: string): Value | undefined {
    if (name === "__name__") return this.name;
    const attribute = this.lookUpAttribute(name);
    return attribute instanceof PyObject && attribute.bind ? attribute.bind(undefined, this) : attribute;
  }

  override setAttribute(name: string, value: Value): true | undefined {
    if (this.isBuiltIn) return undefined;
    classMutations.count++;
    this.attributes.set(name, value);
    return true;
  }

  override getItem(key: Value): Value | undefined {
    return typeOperators.applySubscript?.(this, key);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator !== "|") return undefined;
    return isReflected ? typeOperators.createUnion?.(other, this) : typeOperators.createUnion?.(this, other);
  }
}

export const OBJECT = new PyType("object", []);

export function createBuiltInType(name: string, module: string = "", base: PyType = OBJECT): PyType {
  return new PyType(name, [base], module);
}

export const TYPE = createBuiltInType("type");
export const NONE_TYPE = createBuiltInType("NoneType");
export const INT = createBuiltInType("int");
export const BOOL = createBuiltInType("bool", "", INT);
export const FLOAT = createBuiltInType("float");
export const STR = createBuiltInType("str");
export const BYTES = createBuiltInType("bytes");
export const LIST = createBuiltInType("list");
export const TUPLE = createBuiltInType("tuple");
export const DICT = createBuiltInType("dict");
export const SET = createBuiltInType("set");
export const FROZENSET = createBuiltInType("frozenset");
export const FUNCTION = createBuiltInType("function");

export function getType(value: Value): PyType {
  switch (typeof value) {
    case "string":
      return STR;
    case "number":
    case "bigint":
      return INT;
    case "boolean":
      return BOOL;
    default:
      return value === null ? NONE_TYPE : Array.isArray(value) ? LIST : value.type;
  }
}

/**
 * CPython's messages include the module only for types written in C. The types of these modules are written in Python.
 */
const PURE_PYTHON_MODULES = new Set(["uuid", "ipaddress", "pathlib", "pydantic.networks", "pydantic.types"]);

/** Returns the name of the type of `value`, as CPython's error messages print it. */
export function getTypeName(value: Value): string {
  const type = getType(value);
  return type.isBuiltIn && !PURE_PYTHON_MODULES.has(type.module) ? type.qualifiedName : type.name;
}

export function isInstance(value: Value, type: PyType): boolean {
  return getType(value).isSubtypeOf(type) || (type.isVirtualInstance?.(value) ?? false);
}

/** Returns the primitive value of an instance of a subclass of str, int or float, and otherwise `value` itself. */
export function unwrapPrimitive(value: Value): Value {
  return value instanceof PyObject ? (value.primitive ?? value) : value;
}
