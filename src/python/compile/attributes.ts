// Attribute reads, including the few special attributes that are allowed only where the compiler can detect them.

import { getAttribute } from "../runtime/attributes.ts";
import { Instance, SPECIAL_METHODS } from "../runtime/instances.ts";
import { KeyReader } from "../runtime/table.ts";
import { getType } from "../runtime/types.ts";
import type { Attribute, Call, Expression } from "../syntax/ast.ts";
import { compileExpression } from "./expressions.ts";
import type { Evaluator } from "./frames.ts";
import { compileOperand, Operand } from "./operand.ts";
import type { Scope } from "./scopes.ts";
import { getContainerMethod, getSuperAttribute } from "./support/special-attributes.ts";

export function isGlobal(scope: Scope, node: Expression, name: string): boolean {
  return node.kind === "name" && node.name === name && scope.findBindingScope(name) === null;
}

export function isSuper(scope: Scope, node: Expression): node is Call {
  return node.kind === "call" && isGlobal(scope, node.callee, "super");
}

function compileSuper(scope: Scope, { args, keywords }: Call, name: string): Evaluator {
  if (args.length === 2 && keywords.length === 0) {
    const [evaluateStartType, evaluateReceiver] = args.map((arg) => compileExpression(scope, arg));
    return (frame) => getSuperAttribute(evaluateStartType(frame), evaluateReceiver(frame), name);
  }
  let classScope = scope.parent;
  while (classScope !== null && classScope.kind !== "class") classScope = classScope.parent;
  const { loadReceiver } = scope;
  if (args.length + keywords.length > 0 || loadReceiver === null || classScope === null)
    throw scope.unit.createUnsupportedError("this use of super()");
  const getClassBody = scope.compileClassBodyLoad(classScope);
  return (frame) => getSuperAttribute(getClassBody(frame).type, loadReceiver(frame), name);
}

/** Compiles the object expression of an attribute, which may be `x.__class__`. */
export function compileAttributeBase(scope: Scope, object: Expression): Evaluator {
  if (object.kind !== "attribute" || object.name !== "__class__") return compileExpression(scope, object);
  const evaluateInstance = compileExpression(scope, object.object);
  return (frame) => getType(evaluateInstance(frame));
}

/** Compiles the object expression of an attribute read, and records the read for the static checks. */
export function compileAttributeOperand(scope: Scope, node: Attribute): Operand {
  const { object } = node;
  const { checks } = scope.unit;
  const isAllocation = node.name === "__new__" && object.kind === "name" && /^(?:object|str|int)$/.test(object.name);
  if (!isAllocation) checks.recordAttributeUse(node);
  const variable = object.kind === "name" ? scope.findVariable(object.name) : undefined;
  if (variable !== undefined) checks.recordMemberUse(variable, node);
  return object.kind === "name" ? compileOperand(scope, object) : new Operand(compileAttributeBase(scope, object));
}

export function compileAttribute(scope: Scope, node: Attribute): Evaluator {
  const { name, object } = node;
  if (name === "__class__" && object.kind === "name") return compileAttributeBase(scope, node);
  if (isSuper(scope, object)) {
    if (!SPECIAL_METHODS.has(name)) scope.unit.checks.recordAttributeUse(node);
    return compileSuper(scope, object, name);
  }
  if (name === "__getitem__" || name === "__contains__") {
    const evaluateContainer = compileExpression(scope, object);
    return (frame) => getContainerMethod(evaluateContainer(frame), name);
  }
  const objectOperand = compileAttributeOperand(scope, node);
  const reader = new KeyReader(name);
  return (frame) => {
    const value = objectOperand.read(frame);
    const field = value instanceof Instance ? reader.readCompact(value.table) : undefined;
    return field === undefined ? getAttribute(value, name) : field;
  };
}
