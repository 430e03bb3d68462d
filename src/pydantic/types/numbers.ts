// int, float and bool.

import { requireReal, tryUnwrapInt } from "../../python/runtime/arguments.ts";
import { getAttribute } from "../../python/runtime/attributes.ts";
import { comparePrimitives, equals, isTrue, tryUnwrapNumber } from "../../python/runtime/comparison.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { Instance, isEnumMember } from "../../python/runtime/instances.ts";
import { MAX_INT_DIGITS } from "../../python/runtime/repr.ts";
import { PyBytes, PyFloat, toInt } from "../../python/runtime/scalars.ts";
import { BOOL, BYTES, FLOAT, INT, NONE_TYPE, unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Ordering } from "../../python/runtime/values.ts";
import { type Int, PyObject, type Value } from "../../python/runtime/values.ts";
import { BOUND_CONSTRAINTS, formatRustFloat } from "../validation/constraints.ts";
import { createSchemaError } from "../validation/exceptions.ts";
import { NOT_FINITE_FAILURE, type ValidationFailure } from "../validation/failures.ts";
import { annotateWithMarker, defineConstraintFunction, type TypeGroup } from "../validation/markers.ts";
import {
  type Constraints,
  Exactness,
  type SchemaFamily,
  ValidationState,
  type Validator,
} from "../validation/validator.ts";
import { trimWhitespace } from "./strings.ts";

const INT_TYPE_FAILURE: ValidationFailure = ["int_type", "Input should be a valid integer"];
const INT_PARSING_FAILURE: ValidationFailure = [
  "int_parsing",
  "Input should be a valid integer, unable to parse string as an integer",
];
export const INT_SIZE_FAILURE: ValidationFailure = [
  "int_parsing_size",
  "Unable to parse input string as an integer, exceeded maximum size",
];
const INT_FROM_FLOAT_FAILURE: ValidationFailure = [
  "int_from_float",
  "Input should be a valid integer, got a number with a fractional part",
];
const FLOAT_TYPE_FAILURE: ValidationFailure = ["float_type", "Input should be a valid number"];
const FLOAT_PARSING_FAILURE: ValidationFailure = [
  "float_parsing",
  "Input should be a valid number, unable to parse string as a number",
];
const BOOL_TYPE_FAILURE: ValidationFailure = ["bool_type", "Input should be a valid boolean"];
const BOOL_PARSING_FAILURE: ValidationFailure = [
  "bool_parsing",
  "Input should be a valid boolean, unable to interpret input",
];

const NUMBER_CONSTRAINTS = ["strict", "multiple_of", ...BOUND_CONSTRAINTS.map(({ name }) => name)];
const FLOAT_PATTERN = /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$/i;
const TRUE_STRINGS = ["1", "on", "t", "true", "y", "yes"];
const FALSE_STRINGS = ["0", "off", "f", "false", "n", "no"];

function extractText(input: Value): string | undefined {
  const primitive = unwrapPrimitive(input);
  if (!(primitive instanceof PyBytes)) return typeof primitive === "string" ? primitive : undefined;
  if (primitive.type !== BYTES) throw new Unsupported("a bytearray in a field of numbers");
  return primitive.text;
}

function stripUnderscores(text: string): string {
  return /^_|_$|__/.test(text) ? text : text.replaceAll("_", "");
}

function parseInteger(text: string): Int | ValidationFailure {
  if (/^-?\d+$/.test(text) && text.length > MAX_INT_DIGITS && text[0] !== "0") return INT_SIZE_FAILURE;
  const [, sign, unsignedText] = /^([+-]?)(.*)$/s.exec(trimWhitespace(text)) as RegExpExecArray;
  const digits = stripUnderscores(unsignedText.replace(/^0[0_]*(?=[\d-])/, "").replace(/\.0+$/, ""));
  // Pydantic drops leading zeros even before a minus sign, so "0-3" is -3.
  if (sign !== "-" && unsignedText[0] === "0" && /^-(0|[1-9]\d*)$/.test(digits)) return parseInteger(digits);
  return /^\d+$/.test(digits) && digits.length <= MAX_INT_DIGITS ? toInt(BigInt(sign + digits)) : INT_PARSING_FAILURE;
}

function convertFloatToInt(value: number): Int | ValidationFailure {
  if (!Number.isFinite(value)) return NOT_FINITE_FAILURE;
  if (!Number.isInteger(value)) return INT_FROM_FLOAT_FAILURE;
  return Math.abs(value) >= 2 ** 63 ? INT_SIZE_FAILURE : toInt(BigInt(value));
}

