// Compound statements. Each saves its resume point when a yield suspends it.
import { requireContextManager } from "../runtime/context-managers.ts";
import { executionState, PyException } from "../runtime/exceptions.ts";
import { createNextFunction, type NextFunction } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import type { ExceptClause, Expression, Statement, Try } from "../syntax/ast.ts";
import { combineConditions, compileCondition } from "./conditions.ts";
import { compileExpression } from "./expressions.ts";
import {
  BREAK,
  CONTINUE,
  type Completion,
  type Condition,
  type Evaluator,
  type Executor,
  type Frame,
} from "./frames.ts";
import { compilePattern, isIrrefutable } from "./patterns.ts";
import type { Scope } from "./scopes.ts";
import { compileBlock, type StatementOfKind } from "./statements.ts";
import { matchesExceptionType } from "./support/raising.ts";
import { compileTarget } from "./targets.ts";

/** Starts a loop. The returned function prepares each iteration, and returns false when the loop ends. */
type LoopInitializer = Evaluator<() => boolean>;

function compileWhileLoop(scope: Scope, node: Statement & { kind: "while" }): LoopInitializer {
  const [evaluateCondition, { line }] = [compileCondition(scope, node.test), node];
  return (frame) => () => {
    executionState.line = line;
    return evaluateCondition(frame);
  };
}

function compileForLoop(scope: Scope, node: StatementOfKind<"for">): LoopInitializer {
  const [evaluateIterable, assign] = [compileExpression(scope, node.iterable), compileTarget(scope, node.target)];
  return (frame) => {
    const advance: NextFunction = createNextFunction(evaluateIterable(frame));
    return () => {
      const item = advance();
      if (item !== undefined) assign(frame, item);
      return item !== undefined;
    };
  };
}

export function compileLoop(scope: Scope, node: StatementOfKind<"for" | "while">): Executor {
  const startWeight = scope.unit.weight;
  const startLoop = node.kind === "while" ? compileWhileLoop(scope, node) : compileForLoop(scope, node);
  scope.loopDepth++;
  const runBody = compileBlock(scope, node.body);
  scope.loopDepth--;
  const stepCost = scope.unit.computeStepCost(startWeight);
  const runElse = compileBlock(scope, node.elseBody);
  return (frame) => {
    const resumePoint = frame.popResumePoint<(() => boolean) | "else">();
    if (resumePoint !== "else") {
      const startIteration = resumePoint ?? startLoop(frame);
      for (let isResuming = resumePoint !== undefined; isResuming || startIteration(); isResuming = false) {
        consumeSteps(stepCost);
        const completion = runBody(frame);
        if (completion === undefined || completion === CONTINUE) continue;
        return completion === BREAK ? undefined : frame.suspendIfYielded(completion, startIteration);
      }
    }
    return frame.suspendIfYielded(runElse(frame), "else");
  };
}

/** Runs the body of the first true condition, or else the trailing body that has no condition, if any. */
function createBranchExecutor(conditions: readonly Condition[], bodies: readonly Executor[]): Executor {
  return (frame) => {
    let index = frame.popResumePoint<number>();
    if (index === undefined) for (index = 0; index < conditions.length && !conditions[index](frame);) index++;
    return index < bodies.length ? frame.suspendIfYielded(bodies[index](frame), index) : undefined;
  };
}

export function compileIf(scope: Scope, { branches, elseBody }: StatementOfKind<"if">): Executor {
  const conditions: Condition[] = [];
  const bodies = branches.map(({ test, body }) => {
    conditions.push(compileCondition(scope, test));
    return compileBlock(scope, body);
  });
  if (elseBody.length > 0) bodies.push(compileBlock(scope, elseBody));
  return createBranchExecutor(conditions, bodies);
}

export function compileMatch(scope: Scope, node: StatementOfKind<"match">): Executor {
  if (node.cases.slice(0, -1).some(({ pattern, guard }) => guard === null && isIrrefutable(pattern)))
    throw scope.unit.createUnsupportedError("an unreachable case");
  const [evaluateSubject, slot] = [compileExpression(scope, node.subject), scope.allocateSlot()];
  // Always false. It is a condition so that the subject is not evaluated again after a yield.
  const storeSubject: Condition = (frame) => {
    frame.slots[slot] = evaluateSubject(frame);
    return false;
  };
  const [conditions, bodies] = [[storeSubject], [compileBlock(scope, [])]];
  for (const { pattern, guard, body } of node.cases) {
    const matchesPattern = compilePattern(scope, pattern, slot);
    conditions.push(
      guard === null ? matchesPattern : combineConditions(false, [matchesPattern, compileCondition(scope, guard)]),
    );
    bodies.push(compileBlock(scope, body));
  }
  return createBranchExecutor(conditions, bodies);
}

