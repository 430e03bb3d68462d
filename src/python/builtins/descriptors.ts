// classmethod, staticmethod and property.
import { CLASSMETHOD, Descriptor, PROPERTY, STATICMETHOD } from "../runtime/functions.ts";
import { defineMembers } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

for (const type of [CLASSMETHOD, STATICMETHOD]) {
  defineMembers(type, { construct: { [`${type.name}(target)`]: (target: Value) => new Descriptor(type, target) } });
}

defineMembers(PROPERTY, {
  construct: {
    "property(fget, fset?, *, doc?)": (getter: Value, setter?: Value) => new Descriptor(PROPERTY, getter, setter),
  },
  methods: {
    "getter(target)": ({ setter }: Descriptor, getter: Value) => new Descriptor(PROPERTY, getter, setter),
    "setter(target)": ({ target }: Descriptor, setter: Value) => new Descriptor(PROPERTY, target, setter),
  },
  properties: { fget: ({ target }: Descriptor) => target, fset: ({ setter }: Descriptor) => setter },
  unsupported: "deleter fdel",
});
