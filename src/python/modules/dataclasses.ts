import { call, callMethod, getAttribute } from "../runtime/attributes.ts";
import { UserClass } from "../runtime/classes.ts";
import { PyDict, PySet, PyTuple } from "../runtime/collections.ts";
import { compare, equals, isTrue } from "../runtime/comparison.ts";
import { copyValue } from "../runtime/copy.ts";
import {
  ATTRIBUTE_ERROR,
  createPyError,
  createTypeError,
  createValueError,
  isException,
  NAME_ERROR,
  Unsupported,
} from "../runtime/exceptions.ts";
import { type Parameter, PyFunction } from "../runtime/functions.ts";
import { computeSequenceKey, createUnhashableError } from "../runtime/hashing.ts";
import { callSpecialMethod, Instance } from "../runtime/instances.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../runtime/limits.ts";
import { createNativeFunction, defineMembers, PyModule } from "../runtime/natives.ts";
import { joinMembers, repr } from "../runtime/repr.ts";
import { createSingleton } from "../runtime/singletons.ts";
import type { Table } from "../runtime/table.ts";
import { CLASS_VAR, isGenericAlias, SpecialForm } from "../runtime/type-forms.ts";
import { type ClassDefinition, createBuiltInType, getType, PyType, SET } from "../runtime/types.ts";
import type { Int } from "../runtime/values.ts";
import { type HashKey, type Keywords, type Ordering, PyObject, type Value } from "../runtime/values.ts";
import { ABC, checkConcrete } from "./abc.ts";
import { bindFields } from "./class-building.ts";

type Options = ReadonlyMap<string, Value>;

const FIELD_TYPE = createBuiltInType("Field");
const MISSING = createSingleton("_MISSING_TYPE", "<dataclasses._MISSING_TYPE object>");
const FROZEN_INSTANCE_ERROR = createBuiltInType("FrozenInstanceError", "dataclasses", ATTRIBUTE_ERROR);
const INIT_VAR = new SpecialForm("InitVar");
const KW_ONLY = new SpecialForm("KW_ONLY");
const CLASS_OPTION_NAMES = ["init", "repr", "eq", "order", "unsafe_hash", "frozen", "match_args", "kw_only", "slots"];
const FIELD_OPTION_NAMES = ["default", "default_factory", "init", "repr", "compare", "metadata", "kw_only"];
const INIT_PARAMETERS: readonly Parameter[] = [{ name: "self", kind: "positional", hasDefault: false }];

function validateOptions(options: Options, allowedNames: readonly string[], callee: string): Options {
  const unknownOption = [...options.keys()].find((name) => !allowedNames.includes(name));
  if (unknownOption !== undefined) throw new Unsupported(`the argument ${unknownOption} of ${callee}()`);
  return new Map([...options].filter(([, value]) => value !== MISSING));
}

export class DataField extends PyObject {
  readonly type = FIELD_TYPE;

  /** The result of `field()` has only `options`. The dataclass decorator creates a copy with `name` and `owner`. */
  constructor(
    readonly options: Options,
    readonly name: string = "",
    readonly owner: ClassDefinition | null = null,
    /** The wrapped type of an `InitVar`, whose value is passed to `__post_init__` and not stored. */
    readonly initType?: Value,
  ) {
    super();
  }

  isEnabled(option: "init" | "repr" | "compare"): boolean {
    return isTrue(this.options.get(option) ?? true);
  }

  get hasDefault(): boolean {
    return this.options.has("default") || this.options.has("default_factory");
  }

  get isKeywordOnly(): boolean {
    return isTrue(this.options.get("kw_only") ?? false);
  }

  createDefault(): Value | undefined {
    const factory = this.options.get("default_factory");
    return factory === undefined ? this.options.get("default") : call(factory, []);
  }
}

export interface DataclassLayout {
  /** All fields, including `InitVar` pseudo-fields. */
  declaredFields: readonly DataField[];
  fields: readonly DataField[];
  options: Options;
}

const layoutsByType = new WeakMap<PyType, DataclassLayout>();

