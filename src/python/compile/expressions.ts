import { PyDict, PySet, PyTuple } from "../runtime/collections.ts";
import { isTrue } from "../runtime/comparison.ts";
import { applyConversion, format } from "../runtime/formatting/format.ts";
import { getItem, PySlice } from "../runtime/items.ts";
import { consumeStepsForLength } from "../runtime/limits.ts";
import { applyBinaryOperator, applyUnaryOperator } from "../runtime/operators.ts";
import type { Value } from "../runtime/values.ts";
import type { Expression, FStringPart, ReplacementField } from "../syntax/ast.ts";
import { compileAttribute } from "./attributes.ts";
import { compileCall } from "./calls.ts";
import { compileComprehension } from "./comprehensions.ts";
import { compileComparison, compileCondition } from "./conditions.ts";
import { compileFunction } from "./definitions.ts";
import type { Evaluator } from "./frames.ts";
import { compileOperand, readOperands } from "./operand.ts";
import type { Scope } from "./scopes.ts";
import { expandIterable, expandMapping } from "./support/star-expressions.ts";

type ExpressionOfKind<Kind extends Expression["kind"]> = Expression & { kind: Kind };

const ALLOCATING_KINDS = new Set(["list", "tuple", "set", "dict", "comprehension", "function"]);
const ALLOCATION_WEIGHT = 96;

export function compileConstant<Result>(value: Result): Evaluator<Result> {
  return () => value;
}

/** Compiles `items`, which may be starred, to an evaluator that returns a new array. */
export function compileItems(scope: Scope, items: readonly Expression[]): Evaluator<Value[]> {
  const parts = items.map((item) => compileOperand(scope, item.kind === "starred" ? item.value : item));
  if (items.every(({ kind }) => kind !== "starred")) return (frame) => readOperands(parts, frame);
  const isStarred = items.map(({ kind }) => kind === "starred");
  return (frame) =>
    parts.flatMap((part, index) => (isStarred[index] ? [...expandIterable(part.read(frame))] : [part.read(frame)]));
}

function compileLogicalExpression(scope: Scope, { kind, operands }: ExpressionOfKind<"and" | "or">): Evaluator {
  const parts = operands.map((operand) => compileExpression(scope, operand));
  const continuesOnTrue = kind === "and";
  return (frame) => {
    let value = parts[0](frame);
    for (let index = 1; index < parts.length && isTrue(value) === continuesOnTrue; index++) value = parts[index](frame);
    return value;
  };
}

function compileReplacementField(scope: Scope, field: ReplacementField): Evaluator<string> {
  const [evaluateValue, evaluateSpec, { conversion }] = [
    compileExpression(scope, field.value),
    compileFString(scope, field.spec),
    field,
  ];
  return (frame) => {
    const rawValue = evaluateValue(frame);
    const spec = evaluateSpec(frame);
    const value = conversion === null ? rawValue : applyConversion(rawValue, conversion);
    return spec === "" && typeof value === "string" ? value : format(value, spec);
  };
}

function compileFString(scope: Scope, parts: readonly FStringPart[]): Evaluator<string> {
  const segments = parts.map((part) => (typeof part === "string" ? part : compileReplacementField(scope, part)));
  return (frame) => {
    let text = "";
    for (const segment of segments) text += typeof segment === "string" ? segment : segment(frame);
    return consumeStepsForLength(text);
  };
}

function addPairs(dict: PyDict, pairs: readonly [Value, Value][]): PyDict {
  for (const [key, value] of pairs) dict.set(key, value);
  return dict;
}

function compileDict(scope: Scope, node: ExpressionOfKind<"dict">): Evaluator {
  const parts = node.entries.map(({ key, value }) => ({
    key: key && compileExpression(scope, key),
    value: compileExpression(scope, value),
  }));
  return (frame) => {
    const dict = new PyDict();
    // Python evaluates consecutive key-value pairs before it hashes any of their keys.
    const pairs: [Value, Value][] = [];
    for (const { key, value } of parts) {
      if (key !== null) pairs.push([key(frame), value(frame)]);
      else addPairs(addPairs(dict, pairs.splice(0)), expandMapping(value(frame)));
    }
    return addPairs(dict, pairs);
  };
}