/** Returns `input` as an int, or the validation failure. */
export function coerceInt(input: Value, isStrict: boolean, state: ValidationState): Int | ValidationFailure {
  if (typeof input === "number" || typeof input === "bigint") return input;
  const int = typeof input === "boolean" ? undefined : tryUnwrapInt(input);
  if (int !== undefined) {
    state.floorExactness(Exactness.strict);
    return int;
  }
  if (isStrict) return INT_TYPE_FAILURE;
  state.floorExactness(Exactness.lax);
  if (typeof input === "boolean") return Number(input);
  const text = extractText(input);
  if (text !== undefined) return parseInteger(text);
  const primitive = unwrapPrimitive(input);
  if (primitive instanceof PyFloat) return convertFloatToInt(primitive.value);
  const float = primitive instanceof PyObject ? primitive.convertToNumber?.("float") : undefined;
  if (!(float instanceof PyFloat))
    return isEnumMember(input) ? coerceInt(getAttribute(input, "value"), false, state) : INT_TYPE_FAILURE;
  if (primitive instanceof Instance) throw new Unsupported("an object with __float__ in a field of ints");
  if (!Number.isFinite(float.value)) return NOT_FINITE_FAILURE;
  const truncatedInt = (primitive as PyObject).convertToNumber?.("int") as Int;
  return equals(truncatedInt, primitive) ? truncatedInt : INT_FROM_FLOAT_FAILURE;
}

/** Returns `input` as a float value, or the validation failure. */
export function coerceFloat(input: Value, isStrict: boolean, state: ValidationState): number | ValidationFailure {
  if (input instanceof PyFloat) return input.value;
  const text = isStrict ? undefined : extractText(input);
  state.floorExactness(text !== undefined || typeof input === "boolean" ? Exactness.lax : Exactness.strict);
  if (text !== undefined) {
    const floatText = [trimWhitespace(text), stripUnderscores(text)].find((candidate) => FLOAT_PATTERN.test(candidate));
    return floatText === undefined ? FLOAT_PARSING_FAILURE : Number(floatText.replace(/inf.*/i, "Infinity"));
  }
  const number = isStrict && typeof input === "boolean" ? undefined : tryUnwrapNumber(input);
  if (number !== undefined)
    return typeof number === "bigint" && !Number.isFinite(Number(number)) ? FLOAT_TYPE_FAILURE : Number(number);
  const floatValue = input instanceof PyObject ? input.convertToNumber?.("float") : undefined;
  return floatValue instanceof PyFloat ? floatValue.value : FLOAT_TYPE_FAILURE;
}

interface NumberCheck {
  test: Ordering | ((value: number | bigint, limit: number | bigint) => boolean);
  limit: number | bigint;
  failure: ValidationFailure;
}

const MULTIPLE_OF_CONSTRAINT = {
  name: "multiple_of",
  operator: null,
  type: "multiple_of",
  description: "a multiple of",
};

function createNumberChecks(
  constraints: Constraints,
  toLimit: (limit: Value) => number | bigint,
  isMultiple: (value: number | bigint, divisor: number | bigint) => boolean,
): NumberCheck[] {
  const checks: NumberCheck[] = [];
  for (const { name, operator, type, description } of [MULTIPLE_OF_CONSTRAINT, ...BOUND_CONSTRAINTS]) {
    if (!constraints.has(name)) continue;
    const limit = toLimit(constraints.get(name) as Value);
    const failure: ValidationFailure = [
      type,
      `Input should be ${description} ${typeof limit === "number" ? formatRustFloat(limit) : limit}`,
    ];
    checks.push({ test: operator ?? isMultiple, limit, failure });
  }
  return checks;
}

function findFirstFailure(checks: readonly NumberCheck[], value: number | bigint): ValidationFailure | null {
  for (let index = 0; index < checks.length; index++) {
    const { test, limit, failure } = checks[index];
    if (!(typeof test === "string" ? comparePrimitives(test, value, limit) : test(value, limit))) return failure;
  }
  return null;
}

function toIntLimit(limit: Value): Int {
  const int = coerceInt(limit, false, new ValidationState());
  if (typeof int === "object") throw createSchemaError("a constraint on an int must be coercible to an integer");
  return int;
}

