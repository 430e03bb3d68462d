// Applies a constraint to a schema. As in Pydantic, a constraint that the type does not enforce is checked after
// validation.

import { requireReal, tryUnwrapInt } from "../../python/runtime/arguments.ts";
import { compare, isTrue, tryUnwrapNumber } from "../../python/runtime/comparison.ts";
import {
  createPyError,
  createTypeError,
  isException,
  RUNTIME_ERROR,
  TYPE_ERROR,
} from "../../python/runtime/exceptions.ts";
import { getLength } from "../../python/runtime/iteration.ts";
import { applyBinaryOperator } from "../../python/runtime/operators.ts";
import { repr, str } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Ordering, Value } from "../../python/runtime/values.ts";
import { DIGIT_CHECKS } from "./digits.ts";
import { getPluralSuffix, NOT_FINITE_FAILURE, type ValidationFailure } from "./failures.ts";
import { createAfterSchema, Schema, wrapSchema } from "./schema.ts";
import type { SchemaFamily } from "./validator.ts";

type ConstraintCheck = (value: Value, limit: Value) => ValidationFailure | null;

/** The bound constraints, in the order in which pydantic-core checks them. */
export const BOUND_CONSTRAINTS: readonly { name: string; operator: Ordering; type: string; description: string }[] = [
  { name: "le", operator: "<=", type: "less_than_equal", description: "less than or equal to" },
  { name: "lt", operator: "<", type: "less_than", description: "less than" },
  { name: "ge", operator: ">=", type: "greater_than_equal", description: "greater than or equal to" },
  { name: "gt", operator: ">", type: "greater_than", description: "greater than" },
];

/** Formats a float as Rust does: without an exponent or a trailing ".0". */
export function formatRustFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  const [, sign, digits, fraction = "", exponent] = /^(-?)(\d)\.?(\d+)?e(.+)$/.exec(String(value)) ?? [];
  if (exponent === undefined) return Object.is(value, -0) ? "-0" : String(value);
  const power = Number(exponent);
  return (
    sign + (power < 0 ? `0.${"0".repeat(-power - 1)}${digits}${fraction}` : (digits + fraction).padEnd(power + 1, "0"))
  );
}

function formatLimit(limit: Value): string {
  const primitive = unwrapPrimitive(limit);
  if (primitive instanceof PyFloat) return formatRustFloat(primitive.value);
  return typeof primitive === "string"
    ? primitive
    : tryUnwrapNumber(primitive) === undefined
      ? repr(limit)
      : String(tryUnwrapInt(primitive));
}

function createLengthFailure(type: string, qualifier: string, limit: Value, actualLength: number): ValidationFailure {
  return [
    type,
    `Value should have ${qualifier} ${str(limit)} item${getPluralSuffix(limit)} after validation, not ${actualLength}`,
  ];
}

const CONSTRAINT_CHECKS: Record<string, ConstraintCheck> = {
  ...DIGIT_CHECKS,
  ...Object.fromEntries(
    BOUND_CONSTRAINTS.map(({ name, operator, type, description }): [string, ConstraintCheck] => [
      name,
      (value, limit) =>
        compare(operator, value, limit) ? null : [type, `Input should be ${description} ${formatLimit(limit)}`],
    ]),
  ),
  multiple_of: (value, limit) =>
    isTrue(applyBinaryOperator("%", value, limit))
      ? ["multiple_of", `Input should be a multiple of ${formatLimit(limit)}`]
      : null,
  min_length: (value, limit) =>
    compare(">=", getLength(value), limit)
      ? null
      : createLengthFailure("too_short", "at least", limit, getLength(value)),
  max_length: (value, limit) =>
    compare("<=", getLength(value), limit) ? null : createLengthFailure("too_long", "at most", limit, getLength(value)),
  allow_inf_nan: (value) => (Number.isFinite(requireReal(value)) ? null : NOT_FINITE_FAILURE),
};

const CHECK_FUNCTION_NAMES: Record<string, string> = {
  ...Object.fromEntries(
    BOUND_CONSTRAINTS.map(({ name, type }) => [name, `${type.replace("_equal", "_or_equal")}_validator`]),
  ),
  allow_inf_nan: "forbid_inf_nan_check",
};

/**
 * Validates the output of `innerSchema` with `outerSchema`. This applies a string constraint to a non-string schema.
 */
function chainConstraint(innerSchema: Schema, outerSchema: Schema, constraint: string): Schema {
  const { family } = wrapSchema("chain", innerSchema, (innerValidator, config) => {
    const outerValidator = outerSchema.build(config);
    return {
      name: `chain[${innerValidator.name},function-wrap[_apply_constraint_with_incompatibility_info()]]`,
      rejectsJson: innerValidator.rejectsJson,
      validate(input, state) {
        const value = innerValidator.validate(input, state);
        if (value === undefined) return undefined;
        const issueStart = state.issues.length;
        const result = outerValidator.validate(value, state);
        if (result !== undefined) return result;
        if (!state.issues[issueStart].type.includes("type")) return undefined;
        throw createTypeError(
          `Unable to apply constraint '${constraint}' to supplied value ${str(value)} for schema of type '${innerSchema.kind}'`,
        );
      },
    };
  });
  return new Schema(family);
}

function addConstraintCheck(schema: Schema, name: string, limit: Value): Schema {
  return createAfterSchema(CHECK_FUNCTION_NAMES[name] ?? `${name}_validator`, schema, (value, input, state) => {
    try {
      const failure = CONSTRAINT_CHECKS[name](value, limit);
      return failure === null ? value : state.addIssue(...failure, input);
    } catch (error) {
      if (!isException(error, TYPE_ERROR) || name === "allow_inf_nan") throw error;
      throw createTypeError(`Unable to apply constraint '${name}' to supplied value ${str(value)}`);
    }
  });
}

const STRING_CONSTRAINTS = ["pattern", "strip_whitespace", "to_upper", "to_lower", "coerce_numbers_to_str"];

/** `stringFamily` is the schema family of `str`. */
export function applyConstraint(schema: Schema, name: string, limit: Value, stringFamily: SchemaFamily): Schema {
  const { kind, family, shape } = schema;
  if (family.constraints.includes(name)) return schema.withConstraint(name, limit);
  schema.assertNotOpaque(name);
  const appliesToInner = kind === "nullable" || (name === "strict" && kind.startsWith("function-"));
  if (appliesToInner && shape.inner && shape.withInner)
    return shape.withInner(applyConstraint(shape.inner, name, limit, stringFamily));
  if (STRING_CONSTRAINTS.includes(name))
    return chainConstraint(schema, new Schema(stringFamily).withConstraint(name, limit), name);
  if (Object.hasOwn(CONSTRAINT_CHECKS, name) && !(name === "allow_inf_nan" && isTrue(limit)))
    return addConstraintCheck(schema, name, limit);
  throw createPyError(RUNTIME_ERROR, `Unable to apply constraint '${name}' to schema '${kind}'`);
}
