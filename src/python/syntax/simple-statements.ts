// The statements that have no body.
import type { StmtNode } from "py-ast";
import { type Expression, type Import, NONE, type UnlocatedStatement } from "./ast.ts";
import {
  BINARY_OPERATORS,
  collectTargetNames,
  readExpression,
  readOptionalExpression,
  readTarget,
} from "./expressions.ts";
import type { Node, SourceReader } from "./reader.ts";

function readImport(reader: SourceReader, node: Node<"Import" | "ImportFrom">): Import {
  const hasInvalidLineBreak = node.end_lineno !== node.lineno && !/[(\\]/.test(reader.getSourceText(node));
  if (node.is_lazy || hasInvalidLineBreak) throw reader.createSyntaxError(node);
  const fromModule = node.nodeType === "Import" ? null : ".".repeat(node.level ?? 0) + (node.module ?? "");
  const names = node.names.map(({ name, asname }) => ({
    name,
    target: name === "*" ? null : reader.bindName(asname ?? name.split(".", 1)[0], node),
    hasAlias: Boolean(asname),
  }));
  return { kind: "import", fromModule, names };
}

function declareNames(reader: SourceReader, node: Node<"Global" | "Nonlocal">): UnlocatedStatement {
  const { boundNames, referencedNames, globals, nonlocals } = reader.block;
  const declaredNames = node.nodeType === "Global" ? globals : nonlocals;
  for (const rawName of node.names) {
    const name = reader.mangleIdentifier(rawName, node);
    if (boundNames.has(name) || referencedNames.has(name)) throw reader.createSyntaxError(node);
    declaredNames.add(name);
    if (globals.has(name) && nonlocals.has(name)) throw reader.createSyntaxError(node);
  }
  return { kind: "pass" };
}

export function readSimpleStatement(reader: SourceReader, node: StmtNode): UnlocatedStatement {
  switch (node.nodeType) {
    case "Assign": {
      const value = readExpression(reader, node.value);
      return { kind: "assign", targets: node.targets.map((target) => readTarget(reader, target)), value };
    }
    case "AnnAssign": {
      // A parenthesised name is neither a field nor a local variable.
      if (/^(?:Tuple|List)$/.test(node.target.nodeType) || reader.getPrecedingCharacter(node.target) === "(")
        throw reader.createSyntaxError(node);
      const [value, target] = [readOptionalExpression(reader, node.value), readTarget(reader, node.target)];
      return { kind: "annotate", target, annotation: readExpression(reader, node.annotation), value };
    }
    case "AugAssign": {
      const [value, target] = [readExpression(reader, node.value), readTarget(reader, node.target)];
      return { kind: "update", target, operator: BINARY_OPERATORS[node.op.nodeType], value };
    }
    case "Expr":
      if (node.value.nodeType === "NamedExpr" && !reader.getSourceText(node).startsWith("("))
        throw reader.createSyntaxError(node);
      return { kind: "expression", value: readExpression(reader, node.value) };
    case "Return":
      return { kind: "return", value: readOptionalExpression(reader, node.value) ?? NONE };
    case "Pass":
      return { kind: "pass" };
    case "Break":
      return { kind: "break" };
    case "Continue":
      return { kind: "continue" };
    case "Delete": {
      const target: Expression = { kind: "tuple", items: node.targets.map((item) => readTarget(reader, item)) };
      collectTargetNames(target, reader.block.deletedNames);
      return { kind: "delete", target };
    }
    case "Raise":
      return {
        kind: "raise",
        exception: readOptionalExpression(reader, node.exc),
        cause: readOptionalExpression(reader, node.cause),
      };
    case "Assert":
      return {
        kind: "assert",
        test: readExpression(reader, node.test),
        message: readOptionalExpression(reader, node.msg),
      };
    case "Import":
    case "ImportFrom":
      return readImport(reader, node);
    case "Global":
    case "Nonlocal":
      return declareNames(reader, node);
    case "TypeAlias": {
      if (node.type_params.length > 0) throw reader.createUnsupportedError("a type statement with parameters", node);
      const value = readExpression(reader, node.value);
      return { kind: "alias", target: reader.bindName((node.name as Node<"Name">).id, node), value };
    }
    default:
      throw node.nodeType.startsWith("Async")
        ? reader.createUnsupportedError("async", node)
        : reader.createSyntaxError(node);
  }
}
