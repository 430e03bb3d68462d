import { PyDict, PySet } from "../runtime/collections.ts";
import { createNextFunction, type NextFunction } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import type { Value } from "../runtime/values.ts";
import { type Comprehension, createEmptyBlock } from "../syntax/ast.ts";
import { combineConditions, compileCondition } from "./conditions.ts";
import { compileExpression } from "./expressions.ts";
import { type Assigner, type Condition, type Evaluator, Frame } from "./frames.ts";
import type { Scope } from "./scopes.ts";
import { createGenerator } from "./support/functions.ts";
import { compileTarget } from "./targets.ts";

interface CompiledClause {
  evaluateIterable: Evaluator;
  assign: Assigner;
  filter: Condition | null;
}

/** Iterates once over a comprehension's nested loops. */
class ComprehensionIterator {
  readonly frame: Frame;
  private readonly iterators: NextFunction[];
  private level = 0;

  constructor(
    private readonly loops: readonly CompiledClause[],
    private readonly stepCost: number,
    slotCount: number,
    outerFrame: Frame,
  ) {
    this.frame = new Frame(outerFrame, slotCount);
    this.iterators = [createNextFunction(loops[0].evaluateIterable(outerFrame))];
  }

  /** Assigns the loop variables the next values that satisfy the conditions. Returns false when exhausted. */
  next(): boolean {
    const { loops, frame, iterators } = this;
    while (this.level >= 0) {
      const item = iterators[this.level]();
      if (item === undefined) {
        this.level--;
        continue;
      }
      const { assign, filter } = loops[this.level];
      consumeSteps(this.stepCost);
      assign(frame, item);
      if (filter !== null && !filter(frame)) continue;
      if (this.level === loops.length - 1) return true;
      this.level++;
      iterators[this.level] = createNextFunction(loops[this.level].evaluateIterable(frame));
    }
    return false;
  }
}

export function compileComprehension(
  outerScope: Scope,
  { form, element, clauses, variables }: Comprehension,
): Evaluator {
  // The first iterable is evaluated eagerly, in the enclosing scope.
  const evaluateFirstIterable = compileExpression(outerScope, clauses[0].iterable);
  const scope = outerScope.createChild(form === "generator" ? form : "comprehension", {
    ...createEmptyBlock(),
    boundNames: variables,
  });
  const startWeight = scope.unit.weight;
  const loops = clauses.map(({ target, iterable, conditions }, index): CompiledClause => {
    const evaluateIterable = index === 0 ? evaluateFirstIterable : compileExpression(scope, iterable);
    const assign = compileTarget(scope, target);
    const compiledConditions = conditions.map((condition) => compileCondition(scope, condition));
    return {
      evaluateIterable,
      assign,
      filter: compiledConditions.length === 0 ? null : combineConditions(false, compiledConditions),
    };
  });
  const [evaluateItem, evaluateValue] = element.map((part) => compileExpression(scope, part));
  const stepCost = scope.unit.computeStepCost(startWeight);
  const { slotCount } = scope;
  return (frame) => {
    const iterator = new ComprehensionIterator(loops, stepCost, slotCount, frame);
    if (form === "generator")
      return createGenerator(() => (iterator.next() ? evaluateItem(iterator.frame) : undefined));
    if (form === "list") {
      const list: Value[] = [];
      while (iterator.next()) list.push(evaluateItem(iterator.frame));
      return list;
    }
    if (form === "set") {
      const set = new PySet();
      while (iterator.next()) set.add(evaluateItem(iterator.frame));
      return set;
    }
    const dict = new PyDict();
    while (iterator.next()) dict.set(evaluateItem(iterator.frame), evaluateValue(iterator.frame));
    return dict;
  };
}
