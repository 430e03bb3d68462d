import type { Comprehension as ComprehensionNode, ExprNode, Keyword as KeywordNode, Located } from "py-ast";
import type { BinaryOperator } from "../runtime/values.ts";
import {
  type Comparison,
  type Comprehension,
  type ComprehensionClause,
  type Expression,
  type Keyword,
  NONE,
} from "./ast.ts";
import { readFunction } from "./functions.ts";
import { readConstant, readFStringParts, validateStringLiteral } from "./literals.ts";
import type { Node, SourceReader } from "./reader.ts";

const MAX_KEYWORD_COUNT = 1000;
const MAX_CLAUSE_COUNT = 100;

export const BINARY_OPERATORS: Record<Node<"BinOp">["op"]["nodeType"], BinaryOperator> = {
  ...{ Add: "+", Sub: "-", Mult: "*", MatMult: "@", Div: "/", FloorDiv: "//", Mod: "%", Pow: "**" },
  ...{ LShift: "<<", RShift: ">>", BitOr: "|", BitXor: "^", BitAnd: "&" },
};
const COMPARISONS: Record<Node<"Compare">["ops"][number]["nodeType"], Comparison> = {
  ...{ Eq: "==", NotEq: "!=", Lt: "<", LtE: "<=", Gt: ">", GtE: ">=" },
  ...{ Is: "is", IsNot: "is not", In: "in", NotIn: "not in" },
};
const UNARY_OPERATORS = { UAdd: "+", USub: "-", Invert: "~" } as const;
const DISPLAY_KINDS = { List: "list", Tuple: "tuple", Set: "set" } as const;
const COMPREHENSION_FORMS = { ListComp: "list", SetComp: "set", DictComp: "dict", GeneratorExp: "generator" } as const;

export function readExpression(reader: SourceReader, node: ExprNode): Expression {
  return reader.readNested(node, convertExpression);
}

export function readOptionalExpression(reader: SourceReader, node: ExprNode | null | undefined): Expression | null {
  return node ? readExpression(reader, node) : null;
}

export function readExpressions(reader: SourceReader, nodes: readonly ExprNode[]): Expression[] {
  return nodes.map((node) => readExpression(reader, node));
}

export function collectTargetNames(target: Expression, names: Set<string>): void {
  if (target.kind === "name") names.add(target.name);
  else if (target.kind === "starred") collectTargetNames(target.value, names);
  else if (target.kind === "tuple" || target.kind === "list")
    for (const item of target.items) collectTargetNames(item, names);
}

/** Reads an assignment target, and adds the names that it binds to `names`. */
export function readTarget(
  reader: SourceReader,
  node: ExprNode,
  names: Set<string> = reader.block.boundNames,
): Expression {
  const target = readExpression(reader, node);
  collectTargetNames(target, names);
  return target;
}

function readComprehension(reader: SourceReader, node: Node<keyof typeof COMPREHENSION_FORMS>): Comprehension {
  if (node.generators.length > MAX_CLAUSE_COUNT)
    throw reader.createUnsupportedError(`a comprehension with more than ${MAX_CLAUSE_COUNT} clauses`, node);
  const variables = new Set<string>();
  const readClause = ({ target, iter, ifs, is_async }: ComprehensionNode): ComprehensionClause => {
    if (is_async) throw reader.createUnsupportedError("async", node);
    const iterable = readExpression(reader, iter);
    return { target: readTarget(reader, target, variables), iterable, conditions: readExpressions(reader, ifs) };
  };
  const clauses = node.generators.map(readClause);
  const element = readExpressions(reader, node.nodeType === "DictComp" ? [node.key, node.value] : [node.elt]);
  return { kind: "comprehension", form: COMPREHENSION_FORMS[node.nodeType], element, clauses, variables };
}

export function readKeywords(reader: SourceReader, nodes: readonly KeywordNode[], call: Located): Keyword[] {
  if (nodes.length > MAX_KEYWORD_COUNT)
    throw reader.createUnsupportedError(`a call with more than ${MAX_KEYWORD_COUNT} keyword arguments`, call);
  const keywords: Keyword[] = [];
  for (const { arg, value } of nodes) {
    const name = arg ? reader.normalizeIdentifier(arg, call) : null;
    if (name !== null && keywords.some((keyword) => keyword.name === name))
      throw reader.createUnsupportedError("a repeated keyword argument", value);
    keywords.push({ name, value: readExpression(reader, value) });
  }
  return keywords;
}

