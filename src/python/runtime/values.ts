// The representation of Python values. Dataset code receives only these values, and accesses their members only through
// the attribute tables of their PyType, so it cannot access any JavaScript property.
import type { PyType } from "./types.ts";

/** An int is a number while it is a safe integer, and a bigint only beyond that. */
export type Int = number | bigint;

/** None is null, a str is a string, and a list is an array. A float is always a PyFloat. */
export type Value = null | boolean | Int | string | Value[] | PyObject;

export type Keywords = ReadonlyMap<string, Value> | null;

/** Equal values have the same key, as a JavaScript Map compares keys. */
export type HashKey = string | number | bigint | null | object;

export type BinaryOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**" | "&" | "|" | "^" | "<<" | ">>" | "@";
export type UnaryOperator = "-" | "+" | "~" | "abs";
export type Ordering = "<" | "<=" | ">" | ">=";

/** An object's state other than its attributes: its containers, and a function that restores its references to them. */
export interface InternalState {
  readonly containers: readonly (Value[] | Map<string, Value> | null)[];
  restore(): void;
}

/**
 * Any value that is not a primitive or a list. The optional methods correspond to Python's special methods. A result of
 * undefined means NotImplemented, or that the object does not support the protocol.
 */
export abstract class PyObject {
  abstract readonly type: PyType;
  /**
   * For an instance of a subclass of str, int or float, such as a member of a StrEnum: the underlying primitive value.
   */
  declare readonly primitive?: Value;

  repr?(): string;
  str?(): string;
  format?(spec: string): string | undefined;
  isTrue?(): boolean | undefined;
  /** Without `equals`, an object is equal only to itself. */
  equals?(other: Value): boolean | undefined;
  /** Without `computeHashKey`, an object is its own key. An unhashable object throws. */
  computeHashKey?(): HashKey;
  compare?(operator: Ordering, other: Value): boolean | undefined;
  /** `isReflected` is true when this object is the right operand. */
  applyBinaryOperator?(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined;
  applyInPlaceOperator?(operator: BinaryOperator, other: Value): Value | undefined;
  applyUnaryOperator?(operator: UnaryOperator): Value | undefined;
  /** Implements int(), float(), math.floor() and math.ceil(). */
  convertToNumber?(targetType: "int" | "float" | "floor" | "ceil"): Value | undefined;
  round?(digits: number | null): Value | undefined;
  /** For a mutable object: returns a copy with `copyMember` applied to each member. */
  copy?(copyMember: (member: Value) => Value): Value;
  captureInternalState?(): InternalState;
  getLength?(): number | undefined;
  iterate?(): Iterable<Value> | undefined;
  /** For reversed(): returns a function that returns the next item, or undefined when exhausted. */
  iterateReversed?(): () => Value | undefined;
  contains?(item: Value): boolean | undefined;
  getItem?(key: Value): Value | undefined;
  /** `setItem` and `deleteItem` return true if they handled the operation. */
  setItem?(key: Value, value: Value): true | undefined;
  deleteItem?(key: Value): true | undefined;
  /** Looks up an instance attribute. The attributes of the type are looked up afterwards. */
  getAttribute?(name: string): Value | undefined;
  setAttribute?(name: string, value: Value): true | undefined;
  /**
   * The descriptor protocol (`__get__`), by which a function becomes a method. `instance` is undefined for access on
   * the class.
   */
  bind?(instance: Value | undefined, owner: PyType): Value;
  call?(args: readonly Value[], keywords: Keywords): Value;
}
