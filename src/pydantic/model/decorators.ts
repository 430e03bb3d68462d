// `@field_validator`, `@model_validator`, their Pydantic 1 equivalents, and the serialization decorators.

import { SourceFunction } from "../../python/compile/support/functions.ts";
import { call, getAttribute, isCallable } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { CLASSMETHOD, Descriptor, PROPERTY } from "../../python/runtime/functions.ts";
import { createNativeFunction, type NativeBody } from "../../python/runtime/natives.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { createUserError } from "../validation/exceptions.ts";
import {
  getCallableName,
  getParameters,
  toCallback,
  VALIDATOR_MODES,
  type ValidatorCallback,
  type ValidatorMode,
} from "../validation/functions.ts";
import { rejectUnknownKeywords } from "../validation/markers.ts";

export interface DecoratorInfo {
  kind: "field" | "model" | "v1 field" | "v1 root" | "computed" | "serializer";
  mode: ValidatorMode;
  fields: readonly string[];
  checksFields: boolean;
  appliesToEachItem?: boolean;
  validatesDefault?: boolean;
  /** The decorator's keyword options, such as a computed field's alias. */
  options?: ReadonlyMap<string, Value>;
}

const DESCRIPTOR_PROXY = createBuiltInType("PydanticDescriptorProxy", "pydantic._internal._decorators");

/** Wraps a decorated function until its class unwraps it. */
export class DescriptorProxy extends PyObject {
  constructor(
    readonly wrapped: Value,
    readonly info: DecoratorInfo,
  ) {
    super();
    captureValue(wrapped);
  }

  get type(): PyType {
    return DESCRIPTOR_PROXY;
  }

  override bind(instance: Value | undefined, owner: PyType): Value {
    const { wrapped } = this;
    return wrapped instanceof PyObject && wrapped.bind ? wrapped.bind(instance, owner) : wrapped;
  }
}

/** A decorator resolved against one class. A subclass that redefines `name` replaces `target`. */
export interface BoundDecorator extends DecoratorInfo {
  name: string;
  target: Value;
}

/** Returns the decorators of `type` and its ancestors, base classes first. */
export function collectDecorators(type: PyType): BoundDecorator[] {
  const infoByName = new Map<string, DecoratorInfo>();
  for (const ancestor of type.mro.toReversed()) {
    if (ancestor.isBuiltIn) continue;
    for (const [name, value] of ancestor.attributes)
      if (value instanceof DescriptorProxy) infoByName.set(name, value.info);
  }
  return Array.from(infoByName, ([name, info]) => ({ ...info, name, target: getAttribute(type, name) }));
}

function getFirstParameterName(target: Value): string | undefined {
  return getParameters(target instanceof Descriptor ? target.target : target)?.[0]?.name;
}

function createDecorator(info: DecoratorInfo): Value {
  return createNativeFunction("decorator(function)", (target: Value) => {
    if (target instanceof DescriptorProxy) throw new Unsupported("two of Pydantic's decorators on one function");
    const firstParameterName = getFirstParameterName(target);
    if (firstParameterName === "self" && info.kind !== "model" && info.kind !== "serializer") {
      throw createUserError("a validator of this kind cannot be applied to instance methods");
    }
    const isImplicitClassMethod =
      firstParameterName === "cls" && !(target instanceof Descriptor && target.type === CLASSMETHOD);
    return new DescriptorProxy(isImplicitClassMethod ? new Descriptor(CLASSMETHOD, target) : target, info);
  });
}

function parseValidatorMode(mode: Value, allowedModes: readonly ValidatorMode[]): ValidatorMode {
  if (!allowedModes.includes(mode as ValidatorMode))
    throw createUserError(`the mode must be one of ${allowedModes.join(", ")}`);
  return mode as ValidatorMode;
}

function toFieldNames(names: readonly Value[]): string[] {
  if (names.length === 0 || names.some((name) => typeof name !== "string")) {
    throw createUserError("a field validator should be used with the names of fields, as separate string arguments");
  }
  return names as string[];
}

/**
 * Pydantic 1 passes the previously validated fields as the keyword `values`, and only to a function that accepts it.
 */
function toV1Callback(target: Value): ValidatorCallback {
  const parameters = getParameters(target) ?? [];
  if (parameters.some(({ name }) => name === "field" || name === "config")) {
    throw createUserError("The `field` and `config` parameters are not available in Pydantic V2");
  }
  const extraParameters = parameters.slice(1);
  const isNamedParameter = ({ kind }: (typeof extraParameters)[number]): boolean =>
    kind === "positional" || kind === "keyword";
  if (
    extraParameters.some(
      (parameter) => isNamedParameter(parameter) && parameter.name !== "values" && !parameter.hasDefault,
    )
  ) {
    throw createUserError(`Unsupported signature for V1 style validator ${getCallableName(target)}`);
  }
  const takesValues = extraParameters.some(({ name, kind }) => name === "values" || kind === "keywords");
  return {
    name: takesValues ? "wrapper1" : "wrapper2",
    run: (value, { data }) =>
      call(target, [value], takesValues ? new Map([["values", PyDict.createView(data ?? new Map())]]) : null),
  };
}

