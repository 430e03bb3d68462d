import { requireInt, tryUnwrapInt } from "../runtime/arguments.ts";
import { equals, tryUnwrapNumber } from "../runtime/comparison.ts";
import { createPyError, createTypeError, createValueError, INDEX_ERROR, Unsupported } from "../runtime/exceptions.ts";
import { createCompoundKey } from "../runtime/hashing.ts";
import { PySlice } from "../runtime/items.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { createBuiltInType, getTypeName, type PyType } from "../runtime/types.ts";
import { type HashKey, PyObject, type Value } from "../runtime/values.ts";

export const RANGE = createBuiltInType("range");

/** Up to this magnitude, the difference between two bounds is also an exact integer. */
const MAX_BOUND_MAGNITUDE = 2 ** 51;

export class PyRange extends PyObject {
  readonly itemCount: number;

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
    if (Math.max(Math.abs(start), Math.abs(stop), Math.abs(step)) > MAX_BOUND_MAGNITUDE)
      throw new Unsupported("a range with a bound beyond 2**51");
    this.itemCount = Math.max(0, Math.ceil((stop - start) / step));
  }

  get type(): PyType {
    return RANGE;
  }

  override repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? "" : `, ${this.step}`})`;
  }

  override getLength(): number {
    return this.itemCount;
  }

  override *iterate(): Generator<Value> {
    for (let index = 0; index < this.itemCount; index++) {
      consumeSteps();
      yield this.start + index * this.step;
    }
  }

  override contains(item: Value): boolean {
    const number = tryUnwrapNumber(item);
    if (number === undefined) {
      if (!(item instanceof PyObject)) return false;
      for (const member of this.iterate()) if (equals(member, item)) return true;
      return false;
    }
    const offset = Number(number) - this.start;
    const index = offset / this.step;
    return Number.isInteger(number) && offset % this.step === 0 && index >= 0 && index < this.itemCount;
  }

  override getItem(key: Value): Value {
    const { start, step, itemCount } = this;
    if (key instanceof PySlice) {
      const resolvedSlice = key.resolveIndices(itemCount);
      const stop =
        key.stop === null
          ? resolvedSlice.step > 0
            ? itemCount
            : -1
          : new PySlice(key.stop, null, key.step).resolveIndices(itemCount).start;
      return new PyRange(start + resolvedSlice.start * step, start + stop * step, step * resolvedSlice.step);
    }
    const int = tryUnwrapInt(key);
    if (int === undefined) throw createTypeError(`range indices must be integers or slices, not ${getTypeName(key)}`);
    const index = Number(int) + (int < 0 ? itemCount : 0);
    if (index < 0 || index >= itemCount) throw createPyError(INDEX_ERROR, "range object index out of range");
    return start + index * step;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("range", [this.itemCount, this.start, this.step].slice(0, this.itemCount + 1).join());
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyRange ? this.computeHashKey() === other.computeHashKey() : undefined;
  }
}

defineMembers(RANGE, {
  construct: {
    "range(first, second?, third?)": (first: Value, second?: Value, third: Value = 1) => {
      const bounds = second === undefined ? [0, first, 1] : [first, second, third];
      const [start, stop, step] = bounds.map((bound) => Number(requireInt(bound)));
      if (step === 0) throw createValueError("range() arg 3 must not be zero");
      return new PyRange(start, stop, step);
    },
  },
  properties: {
    start: (range: PyRange) => range.start,
    stop: (range: PyRange) => range.stop,
    step: (range: PyRange) => range.step,
  },
  unsupported: "count index",
});
