// Decimal as a Python object.
import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { comparePrimitives, tryUnwrapNumber } from "../../runtime/comparison.ts";
import { createTypeError } from "../../runtime/exceptions.ts";
import { PyFloat } from "../../runtime/scalars.ts";
import { createBuiltInType, getTypeName, type PyType, unwrapPrimitive } from "../../runtime/types.ts";
import {
  type BinaryOperator,
  type HashKey,
  type Ordering,
  PyObject,
  type UnaryOperator,
  type Value,
} from "../../runtime/values.ts";
import {
  addDecimals,
  applySign,
  computeRemainder,
  divideDecimals,
  divideInteger,
  multiplyDecimals,
  type Operation,
  subtractDecimals,
} from "./arithmetic.ts";
import { getCurrentContext } from "./context.ts";
import {
  computeDecimalHashKey,
  createDecimalFromFloat,
  createDecimalFromParts,
  getSequenceItems,
  toFloat,
  toInteger,
} from "./conversion.ts";
import { formatDecimal } from "./format.ts";
import { compareNumbers, createDecimalFromInteger, createFinite, type DecimalNumber, isNan, isZero } from "./number.ts";
import { computePower } from "./powers.ts";
import { quantizeDecimal } from "./rounding.ts";
import { createSignalError, INVALID_OPERATION } from "./signals.ts";
import { convertDecimalToString, parseDecimal } from "./text.ts";

export const DECIMAL = createBuiltInType("Decimal", "decimal");

const OPERATIONS_BY_OPERATOR: Partial<Record<BinaryOperator, Operation>> = {
  "+": addDecimals,
  "-": subtractDecimals,
  "*": multiplyDecimals,
  "/": divideDecimals,
  "//": divideInteger,
  "%": computeRemainder,
  "**": computePower,
};
const INTEGER_ROUNDINGS = { int: "ROUND_DOWN", floor: "ROUND_FLOOR", ceil: "ROUND_CEILING" } as const;

/** Converts an arithmetic operand: a Decimal or an int. Returns undefined for other types. */
function toArithmeticOperand(value: Value): DecimalNumber | undefined {
  if (value instanceof PyDecimal) return value.number;
  const int = tryUnwrapInt(value);
  return int === undefined ? undefined : createDecimalFromInteger(int);
}

/** Converts a comparison operand: a Decimal, an int or a float. Returns undefined for other types. */
export function toComparisonOperand(value: Value): DecimalNumber | undefined {
  const operand = toArithmeticOperand(value);
  const float = operand === undefined ? tryUnwrapNumber(value) : undefined;
  return float === undefined ? operand : createDecimalFromFloat(float as number);
}

export function requireArithmeticOperand(value: Value): DecimalNumber {
  const operand = toArithmeticOperand(value);
  if (operand === undefined) throw createTypeError(`conversion from ${getTypeName(value)} to Decimal is not supported`);
  return operand;
}

/** Converts the argument of `Decimal(value)`. */
export function toDecimalNumber(value: Value): DecimalNumber {
  const unwrapped = unwrapPrimitive(value);
  if (typeof unwrapped === "string") return parseDecimal(unwrapped);
  const parts = getSequenceItems(value);
  return parts ? createDecimalFromParts(parts) : (toComparisonOperand(value) ?? requireArithmeticOperand(value));
}

export class PyDecimal extends PyObject {
  constructor(readonly number: DecimalNumber) {
    super();
  }

  get type(): PyType {
    return DECIMAL;
  }

  override repr(): string {
    return `Decimal('${convertDecimalToString(this.number)}')`;
  }

  override str(): string {
    return convertDecimalToString(this.number);
  }

  override format(spec: string): string {
    return formatDecimal(this.number, spec, getCurrentContext().rounding);
  }

  override isTrue(): boolean {
    return !isZero(this.number);
  }

  override equals(other: Value): boolean | undefined {
    const a = this.number;
    const b = toComparisonOperand(other);
    if (b === undefined) return undefined;
    if (a.kind === "sNaN" || b.kind === "sNaN") throw createSignalError(INVALID_OPERATION);
    return !isNan(a) && !isNan(b) && compareNumbers(a, b) === 0;
  }

  override computeHashKey(): HashKey {
    if (this.number.kind === "sNaN") throw createTypeError("Cannot hash a signaling NaN value");
    return this.number.kind === "NaN" ? this : computeDecimalHashKey(this.number);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    const a = this.number;
    const b = toComparisonOperand(other);
    if (b === undefined) return undefined;
    if (isNan(a) || isNan(b)) throw createSignalError(INVALID_OPERATION);
    return comparePrimitives(operator, compareNumbers(a, b), 0);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    const operation = OPERATIONS_BY_OPERATOR[operator];
    const operand = toArithmeticOperand(other);
    if (operation === undefined || operand === undefined) return undefined;
    const context = getCurrentContext();
    return new PyDecimal(
      isReflected ? operation(operand, this.number, context) : operation(this.number, operand, context),
    );
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    if (operator === "~") return undefined;
    const isNegative = operator !== "abs" && this.number.isNegative !== (operator === "-");
    return new PyDecimal(applySign(this.number, isNegative, getCurrentContext()));
  }

  override convertToNumber(target: "int" | "float" | "floor" | "ceil"): Value {
    return target === "float" ? new PyFloat(toFloat(this.number)) : toInteger(this.number, INTEGER_ROUNDINGS[target]);
  }

  override round(digits: number | null): Value {
    if (digits === null) return toInteger(this.number, "ROUND_HALF_EVEN");
    return new PyDecimal(quantizeDecimal(this.number, createFinite(false, 1n, 0 - digits), getCurrentContext()));
  }
}
