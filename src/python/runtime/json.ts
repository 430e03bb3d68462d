// `json.loads`. JSON.parse would lose the distinction between 1 and 1.0, large integers, and the order of integer-like
// keys.

import { PyDict } from "./collections.ts";
import { createPyError, LimitExceeded, type PyException, VALUE_ERROR } from "./exceptions.ts";
import { getKeyTrieRoot, type KeyTrieNode } from "./json-keys.ts";
import { createDigitLimitError, MAX_INT_DIGITS } from "./repr.ts";
import { countCodePoints, PyFloat, toInt } from "./scalars.ts";
import { Table } from "./table.ts";
import { createBuiltInType, DICT } from "./types.ts";
import type { Value } from "./values.ts";

export const JSON_DECODE_ERROR = createBuiltInType("JSONDecodeError", "json.decoder", VALUE_ERROR);
/** `json.loads` raises RecursionError beyond this nesting depth. */
const MAX_JSON_DEPTH = 1497;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const CLOSE_BRACKET = 0x5d;
const CLOSE_BRACE = 0x7d;
const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const LITERALS: readonly [string, Value][] = [
  ["true", true],
  ["false", false],
  ["null", null],
  ["NaN", new PyFloat(Number.NaN)],
  ["Infinity", new PyFloat(Number.POSITIVE_INFINITY)],
  ["-Infinity", new PyFloat(Number.NEGATIVE_INFINITY)],
];

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

class JsonParser {
  private offset = 0;
  private readonly trieRoot = getKeyTrieRoot();

  constructor(private readonly text: string) {}

  parse(): Value {
    if (this.getCharCode(0) === 0xfeff)
      throw this.createDecodeError("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0);
    const value = this.parseValue(0, this.trieRoot);
    if (this.peekNonWhitespace() !== -1) throw this.createDecodeError("Extra data");
    return value;
  }

  /** Returns -1 past the end of the text, where calling charCodeAt would deoptimise the function. */
  private getCharCode(offset: number): number {
    return offset < this.text.length ? this.text.charCodeAt(offset) : -1;
  }

  /** Skips whitespace, and returns the next character code, or -1 at the end of the text. */
  private peekNonWhitespace(): number {
    const { text } = this;
    for (let offset = this.offset; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code > 0x20 || (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09)) {
        this.offset = offset;
        return code;
      }
    }
    this.offset = text.length;
    return -1;
  }

  /** `parentNode` is the trie node of the key that contains this value. */
  private parseValue(depth: number, parentNode: KeyTrieNode): Value {
    const code = this.peekNonWhitespace();
    if (code === QUOTE) return this.parseString();
    if (isDigit(code) || (code === MINUS && isDigit(this.getCharCode(this.offset + 1)))) return this.parseNumber();
    if (code === 0x7b || code === 0x5b) {
      if (depth === MAX_JSON_DEPTH)
        throw new LimitExceeded(`the JSON is nested more than ${MAX_JSON_DEPTH} levels deep`);
      this.offset++;
      return code === 0x7b ? this.parseDict(depth + 1, parentNode) : this.parseList(depth + 1, parentNode);
    }
    for (const [literal, value] of LITERALS) {
      if (literal.charCodeAt(0) !== code || !this.text.startsWith(literal, this.offset)) continue;
      this.offset += literal.length;
      return value;
    }
    throw this.createDecodeError("Expecting value");
  }

  /** Consumes a comma and returns true, or consumes the closing bracket and returns false. */
  private consumeSeparator(closingBracket: number): boolean {
    const code = this.peekNonWhitespace();
    if (code !== COMMA && code !== closingBracket) throw this.createDecodeError("Expecting ',' delimiter");
    this.offset++;
    return code === COMMA;
  }

  private parseList(depth: number, parentNode: KeyTrieNode): Value[] {
    const list: Value[] = [];
    if (this.peekNonWhitespace() === CLOSE_BRACKET) this.offset++;
    else {
      do list.push(this.parseValue(depth, parentNode));
      while (this.consumeSeparator(CLOSE_BRACKET));
    }
    return list;
  }

  private parseDict(depth: number, parentNode: KeyTrieNode): PyDict {
    let trieNode = this.trieRoot;
    // Preallocated, because the first push would allocate capacity for 17 elements.
    const cells: Value[] = new Array(parentNode.predictedNestedSize);
    let dict: PyDict | null = null;
    if (this.peekNonWhitespace() === CLOSE_BRACE) this.offset++;
    else {
      do {
        if (this.peekNonWhitespace() !== QUOTE)
          throw this.createDecodeError("Expecting property name enclosed in double quotes");
        const quoteOffset = this.offset;
        let childNode: KeyTrieNode | null =
          trieNode === this.trieRoot ? parentNode.predictedNestedNode : trieNode.predictedChild;
        const isPredicted = dict === null && childNode !== null && this.skipKey(childNode.key);
        const key = isPredicted ? (childNode as KeyTrieNode).key : this.parseString();
        if (!isPredicted)
          childNode =
            dict === null && this.offset - quoteOffset === key.length + 2 ? trieNode.getOrCreateChild(key) : null;
        if (this.peekNonWhitespace() !== 0x3a) throw this.createDecodeError("Expecting ':' delimiter");
        this.offset++;
        if (trieNode === this.trieRoot && dict === null) parentNode.predictedNestedNode = childNode;
        const value = this.parseValue(depth, childNode ?? trieNode);
        if (childNode !== null) {
          cells[trieNode.keys.length] = value;
          trieNode = childNode;
        } else {
          dict ??= PyDict.createView(Table.fromLayout(trieNode.keys, cells));
          dict.set(key, value);
        }
      } while (this.consumeSeparator(CLOSE_BRACE));
    }
    parentNode.predictedNestedSize = trieNode.keys.length;
    return dict ?? new PyDict(DICT, Table.fromLayout(trieNode.keys, cells));
  }

