import { call, tryGetAttribute } from "../runtime/attributes.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import { copyValue } from "../runtime/copy.ts";
import { createPyError, createTypeError, createValueError, KEY_ERROR } from "../runtime/exceptions.ts";
import { getItem, setItem } from "../runtime/items.ts";
import { iterate, tryIterate } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { DICT, type PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { DICT_ITEMS, DICT_KEYS, DICT_VALUES, DictView } from "./dict-views.ts";

/** Yields the entries of `source`, which is a mapping or an iterable of pairs. */
function* iterateEntries(source: Value): Generator<readonly Value[]> {
  if (source instanceof PyDict) return yield* source.entries();
  const keysMethod = tryGetAttribute(source, "keys");
  if (keysMethod !== undefined) {
    for (const key of iterate(call(keysMethod, []))) yield [key, getItem(source, key)];
    return;
  }
  let index = 0;
  for (const item of iterate(source)) {
    const elements = tryIterate(item);
    if (elements === undefined)
      throw createTypeError(`cannot convert dictionary update sequence element #${index} to a sequence`);
    const pair = [...elements];
    if (pair.length !== 2)
      throw createValueError(`dictionary update sequence element #${index} has length ${pair.length}; 2 is required`);
    yield pair;
    index++;
  }
}

function updateDict(dict: PyDict, source: Value | undefined, keywords: ReadonlyMap<string, Value>): PyDict {
  for (const [key, value] of source === undefined ? [] : iterateEntries(source)) {
    consumeSteps();
    dict.set(key, value);
  }
  consumeSteps(keywords.size);
  for (const [key, value] of keywords) dict.set(key, value);
  return dict;
}

function getOptionalArgument(name: string, args: readonly Value[]): Value | undefined {
  if (args.length > 1) throw createTypeError(`${name} expected at most 1 argument, got ${args.length}`);
  return args[0];
}

defineMembers(DICT, {
  construct: {
    "dict(*args, **keywords)": (args: Value[], keywords: Map<string, Value>) =>
      updateDict(new PyDict(), getOptionalArgument("dict", args), keywords),
  },
  methods: {
    "get(sought, fallback?, /)": (dict: PyDict, key: Value, fallback: Value = null) => {
      const value = dict.get(key);
      return value === undefined ? fallback : value;
    },
    "keys()": (dict: PyDict) => new DictView(DICT_KEYS, dict),
    "values()": (dict: PyDict) => new DictView(DICT_VALUES, dict),
    "items()": (dict: PyDict) => new DictView(DICT_ITEMS, dict),
    "setdefault(sought, fallback?, /)": (dict: PyDict, key: Value, fallback: Value = null) => {
      consumeSteps();
      if (dict.get(key) === undefined) dict.set(key, fallback);
      return dict.get(key) as Value;
    },
    "pop(sought, fallback?, /)": (dict: PyDict, key: Value, fallback?: Value) => {
      // Python does not hash `key` when the dict is empty.
      const value = dict.size === 0 ? undefined : dict.get(key);
      if (value === undefined && fallback === undefined) throw createPyError(KEY_ERROR, key);
      if (value === undefined) return fallback as Value;
      dict.delete(key);
      return value;
    },
    "popitem()": (dict: PyDict) => {
      consumeStepsForSize(dict.size);
      const entry = dict.entries().pop();
      if (entry === undefined) throw createPyError(KEY_ERROR, "popitem(): dictionary is empty");
      dict.delete(entry[0]);
      return new PyTuple(entry);
    },
    "update(*args, **keywords)": (dict: PyDict, args: Value[], keywords: Map<string, Value>) => {
      updateDict(dict, getOptionalArgument("update", args), keywords);
      return null;
    },
    "copy()": (dict: PyDict) => copyValue(dict, (member) => member),
    "clear()": (dict: PyDict) => {
      dict.clear();
      return null;
    },
  },
  classMethods: {
    "fromkeys(iterable, value?)": (type: PyType, keys: Value, value: Value = null) => {
      const dict = call(type, []);
      for (const key of iterate(keys)) {
        consumeSteps();
        setItem(dict, key, value);
      }
      return dict;
    },
  },
});
