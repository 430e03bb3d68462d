import { getAttribute } from "../../python/runtime/attributes.ts";
import { PyDict, PySet, PyTuple } from "../../python/runtime/collections.ts";
import { areMapsEqual, isTrue } from "../../python/runtime/comparison.ts";
import { ATTRIBUTE_ERROR, createPyError, createValueError } from "../../python/runtime/exceptions.ts";
import { computeSequenceKey, createUnhashableError } from "../../python/runtime/hashing.ts";
import { Instance } from "../../python/runtime/instances.ts";
import { joinMembers, repr } from "../../python/runtime/repr.ts";
import type { Table } from "../../python/runtime/table.ts";
import type { HashKey, InternalState, Value } from "../../python/runtime/values.ts";
import { ValidationError } from "../validation/exceptions.ts";
import { isEnabled } from "../validation/validator.ts";
import type { ModelClass } from "./model-class.ts";
import { getModelValidator } from "./model-validator.ts";

const EMPTY_MAP: ReadonlyMap<string, Value> = new Map();
const EMPTY_NAMES: readonly string[] = [];

function copyMap(map: ReadonlyMap<string, Value>, copyMember: (member: Value) => Value): Map<string, Value> {
  return new Map(Array.from(map, ([name, value]) => [name, copyMember(value)]));
}

/** An instance of a model. `attributes` holds its fields. */
export class ModelInstance extends Instance {
  /** Becomes a PySet once Python code reads `model_fields_set`, since that code may then mutate it. */
  private providedNameStore: readonly string[] | PySet = EMPTY_NAMES;
  extras: Map<string, Value> | null = null;
  privateValues: Map<string, Value> | null = null;

  constructor(
    readonly model: ModelClass,
    fields?: Map<string, Value> | Table,
  ) {
    super(model, fields);
  }

  /** The names of the fields that were provided in the input or assigned later. */
  get providedNames(): readonly string[] {
    return this.providedNameStore instanceof PySet
      ? (this.providedNameStore.getMembers() as string[])
      : this.providedNameStore;
  }

  set providedNames(names: readonly string[]) {
    this.providedNameStore = names;
  }

  /** `model_fields_set`. */
  get fieldsSet(): PySet {
    if (!(this.providedNameStore instanceof PySet)) this.providedNameStore = new PySet(this.providedNameStore);
    return this.providedNameStore;
  }

  /** Returns the fields followed by the extras, excluding the values of cached properties. */
  getEntries(): [string, Value][] {
    const { table, extras } = this;
    const names = table.keys().filter((name) => this.model.members.fields.has(name));
    const fields = names.map((name): [string, Value] => [name, table.get(name) as Value]);
    return extras === null ? fields : [...fields, ...extras];
  }

  getComputedEntries(isForRepr: boolean = false): [string, Value][] {
    return getModelValidator(this.model).decorators.flatMap(({ kind, name, options }) =>
      kind === "computed" && !(isForRepr && options?.get("repr") === false)
        ? [[name, getAttribute(this, name)] as [string, Value]]
        : [],
    );
  }

  override getAttribute(name: string): Value | undefined {
    const field = this.table.get(name);
    if (field !== undefined) return field;
    if (name === "__dict__") return PyDict.createView(this.table);
    // Python looks up private attributes and extras only when the class has no attribute `name`.
    return this.type.lookUpAttribute(name) === undefined
      ? (this.privateValues?.has(name) ? this.privateValues : this.extras)?.get(name)
      : undefined;
  }

  override setAttribute(name: string, value: Value): true {
    const { config, members, title } = this.model;
    if (members.classVariables.has(name)) {
      throw createPyError(
        ATTRIBUTE_ERROR,
        `'${name}' is a ClassVar of \`${this.type.name}\` and cannot be set on an instance. If you want to set a value on the class, use \`${this.type.name}.${name} = value\`.`,
      );
    }
    if (name.startsWith("_")) {
      (members.privateAttributes.has(name) ? (this.privateValues as Map<string, Value>) : this.attributes).set(
        name,
        value,
      );
      return true;
    }
    const field = members.fields.get(name)?.info;
    const isFrozen = isEnabled(config, "frozen");
    if (isFrozen || (field && isTrue(field.getSetting("frozen")))) {
      const [type, message] = isFrozen
        ? ["frozen_instance", "Instance is frozen"]
        : ["frozen_field", "Field is frozen"];
      throw new ValidationError(title, [{ type, message, input: value, location: [name], isCustom: false }]);
    }
    if (this.setProperty(name, value)) return true;
    if (isEnabled(config, "validate_assignment")) getModelValidator(this.model).validateAssignment(this, name, value);
    else if (field || this.extras) this.storeValue(name, value);
    else throw createValueError(`"${this.type.name}" object has no field "${name}"`);
    return true;
  }

  /** Sets a field or an extra, with no checks. */
  storeValue(name: string, value: Value): void {
    (this.model.members.fields.has(name) ? this.attributes : (this.extras ?? this.attributes)).set(name, value);
    if (this.providedNameStore instanceof PySet) this.providedNameStore.add(name);
    else if (!this.providedNames.includes(name)) this.providedNames = [...this.providedNames, name];
  }

  override iterate(): Iterable<Value> {
    return super.iterate() ?? this.getEntries().map((entry) => new PyTuple(entry));
  }

  override copy(copyMember: (member: Value) => Value): ModelInstance {
    const copy = new ModelInstance(this.model, copyMap(this.attributes, copyMember));
    copy.providedNames = this.providedNames;
    copy.extras = this.extras && copyMap(this.extras, copyMember);
    copy.privateValues = this.privateValues && copyMap(this.privateValues, copyMember);
    return copy;
  }

  override captureInternalState(): InternalState {
    const { providedNames, extras, privateValues } = this;
    return {
      containers: [extras, privateValues],
      restore: () => {
        this.providedNames = providedNames;
        this.extras = extras;
        this.privateValues = privateValues;
      },
    };
  }

  private formatFields(separator: string): string {
    const reprEntries = this.getEntries().filter(
      ([name]) => this.model.members.fields.get(name)?.info.getSetting("repr") !== false,
    );
    return joinMembers(
      [...reprEntries, ...this.getComputedEntries(true)],
      ([name, value]) => `${name}=${repr(value)}`,
      separator,
    );
  }

  protected override formatDefaultRepr(): string {
    return `${this.type.name}(${this.formatFields(", ")})`;
  }

  protected override formatDefaultStr(): string {
    return this.formatFields(" ");
  }

  protected override testDefaultEquality(other: Value): boolean | undefined {
    if (!(other instanceof ModelInstance)) return undefined;
    // Equality of generic model instances ignores their type arguments.
    const getGenericOrigin = ({ type }: ModelInstance): unknown => type.mro.find(({ name }) => !name.endsWith("]"));
    const hasEqualPrivateValues = areMapsEqual(this.privateValues ?? EMPTY_MAP, other.privateValues ?? EMPTY_MAP);
    return (
      getGenericOrigin(this) === getGenericOrigin(other) &&
      hasEqualPrivateValues &&
      areMapsEqual(new Map(this.getEntries()), new Map(other.getEntries()))
    );
  }

  protected override computeDefaultHashKey(): HashKey {
    if (!isEnabled(this.model.config, "frozen")) throw createUnhashableError(this);
    return computeSequenceKey("model", [this.type, ...this.getEntries().map(([, value]) => value)]);
  }
}
