// `*` and `**`, in calls and in displays.

import { callMethod, tryGetAttribute } from "../../runtime/attributes.ts";
import { PyDict } from "../../runtime/collections.ts";
import { createTypeError, Unsupported } from "../../runtime/exceptions.ts";
import { BoundMethod } from "../../runtime/functions.ts";
import { getItem } from "../../runtime/items.ts";
import { toList, tryIterate } from "../../runtime/iteration.ts";
import { consumeStepsForSize } from "../../runtime/limits.ts";
import { DICT, getTypeName, PyType, unwrapPrimitive } from "../../runtime/types.ts";
import type { Keywords, Value } from "../../runtime/values.ts";
import type { Evaluator, Frame } from "../frames.ts";
import { SourceFunction } from "./functions.ts";

/** Formats the name of `callee` for an error about its arguments. */
function formatCalleeName(callee: Value): string {
  if (callee instanceof BoundMethod) return formatCalleeName(callee.target);
  if (callee instanceof SourceFunction) return `__main__.${callee.metadata.qualifiedName}()`;
  if (callee instanceof PyType && (!callee.isBuiltIn || callee === DICT)) return `${callee.qualifiedName}()`;
  throw new Unsupported("passing invalid * or ** arguments to a built-in");
}

export function expandStarArguments(callee: Value, value: Value): Value[] {
  const items = tryIterate(value);
  if (items !== undefined) return [...items];
  throw createTypeError(`${formatCalleeName(callee)} argument after * must be an iterable, not ${getTypeName(value)}`);
}

/** Returns the entries that `**value` expands to, or undefined if `value` is not a mapping. */
function getMappingEntries(value: Value): [Value, Value][] | undefined {
  if (value instanceof PyDict) {
    consumeStepsForSize(value.size * 8);
    return value.entries();
  }
  if (tryGetAttribute(value, "keys") === undefined) return undefined;
  return toList(callMethod(value, "keys", [])).map((key) => [key, getItem(value, key)]);
}

/** An entry with a null name represents `**value`, which is expanded before the next entry is evaluated. */
export function mergeKeywords(
  callee: Value,
  namedEvaluators: readonly [string | null, Evaluator][],
  frame: Frame,
): Keywords {
  const keywords = new Map<string, Value>();
  let hasNonStringKey = false;
  for (const [name, evaluate] of namedEvaluators) {
    const value = evaluate(frame);
    const entries = name === null ? getMappingEntries(value) : [[name, value]];
    if (entries === undefined)
      throw createTypeError(
        `${formatCalleeName(callee)} argument after ** must be a mapping, not ${getTypeName(value)}`,
      );
    for (const [key, entryValue] of entries) {
      const keyword = unwrapPrimitive(key);
      if (typeof keyword !== "string") hasNonStringKey = true;
      else if (keywords.has(keyword))
        throw createTypeError(`${formatCalleeName(callee)} got multiple values for keyword argument '${keyword}'`);
      else keywords.set(keyword, entryValue);
    }
  }
  if (hasNonStringKey) throw createTypeError("keywords must be strings");
  return keywords.size === 0 ? null : keywords;
}

export function expandIterable(value: Value): Iterable<Value> {
  const items = tryIterate(value);
  if (items === undefined) throw createTypeError(`Value after * must be an iterable, not ${getTypeName(value)}`);
  return items;
}

export function expandMapping(value: Value): [Value, Value][] {
  const entries = getMappingEntries(value);
  if (entries === undefined) throw createTypeError(`'${getTypeName(value)}' object is not a mapping`);
  return entries;
}