  /** Consumes the string at the current offset if it equals `key`. */
  private skipKey(key: string): boolean {
    const { text } = this;
    const start = this.offset + 1;
    if (this.getCharCode(start + key.length) !== QUOTE) return false;
    for (let index = 0; index < key.length; index++) {
      if (text.charCodeAt(start + index) !== key.charCodeAt(index)) return false;
    }
    this.offset = start + key.length + 1;
    return true;
  }

  private parseString(): string {
    const { text } = this;
    const quoteOffset = this.offset;
    let decoded = "";
    for (let start = quoteOffset + 1, offset = start; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code === QUOTE) {
        this.offset = offset + 1;
        return decoded + text.slice(start, offset);
      }
      if (code < 0x20) throw this.createDecodeError("Invalid control character at", offset);
      if (code !== BACKSLASH || offset + 1 === text.length) continue;
      decoded += text.slice(start, offset) + this.parseEscape(offset);
      offset += text[offset + 1] === "u" ? 5 : 1;
      start = offset + 1;
    }
    throw this.createDecodeError("Unterminated string starting at", quoteOffset);
  }

  private parseEscape(offset: number): string {
    const letter = this.text[offset + 1];
    if (letter !== "u") {
      if (!Object.hasOwn(ESCAPES, letter)) throw this.createDecodeError("Invalid \\escape", offset);
      return ESCAPES[letter];
    }
    const digits = this.text.slice(offset + 2, offset + 6);
    if (offset + 6 >= this.text.length || !/^[\da-f]{4}$/i.test(digits))
      throw this.createDecodeError("Invalid \\uXXXX escape", offset + 1);
    return String.fromCharCode(Number.parseInt(digits, 16));
  }

  private skipDigits(startOffset: number): number {
    let offset = startOffset;
    while (isDigit(this.getCharCode(offset))) offset++;
    return offset;
  }

  private parseNumber(): Value {
    const start = this.offset;
    const digitsStart = this.getCharCode(start) === MINUS ? start + 1 : start;
    const integerEnd = this.getCharCode(digitsStart) === ZERO ? digitsStart + 1 : this.skipDigits(digitsStart);
    const fractionEnd =
      this.getCharCode(integerEnd) === 0x2e && isDigit(this.getCharCode(integerEnd + 1))
        ? this.skipDigits(integerEnd + 1)
        : integerEnd;
    let end = fractionEnd;
    if ((this.getCharCode(end) | 0x20) === 0x65) {
      const sign = this.getCharCode(end + 1);
      const exponentStart = sign === MINUS || sign === 0x2b ? end + 2 : end + 1;
      if (isDigit(this.getCharCode(exponentStart))) end = this.skipDigits(exponentStart);
    }
    this.offset = end;
    const digitCount = end - digitsStart;
    if (end === fractionEnd && digitCount <= 15) {
      let magnitude = 0;
      for (let offset = digitsStart; offset < end; offset++)
        if (offset !== integerEnd) magnitude = magnitude * 10 + (this.text.charCodeAt(offset) - ZERO);
      // Subtracting from zero never gives -0.
      if (end === integerEnd) return digitsStart === start ? magnitude : 0 - magnitude;
      // Both numbers are exact, so their quotient is rounded correctly.
      return new PyFloat((digitsStart === start ? magnitude : -magnitude) / POWERS_OF_TEN[end - integerEnd - 1]);
    }
    const text = this.text.slice(start, end);
    if (end !== integerEnd) return new PyFloat(Number(text));
    if (digitCount <= MAX_INT_DIGITS) return toInt(BigInt(text));
    throw createDigitLimitError(digitCount);
  }

  private createDecodeError(message: string, offset: number = this.offset): PyException {
    const precedingText = this.text.slice(0, offset);
    const lines = precedingText.split("\n");
    const column = countCodePoints(lines[lines.length - 1]) + 1;
    return createPyError(
      JSON_DECODE_ERROR,
      `${message}: line ${lines.length} column ${column} (char ${countCodePoints(precedingText)})`,
    );
  }
}

export function parseJson(text: string): Value {
  return new JsonParser(text).parse();
}
