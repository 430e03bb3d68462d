// `Field(...)`, and how it merges with an annotation and a default.

import { DataField } from "../../python/modules/dataclasses.ts";
import { call, isCallable } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { createTypeError, Unsupported } from "../../python/runtime/exceptions.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { str } from "../../python/runtime/repr.ts";
import { createSingleton, ELLIPSIS } from "../../python/runtime/singletons.ts";
import { ANNOTATED, FINAL, GenericAlias } from "../../python/runtime/type-forms.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { createUserError } from "../validation/exceptions.ts";
import { ConstraintSet } from "../validation/markers.ts";
import { checkSetting } from "../validation/settings.ts";
import type { Options } from "../validation/validator.ts";

export const FIELD_INFO = createBuiltInType("FieldInfo", "pydantic.fields");
export const UNDEFINED = createSingleton("PydanticUndefinedType", "PydanticUndefined");

/** Constraint names, in the order in which Pydantic applies them. */
const CONSTRAINT_NAMES = [
  ...["strict", "gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length"],
  ...["pattern", "allow_inf_nan", "max_digits", "decimal_places", "union_mode", "coerce_numbers_to_str", "fail_fast"],
];
const REMOVED_ARGUMENTS: Record<string, string> = { const: "`Literal`", unique_items: "`Set`", regex: "`pattern`" };
const RENAMED_ARGUMENTS = Object.entries({ min_items: "min_length", max_items: "max_length" });
const DERIVED_ALIAS_SETTINGS = ["validation_alias", "serialization_alias"];

export class FieldInfo extends PyObject {
  annotation: Value = null;

  /** `settings` holds only the explicitly passed arguments, such as default, alias and discriminator. */
  constructor(
    readonly settings: Map<string, Value>,
    readonly metadata: readonly Value[],
  ) {
    super();
  }

  get type(): PyType {
    return FIELD_INFO;
  }

  getSetting(name: string): Value {
    return this.settings.get(name) ?? null;
  }

  override setAttribute(name: string): never {
    throw new Unsupported(`assigning to the ${name} of a field`);
  }

  get isRequired(): boolean {
    return !this.settings.has("default") && this.getSetting("default_factory") === null;
  }
}

/** Unlike `new Map(source)`, this allocates no array per entry. */
function copySettings(settings: Map<string, Value>, source: Options): Map<string, Value> {
  source.forEach((value, name) => void settings.set(name, value));
  return settings;
}

function rejectConflictingDefaults(settings: Options): void {
  if (settings.has("default") && (settings.get("default_factory") ?? null) !== null)
    throw createTypeError("cannot specify both default and default_factory");
}

export function createField(defaultValue: Value | undefined, keywords: ReadonlyMap<string, Value>): FieldInfo {
  const settings = copySettings(new Map(), keywords);
  settings.forEach(checkSetting);
  for (const name in REMOVED_ARGUMENTS) {
    if ((settings.get(name) ?? null) !== null)
      throw createUserError(`\`${name}\` is removed. use ${REMOVED_ARGUMENTS[name]} instead`);
  }
  for (const [legacyName, name] of RENAMED_ARGUMENTS) {
    if (settings.has(legacyName) && !settings.has(name)) settings.set(name, settings.get(legacyName) as Value);
  }
  if (settings.get("allow_mutation") === false) settings.set("frozen", true);
  if (defaultValue !== undefined && defaultValue !== ELLIPSIS && defaultValue !== UNDEFINED)
    settings.set("default", defaultValue);
  rejectConflictingDefaults(settings);
  const factory = settings.get("default_factory") ?? null;
  if (factory !== null && !isCallable(factory)) throw new Unsupported("a default_factory that cannot be called");
  captureValue(factory ?? settings.get("default"));
  const alias = settings.get("alias");
  for (const name of DERIVED_ALIAS_SETTINGS) {
    if (alias !== undefined && (settings.get(name) ?? null) === null) settings.set(name, alias);
  }
  const constraintNames = CONSTRAINT_NAMES.filter((name) => settings.has(name));
  return new FieldInfo(settings, [new ConstraintSet(constraintNames.map((name) => [name, settings.get(name)]))]);
}

