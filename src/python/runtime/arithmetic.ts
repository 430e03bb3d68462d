// The operators on ints and floats.

import { convertIntToFloat } from "./arguments.ts";
import { floorDivide, getBigIntMagnitude, getBitLength, LARGE_INT_THRESHOLD } from "./big-ints.ts";
import {
  createPyError,
  createValueError,
  OVERFLOW_ERROR,
  PyException,
  Unsupported,
  ZERO_DIVISION_ERROR,
} from "./exceptions.ts";
import { computeRoundedPower } from "./float-power.ts";
import { consumeSteps, createIntTooLargeError, MAX_INT_BITS } from "./limits.ts";
import { convertRatioToFloat } from "./ratios.ts";
import { PyFloat, toInt } from "./scalars.ts";
import type { BinaryOperator, Int, Value } from "./values.ts";

function checkBitLength(bitCount: number): void {
  if (bitCount > MAX_INT_BITS) throw createIntTooLargeError();
}

function checkNonZeroDivisor(divisor: Int, message: string): void {
  if (Number(divisor) === 0) throw createPyError(ZERO_DIVISION_ERROR, message);
}

function applyBigIntOperator(operator: BinaryOperator, a: bigint, b: bigint): bigint | undefined {
  consumeSteps(getBigIntMagnitude(a) > LARGE_INT_THRESHOLD || getBigIntMagnitude(b) > LARGE_INT_THRESHOLD ? 200 : 1);
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "//":
      return floorDivide(a, b);
    case "%":
      return ((a % b) + b) % b;
    case "**":
      if (a >= -1n && a <= 1n) return b === 0n ? 1n : a ** (2n + (b % 2n));
      checkBitLength((getBitLength(a) - 1) * Number(b));
      return a ** b;
    case "&":
      return a & b;
    case "|":
      return a | b;
    case "^":
      return a ^ b;
    case "<<":
    case ">>":
      if (b < 0n) throw createValueError("negative shift count");
      if (operator === ">>" || a === 0n) return a >> b;
      checkBitLength(Number(b));
      return a << b;
    default:
      return undefined;
  }
}

/** Converting each int to a float first would round more than once. */
function divideExactly(a: bigint, b: bigint): PyFloat {
  consumeSteps((getBitLength(a) + getBitLength(b)) >> 4);
  const absoluteQuotient = convertRatioToFloat([getBigIntMagnitude(a), getBigIntMagnitude(b)]);
  return new PyFloat(a < 0n !== b < 0n ? -absoluteQuotient : absoluteQuotient);
}

export function applyIntOperator(operator: BinaryOperator, a: Int, b: Int): Value | undefined {
  if (operator === "//") checkNonZeroDivisor(b, "integer division or modulo by zero");
  if (operator === "%") checkNonZeroDivisor(b, "integer modulo by zero");
  if (operator === "/") checkNonZeroDivisor(b, "division by zero");
  if (operator === "/" && (typeof a === "bigint" || typeof b === "bigint")) return divideExactly(BigInt(a), BigInt(b));
  if (operator === "/" || (operator === "**" && b < 0))
    return applyFloatOperator(operator, convertIntToFloat(a), convertIntToFloat(b));
  if (typeof a === "number" && typeof b === "number") {
    const fastResult = applySmallIntOperator(operator, a, b);
    // Adding zero turns -0 into 0.
    if (Number.isSafeInteger(fastResult)) return fastResult + 0;
  }
  const result = applyBigIntOperator(operator, BigInt(a), BigInt(b));
  return result === undefined ? undefined : toInt(result);
}

/** Returns NaN for an operator that requires bigint arithmetic. */
function applySmallIntOperator(operator: BinaryOperator, a: number, b: number): number {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "%") return computeModulo(a, b);
  return operator === "//" ? (a - (a % b)) / b - Number(a % b !== computeModulo(a, b)) : Number.NaN;
}

/** The result has the sign of the divisor. */
function computeModulo(a: number, b: number): number {
  const remainder = a % b;
  if (remainder === 0) return b < 0 ? -0 : 0;
  return remainder < 0 !== b < 0 ? remainder + b : remainder;
}

function floorDivideFloats(a: number, b: number): number {
  const remainder = a % b;
  const quotient = (a - remainder) / b - Number(remainder !== 0 && remainder < 0 !== b < 0);
  // A zero has the sign of the true quotient.
  if (quotient === 0) return 0 * (a / b);
  const floor = Math.floor(quotient);
  return quotient - floor > 0.5 ? floor + 1 : floor;
}

function computeFloatPower(a: number, b: number): number {
  if (a === 0 && b < 0 && Number.isFinite(b))
    throw createPyError(ZERO_DIVISION_ERROR, "0.0 cannot be raised to a negative power");
  if (a < 0 && Number.isFinite(a) && Number.isFinite(b) && !Number.isInteger(b))
    throw new Unsupported("a complex number");
  const result = computeRoundedPower(a, b);
  if (Number.isFinite(result) || !Number.isFinite(a) || !Number.isFinite(b)) return result;
  throw new PyException(OVERFLOW_ERROR, [34, "Numerical result out of range"]);
}

export function applyFloatOperator(operator: BinaryOperator, a: number, b: number): PyFloat | undefined {
  switch (operator) {
    case "+":
      return new PyFloat(a + b);
    case "-":
      return new PyFloat(a - b);
    case "*":
      return new PyFloat(a * b);
    case "/":
      checkNonZeroDivisor(b, "float division by zero");
      return new PyFloat(a / b);
    case "//":
      checkNonZeroDivisor(b, "float floor division by zero");
      return new PyFloat(floorDivideFloats(a, b));
    case "%":
      checkNonZeroDivisor(b, "float modulo");
      return new PyFloat(computeModulo(a, b));
    case "**":
      return new PyFloat(computeFloatPower(a, b));
    default:
      return undefined;
  }
}
