// Instances of classes that dataset code defines. Their special methods are looked up on the class.

import { requireIndex, tryUnwrapInt } from "./arguments.ts";
import { call } from "./attributes.ts";
import { areBuiltInsEqual, compareBuiltIns, isTrue, REFLECTED_ORDERINGS } from "./comparison.ts";
import { ATTRIBUTE_ERROR, createPyError, createTypeError, createValueError, Unsupported } from "./exceptions.ts";
import { Descriptor, PROPERTY } from "./functions.ts";
import { computeEqualityKey, computeHashKey, createUnhashableError } from "./hashing.ts";
import { contains, PyIterator } from "./iteration.ts";
import { repr, str } from "./repr.ts";
import { PyFloat } from "./scalars.ts";
import { NOT_IMPLEMENTED } from "./singletons.ts";
import { Table } from "./table.ts";
import { createBuiltInType, getTypeName, type PyType } from "./types.ts";
import type { Int } from "./values.ts";
import {
  type BinaryOperator,
  type HashKey,
  type Keywords,
  type Ordering,
  PyObject,
  type UnaryOperator,
  type Value,
} from "./values.ts";

const ORDERING_METHODS: Record<Ordering, string> = { "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__" };
const OPERATOR_METHOD_NAMES: Partial<Record<BinaryOperator, string>> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "truediv",
};

/**
 * The special methods that a class may define. Any other special method would be silently ignored, so it is rejected.
 */
export const SPECIAL_METHODS: ReadonlySet<string> = new Set([
  ...Object.values(ORDERING_METHODS),
  ...Object.values(OPERATOR_METHOD_NAMES).flatMap((name) => [`__${name}__`, `__r${name}__`]),
  ..."init call post_init repr str bool eq hash neg abs len iter contains getitem float"
    .split(" ")
    .map((name) => `__${name}__`),
]);

/**
 * Calls the special method `name`. Returns undefined if the class does not define it, or if it returns NotImplemented.
 */
export function callSpecialMethod(
  self: PyObject,
  name: string,
  args: readonly Value[] = [],
  keywords: Keywords = null,
): Value | undefined {
  const method = self.type.lookUpAttribute(name);
  if (!(method instanceof PyObject)) return undefined;
  const result = call(method.bind ? method.bind(self, self.type) : method, args, keywords);
  return result === NOT_IMPLEMENTED ? undefined : result;
}

function tryRichCompare(operator: Ordering | "==", self: Value, other: Value): Value | undefined {
  if (!(self instanceof PyObject)) return undefined;
  const name = operator === "==" ? "__eq__" : ORDERING_METHODS[operator];
  if (self instanceof Instance && self.type.lookUpAttribute(name) !== undefined)
    return callSpecialMethod(self, name, [other]);
  return operator === "==" ? self.equals?.(other) : self.compare?.(operator, other);
}

/**
 * Returns a comparison's value, not only its truth value: a user-defined `__eq__` or `__lt__` may return any object.
 */
export function richCompare(operator: Ordering | "==", a: Value, b: Value): Value {
  // None (null) is a valid result, so `??` cannot chain these calls.
  let result = tryRichCompare(operator, a, b);
  if (result === undefined) result = tryRichCompare(operator === "==" ? operator : REFLECTED_ORDERINGS[operator], b, a);
  if (result !== undefined) return result;
  return operator === "==" ? areBuiltInsEqual(a, b) : compareBuiltIns(operator, a, b);
}

function toOptionalBoolean(result: Value | undefined): boolean | undefined {
  return result === undefined ? undefined : isTrue(result);
}

/** Returns the result of the class's `__repr__` or `__str__`, or undefined if the method is not defined. */
export function callStringMethod(self: PyObject, name: string): string | undefined {
  const result = callSpecialMethod(self, name);
  if (result === undefined || typeof result === "string") return result;
  throw createTypeError(`${name} returned non-string (type ${getTypeName(result)})`);
}

/**
 * Instances with specialised behaviour, such as models and enum members, extend Instance and override its default repr,
 * str, equality and hash key.
 */
export class Instance extends PyObject {
  readonly table: Table;

  constructor(
    readonly type: PyType,
    attributes?: Map<string, Value> | Table,
  ) {
    super();
    this.table = attributes instanceof Table ? attributes : Table.fromMap(attributes);
  }

  get attributes(): Map<string, Value> {
    return this.table.map;
  }

  protected formatDefaultRepr(): string {
    return this.primitive === undefined ? `<${this.type.qualifiedName} object>` : repr(this.primitive);
  }

  protected formatDefaultStr(): string {
    return this.primitive === undefined ? this.repr() : str(this.primitive);
  }

  protected testDefaultEquality(_other: Value): boolean | undefined {
    return undefined;
  }

  protected computeDefaultHashKey(): HashKey {
    return this.primitive === undefined ? this : computeHashKey(this.primitive);
  }

  override getAttribute(name: string): Value | undefined {
    return this.table.get(name);
  }

  override setAttribute(name: string, value: Value): true {
    if (this.setProperty(name, value)) return true;
    if (!this.allowsAttribute(name)) throw new Unsupported("an attribute that __slots__ does not list");
    this.attributes.set(name, value);
    return true;
  }

