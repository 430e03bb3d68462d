// Conversions between Decimal and Python's other numeric types.

import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { getBitLength } from "../../runtime/big-ints.ts";
import { PyTuple } from "../../runtime/collections.ts";
import { createPyError, createValueError, OVERFLOW_ERROR } from "../../runtime/exceptions.ts";
import { computeFloatKey, createCompoundKey } from "../../runtime/hashing.ts";
import { consumeSteps, createIntTooLargeError, MAX_INT_BITS } from "../../runtime/limits.ts";
import type { Ratio } from "../../runtime/ratios.ts";
import { createRatio, toExactRatio } from "../../runtime/ratios.ts";
import { toInt } from "../../runtime/scalars.ts";
import { unwrapPrimitive } from "../../runtime/types.ts";
import type { HashKey, Int, Value } from "../../runtime/values.ts";
import {
  compareNumbers,
  createFinite,
  createSpecial,
  type DecimalNumber,
  getAdjustedExponent,
  getPowerOfTen,
  isInteger,
  isZero,
  trimZeros,
} from "./number.ts";
import { type Rounding, rescaleDecimal } from "./rounding.ts";
import { convertDecimalToString, parseDecimal } from "./text.ts";

const MAX_INTEGER_PART_DIGITS = Math.floor(MAX_INT_BITS * Math.log10(2));
const SPECIAL_EXPONENTS = new Map([
  ["F", "Infinity"],
  ["n", "NaN"],
  ["N", "sNaN"],
]);

/** Converts `value` exactly, so 0.1 has 55 digits. */
export function createDecimalFromFloat(value: number): DecimalNumber {
  if (!Number.isFinite(value)) return createSpecial(Number.isNaN(value) ? "NaN" : "Infinity", value < 0);
  const [numerator, denominator] = toExactRatio(Math.abs(value));
  const fractionDigitCount = getBitLength(denominator) - 1;
  consumeSteps(fractionDigitCount >> 3);
  return createFinite(
    value < 0 || Object.is(value, -0),
    numerator * 5n ** BigInt(fractionDigitCount),
    0 - fractionDigitCount,
  );
}

export function getSequenceItems(value: Value): readonly Value[] | undefined {
  return Array.isArray(value) ? value : value instanceof PyTuple ? value.items : undefined;
}

/** Builds a decimal from a (sign, digits, exponent) sequence. */
export function createDecimalFromParts(parts: readonly Value[]): DecimalNumber {
  if (parts.length !== 3) throw createValueError("argument must be a sequence of length 3");
  const sign = tryUnwrapInt(parts[0]);
  const digits = getSequenceItems(parts[1])?.map(tryUnwrapInt);
  const exponent = unwrapPrimitive(parts[2]);
  if (sign !== 0 && sign !== 1) throw createValueError("sign must be an integer with the value 0 or 1");
  const kind = typeof exponent === "string" ? SPECIAL_EXPONENTS.get(exponent) : "";
  if (kind === undefined) throw createValueError("string argument in the third position must be 'F', 'n' or 'N'");
  if (kind === "" && tryUnwrapInt(exponent) === undefined) throw createValueError("exponent must be an integer");
  if (!digits?.every((digit) => digit !== undefined && digit >= 0 && digit <= 9))
    throw createValueError("coefficient must be a tuple of digits");
  consumeSteps(digits.length);
  const coefficientText = kind === "Infinity" ? "" : `0${digits.join("")}`;
  return parseDecimal(
    `${sign === 1 ? "-" : ""}${kind}${coefficientText}${kind === "" ? `e${tryUnwrapInt(exponent)}` : ""}`,
  );
}

export function toParts({ kind, isNegative, coefficient, exponent }: DecimalNumber): Value[] {
  const digits = kind.endsWith("NaN") && coefficient === 0n ? "" : String(coefficient);
  consumeSteps(digits.length);
  const exponentCode = [...SPECIAL_EXPONENTS].find(([, name]) => name === kind)?.[0];
  return [Number(isNegative), new PyTuple(Array.from(digits, Number)), exponentCode ?? exponent];
}

function requireFinite({ kind }: DecimalNumber, targetTypeName: string): void {
  if (kind === "Infinity") throw createPyError(OVERFLOW_ERROR, `cannot convert Infinity to ${targetTypeName}`);
  if (kind !== "finite") throw createValueError(`cannot convert NaN to ${targetTypeName}`);
}

export function toInteger(value: DecimalNumber, rounding: Rounding): Int {
  requireFinite(value, "integer");
  if (!isZero(value) && getAdjustedExponent(value) > MAX_INTEGER_PART_DIGITS) throw createIntTooLargeError();
  const { coefficient } = rescaleDecimal(value, 0, rounding);
  return toInt(value.isNegative ? -coefficient : coefficient);
}

export function toFloat(value: DecimalNumber): number {
  if (value.kind === "sNaN") throw createValueError("cannot convert signaling NaN to float");
  return Number(convertDecimalToString(value));
}

export function toRatio(value: DecimalNumber): Ratio {
  requireFinite(value, "integer ratio");
  if (isZero(value)) return [0n, 1n];
  const numerator = value.isNegative ? -value.coefficient : value.coefficient;
  return createRatio(
    numerator * getPowerOfTen(Math.max(0, value.exponent)),
    getPowerOfTen(Math.max(0, -value.exponent)),
  );
}

/** Returns the hash key of the equal int or float, if one exists. `value` must not be a NaN. */
export function computeDecimalHashKey(value: DecimalNumber): HashKey {
  if (isZero(value)) return 0;
  if (isInteger(value) && getAdjustedExponent(value) < MAX_INTEGER_PART_DIGITS) return toInteger(value, "ROUND_DOWN");
  const float = toFloat(value);
  if (compareNumbers(value, createDecimalFromFloat(float)) === 0) return computeFloatKey(float);
  return createCompoundKey("decimal", convertDecimalToString(trimZeros(value)));
}
