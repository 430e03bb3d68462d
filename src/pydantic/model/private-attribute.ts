import { defineMembers } from "../../python/runtime/natives.ts";
import { repr } from "../../python/runtime/repr.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { createField, FieldInfo, UNDEFINED } from "./field-info.ts";

export const PRIVATE_ATTRIBUTE = createBuiltInType("ModelPrivateAttr");

/**
 * The result of `PrivateAttr(...)`, and the value that a model class exposes for any name with a leading underscore.
 */
export class PrivateAttribute extends FieldInfo {
  constructor(defaultValue: Value | undefined, options: ReadonlyMap<string, Value> = new Map()) {
    super(createField(defaultValue, options).settings, []);
  }

  override get type(): PyType {
    return PRIVATE_ATTRIBUTE;
  }

  get defaultValue(): Value {
    return this.settings.has("default") ? this.getSetting("default") : UNDEFINED;
  }

  override str(): string {
    const factory = this.getSetting("default_factory");
    return `default=${repr(this.defaultValue)}${factory === null ? "" : ` default_factory=${repr(factory)}`}`;
  }

  override repr(): string {
    return `ModelPrivateAttr(${this.str().replace(" default_factory=", ", default_factory=")})`;
  }
}

defineMembers(PRIVATE_ATTRIBUTE, {
  properties: {
    default: (self: PrivateAttribute) => self.defaultValue,
    default_factory: (self: PrivateAttribute) => self.getSetting("default_factory"),
  },
  unsupported: "get_default",
});
