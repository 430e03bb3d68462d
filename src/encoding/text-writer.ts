import { EncodedNumbers, type EncodedString } from "./encoded-string.ts";

const QUOTE_CHAR_CODE = 0x22;
const BACKSLASH_CHAR_CODE = 0x5c;
/** Above this length, native escaping and encoding are faster than a loop over the characters. */
const MAX_INLINE_TEXT_LENGTH = 24;
const CACHED_INTEGER_COUNT = 1001;
const ENCODED_INTEGERS = new EncodedNumbers(CACHED_INTEGER_COUNT, String);

// Encoded strings are stored contiguously and copied as doubles, eight bytes at a time; valid UTF-8 never forms a NaN.
// A copy overruns by up to one stride, which avoids a mispredicted branch, and the next write overwrites the excess.
const STRIDE_BYTES = 24;
const MAX_CACHED_STRING_LENGTH = 1 << 16;
const STORE_CHUNK_COUNT = 1 << 19;
const storeChunks = new Float64Array(STORE_CHUNK_COUNT + STRIDE_BYTES / 8);
const storeBytes = Buffer.from(storeChunks.buffer);
/**
 * Offsets increase monotonically. When the store is full, `baseOffset` advances past it, which invalidates every older
 * offset.
 */
const store = { baseOffset: 0, usedChunkCount: 0 };

export function escapeText(text: string, depth: number): string {
  return depth === 0 ? text : escapeText(JSON.stringify(text).slice(1, -1), depth - 1);
}

/**
 * Encodes `encodedString` into the store. Returns false if it exceeds MAX_CACHED_STRING_LENGTH or `depth` exceeds 2.
 */
function cacheString(encodedString: EncodedString, depth: number): boolean {
  if (encodedString.text.length > MAX_CACHED_STRING_LENGTH || depth > 2) return false;
  const text = escapeText(encodedString.text, depth);
  const length = Buffer.byteLength(text);
  const chunkCount = (length + 7) >> 3;
  if (store.usedChunkCount + chunkCount > STORE_CHUNK_COUNT) {
    store.baseOffset += STORE_CHUNK_COUNT;
    store.usedChunkCount = 0;
  }
  // Stale bytes in the last chunk could form a NaN, so it is zeroed first.
  storeChunks.fill(0, store.usedChunkCount, store.usedChunkCount + chunkCount);
  storeBytes.write(text, store.usedChunkCount * 8);
  const depthName = (["plain", "once", "twice"] as const)[depth];
  encodedString[`${depthName}Offset`] = store.baseOffset + store.usedChunkCount;
  encodedString[`${depthName}Length`] = length;
  store.usedChunkCount += chunkCount;
  return true;
}

/**
 * Writes text directly as UTF-8 bytes, escaped for the JSON strings that enclose it. The same code can therefore write
 * a tool reply for a live session and, with one more level of escaping, inside a stored record.
 */
export class TextWriter {
  /** The number of bytes written. Decreasing it discards the later bytes. */
  length = 0;
  private depth = 0;
  private bytes = Buffer.allocUnsafeSlow(1 << 16);
  private view = new DataView(this.bytes.buffer);
  private capacity = this.bytes.length;

  put(encodedString: EncodedString): this {
    return this.copy(encodedString, this.depth);
  }

  /** Writes `encodedString` as the content of a JSON string. The caller writes the quotes. */
  putEscaped(encodedString: EncodedString): this {
    return this.copy(encodedString, this.depth + 1);
  }

  /** Escapes what follows as the inside of a JSON string, until `leaveString`. The caller writes the quotes. */
  enterString(): this {
    this.depth++;
    return this;
  }

  leaveString(): this {
    this.depth--;
    return this;
  }

  setDepth(depth: number): this {
    this.depth = depth;
    return this;
  }

