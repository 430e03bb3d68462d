// The enum metaclass, which builds an enum class from a class body.

import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { call, callMethod } from "../../runtime/attributes.ts";
import { SUBCLASSABLE_BUILT_INS, UserClass } from "../../runtime/classes.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { isIdenticalOrEqual } from "../../runtime/comparison.ts";
import {
  ATTRIBUTE_ERROR,
  createPyError,
  createTypeError,
  createValueError,
  KEY_ERROR,
  Unsupported,
} from "../../runtime/exceptions.ts";
import { Descriptor, PyFunction } from "../../runtime/functions.ts";
import { computeHashKey, tryComputeHashKey } from "../../runtime/hashing.ts";
import { callSpecialMethod, ENUM } from "../../runtime/instances.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { applyBinaryOperator } from "../../runtime/operators.ts";
import { formatDictRepr, repr } from "../../runtime/repr.ts";
import { createSingleton } from "../../runtime/singletons.ts";
import { Table } from "../../runtime/table.ts";
import {
  type ClassDefinition,
  createBuiltInType,
  DICT,
  FLOAT,
  getType,
  INT,
  OBJECT,
  PyType,
  STR,
  TYPE,
} from "../../runtime/types.ts";
import type { Keywords } from "../../runtime/values.ts";
import { type BinaryOperator, type HashKey, PyObject, type Value } from "../../runtime/values.ts";

import { EnumMember } from "./member.ts";

export const ENUM_TYPE = createBuiltInType("EnumType", "", TYPE);
export const INT_ENUM = new PyType("IntEnum", [INT, ENUM], "enum", [INT, ENUM, OBJECT]);
export const STR_ENUM = new PyType("StrEnum", [STR, ENUM], "enum", [STR, ENUM, OBJECT]);
export const FLAG = createBuiltInType("Flag", "enum", ENUM);
export const INT_FLAG = new PyType("IntFlag", [INT, FLAG], "enum", [INT, FLAG, ENUM, OBJECT]);
export const AUTO = createBuiltInType("auto", "enum");
export const UNSET = createSingleton("object", "<unset>");
const MIXIN_TYPES = [STR, INT, FLOAT];

/** `auto()`, or several joined by `|` in a class body, where their values are not yet assigned. */
export class AutoValue extends PyObject {
  readonly type = AUTO;

  constructor(readonly parts: readonly Value[] = []) {
    super();
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value): Value {
    if (operator !== "|") throw new Unsupported("arithmetic on auto()");
    const parts = [this, other].flatMap((part) =>
      part instanceof AutoValue && part.parts.length > 0 ? part.parts : [part],
    );
    consumeSteps(parts.length);
    return new AutoValue(parts);
  }
}

/** `__members__`, which Python exposes as a mappingproxy. */
class MembersView extends PyDict {
  override repr(): string {
    return `mappingproxy(${formatDictRepr(this)})`;
  }

  override str(): string {
    return formatDictRepr(this);
  }
}

function isMemberEntry(name: string, value: Value): boolean {
  if (name.startsWith("__") || name === "_missing_" || name === "_generate_next_value_") return false;
  if (/^_[^_].*(?<!_)_$/.test(name)) throw new Unsupported(`${name} in an enum`);
  return !(value instanceof PyObject && value.bind);
}

export class EnumClass extends UserClass {
  readonly metaclassName = "EnumType";
  /** Includes aliases. */
  readonly membersByName = new Map<string, EnumMember>();
  readonly members: EnumMember[] = [];
  readonly mixin = MIXIN_TYPES.find((type) => this.isSubtypeOf(type));
  /** Whether str() of a member returns str() of its value. */
  readonly usesValueStr = [INT_ENUM, STR_ENUM, INT_FLAG].some((type) => this.isSubtypeOf(type));
  /** The name of the member that `__new__` is creating. */
  pendingMemberName: string | undefined;
  private readonly membersByValue = new Map<HashKey, EnumMember>();
  private readonly unhashableMembers: EnumMember[] = [];