export function toDecoratorCallback({ kind, target, mode }: BoundDecorator): ValidatorCallback {
  return kind === "v1 field" ? toV1Callback(target) : toCallback(target, mode);
}

const DEFAULT_DECORATOR_INFO = { mode: "after", fields: [], checksFields: false } as const;

/**
 * Supports both `@decorator` and `@decorator(...)`: applies `decorate` to `target` if there is one, or else returns
 * `decorate`.
 */
function applyOrReturnDecorator(target: Value | undefined, decorate: Value): Value {
  return target === undefined ? decorate : call(decorate, [target]);
}

function createComputedField(target: Value, options: ReadonlyMap<string, Value>): Value {
  const isDescriptor = target instanceof PyObject && !isCallable(target);
  const getter = target instanceof Descriptor ? target.target : target;
  if (getter instanceof SourceFunction && !getter.metadata.hasReturnHint && !options.has("return_type"))
    throw createUserError("Computed field is missing return type annotation or specifying `return_type`");
  return new DescriptorProxy(isDescriptor ? target : new Descriptor(PROPERTY, target), {
    kind: "computed",
    ...DEFAULT_DECORATOR_INFO,
    options,
  });
}

export const DECORATORS: Record<string, NativeBody> = {
  "field_validator(*fields, mode?, check_fields?, json_schema_input_type?, **unknown)": (
    fields: Value[],
    mode: Value = "after",
    checkFields: Value | undefined,
    _inputType: Value | undefined,
    unknownKeywords: ReadonlyMap<string, Value>,
  ) => {
    rejectUnknownKeywords("field_validator", unknownKeywords);
    return createDecorator({
      kind: "field",
      mode: parseValidatorMode(mode, VALIDATOR_MODES),
      fields: toFieldNames(fields),
      checksFields: checkFields !== false,
    });
  },
  "model_validator(*misuse, mode?, **unknown)": (
    positionalArgs: Value[],
    mode: Value = null,
    unknownKeywords: ReadonlyMap<string, Value>,
  ) => {
    if (positionalArgs.length > 0 || unknownKeywords.size > 0)
      throw createUserError("model_validator() takes only the keyword argument mode");
    return createDecorator({
      kind: "model",
      ...DEFAULT_DECORATOR_INFO,
      mode: parseValidatorMode(mode, ["before", "after", "wrap"]),
    });
  },
  "validator(*fields, pre?, each_item?, always?, check_fields?, allow_reuse?)": (
    fields: Value[],
    pre: Value = false,
    eachItem: Value = false,
    always: Value = false,
    checkFields?: Value,
  ) =>
    createDecorator({
      kind: "v1 field",
      mode: isTrue(pre) ? "before" : "after",
      fields: toFieldNames(fields),
      checksFields: checkFields !== false,
      appliesToEachItem: isTrue(eachItem),
      validatesDefault: isTrue(always),
    }),
  "root_validator(function?, *, pre?, skip_on_failure?, allow_reuse?)": (
    target?: Value,
    pre: Value = false,
    skipOnFailure: Value = false,
  ) => {
    if (target !== undefined || (pre === false && skipOnFailure !== true)) {
      throw createUserError(
        "If you use `@root_validator` with pre=False (the default) you MUST specify `skip_on_failure=True`",
      );
    }
    return createDecorator({ kind: "v1 root", ...DEFAULT_DECORATOR_INFO, mode: pre === true ? "before" : "after" });
  },
  "computed_field(function?, **options)": (target: Value | undefined, options: ReadonlyMap<string, Value>) =>
    applyOrReturnDecorator(
      target,
      createNativeFunction("decorator(function)", (getter: Value) => createComputedField(getter, options)),
    ),
  "field_serializer(*fields, mode?, check_fields?, **options)": (
    fields: Value[],
    mode?: Value,
    checkFields?: Value,
    options?: ReadonlyMap<string, Value>,
  ) =>
    createDecorator({
      kind: "serializer",
      options,
      mode: mode === "wrap" ? mode : "plain",
      fields: toFieldNames(fields),
      checksFields: checkFields !== false,
    }),
  "model_serializer(function?, *, mode?, **options)": (target?: Value, mode?: Value) =>
    applyOrReturnDecorator(
      target,
      createDecorator({ kind: "serializer", ...DEFAULT_DECORATOR_INFO, mode: mode === "wrap" ? mode : "plain" }),
    ),
};
