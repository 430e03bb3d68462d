const CACHE_SLOT_COUNT = 4096;
let nextSlot = 0;

/**
 * A string that is written many times. `TextWriter` escapes and encodes it once, and stores the location of the bytes
 * here.
 */
export class EncodedString {
  // An offset and a length for each escaping depth. The fields are flat, because every pointer costs a load on the hot
  // path.
  plainOffset = -1;
  plainLength = 0;
  onceOffset = -1;
  onceLength = 0;
  twiceOffset = -1;
  twiceLength = 0;
  /** The index in an EncodedStringCache. Several strings may share one slot. */
  readonly slot: number;

  constructor(readonly text: string) {
    this.slot = nextSlot = (nextSlot + 1) % CACHE_SLOT_COUNT;
  }

  toString(): string {
    return this.text;
  }
}

/** A direct-mapped cache of one value per encoded string. A lookup does not hash the text. */
export class EncodedStringCache<T> {
  private readonly keys: (EncodedString | null)[] = Array(CACHE_SLOT_COUNT).fill(null);
  private readonly values: T[];

  constructor(private readonly computeValue: (text: string) => T) {
    this.values = Array<T>(CACHE_SLOT_COUNT).fill(computeValue(""));
  }

  get(key: EncodedString): T {
    const { slot } = key;
    if (this.keys[slot] !== key) {
      this.keys[slot] = key;
      this.values[slot] = this.computeValue(key.text);
    }
    return this.values[slot];
  }
}

export function createEncodedStrings<Name extends string>(texts: Record<Name, string>): Record<Name, EncodedString> {
  const entries = Object.entries<string>(texts).map(([name, text]) => [name, new EncodedString(text)]);
  return Object.fromEntries(entries);
}

/** The encoded numbers 0 to `count` - 1. Each is followed by a comma, and fits in one 8-byte store. */
export class EncodedNumbers {
  readonly chunks: Float64Array;
  readonly lengths: Uint8Array;

  constructor(count: number, format: (value: number) => string) {
    const bytes = Buffer.alloc(count * 8);
    this.lengths = new Uint8Array(count).map((_, value) => bytes.write(`${format(value)},`, value * 8, 8));
    this.chunks = new Float64Array(bytes.buffer, bytes.byteOffset, count);
  }
}
