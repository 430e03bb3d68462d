// Digit counting and error messages for `max_digits` and `decimal_places`.

import { getCurrentContext } from "../../python/modules/decimal/context.ts";
import { PyDecimal } from "../../python/modules/decimal/decimal.ts";
import { countCoefficientDigits, type DecimalNumber } from "../../python/modules/decimal/number.ts";
import { normalizeDecimal } from "../../python/modules/decimal/rounding.ts";
import { requireIndex } from "../../python/runtime/arguments.ts";
import { createTypeError } from "../../python/runtime/exceptions.ts";
import type { Value } from "../../python/runtime/values.ts";
import { getPluralSuffix, type ValidationFailure } from "./failures.ts";

const MESSAGE_PREFIX = "Decimal input should have no more than";

/** Indexed like the result of `countDigits`. */
export const DIGIT_FAILURES: readonly ((limit: number) => ValidationFailure)[] = [
  (limit) => ["decimal_max_digits", `${MESSAGE_PREFIX} ${limit} digit${getPluralSuffix(limit)} in total`],
  (limit) => ["decimal_max_places", `${MESSAGE_PREFIX} ${limit} decimal place${getPluralSuffix(limit)}`],
  (limit) => [
    "decimal_whole_digits",
    `${MESSAGE_PREFIX} ${limit} digit${getPluralSuffix(limit)} before the decimal point`,
  ],
];

/** Returns the total, fractional and integer digit counts. */
export function countDigits({ coefficient, exponent }: DecimalNumber): number[] {
  const decimalPlaces = Math.max(0, -exponent);
  const totalDigits = Math.max(countCoefficientDigits(coefficient) + Math.max(0, exponent), decimalPlaces);
  return [totalDigits, decimalPlaces, totalDigits - decimalPlaces];
}

function createDigitCheck(index: number): (value: Value, limit: Value) => ValidationFailure | null {
  return (value, limit) => {
    if (!(value instanceof PyDecimal) || value.number.kind !== "finite") throw createTypeError("it has no digits");
    const maxDigits = requireIndex(limit);
    // Normalisation can overflow, and only `max_digits` normalises unconditionally.
    if (index > 0 && countDigits(value.number)[index] <= maxDigits) return null;
    const representations = [value.number, normalizeDecimal(value.number, getCurrentContext())];
    return representations.every((decimal) => countDigits(decimal)[index] > maxDigits)
      ? DIGIT_FAILURES[index](maxDigits)
      : null;
  };
}

/** Checks for a schema other than a bare Decimal, such as a Decimal with a validator function. */
export const DIGIT_CHECKS = { max_digits: createDigitCheck(0), decimal_places: createDigitCheck(1) };
