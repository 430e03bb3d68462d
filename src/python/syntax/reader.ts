import type { ASTNodeUnion, Located } from "py-ast";
import { Unsupported } from "../runtime/exceptions.ts";
import { isAscii, toUtf8 } from "../runtime/scalars.ts";
import { type Block, createEmptyBlock, type Name } from "./ast.ts";

/** The parser's node with the given `nodeType`. The parser's tree has the shape of CPython's `ast`. */
export type Node<Type extends string> = Extract<ASTNodeUnion, { nodeType: Type }>;

export const INVALID_SYNTAX = "invalid or unusual syntax";
const MAX_NESTING_DEPTH = 200;
const IDENTIFIER_PATTERN = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

/** The source text, and the current state of the conversion of the parser's tree. */
export class SourceReader {
  block: Block = createEmptyBlock();
  /** The name of the innermost class, which is used to mangle private names. */
  className = "";
  /**
   * The indentation of the statements being read. Null if the source has no tabs, so that indentation is unambiguous.
   */
  indentation: string | null;
  private depth = 0;
  private readonly isAscii: boolean;
  /** The source as UTF-8, one character per byte, because the parser's columns are byte offsets. */
  private readonly bytes: string;
  private readonly lineStarts = [0];

  constructor(source: string) {
    this.isAscii = isAscii(source);
    const bytes = toUtf8(source);
    for (let offset = bytes.indexOf("\n"); offset !== -1; offset = bytes.indexOf("\n", offset + 1))
      this.lineStarts.push(offset + 1);
    this.bytes = bytes;
    this.indentation = source.includes("\t") ? "" : null;
  }

  /** Returns the source text of a node, one character per UTF-8 byte. */
  getSourceText({ lineno, col_offset, end_lineno = lineno, end_col_offset = col_offset }: Located): string {
    return this.bytes.slice(this.lineStarts[lineno - 1] + col_offset, this.lineStarts[end_lineno - 1] + end_col_offset);
  }

  /** Returns the text that precedes a node on its line. */
  getLinePrefix({ lineno, col_offset }: Located): string {
    return this.bytes.slice(this.lineStarts[lineno - 1], this.lineStarts[lineno - 1] + col_offset);
  }

  /** Returns the last non-space character before a node. */
  getPrecedingCharacter({ lineno, col_offset }: Located): string | undefined {
    let offset = this.lineStarts[lineno - 1] + col_offset - 1;
    while (this.bytes[offset] === " ") offset--;
    return this.bytes[offset];
  }

  createUnsupportedError(construct: string, node: Located): Unsupported {
    return new Unsupported(construct, node.lineno);
  }

  /** Creates the error for syntax that the parser accepts and Python rejects. */
  createSyntaxError(node: Located): Unsupported {
    return this.createUnsupportedError(INVALID_SYNTAX, node);
  }

  /** Calls `read` on `node`, one nesting level deeper. */
  readNested<InputNode extends Located, Result>(
    node: InputNode,
    read: (reader: SourceReader, node: InputNode) => Result,
  ): Result {
    if (++this.depth > MAX_NESTING_DEPTH)
      throw this.createUnsupportedError(`code nested more than ${MAX_NESTING_DEPTH} levels deep`, node);
    const result = read(this, node);
    this.depth--;
    return result;
  }

  normalizeIdentifier(text: string, node: Located): string {
    if (this.isAscii) return text;
    if (!IDENTIFIER_PATTERN.test(text)) throw this.createSyntaxError(node);
    return text.normalize("NFKC");
  }

  /** Normalizes an identifier, and mangles a `__private` name as Python does within a class. */
  mangleIdentifier(text: string, node: Located): string {
    const name = this.normalizeIdentifier(text, node);
    if (!name.startsWith("__") || name.endsWith("__")) return name;
    const classPrefix = this.className.replace(/^_+/, "");
    return classPrefix === "" ? name : `_${classPrefix}${name}`;
  }

  readName(text: string, node: Located): Name {
    const name = this.mangleIdentifier(text, node);
    this.block.referencedNames.add(name);
    return { kind: "name", name, line: node.lineno };
  }

  /** Reads a name, and records that the current block binds it. */
  bindName(text: string, node: Located): Name {
    const name = this.readName(text, node);
    this.block.boundNames.add(name.name);
    return name;
  }

  readInBlock<T>(block: Block, read: () => T): T {
    const outerBlock = this.block;
    this.block = block;
    const result = read();
    this.block = outerBlock;
    return result;
  }
}
