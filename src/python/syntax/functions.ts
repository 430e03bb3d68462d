// The parameters and bodies of functions and lambdas.
import type { Arg, ExprNode } from "py-ast";
import { createEmptyBlock, type Expression, type FunctionNode, type ParameterNode, type Statement } from "./ast.ts";
import { readExpression, readOptionalExpression } from "./expressions.ts";
import type { Node, SourceReader } from "./reader.ts";

const MAX_PARAMETER_COUNT = 255;

export function readFunction(
  reader: SourceReader,
  node: Node<"FunctionDef" | "Lambda">,
  name: string,
  readBody: () => Statement[],
): FunctionNode {
  const { posonlyargs, args, vararg, kwonlyargs, kw_defaults, kwarg, defaults } = node.args;
  const [parameters, hints, block] = [[] as ParameterNode[], [] as Expression[], createEmptyBlock()];
  const addParameter = (
    { arg, annotation }: Arg,
    kind: ParameterNode["kind"],
    defaultValue?: ExprNode | null,
  ): void => {
    const parameterName = reader.mangleIdentifier(arg, node);
    if (block.boundNames.has(parameterName)) throw reader.createSyntaxError(node);
    if (parameters.length === MAX_PARAMETER_COUNT)
      throw reader.createUnsupportedError(`a function with more than ${MAX_PARAMETER_COUNT} parameters`, node);
    block.boundNames.add(parameterName);
    parameters.push({ name: parameterName, kind, defaultValue: readOptionalExpression(reader, defaultValue) });
    if (annotation) hints.push(readExpression(reader, annotation));
  };
  const positionalArgs = [...posonlyargs, ...args];
  const firstDefaultIndex = positionalArgs.length - defaults.length;
  for (const [index, arg] of positionalArgs.entries())
    addParameter(arg, "positional", index < firstDefaultIndex ? null : defaults[index - firstDefaultIndex]);
  if (vararg) addParameter(vararg, "rest");
  for (const [index, arg] of kwonlyargs.entries()) addParameter(arg, "keyword", kw_defaults[index]);
  if (kwarg) addParameter(kwarg, "keywords");

  const returnHint = node.nodeType === "FunctionDef" ? readOptionalExpression(reader, node.returns) : null;
  if (returnHint) hints.push(returnHint);
  return {
    kind: "function",
    name,
    parameters,
    positionalOnlyCount: posonlyargs.length,
    hints,
    hasReturnHint: returnHint !== null,
    body: reader.readInBlock(block, readBody),
    block,
    line: node.lineno,
  };
}
