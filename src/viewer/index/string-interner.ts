/** Assigns consecutive ids to distinct strings. */
export class StringInterner {
  readonly strings: string[] = [];
  private readonly ids = new Map<string, number>();

  intern(text: string): number {
    return this.ids.getOrInsertComputed(text, () => this.strings.push(text) - 1);
  }

  /** Returns -1 if `text` has not been interned. */
  findId(text: string): number {
    return this.ids.get(text) ?? -1;
  }
}
