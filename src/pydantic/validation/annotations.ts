// Converts annotations to schemas.

import { UserClass } from "../../python/runtime/classes.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { NativeFunction } from "../../python/runtime/natives.ts";
import {
  ANNOTATED,
  ANY,
  FINAL,
  GenericAlias,
  isGenericAlias,
  NamedType,
  SELF,
  SpecialForm,
  TypeVariable,
} from "../../python/runtime/type-forms.ts";
import { getTypeName, isInstance, NONE_TYPE, OBJECT, PyType, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { FieldInfo } from "../model/field-info.ts";
import { applyDiscriminator } from "../types/tagged-unions.ts";
import { createAliasSchema } from "../types/type-aliases.ts";
import { applyConstraint } from "./constraints.ts";
import { createUserError } from "./exceptions.ts";
import { createInstanceFailure } from "./failures.ts";
import { ConstraintSet, type TypeGroup } from "./markers.ts";
import { BARE_MARKERS, SchemaTransform } from "./metadata.ts";
import { ANY_SCHEMA, Schema, type Scope } from "./schema.ts";
import type { Config, SchemaFamily } from "./validator.ts";
import { isEnabled } from "./validator.ts";

const familiesByType = new Map<Value, SchemaFamily>();
const typeGroups: TypeGroup[] = [];
let findSchemaHook: TypeGroup["findSchemaHook"];

/** Types are registered rather than imported to avoid an import cycle: container types depend on this module. */
export function registerTypes(group: TypeGroup): void {
  typeGroups.push(group);
  findSchemaHook ??= group.findSchemaHook;
  for (const [type, family] of group.families ?? []) familiesByType.set(type, family);
}

export function createInstanceSchema(type: PyType): Schema {
  const validator = {
    name: `is-instance[${type.name}]`,
    rejectsJson: !type.isBuiltIn,
    validate: (input, state) =>
      isInstance(input, type) ? input : state.addIssue(...createInstanceFailure(type.name), input),
  } satisfies ReturnType<SchemaFamily["build"]>;
  return new Schema({ kind: "is-instance", constraints: [], build: () => validator });
}

/** The schema of `annotation` with metadata applied in order. */
export function createAnnotatedSchema(annotation: Value, rawMetadata: readonly Value[], scope: Scope): Schema {
  const metadata = rawMetadata.map((item) => BARE_MARKERS.get(item) ?? item);
  for (let index = metadata.length - 1; index >= 0; index--) {
    const item = metadata[index];
    if (item instanceof SchemaTransform && item.replacesSchema) return applyAllMetadata(ANY_SCHEMA, metadata, scope);
    const hook = findSchemaHook?.(item);
    if (hook === undefined) continue;
    const createInnerSchema = (sourceType: Value): Schema =>
      createAnnotatedSchema(sourceType, metadata.slice(0, index), scope);
    return applyAllMetadata(hook.run(annotation, createInnerSchema, scope), metadata.slice(index + 1), scope);
  }
  return applyAllMetadata(scope.resolveSchema(annotation), metadata, scope);
}

function applyAllMetadata(schema: Schema, metadata: readonly Value[], scope: Scope): Schema {
  let annotatedSchema = schema;
  for (const item of metadata) annotatedSchema = applyMetadata(annotatedSchema, item, scope);
  return annotatedSchema;
}

function applyMetadata(schema: Schema, item: Value, scope: Scope): Schema {
  if (item instanceof SchemaTransform) return item.apply(schema, scope);
  if (item instanceof FieldInfo) {
    const annotatedSchema = applyAllMetadata(schema, item.metadata, scope);
    const discriminator = item.settings.get("discriminator") ?? null;
    return discriminator === null ? annotatedSchema : applyDiscriminator(annotatedSchema, discriminator);
  }
  if (!(item instanceof ConstraintSet)) return schema;
  const stringFamily = familiesByType.get(STR) as SchemaFamily;
  let constrainedSchema = schema;
  for (const [name, limit] of item.constraints)
    constrainedSchema = applyConstraint(constrainedSchema, name, limit, stringFamily);
  return constrainedSchema;
}

function resolveClassSchema(origin: Value, args: readonly Value[], scope: Scope): Schema {
  const family = familiesByType.get(origin);
  if (family) return new Schema(family);
  for (const group of typeGroups) {
    const schema = group.resolve?.(origin, args, scope);
    if (schema) return schema;
  }
  const allowsArbitraryTypes = isEnabled(scope.config, "arbitrary_types_allowed");
  // Occurs in `date: date = Field(...)`, where the assigned value shadows the type.
  if (origin instanceof FieldInfo && !allowsArbitraryTypes)
    throw createUserError("A Field(...) is used as a type annotation");
  if (origin instanceof NativeFunction && origin.name === "any" && !allowsArbitraryTypes)
    throw createUserError("The function any is used as a type annotation instead of Any");
  if (!(origin instanceof UserClass)) {
    const isType = origin instanceof PyType || origin instanceof SpecialForm;
    throw new Unsupported(isType ? `a field of type ${origin.name}` : `a ${getTypeName(origin)} as an annotation`);
  }
  if (allowsArbitraryTypes) return createInstanceSchema(origin);
  throw createUserError(`Unable to generate pydantic-core schema for ${origin.repr()}`);
}

function resolveAnnotation(annotation: Value, scope: Scope): Schema {
  if (typeof annotation === "string") return scope.resolveSchema(scope.evaluate(annotation));
  if (annotation === ANY || annotation === OBJECT) return ANY_SCHEMA;
  if (annotation === SELF) return scope.resolveSchema(scope.owner);
  if (annotation instanceof NamedType) return createAliasSchema(annotation, scope);
  if (annotation instanceof TypeVariable) return scope.resolveSchema(annotation.fallback ?? ANY);
  if (isGenericAlias(annotation, ANNOTATED))
    return createAnnotatedSchema(annotation.args[0], annotation.args.slice(1), scope);
  if (isGenericAlias(annotation, FINAL)) return scope.resolveSchema((annotation as GenericAlias).args[0]);
  const typeForm = annotation as Value;
  return typeForm instanceof GenericAlias
    ? resolveClassSchema(typeForm.origin, typeForm.args, scope)
    : resolveClassSchema(typeForm ?? NONE_TYPE, [], scope);
}

export function createScope(owner: Value, config: Config, evaluate: Scope["evaluate"]): Scope {
  const scope: Scope = {
    owner,
    config,
    evaluate,
    resolveSchema(annotation) {
      // Limits the recursion depth, because a self-referential alias would otherwise expand forever.
      enterRecursiveCall();
      try {
        return resolveAnnotation(annotation, scope);
      } finally {
        leaveRecursiveCall();
      }
    },
  };
  return scope;
}
