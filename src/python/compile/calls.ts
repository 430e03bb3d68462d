import { call, findNativeMethod, getAttribute } from "../runtime/attributes.ts";
import type { NativeMethod } from "../runtime/natives.ts";
import { getType, type PyType } from "../runtime/types.ts";
import type { Keywords, Value } from "../runtime/values.ts";
import type { Attribute, Call, Expression, Keyword } from "../syntax/ast.ts";
import { compileAttributeOperand, isGlobal, isSuper } from "./attributes.ts";
import { compileExpression, compileItems } from "./expressions.ts";
import type { Evaluator, Frame } from "./frames.ts";
import { compileOperand, type Operand, readOperands } from "./operand.ts";
import type { Scope } from "./scopes.ts";
import { setAttributeDirectly } from "./support/special-attributes.ts";
import { expandStarArguments, mergeKeywords } from "./support/star-expressions.ts";

/** `callee` is needed only to name the function in an error about `*` or `**` arguments. */
type ArgumentEvaluator<Result> = (frame: Frame, callee: Value) => Result;

/** Returns null if `keywords` is empty. */
export function compileKeywords(scope: Scope, keywords: readonly Keyword[]): ArgumentEvaluator<Keywords> | null {
  if (keywords.length === 0) return null;
  const names = keywords.map(({ name }) => name);
  const evaluators = keywords.map(({ name, value }) => {
    if (name !== null) scope.unit.checks.definedAttributes.add(name);
    return compileExpression(scope, value);
  });
  if (names.includes(null)) {
    const namedEvaluators = evaluators.map((value, index): [string | null, Evaluator] => [names[index], value]);
    return (frame, callee) => mergeKeywords(callee, namedEvaluators, frame);
  }
  return (frame) => {
    const valuesByName = new Map<string, Value>();
    for (let index = 0; index < evaluators.length; index++)
      valuesByName.set(names[index] as string, evaluators[index](frame));
    return valuesByName;
  };
}

class PositionalArguments {
  private readonly operands: Operand[] = [];
  private readonly evaluateStarred: Evaluator<Value[]> | null = null;

  constructor(scope: Scope, args: readonly Expression[]) {
    if (args.every(({ kind }) => kind !== "starred")) this.operands = args.map((arg) => compileOperand(scope, arg));
    else this.evaluateStarred = compileItems(scope, args);
  }

  read(frame: Frame): Value[] {
    return this.evaluateStarred === null ? readOperands(this.operands, frame) : this.evaluateStarred(frame);
  }
}

/**
 * Compiles `f(*items)` with no other positional argument. Python iterates over `items` only after evaluating the
 * keywords.
 */
function compileStarCall(scope: Scope, node: Call, starred: Expression): Evaluator {
  const [evaluateCallee, evaluateItems] = [compileExpression(scope, node.callee), compileExpression(scope, starred)];
  const evaluateKeywords = compileKeywords(scope, node.keywords);
  return (frame) => {
    const target = evaluateCallee(frame);
    const items = evaluateItems(frame);
    const keywords = evaluateKeywords?.(frame, target);
    return call(target, expandStarArguments(target, items), keywords);
  };
}

/**
 * Calls a built-in type's method without creating a bound method, and caches the lookup until the receiver's type
 * changes.
 */
function compileMethodCall(scope: Scope, node: Call, callee: Attribute): Evaluator {
  const { name } = callee;
  const receiverOperand = compileAttributeOperand(scope, callee);
  const args = new PositionalArguments(scope, node.args);
  const evaluateKeywords = compileKeywords(scope, node.keywords);
  let cachedType: PyType | undefined;
  let cachedMethod: NativeMethod | undefined;
  return (frame) => {
    const self = receiverOperand.read(frame);
    const type = getType(self);
    if (type !== cachedType)
      [cachedType, cachedMethod] = [type, type.isBuiltIn ? findNativeMethod(self, name) : undefined];
    const method = cachedMethod;
    if (method !== undefined) return method.invoke(self, args.read(frame), evaluateKeywords?.(frame, method) ?? null);
    const target = getAttribute(self, name);
    return call(target, args.read(frame), evaluateKeywords?.(frame, target));
  };
}

export function compileCall(scope: Scope, node: Call): Evaluator {
  const { callee } = node;
  // `__name__` depends on how the module is loaded, but its value does not affect a logger's behaviour.
  const isLogger = "name" in callee && callee.name === "getLogger" && node.args.length === 1;
  if (isLogger && isGlobal(scope, node.args[0], "__name__"))
    return compileCall(scope, { ...node, args: [{ kind: "constant", value: "__main__" }] });
  // Registers field names that are passed as a string, as in namedtuple("Point", "x y").
  const fieldNames = node.args[1]?.kind === "constant" ? node.args[1].value : null;
  if (typeof fieldNames === "string")
    for (const name of fieldNames.split(/[\s,]+/)) scope.unit.checks.definedAttributes.add(name);

  const isSetattr = callee.kind === "attribute" && callee.name === "__setattr__";
  if (isSetattr && isGlobal(scope, callee.object, "object") && node.keywords.length === 0) {
    const evaluateArgs = compileItems(scope, node.args);
    return (frame) => setAttributeDirectly(evaluateArgs(frame));
  }
  const [firstArg] = node.args;
  if (node.args.length === 1 && firstArg.kind === "starred") return compileStarCall(scope, node, firstArg.value);
  if (callee.kind === "attribute" && !callee.name.startsWith("__") && !isSuper(scope, callee.object))
    return compileMethodCall(scope, node, callee);
  const calleeOperand = compileOperand(scope, callee);
  const args = new PositionalArguments(scope, node.args);
  const evaluateKeywords = compileKeywords(scope, node.keywords);
  return (frame) => {
    const target = calleeOperand.read(frame);
    return call(target, args.read(frame), evaluateKeywords?.(frame, target));
  };
}