/** Returns undefined unless `type` or one of its ancestors is a dataclass. */
export function findLayout(type: PyType): DataclassLayout | undefined {
  return layoutsByType.get(type.mro.find((ancestor) => layoutsByType.has(ancestor)) ?? type);
}

export class DataInstance extends Instance {
  constructor(
    type: PyType,
    readonly layout: DataclassLayout,
    attributes?: Map<string, Value> | Table,
  ) {
    super(type, attributes);
  }

  private isEnabled(option: string, defaultValue: boolean = false): boolean {
    return isTrue(this.layout.options.get(option) ?? defaultValue);
  }

  private getComparedValues(): Value[] {
    consumeSteps(this.layout.fields.length);
    return this.layout.fields.filter((field) => field.isEnabled("compare")).map(({ name }) => getAttribute(this, name));
  }

  private isSameClass(other: Value): other is DataInstance {
    return other instanceof DataInstance && other.type === this.type;
  }

  override getAttribute(name: string): Value | undefined {
    return name === "__dict__" ? PyDict.createView(this.table) : this.table.get(name);
  }

  override setAttribute(name: string, value: Value): true {
    if (this.isEnabled("frozen")) throw createPyError(FROZEN_INSTANCE_ERROR, `cannot assign to field '${name}'`);
    if (this.isEnabled("slots") && !this.layout.fields.some((field) => field.name === name))
      throw new Unsupported("a new attribute on a dataclass with slots");
    return super.setAttribute(name, value);
  }

  protected override formatDefaultRepr(): string {
    if (!this.isEnabled("repr", true)) return super.formatDefaultRepr();
    const reprFields = this.layout.fields.filter((field) => field.isEnabled("repr"));
    return `${this.type.name}(${joinMembers(reprFields, ({ name }) => `${name}=${repr(getAttribute(this, name))}`)})`;
  }

  protected override testDefaultEquality(other: Value): boolean | undefined {
    return this.isEnabled("eq", true) && this.isSameClass(other)
      ? equals(this.getComparedValues(), other.getComparedValues())
      : undefined;
  }

  /** The generated `__eq__` hides an inherited `__hash__`, as a user-defined `__eq__` does. */
  override callHashMethod(): Int | undefined {
    const hashOwner = this.type.mro.find((type) => layoutsByType.has(type) || type.attributes.has("__hash__"));
    return hashOwner?.attributes.has("__hash__") || !this.isEnabled("eq", true) ? super.callHashMethod() : undefined;
  }

  protected override computeDefaultHashKey(): HashKey {
    if (!this.isEnabled("eq", true)) return this;
    if (!this.isEnabled("frozen") && !this.isEnabled("unsafe_hash")) throw createUnhashableError(this);
    return computeSequenceKey("dataclass", [this.type, ...this.getComparedValues()]);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (!this.isEnabled("order")) return super.compare(operator, other);
    return this.isSameClass(other) ? compare(operator, this.getComparedValues(), other.getComparedValues()) : undefined;
  }

  override copy(copyMember: (member: Value) => Value): Value {
    return new DataInstance(this.type, this.layout, (super.copy(copyMember) as Instance).attributes);
  }
}

/** Evaluates an annotation. Returns None if it refers to a name that is not yet defined. */
function tryEvaluateAnnotation(evaluateAnnotation: () => Value, { evaluate }: ClassDefinition): Value {
  try {
    const annotation = evaluateAnnotation();
    return typeof annotation === "string" ? evaluate(annotation) : annotation;
  } catch (error) {
    if (isException(error, NAME_ERROR)) return null;
    throw error;
  }
}

