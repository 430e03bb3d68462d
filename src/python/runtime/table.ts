// The storage of dicts and instances. Building a Map is slower than validating its contents, so tables created from
// JSON or from a model's fields start as arrays, and convert to a Map only on demand.
import type { HashKey, Value } from "./values.ts";

const EMPTY_CELLS: (Value | undefined)[] = [];

export class Table<Key extends HashKey = string> {
  private constructor(
    /** In compact form: the possible keys, in an array shared by tables of the same shape. */
    public layout: readonly string[] | null,
    /** In compact form: the value of each key in `layout`, or undefined for an absent key. */
    readonly cells: (Value | undefined)[],
    private backingMap: Map<Key, Value> | null,
  ) {}

  static fromMap<Key extends HashKey = string>(map: Map<Key, Value> = new Map()): Table<Key> {
    return new Table(null, EMPTY_CELLS, map);
  }

  static fromLayout(layout: readonly string[], cells: (Value | undefined)[] = new Array(layout.length)): Table {
    return new Table<string>(layout, cells, null);
  }

  /** Converts the table to Map form permanently, and returns the Map. */
  get map(): Map<Key, Value> {
    if (this.layout !== null) {
      const map = new Map<Key, Value>();
      for (const key of this.keys()) map.set(key, this.get(key) as Value);
      this.backingMap = map;
      this.layout = null;
    }
    return this.backingMap as Map<Key, Value>;
  }

  get size(): number {
    return this.layout === null ? this.map.size : this.keys().length;
  }

  private hasAllKeys({ length }: readonly string[]): boolean {
    for (let index = 0; index < length; index++) if (this.cells[index] === undefined) return false;
    return true;
  }

  keys(): readonly Key[] {
    const { layout, cells } = this;
    if (layout === null) return [...this.map.keys()];
    return (this.hasAllKeys(layout) ? layout : layout.filter((_, index) => cells[index] !== undefined)) as Key[];
  }

  get(key: Key): Value | undefined {
    if (this.layout === null) return (this.backingMap as Map<Key, Value>).get(key);
    const index = this.layout.indexOf(key as string);
    return index === -1 ? undefined : this.cells[index];
  }

  /** `index` is the index of `key` in the table's initial layout. */
  setByIndex(index: number, key: Key, value: Value): void {
    if (this.layout === null) this.map.set(key, value);
    else this.cells[index] = value;
  }
}

/**
 * Reads one key from many tables. It caches the key's index, because consecutive tables usually have the same layout.
 */
export class KeyReader {
  private layout: readonly string[] | null = null;
  private index = -1;

  constructor(private readonly key: string) {}

  read(table: Table<HashKey>): Value | undefined {
    return table.layout === null ? table.get(this.key) : this.readCompact(table);
  }

  /** Returns undefined if the table is not in compact form. */
  readCompact({ layout, cells }: Table<HashKey>): Value | undefined {
    if (layout !== this.layout) {
      this.layout = layout;
      this.index = layout === null ? -1 : layout.indexOf(this.key);
    }
    return this.index === -1 ? undefined : cells[this.index];
  }
}
