// Logic shared by TypedDicts, named tuples and dataclasses as field types.

import { UserClass } from "../../python/runtime/classes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { collectTypeVariables, GenericAlias, substituteTypeVariables } from "../../python/runtime/type-forms.ts";
import type { Value } from "../../python/runtime/values.ts";
import { type BoundDecorator, collectDecorators, toDecoratorCallback } from "../model/decorators.ts";
import { type FieldInfo, mergeField } from "../model/field-info.ts";
import { buildFieldRule, buildFieldShape, checkDecoratedFields } from "../model/field-rules.ts";
import { createScope } from "../validation/annotations.ts";
import type { FieldRule } from "../validation/fields.ts";
import { createCallbackValidator } from "../validation/functions.ts";
import { getOrBuildValidator } from "../validation/recursion.ts";
import { Schema, type SchemaShape, type Scope } from "../validation/schema.ts";
import { checkSetting } from "../validation/settings.ts";
import type { Config, Validator } from "../validation/validator.ts";
import { rejectCustomSchema } from "./custom-types.ts";

const configCache = new WeakMap<PyDict, Config>();

/** A record without `__pydantic_config__` inherits the config of the enclosing model. */
function resolveConfig(type: UserClass, inheritedConfig: Config): Config {
  const declaredConfig = type.lookUpAttribute("__pydantic_config__");
  if (declaredConfig === undefined) return inheritedConfig;
  if (!(declaredConfig instanceof PyDict)) throw new Unsupported("a __pydantic_config__ that is not a dict");
  if (!configCache.has(declaredConfig))
    configCache.set(declaredConfig, new Map(declaredConfig.entries() as [string, Value][]));
  const config = configCache.get(declaredConfig) as Config;
  config.forEach(checkSetting);
  const unsupportedSetting = ["revalidate_instances", "validate_assignment"].find((name) => config.has(name));
  if (unsupportedSetting !== undefined) throw new Unsupported(`the setting ${unsupportedSetting} outside a model`);
  return config;
}

/** Builds the schema for one reference to a record class, with any type arguments substituted into its fields. */
export class RecordSchemaBuilder {
  readonly config: Config;
  private readonly fields = new Map<string, { info: FieldInfo; scope: Scope }>();
  private readonly decorators: BoundDecorator[];

  constructor(
    private readonly type: UserClass,
    private readonly args: readonly Value[],
    inheritedConfig: Config,
  ) {
    rejectCustomSchema(type);
    this.config = resolveConfig(type, inheritedConfig);
    this.decorators = collectDecorators(type);
    if (this.decorators.some(({ kind }) => kind === "v1 root"))
      throw new Unsupported("a root validator outside a model");
    const isGenericBase = (base: Value): boolean => base instanceof GenericAlias && base.origin instanceof UserClass;
    if (type.mro.some((ancestor) => ancestor instanceof UserClass && ancestor.definition.bases.some(isGenericBase)))
      throw new Unsupported("type arguments on the base of a dataclass or TypedDict");
  }

  declareField(name: string, annotation: Value, assignedValue: Value | undefined, evaluate: Scope["evaluate"]): void {
    const typeVariables = collectTypeVariables(this.type.definition.bases);
    if (this.args.length > 0 && this.args.length !== typeVariables.length)
      throw new Unsupported(`these type arguments of ${this.type.name}`);
    const bindings = new Map(this.args.map((arg, index) => [typeVariables[index], arg]));
    const bindTypeVariables = (typeForm: Value): Value =>
      bindings.size === 0 ? typeForm : substituteTypeVariables(typeForm, bindings);
    const scope = createScope(this.type, this.config, (expression) => bindTypeVariables(evaluate(expression)));
    this.fields.set(name, { info: mergeField(bindTypeVariables(annotation), assignedValue, scope.evaluate), scope });
  }

  buildRules(): FieldRule[] {
    checkDecoratedFields(this.decorators, this.fields);
    return Array.from(this.fields, ([name, { info, scope }]) => buildFieldRule(name, info, scope, this.decorators));
  }

  hasModelValidator(modes: readonly string[]): boolean {
    return this.decorators.some(({ kind, mode }) => kind === "model" && modes.includes(mode));
  }

  /** Wraps `innerValidator` in the class's model validators whose mode is in `modes`. */
  applyModelValidators(innerValidator: Validator, modes: readonly string[]): Validator {
    return this.decorators
      .filter(({ kind, mode }) => kind === "model" && modes.includes(mode))
      .reduce(
        (wrappedValidator, decorator) =>
          createCallbackValidator(decorator.mode, toDecoratorCallback(decorator), wrappedValidator, this.config),
        innerValidator,
      );
  }

  createSchema(kind: string, build: () => Validator): Schema {
    const getField: SchemaShape["getField"] = (name) => {
      const declaredField = this.fields.get(name);
      return declaredField && buildFieldShape(name, declaredField.info, declaredField.scope, this.decorators);
    };
    const constraints = kind === "typed-dict" ? ["strict"] : [];
    return new Schema(
      { kind, constraints, build: () => this.getValidator(build) },
      kind === "call" ? {} : { getField },
    );
  }

  getValidator(build: () => Validator): Validator {
    return getOrBuildValidator(this.config, new GenericAlias(this.type, this.args).computeHashKey(), build);
  }
}
