// Checks for the model definition errors that real Pydantic raises at load time.

import { createTypeError, createValueError, Unsupported } from "../../python/runtime/exceptions.ts";
import { toList } from "../../python/runtime/iteration.ts";
import { rejectCustomSchema } from "../types/custom-types.ts";
import { createUserError } from "../validation/exceptions.ts";
import { countRequiredParameters, getParameters } from "../validation/functions.ts";
import { getLookupRules } from "./aliases.ts";
import type { BoundDecorator } from "./decorators.ts";
import type { ModelClass } from "./model-class.ts";

const CONFIG_KEYS = new Set(
  `title model_title_generator field_title_generator str_to_lower str_to_upper str_strip_whitespace str_min_length
  str_max_length extra frozen populate_by_name use_enum_values validate_assignment arbitrary_types_allowed
  from_attributes loc_by_alias alias_generator ignored_types allow_inf_nan json_schema_extra json_encoders strict
  revalidate_instances ser_json_timedelta ser_json_temporal val_temporal_unit ser_json_bytes val_json_bytes
  ser_json_inf_nan validate_default validate_return protected_namespaces hide_input_in_errors defer_build
  plugin_settings schema_generator json_schema_serialization_defaults_required json_schema_mode_override
  coerce_numbers_to_str regex_engine validation_error_cause use_attribute_docstrings cache_strings validate_by_alias
  validate_by_name serialize_by_alias url_preserve_empty_path`.split(/\s+/),
);

function checkProtectedNames({ config, bases, members }: ModelClass): void {
  const prefixes = toList(config.get("protected_namespaces") ?? ["model_validate", "model_dump"]);
  for (const name of members.fields.keys()) {
    if (!prefixes.some((prefix) => typeof prefix === "string" && name.startsWith(prefix))) continue;
    if (
      bases.some((base) => base.mro.some((type) => type.attributes.has(name) || type.unsupportedAttributes.has(name)))
    )
      throw createValueError(`Field '${name}' conflicts with a member of a protected namespace`);
  }
}

function checkSerializers(decorators: readonly BoundDecorator[]): void {
  const serializedFields = new Set<string>();
  for (const { kind, name, fields, target, mode } of decorators) {
    if (kind !== "serializer") continue;
    for (const field of new Set(fields)) {
      if (serializedFields.has(field))
        throw createUserError(`Multiple field serializer functions were defined for field '${field}'`);
      serializedFields.add(field);
    }
    const requiredCount = countRequiredParameters(target);
    if (requiredCount === undefined) continue;
    // A model serializer's value is `self`.
    const selfCount = Number(fields.length > 0 && getParameters(target)?.[0]?.name === "self");
    const extraCount = requiredCount - selfCount - (mode === "wrap" ? 2 : 1);
    if (extraCount !== 0 && extraCount !== 1)
      throw createUserError(`Unrecognized serializer function signature for ${name}`);
  }
}

export function checkDefinition(model: ModelClass, decorators: readonly BoundDecorator[]): void {
  rejectCustomSchema(model);
  if (model.lookUpAttribute("model_parametrized_name") !== undefined) throw new Unsupported("model_parametrized_name");
  const { byAlias, byName } = getLookupRules(model.config);
  if (!byAlias && !byName) throw createUserError("`validate_by_alias` and `validate_by_name` cannot both be False");
  const unknownKeyword = [...(model.definition.keywords?.keys() ?? [])].find((name) => !CONFIG_KEYS.has(name));
  if (unknownKeyword !== undefined)
    throw createTypeError(`${model.name}.__init_subclass__() takes no keyword arguments`);
  const conflictingDecorator = decorators.find(
    ({ kind, name }) => kind === "computed" && model.members.fields.has(name),
  );
  if (conflictingDecorator) throw createTypeError(`The field '${conflictingDecorator.name}' is also a computed field`);
  checkProtectedNames(model);
  checkSerializers(decorators);
}
