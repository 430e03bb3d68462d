import { executionState, type PyException, RaisedException, Unsupported } from "../runtime/exceptions.ts";
import { createNextFunction, type NextFunction } from "../runtime/iteration.ts";
import { NamedType } from "../runtime/type-forms.ts";
import type { Value } from "../runtime/values.ts";
import type { Expression, Statement } from "../syntax/ast.ts";
import { compileClassAnnotation, compileHint } from "./annotations.ts";
import { compileCondition } from "./conditions.ts";
import { compileIf, compileLoop, compileMatch, compileTry, compileWith } from "./control.ts";
import { compileDefinition } from "./definitions.ts";
import { compileConstant, compileExpression, compileItems } from "./expressions.ts";
import { BREAK, CONTINUE, type Evaluator, type Executor, Frame, YieldedValue } from "./frames.ts";
import { compileImport } from "./imports.ts";
import type { Scope } from "./scopes.ts";
import { createAssertionError, resolveRaisedException } from "./support/raising.ts";
import { compileAugmentedAssign, compileDeletion, compileTarget } from "./targets.ts";

export type StatementOfKind<Kind extends Statement["kind"]> = Statement & { kind: Kind };

const PASS: Executor = compileConstant(undefined);

function compileThrow(scope: Scope, evaluateException: Evaluator): Executor {
  const exitsFunction = scope.kind === "function" && !scope.block.hasYield && scope.cleanupFlags.length === 0;
  if (exitsFunction) return (frame) => new RaisedException(evaluateException(frame));
  return (frame) => {
    throw evaluateException(frame);
  };
}

function compileRaise(scope: Scope, node: StatementOfKind<"raise">): Executor {
  if (node.exception === null) {
    const slot = scope.exceptionSlots.at(-1);
    if (slot === undefined || slot === null)
      throw scope.unit.createUnsupportedError("a bare raise outside an except clause");
    return compileThrow(scope, (frame) => frame.slots[slot] as PyException);
  }
  const evaluateException = compileExpression(scope, node.exception);
  const evaluateCause = node.cause && compileExpression(scope, node.cause);
  return compileThrow(scope, (frame) =>
    resolveRaisedException(evaluateException(frame), evaluateCause?.(frame) ?? null),
  );
}

function compileAssert(scope: Scope, node: StatementOfKind<"assert">): Executor {
  const evaluateCondition = compileCondition(scope, node.test);
  const evaluateArgs = compileItems(scope, node.message === null ? [] : [node.message]);
  const raiseAssertionError = compileThrow(scope, (frame) => createAssertionError(evaluateArgs(frame)));
  return (frame) => (evaluateCondition(frame) ? undefined : raiseAssertionError(frame));
}

function compileYield(scope: Scope, { kind, value }: Expression & { value: Expression }): Executor {
  if (scope.kind !== "function") throw scope.unit.createUnsupportedError("yield outside a function");
  // Python would run the enclosing cleanup clause when it discards the generator.
  if (scope.cleanupFlags.includes(true))
    throw scope.unit.createUnsupportedError(
      "yield under with, finally, or an except clause that catches GeneratorExit",
    );
  const evaluateOperand = compileExpression(scope, value);
  if (kind === "yield")
    return (frame) =>
      frame.popResumePoint() ? undefined : frame.suspendIfYielded(new YieldedValue(evaluateOperand(frame)), true);
  return (frame) => {
    const advance = frame.popResumePoint<NextFunction>() ?? createNextFunction(evaluateOperand(frame));
    const item = advance();
    return item === undefined ? undefined : frame.suspendIfYielded(new YieldedValue(item), advance);
  };
}

