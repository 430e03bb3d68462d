import { computeRemainder, divideDecimals } from "../../python/modules/decimal/arithmetic.ts";
import { getCurrentContext } from "../../python/modules/decimal/context.ts";
import { DECIMAL, PyDecimal } from "../../python/modules/decimal/decimal.ts";
import {
  compareNumbers,
  createDecimalFromInteger,
  type DecimalNumber,
  isNan,
  isZero,
  ONE,
} from "../../python/modules/decimal/number.ts";
import { normalizeDecimal } from "../../python/modules/decimal/rounding.ts";
import { DECIMAL_EXCEPTION } from "../../python/modules/decimal/signals.ts";
import { convertDecimalToString, parseDecimal } from "../../python/modules/decimal/text.ts";
import { tryUnwrapInt } from "../../python/runtime/arguments.ts";
import { comparePrimitives, isTrue } from "../../python/runtime/comparison.ts";
import { isException, Unsupported } from "../../python/runtime/exceptions.ts";
import { str } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { BOUND_CONSTRAINTS } from "../validation/constraints.ts";
import { countDigits, DIGIT_FAILURES } from "../validation/digits.ts";
import { createSchemaError } from "../validation/exceptions.ts";
import { createInstanceFailure, NOT_FINITE_FAILURE, type ValidationFailure } from "../validation/failures.ts";
import { defineConstraintFunction, type TypeGroup } from "../validation/markers.ts";
import { type Constraints, Exactness, type SchemaFamily, type Validator } from "../validation/validator.ts";

const DECIMAL_INSTANCE_FAILURE: ValidationFailure = createInstanceFailure("Decimal");
const DECIMAL_TYPE_FAILURE: ValidationFailure = [
  "decimal_type",
  "Decimal input should be an integer, float, string or Decimal object",
];
const DECIMAL_PARSING_FAILURE: ValidationFailure = ["decimal_parsing", "Input should be a valid decimal"];
const CONSTRAINT_NAMES = "strict gt ge lt le multiple_of max_digits decimal_places allow_inf_nan";

type DecimalCheck = (value: DecimalNumber) => ValidationFailure | null;

/** Returns a Decimal or a failure. A float is converted through its shortest repr, so 0.1 becomes Decimal("0.1"). */
function coerceDecimal(input: Value): PyDecimal | ValidationFailure {
  if (input instanceof PyDecimal) return input;
  const primitive = unwrapPrimitive(input);
  if (typeof primitive === "number" || typeof primitive === "bigint")
    return new PyDecimal(createDecimalFromInteger(primitive));
  if (typeof primitive !== "string" && !(primitive instanceof PyFloat)) return DECIMAL_TYPE_FAILURE;
  try {
    return new PyDecimal(parseDecimal(typeof primitive === "string" ? primitive : str(input)));
  } catch (error) {
    if (isException(error, DECIMAL_EXCEPTION)) return DECIMAL_PARSING_FAILURE;
    throw error;
  }
}

function getDigitLimit(constraints: Constraints, name: string): number {
  const limit = constraints.get(name);
  if (limit === undefined) return Number.POSITIVE_INFINITY;
  const digitCount = tryUnwrapInt(limit);
  if (digitCount === undefined || digitCount < 0)
    throw createSchemaError(`'${name}' must be an integer that is not negative`);
  return Number(digitCount);
}

function tryNormalize(value: DecimalNumber): DecimalNumber {
  try {
    return normalizeDecimal(value, getCurrentContext());
  } catch (error) {
    if (isException(error, DECIMAL_EXCEPTION)) return value;
    throw error;
  }
}

/** A number violates a digit limit only if both its original and its normalised form exceed the limit. */
function createDigitsCheck(constraints: Constraints): DecimalCheck {
  const maxDigits = getDigitLimit(constraints, "max_digits");
  const maxDecimalPlaces = getDigitLimit(constraints, "decimal_places");
  const maxIntegerDigits = Number.isFinite(maxDecimalPlaces)
    ? Math.max(0, maxDigits - maxDecimalPlaces)
    : Number.POSITIVE_INFINITY;
  const limits = [maxDigits, maxDecimalPlaces, maxIntegerDigits];
  return (value) => {
    const originalCounts = countDigits(value);
    if (originalCounts.every((digitCount, index) => digitCount <= limits[index])) return null;
    const normalizedCounts = countDigits(tryNormalize(value));
    const violatedIndex = limits.findIndex(
      (limit, index) => Math.min(originalCounts[index], normalizedCounts[index]) > limit,
    );
    return violatedIndex === -1 ? null : DIGIT_FAILURES[violatedIndex](limits[violatedIndex]);
  };
}

function isMultiple(value: DecimalNumber, divisor: DecimalNumber): boolean {
  const context = getCurrentContext();
  return isZero(computeRemainder(divideDecimals(value, divisor, context), ONE, context));
}

function createLimitChecks(constraints: Constraints): DecimalCheck[] {
  const checks: DecimalCheck[] = [];
  const addCheck = (
    name: string,
    type: string,
    description: string,
    predicate: (value: DecimalNumber, limit: DecimalNumber) => boolean,
  ): void => {
    if (!constraints.has(name)) return;
    const limit = coerceDecimal(constraints.get(name) as Value);
    if (!(limit instanceof PyDecimal)) throw createSchemaError(`'${name}' must be coercible to a Decimal instance`);
    if (isNan(limit.number)) throw new Unsupported("NaN as a constraint on a Decimal");
    const failure: ValidationFailure = [type, `Input should be ${description} ${convertDecimalToString(limit.number)}`];
    checks.push((value) => (predicate(value, limit.number) ? null : failure));
  };
  addCheck("multiple_of", "multiple_of", "a multiple of", isMultiple);
  for (const { name, operator, type, description } of BOUND_CONSTRAINTS)
    addCheck(
      name,
      type,
      description,
      (value, limit) => !isNan(value) && comparePrimitives(operator, compareNumbers(value, limit), 0),
    );
  return checks;
}

const decimalFamily: SchemaFamily = {
  kind: "decimal",
  constraints: CONSTRAINT_NAMES.split(" "),
  build(constraints, isStrict, config): Validator {
    const allowsInfNan = isTrue(constraints.get("allow_inf_nan") ?? config.get("allow_inf_nan") ?? false);
    const checks = createLimitChecks(constraints);
    if (constraints.has("max_digits") || constraints.has("decimal_places")) {
      if (allowsInfNan) throw createSchemaError("allow_inf_nan=True cannot be used with max_digits or decimal_places");
      checks.unshift(createDigitsCheck(constraints));
    }
    return {
      name: "decimal",
      rejectsJson: isStrict,
      validate(input, state) {
        if (!(input instanceof PyDecimal)) {
          if (state.strict ?? isStrict) return state.addIssue(...DECIMAL_INSTANCE_FAILURE, input);
          state.floorExactness(Exactness.lax);
        }
        const value = coerceDecimal(input);
        if (!(value instanceof PyDecimal)) return state.addIssue(...value, input);
        if (!allowsInfNan && value.number.kind !== "finite") return state.addIssue(...NOT_FINITE_FAILURE, input);
        for (const check of checks) {
          const failure = check(value.number);
          if (failure !== null) return state.addIssue(...failure, input);
        }
        return value;
      },
    };
  },
};

export const DECIMAL_TYPE_GROUP: TypeGroup = {
  families: [[DECIMAL, decimalFamily]],
  functions: defineConstraintFunction("condecimal", CONSTRAINT_NAMES, DECIMAL),
};
