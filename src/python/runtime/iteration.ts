// len(), iteration and `in`.
import { requireByte, requireBytes, tryUnwrapInt } from "./arguments.ts";
import { PyDict, PySet, PyTuple } from "./collections.ts";
import { isIdenticalOrEqual } from "./comparison.ts";
import { createPyError, createTypeError, RUNTIME_ERROR, Unsupported } from "./exceptions.ts";
import { computeSetLookupKey } from "./hashing.ts";
import { consumeSteps, consumeStepsForLength, consumeStepsForList, consumeStepsForSize } from "./limits.ts";
import { countCodePoints, PyBytes } from "./scalars.ts";
import { createBuiltInType, getTypeName, type PyType, unwrapPrimitive } from "./types.ts";
import { PyObject, type Value } from "./values.ts";

const GENERATOR = createBuiltInType("generator");
for (const name of ["close", "send", "throw"]) GENERATOR.unsupportedAttributes.add(name);
/** An index past the end of any list. */
const EXHAUSTED_INDEX = 2 ** 29;

/**
 * Returns the next item, or undefined when exhausted. Unlike a JavaScript iterator, it allocates no result object per
 * item.
 */
export type NextFunction = () => Value | undefined;

export function toNextFunction(source: Iterator<Value>): NextFunction {
  return () => {
    const { done, value } = source.next();
    return done ? undefined : value;
  };
}

/** Unlike a JavaScript generator, this iterator is not closed when a loop exits early. */
class ItemIterator implements IterableIterator<Value> {
  constructor(readonly advance: NextFunction) {}

  [Symbol.iterator](): this {
    return this;
  }

  next(): IteratorResult<Value> {
    const value = this.advance();
    return { done: value === undefined, value } as IteratorResult<Value>;
  }
}

/** A generator, or any other single-pass iterator. */
export class PyIterator extends PyObject {
  readonly next: NextFunction;

  constructor(
    source: NextFunction | Iterator<Value>,
    readonly type: PyType = GENERATOR,
  ) {
    super();
    const advance = typeof source === "function" ? source : toNextFunction(source);
    // Assigned to a local first. Otherwise V8 allocates the closure in the old generation, where it retains all that it
    // references.
    const next: NextFunction = () => {
      consumeSteps();
      return advance();
    };
    this.next = next;
  }

  override iterate(): Iterable<Value> {
    return new ItemIterator(this.next);
  }
}

/**
 * Iterates over `members`, a snapshot of `container`, and raises as Python does if `container` changes size during
 * iteration.
 */
export function iterateSnapshot(container: PyDict | PySet, members: readonly Value[]): Iterable<Value> {
  const initialRemovalCount = container instanceof PyDict ? container.removalCount : 0;
  let index = 0;
  return new ItemIterator(() => {
    if (index > members.length) return undefined;
    if (container.size !== members.length) {
      if (container.type.name !== "OrderedDict")
        throw createPyError(
          RUNTIME_ERROR,
          `${container instanceof PySet ? "Set" : "dictionary"} changed size during iteration`,
        );
      // An OrderedDict iterator tests for exhaustion before it tests for mutation.
      if (index === members.length) return undefined;
      throw createPyError(RUNTIME_ERROR, "OrderedDict mutated during iteration");
    }
    // CPython's behaviour in this case depends on when it resizes the dict.
    if (container instanceof PyDict && container.removalCount !== initialRemovalCount)
      throw new Unsupported("replacing a dict's keys in a loop over it");
    return members[index++];
  });
}

/**
 * Returns undefined if `value` is not iterable. A container consumes the steps for all its items in this call, and an
 * iterator consumes one step per item.
 */
export function tryIterate(value: Value): Iterable<Value> | undefined {
  if (Array.isArray(value)) {
    consumeStepsForSize(value.length);
    return value;
  }
  const customResult = value instanceof PyObject ? value.iterate?.() : undefined;
  if (customResult !== undefined) return customResult;
  const size = tryGetLength(value);
  if (size !== undefined) consumeStepsForSize(size);
  const unwrapped = unwrapPrimitive(value);
  if (typeof unwrapped === "string" || Array.isArray(unwrapped)) return unwrapped;
  if (value instanceof PyTuple) return value.items;
  if (value instanceof PyDict) return iterateSnapshot(value, value.keys());
  if (value instanceof PySet) return iterateSnapshot(value, value.getMembers());
  if (value instanceof PyBytes) return Buffer.from(value.text, "latin1");
  if (value instanceof PyObject && value.type.lookUpAttribute("__getitem__") !== undefined)
    throw new Unsupported("iterating over an object that has __getitem__ and no __iter__");
  return undefined;
}

export function iterate(value: Value): Iterable<Value> {
  const iterable = tryIterate(value);
  if (iterable === undefined) throw createTypeError(`'${getTypeName(value)}' object is not iterable`);
  return iterable;
}

/** Like `iterate`, but faster, for hot loops. */
export function createNextFunction(value: Value): NextFunction {
  if (value instanceof PyIterator) return value.next;
  const items = iterate(value);
  if (!Array.isArray(items)) return toNextFunction(items[Symbol.iterator]());
  let index = 0;
  return () => {
    if (index < items.length) return items[index++];
    // An exhausted iterator stays exhausted even if the list grows later.
    index = EXHAUSTED_INDEX;
    return undefined;
  };
}

/** Returns a new list of the items of `value`. */
export function toList(value: Value): Value[] {
  if (Array.isArray(value)) {
    consumeStepsForList(value.length);
    return value.slice();
  }
  const list: Value[] = [];
  const advance = createNextFunction(value);
  for (let item = advance(); item !== undefined; item = advance()) list.push(item);
  return list;
}

export function tryGetLength(value: Value): number | undefined {
  if (typeof value === "string") {
    consumeStepsForSize(value.length >> 3);
    return countCodePoints(value);
  }
  if (Array.isArray(value)) return value.length;
  if (!(value instanceof PyObject)) return undefined;
  if (value instanceof PyDict || value instanceof PySet) return value.size;
  if (value instanceof PyTuple) return value.items.length;
  if (value instanceof PyBytes) return value.text.length;
  return value.getLength?.() ?? (value.primitive === undefined ? undefined : tryGetLength(value.primitive));
}

export function getLength(value: Value): number {
  const size = tryGetLength(value);
  if (size === undefined) throw createTypeError(`object of type '${getTypeName(value)}' has no len()`);
  return size;
}

export function contains(container: Value, item: Value): boolean {
  if (Array.isArray(container))
    return consumeStepsForLength(container).some((member) => isIdenticalOrEqual(member, item));
  const customResult = container instanceof PyObject ? container.contains?.(item) : undefined;
  if (customResult !== undefined) return customResult;
  if (container instanceof PyDict) return container.get(item) !== undefined;
  if (container instanceof PySet) return container.membersByHash.has(computeSetLookupKey(item));
  if (container instanceof PyBytes)
    return consumeStepsForLength(container.text).includes(
      tryUnwrapInt(item) === undefined ? requireBytes(item).text : requireByte(item),
    );
  const text = unwrapPrimitive(container);
  const substring = unwrapPrimitive(item);
  if (typeof text === "string") {
    if (typeof substring !== "string")
      throw createTypeError(`'in <string>' requires string as left operand, not ${getTypeName(item)}`);
    consumeStepsForSize(text.length);
    return text.includes(substring);
  }
  const iterable = tryIterate(container);
  if (iterable === undefined) throw createTypeError(`argument of type '${getTypeName(container)}' is not iterable`);
  for (const member of iterable) if (isIdenticalOrEqual(member, item)) return true;
  return false;
}
