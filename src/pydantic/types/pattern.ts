// The `pattern` constraint, and re.Pattern as the type of a field.
import { RE_ERROR } from "../../python/modules/re/errors.ts";
import { PATTERN, PyPattern, toPattern } from "../../python/modules/re/pattern.ts";
import { compileRegex, type Regex } from "../../python/regex/regex.ts";
import { getChildNodes, PatternError, type RegexNode } from "../../python/regex/tree.ts";
import { isException, Unsupported } from "../../python/runtime/exceptions.ts";
import { getTypeName, STR, unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { createSchemaError } from "../validation/exceptions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import type { Validator } from "../validation/validator.ts";

/**
 * Rust rejects a pattern that compiles to more than 10 MB, such as `\w{1,255}`. Each row has measured repeat counts of
 * a character class: one known to be within the limit, and one known to exceed it.
 */
const REPEAT_LIMITS: readonly [source: RegExp, safeCount: number, overflowCount: number][] = [
  [/^\[\^?(\\u\{\w\w?\}|-|\\p\{White_Space\}|\\p\{Nd\})*\\p\{Alphabetic\}/, 205, 240],
  [/\\p\{(?!Nd\}|White_Space\})/, 200, Infinity],
  [/\\p\{Nd\}/, 1500, Infinity],
  [/\\p|\\u\{\w{3}/, 4000, Infinity],
  [/\[\^/, 10_000, Infinity],
  [/./, 50_000, Infinity],
];

/** Returns lower and upper bounds on the compiled size of `node`, as fractions of Rust's size limit. */
function estimateSizeRatio(node: RegexNode): [number, number] {
  if (node.kind === "character") {
    const [, safeCount, overflowCount] = REPEAT_LIMITS.find(([source]) => source.test(node.source)) ?? REPEAT_LIMITS[0];
    return [1 / overflowCount, 1 / safeCount];
  }
  const repeatCount =
    node.kind === "repeat" ? (node.maxCount === Infinity ? Math.max(1, node.minCount) : node.maxCount) : 1;
  return getChildNodes(node)
    .map(estimateSizeRatio)
    .reduce((sum, [minRatio, maxRatio]) => [sum[0] + minRatio * repeatCount, sum[1] + maxRatio * repeatCount], [0, 0]);
}

function compileRustRegex(text: string): Regex {
  try {
    const regex = compileRegex(text, "rust", 0);
    const [minRatio, maxRatio] = text.includes("{") ? estimateSizeRatio(regex.tree.root) : [0, 0];
    if (minRatio > 1) throw createSchemaError(`the pattern ${text} is too large for Rust's regex crate`);
    if (maxRatio > 1) throw new Unsupported("a pattern near the size limit of Rust's regex crate");
    return regex;
  } catch (error) {
    throw error instanceof PatternError ? createSchemaError(`the pattern ${text} is refused: ${error.message}`) : error;
  }
}

/**
 * Compiles the `pattern` constraint: a string, or a compiled `re.Pattern`, which selects Python's engine. Throws a
 * PyException, as Pydantic does at load time, for a pattern that the engine rejects.
 */
export function compilePattern(
  pattern: Value,
  engine: "rust-regex" | "python-re",
): { text: string; test(input: string): boolean } {
  const text = pattern instanceof PyPattern ? pattern.text : unwrapPrimitive(pattern);
  if (typeof text !== "string")
    throw createSchemaError(`a pattern must be a str or re.Pattern, not ${getTypeName(pattern)}`);
  const regex =
    pattern instanceof PyPattern || engine === "python-re" ? toPattern(pattern).regex : compileRustRegex(text);
  return { text, test: (input) => regex.test(input) };
}

function createPatternValidator(name: string): Validator {
  return {
    name: `function-plain[${name}()]`,
    validate(input, state) {
      if (!(input instanceof PyPattern) && typeof unwrapPrimitive(input) !== "string")
        return state.addCustomIssue("pattern_type", "Input should be a valid pattern", input);
      try {
        return toPattern(input);
      } catch (error) {
        if (!isException(error, RE_ERROR)) throw error;
        return state.addCustomIssue("pattern_regex", "Input should be a valid regular expression", input);
      }
    },
  };
}

export const PATTERN_TYPE_GROUP: TypeGroup = {
  resolve(origin, args) {
    if (origin !== PATTERN) return undefined;
    if (args.some((arg) => arg !== STR)) throw new Unsupported("a pattern whose type argument is not str");
    const validator = createPatternValidator(args.length === 0 ? "pattern_either_validator" : "pattern_str_validator");
    return new Schema({ kind: "function-plain", constraints: [], build: () => validator });
  },
};