const intFamily: SchemaFamily = {
  kind: "int",
  constraints: NUMBER_CONSTRAINTS,
  build(constraints, isStrict): Validator {
    const checks = createNumberChecks(
      constraints,
      toIntLimit,
      (value, divisor) => BigInt(value) % BigInt(divisor) === 0n,
    );
    return {
      name: checks.length > 0 ? "constrained-int" : "int",
      validate(input, state) {
        const value = coerceInt(input, state.strict ?? isStrict, state);
        const failure = typeof value === "object" ? value : findFirstFailure(checks, value);
        return failure === null ? (value as Int) : state.addIssue(failure[0], failure[1], input);
      },
    };
  },
};

function isFloatMultiple(value: number | bigint, divisor: number | bigint): boolean {
  const [number, floatDivisor] = [Number(value), Number(divisor)];
  const quotient = number / floatDivisor;
  return !(Math.abs(number - Math.sign(quotient) * Math.round(Math.abs(quotient)) * floatDivisor) > 1e-9);
}

const floatFamily: SchemaFamily = {
  kind: "float",
  constraints: [...NUMBER_CONSTRAINTS, "allow_inf_nan"],
  build(constraints, isStrict, config): Validator {
    const checks = createNumberChecks(constraints, requireReal, isFloatMultiple);
    const name = checks.length > 0 ? "constrained-float" : "float";
    if (!isTrue(constraints.get("allow_inf_nan") ?? config.get("allow_inf_nan") ?? true)) {
      checks.unshift({ test: Number.isFinite, limit: 0, failure: NOT_FINITE_FAILURE });
    }
    return {
      name,
      validate(input, state) {
        const value = coerceFloat(input, state.strict ?? isStrict, state);
        const failure = typeof value === "object" ? value : findFirstFailure(checks, value);
        if (failure !== null) return state.addIssue(failure[0], failure[1], input);
        return input instanceof PyFloat ? input : new PyFloat(value as number);
      },
    };
  },
};

function coerceBool(input: Value): boolean | ValidationFailure {
  const lowercaseText = extractText(input)?.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (lowercaseText !== undefined)
    return (
      TRUE_STRINGS.includes(lowercaseText) || (FALSE_STRINGS.includes(lowercaseText) ? false : BOOL_PARSING_FAILURE)
    );
  const floatValue = input instanceof PyObject ? input.convertToNumber?.("float") : undefined;
  const numericValue = tryUnwrapNumber(floatValue ?? input);
  if (typeof numericValue === "bigint")
    return BigInt.asIntN(64, numericValue) === numericValue ? BOOL_PARSING_FAILURE : BOOL_TYPE_FAILURE;
  const number = Number(numericValue);
  if (!Number.isInteger(number) || Math.abs(number) >= 2 ** 63) return BOOL_TYPE_FAILURE;
  return number === 1 || (number === 0 ? false : BOOL_PARSING_FAILURE);
}

const boolFamily: SchemaFamily = {
  kind: "bool",
  constraints: ["strict"],
  build: (_constraints, isStrict) => ({
    name: "bool",
    validate(input, state) {
      if (typeof input === "boolean") return input;
      state.floorExactness(Exactness.lax);
      const value = (state.strict ?? isStrict) ? BOOL_TYPE_FAILURE : coerceBool(input);
      return typeof value === "boolean" ? value : state.addIssue(...value, input);
    },
  }),
};

const noneFamily: SchemaFamily = {
  kind: "none",
  constraints: [],
  build: () => ({
    name: "none",
    validate: (input, state) =>
      input === null ? null : state.addIssue("none_required", "Input should be None", input),
  }),
};

const SIGN_CONSTRAINTS = { Positive: "gt", Negative: "lt", NonNegative: "ge", NonPositive: "le" };

export const NUMBER_TYPE_GROUP: TypeGroup = {
  families: [
    [INT, intFamily],
    [FLOAT, floatFamily],
    [BOOL, boolFamily],
    [NONE_TYPE, noneFamily],
  ],
  constants: {
    ...Object.fromEntries(
      Object.entries(SIGN_CONSTRAINTS).flatMap(([prefix, bound]) => [
        [`${prefix}Int`, annotateWithMarker(INT, bound, 0)],
        [`${prefix}Float`, annotateWithMarker(FLOAT, bound, 0)],
      ]),
    ),
    StrictInt: annotateWithMarker(INT, "strict", true),
    StrictFloat: annotateWithMarker(FLOAT, "strict", true),
    StrictBool: annotateWithMarker(BOOL, "strict", true),
    FiniteFloat: annotateWithMarker(FLOAT, "allow_inf_nan", false),
  },
  functions: {
    ...defineConstraintFunction("conint", "strict gt ge lt le multiple_of", INT),
    ...defineConstraintFunction("confloat", "strict gt ge lt le multiple_of allow_inf_nan", FLOAT),
  },
};
