// Helpers shared by the modules that create classes: enum, dataclasses, named tuples and TypedDict.

import { requireString } from "../runtime/arguments.ts";
import { formatMissingArguments, formatTooManyArguments } from "../runtime/call-errors.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import type { ClassDefinition } from "../runtime/types.ts";
import type { Keywords, Value } from "../runtime/values.ts";

/**
 * Builds the class definition equivalent to a call such as `TypedDict("Movie", {...})`. `annotations` holds (name,
 * type) pairs.
 */
export function createSyntheticDefinition(
  name: Value,
  bases: readonly Value[],
  annotations: readonly (readonly Value[])[] = [],
): ClassDefinition {
  consumeSteps(annotations.length + 20);
  return {
    name: requireString(name),
    bases,
    keywords: null,
    namespace: new Map(),
    annotations: new Map(annotations.map(([field, annotation = null]) => [requireString(field), () => annotation])),
    evaluate() {
      throw new Unsupported("a forward reference in a class created with the functional syntax");
    },
  };
}

interface FieldParameter {
  name: string;
  hasDefault: boolean;
  isKeywordOnly: boolean;
}

function checkRequiredArguments(
  callee: string,
  kind: "positional" | "keyword-only",
  parameters: readonly FieldParameter[],
  boundArguments: ReadonlyMap<string, Value>,
): void {
  const missingNames = parameters.flatMap(({ name, hasDefault }) =>
    hasDefault || boundArguments.has(name) ? [] : [name],
  );
  if (missingNames.length > 0) throw createTypeError(`${callee}() ${formatMissingArguments(kind, missingNames)}`);
}

/** Binds a generated constructor's arguments to its fields. The argument counts in Python's messages include `self`. */
export function bindFields(
  callee: string,
  parameters: readonly FieldParameter[],
  args: readonly Value[],
  keywords: Keywords,
): Map<string, Value> {
  consumeSteps(parameters.length);
  const positionalParameters = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const boundArguments = new Map(
    positionalParameters.slice(0, args.length).map(({ name }, index) => [name, args[index]]),
  );
  for (const [keyword, value] of keywords ?? []) {
    consumeSteps(parameters.length >> 3);
    if (!parameters.some(({ name }) => name === keyword))
      throw createTypeError(`${callee}() got an unexpected keyword argument '${keyword}'`);
    if (boundArguments.has(keyword)) throw createTypeError(`${callee}() got multiple values for argument '${keyword}'`);
    boundArguments.set(keyword, value);
  }
  if (args.length > positionalParameters.length) {
    const requiredCount = positionalParameters.filter(({ hasDefault }) => !hasDefault).length;
    const keywordOnlyCount = boundArguments.size - positionalParameters.length;
    throw createTypeError(
      `${callee}() ${formatTooManyArguments(requiredCount + 1, positionalParameters.length + 1, args.length + 1, keywordOnlyCount)}`,
    );
  }
  checkRequiredArguments(callee, "positional", positionalParameters, boundArguments);
  checkRequiredArguments(callee, "keyword-only", parameters, boundArguments);
  return boundArguments;
}
