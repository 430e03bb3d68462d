// Functions, classes and their decorators.
import { call } from "../runtime/attributes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { getItem } from "../runtime/items.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { createUnion, TypeVariable } from "../runtime/type-forms.ts";
import type { Value } from "../runtime/values.ts";
import { type ClassNode, createEmptyBlock, type Definition, type FunctionNode } from "../syntax/ast.ts";
import { compileHint, evaluateForwardReference } from "./annotations.ts";
import { compileKeywords } from "./calls.ts";
import { compileExpression, compileItems } from "./expressions.ts";
import { type Evaluator, type Executor, Frame } from "./frames.ts";
import { findMember } from "./imports.ts";
import type { Scope, Variable } from "./scopes.ts";
import { compileBlock } from "./statements.ts";
import { buildClass, type ClassBody, type ClassMetadata } from "./support/class-body.ts";
import { SourceFunction } from "./support/functions.ts";
import { FunctionMetadata } from "./support/parameters.ts";

type EnclosingVariables = [string, Value | undefined][];

export function compileFunction(outerScope: Scope, node: FunctionNode): Evaluator {
  const { unit } = outerScope;
  const { name, parameters, block, line } = node;
  const defaultEvaluators = parameters.some(({ defaultValue }) => defaultValue !== null)
    ? parameters.map(({ defaultValue }) => defaultValue && compileExpression(outerScope, defaultValue))
    : null;
  const hintEvaluators = node.hints.flatMap((hint) => compileHint(outerScope, hint));

  const scope = outerScope.createChild(
    "function",
    block,
    `${outerScope.qualifiedNamePrefix}${name}.<locals>.`,
    parameters,
  );
  for (const parameter of parameters)
    unit.checks.recordVariableAssignment(scope.variables.get(parameter.name) as Variable, null);
  if (parameters[0]?.kind === "positional" && !block.deletedNames.has(parameters[0].name))
    scope.loadReceiver = scope.compileLoad({ kind: "name", name: parameters[0].name, line });
  const startWeight = unit.weight;
  unit.weight += parameters.length;
  const [runBody, depthCost] = unit.measureDepthCost(() => compileBlock(scope, node.body));
  const code = { run: runBody, depthCost, slotCount: scope.slotCount, stepCost: unit.computeStepCost(startWeight) };
  const metadata = new FunctionMetadata(node, outerScope.qualifiedNamePrefix + name);
  return (frame) => {
    const defaultValues = defaultEvaluators?.map((evaluateDefault) => evaluateDefault?.(frame)) ?? null;
    for (const evaluateHint of hintEvaluators) evaluateHint(frame);
    return new SourceFunction(metadata, defaultValues, code, frame);
  };
}

/**
 * Collects the variables of the scope that encloses a class statement. Pydantic uses them to resolve forward
 * references.
 */
function collectEnclosingVariables(scope: Scope, frame: Frame): EnclosingVariables {
  if (scope.kind === "class") return [...(frame.classBody as ClassBody).namespace];
  const localVariables: EnclosingVariables = Array.from(scope.variables, ([name, { slot }]) => [
    name,
    frame.slots[slot],
  ]);
  return scope.kind === "generic"
    ? [...collectEnclosingVariables(scope.parent as Scope, frame.getAncestor(1)), ...localVariables]
    : localVariables;
}

function compileClass(outerScope: Scope, { name, args, keywords, body, block }: ClassNode): Evaluator {
  const { unit } = outerScope;
  const { line } = unit;
  const evaluateBases = compileItems(outerScope, args);
  const genericBase = outerScope.kind === "generic" ? findMember(unit, "typing", "Generic") : null;
  const evaluateKeywords = compileKeywords(outerScope, keywords);
  const scope = outerScope.createChild("class", block, `${outerScope.qualifiedNamePrefix}${name}.`);
  const runBody = compileBlock(scope, body);
  const firstExpression = body[0]?.kind === "expression" ? body[0].value : null;
  const metadata: ClassMetadata = {
    name,
    line,
    doc:
      firstExpression?.kind === "constant" && typeof firstExpression.value === "string" ? firstExpression.value : null,
    statement: { qualifiedName: outerScope.qualifiedNamePrefix + name, isPostponed: unit.postponesAnnotations },
    globals: unit.globals,
    evaluate: (classBody, text) => evaluateForwardReference(unit, classBody, text),
  };
  return (frame) => {
    const bases = evaluateBases(frame);
    if (genericBase !== null) bases.push(getItem(genericBase, new PyTuple(frame.slots as Value[])));
    return buildClass(
      metadata,
      bases,
      evaluateKeywords?.(frame, null) ?? null,
      collectEnclosingVariables(outerScope, frame),
      (classBody) => {
        const classFrame = new Frame(frame, scope.slotCount);
        classFrame.classBody = classBody;
        runBody(classFrame);
      },
    );
  };
}

function compileFunctionOrClass(scope: Scope, { value }: Definition): Evaluator {
  return value.kind === "class" ? compileClass(scope, value) : compileFunction(scope, value);
}

function compileGeneric(outerScope: Scope, node: Definition): Evaluator {
  const names = new Set(node.typeParameters.map(({ name }) => name));
  const scope = outerScope.createChild("generic", { ...createEmptyBlock(), boundNames: names });
  const parameters = node.typeParameters.map(({ name, bound }) => ({
    name,
    bound: bound && compileExpression(scope, bound),
  }));
  const evaluateDefinition = compileFunctionOrClass(scope, node);
  return (frame) => {
    consumeSteps(parameters.length);
    const genericFrame = new Frame(frame, scope.slotCount);
    for (const { name, bound } of parameters) {
      const boundValue = bound?.(genericFrame);
      const { slot } = scope.variables.get(name) as Variable;
      genericFrame.slots[slot] = new TypeVariable(
        name,
        boundValue instanceof PyTuple ? createUnion(boundValue.items) : boundValue,
      );
    }
    return evaluateDefinition(genericFrame);
  };
}

export function compileDefinition(scope: Scope, node: Definition): Executor {
  const evaluateDecorators = compileItems(scope, node.decorators);
  const evaluateDefinition =
    node.typeParameters.length > 0 ? compileGeneric(scope, node) : compileFunctionOrClass(scope, node);
  const store = scope.compileStore(node.target);
  return (frame) => {
    const decoratedValue = evaluateDecorators(frame).reduceRight(
      (wrappedValue, decorator) => call(decorator, [wrappedValue]),
      evaluateDefinition(frame),
    );
    store(frame, decoratedValue);
  };
}
