/**
 * Arrays of any length that share the same items, so that a list of a given length needs no allocation or resizing.
 * Each array is created on first use, since a server holds thousands of episodes that use only one form.
 */
export class PrefixArrayCache<T> {
  private readonly items: T[] = [];
  private readonly prefixesByLength: (T[] | null)[] = [];

  constructor(private readonly createItem: () => T) {}

  getPrefix(length: number): T[] {
    return (length < this.prefixesByLength.length && this.prefixesByLength[length]) || this.createPrefix(length);
  }

  private createPrefix(length: number): T[] {
    while (this.items.length < length) this.items.push(this.createItem());
    while (this.prefixesByLength.length <= length) this.prefixesByLength.push(null);
    const prefix = this.items.slice(0, length);
    this.prefixesByLength[length] = prefix;
    return prefix;
  }
}