  /** Writes bytes that are already escaped and encoded. */
  raw(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  /** Inserts bytes at `offset`, and shifts the later bytes. */
  insert(offset: number, insertedBytes: ArrayLike<number>): this {
    const { length } = insertedBytes;
    this.reserve(length);
    const { bytes } = this;
    bytes.copyWithin(offset + length, offset, this.length);
    for (let index = 0; index < length; index++) bytes[offset + index] = insertedBytes[index];
    this.length += length;
    return this;
  }

  text(text: string): this {
    if (text.length > MAX_INLINE_TEXT_LENGTH) return this.encode(text, this.depth);
    this.reserve(text.length);
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7e || code === QUOTE_CHAR_CODE || code === BACKSLASH_CHAR_CODE)
        return this.encode(text, this.depth);
      bytes[length + index] = code;
    }
    this.length = length + text.length;
    return this;
  }

  /** Writes a non-negative integer. */
  integer(value: number): this {
    if (value >= CACHED_INTEGER_COUNT) return this.text(String(value));
    this.reserve(8);
    this.view.setFloat64(this.length, ENCODED_INTEGERS.chunks[value], true);
    this.length += ENCODED_INTEGERS.lengths[value] - 1;
    return this;
  }

  /** Writes four numbers with commas between them. */
  fourNumbers({ chunks, lengths }: EncodedNumbers, a: number, b: number, c: number, d: number): this {
    this.reserve(32);
    const { view, length: offsetA } = this;
    const offsetB = offsetA + lengths[a];
    const offsetC = offsetB + lengths[b];
    const offsetD = offsetC + lengths[c];
    view.setFloat64(offsetA, chunks[a], true);
    view.setFloat64(offsetB, chunks[b], true);
    view.setFloat64(offsetC, chunks[c], true);
    view.setFloat64(offsetD, chunks[d], true);
    this.length = offsetD + lengths[d] - 1;
    return this;
  }

  number(value: number): this {
    const truncated = value | 0;
    if (truncated === value && truncated >= 0) return this.integer(truncated);
    return this.text(Number.isFinite(value) ? String(value) : "null");
  }

  json(value: unknown): this {
    return this.text(JSON.stringify(value));
  }

  /** A view of the bytes from `start` on, valid until the next write. */
  getBytes(start: number): Buffer {
    return this.bytes.subarray(start, this.length);
  }

  /** Empties the writer. The bytes returned stay valid until the next write. */
  takeBytes(): Buffer {
    const result = this.bytes.subarray(0, this.length);
    this.length = 0;
    this.depth = 0;
    return result;
  }

  takeText(): string {
    const text = this.bytes.toString("utf8", 0, this.length);
    this.length = 0;
    this.depth = 0;
    return text;
  }

  private copy(encodedString: EncodedString, depth: number): this {
    let chunkIndex =
      (depth === 1 ? encodedString.onceOffset : depth === 0 ? encodedString.plainOffset : encodedString.twiceOffset) -
      store.baseOffset;
    if (chunkIndex < 0 || depth > 2) return this.cacheAndCopy(encodedString, depth);
    let offset = this.length;
    const end =
      offset +
      (depth === 1 ? encodedString.onceLength : depth === 0 ? encodedString.plainLength : encodedString.twiceLength);
    if (end + STRIDE_BYTES > this.capacity) this.grow(end + STRIDE_BYTES);
    const { view } = this;
    do {
      view.setFloat64(offset, storeChunks[chunkIndex], true);
      view.setFloat64(offset + 8, storeChunks[chunkIndex + 1], true);
      view.setFloat64(offset + 16, storeChunks[chunkIndex + 2], true);
      offset += STRIDE_BYTES;
      chunkIndex += 3;
    } while (offset < end);
    this.length = end;
    return this;
  }

  private cacheAndCopy(encodedString: EncodedString, depth: number): this {
    return cacheString(encodedString, depth) ? this.copy(encodedString, depth) : this.encode(encodedString.text, depth);
  }

  private encode(text: string, depth: number): this {
    const escapedText = escapeText(text, depth);
    this.reserve(escapedText.length * 3);
    this.length += this.bytes.write(escapedText, this.length);
    return this;
  }

  private reserve(byteCount: number): void {
    if (this.length + byteCount > this.capacity) this.grow(this.length + byteCount);
  }

  private grow(minCapacity: number): void {
    const bytes = Buffer.allocUnsafeSlow(minCapacity * 2);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
    this.capacity = bytes.length;
  }
}
