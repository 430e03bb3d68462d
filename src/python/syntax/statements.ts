// Blocks and compound statements.
import type { ExceptHandler, StmtNode } from "py-ast";
import {
  type ClassNode,
  createEmptyBlock,
  type ExceptClause,
  type Statement,
  type Try,
  type TypeParameter,
  type UnlocatedStatement,
} from "./ast.ts";
import { readExpression, readExpressions, readKeywords, readOptionalExpression, readTarget } from "./expressions.ts";
import { readFunction } from "./functions.ts";
import { readPattern } from "./patterns.ts";
import type { Node, SourceReader } from "./reader.ts";
import { readSimpleStatement } from "./simple-statements.ts";

const MAIN_GUARD_PATTERN = /^(?:__name__\s*==\s*(["'])__main__\1|(["'])__main__\2\s*==\s*__name__)$/;
const CONTEXT_MANAGER_PATTERN = /^(?:\w+\.)?(?:suppress|localcontext|catch_warnings)\(/;
const TYPE_CHECKING_PATTERN = /^(?:\w+\.)?TYPE_CHECKING$/;

/** Flattens an `elif` chain. A body that never runs is not converted, so it may contain unsupported constructs. */
function readIf(reader: SourceReader, ifNode: Node<"If">): UnlocatedStatement {
  const branches: (UnlocatedStatement & { kind: "if" })["branches"] = [];
  let remainingNodes: readonly StmtNode[] = [ifNode];
  while (remainingNodes.length === 1 && remainingNodes[0].nodeType === "If") {
    const { test, body, orelse }: Node<"If"> = remainingNodes[0];
    const text = reader.getSourceText(test);
    remainingNodes = orelse;
    if (MAIN_GUARD_PATTERN.test(text)) continue;
    branches.push({
      test: readExpression(reader, test),
      body: TYPE_CHECKING_PATTERN.test(text) ? [{ kind: "unread", line: test.lineno }] : readStatements(reader, body),
    });
  }
  return { kind: "if", branches, elseBody: readStatements(reader, remainingNodes) };
}

function readHandler(reader: SourceReader, node: ExceptHandler): ExceptClause {
  const target = node.name ? reader.bindName(node.name, node) : null;
  if (target) reader.block.deletedNames.add(target.name);
  // Only later Python versions accept several exception types without parentheses.
  if (node.type?.nodeType === "Tuple" && !reader.getSourceText(node.type).startsWith("("))
    throw reader.createSyntaxError(node);
  return { type: readOptionalExpression(reader, node.type), target, body: readStatements(reader, node.body) };
}

function readTry(reader: SourceReader, node: Node<"Try">): Try {
  const { handlers, orelse, finalbody } = node;
  const hasMisplacedBareExcept = handlers.slice(0, -1).some(({ type }) => !type);
  if (hasMisplacedBareExcept || (handlers.length === 0 && (orelse.length > 0 || finalbody.length === 0)))
    throw reader.createSyntaxError(node);
  const body = readStatements(reader, node.body);
  const elseBody = readStatements(reader, orelse);
  const finallyBody = readStatements(reader, finalbody);
  // An import either succeeds or is rejected at compile time, so its except clauses never run.
  if (body.every(({ kind }) => kind === "import"))
    return { kind: "try", body: [...body, ...elseBody], handlers: [], elseBody: [], finallyBody };
  return {
    kind: "try",
    body,
    handlers: handlers.map((handler) => readHandler(reader, handler)),
    elseBody,
    finallyBody,
  };
}

function readWith(reader: SourceReader, node: Node<"With">): UnlocatedStatement {
  if (node.items.length !== 1) throw reader.createUnsupportedError("a with statement of several items", node);
  const [{ context_expr: manager, optional_vars: target }] = node.items;
  if (!CONTEXT_MANAGER_PATTERN.test(reader.getSourceText(manager)))
    throw reader.createUnsupportedError("a with statement", node);
  return {
    kind: "with",
    manager: readExpression(reader, manager),
    target: target ? readTarget(reader, target) : null,
    body: readStatements(reader, node.body),
  };
}

function readMatch(reader: SourceReader, node: Node<"Match">): UnlocatedStatement {
  const subject = readExpression(reader, node.subject);
  const cases = node.cases.map(({ pattern, guard, body }) => ({
    pattern: readPattern(reader, pattern),
    guard: readOptionalExpression(reader, guard),
    body: readStatements(reader, body),
  }));
  return { kind: "match", subject, cases };
}

function readTypeParameter(reader: SourceReader, node: Node<"TypeVar" | "ParamSpec" | "TypeVarTuple">): TypeParameter {
  if (node.nodeType !== "TypeVar") throw reader.createUnsupportedError("a starred type parameter", node);
  if (node.default_value) throw reader.createSyntaxError(node);
  return { name: reader.mangleIdentifier(node.name, node), bound: readOptionalExpression(reader, node.bound) };
}

function readClass(reader: SourceReader, node: Node<"ClassDef">, name: string): ClassNode {
  const [args, keywords] = [readExpressions(reader, node.bases), readKeywords(reader, node.keywords, node)];
  const [block, outerClassName] = [createEmptyBlock(), reader.className];
  reader.className = name;
  const body = reader.readInBlock(block, () => readStatements(reader, node.body));
  reader.className = outerClassName;
  return { kind: "class", name, args, keywords, body, block };
}

function readDefinition(reader: SourceReader, node: Node<"FunctionDef" | "ClassDef">): UnlocatedStatement {
  const decorators = readExpressions(reader, node.decorator_list);
  const name = reader.normalizeIdentifier(node.name, node);
  const typeParameters = node.type_params.map((parameter) => readTypeParameter(reader, parameter));
  if (typeParameters.length > 1 && new Set(typeParameters.map(({ name }) => name)).size < typeParameters.length)
    throw reader.createSyntaxError(node);
  const value =
    node.nodeType === "ClassDef"
      ? readClass(reader, node, name)
      : readFunction(reader, node, name, () => readStatements(reader, node.body));
  return { kind: "definition", target: reader.bindName(node.name, node), decorators, typeParameters, value };
}

function readStatement(reader: SourceReader, node: StmtNode): UnlocatedStatement {
  if ("body" in node && node.body.length === 0) throw reader.createSyntaxError(node);
  switch (node.nodeType) {
    case "FunctionDef":
    case "ClassDef":
      return readDefinition(reader, node);
    case "If":
      return readIf(reader, node);
    case "For": {
      const [target, iterable] = [readTarget(reader, node.target), readExpression(reader, node.iter)];
      const body = readStatements(reader, node.body);
      return { kind: "for", target, iterable, body, elseBody: readStatements(reader, node.orelse) };
    }
    case "While": {
      const [test, body] = [readExpression(reader, node.test), readStatements(reader, node.body)];
      return { kind: "while", test, body, elseBody: readStatements(reader, node.orelse) };
    }
    case "Try":
      return readTry(reader, node);
    case "TryStar":
      throw reader.createUnsupportedError("except*", node);
    case "With":
      return readWith(reader, node);
    case "Match":
      return readMatch(reader, node);
    default:
      return readSimpleStatement(reader, node);
  }
}

/** The parser treats a tab as eight spaces, and Python rejects indentation whose meaning depends on the tab width. */
function resolveIndentation(reader: SourceReader, nodes: readonly StmtNode[], outerIndentation: string): string {
  const lineStartNodes = nodes.filter((node, index) => index === 0 || nodes[index - 1].end_lineno !== node.lineno);
  const [blockIndentation = outerIndentation] = lineStartNodes.map(
    (node) => /^[ \t]*/.exec(reader.getLinePrefix(node))?.[0] as string,
  );
  const misindentedNode = lineStartNodes.find(
    (node) =>
      /^[ \t]*$/.test(reader.getLinePrefix(node)) &&
      (reader.getLinePrefix(node) !== blockIndentation || !blockIndentation.startsWith(outerIndentation)),
  );
  if (misindentedNode) throw reader.createUnsupportedError("indentation that mixes tabs and spaces", misindentedNode);
  return blockIndentation.startsWith(outerIndentation) ? blockIndentation : outerIndentation;
}

function readStatements(reader: SourceReader, nodes: readonly StmtNode[]): Statement[] {
  const outerIndentation = reader.indentation;
  if (outerIndentation !== null) reader.indentation = resolveIndentation(reader, nodes, outerIndentation);
  const statements = nodes.map((node) => Object.assign(reader.readNested(node, readStatement), { line: node.lineno }));
  reader.indentation = outerIndentation;
  return statements;
}

/** Only a docstring may come before the imports from `__future__`. */
export function readModule(reader: SourceReader, nodes: readonly StmtNode[]): Statement[] {
  const statements = readStatements(reader, nodes);
  let hasOtherStatement = false;
  for (const [index, statement] of statements.entries()) {
    const isFutureImport = statement.kind === "import" && statement.fromModule === "__future__";
    if (isFutureImport && hasOtherStatement) throw reader.createSyntaxError(nodes[index]);
    hasOtherStatement ||=
      !isFutureImport && !(index === 0 && statement.kind === "expression" && statement.value.kind === "constant");
  }
  return statements;
}
