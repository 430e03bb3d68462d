// Builds validation rules from declared fields and decorators. Shared by models, dataclasses and TypedDicts.

import { isTrue } from "../../python/runtime/comparison.ts";
import { createTypeError, Unsupported } from "../../python/runtime/exceptions.ts";
import { tryComputeHashKey } from "../../python/runtime/hashing.ts";
import { Table } from "../../python/runtime/table.ts";
import type { Value } from "../../python/runtime/values.ts";
import { applyDiscriminator } from "../types/tagged-unions.ts";
import { createAnnotatedSchema } from "../validation/annotations.ts";
import { createSchemaError, createUserError } from "../validation/exceptions.ts";
import { type ExtraPolicy, type FieldDefault, type FieldRule, getDefaultValue } from "../validation/fields.ts";
import { createCallbackSchema, getParameters } from "../validation/functions.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { type FieldShape, Schema, type Scope } from "../validation/schema.ts";
import { addSignalHandler, rejectSignals, USE_DEFAULT } from "../validation/signals.ts";
import type { Config, Validator } from "../validation/validator.ts";
import { getLookupPaths } from "./aliases.ts";
import { type BoundDecorator, toDecoratorCallback } from "./decorators.ts";
import type { FieldInfo } from "./field-info.ts";

function appliesToField(name: string, { fields }: BoundDecorator): boolean {
  return fields.includes(name) || fields.includes("*");
}

export function checkDecoratedFields(
  decorators: readonly BoundDecorator[],
  fieldNames: ReadonlyMap<string, unknown>,
): void {
  const computedFieldNames = decorators.filter(({ kind }) => kind === "computed").map(({ name }) => name);
  for (const { name, kind, fields, checksFields } of decorators) {
    const isDeclaredField = (field: string): boolean =>
      fieldNames.has(field) || (kind === "serializer" && computedFieldNames.includes(field));
    if (!checksFields || fields.includes("*") || fields.every(isDeclaredField)) continue;
    throw createUserError(`Decorators defined with incorrect fields: ${name}`);
  }
}

function applyToEachItem(schema: Schema, decorator: BoundDecorator): Schema {
  schema.assertNotOpaque("each_item");
  const { inner, withInner } = schema.shape;
  // A fixed-length tuple has no single item schema, so it is returned unchanged.
  if (schema.kind === "tuple" && !inner) return schema;
  if (!inner || !withInner || schema.kind.startsWith("function-")) {
    throw createTypeError(
      `\`@validator(..., each_item=True)\` cannot be applied to fields with a schema of ${schema.kind}`,
    );
  }
  const { family, shape } = withInner(
    schema.kind === "nullable"
      ? applyToEachItem(inner, decorator)
      : createCallbackSchema(decorator.mode, toDecoratorCallback(decorator), inner),
  );
  return new Schema(family, shape, schema.constraints);
}

function toSchemaTransform(decorator: BoundDecorator): SchemaTransform {
  const { mode, appliesToEachItem } = decorator;
  if (appliesToEachItem) return new SchemaTransform((schema) => applyToEachItem(schema, decorator));
  return new SchemaTransform(
    (schema) => createCallbackSchema(mode, toDecoratorCallback(decorator), schema),
    mode === "plain",
  );
}

/** Pydantic 1 validators apply after Pydantic 2 validators, with `each_item` validators first among them. */
function getDecoratorRank({ kind, appliesToEachItem }: BoundDecorator): number {
  return kind === "field" ? 0 : appliesToEachItem ? 1 : 2;
}

function buildFieldSchema(name: string, field: FieldInfo, scope: Scope, decorators: readonly BoundDecorator[]): Schema {
  const discriminator = field.getSetting("discriminator");
  const metadata = field.metadata.slice();
  if (discriminator !== null)
    metadata.unshift(new SchemaTransform((schema) => applyDiscriminator(schema, discriminator)));
  const fieldDecorators = decorators.filter(
    (decorator) => (decorator.kind === "field" || decorator.kind === "v1 field") && appliesToField(name, decorator),
  );
  for (const decorator of fieldDecorators.sort((a, b) => getDecoratorRank(a) - getDecoratorRank(b)))
    metadata.push(toSchemaTransform(decorator));
  return createAnnotatedSchema(field.annotation, metadata, scope);
}

/** Returns the schema and alias that a discriminated union needs for a field. */
export function buildFieldShape(
  name: string,
  field: FieldInfo,
  scope: Scope,
  decorators: readonly BoundDecorator[],
): FieldShape {
  return {
    schema: buildFieldSchema(name, field, scope, decorators),
    alias: String(getLookupPaths(name, field, scope.config)[0][0]),
  };
}

export function getFieldDefault(field: FieldInfo): FieldDefault | null {
  if (field.isRequired) return null;
  const factory = field.getSetting("default_factory");
  const parameters = getParameters(factory);
  const factoryTakesData = parameters?.length === 1 && parameters[0].kind === "positional" && !parameters[0].hasDefault;
  return { value: field.getSetting("default"), factory, factoryTakesData, isValidated: false, isShared: false };
}

function isHashable(value: Value): boolean {
  return !Array.isArray(value) && tryComputeHashKey(value) !== undefined;
}

/** Wraps `validator` so that `PydanticUseDefault` produces `fieldDefault`. */
function addUseDefaultHandler(validator: Validator, fieldDefault: FieldDefault | null): Validator {
  return addSignalHandler(validator, (signal, state) => {
    if (signal.kind !== USE_DEFAULT) throw new Unsupported("omitting a whole field");
    if (fieldDefault === null) throw signal;
    if (fieldDefault.factoryTakesData) throw new Unsupported("PydanticUseDefault with a factory that takes data");
    const value = getDefaultValue(fieldDefault, Table.fromMap());
    return fieldDefault.isValidated
      ? rejectSignals(validator, "the validation of a default").validate(value, state)
      : value;
  });
}

export function buildFieldRule(
  name: string,
  field: FieldInfo,
  scope: Scope,
  decorators: readonly BoundDecorator[],
): FieldRule {
  const { config } = scope;
  const hasAlwaysValidator = decorators.some(
    (decorator) => decorator.validatesDefault && appliesToField(name, decorator),
  );
  const paths = getLookupPaths(name, field, config);
  const schema = buildFieldSchema(name, field, scope, decorators);
  if (schema.kind === "default") throw new Unsupported("OnErrorOmit on an entire field");
  const isValidated =
    hasAlwaysValidator || isTrue(field.getSetting("validate_default") ?? config.get("validate_default") ?? false);
  const declaredDefault = getFieldDefault(field);
  // Validation copies only a default that cannot be hashed, so a sentinel keeps its identity.
  const fieldDefault = declaredDefault && {
    ...declaredDefault,
    isValidated,
    isShared: isHashable(declaredDefault.value),
  };
  return {
    name,
    paths,
    locatesByName: config.get("loc_by_alias") === false,
    validator: addUseDefaultHandler(schema.build(config), fieldDefault),
    fallback: fieldDefault,
  };
}

export function getExtraPolicy(config: Config): ExtraPolicy {
  const extra = config.get("extra") ?? "ignore";
  if (extra !== "ignore" && extra !== "forbid" && extra !== "allow") throw createSchemaError("Invalid extra_behavior");
  return extra;
}
