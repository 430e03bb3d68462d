import { toAsciiNumerals, WHITESPACE_CHARACTERS } from "../builtins/unicode.ts";
import { tryUnwrapInt } from "../runtime/arguments.ts";
import { applyIntOperator } from "../runtime/arithmetic.ts";
import { divideHalfEven, floorDivide, getBigIntMagnitude } from "../runtime/big-ints.ts";
import { PyTuple } from "../runtime/collections.ts";
import { comparePrimitives } from "../runtime/comparison.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  Unsupported,
  ZERO_DIVISION_ERROR,
} from "../runtime/exceptions.ts";
import { createCompoundKey } from "../runtime/hashing.ts";
import { consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { applyBinaryOperator } from "../runtime/operators.ts";
import type { Ratio } from "../runtime/ratios.ts";
import { addRatios, convertRatioToFloat, createRatio, multiplyRatios } from "../runtime/ratios.ts";
import { formatIntRepr, repr } from "../runtime/repr.ts";
import { PyFloat, toInt } from "../runtime/scalars.ts";
import { createBuiltInType, type PyType, unwrapPrimitive } from "../runtime/types.ts";
import {
  type BinaryOperator,
  type HashKey,
  type Int,
  type Ordering,
  PyObject,
  type UnaryOperator,
  type Value,
} from "../runtime/values.ts";
import { computeDecimalHashKey, toRatio } from "./decimal/conversion.ts";
import { toComparisonOperand } from "./decimal/decimal.ts";
import { createFinite, getPowerOfTen, isNan } from "./decimal/number.ts";
import { parseDecimal } from "./decimal/text.ts";

export const FRACTION = createBuiltInType("Fraction");

const RATIO_PATTERN = /^([+-]?\d+) *\/ *(\d+)$/;
const DECIMAL_PATTERN = /^[+-]?(?=\.?\d)\d*(\.\d*)?(e[+-]?\d+)?$/i;
/** Python 3.12 parses the letter d after a decimal point as a digit. */
const UNSUPPORTED_LITERAL_PATTERN = /\.d/i;
const SPACE_PATTERN = new RegExp(`[${WHITESPACE_CHARACTERS}]`, "gu");
const MAX_LITERAL_LENGTH = 4000;

function toCheckedRatio(numerator: bigint, denominator: bigint): Ratio {
  if (denominator === 0n) throw createPyError(ZERO_DIVISION_ERROR, `Fraction(${formatIntRepr(numerator)}, 0)`);
  return createRatio(numerator, denominator);
}

function toRational(value: Value): Ratio | undefined {
  const int = tryUnwrapInt(value);
  return int === undefined ? (value instanceof PyFraction ? value.ratio : undefined) : [BigInt(int), 1n];
}

function applyRationalOperator(operator: BinaryOperator, x: Ratio, y: Ratio): Value | undefined {
  const [[a, b], [c, d]] = [x, y];
  if (operator === "+" || operator === "-") return new PyFraction(addRatios(x, [operator === "+" ? c : -c, d]));
  if (operator === "*") return new PyFraction(multiplyRatios(x, y));
  if (operator === "/") return new PyFraction(toCheckedRatio(c === 0n ? BigInt(Math.sign(Number(a))) : a * d, b * c));
  if (operator !== "//" && operator !== "%") return undefined;
  const intResult = applyIntOperator(operator, toInt(a * d), toInt(b * c)) as Int;
  return operator === "//" ? intResult : new PyFraction(createRatio(BigInt(intResult), b * d));
}

export class PyFraction extends PyObject {
  constructor(readonly ratio: Ratio) {
    super();
  }

  get type(): PyType {
    return FRACTION;
  }

  override repr(): string {
    return `Fraction(${this.ratio.map(formatIntRepr).join(", ")})`;
  }

  override str(): string {
    return this.ratio[1] === 1n ? formatIntRepr(this.ratio[0]) : this.ratio.map(formatIntRepr).join("/");
  }

  override format(spec: string): string {
    if (spec !== "") throw new Unsupported("a format specification for a Fraction");
    return this.str();
  }

  override isTrue(): boolean {
    return this.ratio[0] !== 0n;
  }

  /** Returns a number with the sign of `this - other`, or NaN if the operands are unordered. */
  private compareTo(other: Value): number | undefined {
    const decimal = toComparisonOperand(other);
    if (decimal !== undefined && decimal.kind !== "finite") {
      if (isNan(decimal) && !(other instanceof PyFloat))
        throw new Unsupported("comparing a Fraction with a Decimal NaN");
      return isNan(decimal) ? Number.NaN : decimal.isNegative ? 1 : -1;
    }
    const otherRatio = decimal === undefined ? toRational(other) : toRatio(decimal);
    return otherRatio && Number(addRatios(this.ratio, [-otherRatio[0], otherRatio[1]])[0]);
  }

  override equals(other: Value): boolean | undefined {
    const difference = this.compareTo(other);
    return difference === undefined ? undefined : difference === 0;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    const difference = this.compareTo(other);
    return difference === undefined ? undefined : comparePrimitives(operator, difference, 0);
  }

  /** A Fraction that equals a Decimal has the same hash key as that Decimal. */
  override computeHashKey(): HashKey {
    const [numerator, denominator] = this.ratio;
    const fractionDigitCount = denominator.toString(2).length;
    const scaledNumerator = getBigIntMagnitude(numerator) * getPowerOfTen(fractionDigitCount);
    if (scaledNumerator % denominator !== 0n) return createCompoundKey("fraction", this.ratio.join("/"));
    return computeDecimalHashKey(createFinite(numerator < 0n, scaledNumerator / denominator, -fractionDigitCount));
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    const rational = toRational(other);
    if (rational === undefined) {
      if (!(unwrapPrimitive(other) instanceof PyFloat) || "&|^<<>>@".includes(operator)) return undefined;
      const float = this.convertToNumber("float");
      return isReflected ? applyBinaryOperator(operator, other, float) : applyBinaryOperator(operator, float, other);
    }
    if (operator !== "**")
      return isReflected
        ? applyRationalOperator(operator, rational, this.ratio)
        : applyRationalOperator(operator, this.ratio, rational);
    if (isReflected || rational[1] !== 1n || rational[0] < 0n)
      throw new Unsupported("a Fraction power without a Fraction base and a non-negative integer exponent");
    const [numerator, denominator] = this.ratio.map((part) =>
      BigInt(applyBinaryOperator("**", toInt(part), toInt(rational[0])) as Int),
    );
    return new PyFraction([numerator, denominator]);
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    const [numerator, denominator] = this.ratio;
    if (operator === "~") return undefined;
    return operator === "+"
      ? this
      : new PyFraction([operator === "-" ? -numerator : getBigIntMagnitude(numerator), denominator]);
  }

  override convertToNumber(targetType: "int" | "float" | "floor" | "ceil"): Value {
    const [numerator, denominator] = this.ratio;
    if (targetType === "float") return new PyFloat(convertRatioToFloat(this.ratio));
    if (targetType === "int") return toInt(numerator / denominator);
    return toInt(targetType === "floor" ? floorDivide(...this.ratio) : -floorDivide(-numerator, denominator));
  }

  override round(digits: number | null): Value {
    if (digits === null) return toInt(divideHalfEven(...this.ratio));
    const [multiplier, divisor] = [getPowerOfTen(Math.max(0, digits)), getPowerOfTen(Math.max(0, -digits))];
    return new PyFraction(
      createRatio(divideHalfEven(...multiplyRatios(this.ratio, [multiplier, divisor])) * divisor, multiplier),
    );
  }
}

function parseFraction(text: string): Ratio {
  consumeStepsForSize(text.length);
  if (text.length > MAX_LITERAL_LENGTH || UNSUPPORTED_LITERAL_PATTERN.test(text))
    throw new Unsupported(`a Fraction literal with ".d" or over ${MAX_LITERAL_LENGTH} characters`);
  const normalizedText = toAsciiNumerals(text.replace(SPACE_PATTERN, " ")).replace(/(?<=\d)_(?=\d)|^ +|(?<! ) +$/g, "");
  const [, numerator, denominator] = RATIO_PATTERN.exec(normalizedText) ?? [];
  if (numerator !== undefined) return toCheckedRatio(BigInt(numerator), BigInt(denominator));
  if (DECIMAL_PATTERN.test(normalizedText)) return toRatio(parseDecimal(normalizedText));
  throw createValueError(`Invalid literal for Fraction: ${repr(text)}`);
}

function toFraction(numerator: Value = 0, denominator: Value = null): PyFraction {
  if (denominator !== null) {
    const [dividend, divisor] = [toRational(numerator), toRational(denominator)];
    if (!dividend || !divisor) throw createTypeError("both arguments should be Rational instances");
    return new PyFraction(toCheckedRatio(dividend[0] * divisor[1], dividend[1] * divisor[0]));
  }
  const [unwrapped, decimal] = [unwrapPrimitive(numerator), toComparisonOperand(numerator)];
  if (unwrapped instanceof PyFraction) return unwrapped;
  if (typeof unwrapped === "string") return new PyFraction(parseFraction(unwrapped));
  if (decimal === undefined) throw createTypeError("argument should be a string or a Rational instance");
  return new PyFraction(toRatio(decimal));
}

/** Returns the closest fraction with a denominator of at most `limit`: a convergent or a semiconvergent. */
function limitDenominator({ ratio: value }: PyFraction, limit: Value = 1_000_000): PyFraction {
  if (tryUnwrapInt(limit) === undefined) throw new Unsupported("a max_denominator that is not an int");
  const maxDenominator = BigInt(tryUnwrapInt(limit) as Int);
  if (maxDenominator < 1n) throw createValueError("max_denominator should be at least 1");
  if (value[1] <= maxDenominator) return new PyFraction(value);
  let previousConvergent: Ratio = [0n, 1n];
  let convergent: Ratio = [1n, 0n];
  const advanceConvergent = (coefficient: bigint): Ratio => [
    previousConvergent[0] + coefficient * convergent[0],
    previousConvergent[1] + coefficient * convergent[1],
  ];
  for (let remainder = value; advanceConvergent(floorDivide(...remainder))[1] <= maxDenominator;) {
    const quotient = floorDivide(...remainder);
    [previousConvergent, convergent, remainder] = [
      convergent,
      advanceConvergent(quotient),
      createRatio(remainder[1], remainder[0] - quotient * remainder[1]),
    ];
  }
  const semiconvergent = advanceConvergent((maxDenominator - previousConvergent[1]) / convergent[1]);
  const computeError = ([numerator, denominator]: Ratio): bigint =>
    getBigIntMagnitude(numerator * value[1] - value[0] * denominator);
  return new PyFraction(
    computeError(convergent) * semiconvergent[1] <= computeError(semiconvergent) * convergent[1]
      ? convergent
      : semiconvergent,
  );
}

defineMembers(FRACTION, {
  construct: { "Fraction(numerator?, denominator?)": toFraction },
  properties: {
    numerator: (self: PyFraction) => toInt(self.ratio[0]),
    denominator: (self: PyFraction) => toInt(self.ratio[1]),
  },
  methods: {
    "as_integer_ratio()": (self: PyFraction) => new PyTuple(self.ratio.map(toInt)),
    "is_integer()": (self: PyFraction) => self.ratio[1] === 1n,
    "limit_denominator(max_denominator?)": limitDenominator,
  },
  unsupported: "conjugate from_decimal from_float imag real",
});

export const FRACTIONS_MODULE = new PyModule("fractions", { Fraction: FRACTION });
