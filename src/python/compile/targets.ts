// Assignment and deletion.
import { getAttribute, setAttribute } from "../runtime/attributes.ts";
import { deleteItem, getItem, setItem } from "../runtime/items.ts";
import { applyInPlaceOperator } from "../runtime/operators.ts";
import type { BinaryOperator } from "../runtime/values.ts";
import type { Expression } from "../syntax/ast.ts";
import { compileAttributeBase } from "./attributes.ts";
import { compileExpression } from "./expressions.ts";
import type { Assigner, Evaluator } from "./frames.ts";
import type { Scope } from "./scopes.ts";
import { unpackIterable } from "./support/unpacking.ts";

function compileUnpacking(scope: Scope, targets: readonly Expression[]): Assigner {
  const starIndex = targets.findIndex(({ kind }) => kind === "starred");
  const assignments = targets.map((target, index) =>
    compileTarget(scope, index === starIndex && target.kind === "starred" ? target.value : target),
  );
  return (frame, value) => {
    const items = unpackIterable(value, assignments.length, starIndex);
    for (let index = 0; index < assignments.length; index++) assignments[index](frame, items[index]);
  };
}

export function compileTarget(scope: Scope, target: Expression): Assigner {
  const { unit } = scope;
  unit.weight++;
  if (target.kind === "name") return scope.compileStore(target);
  if (target.kind === "tuple" || target.kind === "list") return compileUnpacking(scope, target.items);
  if (target.kind === "subscript") {
    const [evaluateObject, evaluateKey] = [
      compileExpression(scope, target.object),
      compileExpression(scope, target.key),
    ];
    return (frame, value) => setItem(evaluateObject(frame), evaluateKey(frame), value);
  }
  if (target.kind !== "attribute") throw unit.createUnsupportedError("assigning to this kind of expression");
  unit.checks.recordAttributeAssignment(target);
  const evaluateObject = compileAttributeBase(scope, target.object);
  return (frame, value) => setAttribute(evaluateObject(frame), target.name, value);
}

/** Compiles an augmented assignment such as `target += value`. The subexpressions of `target` are evaluated once. */
export function compileAugmentedAssign(
  scope: Scope,
  target: Expression,
  operator: BinaryOperator,
  value: Expression,
): Evaluator<undefined> {
  const evaluateOperand = compileExpression(scope, value);
  if (target.kind === "name") {
    const [load, store] = [scope.compileLoad(target), scope.compileStore(target)];
    return (frame) => void store(frame, applyInPlaceOperator(operator, load(frame), evaluateOperand(frame)));
  }
  if (target.kind === "subscript") {
    const [evaluateObject, evaluateKey] = [
      compileExpression(scope, target.object),
      compileExpression(scope, target.key),
    ];
    return (frame) => {
      const object = evaluateObject(frame);
      const key = evaluateKey(frame);
      setItem(object, key, applyInPlaceOperator(operator, getItem(object, key), evaluateOperand(frame)));
    };
  }
  if (target.kind !== "attribute") throw scope.unit.createUnsupportedError("assigning to this kind of expression");
  scope.unit.checks.recordAttributeAssignment(target);
  const evaluateObject = compileAttributeBase(scope, target.object);
  return (frame) => {
    const object = evaluateObject(frame);
    setAttribute(
      object,
      target.name,
      applyInPlaceOperator(operator, getAttribute(object, target.name), evaluateOperand(frame)),
    );
  };
}

export function compileDeletion(scope: Scope, target: Expression): Evaluator<undefined> {
  scope.unit.weight++;
  if (target.kind === "subscript") {
    const [evaluateObject, evaluateKey] = [
      compileExpression(scope, target.object),
      compileExpression(scope, target.key),
    ];
    return (frame) => void deleteItem(evaluateObject(frame), evaluateKey(frame));
  }
  if (target.kind !== "name" && target.kind !== "tuple" && target.kind !== "list")
    throw scope.unit.createUnsupportedError("deleting a target other than a name or a subscript");
  const operations =
    target.kind === "name"
      ? [scope.compileBoundCheck(target), scope.compileUnbind(target)]
      : target.items.map((item) => compileDeletion(scope, item));
  return (frame) => {
    for (const operation of operations) operation(frame);
  };
}
