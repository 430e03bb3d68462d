import { requireIndex } from "../runtime/arguments.ts";
import { applyKeyFunction, callMethod } from "../runtime/attributes.ts";
import { compare } from "../runtime/comparison.ts";
import { createValueError } from "../runtime/exceptions.ts";
import { getItem } from "../runtime/items.ts";
import { getLength } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { type NativeBody, PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

function createBisectFunctions(suffix: string): Record<string, NativeBody> {
  function findInsertionIndex(
    items: Value,
    target: Value,
    start: Value = 0,
    end: Value = null,
    key: Value = null,
  ): number {
    let low = requireIndex(start);
    if (low < 0) throw createValueError("lo must be non-negative");
    let high = end === null || end === -1 ? getLength(items) : requireIndex(end);
    while (low < high) {
      consumeSteps();
      const middle = low + Math.floor((high - low) / 2);
      const middleKey = applyKeyFunction(key, getItem(items, middle));
      if (suffix === "_left" ? compare("<", middleKey, target) : !compare("<", target, middleKey)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  return {
    [`bisect${suffix}(a, x, lo?, hi?, *, key?)`]: findInsertionIndex,
    [`insort${suffix}(a, x, lo?, hi?, *, key?)`]: (
      items: Value,
      item: Value,
      start?: Value,
      end?: Value,
      key: Value = null,
    ) => callMethod(items, "insert", [findInsertionIndex(items, applyKeyFunction(key, item), start, end, key), item]),
  };
}

export const BISECT_MODULE = new PyModule(
  "bisect",
  {},
  Object.assign({}, ...["", "_left", "_right"].map(createBisectFunctions)),
);