/** Only Python exceptions reach an except or finally clause. Unsupported and LimitExceeded are rethrown. */
function requirePyException(error: unknown): PyException {
  if (error instanceof PyException) return error;
  throw error;
}

/** `slot` is the frame slot that stores the exception. */
function compileHandler(scope: Scope, { target, body }: ExceptClause, slot: number): Executor {
  scope.exceptionSlots.push(slot);
  const runBody = compileBlock(scope, body);
  scope.exceptionSlots.pop();
  if (target === null) return runBody;
  const [storeException, unbindException] = [scope.compileStore(target), scope.compileUnbind(target)];
  return (frame) => {
    if (!frame.resumeStack?.length) storeException(frame, frame.slots[slot] as PyException);
    try {
      return runBody(frame);
    } finally {
      if (!frame.resumeStack?.length) unbindException(frame);
    }
  };
}

/** Whether an except clause would catch the GeneratorExit that ends a discarded generator. */
function catchesGeneratorExit(type: Expression | null): boolean {
  if (type?.kind === "tuple") return type.items.some(catchesGeneratorExit);
  return type === null || (type.kind === "name" && (type.name === "BaseException" || type.name === "GeneratorExit"));
}

function compileHandlers(scope: Scope, node: Try): Executor {
  scope.cleanupFlags.push(node.handlers.some(({ type }) => catchesGeneratorExit(type)));
  const runBody = compileBlock(scope, node.body);
  scope.cleanupFlags.pop();
  if (node.handlers.length === 0) return runBody;
  const slot = scope.allocateSlot();
  const typeEvaluators = node.handlers.map(({ type }) => type && compileExpression(scope, type));
  const handlers = node.handlers.map((handler) => compileHandler(scope, handler, slot));
  const runElse = compileBlock(scope, node.elseBody);
  const selectHandler = (frame: Frame, exception: PyException): Executor => {
    const index = typeEvaluators.findIndex((type) => type === null || matchesExceptionType(exception, type(frame)));
    if (index === -1) throw exception;
    frame.slots[slot] = exception;
    return handlers[index];
  };
  return (frame) => {
    let runClause = frame.popResumePoint<Executor>() ?? runBody;
    if (runClause === runBody) {
      try {
        const completion = runBody(frame);
        if (completion !== undefined) return frame.suspendIfYielded(completion, runBody);
        runClause = runElse;
      } catch (error) {
        runClause = selectHandler(frame, requirePyException(error));
      }
    }
    return frame.suspendIfYielded(runClause(frame), runClause);
  };
}

export function compileTry(scope: Scope, node: Try): Executor {
  const hasFinally = node.finallyBody.length > 0;
  scope.cleanupFlags.push(hasFinally);
  const runTryExcept = compileHandlers(scope, node);
  scope.exceptionSlots.push(null);
  const runFinally = compileBlock(scope, node.finallyBody);
  scope.exceptionSlots.pop();
  scope.cleanupFlags.pop();
  if (!hasFinally) return runTryExcept;
  return (frame) => {
    let completion: Completion;
    let exception: PyException | undefined;
    try {
      completion = runTryExcept(frame);
    } catch (error) {
      exception = requirePyException(error);
    }
    const finallyCompletion = runFinally(frame);
    if (finallyCompletion !== undefined) return finallyCompletion;
    if (exception !== undefined) throw exception;
    return completion;
  };
}

export function compileWith(scope: Scope, node: StatementOfKind<"with">): Executor {
  const evaluateManager = compileExpression(scope, node.manager);
  scope.cleanupFlags.push(true);
  const assign = node.target && compileTarget(scope, node.target);
  const runBody = compileBlock(scope, node.body);
  scope.cleanupFlags.pop();
  return (frame) => {
    const manager = requireContextManager(evaluateManager(frame));
    const enterResult = manager.enter();
    try {
      assign?.(frame, enterResult);
      return runBody(frame);
    } catch (error) {
      if (manager.suppressesException(requirePyException(error))) return undefined;
      throw error;
    } finally {
      manager.exit();
    }
  };
}
