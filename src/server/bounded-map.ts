/** A map that evicts its oldest entry once it has more than `capacity`. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  /** Reused across evictions, because a new iterator would scan the deleted entries again. */
  private evictionIterator: MapIterator<Key> | undefined;

  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: Key, value: Value): this {
    super.set(key, value);
    if (this.size <= this.capacity) return this;
    this.evictionIterator ??= this.keys();
    this.delete(this.evictionIterator.next().value as Key);
    return this;
  }
}
