// A heap's layout is visible to Python code, so items are moved exactly as in CPython.
import { sortItems } from "../builtins/sequences.ts";
import { getArgumentTypeName, requireIndex } from "../runtime/arguments.ts";
import { compare } from "../runtime/comparison.ts";
import { createPyError, createTypeError, INDEX_ERROR, Unsupported } from "../runtime/exceptions.ts";
import { toList } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { type NativeBody, PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

function isLess(a: Value | undefined, b: Value | undefined): boolean {
  if (a === undefined || b === undefined) throw new Unsupported("mutating a heap during a heap operation");
  consumeSteps();
  return compare("<", a, b);
}

function swapItems(heap: Value[], firstIndex: number, secondIndex: number): void {
  if (Math.max(firstIndex, secondIndex) >= heap.length)
    throw new Unsupported("mutating a heap during a heap operation");
  [heap[firstIndex], heap[secondIndex]] = [heap[secondIndex], heap[firstIndex]];
}

function siftTowardRoot(heap: Value[], startIndex: number, rootIndex: number): void {
  for (
    let index = startIndex;
    index > rootIndex && isLess(heap[index], heap[(index - 1) >> 1]);
    index = (index - 1) >> 1
  )
    swapItems(heap, index, (index - 1) >> 1);
}

/** Moves the item at `rootIndex` down to a leaf along the smaller children, then sifts it up to its final index. */
function siftTowardLeaves(heap: Value[], rootIndex: number): void {
  let index = rootIndex;
  for (let leftIndex = 2 * index + 1; leftIndex < heap.length; leftIndex = 2 * index + 1) {
    const childIndex =
      leftIndex + 1 < heap.length && !isLess(heap[leftIndex], heap[leftIndex + 1]) ? leftIndex + 1 : leftIndex;
    swapItems(heap, index, childIndex);
    index = childIndex;
  }
  siftTowardRoot(heap, index, rootIndex);
}

function replaceRoot(heap: Value[], item: Value): Value {
  if (heap.length === 0) throw createPyError(INDEX_ERROR, "index out of range");
  const root = heap[0];
  heap[0] = item;
  siftTowardLeaves(heap, 0);
  return root;
}

const HEAP_OPERATIONS: Record<string, (heap: Value[], item: Value) => Value> = {
  "heappush(heap, item)": (heap, item) => {
    siftTowardRoot(heap, heap.push(item) - 1, 0);
    return null;
  },
  "heappop(heap)": (heap) => (heap.length === 1 ? (heap.pop() as Value) : replaceRoot(heap, heap.pop() ?? null)),
  "heapreplace(heap, item)": replaceRoot,
  "heappushpop(heap, item)": (heap, item) =>
    heap.length > 0 && isLess(heap[0], item) ? replaceRoot(heap, item) : item,
  "heapify(heap)": (heap) => {
    for (let index = (heap.length >> 1) - 1; index >= 0; index--) siftTowardLeaves(heap, index);
    return null;
  },
};

function wrapWithListCheck([signature, operation]: [string, (heap: Value[], item: Value) => Value]): [
  string,
  NativeBody,
] {
  const argumentLabel = `${signature.split("(")[0]}() argument${signature.includes(",") ? " 1" : ""}`;
  return [
    signature,
    (heap: Value, item: Value) => {
      if (Array.isArray(heap)) return operation(heap, item);
      throw createTypeError(`${argumentLabel} must be list, not ${getArgumentTypeName(heap)}`);
    },
  ];
}

function createTopNFunction(isLargest: boolean): NativeBody {
  return (itemCount: Value, items: Value, key: Value = null) =>
    sortItems(toList(items), key, isLargest).slice(0, Math.max(0, requireIndex(itemCount)));
}

export const HEAPQ_MODULE = new PyModule(
  "heapq",
  {},
  {
    ...Object.fromEntries(Object.entries(HEAP_OPERATIONS).map(wrapWithListCheck)),
    "nlargest(n, iterable, key?)": createTopNFunction(true),
    "nsmallest(n, iterable, key?)": createTopNFunction(false),
  },
);