function compileAssign(scope: Scope, targets: readonly Expression[], value: Expression): Executor {
  // `send` is unsupported, so a yield expression always evaluates to None.
  if (value.kind === "yield") {
    const runYield = compileYield(scope, value);
    const assign = compileAssign(scope, targets, { kind: "constant", value: null });
    return (frame) => runYield(frame) ?? assign(frame);
  }
  const evaluateValue = compileExpression(scope, value);
  const assignments = targets.map((target) => compileTarget(scope, target));
  return (frame) => {
    const result = evaluateValue(frame);
    for (let index = 0; index < assignments.length; index++) assignments[index](frame, result);
  };
}

function compileAnnotatedAssign(scope: Scope, { target, annotation, value }: StatementOfKind<"annotate">): Executor {
  if (value === null && target.kind !== "name")
    throw scope.unit.createUnsupportedError("an annotation without a name or a value");
  const assign = value === null ? PASS : compileAssign(scope, [target], value);
  if (scope.kind === "function") return assign;
  const isField = scope.kind === "class" && target.kind === "name";
  const annotationEvaluators = isField
    ? [compileClassAnnotation(scope, target, annotation)]
    : compileHint(scope, annotation);
  return (frame) => {
    assign(frame);
    for (const evaluateAnnotation of annotationEvaluators) evaluateAnnotation(frame);
  };
}

function compileExpressionStatement(scope: Scope, value: Expression): Executor {
  if (value.kind === "constant") return PASS;
  return value.kind === "yield" || value.kind === "yieldFrom"
    ? compileYield(scope, value)
    : compileAssign(scope, [], value);
}

function compileTypeAlias(outerScope: Scope, { target, value }: StatementOfKind<"alias">): Executor {
  const evaluateType = compileExpression(outerScope.createChild("generic"), value);
  const store = outerScope.compileStore(target);
  return (frame) => {
    let cachedType: Value | undefined;
    const evaluate = (): Value => {
      cachedType ??= evaluateType(new Frame(frame, 0));
      return cachedType;
    };
    store(frame, new NamedType(target.name, evaluate));
  };
}

function compileStatement(scope: Scope, node: Statement): Executor {
  switch (node.kind) {
    case "pass":
      return PASS;
    case "unread":
      return () => {
        throw new Unsupported("running the body of `if TYPE_CHECKING`");
      };
    case "expression":
      return compileExpressionStatement(scope, node.value);
    case "assign":
      return compileAssign(scope, node.targets, node.value);
    case "annotate":
      return compileAnnotatedAssign(scope, node);
    case "update":
      return compileAugmentedAssign(scope, node.target, node.operator, node.value);
    case "delete":
      return compileDeletion(scope, node.target);
    case "return":
      if (scope.kind !== "function") throw scope.unit.createUnsupportedError("return outside a function");
      return compileExpression(scope, node.value);
    case "break":
    case "continue":
      if (scope.loopDepth === 0) throw scope.unit.createUnsupportedError(`${node.kind} outside a loop`);
      return node.kind === "break" ? () => BREAK : () => CONTINUE;
    case "raise":
      return compileRaise(scope, node);
    case "assert":
      return compileAssert(scope, node);
    case "if":
      return compileIf(scope, node);
    case "for":
    case "while":
      return compileLoop(scope, node);
    case "try":
      return compileTry(scope, node);
    case "with":
      return compileWith(scope, node);
    case "match":
      return compileMatch(scope, node);
    case "import":
      return compileImport(scope, node);
    case "definition":
      return compileDefinition(scope, node);
    case "alias":
      return compileTypeAlias(scope, node);
  }
}

export function compileBlock(scope: Scope, statements: readonly Statement[]): Executor {
  if (statements.length === 0) return PASS;
  const lines = statements.map(({ line }) => line);
  const executors = statements.map((statement) => {
    scope.unit.line = statement.line;
    scope.unit.weight++;
    return scope.unit.compileNested(() => compileStatement(scope, statement));
  });
  return (frame) => {
    for (let index = frame.popResumePoint<number>() ?? 0; index < executors.length; index++) {
      executionState.line = lines[index];
      const completion = executors[index](frame);
      if (completion !== undefined) return frame.suspendIfYielded(completion, index);
    }
    return undefined;
  };
}
