import { requireIndex, tryUnwrapInt } from "../../runtime/arguments.ts";
import { compare, equals, isIdenticalOrEqual } from "../../runtime/comparison.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  INDEX_ERROR,
  RUNTIME_ERROR,
  Unsupported,
} from "../../runtime/exceptions.ts";
import { createUnhashableError } from "../../runtime/hashing.ts";
import { resolveIndex } from "../../runtime/items.ts";
import { type NextFunction, toList } from "../../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { repr } from "../../runtime/repr.ts";
import { getTypeName } from "../../runtime/types.ts";
import {
  type BinaryOperator,
  type HashKey,
  type InternalState,
  type Ordering,
  PyObject,
  type Value,
} from "../../runtime/values.ts";
import { DEQUE } from "./types.ts";

export class Deque extends PyObject {
  readonly type = DEQUE;
  private buffer: Value[] = [];
  private mutationCount = 0;

  constructor(
    items: readonly Value[],
    readonly maxLength: number | null,
  ) {
    super();
    this.extend(items);
  }

  get items(): readonly Value[] {
    consumeStepsForSize(this.buffer.length);
    return this.buffer;
  }

  replaceItems(items: Value[]): null {
    consumeStepsForSize(items.length);
    this.buffer = items;
    this.mutationCount++;
    return null;
  }

  extend(items: readonly Value[]): null {
    consumeStepsForSize(items.length);
    for (const item of items) this.buffer.push(item);
    this.mutationCount++;
    return this.buffer.length > (this.maxLength ?? Infinity)
      ? this.replaceItems(this.buffer.slice(this.buffer.length - Number(this.maxLength)))
      : null;
  }

  extendLeft(items: readonly Value[]): null {
    return this.replaceItems([...items.toReversed(), ...this.items].slice(0, this.maxLength ?? undefined));
  }

  popItem(method: "pop" | "shift"): Value {
    if (method === "shift") consumeSteps(this.buffer.length >> 8);
    const item = this.buffer[method]();
    if (item === undefined) throw createPyError(INDEX_ERROR, "pop from an empty deque");
    this.mutationCount++;
    return item;
  }

  findItemIndex(item: Value): number {
    const index = this.items.findIndex((member) => isIdenticalOrEqual(member, item));
    if (index === -1) throw createValueError(`${repr(item)} is not in deque`);
    return index;
  }

  private resolveKeyIndex(key: Value): number {
    if (tryUnwrapInt(key) === undefined)
      throw createTypeError(`sequence index must be integer, not '${getTypeName(key)}'`);
    return resolveIndex(key, this.buffer.length, "deque");
  }

  override captureInternalState(): InternalState {
    const { buffer } = this;
    return {
      containers: [buffer],
      restore: () => {
        this.buffer = buffer;
      },
    };
  }

  /** Unlike forward iteration, reverse iteration does not detect a mutation made after the last item. */
  override iterateReversed(): NextFunction {
    const { mutationCount } = this;
    let index = this.buffer.length;
    return () => {
      if (index === 0) return undefined;
      if (this.mutationCount === mutationCount) return this.buffer[--index];
      index = 0;
      throw createPyError(RUNTIME_ERROR, "deque mutated during iteration");
    };
  }

  override getLength(): number {
    return this.buffer.length;
  }

  override *iterate(): Iterable<Value> {
    const { mutationCount } = this;
    for (const item of this.items) {
      yield item;
      if (this.mutationCount !== mutationCount) throw createPyError(RUNTIME_ERROR, "deque mutated during iteration");
    }
  }

  override getItem(key: Value): Value {
    return this.buffer[this.resolveKeyIndex(key)];
  }

  override setItem(key: Value, value: Value): true {
    this.buffer[this.resolveKeyIndex(key)] = value;
    return true;
  }

  override deleteItem(key: Value): true {
    this.replaceItems(this.items.toSpliced(this.resolveKeyIndex(key), 1));
    return true;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof Deque ? equals(this.buffer, other.buffer) : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return other instanceof Deque ? compare(operator, this.buffer, other.buffer) : undefined;
  }

  override applyBinaryOperator(operator: BinaryOperator): undefined {
    if (operator === "+" || operator === "*") throw new Unsupported(`${operator} on a deque`);
    return undefined;
  }

  override computeHashKey(): HashKey {
    throw createUnhashableError(this);
  }

  override copy(copyMember: (member: Value) => Value): Deque {
    return new Deque(
      this.items.map((item) => copyMember(item)),
      this.maxLength,
    );
  }

  override repr(): string {
    return `deque(${repr(this.buffer)}${this.maxLength === null ? "" : `, maxlen=${this.maxLength}`})`;
  }
}

defineMembers(DEQUE, {
  construct: {
    "deque(iterable?, maxlen?)": (items: Value = [], maxLength: Value = null) => {
      if (maxLength !== null && tryUnwrapInt(maxLength) === undefined) throw createTypeError("an integer is required");
      if (maxLength !== null && requireIndex(maxLength) < 0) throw createValueError("maxlen must be non-negative");
      return new Deque(toList(items), maxLength === null ? null : requireIndex(maxLength));
    },
  },
  methods: {
    "append(item)": (self: Deque, item: Value) => self.extend([item]),
    "appendleft(item)": (self: Deque, item: Value) => self.extendLeft([item]),
    "extend(iterable)": (self: Deque, items: Value) => self.extend(toList(items)),
    "extendleft(iterable)": (self: Deque, items: Value) => self.extendLeft(toList(items)),
    "pop()": (self: Deque) => self.popItem("pop"),
    "popleft()": (self: Deque) => self.popItem("shift"),
    "clear()": (self: Deque) => self.replaceItems([]),
    "copy()": (self: Deque) => new Deque(self.items, self.maxLength),
    "count(value)": (self: Deque, item: Value) =>
      self.items.filter((member) => isIdenticalOrEqual(member, item)).length,
    "index(value, *bounds)": (self: Deque, item: Value, bounds: Value[]) => {
      if (bounds.length > 0) throw new Unsupported("deque.index with bounds");
      return self.findItemIndex(item);
    },
    "insert(index, value)": (self: Deque, index: Value, item: Value) => {
      if (self.getLength() === self.maxLength) throw createPyError(INDEX_ERROR, "deque already at its maximum size");
      return self.replaceItems(self.items.toSpliced(requireIndex(index), 0, item));
    },
    "remove(value)": (self: Deque, item: Value) => self.replaceItems(self.items.toSpliced(self.findItemIndex(item), 1)),
    "reverse()": (self: Deque) => self.replaceItems(self.items.toReversed()),
    "rotate(n?)": (self: Deque, stepCount: Value = 1) => {
      const { items } = self;
      const splitIndex = -requireIndex(stepCount) % Math.max(1, items.length);
      return self.replaceItems([...items.slice(splitIndex), ...items.slice(0, splitIndex)]);
    },
  },
  properties: { maxlen: (self: Deque) => self.maxLength },
});