  constructor(definition: ClassDefinition) {
    super(definition);
    this.checkBases();
    const previousValues: Value[] = [];
    const generatedValues = new Map<Value, Value>();
    for (const [name, entry] of definition.namespace) {
      if (!isMemberEntry(name, entry)) continue;
      if (definition.reassignedNames?.includes(name)) throw createTypeError(`'${name}' already defined`);
      if (name === "mro") throw createValueError("invalid enum member name(s) 'mro'");
      if (entry instanceof AutoValue && !generatedValues.has(entry)) {
        consumeSteps(entry.parts.length);
        const parts = entry.parts.map((part) => generatedValues.get(part) ?? part);
        const combinedBits = parts.reduce((bits: Value, part) => applyBinaryOperator("|", bits, part), 0);
        generatedValues.set(entry, parts.length > 0 ? combinedBits : this.generateNextValue(name, previousValues));
      }
      const value = generatedValues.get(entry) ?? entry;
      previousValues.push(value);
      this.addMember(name, value);
    }
    // V8 allocates a function literal assigned directly to a property in the old generation, where it would retain the
    // source.
    this.construct = this.constructFromArguments.bind(this);
  }

  private constructFromArguments(_type: PyType, args: readonly Value[], keywords: Keywords): Value {
    if (keywords !== null || args.length === 0)
      throw new Unsupported("calling an enum with keyword arguments or without arguments");
    return this.resolveMember(args.length === 1 ? args[0] : new PyTuple(args));
  }

  override get type(): PyType {
    return ENUM_TYPE;
  }

  /** Whether the class overrides `_missing_`. */
  get hasMissingHook(): boolean {
    return this.lookUpAttribute("_missing_") !== ENUM.lookUpAttribute("_missing_");
  }

  findByValue(value: Value): EnumMember | undefined {
    if (value instanceof EnumMember && value.type === this) return value;
    const key = tryComputeHashKey(value);
    return key === undefined
      ? this.unhashableMembers.find((member) => isIdenticalOrEqual(member.value, value))
      : this.membersByValue.get(key);
  }

  /** Implements calling the class with `value`. */
  resolveMember(value: Value): EnumMember {
    const member = this.findByValue(value) ?? (this.hasMissingHook ? callMethod(this, "_missing_", [value]) : null);
    if (member instanceof EnumMember && member.type === this) return member;
    if (member === null) throw createValueError(`${repr(value)} is not a valid ${this.name}`);
    throw createTypeError(
      `error in ${this.name}._missing_: returned ${repr(member)} instead of None or a valid member`,
    );
  }

  override repr(): string {
    return `<enum '${this.name}'>`;
  }

  override isTrue(): boolean {
    return true;
  }

  override getLength(): number {
    return this.members.length;
  }

  override iterate(): Iterable<Value> {
    consumeStepsForSize(this.members.length);
    return this.members;
  }

  override contains(item: Value): boolean {
    return (item instanceof EnumMember && item.type === this) || this.membersByValue.has(computeHashKey(item));
  }

  override getItem(key: Value): Value {
    const member = this.membersByName.get(computeHashKey(key) as string);
    if (member === undefined) throw createPyError(KEY_ERROR, key);
    return member;
  }

  override getAttribute(name: string): Value | undefined {
    const member = this.membersByName.get(name);
    if (member !== undefined) return member;
    if (name.startsWith("_")) consumeSteps(this.membersByName.size);
    if (name === "__members__") return new MembersView(DICT, Table.fromMap(new Map(this.membersByName)));
    if (name === "_member_map_") return PyDict.fromEntries(this.membersByName);
    if (name === "_value2member_map_")
      return PyDict.fromEntries(this.members.map((enumMember) => [enumMember.value, enumMember]));
    return name === "_member_names_" ? this.members.map((enumMember) => enumMember.name) : super.getAttribute(name);
  }

