// `x[key]`, its assignment and its deletion.

import { tryUnwrapInt } from "./arguments.ts";
import { PyDict, PyTuple } from "./collections.ts";
import { equals } from "./comparison.ts";
import { createPyError, createTypeError, createValueError, INDEX_ERROR, KEY_ERROR, Unsupported } from "./exceptions.ts";
import { toList } from "./iteration.ts";
import { consumeStepsForList, consumeStepsForSize } from "./limits.ts";
import { repr } from "./repr.ts";
import { hasNoSurrogates, PyBytes } from "./scalars.ts";
import { createBuiltInType, getTypeName, PyType, unwrapPrimitive } from "./types.ts";
import { PyObject, type Value } from "./values.ts";

export const SLICE = createBuiltInType("slice");

function toSliceBound(bound: Value): number | null {
  const int = bound === null ? null : tryUnwrapInt(bound);
  if (int === undefined) throw createTypeError("slice indices must be integers or None or have an __index__ method");
  return int === null ? null : Number(int);
}

export class PySlice extends PyObject {
  constructor(
    readonly start: Value,
    readonly stop: Value,
    readonly step: Value,
  ) {
    super();
  }

  get type(): PyType {
    return SLICE;
  }

  override repr(): string {
    return `slice(${[this.start, this.stop, this.step].map(repr).join(", ")})`;
  }

  override equals(other: Value): boolean | undefined {
    if (!(other instanceof PySlice)) return undefined;
    return equals([this.start, this.stop, this.step], [other.start, other.stop, other.step]);
  }

  /** Like `slice.indices`, but returns the item count instead of the stop index. */
  resolveIndices(length: number): { start: number; step: number; itemCount: number } {
    const step = toSliceBound(this.step) ?? 1;
    if (step === 0) throw createValueError("slice step cannot be zero");
    const [minIndex, maxIndex] = step > 0 ? [0, length] : [-1, length - 1];
    const clampBound = (bound: number | null, defaultIndex: number): number =>
      bound === null ? defaultIndex : Math.min(maxIndex, Math.max(minIndex, bound < 0 ? bound + length : bound));
    const start = clampBound(toSliceBound(this.start), step > 0 ? minIndex : maxIndex);
    const stop = clampBound(toSliceBound(this.stop), step > 0 ? maxIndex : minIndex);
    return { start, step, itemCount: Math.max(0, Math.ceil((stop - start) / step)) };
  }

  selectItems<T>(items: ArrayLike<T>): T[] {
    const { start, step, itemCount } = this.resolveIndices(items.length);
    consumeStepsForList(itemCount);
    const selectedItems: T[] = [];
    for (let index = 0; index < itemCount; index++) selectedItems.push(items[start + index * step]);
    return selectedItems;
  }
}

/** `sequenceName` names the sequence type in error messages. */
export function resolveIndex(key: Value, length: number, sequenceName: string, operationPrefix: string = ""): number {
  const int = tryUnwrapInt(key);
  if (int === undefined) {
    if (sequenceName === "string") throw createTypeError(`string indices must be integers, not '${getTypeName(key)}'`);
    throw createTypeError(`${sequenceName} indices must be integers or slices, not ${getTypeName(key)}`);
  }
  const index = int < 0 ? Number(int) + length : Number(int);
  if (index < 0 || index >= length)
    throw createPyError(
      INDEX_ERROR,
      `${sequenceName === "byte" ? "" : `${sequenceName} `}${operationPrefix}index out of range`,
    );
  return index;
}

function getStringItem(text: string, key: Value): string {
  consumeStepsForSize(text.length >> 3);
  const characters = hasNoSurrogates(text) ? text : [...text];
  if (!(key instanceof PySlice)) return characters[resolveIndex(key, characters.length, "string")];
  const { start, step, itemCount } = key.resolveIndices(characters.length);
  return step === 1 && characters === text
    ? text.slice(start, start + itemCount)
    : key.selectItems(characters).join("");
}

export function getItem(container: Value, key: Value): Value {
  if (Array.isArray(container))
    return key instanceof PySlice ? key.selectItems(container) : container[resolveIndex(key, container.length, "list")];
  const customResult = container instanceof PyObject ? container.getItem?.(key) : undefined;
  if (customResult !== undefined) return customResult;
  if (container instanceof PyDict) {
    const value = container.get(key);
    if (value === undefined) throw createPyError(KEY_ERROR, key);
    return value;
  }
  const unwrapped = unwrapPrimitive(container);
  if (typeof unwrapped === "string") return getStringItem(unwrapped, key);
  if (container instanceof PyTuple) {
    const { items } = container;
    return key instanceof PySlice
      ? new PyTuple(key.selectItems(items))
      : items[resolveIndex(key, items.length, "tuple")];
  }
  if (container instanceof PyBytes) {
    const { text } = container;
    return key instanceof PySlice
      ? new PyBytes(getStringItem(text, key))
      : text.charCodeAt(resolveIndex(key, text.length, "byte"));
  }
  if (container instanceof PyType) throw new Unsupported(`${container.name}[...]`);
  throw createTypeError(`'${getTypeName(container)}' object is not subscriptable`);
}

function replaceSlice(list: Value[], slice: PySlice, items: readonly Value[]): void {
  const { start, step, itemCount } = slice.resolveIndices(list.length);
  if (step !== 1) throw new Unsupported("assigning to or deleting an extended slice");
  const tail = list.splice(start).slice(itemCount);
  consumeStepsForSize(list.length + items.length + tail.length);
  for (const item of [...items, ...tail]) list.push(item);
}

export function setItem(container: Value, key: Value, value: Value): void {
  if (container instanceof PyObject && container.setItem?.(key, value)) return;
  if (container instanceof PyDict) container.set(key, value);
  else if (!Array.isArray(container))
    throw createTypeError(`'${getTypeName(container)}' object does not support item assignment`);
  else if (key instanceof PySlice) replaceSlice(container, key, toList(value));
  else container[resolveIndex(key, container.length, "list", "assignment ")] = value;
}

export function deleteItem(container: Value, key: Value): void {
  if (container instanceof PyObject && container.deleteItem?.(key)) return;
  if (container instanceof PyDict) {
    if (!container.delete(key)) throw createPyError(KEY_ERROR, key);
    return;
  }
  if (!Array.isArray(container))
    throw createTypeError(`'${getTypeName(container)}' object doesn't support item deletion`);
  const index = key instanceof PySlice ? null : resolveIndex(key, container.length, "list", "assignment ");
  replaceSlice(container, index === null ? (key as PySlice) : new PySlice(index, index + 1, null), []);
}
