// Numbers, strings, bytes and f-strings. The parser does not distinguish 1 from 1.0, and accepts invalid literals, so
// the source text of each literal is also checked.
import { type ExprNode, type Located, PyComplex } from "py-ast";
import { PyBytes, PyFloat, toInt } from "../runtime/scalars.ts";
import { ELLIPSIS } from "../runtime/singletons.ts";
import type { Value } from "../runtime/values.ts";
import type { FStringPart } from "./ast.ts";
import { readExpression } from "./expressions.ts";
import type { Node, SourceReader } from "./reader.ts";

const MAX_NUMBER_LENGTH = 4300;
const INTEGER_PATTERN = /^(?:0+|[1-9]\d*|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i;
const FLOAT_PATTERN = /^(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?$/i;
/**
 * Matches one of several adjacent literals, or a comment between them. An unterminated literal also matches, to avoid
 * rescanning.
 */
const STRING_TOKEN_PATTERN = /#[^\n]*|([a-z]{0,2})("""|'''|"|')((?:\\.|(?!\2)[^\\])*)(?:\2|$)/gis;
/**
 * Excludes text that contains a quote, which may span an ordinary string literal, where braces have no special meaning.
 */
const UNMATCHED_BRACE_PATTERN = /^[^"'}]*\}[^"']*$/;
const ESCAPE_PATTERN = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|([4-7][0-7]{2})|(.))/gs;

function readNumber(reader: SourceReader, node: Node<"Constant">): Value {
  const sourceText = reader.getSourceText(node);
  if (sourceText.length > MAX_NUMBER_LENGTH)
    throw reader.createUnsupportedError(`a number of more than ${MAX_NUMBER_LENGTH} characters`, node);
  const text = sourceText.replaceAll("_", "");
  if (text !== sourceText && (/^0x/i.test(text) ? /_(?![\da-f])/i : /_(?!\d)|[-+.e]_/i).test(sourceText))
    throw reader.createSyntaxError(node);
  if (INTEGER_PATTERN.test(text)) return text.length < 12 ? Number(text) : toInt(BigInt(text));
  if (!FLOAT_PATTERN.test(text)) throw reader.createSyntaxError(node);
  return new PyFloat(Number(text));
}

/** Rejects invalid escapes, and concatenation of bytes with str. Returns whether the literal is bytes. */
export function validateStringLiteral(reader: SourceReader, node: Located): boolean {
  const sourceText = reader.getSourceText(node);
  if (!/\\|b["']|br["']/i.test(sourceText)) return false;
  const bytesFlags = new Set<boolean>();
  for (const [, prefix, , body] of sourceText.matchAll(STRING_TOKEN_PATTERN)) {
    if (prefix === undefined) continue;
    const isBytes = /b/i.test(prefix);
    if (bytesFlags.add(isBytes).size > 1 || (isBytes && /[\x80-\xff]/.test(body))) throw reader.createSyntaxError(node);
    for (const [, largeOctal, escapeLetter] of /r/i.test(prefix) ? [] : body.matchAll(ESCAPE_PATTERN)) {
      if (largeOctal !== undefined && !isBytes)
        throw reader.createUnsupportedError("an octal escape above \\377", node);
      if (escapeLetter === "N" && !isBytes) throw reader.createUnsupportedError("a \\N{...} escape", node);
      if (escapeLetter !== undefined && (isBytes ? "x" : "xuU").includes(escapeLetter))
        throw reader.createSyntaxError(node);
    }
  }
  return bytesFlags.has(true);
}

export function readConstant(reader: SourceReader, node: Node<"Constant">): Value {
  const { value } = node;
  if (value instanceof PyComplex) throw reader.createUnsupportedError("a complex number", node);
  if (typeof value === "number" || typeof value === "bigint") return readNumber(reader, node);
  if (typeof value !== "string") return value;
  if (value === "..." && reader.getSourceText(node) === value) return ELLIPSIS;
  return validateStringLiteral(reader, node) ? PyBytes.fromBuffer(Buffer.from(value, "latin1")) : value;
}

export function readFStringParts(reader: SourceReader, node: ExprNode | undefined): FStringPart[] {
  return (node?.nodeType === "JoinedStr" ? node.values : []).map((part) => {
    if (part.nodeType === "Constant") {
      if (part.value.includes("}") && UNMATCHED_BRACE_PATTERN.test(reader.getSourceText(part).replaceAll("}}", "")))
        throw reader.createSyntaxError(part);
      return part.value as string;
    }
    if (part.nodeType !== "FormattedValue") throw reader.createSyntaxError(part);
    return {
      value: readExpression(reader, part.value),
      conversion: part.conversion === -1 ? null : String.fromCharCode(part.conversion),
      spec: readFStringParts(reader, part.format_spec),
    };
  });
}
