// The annotated_types module.

import { SourceFunction } from "../../python/compile/support/functions.ts";
import { call } from "../../python/runtime/attributes.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { NativeFunction, PyModule } from "../../python/runtime/natives.ts";
import type { Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { getCallableName } from "../validation/functions.ts";
import { ConstraintSet, createMarkerClass, defineConstraintFunction } from "../validation/markers.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { createAfterSchema } from "../validation/schema.ts";

function getQualifiedName(predicate: Value): string {
  if (predicate instanceof SourceFunction) return predicate.metadata.qualifiedName;
  return (predicate instanceof NativeFunction && predicate.qualifiedName) || getCallableName(predicate);
}

function createPredicateMetadata(predicate: Value): SchemaTransform {
  captureValue(predicate);
  return new SchemaTransform((schema) =>
    createAfterSchema("val_func", schema, (value, input, state) =>
      isTrue(call(predicate, [value]))
        ? value
        : state.addCustomIssue("predicate_failed", `Predicate '${getQualifiedName(predicate)}' failed`, input),
    ),
  );
}

export const ANNOTATED_TYPES = new PyModule(
  "annotated_types",
  {},
  {
    ...Object.fromEntries(
      ["Gt", "Ge", "Lt", "Le"].map((name) => [`${name}(${name.toLowerCase()})`, createMarkerClass(name.toLowerCase())]),
    ),
    ...defineConstraintFunction("Interval", "gt ge lt le"),
    "MultipleOf(multiple_of)": createMarkerClass("multiple_of"),
    "MinLen(min_length)": createMarkerClass("min_length"),
    "MaxLen(max_length)": createMarkerClass("max_length"),
    "Len(min_length?, max_length?)": (minLength?: Value, maxLength?: Value) =>
      new ConstraintSet([
        ["min_length", minLength || null],
        ["max_length", maxLength],
      ]),
    "Predicate(func)": createPredicateMetadata,
  },
);
