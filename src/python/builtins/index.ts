import { EXCEPTION_TYPES } from "../runtime/exceptions.ts";
import { CLASSMETHOD, PROPERTY, STATICMETHOD } from "../runtime/functions.ts";
import { SLICE } from "../runtime/items.ts";
import { createNativeFunction } from "../runtime/natives.ts";
import { ELLIPSIS, NOT_IMPLEMENTED } from "../runtime/singletons.ts";
import { SUBSCRIPTABLE_TYPES } from "../runtime/type-forms.ts";
import { BOOL, BYTES, DICT, FLOAT, FROZENSET, INT, LIST, OBJECT, SET, STR, TUPLE, TYPE } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic.ts";
import { BYTE_ARRAY } from "./byte-array.ts";
import { ITERATION_FUNCTIONS, ITERATOR_TYPES } from "./iterators.ts";
import { OBJECT_FUNCTIONS } from "./objects.ts";
import { RANGE } from "./range.ts";
// Side-effect imports that register the constructors and methods of the runtime types.
import "./bytes.ts";
import "./class-attributes.ts";
import "./descriptors.ts";
import "./dict.ts";
import "./exceptions.ts";
import "./numbers.ts";
import "./sequences.ts";
import "./sets.ts";
import "./str.ts";

const GENERIC_TYPES = [LIST, DICT, SET, FROZENSET, TUPLE, TYPE];
for (const type of GENERIC_TYPES) SUBSCRIPTABLE_TYPES.add(type);

const NON_GENERIC_TYPES = [
  OBJECT,
  INT,
  FLOAT,
  BOOL,
  STR,
  BYTES,
  BYTE_ARRAY,
  RANGE,
  SLICE,
  CLASSMETHOD,
  STATICMETHOD,
  PROPERTY,
];

const BUILT_IN_FUNCTIONS = Object.entries({ ...ARITHMETIC_FUNCTIONS, ...ITERATION_FUNCTIONS, ...OBJECT_FUNCTIONS }).map(
  ([signature, body]) => createNativeFunction(signature, body),
);

/** The names available to Python source without an import. */
export const BUILT_INS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ...EXCEPTION_TYPES,
  ...[...GENERIC_TYPES, ...NON_GENERIC_TYPES, ...ITERATOR_TYPES, ...BUILT_IN_FUNCTIONS].map(
    (value) => [value.name, value] as const,
  ),
  ["NotImplemented", NOT_IMPLEMENTED],
  ["Ellipsis", ELLIPSIS],
]);
