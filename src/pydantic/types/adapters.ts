// Validators and models that the source creates dynamically: TypeAdapter and create_model.

import { createSyntheticDefinition } from "../../python/modules/class-building.ts";
import { requireString } from "../../python/runtime/arguments.ts";
import { defineClass } from "../../python/runtime/classes.ts";
import { PyDict, PyTuple } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { consumeSteps } from "../../python/runtime/limits.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { createBuiltInType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { BASE_MODEL, ModelClass } from "../model/model-class.ts";
import { createScope } from "../validation/annotations.ts";
import { validateOrRaise } from "../validation/exceptions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { ValidationState, type Validator } from "../validation/validator.ts";

const TYPE_ADAPTER = createBuiltInType("TypeAdapter", "pydantic.type_adapter");

class TypeAdapter extends PyObject {
  readonly type = TYPE_ADAPTER;
  readonly validator: Validator;
  readonly title: string;

  constructor(annotation: Value) {
    super();
    consumeSteps(50);
    const scope = createScope(null, new Map(), () => {
      throw new Unsupported("a forward reference in a TypeAdapter");
    });
    this.validator = scope.resolveSchema(annotation).build(scope.config);
    this.title = annotation instanceof ModelClass ? annotation.title : this.validator.name;
  }
}

defineMembers(TYPE_ADAPTER, {
  construct: { "TypeAdapter(type)": (annotation: Value) => new TypeAdapter(annotation) },
  methods: {
    "validate_python(object, *, strict?, context?)": (
      self: TypeAdapter,
      input: Value,
      strict?: Value,
      context?: Value,
    ) => validateOrRaise(self.validator, input, self.title, ValidationState.fromOptions(strict, context)),
  },
  unsupported: `core_schema dump_json dump_python get_default_value json_schema json_schemas rebuild serializer
    validate_json validate_strings validator`,
});

function createModel(
  name: Value,
  base: Value | undefined,
  config: Value = null,
  validators: Value = null,
  docstring: Value = null,
  fields: ReadonlyMap<string, Value>,
): Value {
  const unsupportedOption = [...fields.keys()].find((field) => field.startsWith("__"));
  if (unsupportedOption !== undefined) throw new Unsupported(`the argument ${unsupportedOption} of create_model()`);
  const entries = Array.from(fields, ([field, fieldDefinition]) => [
    field,
    ...(fieldDefinition instanceof PyTuple ? fieldDefinition.items : [fieldDefinition]),
  ]);
  const definition = createSyntheticDefinition(
    name,
    base instanceof PyTuple ? base.items : [base ?? BASE_MODEL],
    entries,
  );
  for (const [field, , ...defaultValues] of entries)
    if (defaultValues.length > 0) definition.namespace.set(field as string, defaultValues[0]);
  if (validators !== null && !(validators instanceof PyDict))
    throw new Unsupported("a __validators__ that is not a dict");
  for (const [key, validator] of validators?.entries() ?? []) definition.namespace.set(requireString(key), validator);
  if (config !== null) definition.namespace.set("model_config", config);
  definition.namespace.set("__doc__", docstring);
  return defineClass(definition);
}

export const ADAPTER_TYPE_GROUP: TypeGroup = {
  constants: { TypeAdapter: TYPE_ADAPTER },
  functions: {
    "create_model(model_name, *, __base__?, __config__?, __validators__?, __doc__?, **fields)": createModel,
    "parse_obj_as(type_, obj)": (annotation: Value, input: Value) => {
      const { validator, title } = new TypeAdapter(annotation);
      return validateOrRaise(validator, input, title);
    },
  },
};
