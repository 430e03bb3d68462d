// Classes and metadata that define a custom schema, through `__get_pydantic_core_schema__` or `__get_validators__`.
import { call, callMethod } from "../../python/runtime/attributes.ts";
import { UserClass } from "../../python/runtime/classes.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { Instance } from "../../python/runtime/instances.ts";
import { toList } from "../../python/runtime/iteration.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { GenericAlias } from "../../python/runtime/type-forms.ts";
import { BUILT_IN_ATTRIBUTE_NAMES, createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { createUserError } from "../validation/exceptions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaHook } from "../validation/metadata.ts";
import { ANY_SCHEMA, type Schema, type Scope } from "../validation/schema.ts";
import { CoreSchema, createChainSchema, createFunctionSchema, toSchema } from "./core-schemas.ts";

const GET_SCHEMA_METHOD = "__get_pydantic_core_schema__";
const SCHEMA_HANDLER = createBuiltInType(
  "CallbackGetCoreSchemaHandler",
  "pydantic._internal._schema_generation_shared",
);

class CoreSchemaHandler extends PyObject {
  readonly type = SCHEMA_HANDLER;

  constructor(
    private readonly createInnerSchema: (sourceType: Value) => Schema,
    readonly scope: Scope,
  ) {
    super();
  }

  override call(args: readonly Value[]): Value {
    if (args.length !== 1) throw new Unsupported("this call of a schema handler");
    return CoreSchema.fromSchema(this.createInnerSchema(args[0]));
  }
}

defineMembers(SCHEMA_HANDLER, {
  methods: {
    "generate_schema(source_type)": ({ scope }: CoreSchemaHandler, sourceType: Value) =>
      CoreSchema.fromSchema(scope.resolveSchema(sourceType)),
  },
  unsupported: "field_name resolve_ref_schema",
});
// `resolve_ref_schema` is used only in JSON Schema methods, which are compiled but never run.
BUILT_IN_ATTRIBUTE_NAMES.add("resolve_ref_schema");

function createSchemaHook(target: Value): SchemaHook {
  return new SchemaHook((sourceType, createInnerSchema, scope) =>
    toSchema(call(target, [sourceType, new CoreSchemaHandler(createInnerSchema, scope)]), scope),
  );
}

function rejectV1SchemaMethod(type: PyType): void {
  if (
    type.lookUpAttribute("__modify_schema__") !== undefined &&
    type.lookUpAttribute("__get_pydantic_json_schema__") === undefined
  )
    throw createUserError("The `__modify_schema__` method is not supported in Pydantic v2");
}

/** Returns the hook that generates the custom schema of a class or metadata item, if it defines one. */
export function findSchemaHook(value: Value): SchemaHook | undefined {
  if (value instanceof SchemaHook) return value;
  const type = value instanceof Instance ? value.type : value;
  if (!(type instanceof UserClass)) return undefined;
  rejectV1SchemaMethod(type);
  if (type.lookUpAttribute(GET_SCHEMA_METHOD) === undefined) return undefined;
  return new SchemaHook((sourceType, createInnerSchema, scope) =>
    toSchema(
      callMethod(value, GET_SCHEMA_METHOD, [sourceType, new CoreSchemaHandler(createInnerSchema, scope)]),
      scope,
    ),
  );
}

/**
 * Pydantic builds the validators of models and Pydantic dataclasses through a separate code path, which is not
 * implemented.
 */
export function rejectCustomSchema(type: PyType): void {
  const name = [GET_SCHEMA_METHOD, "__get_validators__", "__modify_schema__"].find(
    (methodName) => type.lookUpAttribute(methodName) !== undefined,
  );
  if (name !== undefined) throw new Unsupported(`${name} on a model, dataclass or TypedDict`);
}

/**
 * The class currently passed to a handler. Its custom schema is bypassed, so that it resolves to its default schema.
 */
let bypassedType: Value | undefined;

function resolveDefaultSchema(sourceType: Value, scope: Scope): Schema {
  bypassedType = sourceType;
  try {
    return scope.resolveSchema(sourceType);
  } finally {
    bypassedType = undefined;
  }
}

function resolveCustomSchema(origin: Value, args: readonly Value[], scope: Scope): Schema | undefined {
  if (!(origin instanceof UserClass) || origin === bypassedType) return undefined;
  const sourceType = args.length === 0 ? origin : new GenericAlias(origin, args);
  const hook = findSchemaHook(origin);
  if (hook) return hook.run(sourceType, (innerSource) => resolveDefaultSchema(innerSource, scope), scope);
  if (origin.lookUpAttribute("__get_validators__") === undefined) return undefined;
  if (args.length > 0) throw new Unsupported("__get_validators__ on a generic class");
  const validators = toList(callMethod(origin, "__get_validators__", []));
  return createChainSchema(validators.map((validator) => createFunctionSchema("plain", validator, true, ANY_SCHEMA)));
}

export const CUSTOM_TYPE_GROUP: TypeGroup = {
  resolve: resolveCustomSchema,
  findSchemaHook,
  functions: {
    "GetPydanticSchema(get_pydantic_core_schema)": createSchemaHook,
    "ValidateAs(from_type, instantiation_hook)": (type: Value, convert: Value) =>
      new SchemaHook((_source, createInnerSchema) =>
        createFunctionSchema("after", convert, false, createInnerSchema(type)),
      ),
  },
};
