import { call } from "../runtime/attributes.ts";
import { toBaseClass, UserClass } from "../runtime/classes.ts";
import { PyDict } from "../runtime/collections.ts";
import { isTrue } from "../runtime/comparison.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { defineMembers } from "../runtime/natives.ts";
import { type ClassDefinition, createBuiltInType, DICT } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { createSyntheticDefinition } from "./class-building.ts";

export const TYPED_DICT = createBuiltInType("TypedDict", "typing");

export interface TypedDictKey {
  evaluateAnnotation(): Value;
  evaluate: ClassDefinition["evaluate"];
  /** Whether the key is required by default. `Required` or `NotRequired` in its annotation overrides this. */
  isTotal: boolean;
}

export class TypedDictClass extends UserClass {
  readonly keys = new Map<string, TypedDictKey>();

  constructor(definition: ClassDefinition) {
    super(definition);
    const { annotations, evaluate, keywords } = definition;
    const unknownKeyword = [...(keywords?.keys() ?? [])].find((keyword) => keyword !== "total");
    if (unknownKeyword !== undefined) throw new Unsupported(`a TypedDict with ${unknownKeyword}`);
    for (const base of definition.bases.map(toBaseClass)) {
      if (base instanceof TypedDictClass) for (const [name, key] of base.keys) this.keys.set(name, key);
      else if (base !== TYPED_DICT && base.name !== "Generic")
        throw createTypeError("cannot inherit from both a TypedDict type and a non-TypedDict base class");
    }
    const isTotal = isTrue(keywords?.get("total") ?? true);
    for (const [name, evaluateAnnotation] of annotations)
      this.keys.set(name, { evaluateAnnotation, evaluate, isTotal });
    this.construct = (_type, args, entries) => call(DICT, args, entries);
    this.isVirtualInstance = () => {
      throw createTypeError("TypedDict does not support instance and class checks");
    };
  }
}

TYPED_DICT.createSubclass = (definition) => new TypedDictClass(definition);

defineMembers(TYPED_DICT, {
  construct: {
    "TypedDict(typename, fields, *, total?)": (name: Value, fields: Value, total: Value = true) => {
      if (!(fields instanceof PyDict)) throw new Unsupported("a TypedDict whose fields are not a dict");
      const definition = createSyntheticDefinition(name, [TYPED_DICT], fields.entries());
      return new TypedDictClass({ ...definition, keywords: new Map([["total", total]]) });
    },
  },
});
