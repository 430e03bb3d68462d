import { ATTRIBUTE_ERROR, createPyError } from "../../runtime/exceptions.ts";
import { format } from "../../runtime/formatting/format.ts";
import { Descriptor } from "../../runtime/functions.ts";
import { Instance } from "../../runtime/instances.ts";
import { repr, str } from "../../runtime/repr.ts";
import type { Value } from "../../runtime/values.ts";
import type { EnumClass } from "./enum-class.ts";

export class EnumMember extends Instance {
  declare readonly type: EnumClass;

  constructor(
    type: EnumClass,
    readonly name: string,
    value: Value,
    override readonly primitive: Value | undefined,
  ) {
    super(type, new Map<string, Value>().set("_name_", name).set("_value_", value));
  }

  get value(): Value {
    return this.attributes.get("_value_") as Value;
  }

  /** A member named `name` or `value` does not shadow the `name` and `value` attributes of members. */
  override getAttribute(name: string): Value | undefined {
    if (name !== "name" && name !== "value") return this.attributes.get(name);
    return this.type.lookUpAttribute(name) instanceof Descriptor ? undefined : this[name];
  }

  override setAttribute(name: string, value: Value): true {
    if (name !== "name" && name !== "value") return super.setAttribute(name, value);
    throw createPyError(ATTRIBUTE_ERROR, `<enum 'Enum'> cannot set attribute '${name}'`);
  }

  protected override formatDefaultRepr(): string {
    return `<${this.type.name}.${this.name}: ${repr(this.value)}>`;
  }

  protected override formatDefaultStr(): string {
    return this.type.usesValueStr ? str(this.value) : `${this.type.name}.${this.name}`;
  }

  override format(spec: string): string {
    return format(spec !== "" && this.type.usesValueStr ? this.value : this.str(), spec);
  }

  override copy(): Value {
    return this;
  }
}
