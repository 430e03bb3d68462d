// A class that derives from BaseModel: its config, fields and private attributes.

import { getAttribute } from "../../python/runtime/attributes.ts";
import { toBaseClass, UserClass } from "../../python/runtime/classes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import {
  ATTRIBUTE_ERROR,
  createPyError,
  createTypeError,
  NAME_ERROR,
  Unsupported,
} from "../../python/runtime/exceptions.ts";
import { repr } from "../../python/runtime/repr.ts";
import {
  CLASS_VAR,
  collectTypeVariables,
  FINAL,
  GenericAlias,
  isGenericAlias,
  type ParametrizedType,
  substituteTypeVariables,
  TypeVariable,
  UNION,
} from "../../python/runtime/type-forms.ts";
import { type ClassDefinition, createBuiltInType, NONE_TYPE, PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { createScope } from "../validation/annotations.ts";
import { createUserError } from "../validation/exceptions.ts";
import { ConstraintMarker } from "../validation/markers.ts";
import type { Scope } from "../validation/schema.ts";
import { checkSetting } from "../validation/settings.ts";
import type { Config } from "../validation/validator.ts";
import { isEnabled } from "../validation/validator.ts";
import { applyAliasGenerator } from "./aliases.ts";
import { DescriptorProxy } from "./decorators.ts";
import { FieldInfo, mergeField } from "./field-info.ts";
import type { ModelValidator } from "./model-validator.ts";
import { PrivateAttribute } from "./private-attribute.ts";

export const BASE_MODEL = createBuiltInType("BaseModel", "pydantic.main");
export const ROOT_MODEL = createBuiltInType("RootModel", "pydantic.root_model", BASE_MODEL);

/** Settings whose effect on validation results is not implemented. */
const UNSUPPORTED_SETTINGS = ["schema_generator", "ignored_types", "plugin_settings"];

function isDunder(name: string): boolean {
  return name.startsWith("__") && name.endsWith("__");
}

/** Functions, descriptors and nested classes are not fields. */
function isNonFieldMember(value: Value): boolean {
  return value instanceof UserClass || (value instanceof PyObject && value.bind !== undefined);
}

function getConfigEntries(config: Value | undefined): [string, Value][] {
  if (config !== undefined && !(config instanceof PyDict)) throw new Unsupported("a model_config that is not a dict");
  return (config?.entries() ?? []) as [string, Value][];
}

function getInheritedConfig(base: PyType): [string, Value][] {
  if (base instanceof ModelClass) return [...base.config];
  return base.isBuiltIn ? [] : getConfigEntries(base.lookUpAttribute("model_config"));
}

function getDeclaredConfig({ namespace, keywords }: ClassDefinition): [string, Value][] {
  const [configDict, configClass] = [namespace.get("model_config"), namespace.get("Config")];
  if (isTrue(configDict ?? null) && configClass !== undefined)
    throw createUserError('"Config" and "model_config" cannot be used together');
  if (configClass !== undefined && !(configClass instanceof PyType))
    throw new Unsupported("a Config that is not a class");
  const classEntries = (configClass?.mro ?? [])
    .flatMap((type) => (type.isBuiltIn ? [] : [...type.attributes.keys()]))
    .map((name): [string, Value] => [name, getAttribute(configClass as PyType, name)]);
  return [...classEntries, ...getConfigEntries(configDict), ...(keywords ?? [])];
}

function formatTypeArgument(arg: Value): string {
  if (arg === null || arg === NONE_TYPE) return "NoneType";
  if (arg instanceof TypeVariable) return "TypeVar";
  if (arg instanceof ConstraintMarker) return arg.displayName;
  if (arg instanceof GenericAlias)
    return `${arg.origin === UNION ? "Union" : arg.origin.name}[${arg.args.map(formatTypeArgument).join(", ")}]`;
  return arg instanceof PyObject && "name" in arg ? String(arg.name) : repr(arg);
}

export interface DeclaredField {
  info: FieldInfo;
  /** Evaluates the field's forward references. */
  evaluate: Scope["evaluate"];
}

interface ModelMembers {
  fields: Map<string, DeclaredField>;
  privateAttributes: Map<string, FieldInfo>;
  classVariables: Set<string>;
}

export class ModelClass extends UserClass implements ParametrizedType {
  readonly metaclassName = "ModelMetaclass";
  readonly config: Config;
  readonly isRoot: boolean;
  readonly typeVariables: readonly TypeVariable[];
  /**
   * Set by `getModelValidator`. Not kept in a WeakMap, where every model would survive young-generation garbage
   * collections.
   */
  validator: ModelValidator | null = null;
  private cachedMembers: ModelMembers | undefined;
  private readonly parametrizedClasses = new Map<unknown, ModelClass>();

  /** `bindings` is non-null for a parametrized class, which `Model[...]` creates. */
  constructor(
    definition: ClassDefinition,
    private readonly bindings: ReadonlyMap<TypeVariable, Value> | null = null,
  ) {
    super(definition);
    const bases = definition.bases.map(toBaseClass);
    this.isRoot = this.isSubtypeOf(ROOT_MODEL);
    this.config = new Map([...bases.flatMap(getInheritedConfig), ...getDeclaredConfig(definition)]);
    this.config.forEach(checkSetting);
    const unsupportedSetting = UNSUPPORTED_SETTINGS.find((name) => (this.config.get(name) ?? null) !== null);
    if (unsupportedSetting !== undefined) throw new Unsupported(`the setting ${unsupportedSetting}`);
    if (this.isRoot && this.config.has("extra"))
      throw createUserError("`RootModel` does not support setting `model_config['extra']`");
    const genericBases = definition.bases.filter(
      (base) => base instanceof GenericAlias && base.origin.name === "Generic",
    );
    this.typeVariables = collectTypeVariables(
      bindings ? [...bindings.values()] : genericBases.length > 0 ? genericBases : definition.bases,
    );
    this.attributes.delete("model_config");
  }

  get title(): string {
    const title = this.config.get("title");
    return typeof title === "string" ? title : this.name;
  }

  get hidesInput(): boolean {
    return isEnabled(this.config, "hide_input_in_errors");
  }

  /** Collected on first use, when the names in forward references have been defined. */
  get members(): ModelMembers {
    this.cachedMembers ??= this.collectMembers();
    return this.cachedMembers;
  }

  /** The values of fields and private attributes are removed from the class's attributes. */
  override getAttribute(name: string): Value | undefined {
    const mayBePrivate =
      name.startsWith("_") && !isDunder(name) && !isNonFieldMember(this.lookUpAttribute(name) ?? null);
    const attribute = (mayBePrivate ? this.members.privateAttributes.get(name) : undefined) ?? super.getAttribute(name);
    if (attribute === undefined && this.cachedMembers?.fields.has(name)) throw createPyError(ATTRIBUTE_ERROR, name);
    return attribute;
  }

  override setAttribute(name: string, value: Value): true | undefined {
    if (name === "model_config" || name === "model_fields") throw new Unsupported(`assigning to ${name}`);
    return super.setAttribute(name, value);
  }

  createFieldScope({ evaluate }: DeclaredField): Scope {
    return createScope(this, this.config, evaluate);
  }

  applyTypeArguments(args: readonly Value[]): ModelClass {
    if (args.length !== this.typeVariables.length)
      throw createTypeError(`${this.repr()} cannot be parametrized with ${args.length} arguments`);
    if (args.every((arg, index) => arg === this.typeVariables[index])) return this;
    const key = new GenericAlias(this, args).computeHashKey();
    const name = `${this.name.replace(/\[.*/, "")}[${args.map(formatTypeArgument).join(", ")}]`;
    const definition = {
      ...this.definition,
      name,
      bases: [this],
      keywords: null,
      namespace: new Map(),
      annotations: new Map(),
    };
    const parametrizedClass =
      this.parametrizedClasses.get(key) ??
      new ModelClass(definition, new Map(this.typeVariables.map((variable, index) => [variable, args[index]])));
    // A built-in class outlives every loaded source, so it must not retain their classes in its cache.
    if (!this.isBuiltIn) this.parametrizedClasses.set(key, parametrizedClass);
    return parametrizedClass;
  }

  private inheritMembers(members: ModelMembers): void {
    const { bindings } = this;
    for (const base of this.bases.toReversed()) {
      if (!(base instanceof ModelClass)) continue;
      for (const name of base.members.classVariables) members.classVariables.add(name);
      for (const [name, info] of base.members.privateAttributes) members.privateAttributes.set(name, info);
      for (const [name, field] of base.members.fields) {
        if (bindings === null) {
          members.fields.set(name, field);
          continue;
        }
        const evaluate = (expression: string): Value => substituteTypeVariables(field.evaluate(expression), bindings);
        const annotation = substituteTypeVariables(field.info.annotation, bindings);
        members.fields.set(name, { info: mergeField(annotation, field.info, evaluate), evaluate });
      }
    }
  }

  /** Sorts `fields` by the first annotation of each name, base classes first. */
  private sortFields(fields: ModelMembers["fields"]): ModelMembers["fields"] {
    const annotatedNames = this.mro
      .toReversed()
      .flatMap((type) => (type instanceof UserClass ? [...type.definition.annotations.keys()] : []));
    return new Map([...fields].sort(([a], [b]) => annotatedNames.indexOf(a) - annotatedNames.indexOf(b)));
  }

  private collectMembers(): ModelMembers {
    const members: ModelMembers = { fields: new Map(), privateAttributes: new Map(), classVariables: new Set() };
    // The annotated names of a non-model mixin also become fields.
    for (const mixin of this.mro.toReversed()) {
      const isNotInherited = !this.bases.some((base) => base instanceof ModelClass && base.isSubtypeOf(mixin));
      if (isNotInherited && mixin instanceof UserClass && !(mixin instanceof ModelClass))
        this.declareMembers(members, mixin.definition);
    }
    this.inheritMembers(members);
    const isDerived = this.mro.some((type) => type !== this && type instanceof UserClass);
    this.declareMembers(members, this.definition);
    // Only fields from several classes can be out of order.
    if (isDerived) members.fields = this.sortFields(members.fields);
    if (this.config.has("alias_generator")) {
      for (const [name, { info, evaluate }] of members.fields)
        members.fields.set(name, { info: applyAliasGenerator(name, info, this.config), evaluate });
    }

    const { namespace, annotations } = this.definition;
    for (const [name, value] of namespace) {
      if (name === "model_config" || name === "Config" || isDunder(name) || members.classVariables.has(name)) continue;
      if (name.startsWith("_") !== value instanceof PrivateAttribute && value instanceof FieldInfo) {
        throw createPyError(NAME_ERROR, `only private attributes have names with leading underscores: ${name}`);
      }
      if (name.startsWith("_") && !isNonFieldMember(value))
        members.privateAttributes.set(name, value instanceof FieldInfo ? value : new PrivateAttribute(value));
      else if (!annotations.has(name) && !isNonFieldMember(value))
        throw createUserError(`A non-annotated attribute was detected: \`${name}\``);
    }
    // A validator with the same name as its field becomes the field's default, and still runs.
    for (const name of [...members.fields.keys(), ...members.privateAttributes.keys()])
      if (!(this.attributes.get(name) instanceof DescriptorProxy)) this.attributes.delete(name);
    if (this.isRoot && [...members.fields.keys()].some((name) => name !== "root"))
      throw createPyError(NAME_ERROR, "only 'root' is allowed as a field of a RootModel");
    return members;
  }

  private declareMembers(members: ModelMembers, { annotations, namespace, evaluate }: ClassDefinition): void {
    for (const [name, evaluateAnnotation] of annotations) {
      if (name === "model_config" && namespace.has(name)) continue;
      if (name === "model_config") throw createUserError("`model_config` cannot be used as a model field name");
      if (name === "__root__") throw createTypeError("To define root models, use `pydantic.RootModel`");
      if (isDunder(name)) continue;
      let annotation = evaluateAnnotation();
      if (typeof annotation === "string") annotation = evaluate(annotation);
      // An inherited attribute named `name` is the default, unless the base declared it as a field.
      const owner = members.fields.has(name) ? undefined : this.mro.find((type) => type.attributes.has(name));
      const assignedValue = namespace.has(name) || owner?.isBuiltIn ? namespace.get(name) : owner?.attributes.get(name);
      const isFinal = annotation === FINAL || isGenericAlias(annotation, FINAL);
      const isConstant =
        isFinal && assignedValue !== undefined && !(assignedValue instanceof FieldInfo && assignedValue.isRequired);
      if (annotation === CLASS_VAR || isGenericAlias(annotation, CLASS_VAR) || isConstant)
        members.classVariables.add(name);
      else if (name.startsWith("_")) members.privateAttributes.set(name, new PrivateAttribute(undefined));
      else members.fields.set(name, { info: mergeField(annotation, assignedValue, evaluate), evaluate });
    }
  }
}
