import { computeHashKey } from "./hashing.ts";
import { toSetOrder } from "./set-order.ts";
import { Table } from "./table.ts";
import { DICT, type PyType, SET, TUPLE } from "./types.ts";
import { type HashKey, PyObject, type Value } from "./values.ts";

export class PyTuple extends PyObject {
  constructor(
    readonly items: readonly Value[],
    readonly type: PyType = TUPLE,
  ) {
    super();
  }
}

export class PyDict extends PyObject {
  /** The keys that differ from their hash key. Null for a dict with only string keys, which is the common case. */
  originalKeys: Map<HashKey, Value> | null = null;
  /** The number of operations that have removed keys. */
  removalCount = 0;

  constructor(
    readonly type: PyType = DICT,
    /** Values by hash key, in insertion order. */
    readonly table: Table<HashKey> = Table.fromMap(),
  ) {
    super();
  }

  get valuesByHash(): Map<HashKey, Value> {
    return this.table.map;
  }

  /** Creates a dict that is a live view of `attributes`, as `__dict__` is. */
  static createView(attributes: Map<string, Value> | Table): PyDict {
    return new PyDict(DICT, attributes instanceof Map ? Table.fromMap(attributes) : attributes);
  }

  static fromEntries(entries: Iterable<readonly [Value, Value]>): PyDict {
    const dict = new PyDict();
    for (const [key, value] of entries) dict.set(key, value);
    return dict;
  }

  get size(): number {
    return this.table.size;
  }

  get(key: Value): Value | undefined {
    return this.table.get(computeHashKey(key));
  }

  set(key: Value, value: Value): void {
    const hash = computeHashKey(key);
    if (hash !== key && !this.valuesByHash.has(hash)) {
      this.originalKeys ??= new Map();
      this.originalKeys.set(hash, key);
    }
    this.valuesByHash.set(hash, value);
  }

  delete(key: Value): boolean {
    const hash = computeHashKey(key);
    if (!this.valuesByHash.delete(hash)) return false;
    this.originalKeys?.delete(hash);
    this.removalCount++;
    return true;
  }

  clear(): void {
    this.valuesByHash.clear();
    this.originalKeys?.clear();
    this.removalCount++;
  }

  getOriginalKey(hash: HashKey): Value {
    return this.originalKeys?.get(hash) ?? (hash as Value);
  }

  keys(): Value[] {
    return this.table.keys().map((hash) => this.getOriginalKey(hash));
  }

  entries(): [Value, Value][] {
    return this.table.keys().map((hash) => [this.getOriginalKey(hash), this.table.get(hash) as Value]);
  }
}

/** A set or a frozenset. */
export class PySet extends PyObject {
  /** Members by hash key, in insertion order. */
  readonly membersByHash = new Map<HashKey, Value>();

  constructor(
    members: Iterable<Value> = [],
    readonly type: PyType = SET,
  ) {
    super();
    for (const member of members) this.add(member);
  }

  get size(): number {
    return this.membersByHash.size;
  }

  has(member: Value): boolean {
    return this.membersByHash.has(computeHashKey(member));
  }

  /** Returns the members in iteration order. Python orders them by hash, which is randomised for strings. */
  getMembers(): Value[] {
    const members = [...this.membersByHash.values()];
    return members.every((member) => typeof member === "number") ? toSetOrder(members) : members;
  }

  add(member: Value): void {
    const hash = computeHashKey(member);
    if (!this.membersByHash.has(hash)) this.membersByHash.set(hash, member);
  }

  replaceMembers({ membersByHash }: PySet): null {
    this.membersByHash.clear();
    for (const [hash, member] of membersByHash) this.membersByHash.set(hash, member);
    return null;
  }
}
