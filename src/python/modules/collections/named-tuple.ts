// The classes created by `namedtuple` and `NamedTuple`, and their instances.

import { UserClass } from "../../runtime/classes.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import {
  ATTRIBUTE_ERROR,
  createPyError,
  createTypeError,
  createValueError,
  Unsupported,
} from "../../runtime/exceptions.ts";
import { callStringMethod, SPECIAL_METHODS } from "../../runtime/instances.ts";
import { toList } from "../../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { formatRecordRepr } from "../../runtime/records.ts";
import { repr, str } from "../../runtime/repr.ts";
import { BUILT_IN_ATTRIBUTE_NAMES, type ClassDefinition, createBuiltInType, TUPLE } from "../../runtime/types.ts";
import type { Keywords, Value } from "../../runtime/values.ts";
import { bindFields, createSyntheticDefinition } from "../class-building.ts";

const NAMED_TUPLE_BASE = createBuiltInType("NamedTuple", "typing", TUPLE);

export class NamedTuple extends PyTuple {
  declare readonly type: NamedTupleClass;

  override getAttribute(name: string): Value | undefined {
    return this.items[this.type.fields.indexOf(name)];
  }

  override setAttribute(name: string): undefined {
    if (this.type.fields.includes(name)) throw createPyError(ATTRIBUTE_ERROR, "can't set attribute");
    return undefined;
  }

  override repr(): string {
    const { name, fields } = this.type;
    return callStringMethod(this, "__repr__") ?? formatRecordRepr(name, fields, this.items);
  }

  override str(): string {
    return callStringMethod(this, "__str__") ?? this.repr();
  }

  override copy(copyMember: (member: Value) => Value): Value {
    consumeStepsForSize(this.items.length);
    return new NamedTuple(this.items.map(copyMember), this.type);
  }
}

export class NamedTupleClass extends UserClass {
  constructor(
    definition: ClassDefinition,
    readonly fields: readonly string[],
    readonly defaults: ReadonlyMap<string, Value>,
  ) {
    super({ ...definition, bases: [NAMED_TUPLE_BASE] });
    const unsupportedMethod = [...SPECIAL_METHODS].find(
      (name) => !/^__(repr|str)__$/.test(name) && this.attributes.has(name),
    );
    if (unsupportedMethod !== undefined) throw new Unsupported(`${unsupportedMethod} on a named tuple`);
    if (fields.some((name) => !/^[A-Za-z]\w*$/.test(name)) || new Set(fields).size < fields.length)
      throw createValueError("Field names must be distinct identifiers that do not start with an underscore");
    if (fields.slice(fields.length - defaults.size).some((name) => !defaults.has(name)))
      throw createTypeError("Non-default namedtuple field cannot follow default field");
    for (const name of fields) this.attributes.delete(name);
    this.attributes.set("_fields", new PyTuple(fields));
    this.attributes.set("_field_defaults", PyDict.fromEntries(defaults));
    const parameters = fields.map((name) => ({ name, hasDefault: defaults.has(name), isKeywordOnly: false }));
    this.construct = (_type, args, keywords) => {
      const boundArguments = bindFields(`${this.name}.__new__`, parameters, args, keywords);
      const items = fields.map((name) => (boundArguments.has(name) ? boundArguments : defaults).get(name) as Value);
      return new NamedTuple(items, this);
    };
  }
}

export function createNamedTupleClass(name: Value, names: Value, defaults: Value = null): NamedTupleClass {
  const fields = typeof names === "string" ? names.split(/[\s,]+/).filter(Boolean) : toList(names).map(str);
  consumeSteps(fields.length);
  const values = defaults === null ? [] : toList(defaults);
  if (values.length > fields.length) throw createTypeError("Got more default values than field names");
  const defaultsByName = new Map(values.map((value, index) => [fields[fields.length - values.length + index], value]));
  return new NamedTupleClass(createSyntheticDefinition(name, []), fields, defaultsByName);
}

function createClassFromDefinition(definition: ClassDefinition): NamedTupleClass {
  if (definition.bases.length > 1) throw new Unsupported("a named tuple with another base");
  const fields = [...definition.annotations.keys()];
  return new NamedTupleClass(
    definition,
    fields,
    new Map([...definition.namespace].filter(([name]) => fields.includes(name))),
  );
}

export const NAMED_TUPLE = defineMembers(createBuiltInType("NamedTuple", "typing"), {
  construct: {
    "NamedTuple(typename, fields)": (name: Value, fields: Value) =>
      createClassFromDefinition(createSyntheticDefinition(name, [], toList(fields).map(toList))),
  },
});
NAMED_TUPLE.createSubclass = createClassFromDefinition;

function replaceFields({ items, type }: NamedTuple, changes: NonNullable<Keywords>): NamedTuple {
  const unknownFields = [...changes.keys()].filter((name) => !type.fields.includes(name));
  if (unknownFields.length > 0) throw createValueError(`Got unexpected field names: ${repr(unknownFields)}`);
  consumeSteps(items.length);
  return new NamedTuple(
    type.fields.map((name, index) => (changes.has(name) ? (changes.get(name) as Value) : items[index])),
    type,
  );
}

defineMembers(NAMED_TUPLE_BASE, {
  methods: {
    "_asdict()": ({ items, type }: NamedTuple) => {
      consumeSteps(items.length);
      return PyDict.fromEntries(type.fields.map((name, index) => [name, items[index]]));
    },
    "_replace(**changes)": replaceFields,
  },
  classMethods: {
    "_make(iterable)": (type: NamedTupleClass, iterable: Value) => {
      const items = toList(iterable);
      if (items.length === type.fields.length) return new NamedTuple(items, type);
      throw createTypeError(`Expected ${type.fields.length} arguments, got ${items.length}`);
    },
  },
});
BUILT_IN_ATTRIBUTE_NAMES.add("_fields").add("_field_defaults");
