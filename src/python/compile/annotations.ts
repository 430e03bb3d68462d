import { BUILT_INS } from "../builtins/index.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import type { Value } from "../runtime/values.ts";
import type { Expression, Name } from "../syntax/ast.ts";
import { parseExpression } from "../syntax/index.ts";
import { compileExpression } from "./expressions.ts";
import { type Evaluator, Frame } from "./frames.ts";
import { mayBeBuiltIn } from "./globals.ts";
import { Scope } from "./scopes.ts";
import type { ClassBody } from "./support/class-body.ts";
import { CompilationUnit } from "./unit.ts";

function isQuoted(node: Expression): boolean {
  return node.kind === "constant" && typeof node.value === "string";
}

/**
 * Compiles an annotation whose value is never read, such as a parameter's. Python still evaluates it, so this returns
 * evaluators for only the parts that commonly fail: a name that is not yet defined, and `"Quoted" | None`.
 */
export function compileHint(scope: Scope, node: Expression): Evaluator[] {
  if (scope.unit.postponesAnnotations) return [];
  scope.unit.weight++;
  const compileParts = (parts: readonly Expression[]): Evaluator[] => parts.flatMap((part) => compileHint(scope, part));
  switch (node.kind) {
    case "name":
      return BUILT_INS.has(node.name) || mayBeBuiltIn(node.name) ? [] : [scope.compileLoad(node, false)];
    case "attribute":
      return compileParts([node.object]);
    case "subscript":
      return compileParts([node.object, node.key]);
    case "tuple":
    case "list":
      return compileParts(node.items);
    case "call":
      return compileParts([node.callee, ...node.args, ...node.keywords.map(({ value }) => value)]);
    case "binary":
      return isQuoted(node.left) || isQuoted(node.right)
        ? [compileExpression(scope, node)]
        : compileParts([node.left, node.right]);
    default:
      return [];
  }
}

/** Records an annotation in a class body. */
export function compileClassAnnotation(scope: Scope, target: Name, annotation: Expression): Evaluator {
  const { postponesAnnotations, checks } = scope.unit;
  checks.recordMemberDefinition(target);
  const evaluateAnnotation = compileExpression(
    postponesAnnotations ? scope.createChild("postponed") : scope,
    annotation,
  );
  return (frame) => {
    const body = frame.classBody as ClassBody;
    if (postponesAnnotations) body.postponeAnnotation(target.name, target.line, () => evaluateAnnotation(frame));
    else body.setAnnotation(target.name, evaluateAnnotation(frame));
    return null;
  };
}

/** Evaluates a quoted annotation of a class. `definingUnit` is the compilation unit that defined the class. */
export function evaluateForwardReference(definingUnit: CompilationUnit, body: ClassBody, text: string): Value {
  if (/^[A-Za-z_]\w*$/.test(text) && !["None", "True", "False"].includes(text)) return body.resolveName(text);
  const unit = new CompilationUnit(definingUnit.globals, definingUnit.modules);
  const scope = new Scope(unit, "postponed", null);
  let evaluate: Evaluator;
  try {
    evaluate = compileExpression(scope, parseExpression(text));
    unit.checks.validateInModule(definingUnit.checks);
  } catch (error) {
    if (error instanceof Unsupported) error.line = body.line;
    throw error;
  }
  const frame = new Frame(null, 0);
  frame.classBody = body;
  return evaluate(frame);
}
