// Expressions that are evaluated only for their truth value.
import { PySet } from "../runtime/collections.ts";
import { compare, equals, isTrue } from "../runtime/comparison.ts";
import { Instance, richCompare } from "../runtime/instances.ts";
import { contains } from "../runtime/iteration.ts";
import type { Value } from "../runtime/values.ts";
import type { Comparison, Expression } from "../syntax/ast.ts";
import type { Condition, Evaluator } from "./frames.ts";
import { compileOperand, type Operand } from "./operand.ts";
import type { Scope } from "./scopes.ts";

function testComparison(operator: Comparison, left: Value, right: Value): boolean {
  switch (operator) {
    case "==":
    case "!=":
      return equals(left, right) === (operator === "==");
    case "is":
    case "is not":
      return (left === right) === (operator === "is");
    case "in":
    case "not in":
      return contains(right, left) === (operator === "in");
    default:
      return compare(operator, left, right);
  }
}

/** The constant container in `x in {"a", "b"}` is built once, because no other code can reference it. */
function compileContainer(scope: Scope, node: Expression): Operand {
  if (node.kind !== "set" && node.kind !== "tuple" && node.kind !== "list") return compileOperand(scope, node);
  const values = node.items.flatMap((item) => (item.kind === "constant" ? [item.value] : []));
  if (values.length < node.items.length) return compileOperand(scope, node);
  for (const value of values) if (typeof value === "string") scope.unit.checks.definedAttributes.add(value);
  scope.unit.weight += values.length;
  return compileOperand(scope, { kind: "constant", value: node.kind === "set" ? new PySet(values) : values });
}

function compileOperands(scope: Scope, operators: readonly Comparison[], nodes: readonly Expression[]): Operand[] {
  const isMembershipTest = operators[operators.length - 1].endsWith("in");
  return nodes.map((node, index) =>
    (isMembershipTest && index === operators.length ? compileContainer : compileOperand)(scope, node),
  );
}

function evaluateComparison(operator: Comparison, left: Value, right: Value): Value {
  if (!(left instanceof Instance || right instanceof Instance)) return testComparison(operator, left, right);
  return operator === "==" || operator === "<" || operator === "<=" || operator === ">" || operator === ">="
    ? richCompare(operator, left, right)
    : testComparison(operator, left, right);
}

/** Compiles a comparison whose result is used as a value, which need not be a bool. */
export function compileComparison(
  scope: Scope,
  operators: readonly Comparison[],
  nodes: readonly Expression[],
): Evaluator {
  const operands = compileOperands(scope, operators, nodes);
  const lastIndex = operators.length - 1;
  return (frame) => {
    let left = operands[0].read(frame);
    for (let index = 0; ; index++) {
      const right = operands[index + 1].read(frame);
      const result = evaluateComparison(operators[index], left, right);
      if (index === lastIndex || !isTrue(result)) return result;
      left = right;
    }
  };
}

function compileComparisonChain(
  scope: Scope,
  operators: readonly Comparison[],
  nodes: readonly Expression[],
): Condition {
  const operands = compileOperands(scope, operators, nodes);
  return (frame) => {
    let left = operands[0].read(frame);
    for (let index = 0; index < operators.length; index++) {
      const right = operands[index + 1].read(frame);
      if (!testComparison(operators[index], left, right)) return false;
      left = right;
    }
    return true;
  };
}

/** Evaluates `conditions` in order until one returns `shortCircuitValue`: false for `and`, and true for `or`. */
export function combineConditions(shortCircuitValue: boolean, conditions: readonly Condition[]): Condition {
  if (conditions.length === 1) return conditions[0];
  return (frame) => {
    for (let index = 0; index < conditions.length; index++)
      if (conditions[index](frame) === shortCircuitValue) return shortCircuitValue;
    return !shortCircuitValue;
  };
}

export function compileCondition(scope: Scope, node: Expression): Condition {
  switch (node.kind) {
    case "comparison":
      return compileComparisonChain(scope, node.operators, node.operands);
    case "not": {
      scope.unit.weight++;
      const evaluateCondition = compileCondition(scope, node.value);
      return (frame) => !evaluateCondition(frame);
    }
    case "and":
    case "or":
      return combineConditions(
        node.kind === "or",
        node.operands.map((operand) => compileCondition(scope, operand)),
      );
    default: {
      const operand = compileOperand(scope, node);
      return (frame) => isTrue(operand.read(frame));
    }
  }
}
