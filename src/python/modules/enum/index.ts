// The exports of the enum module, and its functional API.
import { call } from "../../runtime/attributes.ts";
import { PyDict } from "../../runtime/collections.ts";
import { createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { ENUM } from "../../runtime/instances.ts";
import { toList } from "../../runtime/iteration.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { createNativeFunction, defineMembers, PyModule } from "../../runtime/natives.ts";
import { str } from "../../runtime/repr.ts";
import { BUILT_IN_ATTRIBUTE_NAMES, INT, OBJECT, type PyType, STR } from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";
import { createSyntheticDefinition } from "../class-building.ts";

import { AUTO, AutoValue, ENUM_TYPE, EnumClass, FLAG, INT_ENUM, INT_FLAG, STR_ENUM, UNSET } from "./enum-class.ts";
import "./flags.ts";
import { EnumMember } from "./member.ts";

/** The functional API, such as `Enum("Color", "RED GREEN")`. */
function createFunctionalEnum(base: PyType, name: Value, names: Value, mixin?: Value): EnumClass {
  const definition = createSyntheticDefinition(name, mixin === undefined ? [base] : [mixin, base]);
  const memberSpecs = typeof names === "string" ? names.split(/[\s,]+/).filter(Boolean) : names;
  for (const entry of memberSpecs instanceof PyDict ? memberSpecs.entries() : toList(memberSpecs)) {
    consumeSteps();
    const [key, value = null] = typeof entry === "string" ? [entry, new AutoValue()] : toList(entry);
    definition.namespace.set(str(key), value);
  }
  return new EnumClass(definition);
}

for (const base of [ENUM, INT_ENUM, STR_ENUM]) {
  base.createSubclass = (definition) => new EnumClass(definition);
  defineMembers(base, {
    construct: {
      "Enum(value, names, *, type?)": (name: Value, names: Value, mixin?: Value) =>
        createFunctionalEnum(base, name, names, mixin),
    },
  });
}
for (const base of [OBJECT, STR, INT]) {
  const allocateMember = (type: Value, args: Value[]): EnumMember => {
    if (!(type instanceof EnumClass) || type.pendingMemberName === undefined || (type.mixin ?? OBJECT) !== base)
      throw new Unsupported(`this call of ${base.name}.__new__`);
    return new EnumMember(type, type.pendingMemberName, UNSET, type.mixin && call(base, args));
  };
  base.attributes.set("__new__", createNativeFunction("__new__(cls, *args)", allocateMember));
}
defineMembers(ENUM, { classMethods: { "_missing_(value)": () => null } });
defineMembers(AUTO, { construct: { "auto()": () => new AutoValue() } });
for (const name of "name value _name_ _value_ __members__ _member_map_ _member_names_ _value2member_map_".split(" "))
  BUILT_IN_ATTRIBUTE_NAMES.add(name);

function checkUniqueValues(type: Value): Value {
  if (!(type instanceof EnumClass)) throw new Unsupported("unique on a non-enum");
  const aliases = [...type.membersByName].flatMap(([name, member]) =>
    name === member.name ? [] : `${name} -> ${member.name}`,
  );
  if (aliases.length > 0) throw createValueError(`duplicate values found in ${type.repr()}: ${aliases.join(", ")}`);
  return type;
}

export const ENUM_MODULE = new PyModule(
  "enum",
  {
    Enum: ENUM,
    IntEnum: INT_ENUM,
    StrEnum: STR_ENUM,
    EnumMeta: ENUM_TYPE,
    EnumType: ENUM_TYPE,
    auto: AUTO,
    Flag: FLAG,
    IntFlag: INT_FLAG,
  },
  { "unique(enumeration)": checkUniqueValues },
);
