// Reproduces the syntax errors of Pydantic's JSON parser, whose messages differ from those of Python's json module.
import { Unsupported } from "../../python/runtime/exceptions.ts";

const MAX_NESTING_DEPTH = 100;
const MAX_NUMBER_LENGTH = 4000;
const KEYWORDS = ["true", "false", "null", "NaN", "Infinity", "-Infinity"];

class JsonSyntaxError {
  constructor(readonly reason: string) {}
}

/** Error positions are byte offsets, so `text` has one character per UTF-8 byte. */
class JsonScanner {
  offset = 0;

  constructor(private readonly text: string) {}

  scanDocument(): void {
    this.skipPattern(/[ \t\n\r]*/y);
    this.scanValue(0);
    this.skipPattern(/[ \t\n\r]*/y);
    if (this.offset < this.text.length) throw new JsonSyntaxError("trailing characters");
  }

  private skipPattern(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    const isMatch = pattern.test(this.text);
    if (isMatch) this.offset = pattern.lastIndex;
    return isMatch;
  }

  /** Returns the current character. At the end of the input, throws an EOF error that names `construct`. */
  private getCurrentCharacter(construct: string): string {
    if (this.offset >= this.text.length) throw new JsonSyntaxError(`EOF while parsing ${construct}`);
    return this.text[this.offset];
  }

  private peekCharacter(construct: string): string {
    this.skipPattern(/[ \t\n\r]*/y);
    return this.getCurrentCharacter(construct);
  }

  private scanValue(depth: number): void {
    if (depth > MAX_NESTING_DEPTH) throw new Unsupported(`Json nested deeper than ${MAX_NESTING_DEPTH} levels`);
    const firstCharacter = this.peekCharacter("a value");
    const keyword = KEYWORDS.find((candidate) =>
      this.text.startsWith(candidate.slice(0, firstCharacter === "-" ? 2 : 1), this.offset),
    );
    if (keyword !== undefined) this.scanKeyword(keyword);
    else if (firstCharacter === '"') this.scanString();
    else if (firstCharacter === "[") this.scanMembers("]", "a list", () => this.scanValue(depth + 1));
    else if (firstCharacter === "{") this.scanMembers("}", "an object", () => this.scanEntry(depth + 1));
    else if (/[-\d]/.test(firstCharacter)) this.scanNumber();
    else throw new JsonSyntaxError("expected value");
  }

  private scanKeyword(keyword: string): void {
    for (const letter of keyword) {
      if (this.getCurrentCharacter("a value") !== letter) throw new JsonSyntaxError("expected ident");
      this.offset++;
    }
  }

  private scanMembers(closeBracket: string, construct: string, scanMember: () => void): void {
    this.offset++;
    while (this.peekCharacter(construct) !== closeBracket) {
      scanMember();
      if (this.peekCharacter(construct) === closeBracket) break;
      if (!this.skipPattern(/,/y)) throw new JsonSyntaxError(`expected \`,\` or \`${closeBracket}\``);
      if (this.peekCharacter("a value") === closeBracket) throw new JsonSyntaxError("trailing comma");
    }
    this.offset++;
  }

  private scanEntry(depth: number): void {
    if (this.text[this.offset] !== '"') throw new JsonSyntaxError("key must be a string");
    this.scanString();
    if (this.peekCharacter("an object") !== ":") throw new JsonSyntaxError("expected `:`");
    this.offset++;
    this.scanValue(depth);
  }

  private scanDigits(): void {
    this.getCurrentCharacter("a value");
    if (!this.skipPattern(/\d+/y)) throw new JsonSyntaxError("invalid number");
  }

  private scanNumber(): void {
    const startOffset = this.offset;
    this.skipPattern(/-/y);
    if (this.skipPattern(/0(?=\d)/y)) throw new JsonSyntaxError("invalid number");
    this.scanDigits();
    if (this.skipPattern(/\./y)) this.scanDigits();
    if (this.skipPattern(/e[+-]?/iy)) this.scanDigits();
    if (this.offset - startOffset > MAX_NUMBER_LENGTH)
      throw new Unsupported(`a Json number longer than ${MAX_NUMBER_LENGTH} characters`);
  }

  private scanString(): void {
    for (this.offset++; this.getCurrentCharacter("a string") !== '"';) {
      if (this.text[this.offset] < " ")
        throw new JsonSyntaxError("control character (\\u0000-\\u001F) found while parsing a string");
      if (this.text[this.offset++] === "\\") this.scanEscape();
    }
    this.offset++;
  }

  private scanEscape(): void {
    if (this.skipPattern(/["\\/bfnrt]/y) || this.skipPattern(/u(?![dD][89a-fA-F])[\da-fA-F]{4}/y)) return;
    if (this.skipPattern(/u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}/y)) return;
    if (this.getCurrentCharacter("a string") === "u") throw new Unsupported("a malformed \\u escape in Json");
    throw new JsonSyntaxError("invalid escape");
  }
}

/** Returns the syntax error message, or null if `text` is valid JSON. */
export function findJsonSyntaxError(text: string): string | null {
  if (!text.isWellFormed()) throw new Unsupported("a lone surrogate in Json");
  const bytes = Buffer.from(text).toString("latin1");
  const scanner = new JsonScanner(bytes);
  try {
    scanner.scanDocument();
    return null;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const lines = bytes.slice(0, scanner.offset + 1).split("\n");
    return `${error.reason} at line ${lines.length} column ${lines[lines.length - 1].length}`;
  }
}
