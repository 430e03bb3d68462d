// The named tuples that built-ins return, such as those of `isocalendar()` and `urlsplit()`.

import { PyTuple } from "./collections.ts";
import type { TypeMembers } from "./natives.ts";
import { defineMembers } from "./natives.ts";
import { joinMembers, repr } from "./repr.ts";
import { PyType, TUPLE } from "./types.ts";
import type { Value } from "./values.ts";

export function formatRecordRepr(name: string, fields: readonly string[], items: readonly Value[]): string {
  return `${name}(${joinMembers(fields.keys(), (index) => `${fields[index]}=${repr(items[index])}`)})`;
}

export class PyRecord extends PyTuple {
  declare readonly type: RecordType;

  override repr(): string {
    return formatRecordRepr(this.type.qualifiedName, this.type.fields, this.items);
  }
}

export class RecordType extends PyType {
  constructor(
    name: string,
    module: string,
    readonly fields: readonly string[],
    members: TypeMembers = {},
  ) {
    super(name, [TUPLE], module);
    const getters = fields.map((field, index) => [field, ({ items }: PyTuple) => items[index]]);
    defineMembers(this, { ...members, properties: { ...Object.fromEntries(getters), ...members.properties } });
  }

  createRecord(items: readonly Value[]): PyRecord {
    return new PyRecord(items, this);
  }
}
