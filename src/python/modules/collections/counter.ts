import { sum } from "../../builtins/arithmetic.ts";
import { requireIndex } from "../../runtime/arguments.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { compare, equals } from "../../runtime/comparison.ts";
import { createPyError, NOT_IMPLEMENTED_ERROR, Unsupported } from "../../runtime/exceptions.ts";
import { iterate, PyIterator } from "../../runtime/iteration.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { applyBinaryOperator } from "../../runtime/operators.ts";
import { formatDictRepr } from "../../runtime/repr.ts";
import { getTypeName } from "../../runtime/types.ts";
import type { BinaryOperator, Ordering, UnaryOperator, Value } from "../../runtime/values.ts";
import { populateDict } from "./dicts.ts";
import { COUNTER } from "./types.ts";

type KeywordCounts = ReadonlyMap<string, Value>;

const COUNT_OPERATIONS: Partial<Record<BinaryOperator, (a: Value, b: Value) => Value>> = {
  "+": (a, b) => applyBinaryOperator("+", a, b),
  "-": (a, b) => applyBinaryOperator("-", a, b),
  "|": (a, b) => (compare("<", a, b) ? b : a),
  "&": (a, b) => (compare("<", a, b) ? a : b),
};

export class Counter extends PyDict {
  constructor() {
    super(COUNTER);
  }

  override getItem(key: Value): Value {
    const count = this.get(key);
    return count === undefined ? 0 : count;
  }

  override deleteItem(key: Value): true {
    this.delete(key);
    return true;
  }

  /** Returns the entries by descending count. Ties keep insertion order. */
  sortByCount(): [Value, Value][] {
    consumeSteps(this.size * Math.ceil(Math.log2(this.size + 1) / 2));
    return this.entries().sort(([, a], [, b]) => (compare("<", b, a) ? -1 : Number(compare("<", a, b))));
  }

  /** Adds or subtracts the counts in `source` if it is a mapping, and otherwise 1 for each item of the iterable. */
  updateCounts(operator: "+" | "-", source: Value, keywordCounts: KeywordCounts): null {
    const counts = [...(source instanceof PyDict ? source.entries() : []), ...keywordCounts];
    for (const item of source === null || source instanceof PyDict ? [] : iterate(source)) {
      consumeSteps();
      this.set(item, applyBinaryOperator(operator, this.getItem(item), 1));
    }
    consumeSteps(counts.length);
    const isCopy = operator === "+" && this.size === 0 && keywordCounts.size === 0;
    for (const [key, count] of counts)
      this.set(key, isCopy ? count : applyBinaryOperator(operator, this.getItem(key), count));
    return null;
  }

  /** Returns each key of either counter with its count in both. */
  private zipCounts(other: Counter): [Value, Value, Value][] {
    consumeSteps(this.size + other.size);
    const keys = [...this.keys(), ...other.keys().filter((key) => this.get(key) === undefined)];
    return keys.map((key) => [key, this.getItem(key), other.getItem(key)]);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    const combineCounts = COUNT_OPERATIONS[operator];
    if (combineCounts === undefined || isReflected || !(other instanceof Counter)) return undefined;
    const counts = this.zipCounts(other).map(([key, a, b]): [Value, Value] => [key, combineCounts(a, b)]);
    return populateDict(
      new Counter(),
      counts.filter(([, count]) => compare(">", count, 0)),
    );
  }

  override applyInPlaceOperator(operator: BinaryOperator, other: Value): Value | undefined {
    if (COUNT_OPERATIONS[operator] === undefined) return undefined;
    if (!(other instanceof PyDict)) throw new Unsupported(`${operator}= of a Counter and a ${getTypeName(other)}`);
    const result = this.applyBinaryOperator(operator, populateDict(new Counter(), other.entries()), false) as Counter;
    this.clear();
    return populateDict(this, result.entries());
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    return operator === "+" || operator === "-" ? new Counter().applyBinaryOperator(operator, this, false) : undefined;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof Counter ? this.zipCounts(other).every(([, a, b]) => equals(a, b)) : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (!(other instanceof Counter)) return undefined;
    const isSubsetOrSuperset = this.zipCounts(other).every(([, a, b]) =>
      compare(operator[0] === "<" ? "<=" : ">=", a, b),
    );
    return isSubsetOrSuperset && (operator.endsWith("=") || !this.equals(other));
  }

  override copy(copyMember: (member: Value) => Value): Counter {
    return populateDict(new Counter(), this.entries(), copyMember);
  }

  override repr(): string {
    return `Counter(${this.size === 0 ? "" : formatDictRepr(PyDict.fromEntries(this.sortByCount()))})`;
  }

  override setAttribute(): never {
    throw new Unsupported("assigning to an attribute of a Counter");
  }
}

function* iterateElements(counts: readonly [Value, Value][]): Generator<Value> {
  for (const [key, count] of counts)
    for (let remainingCount = requireIndex(count); remainingCount > 0; remainingCount--) yield key;
}

defineMembers(COUNTER, {
  construct: {
    "Counter(iterable?, **counts)": (source: Value = null, keywordCounts: KeywordCounts) => {
      const counter = new Counter();
      counter.updateCounts("+", source, keywordCounts);
      return counter;
    },
  },
  methods: {
    "update(iterable?, **counts)": (self: Counter, source: Value = null, keywordCounts: KeywordCounts) =>
      self.updateCounts("+", source, keywordCounts),
    "subtract(iterable?, **counts)": (self: Counter, source: Value = null, keywordCounts: KeywordCounts) =>
      self.updateCounts("-", source, keywordCounts),
    "most_common(n?)": (self: Counter, limit: Value = null) =>
      self
        .sortByCount()
        .slice(0, limit === null ? undefined : Math.max(0, requireIndex(limit)))
        .map((entry) => new PyTuple(entry)),
    "elements()": (self: Counter) => {
      consumeSteps(self.size);
      return new PyIterator(iterateElements(self.entries()));
    },
    "total()": (self: Counter) => sum([...self.valuesByHash.values()]),
  },
  classMethods: {
    "fromkeys(iterable, v?)": () => {
      throw createPyError(NOT_IMPLEMENTED_ERROR, "Counter.fromkeys() is undefined.  Use Counter(iterable) instead.");
    },
  },
});
