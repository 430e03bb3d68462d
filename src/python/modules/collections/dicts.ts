// defaultdict and OrderedDict.
import { call, isCallable } from "../../runtime/attributes.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { equals, isTrue } from "../../runtime/comparison.ts";
import { createPyError, createTypeError, KEY_ERROR, Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { formatDictRepr, repr } from "../../runtime/repr.ts";
import { DICT } from "../../runtime/types.ts";
import type { BinaryOperator, Keywords, Value } from "../../runtime/values.ts";
import { DEFAULT_DICT, ORDERED_DICT } from "./types.ts";

type Entries = readonly (readonly [Value, Value])[];

export function populateDict<Dict extends PyDict>(
  dict: Dict,
  entries: Entries,
  copyMember: (member: Value) => Value = (member) => member,
): Dict {
  consumeSteps(entries.length);
  for (const [key, value] of entries) dict.set(key, copyMember(value));
  return dict;
}

/** A subclass of dict whose copies and unions keep its type. */
abstract class DictSubclass extends PyDict {
  protected abstract createEmpty(): PyDict;

  override copy(copyMember?: (member: Value) => Value): Value {
    return populateDict(this.createEmpty(), this.entries(), copyMember);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator !== "|" || !(other instanceof PyDict)) return undefined;
    const [leftDict, rightDict] = isReflected ? [other, this] : [this, other];
    return populateDict(this.createEmpty(), [...leftDict.entries(), ...rightDict.entries()]);
  }
}

export class DefaultDict extends DictSubclass {
  constructor(public factory: Value) {
    super(DEFAULT_DICT);
  }

  protected createEmpty(): PyDict {
    return new DefaultDict(this.factory);
  }

  override getItem(key: Value): Value | undefined {
    if (this.factory !== null && this.get(key) === undefined) this.set(key, call(this.factory, []));
    return this.get(key);
  }

  override setAttribute(name: string, value: Value): true | undefined {
    if (name !== "default_factory") return undefined;
    this.factory = value;
    return true;
  }

  override repr(): string {
    return `defaultdict(${repr(this.factory)}, ${formatDictRepr(this)})`;
  }
}

export class OrderedDict extends DictSubclass {
  constructor() {
    super(ORDERED_DICT);
  }

  protected createEmpty(): PyDict {
    return new OrderedDict();
  }

  override equals(other: Value): boolean | undefined {
    if (!(other instanceof OrderedDict)) return undefined;
    consumeStepsForSize(this.size + other.size);
    return equals(this.entries(), other.entries());
  }

  override repr(): string {
    return `OrderedDict(${this.size === 0 ? "" : formatDictRepr(this)})`;
  }

  override setAttribute(): never {
    throw new Unsupported("assigning to an attribute of an OrderedDict");
  }
}

function collectEntries(args: readonly Value[], keywords: Keywords): Entries {
  return (call(DICT, args, keywords) as PyDict).entries();
}

DEFAULT_DICT.construct = (_type, [factory = null, ...args], keywords) => {
  if (factory !== null && !isCallable(factory)) throw createTypeError("first argument must be callable or None");
  return populateDict(new DefaultDict(factory), collectEntries(args, keywords));
};

defineMembers(DEFAULT_DICT, { properties: { default_factory: (self: DefaultDict) => self.factory } });

ORDERED_DICT.construct = (_type, args, keywords) => populateDict(new OrderedDict(), collectEntries(args, keywords));

function moveToEnd(self: OrderedDict, key: Value, isLast: Value = true): null {
  const value = self.get(key);
  if (value === undefined) throw createPyError(KEY_ERROR, key);
  self.delete(key);
  const otherEntries = isTrue(isLast) ? [] : self.entries();
  if (otherEntries.length > 0) self.clear();
  populateDict(self, [[key, value], ...otherEntries]);
  return null;
}

defineMembers(ORDERED_DICT, {
  methods: {
    "move_to_end(key, last?)": moveToEnd,
    "popitem(last?)": (self: OrderedDict, isLast: Value = true) => {
      consumeStepsForSize(self.size);
      const hash = [...self.valuesByHash.keys()].at(isTrue(isLast) ? -1 : 0);
      if (hash === undefined) throw createPyError(KEY_ERROR, "dictionary is empty");
      const entry = new PyTuple([self.getOriginalKey(hash), self.valuesByHash.get(hash) as Value]);
      self.delete(entry.items[0]);
      return entry;
    },
  },
});
