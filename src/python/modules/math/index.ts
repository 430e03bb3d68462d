import { convertFloatToInt, requireReal, tryUnwrapInt } from "../../runtime/arguments.ts";
import { applyFloatOperator } from "../../runtime/arithmetic.ts";
import { getBitLength } from "../../runtime/big-ints.ts";
import { PyTuple } from "../../runtime/collections.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  OVERFLOW_ERROR,
  type PyException,
} from "../../runtime/exceptions.ts";
import { computeRoundedExp, computeRoundedLog, computeRoundedPower } from "../../runtime/float-power.ts";
import { iterate, toList } from "../../runtime/iteration.ts";
import { type NativeBody, PyModule } from "../../runtime/natives.ts";
import { applyBinaryOperator } from "../../runtime/operators.ts";
import { toNearestFloat } from "../../runtime/ratios.ts";
import { PyFloat } from "../../runtime/scalars.ts";
import { getTypeName, unwrapPrimitive } from "../../runtime/types.ts";
import { PyObject, type Value } from "../../runtime/values.ts";
import { INTEGER_FUNCTIONS } from "./integers.ts";
import { computeNorm, sumFloats } from "./sums.ts";

type RealFunction = (x: number) => number;

/** Functions for which an infinite result from a finite argument is a pole, and so a domain error. */
const NON_OVERFLOWING_FUNCTIONS = "acos acosh asin asinh atan atanh cos log1p sin sqrt tan tanh".split(" ") as "sin"[];
/** Functions for which an infinite result from a finite argument is an overflow. */
const OVERFLOWING_FUNCTIONS = "cosh expm1 sinh".split(" ") as "sinh"[];

function createDomainError(): PyException {
  return createValueError("math domain error");
}

function checkResult(result: number, operands: readonly number[], canOverflow: boolean): PyFloat {
  if (Number.isFinite(result)) return new PyFloat(result);
  if (Number.isNaN(result) && !operands.some(Number.isNaN)) throw createDomainError();
  if (!operands.every(Number.isFinite)) return new PyFloat(result);
  throw canOverflow ? createPyError(OVERFLOW_ERROR, "math range error") : createDomainError();
}

function defineRealFunction(name: string, compute: RealFunction, canOverflow: boolean): [string, NativeBody] {
  const body = (value: Value): Value => {
    const x = requireReal(value);
    return checkResult(compute(x), [x], canOverflow);
  };
  return [`${name}(x)`, body];
}

/** Computes the logarithm of `value`, including an int that is too large to convert to a float. */
function computeLogarithm(compute: RealFunction, value: Value): PyFloat {
  const int = tryUnwrapInt(value);
  if (typeof int === "bigint" && !Number.isFinite(Number(int))) {
    if (int < 0n) throw createDomainError();
    const bitLength = getBitLength(int);
    return new PyFloat(compute(toNearestFloat([int, 1n << BigInt(bitLength)])) + compute(2) * bitLength);
  }
  const x = requireReal(value);
  return checkResult(compute(x), [x], false);
}

function roundToInteger(value: Value, conversion: "int" | "floor" | "ceil", round: RealFunction): Value {
  const convertedValue =
    (value instanceof PyObject ? value.convertToNumber?.(conversion) : undefined) ?? tryUnwrapInt(value);
  if (convertedValue !== undefined) return convertedValue;
  if (conversion === "int" && !(unwrapPrimitive(value) instanceof PyFloat))
    throw createTypeError(`type ${getTypeName(value)} doesn't define __trunc__ method`);
  return convertFloatToInt(round(requireReal(value)));
}

function isClose(a: Value, b: Value, relativeTolerance?: Value, absoluteTolerance: Value = 0): boolean {
  const [x, y] = [requireReal(a), requireReal(b)];
  const relativeLimit = relativeTolerance === undefined ? 1e-9 : requireReal(relativeTolerance);
  const absoluteLimit = requireReal(absoluteTolerance);
  if (relativeLimit < 0 || absoluteLimit < 0) throw createValueError("tolerances must be non-negative");
  if (x === y || !Number.isFinite(x) || !Number.isFinite(y)) return x === y;
  const difference = Math.abs(x - y);
  return (
    difference <= Math.abs(relativeLimit * x) ||
    difference <= Math.abs(relativeLimit * y) ||
    difference <= absoluteLimit
  );
}

