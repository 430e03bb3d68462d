// The built-in functions on numbers.
import { convertFloatToInt, requireIndex, requireInt, tryUnwrapInt } from "../runtime/arguments.ts";
import { divideHalfEven, getBitLength } from "../runtime/big-ints.ts";
import { PyTuple } from "../runtime/collections.ts";
import { tryUnwrapNumber } from "../runtime/comparison.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  isException,
  OVERFLOW_ERROR,
  TYPE_ERROR,
  Unsupported,
  ZERO_DIVISION_ERROR,
} from "../runtime/exceptions.ts";
import { computeScaledDigits } from "../runtime/formatting/float-digits.ts";
import { formatIntDigits } from "../runtime/formatting/format.ts";
import { createNextFunction } from "../runtime/iteration.ts";
import { consumeSteps, MAX_INT_BITS } from "../runtime/limits.ts";
import type { NativeBody } from "../runtime/natives.ts";
import { applyBinaryOperator, applyUnaryOperator } from "../runtime/operators.ts";
import { PyBytes, PyFloat, toInt } from "../runtime/scalars.ts";
import { getTypeName, unwrapPrimitive } from "../runtime/types.ts";
import { type Int, PyObject, type Value } from "../runtime/values.ts";

/** Rounding to more than MAX_ROUND_DIGITS leaves every float unchanged; fewer than MIN_ROUND_DIGITS gives zero. */
const [MAX_ROUND_DIGITS, MIN_ROUND_DIGITS] = [323, -309];

function roundFloat(value: number, ndigits: number): number {
  if (!Number.isFinite(value) || value === 0 || ndigits > MAX_ROUND_DIGITS) return value;
  const clampedDigits = Math.max(ndigits, MIN_ROUND_DIGITS);
  const magnitude = Number(`${computeScaledDigits(Math.abs(value), clampedDigits)}e${-clampedDigits}`);
  if (!Number.isFinite(magnitude)) throw createPyError(OVERFLOW_ERROR, "rounded value too large to represent");
  return value < 0 ? -magnitude : magnitude;
}

function roundInt(value: Int, ndigits: number): Int {
  if (ndigits >= 0) return value;
  const zeroCount = Math.min(-ndigits, MAX_INT_BITS);
  consumeSteps(zeroCount);
  const unit = 10n ** BigInt(zeroCount);
  return toInt(divideHalfEven(BigInt(value), unit) * unit);
}

function round(number: Value, ndigits: Value = null): Value {
  const unwrapped = unwrapPrimitive(number);
  const int = tryUnwrapInt(number);
  const getDigitCount = (): number | null => (ndigits === null ? null : requireIndex(ndigits));
  if (int !== undefined) return roundInt(int, getDigitCount() ?? 0);
  if (unwrapped instanceof PyFloat) {
    const rounded = roundFloat(unwrapped.value, getDigitCount() ?? 0);
    return ndigits === null ? convertFloatToInt(rounded) : new PyFloat(rounded);
  }
  const customResult = number instanceof PyObject ? number.round?.(getDigitCount()) : undefined;
  if (customResult === undefined) throw createTypeError(`type ${getTypeName(number)} doesn't define __round__ method`);
  return customResult;
}

function fitsMachineWord(value: Value): boolean {
  const int = tryUnwrapInt(value);
  return typeof int === "number" || (int !== undefined && BigInt.asIntN(64, int) === int);
}

/**
 * CPython sums in three phases and never returns to an earlier one: machine ints, floats with Neumaier compensation,
 * then generic addition.
 */