function compileWalrus(scope: Scope, { target, value }: ExpressionOfKind<"walrus">): Evaluator {
  if (scope.isComprehension) {
    if (scope.findBindingScope(target.name)?.isComprehension)
      throw scope.unit.createUnsupportedError("assigning to a comprehension's iteration variable");
    let targetScope = scope;
    while (targetScope.isComprehension) targetScope = targetScope.parent as Scope;
    if (targetScope.kind === "class") throw scope.unit.createUnsupportedError(":= in a comprehension in a class body");
  }
  const [evaluateValue, store] = [compileExpression(scope, value), scope.compileStore(target)];
  return (frame) => {
    const result = evaluateValue(frame);
    store(frame, result);
    return result;
  };
}

export function compileExpression(scope: Scope, node: Expression): Evaluator {
  return scope.unit.compileNested(() => compileExpressionByKind(scope, node));
}

function compileExpressionByKind(scope: Scope, node: Expression): Evaluator {
  const { unit } = scope;
  unit.weight += ALLOCATING_KINDS.has(node.kind) ? ALLOCATION_WEIGHT : 1;
  switch (node.kind) {
    case "constant":
      if (typeof node.value === "string") unit.checks.definedAttributes.add(node.value);
      return compileConstant(node.value);
    case "name":
      return scope.compileLoad(node);
    case "attribute":
      return compileAttribute(scope, node);
    case "call":
      return compileCall(scope, node);
    case "subscript": {
      const [object, key] = [compileOperand(scope, node.object), compileOperand(scope, node.key)];
      return (frame) => getItem(object.read(frame), key.read(frame));
    }
    case "slice": {
      const [start, stop, step] = node.bounds.map((bound) => compileOperand(scope, bound));
      return (frame) => new PySlice(start.read(frame), stop.read(frame), step.read(frame));
    }
    case "text":
      return compileFString(scope, node.parts);
    case "list":
      return compileItems(scope, node.items);
    case "tuple":
    case "set": {
      const evaluateItems = compileItems(scope, node.items);
      return node.kind === "tuple"
        ? (frame) => new PyTuple(evaluateItems(frame))
        : (frame) => new PySet(evaluateItems(frame));
    }
    case "dict":
      return compileDict(scope, node);
    case "comprehension":
      return compileComprehension(scope, node);
    case "unary": {
      const [{ operator }, evaluateOperand] = [node, compileExpression(scope, node.value)];
      return (frame) => applyUnaryOperator(operator, evaluateOperand(frame));
    }
    case "binary": {
      const [{ operator }, left, right] = [node, compileOperand(scope, node.left), compileOperand(scope, node.right)];
      return (frame) => applyBinaryOperator(operator, left.read(frame), right.read(frame));
    }
    case "comparison":
      return compileComparison(scope, node.operators, node.operands);
    case "not":
      return compileCondition(scope, node);
    case "and":
    case "or":
      return compileLogicalExpression(scope, node);
    case "conditional": {
      const evaluateCondition = compileCondition(scope, node.test);
      const [evaluateIfTrue, evaluateIfFalse] = [
        compileExpression(scope, node.ifTrue),
        compileExpression(scope, node.ifFalse),
      ];
      return (frame) => (evaluateCondition(frame) ? evaluateIfTrue(frame) : evaluateIfFalse(frame));
    }
    case "walrus":
      return compileWalrus(scope, node);
    case "function":
      return compileFunction(scope, node);
    case "yield":
    case "yieldFrom":
      throw unit.createUnsupportedError(
        scope.kind === "function" ? "yield inside an expression" : "yield outside a function",
      );
    case "starred":
      throw unit.createUnsupportedError("a starred expression in this position");
  }
}