/**
 * Detects a generator expression without its own parentheses, which the parser starts at the call's parenthesis or at
 * its first token.
 */
function isUnparenthesizedGenerator(reader: SourceReader, node: ExprNode): boolean {
  if (node.nodeType !== "GeneratorExp") return false;
  const text = reader.getSourceText(node);
  return (
    !text.startsWith("(") || !text.endsWith(")") || !"(,\n\t".includes(reader.getPrecedingCharacter(node) as string)
  );
}

function convertExpression(reader: SourceReader, node: ExprNode): Expression {
  switch (node.nodeType) {
    case "Name":
      return reader.readName(node.id, node);
    case "Constant":
      return { kind: "constant", value: readConstant(reader, node) };
    case "JoinedStr":
      if (validateStringLiteral(reader, node)) throw reader.createSyntaxError(node);
      return { kind: "text", parts: readFStringParts(reader, node) };
    case "Attribute": {
      const [object, name] = [readExpression(reader, node.value), reader.mangleIdentifier(node.attr, node)];
      return { kind: "attribute", object, name, line: node.end_lineno ?? node.lineno };
    }
    case "Subscript":
      return { kind: "subscript", object: readExpression(reader, node.value), key: readExpression(reader, node.slice) };
    case "Slice":
      return {
        kind: "slice",
        bounds: [node.lower, node.upper, node.step].map((bound) => readOptionalExpression(reader, bound) ?? NONE),
      };
    case "Call": {
      if (
        node.args.length + node.keywords.length > 1 &&
        node.args.some((arg) => isUnparenthesizedGenerator(reader, arg))
      )
        throw reader.createSyntaxError(node);
      const [callee, args] = [readExpression(reader, node.func), readExpressions(reader, node.args)];
      return { kind: "call", callee, args, keywords: readKeywords(reader, node.keywords, node) };
    }
    case "BinOp": {
      const [left, right] = [readExpression(reader, node.left), readExpression(reader, node.right)];
      return { kind: "binary", operator: BINARY_OPERATORS[node.op.nodeType], left, right };
    }
    case "UnaryOp": {
      const [{ nodeType }, value] = [node.op, readExpression(reader, node.operand)];
      return nodeType === "Not"
        ? { kind: "not", value }
        : { kind: "unary", operator: UNARY_OPERATORS[nodeType], value };
    }
    case "BoolOp":
      return { kind: node.op.nodeType === "And" ? "and" : "or", operands: readExpressions(reader, node.values) };
    case "Compare": {
      const operators = node.ops.map(({ nodeType }) => COMPARISONS[nodeType]);
      return { kind: "comparison", operators, operands: readExpressions(reader, [node.left, ...node.comparators]) };
    }
    case "IfExp": {
      const [ifTrue, test, ifFalse] = readExpressions(reader, [node.body, node.test, node.orelse]);
      return { kind: "conditional", test, ifTrue, ifFalse };
    }
    case "List":
    case "Tuple":
    case "Set":
      return { kind: DISPLAY_KINDS[node.nodeType], items: readExpressions(reader, node.elts) };
    case "Dict": {
      const entries = node.keys.map((key, index) => ({
        key: readOptionalExpression(reader, key),
        value: readExpression(reader, node.values[index]),
      }));
      return { kind: "dict", entries };
    }
    case "ListComp":
    case "SetComp":
    case "DictComp":
    case "GeneratorExp":
      return readComprehension(reader, node);
    case "Starred":
      return { kind: "starred", value: readExpression(reader, node.value) };
    case "NamedExpr":
      if (node.target.nodeType !== "Name" || reader.getPrecedingCharacter(node) === "=")
        throw reader.createSyntaxError(node);
      return {
        kind: "walrus",
        target: reader.bindName(node.target.id, node),
        value: readExpression(reader, node.value),
      };
    case "Lambda":
      return readFunction(reader, node, "<lambda>", () => [
        { kind: "return", value: readExpression(reader, node.body), line: node.body.lineno },
      ]);
    case "Yield":
    case "YieldFrom":
      reader.block.hasYield = true;
      return {
        kind: node.nodeType === "Yield" ? "yield" : "yieldFrom",
        value: readOptionalExpression(reader, node.value) ?? NONE,
      };
    default:
      throw node.nodeType === "Await" ? reader.createUnsupportedError("await", node) : reader.createSyntaxError(node);
  }
}
