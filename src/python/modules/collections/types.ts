import { SUBSCRIPTABLE_TYPES } from "../../runtime/type-forms.ts";
import { createBuiltInType, DICT } from "../../runtime/types.ts";

// CPython's error messages omit the module of a class implemented in Python, such as Counter.
export const COUNTER = createBuiltInType("Counter", "", DICT);
export const DEFAULT_DICT = createBuiltInType("defaultdict", "collections", DICT);
export const ORDERED_DICT = createBuiltInType("OrderedDict", "collections", DICT);
export const DEQUE = createBuiltInType("deque", "collections");

for (const type of [COUNTER, DEFAULT_DICT, ORDERED_DICT, DEQUE]) SUBSCRIPTABLE_TYPES.add(type);
