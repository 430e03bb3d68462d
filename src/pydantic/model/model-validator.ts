// Validates a model: its before validators, its fields, its instance, and then its after validators.

import { checkConcrete, getAbstractMethodNames } from "../../python/modules/abc.ts";
import { call, callMethod } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { PyFunction } from "../../python/runtime/functions.ts";
import { enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { Table } from "../../python/runtime/table.ts";
import { GenericAlias } from "../../python/runtime/type-forms.ts";
import { createBuiltInType, getType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { createScope } from "../validation/annotations.ts";
import { failWithException, ValidationError } from "../validation/exceptions.ts";
import { createModelTypeFailure, MODEL_ATTRIBUTES_FAILURE } from "../validation/failures.ts";
import { FieldsValidator, getDefaultValue, type ValidatedFields } from "../validation/fields.ts";
import { createCallbackValidator, type ValidatorCallback } from "../validation/functions.ts";
import { Schema, type SchemaShape } from "../validation/schema.ts";
import { Exactness, isEnabled, ValidationState, type Validator } from "../validation/validator.ts";
import { type BoundDecorator, collectDecorators, toDecoratorCallback } from "./decorators.ts";
import { checkDefinition } from "./definition-checks.ts";
import {
  buildFieldRule,
  buildFieldShape,
  checkDecoratedFields,
  getExtraPolicy,
  getFieldDefault,
} from "./field-rules.ts";
import type { ModelClass } from "./model-class.ts";
import { ModelInstance } from "./model-instance.ts";

const FIELDS_VALUE_TYPE = createBuiltInType("tuple");
const ROOT_FIELD_NAMES = ["root"];

/**
 * Wraps validated fields until the instance is created. Before validators pass the wrapper through without reading it.
 */
class FieldsValue extends PyObject {
  constructor(readonly fields: ValidatedFields) {
    super();
  }

  get type(): PyType {
    return FIELDS_VALUE_TYPE;
  }
}

/** A Pydantic 1 root validator receives a dict: the input in before mode, or the fields and extras in after mode. */
function createRootCallback({ target, mode }: BoundDecorator): ValidatorCallback {
  function runAfterValidator(value: Value): Value {
    const { values, extras, providedNames } = (value as FieldsValue).fields;
    const result = call(target, [PyDict.fromEntries([...values.map, ...(extras ?? [])])]);
    if (!(result instanceof PyDict)) throw new Unsupported("a root validator that does not return a dict");
    const entries = result.entries() as [string, Value][];
    const isField = ([name]: [string, Value]): boolean => extras === null || values.map.has(name);
    return new FieldsValue({
      values: Table.fromMap(new Map(entries.filter(isField))),
      providedNames,
      extras: extras && new Map(entries.filter((entry) => !isField(entry))),
    });
  }
  return {
    name: mode === "before" ? "_wrapper1" : "_wrapper2",
    run: (value) => (mode === "before" ? call(target, [value]) : runAfterValidator(value)),
  };
}

export class ModelValidator implements Validator {
  /**
   * Starts as Pydantic's placeholder name for a model that is still being built, which only a recursive model can
   * observe.
   */
  name = "...";
  rejectsJson = false;
  private fieldsValidator = new FieldsValidator([], "ignore");
  decorators: BoundDecorator[] = [];
  /** Null if the model has no validators of that kind, which saves two calls per instance. */
  private innerValidator: Validator | null = null;
  private outerValidator: Validator | null = null;
  private hasPostInit = false;
  private hasInit = false;
  private abstractMethodNames: readonly string[] = [];

  constructor(private readonly model: ModelClass) {}

  build(): void {
    const { model } = this;
    const { config, members } = model;
    this.decorators = collectDecorators(model);
    checkDecoratedFields(this.decorators, members.fields);
    checkDefinition(model, this.decorators);
    const rules = Array.from(members.fields, ([name, field]) =>
      buildFieldRule(name, field.info, model.createFieldScope(field), this.decorators),
    );
    this.fieldsValidator = new FieldsValidator(rules, getExtraPolicy(config), this.buildExtraValidator());
    this.abstractMethodNames = getAbstractMethodNames(model);
    this.hasPostInit = model.lookUpAttribute("model_post_init") instanceof PyFunction;
    this.hasInit = model.lookUpAttribute("__init__") instanceof PyFunction;
    const fieldsValidator: Validator = {
      name: "model-fields",
      rejectsJson: this.fieldsValidator.rejectsJson,
      validate: (input, state) => this.validateFields(input, state),
    };
    const innerValidator = this.applyInnerValidators(fieldsValidator);
    const instanceValidator: Validator = {
      name: model.name,
      rejectsJson: innerValidator.rejectsJson && !this.hasInit,
      validate: (input, state) => this.validateInstance(input, state),
    };
    const outerValidator = this.applyOuterValidators(instanceValidator);
    this.innerValidator = innerValidator === fieldsValidator ? null : innerValidator;
    this.outerValidator = outerValidator === instanceValidator ? null : outerValidator;
    this.name = outerValidator.name;
    this.rejectsJson = outerValidator.rejectsJson ?? false;
  }

  validate(input: Value, state: ValidationState): Value | undefined {
    enterRecursiveCall();
    try {
      return this.outerValidator === null
        ? this.validateInstance(input, state)
        : this.outerValidator.validate(input, state);
    } finally {
      leaveRecursiveCall();
    }
  }

  /** Entry point for Python code, which expects a ValidationError on failure. */
  validateFromPython(input: Value, state: ValidationState = new ValidationState()): Value {
    return this.validateOrThrow(this, input, state);
  }

  private validateOrThrow(validator: Validator, input: Value, state: ValidationState): Value {
    const value = validator.validate(input, state);
    if (value !== undefined) return value;
    throw new ValidationError(this.model.title, state.issues, this.model.hidesInput);
  }

  /** Assigns `value` to the field `name` under `validate_assignment`, which reruns the model validators. */
  validateAssignment(instance: ModelInstance, name: string, value: Value): void {
    const rule = this.fieldsValidator.rules.find((candidate) => candidate.name === name);
    const otherFields = new Map([...instance.attributes].filter(([fieldName]) => fieldName !== name));
    const validateField = (_input: Value, state: ValidationState): Value | undefined => {
      const firstIssueIndex = state.issues.length;
      Object.assign(state, { data: Table.fromMap(otherFields), fieldName: name });
      const reportMissingAttribute = (): undefined =>
        state.addIssue("no_such_attribute", `Object has no attribute '${name}'`, value);
      const validatedValue = rule
        ? rule.validator.validate(value, state)
        : instance.extras
          ? value
          : reportMissingAttribute();
      state.prependLocation(firstIssueIndex, name);
      if (validatedValue === undefined) return undefined;
      instance.storeValue(name, validatedValue);
      return new FieldsValue({
        values: instance.table,
        providedNames: instance.providedNames,
        extras: instance.extras,
      });
    };
    const innerValidator = this.applyInnerValidators({ name: "model-fields", validate: validateField });
    const validate = (_input: Value, state: ValidationState): Value | undefined =>
      innerValidator.validate(PyDict.fromEntries(instance.getEntries()), state) === undefined ? undefined : instance;
    this.validateOrThrow(
      this.applyOuterValidators({ name: this.model.name, validate }),
      instance,
      new ValidationState(),
    );
  }

  /** Sets the provided names, extras and private attribute defaults of `instance`, then calls `model_post_init`. */
  initializeInstance(instance: ModelInstance, { providedNames, extras }: ValidatedFields, context: Value): void {
    const { privateAttributes } = this.model.members;
    instance.providedNames = extras === null ? providedNames : [...providedNames, ...extras.keys()];
    instance.extras = extras;
    if (privateAttributes.size > 0) {
      instance.privateValues = new Map();
      for (const [name, info] of privateAttributes) {
        const privateDefault = getFieldDefault(info);
        if (privateDefault !== null) instance.privateValues.set(name, getDefaultValue(privateDefault, instance.table));
      }
    }
    if (this.hasPostInit) callMethod(instance, "model_post_init", [context]);
  }

  private buildExtraValidator(): Validator | null {
    const { model } = this;
    const owner = model.mro.find(
      (type) => "definition" in type && (type as ModelClass).definition.annotations.has("__pydantic_extra__"),
    );
    if (owner === undefined || getExtraPolicy(model.config) !== "allow") return null;
    const { annotations, evaluate } = (owner as ModelClass).definition;
    const annotation = annotations.get("__pydantic_extra__")?.();
    if (!(annotation instanceof GenericAlias) || annotation.args.length !== 2)
      throw new Unsupported("this annotation of __pydantic_extra__");
    return createScope(model, model.config, evaluate).resolveSchema(annotation.args[1]).build(model.config);
  }

  private applyInnerValidators(fieldsValidator: Validator): Validator {
    const { config } = this.model;
    const rootDecorators = this.decorators.filter(({ kind }) => kind === "v1 root");
    const rootValidatorChain = rootDecorators.reduce(
      (innerValidator, decorator) =>
        createCallbackValidator(decorator.mode, createRootCallback(decorator), innerValidator, config),
      fieldsValidator,
    );
    const beforeDecorators = this.decorators.filter(({ kind, mode }) => kind === "model" && mode === "before");
    return beforeDecorators.reduce(
      (innerValidator, decorator) =>
        createCallbackValidator("before", toDecoratorCallback(decorator), innerValidator, config),
      rootValidatorChain,
    );
  }

  private applyOuterValidators(instanceValidator: Validator): Validator {
    const decorators = this.decorators.filter(({ kind, mode }) => kind === "model" && mode !== "before");
    return decorators.reduce(
      (innerValidator, decorator) =>
        createCallbackValidator(decorator.mode, toDecoratorCallback(decorator), innerValidator, this.model.config),
      instanceValidator,
    );
  }

  private validateFields(input: Value, state: ValidationState): Value | undefined {
    const { model } = this;
    if (model.isRoot) {
      const root = this.fieldsValidator.rules[0].validator.validate(input, state);
      return root === undefined
        ? undefined
        : new FieldsValue({
            values: Table.fromLayout(ROOT_FIELD_NAMES, [root]),
            providedNames: ROOT_FIELD_NAMES,
            extras: null,
          });
    }
    if (input instanceof PyDict) {
      const fields = this.fieldsValidator.validate(input, state);
      return fields && new FieldsValue(fields);
    }
    if (!isEnabled(model.config, "from_attributes")) {
      return state.addIssue(...createModelTypeFailure(model.name), input);
    }
    if (!getType(input).isBuiltIn) throw new Unsupported("from_attributes on an object");
    return state.addIssue(...MODEL_ATTRIBUTES_FAILURE, input);
  }

  private validateInstance(input: Value, state: ValidationState): Value | undefined {
    const { model } = this;
    const { selfInstance } = state;
    state.selfInstance = null;
    if (selfInstance === null && input instanceof ModelInstance && input.type.isSubtypeOf(model)) {
      const revalidationPolicy = model.config.get("revalidate_instances");
      if (revalidationPolicy === "always" || (revalidationPolicy === "subclass-instances" && input.type !== model))
        throw new Unsupported("revalidating an instance");
      if (input.type !== model) state.floorExactness(Exactness.strict);
      return input;
    }
    if (selfInstance === null && this.hasInit && input instanceof PyDict) return this.constructWithInit(input, state);
    state.floorExactness(Exactness.strict);
    const fieldsValue =
      this.innerValidator === null ? this.validateFields(input, state) : this.innerValidator.validate(input, state);
    if (fieldsValue === undefined) return undefined;
    const { fields } = fieldsValue as FieldsValue;
    checkConcrete(model, this.abstractMethodNames);
    const instance = selfInstance instanceof ModelInstance ? selfInstance : new ModelInstance(model, fields.values);
    if (instance === selfInstance) for (const [name, value] of fields.values.map) instance.attributes.set(name, value);
    try {
      this.initializeInstance(instance, fields, state.context);
      return instance;
    } catch (error) {
      return failWithException(error, input, state);
    }
  }

  /** Constructs a model that defines `__init__` by calling its class. */
  private constructWithInit(input: PyDict, state: ValidationState): Value | undefined {
    try {
      return call(this.model, [], input.size > 0 ? new Map(input.entries() as [string, Value][]) : null);
    } catch (error) {
      return failWithException(error, input, state);
    }
  }
}

export function getModelValidator(model: ModelClass): ModelValidator {
  if (model.validator !== null) return model.validator;
  const validator = new ModelValidator(model);
  // Cached before `build()`, so that a recursive model finds its own validator.
  model.validator = validator;
  try {
    validator.build();
  } catch (error) {
    model.validator = null;
    throw error;
  }
  return validator;
}

export function createModelSchema(model: ModelClass): Schema {
  const getFieldShape: SchemaShape["getField"] = (name) => {
    const declaredField = model.members.fields.get(name);
    return (
      declaredField &&
      buildFieldShape(name, declaredField.info, model.createFieldScope(declaredField), collectDecorators(model))
    );
  };
  // A model's `strict` constraint has no effect on dict input.
  return new Schema(
    { kind: model.isRoot ? "root-model" : "model", constraints: ["strict"], build: () => getModelValidator(model) },
    { getField: getFieldShape },
  );
}