export function sum(items: Value, start: Value = 0): Value {
  const advance = createNextFunction(items);
  if (typeof unwrapPrimitive(start) === "string")
    throw createTypeError("sum() can't sum strings [use ''.join(seq) instead]");
  if (start instanceof PyBytes) throw createTypeError("sum() can't sum bytes [use b''.join(seq) instead]");
  let total = start;
  let nextItem = advance();
  let isMachineInt = typeof total !== "boolean" && unwrapPrimitive(total) === total && fitsMachineWord(total);
  for (; isMachineInt && nextItem !== undefined; nextItem = advance()) {
    total = applyBinaryOperator("+", total, nextItem);
    isMachineInt = !(nextItem instanceof PyObject) && fitsMachineWord(nextItem) && fitsMachineWord(total);
  }
  if (total instanceof PyFloat) {
    let floatTotal = total.value;
    let compensation = 0;
    for (; nextItem !== undefined; nextItem = advance()) {
      if (nextItem instanceof PyFloat) {
        const term = nextItem.value;
        const rounded = floatTotal + term;
        compensation +=
          Math.abs(floatTotal) >= Math.abs(term) ? floatTotal - rounded + term : term - rounded + floatTotal;
        floatTotal = rounded;
      } else if (fitsMachineWord(nextItem)) floatTotal += Number(tryUnwrapInt(nextItem));
      else break;
    }
    total = new PyFloat(compensation !== 0 && Number.isFinite(compensation) ? floatTotal + compensation : floatTotal);
  }
  for (; nextItem !== undefined; nextItem = advance()) {
    consumeSteps();
    total = applyBinaryOperator("+", total, nextItem);
  }
  return total;
}

function divmod(a: Value, b: Value): PyTuple {
  const isReal = tryUnwrapNumber(a) !== undefined && tryUnwrapNumber(b) !== undefined;
  const isZero = Number(tryUnwrapNumber(b)) === 0;
  if (isReal && isZero && (tryUnwrapInt(a) === undefined || tryUnwrapInt(b) === undefined))
    throw createPyError(ZERO_DIVISION_ERROR, "float divmod()");
  try {
    return new PyTuple([applyBinaryOperator("//", a, b), applyBinaryOperator("%", a, b)]);
  } catch (error) {
    if (isException(error, TYPE_ERROR))
      throw createTypeError(`unsupported operand type(s) for divmod(): '${getTypeName(a)}' and '${getTypeName(b)}'`);
    if (!isReal && isException(error, ZERO_DIVISION_ERROR))
      throw new Unsupported(`divmod of a ${getTypeName(a)} by zero`);
    throw error;
  }
}

function pow(base: Value, exp: Value, mod: Value = null): Value {
  if (mod === null) return applyBinaryOperator("**", base, exp);
  const [factor, exponent, modulus] = [base, exp, mod].map((operand) => {
    const int = tryUnwrapInt(operand);
    if (int === undefined) throw new Unsupported("pow with a modulus and non-int arguments");
    return BigInt(int);
  });
  if (modulus === 0n) throw createValueError("pow() 3rd argument cannot be 0");
  if (exponent < 0n) throw new Unsupported("pow with a modulus and a negative exponent");
  consumeSteps(getBitLength(exponent) * (1 + (getBitLength(modulus) >> 5)) + (getBitLength(factor) >> 3));
  const reduced = factor % modulus;
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === "1" ? reduced : 1n)) % modulus;
  return toInt((result + modulus) % modulus);
}

function createRadixFormatter(formatCode: string): NativeBody {
  return (value: Value) =>
    `${requireInt(value) < 0 ? "-" : ""}0${formatCode}${formatIntDigits(requireInt(value), formatCode)}`;
}

export const ARITHMETIC_FUNCTIONS: Record<string, NativeBody> = {
  "abs(value)": (value: Value) => applyUnaryOperator("abs", value),
  "bin(value)": createRadixFormatter("b"),
  "oct(value)": createRadixFormatter("o"),
  "hex(value)": createRadixFormatter("x"),
  "divmod(dividend, divisor)": divmod,
  "pow(base, exp, mod?)": pow,
  "round(number, ndigits?)": round,
  "sum(items, start?)": sum,
};