function declareField(type: UserClass, name: string, annotation: Value, isKeywordOnly: Value): DataField {
  const assignedValue = type.lookUpAttribute(name);
  const fieldOptions =
    assignedValue instanceof DataField
      ? assignedValue.options
      : assignedValue === undefined
        ? []
        : [["default", assignedValue]];
  const options = new Map([["kw_only", isKeywordOnly], ...(fieldOptions as Iterable<[string, Value]>)]);
  const defaultValue = options.get("default");
  if (
    Array.isArray(defaultValue) ||
    defaultValue instanceof PyDict ||
    (defaultValue instanceof PySet && defaultValue.type === SET)
  )
    throw createValueError(
      `mutable default ${getType(defaultValue).repr()} for field ${name} is not allowed: use default_factory`,
    );
  if (defaultValue === undefined) type.attributes.delete(name);
  else type.attributes.set(name, defaultValue);
  if (!isGenericAlias(annotation, INIT_VAR)) return new DataField(options, name, type.definition);
  if (assignedValue instanceof DataField) throw new Unsupported("field() on an InitVar");
  return new DataField(options, name, type.definition, annotation.args[0]);
}

function collectFields(type: UserClass, options: Options): DataField[] {
  const inheritedFields = type.mro
    .toReversed()
    .flatMap((ancestor) => layoutsByType.get(ancestor)?.declaredFields ?? []);
  consumeSteps(inheritedFields.length);
  const fields = new Map(inheritedFields.map((field) => [field.name, field]));
  let isKeywordOnly = options.get("kw_only") ?? false;
  for (const [name, evaluate] of type.definition.annotations) {
    const annotation = tryEvaluateAnnotation(evaluate, type.definition);
    if (annotation === INIT_VAR) throw new Unsupported("InitVar without a type");
    if (annotation === KW_ONLY) isKeywordOnly = true;
    else if (annotation === CLASS_VAR || isGenericAlias(annotation, CLASS_VAR)) fields.delete(name);
    else fields.set(name, declareField(type, name, annotation, isKeywordOnly));
  }
  const positionalFields = [...fields.values()].filter((field) => field.isEnabled("init") && !field.isKeywordOnly);
  const misorderedField = positionalFields.find(
    (field, index) => !field.hasDefault && positionalFields[index - 1]?.hasDefault,
  );
  if (misorderedField) throw createTypeError(`non-default argument '${misorderedField.name}' follows default argument`);
  return [...fields.values()];
}

/** Defines an `__init__` on `type` that passes the instance and the call's arguments to `initialize`. */
export function defineInit(
  type: PyType,
  initialize: (self: Instance, args: readonly Value[], keywords: Keywords) => void,
): void {
  const initMethod = new PyFunction("__init__", INIT_PARAMETERS, ([self, ...args], keywords) => {
    if (!(self instanceof DataInstance)) throw new Unsupported("a dataclass's __init__ on a non-dataclass instance");
    initialize(self, args, keywords);
    return null;
  });
  type.attributes.set("__init__", initMethod);
}

/** Removes each `InitVar` from the attributes of `self` and passes the values to `__post_init__`. */
export function finishInit(self: Instance, type: PyType, { declaredFields }: DataclassLayout): void {
  const args = declaredFields.flatMap(({ name, initType }) => {
    if (initType === undefined) return [];
    const value = self.attributes.get(name) ?? null;
    self.attributes.delete(name);
    return [value];
  });
  if (type.lookUpAttribute("__post_init__") !== undefined) callMethod(self, "__post_init__", args);
}

