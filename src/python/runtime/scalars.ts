import { createIntTooLargeError, MAX_INT_BITS } from "./limits.ts";
import { BYTES, FLOAT, type PyType } from "./types.ts";
import { type Int, PyObject } from "./values.ts";

export class PyFloat extends PyObject {
  constructor(readonly value: number) {
    super();
  }

  get type(): PyType {
    return FLOAT;
  }
}

export class PyBytes extends PyObject {
  /** One character for each byte, as Latin-1. */
  constructor(readonly text: string) {
    super();
  }

  static fromBuffer(buffer: Buffer): PyBytes {
    return new PyBytes(buffer.toString("latin1"));
  }

  get type(): PyType {
    return BYTES;
  }
}

const MAX_SAFE_BIGINT = BigInt(Number.MAX_SAFE_INTEGER);
const INT_OVERFLOW_THRESHOLD = 1n << BigInt(MAX_INT_BITS);

/** Converts `value` to the canonical Int representation: a number if it is a safe integer, and otherwise a bigint. */
export function toInt(value: bigint): Int {
  if (value >= -MAX_SAFE_BIGINT && value <= MAX_SAFE_BIGINT) return Number(value);
  if (value >= INT_OVERFLOW_THRESHOLD || -value >= INT_OVERFLOW_THRESHOLD) throw createIntTooLargeError();
  return value;
}

/** Parses 1 to 15 ASCII digits. Returns -1 for any other text. */
export function parseShortInteger(text: string): number {
  if (text.length === 0 || text.length > 15) return -1;
  let value = 0;
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 0x30;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

const SURROGATE_PATTERN = /[\ud800-\udfff]/;
const NON_ASCII_PATTERN = /[\u0080-\uffff]/;

/** Whether the UTF-16 indexes of `text` equal its code point indexes. If not, index `[...text]` instead. */
export function hasNoSurrogates(text: string): boolean {
  return !SURROGATE_PATTERN.test(text);
}

/** Returns Python's `len(text)`, which counts code points. */
export function countCodePoints(text: string): number {
  return hasNoSurrogates(text) ? text.length : [...text].length;
}

/** Returns the first `maxLength` code points of `text`, or all of `text` if `maxLength` is null. */
export function truncateCodePoints(text: string, maxLength: number | null): string {
  if (maxLength === null || text.length <= maxLength) return text;
  return hasNoSurrogates(text) ? text.slice(0, maxLength) : [...text].slice(0, maxLength).join("");
}

export function isAscii(text: string): boolean {
  return !NON_ASCII_PATTERN.test(text);
}

/** Encodes `text` as UTF-8, with one Latin-1 character per byte. */
export function toUtf8(text: string): string {
  return isAscii(text) ? text : Buffer.from(text).toString("latin1");
}
