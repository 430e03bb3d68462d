// The types module's MappingProxyType.
import { callMethod } from "../runtime/attributes.ts";
import { PyDict } from "../runtime/collections.ts";
import { equals } from "../runtime/comparison.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { createUnhashableError } from "../runtime/hashing.ts";
import { getItem } from "../runtime/items.ts";
import { contains, iterate } from "../runtime/iteration.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { repr, str } from "../runtime/repr.ts";
import { createBuiltInType, getTypeName, NONE_TYPE } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

const MAPPING_PROXY = createBuiltInType("mappingproxy");

class MappingProxy extends PyObject {
  readonly type = MAPPING_PROXY;

  constructor(readonly dict: PyDict) {
    super();
  }

  override repr(): string {
    return `mappingproxy(${repr(this.dict)})`;
  }

  override str(): string {
    return str(this.dict);
  }

  override equals(other: Value): boolean {
    return equals(this.dict, other);
  }

  override computeHashKey(): never {
    throw createUnhashableError(this.dict);
  }

  override applyBinaryOperator(): never {
    throw new Unsupported("an operator on a mappingproxy");
  }

  override getLength(): number {
    return this.dict.size;
  }

  override iterate(): Iterable<Value> {
    return iterate(this.dict);
  }

  override contains(key: Value): boolean {
    return contains(this.dict, key);
  }

  override getItem(key: Value): Value {
    return getItem(this.dict, key);
  }
}

defineMembers(MAPPING_PROXY, {
  construct: {
    "mappingproxy(mapping)": (mapping: Value) => {
      if (mapping instanceof PyDict) return new MappingProxy(mapping);
      throw new Unsupported(`a mappingproxy of a ${getTypeName(mapping)}`);
    },
  },
  methods: Object.fromEntries(
    ["get", "keys", "values", "items", "copy"].map((name) => [
      `${name}(*args)`,
      ({ dict }: MappingProxy, args: Value[]) => callMethod(dict, name, args),
    ]),
  ),
});

export const TYPES_MODULE = new PyModule("types", { MappingProxyType: MAPPING_PROXY, NoneType: NONE_TYPE });