  override setAttribute(name: string, value: Value): true | undefined {
    if (this.membersByName.has(name)) throw createPyError(ATTRIBUTE_ERROR, `cannot reassign member '${name}'`);
    return super.setAttribute(name, value);
  }

  private checkBases(): void {
    const supportedBases = [ENUM, INT_ENUM, STR_ENUM, FLAG, INT_FLAG, ...MIXIN_TYPES];
    const unsupportedBase = this.mro.find(
      (type) => type.isBuiltIn && !supportedBases.includes(type) && !SUBCLASSABLE_BUILT_INS.has(type),
    );
    if (unsupportedBase) throw new Unsupported(`an enum that derives from ${unsupportedBase.name}`);
    if (this.definition.keywords !== null) throw new Unsupported("keywords in a class statement");
    if (!this.bases.at(-1)?.isSubtypeOf(ENUM)) throw createTypeError("the last base of an enumeration must be an enum");
    const baseWithMembers = this.bases.find((base) => base instanceof EnumClass && base.members.length > 0);
    if (baseWithMembers) throw createTypeError(`${this.repr()} cannot extend ${baseWithMembers.repr()}`);
  }

  protected createMember(name: string, value: Value): EnumMember {
    return new EnumMember(this, name, value, this.mixin && value);
  }

  protected generateNextValue(name: string, previousValues: readonly Value[]): Value {
    consumeSteps(previousValues.length);
    const generatorMethod = this.lookUpAttribute("_generate_next_value_");
    if (generatorMethod instanceof Descriptor || generatorMethod instanceof PyFunction)
      return call(generatorMethod.bind(undefined, this), [name, 1, previousValues.length, [...previousValues]]);
    if (this.isSubtypeOf(STR_ENUM)) return name.toLowerCase();
    const numbers = previousValues.map(tryUnwrapInt);
    if (!numbers.every((number) => typeof number === "number"))
      throw new Unsupported("auto() after a value that is not a small int");
    return numbers.reduce((max, number) => Math.max(max, number), numbers[0] ?? 0) + 1;
  }

  /** Creates the member with the user-defined `__new__`. Returns undefined if the class does not define it. */
  private allocateMember(name: string, args: readonly Value[]): EnumMember | undefined {
    const newMethod = this.lookUpAttribute("__new__");
    if (!(newMethod instanceof PyFunction)) return undefined;
    this.pendingMemberName = name;
    const member = call(newMethod, [this, ...args]);
    this.pendingMemberName = undefined;
    if (!(member instanceof EnumMember) || member.value === UNSET || this.isSubtypeOf(FLAG))
      throw new Unsupported("this __new__ of an enum");
    return member;
  }

  private addMember(name: string, declaredValue: Value): void {
    const { mixin } = this;
    const args = declaredValue instanceof PyTuple ? declaredValue.items : [declaredValue];
    if (args.some((arg) => getType(arg) === AUTO)) throw new Unsupported("auto() in a tuple");
    if (this.isSubtypeOf(STR_ENUM) && typeof args[0] !== "string")
      throw createTypeError(`${repr(args[0])} is not a string`);
    const convertValue = (): Value =>
      mixin === undefined || getType(declaredValue) === mixin ? declaredValue : call(mixin, args);
    const newMember = this.allocateMember(name, args) ?? this.createMember(name, convertValue());
    if (this.lookUpAttribute("__init__") instanceof PyFunction) callSpecialMethod(newMember, "__init__", args);
    const member = this.findByValue(newMember.value) ?? newMember;
    this.membersByName.set(name, member);
    this.attributes.set(name, member);
    if (member !== newMember) return;
    this.members.push(member);
    const key = tryComputeHashKey(member.value);
    if (key === undefined) this.unhashableMembers.push(member);
    else this.membersByValue.set(key, member);
  }
}
