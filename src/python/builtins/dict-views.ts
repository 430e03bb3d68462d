// The view objects returned by dict.keys(), dict.values() and dict.items().

import { type PyDict, PySet, PyTuple } from "../runtime/collections.ts";
import { comparePrimitives, isIdenticalOrEqual } from "../runtime/comparison.ts";
import { createUnhashableError } from "../runtime/hashing.ts";
import type { NextFunction } from "../runtime/iteration.ts";
import { contains, getLength, iterate, iterateSnapshot, toList, toNextFunction } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { applySetOperator } from "../runtime/operators.ts";
import { repr } from "../runtime/repr.ts";
import { createBuiltInType, type PyType } from "../runtime/types.ts";
import { type BinaryOperator, type HashKey, type Ordering, PyObject, type Value } from "../runtime/values.ts";

export const DICT_KEYS = createBuiltInType("dict_keys");
export const DICT_VALUES = createBuiltInType("dict_values");
export const DICT_ITEMS = createBuiltInType("dict_items");

function isSetLike(value: Value): boolean {
  return value instanceof PySet || (value instanceof DictView && value.type !== DICT_VALUES);
}

export class DictView extends PyObject {
  constructor(
    readonly type: PyType,
    private readonly dict: PyDict,
  ) {
    super();
  }

  override repr(): string {
    return `${this.dict.type.name === "OrderedDict" ? "o" : ""}${this.type.name}(${repr(toList(this))})`;
  }

  override getLength(): number {
    return this.dict.size;
  }

  override iterate(): Iterable<Value> {
    return this.iterateInOrder(this.dict.keys());
  }

  override iterateReversed(): NextFunction {
    return toNextFunction(this.iterateInOrder(this.dict.keys().toReversed())[Symbol.iterator]());
  }

  private iterateInOrder(orderedKeys: readonly Value[]): Iterable<Value> {
    consumeStepsForSize(this.dict.size * 2);
    const keys = iterateSnapshot(this.dict, orderedKeys);
    return this.type === DICT_KEYS ? keys : this.lookUpValues(keys);
  }

  /** Reads each value lazily, because the loop body may have reassigned it. */
  private *lookUpValues(keys: Iterable<Value>): Generator<Value> {
    for (const key of keys) {
      const value = this.dict.get(key) as Value;
      yield this.type === DICT_VALUES ? value : new PyTuple([key, value]);
    }
  }

  override contains(item: Value): boolean | undefined {
    if (this.type === DICT_VALUES) return undefined;
    if (this.type === DICT_KEYS) return this.dict.get(item) !== undefined;
    if (!(item instanceof PyTuple) || item.items.length !== 2) return false;
    const value = this.dict.get(item.items[0]);
    return value !== undefined && isIdenticalOrEqual(value, item.items[1]);
  }

  override computeHashKey(): HashKey {
    if (isSetLike(this)) throw createUnhashableError(this);
    return this;
  }

  override equals(other: Value): boolean | undefined {
    const isSubset = this.compare("<=", other);
    return isSubset && this.dict.size === getLength(other);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (!isSetLike(this) || !isSetLike(other)) return undefined;
    const [subset, superset] = operator[0] === "<" ? [this, other] : [other, this];
    return (
      comparePrimitives(operator, this.dict.size, getLength(other)) &&
      toList(subset).every((item) => contains(superset, item))
    );
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (!isSetLike(this) || !"&|^-".includes(operator)) return undefined;
    consumeSteps(this.dict.size);
    if (operator === "&") return new PySet(toList(other).filter((item) => this.contains(item)));
    const [left, right] = isReflected ? [other, this] : [this, other];
    return applySetOperator(operator, new PySet(iterate(left)), new PySet(iterate(right)));
  }
}

for (const type of [DICT_KEYS, DICT_ITEMS]) {
  defineMembers(type, {
    methods: {
      "isdisjoint(other)": (view: DictView, other: Value) => !toList(other).some((item) => view.contains(item)),
    },
  });
}
for (const type of [DICT_KEYS, DICT_VALUES, DICT_ITEMS]) defineMembers(type, { unsupported: "mapping" });