/** Pydantic reads the `metadata` of a `dataclasses.field` as arguments of `Field`. */
export function convertDataField({ options }: DataField): FieldInfo {
  const [defaultValue, metadata] = [options.get("default"), options.get("metadata")];
  if (defaultValue instanceof FieldInfo) {
    if (
      defaultValue.settings.has("init") ||
      defaultValue.settings.has("init_var") ||
      defaultValue.settings.has("kw_only")
    )
      throw new Unsupported("init, init_var or kw_only in a dataclass's Field");
    return defaultValue;
  }
  const entries = metadata instanceof PyDict ? metadata.entries() : [];
  const keywords = new Map(entries.map(([key, value]) => [str(key), value]));
  return createField(defaultValue, keywords.set("default_factory", options.get("default_factory") ?? null));
}

/** Strips `Annotated`, `Final` and quotes from an annotation. */
function unwrapAnnotation(
  annotation: Value,
  evaluate: (expression: string) => Value,
): { type: Value; metadata: Value[]; isFinal: boolean } {
  const unwrappedAnnotation = { type: annotation, metadata: [] as Value[], isFinal: false };
  for (let depth = 0; depth < 20; depth++) {
    const { type } = unwrappedAnnotation;
    if (typeof type === "string") unwrappedAnnotation.type = evaluate(type);
    else if (type instanceof GenericAlias && (type.origin === ANNOTATED || type.origin === FINAL)) {
      unwrappedAnnotation.isFinal ||= type.origin === FINAL;
      unwrappedAnnotation.metadata.unshift(...type.args.slice(1));
      unwrappedAnnotation.type = type.args[0];
    } else break;
  }
  return unwrappedAnnotation;
}

/** Builds a field from `annotation` and from `rawAssignedValue`, the value assigned in the class body, if any. */
export function mergeField(
  annotation: Value,
  rawAssignedValue: Value | undefined,
  evaluate: (expression: string) => Value,
): FieldInfo {
  const { type, metadata, isFinal } = unwrapAnnotation(annotation, evaluate);
  const assignedValue = rawAssignedValue instanceof DataField ? convertDataField(rawAssignedValue) : rawAssignedValue;
  const assignedField = assignedValue instanceof FieldInfo ? assignedValue : createField(assignedValue, new Map());
  const settings = new Map<string, Value>();
  // Pydantic applies the assigned Field's constraints before the annotation's, and its settings after.
  const mergedMetadata = assignedField.metadata.slice();
  for (const item of metadata) {
    if (item instanceof FieldInfo) {
      copySettings(settings, item.settings);
      mergedMetadata.push(...item.metadata);
    } else mergedMetadata.push(item);
  }
  copySettings(settings, assignedField.settings);
  if (isFinal) settings.set("frozen", true);
  rejectConflictingDefaults(settings);
  const field = new FieldInfo(settings, mergedMetadata);
  field.annotation = type;
  return field;
}

const READABLE_SETTINGS =
  "alias validation_alias serialization_alias title description examples default_factory discriminator frozen exclude json_schema_extra";

defineMembers(FIELD_INFO, {
  properties: {
    ...Object.fromEntries(
      READABLE_SETTINGS.split(" ").map((name) => [name, (self: FieldInfo) => self.getSetting(name)]),
    ),
    annotation: (self: FieldInfo) => self.annotation,
    default: (self: FieldInfo) => (self.settings.has("default") ? self.getSetting("default") : UNDEFINED),
  },
  methods: {
    "is_required()": (self: FieldInfo) => self.isRequired,
    "get_default(*, call_default_factory?)": (self: FieldInfo, callsFactory?: Value) => {
      const factory = self.getSetting("default_factory");
      if (factory !== null) return callsFactory === true ? call(factory, []) : null;
      return self.isRequired ? UNDEFINED : self.getSetting("default");
    },
  },
  unsupported: "metadata alias_priority deprecated repr init kw_only validate_default asdict",
});