  /** False if every user class in the MRO has `__slots__`, and none of them lists `name`. */
  private allowsAttribute(name: string): boolean {
    return this.type.mro.some(({ isBuiltIn, attributes }) => {
      const slots = attributes.get("__slots__");
      return !isBuiltIn && (slots === undefined || contains(slots, name) || contains(slots, "__dict__"));
    });
  }

  /** Returns false if the class has no property of this name. */
  protected setProperty(name: string, value: Value): boolean {
    const descriptor = this.type.lookUpAttribute(name);
    if (!(descriptor instanceof Descriptor && descriptor.type === PROPERTY)) return false;
    if (descriptor.setter === null)
      throw createPyError(ATTRIBUTE_ERROR, `property '${name}' of '${this.type.name}' object has no setter`);
    call(descriptor.setter, [this, value]);
    return true;
  }

  override repr(): string {
    return callStringMethod(this, "__repr__") ?? this.formatDefaultRepr();
  }

  override str(): string {
    return callStringMethod(this, "__str__") ?? this.formatDefaultStr();
  }

  override isTrue(): boolean | undefined {
    const result = callSpecialMethod(this, "__bool__");
    if (result === undefined || typeof result === "boolean") return result;
    throw createTypeError(`__bool__ should return bool, returned ${getTypeName(result)}`);
  }

  override equals(other: Value): boolean | undefined {
    return this.type.lookUpAttribute("__eq__") === undefined
      ? this.testDefaultEquality(other)
      : toOptionalBoolean(callSpecialMethod(this, "__eq__", [other]));
  }

  /**
   * Returns the result of the class's `__hash__`, if defined. A class that defines only `__eq__` does not inherit
   * `__hash__`.
   */
  callHashMethod(): Int | undefined {
    const method = this.type.lookUpAttribute("__hash__");
    if (method === undefined) return undefined;
    const definingClass = this.type.mro.find(
      ({ attributes }) => attributes.has("__hash__") || attributes.has("__eq__"),
    );
    if (!definingClass?.attributes.has("__hash__")) return undefined;
    if (method === null) throw createUnhashableError(this);
    const hash = tryUnwrapInt(callSpecialMethod(this, "__hash__") ?? null);
    if (hash === undefined) throw createTypeError("__hash__ method should return an integer");
    return hash;
  }

  override computeHashKey(): HashKey {
    const hash = this.callHashMethod();
    if (hash !== undefined) return computeEqualityKey(this, hash);
    const key = this.computeDefaultHashKey();
    if (this.type.lookUpAttribute("__eq__") === undefined) return key;
    // A frozen model or dataclass still gets a hash of its fields.
    if (typeof key !== "string" || this.primitive !== undefined) throw createUnhashableError(this);
    return computeEqualityKey(this, key);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return toOptionalBoolean(callSpecialMethod(this, ORDERING_METHODS[operator], [other]));
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    const name = OPERATOR_METHOD_NAMES[operator];
    return name === undefined ? undefined : callSpecialMethod(this, `__${isReflected ? "r" : ""}${name}__`, [other]);
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    if (operator !== "-" && operator !== "abs") return undefined;
    return callSpecialMethod(this, operator === "-" ? "__neg__" : "__abs__");
  }

  override convertToNumber(targetType: "int" | "float" | "floor" | "ceil"): Value | undefined {
    const result = targetType === "float" ? callSpecialMethod(this, "__float__") : undefined;
    if (result === undefined || result instanceof PyFloat) return result;
    throw createTypeError(`${this.type.name}.__float__ returned non-float (type ${getTypeName(result)})`);
  }

  override copy(copyMember: (member: Value) => Value): Value {
    return new Instance(this.type, new Map(Array.from(this.attributes, ([name, value]) => [name, copyMember(value)])));
  }

  override getLength(): number | undefined {
    const result = callSpecialMethod(this, "__len__");
    const length = result === undefined ? undefined : requireIndex(result);
    if (length !== undefined && length < 0) throw createValueError("__len__() should return >= 0");
    return length;
  }

  override iterate(): Iterable<Value> | undefined {
    const result = callSpecialMethod(this, "__iter__");
    if (result === undefined || result instanceof PyIterator) return result?.iterate();
    throw createTypeError(`iter() returned non-iterator of type '${getTypeName(result)}'`);
  }

  override contains(item: Value): boolean | undefined {
    return toOptionalBoolean(callSpecialMethod(this, "__contains__", [item]));
  }

  override getItem(key: Value): Value | undefined {
    return callSpecialMethod(this, "__getitem__", [key]);
  }
}

// An object is callable if it has `call`, so an instance has `call` only if its class defines `__call__`.
Object.defineProperty(Instance.prototype, "call", {
  get(this: Instance): PyObject["call"] {
    if (this.type.lookUpAttribute("__call__") === undefined) return undefined;
    return (args, keywords) => {
      const result = callSpecialMethod(this, "__call__", args, keywords);
      return result === undefined ? NOT_IMPLEMENTED : result;
    };
  },
});

/** The base class of the enum module's classes. It is defined here because validators of other types test for it. */
export const ENUM = createBuiltInType("Enum", "enum");

export function isEnumMember(value: Value): boolean {
  return value instanceof PyObject && value.type.isSubtypeOf(ENUM);
}
