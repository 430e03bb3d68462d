// The standard library's dataclasses as the types of fields, and pydantic.dataclasses.

import { ABC, checkConcrete } from "../../python/modules/abc.ts";
import { bindFields } from "../../python/modules/class-building.ts";
import {
  createDataclass,
  type DataclassLayout,
  DataInstance,
  defineInit,
  findLayout,
  finishInit,
} from "../../python/modules/dataclasses.ts";
import { UserClass } from "../../python/runtime/classes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { createNativeFunction, PyModule } from "../../python/runtime/natives.ts";
import type { ClassDefinition } from "../../python/runtime/types.ts";
import type { Keywords, Value } from "../../python/runtime/values.ts";
import { convertDataField } from "../model/field-info.ts";
import { getExtraPolicy } from "../model/field-rules.ts";
import { failWithException } from "../validation/exceptions.ts";
import { UNEXPECTED_KEYWORD_FAILURE } from "../validation/failures.ts";
import { FieldsValidator } from "../validation/fields.ts";
import type { TypeGroup } from "../validation/markers.ts";
import {
  type Config,
  Exactness,
  isEnabled,
  type Options,
  ValidationState,
  type Validator,
} from "../validation/validator.ts";
import { RecordSchemaBuilder } from "./records.ts";

function createRecordBuilder(
  type: UserClass,
  { declaredFields }: DataclassLayout,
  args: readonly Value[],
  config: Config,
): RecordSchemaBuilder {
  const builder = new RecordSchemaBuilder(type, args, config);
  for (const field of declaredFields.toSorted((a, b) => Number(a.isKeywordOnly) - Number(b.isKeywordOnly))) {
    const { annotations, evaluate } = field.owner as ClassDefinition;
    const annotation = field.initType === undefined ? annotations.get(field.name)?.() : field.initType;
    builder.declareField(field.name, annotation ?? null, convertDataField(field), evaluate);
  }
  return builder;
}

function createArgumentsValidator(type: UserClass, layout: DataclassLayout, builder: RecordSchemaBuilder): Validator {
  const nonInitNames = layout.fields.filter((field) => !field.isEnabled("init")).map(({ name }) => name);
  if (nonInitNames.length > 0 && getExtraPolicy(builder.config) === "allow")
    throw new Unsupported("init=False with extras");
  // A field with init=False is never read from the input.
  const rules = builder
    .buildRules()
    .map((rule) =>
      nonInitNames.includes(rule.name) ? { ...rule, paths: [], fallback: rule.fallback ?? "omit" } : rule,
    );
  const fieldsValidator = new FieldsValidator(rules, getExtraPolicy(builder.config), null, UNEXPECTED_KEYWORD_FAILURE);
  // A smart union counts init=False fields with defaults as set fields.
  const nonInitDefaultCount = rules.filter(({ paths, fallback }) => paths.length === 0 && fallback !== "omit").length;
  return {
    name: `dataclass-args[${type.name}]`,
    rejectsJson: fieldsValidator.rejectsJson,
    validate(input, state) {
      if (!(input instanceof PyDict))
        return state.addIssue("dataclass_type", `Input should be a dictionary or an instance of ${type.name}`, input);
      const validatedFields = fieldsValidator.validate(input, state);
      state.fieldsSetCount = (state.fieldsSetCount ?? 0) + nonInitDefaultCount;
      for (const [name, value] of validatedFields?.extras ?? []) validatedFields?.values.map.set(name, value);
      return validatedFields && new DataInstance(type, layout, validatedFields.values);
    },
  };
}

