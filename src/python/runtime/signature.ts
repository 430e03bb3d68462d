import { createTypeError, Unsupported } from "./exceptions.ts";
import type { Keywords, Value } from "./values.ts";

const NO_KEYWORDS: ReadonlyMap<string, Value> = new Map();

/**
 * Parameters in the notation of Python's documentation, with `?` after optional ones: "split(sep?, maxsplit?)",
 * "max(*items, key?)". A trailing "/" marks a positional-only built-in, for which CPython uses different error
 * messages.
 */
export class Signature {
  readonly name: string;
  private readonly parameterNames: string[];
  private readonly requiredCount: number;
  private readonly positionalCount: number;
  private readonly varargsIndex: number;
  private readonly hasKwargs: boolean;
  private readonly isNonVariadic: boolean;
  private readonly isPositionalOnly: boolean;

  constructor(text: string) {
    const [name, parameterList] = text.split(/[()]/);
    const parameterTokens = parameterList.split(", ").filter((token) => token !== "" && token !== "/");
    this.isPositionalOnly = parameterList.endsWith("/");
    const starIndex = parameterTokens.findIndex((token) => token.startsWith("*"));
    const namedTokens = parameterTokens.filter((token) => token !== "*" && !token.startsWith("**"));
    this.name = name;
    this.parameterNames = namedTokens.map((token) => token.replace("?", ""));
    this.positionalCount = starIndex === -1 ? parameterTokens.length : starIndex;
    this.requiredCount = parameterTokens.slice(0, this.positionalCount).filter((token) => !token.endsWith("?")).length;
    this.varargsIndex = namedTokens.findIndex((token) => token.startsWith("*"));
    this.hasKwargs = parameterTokens.some((token) => token.startsWith("**"));
    this.isNonVariadic = this.varargsIndex === -1 && !this.hasKwargs;
  }

  bindArguments(args: readonly Value[], keywords: Keywords): readonly unknown[] {
    const canPassThrough =
      this.isNonVariadic &&
      keywords === null &&
      args.length >= this.requiredCount &&
      args.length <= this.positionalCount;
    return canPassThrough ? args : this.mapArgumentsToParameters(args, keywords);
  }

  private mapArgumentsToParameters(args: readonly Value[], keywords: Keywords): readonly unknown[] {
    const { name, parameterNames, positionalCount, requiredCount, varargsIndex, hasKwargs } = this;
    if (this.isPositionalOnly && keywords === null) {
      const [limitKind, expectedCount] =
        args.length > positionalCount ? ["most", positionalCount] : ["least", requiredCount];
      throw createTypeError(
        `${name} expected at ${limitKind} ${expectedCount} argument${expectedCount === 1 ? "" : "s"}, got ${args.length}`,
      );
    }
    if (args.length > positionalCount && varargsIndex === -1)
      throw createTypeError(`${name}() takes at most ${positionalCount} arguments (${args.length} given)`);
    const boundArgs: unknown[] = args.slice(0, positionalCount);
    if (varargsIndex !== -1) boundArgs[varargsIndex] = args.slice(positionalCount);
    if (keywords === null && !hasKwargs && args.length >= requiredCount) return boundArgs;
    const extraKeywords = hasKwargs ? new Map<string, Value>() : null;
    for (const [keyword, value] of keywords ?? NO_KEYWORDS) {
      const index = parameterNames.indexOf(keyword);
      if (index !== -1 && boundArgs[index] !== undefined)
        throw createTypeError(`${name}() got multiple values for argument '${keyword}'`);
      if (index !== -1) boundArgs[index] = value;
      else if (extraKeywords !== null) extraKeywords.set(keyword, value);
      // CPython may accept this keyword, so the error is Unsupported and not a TypeError.
      else throw new Unsupported(`the argument ${keyword} of ${name}()`);
    }
    if (hasKwargs) boundArgs[parameterNames.length] = extraKeywords;
    for (let index = 0; index < requiredCount; index++) {
      if (boundArgs[index] === undefined)
        throw createTypeError(`${name}() missing required argument '${parameterNames[index]}' (pos ${index + 1})`);
    }
    return boundArgs;
  }
}