export function createDataclass(type: Value, rawOptions: Options): UserClass {
  if (!(type instanceof UserClass) || type.constructor !== UserClass)
    throw new Unsupported("dataclass on anything but a plain class");
  const options = validateOptions(rawOptions, CLASS_OPTION_NAMES, "dataclass");
  const isFrozen = ({ options: layoutOptions }: DataclassLayout): boolean =>
    isTrue(layoutOptions.get("frozen") ?? false);
  const declaredFields = collectFields(type, options);
  const fields = declaredFields.filter(({ initType }) => initType === undefined);
  const [parentLayout, layout] = [findLayout(type), { declaredFields, fields, options }];
  if (parentLayout && isFrozen(parentLayout) !== isFrozen(layout))
    throw createTypeError("cannot mix frozen and non-frozen dataclasses by inheritance");
  layoutsByType.set(type, layout);
  type.construct = (instanceType, args, keywords) => {
    if (instanceType.isSubtypeOf(ABC)) checkConcrete(instanceType);
    const instance = new DataInstance(instanceType, layout);
    callSpecialMethod(instance, "__init__", args, keywords);
    return instance;
  };
  if (!isTrue(options.get("init") ?? true) || type.attributes.has("__init__")) return type;
  const parameters = declaredFields.filter((field) => field.isEnabled("init"));
  defineInit(type, (self, args, keywords) => {
    const values = bindFields(`${type.name}.__init__`, parameters, args, keywords);
    for (const field of declaredFields) {
      const value = values.has(field.name) ? values.get(field.name) : field.createDefault();
      if (value !== undefined) self.attributes.set(field.name, value);
    }
    finishInit(self, type, layout);
  });
  return type;
}

function requireDataInstance(value: Value, callee: string): DataInstance {
  if (value instanceof DataInstance) return value;
  throw createTypeError(`${callee}() should be called on dataclass instances`);
}

function convertRecursively(value: Value, createContainer: (entries: [Value, Value][]) => Value): Value {
  enterRecursiveCall();
  try {
    if (!(value instanceof DataInstance))
      return copyValue(value, (member) => convertRecursively(member, createContainer));
    return createContainer(
      value.layout.fields.map(({ name }) => [name, convertRecursively(getAttribute(value, name), createContainer)]),
    );
  } finally {
    leaveRecursiveCall();
  }
}

function replaceFields(target: Value, changes: Options): Value {
  const { type, layout } = requireDataInstance(target, "replace");
  if (layout.declaredFields.length > layout.fields.length) throw new Unsupported("replace() with an InitVar");
  const unchangedFields = layout.fields.filter((field) => field.isEnabled("init") && !changes.has(field.name));
  return call(
    type,
    [],
    new Map([...changes, ...unchangedFields.map(({ name }) => [name, getAttribute(target, name)] as const)]),
  );
}

function findValueLayout(value: Value): DataclassLayout | undefined {
  return findLayout(value instanceof PyType ? value : getType(value));
}

const createOptionGetter =
  (name: string) =>
  ({ options }: DataField): Value =>
    options.has(name) ? (options.get(name) as Value) : MISSING;

defineMembers(FIELD_TYPE, {
  properties: {
    name: (self: DataField) => self.name,
    default: createOptionGetter("default"),
    default_factory: createOptionGetter("default_factory"),
  },
  unsupported: "compare hash init kw_only metadata repr type",
});

export const DATACLASSES_MODULE = new PyModule(
  "dataclasses",
  { MISSING, InitVar: INIT_VAR, KW_ONLY, FrozenInstanceError: FROZEN_INSTANCE_ERROR },
  {
    "dataclass(cls?, **options)": (type: Value | undefined, options: Options) =>
      type === undefined
        ? createNativeFunction("wrap(cls)", (decoratedClass: Value) => createDataclass(decoratedClass, options))
        : createDataclass(type, options),
    "field(**options)": (rawOptions: Options) => {
      const options = validateOptions(rawOptions, FIELD_OPTION_NAMES, "field");
      if (options.has("default") && options.has("default_factory"))
        throw createValueError("cannot specify both default and default_factory");
      return new DataField(options);
    },
    "fields(class_or_instance)": (value: Value) => {
      const layout = findValueLayout(value);
      if (layout === undefined) throw createTypeError("must be called with a dataclass type or instance");
      return new PyTuple(layout.fields);
    },
    "is_dataclass(obj)": (value: Value) => findValueLayout(value) !== undefined,
    "asdict(obj)": (value: Value) => convertRecursively(requireDataInstance(value, "asdict"), PyDict.fromEntries),
    "astuple(obj)": (value: Value) =>
      convertRecursively(
        requireDataInstance(value, "astuple"),
        (entries) => new PyTuple(entries.map(([, member]) => member)),
      ),
    "replace(obj, **changes)": replaceFields,
  },
);
