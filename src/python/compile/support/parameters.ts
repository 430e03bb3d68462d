// Binds a call's arguments to a function's parameters, with CPython's error messages.
import { formatMissingArguments, formatTooManyArguments } from "../../runtime/call-errors.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { createTypeError, type PyException } from "../../runtime/exceptions.ts";
import type { Parameter } from "../../runtime/functions.ts";
import type { Keywords, Value } from "../../runtime/values.ts";
import type { FunctionNode } from "../../syntax/ast.ts";

export type Defaults = readonly (Value | undefined)[] | null;

/** The compile-time information about a function. */
export class FunctionMetadata {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly hasReturnHint: boolean;
  readonly isGenerator: boolean;
  private readonly positionalOnlyCount: number;
  private readonly positionalCount: number;
  private readonly varargsIndex: number;
  private readonly kwargsIndex: number;

  constructor(
    { name, parameters: nodes, positionalOnlyCount, hasReturnHint, block }: FunctionNode,
    readonly qualifiedName: string,
  ) {
    this.name = name;
    this.positionalOnlyCount = positionalOnlyCount;
    this.hasReturnHint = hasReturnHint;
    this.isGenerator = block.hasYield;
    this.parameters = nodes.map(({ name, kind, defaultValue }) => ({ name, kind, hasDefault: defaultValue !== null }));
    this.positionalCount = nodes.filter(({ kind }) => kind === "positional").length;
    this.varargsIndex = nodes.findIndex(({ kind }) => kind === "rest");
    this.kwargsIndex = nodes.findIndex(({ kind }) => kind === "keywords");
  }

  /** Returns one value for each parameter. */
  bindArguments(args: readonly Value[], keywords: Keywords, defaults: Defaults): readonly Value[] {
    const { parameters, positionalCount, varargsIndex, kwargsIndex } = this;
    if (keywords === null && args.length === positionalCount && positionalCount === parameters.length) return args;
    const values: (Value | undefined)[] = args.slice(0, positionalCount);
    if (varargsIndex !== -1) values[varargsIndex] = new PyTuple(args.slice(positionalCount));
    if (kwargsIndex !== -1) values[kwargsIndex] = new PyDict();
    if (keywords !== null) this.bindKeywords(values, keywords);
    if (args.length > positionalCount && varargsIndex === -1)
      throw this.createTooManyArgumentsError(args.length, values);
    let isComplete = true;
    for (let index = 0; index < parameters.length; index++) {
      if (values[index] === undefined) values[index] = defaults?.[index];
      if (values[index] === undefined) isComplete = false;
    }
    if (!isComplete) throw this.createMissingArgumentsError(values);
    return values as Value[];
  }

  private createCallError(message: string): PyException {
    return createTypeError(`${this.qualifiedName}() ${message}`);
  }

  private bindKeywords(values: (Value | undefined)[], keywords: ReadonlyMap<string, Value>): void {
    const { parameters, positionalOnlyCount, varargsIndex, kwargsIndex } = this;
    for (const [keyword, value] of keywords) {
      const index = parameters.findIndex(({ name }) => name === keyword);
      if (index >= positionalOnlyCount && index !== varargsIndex && index !== kwargsIndex) {
        if (values[index] !== undefined) throw this.createCallError(`got multiple values for argument '${keyword}'`);
        values[index] = value;
      } else if (kwargsIndex !== -1) {
        (values[kwargsIndex] as PyDict).set(keyword, value);
      } else {
        const positionalOnlyNames = parameters
          .slice(0, positionalOnlyCount)
          .flatMap(({ name }) => (keywords.has(name) ? [name] : []));
        throw this.createCallError(
          positionalOnlyNames.length > 0
            ? `got some positional-only arguments passed as keyword arguments: '${positionalOnlyNames.join(", ")}'`
            : `got an unexpected keyword argument '${keyword}'`,
        );
      }
    }
  }

  private createTooManyArgumentsError(argumentCount: number, values: readonly (Value | undefined)[]): PyException {
    const { parameters, positionalCount } = this;
    const requiredCount = parameters.filter(({ kind, hasDefault }) => kind === "positional" && !hasDefault).length;
    const keywordOnlyCount = parameters.filter(
      ({ kind }, index) => kind === "keyword" && values[index] !== undefined,
    ).length;
    return this.createCallError(
      formatTooManyArguments(requiredCount, positionalCount, argumentCount, keywordOnlyCount),
    );
  }

  private createMissingArgumentsError(values: readonly (Value | undefined)[]): PyException {
    const missingParameters = this.parameters.filter((_, index) => values[index] === undefined);
    const names = missingParameters.filter(({ kind }) => kind === missingParameters[0].kind).map(({ name }) => name);
    const kind = missingParameters[0].kind === "positional" ? "positional" : "keyword-only";
    return this.createCallError(formatMissingArguments(kind, names));
  }
}
