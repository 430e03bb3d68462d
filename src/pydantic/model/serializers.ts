// Applies a model's serializers to one dumped field. Only a `field_serializer` in plain mode is supported.

import { call, getAttribute } from "../../python/runtime/attributes.ts";
import { PyException, Unsupported } from "../../python/runtime/exceptions.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { str } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { GenericAlias } from "../../python/runtime/type-forms.ts";
import { createBuiltInType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { findSchemaHook } from "../types/custom-types.ts";
import { getParameters } from "../validation/functions.ts";
import { SERIALIZER } from "../validation/metadata.ts";
import type { BoundDecorator } from "./decorators.ts";
import type { ModelInstance } from "./model-instance.ts";

const SERIALIZATION_INFO = createBuiltInType("SerializationInfo");

class SerializationInfo extends PyObject {
  readonly type = SERIALIZATION_INFO;

  constructor(
    readonly fieldName: string,
    readonly isJson: boolean,
  ) {
    super();
  }

  override repr(): string {
    throw new Unsupported("repr() of a SerializationInfo");
  }
}

defineMembers(SERIALIZATION_INFO, {
  properties: {
    field_name: ({ fieldName }: SerializationInfo) => fieldName,
    mode: ({ isJson }: SerializationInfo) => (isJson ? "json" : "python"),
    context: () => null,
  },
  methods: { "mode_is_json()": ({ isJson }: SerializationInfo) => isJson },
  unsupported: `by_alias exclude exclude_computed_fields exclude_defaults exclude_none exclude_unset include round_trip
    serialize_as_any`,
});

function hasSerializer(typeForm: Value): boolean {
  if (typeForm === SERIALIZER || findSchemaHook(typeForm) !== undefined) return true;
  return typeForm instanceof GenericAlias && [typeForm.origin, ...typeForm.args].some(hasSerializer);
}

/** The field's serialized value, or undefined if no serializer applies. */
export function serializeField(
  instance: ModelInstance,
  serializers: readonly BoundDecorator[],
  name: string,
  value: Value,
  isJson: boolean,
): Value | undefined {
  const field = instance.model.members.fields.get(name)?.info;
  if (field && [field.annotation, ...field.metadata].some(hasSerializer))
    throw new Unsupported("dumping a field that is annotated with a serializer");
  const serializer = serializers.findLast(({ fields }) => fields.includes(name) || fields.includes("*"));
  if (serializer === undefined) return undefined;
  const whenUsed = str(serializer.options?.get("when_used") ?? "always");
  if ((whenUsed.startsWith("json") && !isJson) || (whenUsed.endsWith("unless-none") && value === null))
    return undefined;
  const method = getAttribute(instance, serializer.name);
  const parameters = getParameters(method) ?? [];
  const takesInfo = parameters.length === 2 && parameters[1].kind === "positional" && !parameters[1].hasDefault;
  if (!field || serializer.mode !== "plain" || (parameters.length !== 1 && !takesInfo))
    throw new Unsupported("dumping with a serializer of this kind");
  try {
    const result = call(method, takesInfo ? [value, new SerializationInfo(name, isJson)] : [value]);
    // Pydantic dumps the result as its declared type, which leaves a str or None unchanged.
    if (
      typeof result === "string" ||
      result === null ||
      (!isJson && (typeof result !== "object" || result instanceof PyFloat))
    )
      return result;
  } catch (error) {
    if (!(error instanceof PyException)) throw error;
  }
  throw new Unsupported("dumping with a serializer that raises, or returns a value of this type");
}
