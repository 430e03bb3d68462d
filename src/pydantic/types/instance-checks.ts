// Hashable, Callable, Type and InstanceOf, whose values are tested and never converted.

import { ABSTRACT_TYPES } from "../../python/modules/collections/abc.ts";
import { isCallable } from "../../python/runtime/attributes.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { ANY, createAnnotated, GenericAlias, SpecialForm } from "../../python/runtime/type-forms.ts";
import { isInstance, PyType, TYPE } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { createInstanceSchema } from "../validation/annotations.ts";
import type { ValidationFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { Schema } from "../validation/schema.ts";
import type { SchemaFamily, ValidationState } from "../validation/validator.ts";

/** Creates the schema of a type whose values are returned unchanged and never come from JSON. */
function createPredicateSchema(
  name: string,
  predicate: (input: Value) => boolean,
  failure: ValidationFailure,
  isCustom = false,
): Schema {
  const validate = (input: Value, state: ValidationState): Value | undefined =>
    predicate(input) ? input : isCustom ? state.addCustomIssue(...failure, input) : state.addIssue(...failure, input);
  return new Schema({
    kind: name.split("[")[0],
    constraints: [],
    build: () => ({ name, validate, rejectsJson: true }),
  });
}

function createSubclassSchema(base: Value): Schema {
  if (base === ANY) {
    const isType = (input: Value): boolean => input instanceof PyType;
    return createPredicateSchema(
      "custom-error[is-instance[type]]",
      isType,
      ["is_type", "Input should be a type"],
      true,
    );
  }
  if (!(base instanceof PyType)) throw new Unsupported("Type[...] of a value that is not a class");
  const failure: ValidationFailure = ["is_subclass_of", `Input should be a subclass of ${base.name}`];
  return createPredicateSchema(
    `is-subclass[${base.name}]`,
    (input) => input instanceof PyType && input.isSubtypeOf(base),
    failure,
  );
}

const hashableFamily: SchemaFamily = {
  kind: "custom-error",
  constraints: [],
  build: () => ({
    name: "custom-error[json-or-python[json=chain[any,is-instance[Hashable]],python=is-instance[Hashable]]]",
    validate: (input, state) =>
      isInstance(input, ABSTRACT_TYPES.Hashable)
        ? input
        : state.addCustomIssue("is_hashable", "Input should be hashable", input),
  }),
};

function createInstanceOfAnnotation([form]: readonly Value[]): Value {
  const type = form instanceof GenericAlias ? form.origin : form;
  if (!(type instanceof PyType)) throw new Unsupported("InstanceOf a value that is not a class");
  return createAnnotated([form, new SchemaTransform(() => createInstanceSchema(type), true)]);
}

export const INSTANCE_CHECK_TYPE_GROUP: TypeGroup = {
  families: [[ABSTRACT_TYPES.Hashable, hashableFamily]],
  resolve(origin, [base = ANY]) {
    if (origin === TYPE) return createSubclassSchema(base);
    if (origin !== ABSTRACT_TYPES.Callable) return undefined;
    return createPredicateSchema("callable", isCallable, ["callable_type", "Input should be callable"]);
  },
  constants: { InstanceOf: new SpecialForm("InstanceOf", createInstanceOfAnnotation) },
};
