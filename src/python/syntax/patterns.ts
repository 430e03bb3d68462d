// The patterns of a match statement.
import type { Name, Pattern } from "./ast.ts";
import { readExpression, readExpressions } from "./expressions.ts";
import type { Node, SourceReader } from "./reader.ts";

const F_STRING_PREFIX_PATTERN = /^r?fr?["']/i;

type PatternNode = Node<"MatchOr">["patterns"][number];

export function readPattern(reader: SourceReader, node: PatternNode): Pattern {
  if (node.nodeType === "MatchStar") throw reader.createSyntaxError(node);
  return reader.readNested(node, convertPattern);
}

function convertPattern(reader: SourceReader, node: PatternNode): Pattern {
  const readPatterns = (patterns: readonly PatternNode[]): Pattern[] =>
    patterns.map((subpattern) => readPattern(reader, subpattern));
  const bindCapture = (name: string | undefined): Name | null =>
    name && name !== "_" ? reader.bindName(name, node) : null;
  switch (node.nodeType) {
    case "MatchValue":
      if (F_STRING_PREFIX_PATTERN.test(reader.getSourceText(node))) throw reader.createSyntaxError(node);
      return { kind: "value", value: readExpression(reader, node.value) };
    case "MatchSingleton":
      return { kind: "value", value: { kind: "constant", value: node.value } };
    case "MatchAs":
      return {
        kind: "capture",
        pattern: node.pattern ? readPattern(reader, node.pattern) : null,
        target: bindCapture(node.name),
      };
    case "MatchStar":
      return { kind: "capture", pattern: null, target: bindCapture(node.name) };
    case "MatchOr":
      return { kind: "alternatives", patterns: readPatterns(node.patterns) };
    case "MatchSequence": {
      const starIndexes = node.patterns.flatMap(({ nodeType }, index) => (nodeType === "MatchStar" ? [index] : []));
      if (starIndexes.length > 1) throw reader.createSyntaxError(node);
      return {
        kind: "sequence",
        patterns: node.patterns.map((subpattern) => reader.readNested(subpattern, convertPattern)),
        starIndex: starIndexes[0] ?? -1,
      };
    }
    case "MatchMapping":
      if (node.rest === "_" || node.keys.some(({ nodeType }) => nodeType === "Name"))
        throw reader.createSyntaxError(node);
      return {
        kind: "mapping",
        keys: readExpressions(reader, node.keys),
        patterns: readPatterns(node.patterns),
        rest: bindCapture(node.rest),
      };
    case "MatchClass":
      if (new Set(node.kwd_attrs).size < node.kwd_attrs.length) throw reader.createSyntaxError(node);
      if (node.patterns.length > 1)
        throw reader.createUnsupportedError("a class pattern with several positional patterns", node);
      return {
        kind: "instance",
        type: readExpression(reader, node.cls),
        positionalPattern: readPatterns(node.patterns)[0] ?? null,
        names: node.kwd_attrs.map((name) => reader.normalizeIdentifier(name, node)),
        patterns: readPatterns(node.kwd_patterns),
      };
  }
}
