import { type Module, parse } from "py-ast";
import { Unsupported } from "../runtime/exceptions.ts";
import type { Expression, Statement } from "./ast.ts";
import { INVALID_SYNTAX, SourceReader } from "./reader.ts";
import { readModule } from "./statements.ts";

const MAX_SOURCE_LENGTH = 200_000;

const MAX_REPAIR_COUNT = 50;
/** Each repair parses the entire source again, so the total number of reparsed characters is limited. */
const MAX_REPARSED_CHARACTERS = 600_000;
/** Matches NUL, or a line with only a backslash, after which the parser computes the wrong indentation. */
const UNPARSABLE_PATTERN = /\0|\\(?<=^[ \t]*\\)\n/m;
/** Matches the header of a match statement or a case clause, up to its colon or guard. */
const MATCH_HEADER_PATTERN = /^(\s*(?:match|case) )((?:"[^"]*"|'[^']*'|\{[^}]*\}|\[[^\]]*\]|[^:#"'{[])+?)(?= if |:)/;

/**
 * The parser accepts `match a, b:` and `case a, b:` only with parentheses. Returns undefined if `line` has neither
 * form.
 */
function parenthesizeMatchHeader(text: string, line: number): string | undefined {
  const lines = text.split("\n");
  const [header, keyword, items] = MATCH_HEADER_PATTERN.exec(lines[line - 1]?.slice(0, 500) ?? "") ?? [];
  if (header === undefined || !items.includes(",")) return undefined;
  // In a match subject, `if` does not begin a guard.
  if (keyword.endsWith("match ") && lines[line - 1][header.length] !== ":") return undefined;
  return lines.with(line - 1, `${keyword}(${items})${lines[line - 1].slice(header.length)}`).join("\n");
}

/** Returns the parser's tree, or the number of the line that has a syntax error. */
function tryParse(text: string): Module | number {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof RangeError) throw new Unsupported("nesting that overflows the parser's stack", 1);
    return Number(/ at line (\d+)/.exec((error as Error).message)?.[1] ?? 1);
  }
}

function parseWithRepairs(source: string): Statement[] {
  let text = source;
  for (let repairCount = 1; ; repairCount++) {
    const tree = tryParse(text);
    if (typeof tree !== "number") return readModule(new SourceReader(text), tree.body);
    const mayRepair = repairCount <= MAX_REPAIR_COUNT && repairCount * source.length <= MAX_REPARSED_CHARACTERS;
    const repairedText = mayRepair ? parenthesizeMatchHeader(text, tree) : undefined;
    if (repairedText === undefined) throw new Unsupported(INVALID_SYNTAX, tree);
    text = repairedText;
  }
}

/** Throws Unsupported if `source` is invalid Python, or is outside the subset. */
export function parseModule(source: string): Statement[] {
  if (source.length > MAX_SOURCE_LENGTH)
    throw new Unsupported(`a source of more than ${MAX_SOURCE_LENGTH} characters`, 1);
  const text = `${source.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")}\n`;
  const invalidOffset = text.search(UNPARSABLE_PATTERN);
  if (invalidOffset !== -1) throw new Unsupported(INVALID_SYNTAX, text.slice(0, invalidOffset).split("\n").length);
  return parseWithRepairs(text);
}

export function parseExpression(source: string): Expression {
  const statements = parseModule(`(${source}\n)`);
  const [firstStatement] = statements;
  if (statements.length !== 1 || firstStatement.kind !== "expression") throw new Unsupported(INVALID_SYNTAX, 1);
  return firstStatement.value;
}