function createDataclassValidator(type: UserClass, layout: DataclassLayout, builder: RecordSchemaBuilder): Validator {
  const argumentsValidator = builder.applyModelValidators(createArgumentsValidator(type, layout, builder), ["before"]);
  const isStrict = isEnabled(builder.config, "strict");
  const validator: Validator = {
    name: type.name,
    rejectsJson: isStrict || argumentsValidator.rejectsJson,
    validate(input, state) {
      const { selfInstance } = state;
      state.selfInstance = null;
      if (input instanceof DataInstance && input.type.isSubtypeOf(type)) {
        if ((builder.config.get("revalidate_instances") ?? "never") !== "never")
          throw new Unsupported("revalidating an instance");
        return input;
      }
      if (selfInstance === null && (state.strict ?? isStrict))
        return state.addIssue("dataclass_exact_type", `Input should be an instance of ${type.name}`, input);
      state.floorExactness(Exactness.strict);
      const validatedInstance = argumentsValidator.validate(input, state) as DataInstance | undefined;
      if (validatedInstance === undefined) return undefined;
      if (type.isSubtypeOf(ABC)) checkConcrete(type);
      const instance = selfInstance instanceof DataInstance ? selfInstance : validatedInstance;
      if (instance === selfInstance)
        for (const [name, value] of validatedInstance.attributes) instance.attributes.set(name, value);
      try {
        finishInit(instance, type, layout);
        return instance;
      } catch (error) {
        return failWithException(error, input, state);
      }
    },
  };
  return builder.applyModelValidators(validator, ["after", "wrap"]);
}

/**
 * Calling a Pydantic dataclass validates its arguments. Errors and before validators would expose an ArgsKwargs, so are
 * unsupported.
 */
function initializeInstance(type: UserClass, self: Value, args: readonly Value[], keywords: Keywords): void {
  const layout = findLayout(type) as DataclassLayout;
  const builder = createRecordBuilder(type, layout, [], new Map());
  const positionalArgs = bindFields(
    `${type.name}.__init__`,
    layout.declaredFields.map(({ name, isKeywordOnly }) => ({ name, isKeywordOnly, hasDefault: true })),
    args,
    null,
  );
  const state = new ValidationState();
  state.selfInstance = self;
  const isSupportedCall =
    !builder.hasModelValidator(["before", "wrap"]) && ![...positionalArgs.keys()].some((name) => keywords?.has(name));
  const validator = builder.getValidator(() => createDataclassValidator(type, layout, builder));
  if (
    !isSupportedCall ||
    validator.validate(PyDict.fromEntries([...positionalArgs, ...(keywords ?? [])]), state) === undefined
  )
    throw new Unsupported("this call of a Pydantic dataclass");
}

function createPydanticDataclass(target: Value, config: Value, options: Options): Value {
  const isFrozen = config instanceof PyDict && isTrue(config.get("frozen") ?? false);
  const type = createDataclass(target, new Map([["frozen", isFrozen], ...options]));
  type.attributes.set("__pydantic_config__", config ?? type.lookUpAttribute("__pydantic_config__") ?? new PyDict());
  defineInit(type, (self, args, keywords) => initializeInstance(type, self, args, keywords));
  return type;
}

export const PYDANTIC_DATACLASSES = new PyModule(
  "pydantic.dataclasses",
  {},
  {
    "dataclass(_cls?, *, config?, **options)": (type: Value | undefined, config: Value = null, options: Options) =>
      type === undefined
        ? createNativeFunction("create_dataclass(cls)", (decoratedClass: Value) =>
            createPydanticDataclass(decoratedClass, config, options),
          )
        : createPydanticDataclass(type, config, options),
  },
);

export const DATACLASS_TYPE_GROUP: TypeGroup = {
  resolve(origin, args, scope) {
    const layout = origin instanceof UserClass ? findLayout(origin) : undefined;
    if (layout === undefined) return undefined;
    const builder = createRecordBuilder(origin as UserClass, layout, args, scope.config);
    return builder.createSchema("dataclass", () => createDataclassValidator(origin as UserClass, layout, builder));
  },
  constants: { dataclasses: PYDANTIC_DATACLASSES },
  functions: {
    "with_config(config?, **settings)": (config: Value | undefined, settings: Options) =>
      createNativeFunction("inner(cls)", (type: Value) => {
        if (!(type instanceof UserClass) || "metaclassName" in type) throw new Unsupported("with_config on this class");
        type.attributes.set("__pydantic_config__", config ?? PyDict.fromEntries(settings));
        return type;
      }),
  },
};
