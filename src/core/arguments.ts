import * as v from "valibot";
import { quoteValue, UsageError } from "./errors.ts";
import { formatUnknownName } from "./names.ts";

/** Named arguments. Each entry's error message says what the value must be, such as "a string". */
export type ArgumentSchema = v.StrictObjectSchema<v.ObjectEntries, undefined>;

export type ValidationResult<T> = { ok: true; value: T } | { ok: false; problem: string };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Fills in defaults, or returns a one-line message that names the invalid argument and its expected value. */
export function checkArguments<S extends ArgumentSchema>(
  schema: S,
  input: unknown,
): ValidationResult<v.InferOutput<S>> {
  if (!isObject(input)) return { ok: false, problem: `arguments must be a JSON object, got ${quoteValue(input)}` };
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return { ok: true, value: result.output };
  // A misspelled key also causes a missing key, and the misspelling is the more useful error.
  const knownKeys = Object.keys(schema.entries);
  const unknownKey = Object.keys(input).find((name) => !knownKeys.includes(name));
  if (unknownKey !== undefined) return { ok: false, problem: formatUnknownName("argument", unknownKey, knownKeys) };
  const [issue] = result.issues;
  const name = v.getDotPath(issue);
  if (issue.input === undefined) return { ok: false, problem: `${name} is required` };
  return { ok: false, problem: `${name} must be ${issue.message}, got ${quoteValue(issue.input)}` };
}

/** Like `checkArguments`, but throws a UsageError whose message starts with `errorPrefix`. */
export function parseArguments<S extends ArgumentSchema>(
  errorPrefix: string,
  schema: S,
  input: unknown,
): v.InferOutput<S> {
  const result = checkArguments(schema, input);
  if (!result.ok) throw new UsageError(`${errorPrefix}: ${result.problem}`);
  return result.value;
}

export function createIntegerSchema(min: number, max?: number): v.GenericSchema<number> {
  const expectation = max === undefined ? `an integer of at least ${min}` : `an integer from ${min} to ${max}`;
  return v.pipe(
    v.number(expectation),
    v.integer(expectation),
    v.minValue(min, expectation),
    v.maxValue(max ?? 2 ** 50, expectation),
  );
}

/** The schema of a count in stored data. */
export const COUNT_SCHEMA = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export function createFractionSchema(): v.GenericSchema<number> {
  const expectation = "a number from 0 to 1";
  return v.pipe(v.number(expectation), v.minValue(0, expectation), v.maxValue(1, expectation));
}

/** Returns undefined unless `text` is a JSON object. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
