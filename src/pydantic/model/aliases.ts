import { requireString } from "../../python/runtime/arguments.ts";
import { call } from "../../python/runtime/attributes.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { createTypeError } from "../../python/runtime/exceptions.ts";
import type { NativeBody } from "../../python/runtime/natives.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import type { LookupPath } from "../validation/fields.ts";
import type { Config } from "../validation/validator.ts";
import { FieldInfo } from "./field-info.ts";

const ALIAS_TYPE = createBuiltInType("AliasChoices", "pydantic.aliases");
const ALIAS_KINDS = ["alias", "validation_alias", "serialization_alias"] as const;

type AliasKind = (typeof ALIAS_KINDS)[number];

/** An `AliasPath` or `AliasChoices`. */
class AliasPaths extends PyObject {
  constructor(readonly paths: readonly LookupPath[]) {
    super();
  }

  get type(): PyType {
    return ALIAS_TYPE;
  }
}

class AliasGenerator extends PyObject {
  constructor(readonly generators: Record<AliasKind, Value>) {
    super();
  }

  get type(): PyType {
    return ALIAS_TYPE;
  }
}

function toLookupPaths(alias: Value): readonly LookupPath[] {
  return alias instanceof AliasPaths ? alias.paths : [[requireString(alias)]];
}

/** Returns the field's explicit alias, or else the alias that `config` generates, or null. */
export function resolveAlias(name: string, field: FieldInfo, config: Config, aliasKind: AliasKind): Value {
  const configuredGenerator = config.get("alias_generator") ?? null;
  const generator =
    configuredGenerator instanceof AliasGenerator ? configuredGenerator.generators[aliasKind] : configuredGenerator;
  const explicitAlias = field.getSetting(aliasKind);
  const isOverridable = explicitAlias === null || field.getSetting("alias_priority") === 1;
  return isOverridable && generator !== null ? call(generator, [name]) : explicitAlias;
}

/** Returns `field` with generated aliases, as `model_fields` exposes it and as a subclass inherits it. */
export function applyAliasGenerator(name: string, field: FieldInfo, config: Config): FieldInfo {
  const generator = config.get("alias_generator") ?? null;
  if (generator === null) return field;
  const aliasedField = new FieldInfo(new Map(field.settings), field.metadata);
  aliasedField.annotation = field.annotation;
  for (const aliasKind of ALIAS_KINDS)
    aliasedField.settings.set(aliasKind, resolveAlias(name, field, config, aliasKind));
  if (!(generator instanceof AliasGenerator) && typeof aliasedField.getSetting("alias") !== "string")
    throw createTypeError("alias_generator must return str");
  // A subclass's generator replaces aliases that were all generated.
  if (ALIAS_KINDS.every((aliasKind) => field.getSetting(aliasKind) === null))
    aliasedField.settings.set("alias_priority", 1);
  return aliasedField;
}

/**
 * `populate_by_name` is the legacy setting. It applies only if `validate_by_name` is unset, and then also enables
 * aliases.
 */
export function getLookupRules(config: Config): { byAlias: boolean; byName: boolean } {
  const [populateByName, byName] = [config.get("populate_by_name") ?? null, config.get("validate_by_name") ?? null];
  if (populateByName !== null && byName === null) return { byAlias: true, byName: isTrue(populateByName) };
  const byAlias = config.get("validate_by_alias") !== false;
  return { byAlias, byName: isTrue(byName ?? !byAlias) };
}

/** Returns the input paths at which the field's value is looked up, in order. */
export function getLookupPaths(name: string, field: FieldInfo, config: Config): readonly LookupPath[] {
  const alias = resolveAlias(name, field, config, "validation_alias");
  const { byAlias, byName } = getLookupRules(config);
  if (alias === null || !byAlias) return [[name]];
  return byName ? [...toLookupPaths(alias), [name]] : toLookupPaths(alias);
}

export const ALIAS_FUNCTIONS: Record<string, NativeBody> = {
  "AliasPath(*steps)": (segments: Value[]) =>
    new AliasPaths([segments.map((segment) => (typeof segment === "number" ? segment : requireString(segment)))]),
  "AliasChoices(*choices)": (choices: Value[]) => new AliasPaths(choices.flatMap(toLookupPaths)),
  "AliasGenerator(alias?, validation_alias?, serialization_alias?)": (
    alias: Value = null,
    validationAlias?: Value,
    serializationAlias?: Value,
  ) =>
    new AliasGenerator({
      alias,
      validation_alias: validationAlias ?? alias,
      serialization_alias: serializationAlias ?? alias,
    }),
};

function toPascalCase(name: string): string {
  const titleCased = name.replace(/\p{L}+/gu, (word) => word[0].toUpperCase() + word.slice(1).toLowerCase());
  return titleCased.replace(/([0-9A-Za-z])_(?=[0-9A-Z])/g, "$1");
}

function toCamelCase(name: string): string {
  if (/^[a-z]+[A-Za-z0-9]*$/.test(name) && !/\d[a-z]/.test(name)) return name;
  return toPascalCase(name).replace(/^_*[A-Z]/, (prefix) => prefix.toLowerCase());
}

function toSnakeCase(name: string): string {
  const boundaryPatterns = [/([A-Z]+)([A-Z][a-z])/g, /([a-z])([A-Z])/g, /([0-9])([A-Z])/g, /([a-z])([0-9])/g];
  return boundaryPatterns
    .reduce((text, boundaryPattern) => text.replace(boundaryPattern, "$1_$2"), name)
    .replaceAll("-", "_")
    .toLowerCase();
}

export const ALIAS_GENERATORS: Record<string, NativeBody> = {
  "to_pascal(snake)": (name: Value) => toPascalCase(requireString(name)),
  "to_camel(snake)": (name: Value) => toCamelCase(requireString(name)),
  "to_snake(camel)": (name: Value) => toSnakeCase(requireString(name)),
};