function computePower(base: Value, exponent: Value): Value {
  const [x, y] = [requireReal(base), requireReal(exponent)];
  return checkResult(computeRoundedPower(x, y), [x, y], x !== 0);
}

function copySign(magnitude: number, sign: number): PyFloat {
  return new PyFloat(sign < 0 || Object.is(sign, -0) ? -Math.abs(magnitude) : Math.abs(magnitude));
}

function computeDistance(p: Value, q: Value): Value {
  const [startPoint, endPoint] = [toList(p), toList(q)];
  if (startPoint.length !== endPoint.length)
    throw createValueError("both points must have the same number of dimensions");
  return new PyFloat(computeNorm(startPoint.map((start, index) => requireReal(start) - requireReal(endPoint[index]))));
}

export const MATH_MODULE = new PyModule(
  "math",
  {
    pi: new PyFloat(Math.PI),
    e: new PyFloat(Math.E),
    tau: new PyFloat(2 * Math.PI),
    inf: new PyFloat(Number.POSITIVE_INFINITY),
    nan: new PyFloat(Number.NaN),
  },
  {
    ...INTEGER_FUNCTIONS,
    ...Object.fromEntries(NON_OVERFLOWING_FUNCTIONS.map((name) => defineRealFunction(name, Math[name], false))),
    ...Object.fromEntries(OVERFLOWING_FUNCTIONS.map((name) => defineRealFunction(name, Math[name], true))),
    ...Object.fromEntries([defineRealFunction("exp", computeRoundedExp, true)]),
    "log(x, base?)": (x: Value, base?: Value) => {
      const naturalLog = computeLogarithm(computeRoundedLog, x);
      if (base === undefined) return naturalLog;
      return applyFloatOperator("/", naturalLog.value, computeLogarithm(computeRoundedLog, base).value) as PyFloat;
    },
    "log2(x)": (x: Value) => computeLogarithm(Math.log2, x),
    "log10(x)": (x: Value) => computeLogarithm(Math.log10, x),
    "pow(x, y)": computePower,
    "exp2(x)": (x: Value) => computePower(2, x),
    "atan2(y, x)": (y: Value, x: Value) => new PyFloat(Math.atan2(requireReal(y), requireReal(x))),
    "degrees(x)": (x: Value) => new PyFloat(requireReal(x) * (180 / Math.PI)),
    "radians(x)": (x: Value) => new PyFloat(requireReal(x) * (Math.PI / 180)),
    "floor(x)": (x: Value) => roundToInteger(x, "floor", Math.floor),
    "ceil(x)": (x: Value) => roundToInteger(x, "ceil", Math.ceil),
    "trunc(x)": (x: Value) => roundToInteger(x, "int", Math.trunc),
    "fabs(x)": (x: Value) => new PyFloat(Math.abs(requireReal(x))),
    "copysign(x, y)": (x: Value, y: Value) => copySign(requireReal(x), requireReal(y)),
    "fmod(x, y)": (x: Value, y: Value) => {
      const operands = [requireReal(x), requireReal(y)];
      return checkResult(operands[0] % operands[1], operands, false);
    },
    "modf(x)": (x: Value) => {
      const float = requireReal(x);
      const integerPart = Math.trunc(float);
      return new PyTuple([copySign(float === integerPart ? 0 : float - integerPart, float), new PyFloat(integerPart)]);
    },
    "isfinite(x)": (x: Value) => Number.isFinite(requireReal(x)),
    "isinf(x)": (x: Value) => Math.abs(requireReal(x)) === Number.POSITIVE_INFINITY,
    "isnan(x)": (x: Value) => Number.isNaN(requireReal(x)),
    "isclose(a, b, *, rel_tol?, abs_tol?)": isClose,
    "fsum(seq)": (terms: Value) => new PyFloat(sumFloats(terms)),
    "prod(iterable, *, start?)": (factors: Value, start: Value = 1) => {
      let product = start;
      for (const factor of iterate(factors)) product = applyBinaryOperator("*", product, factor);
      return product;
    },
    "hypot(*coordinates)": (coordinates: Value[]) => new PyFloat(computeNorm(coordinates.map(requireReal))),
    "dist(p, q)": computeDistance,
  },
);
