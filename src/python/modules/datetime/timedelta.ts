import { convertFloatToInt, tryUnwrapInt } from "../../runtime/arguments.ts";
import { applyIntOperator } from "../../runtime/arithmetic.ts";
import { divideHalfEven, floorDivide } from "../../runtime/big-ints.ts";
import { comparePrimitives } from "../../runtime/comparison.ts";
import { createPyError, createTypeError, ZERO_DIVISION_ERROR } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { toExactRatio } from "../../runtime/ratios.ts";
import { PyFloat, toInt } from "../../runtime/scalars.ts";
import { createBuiltInType, getTypeName, type PyType, unwrapPrimitive } from "../../runtime/types.ts";
import {
  type BinaryOperator,
  type HashKey,
  type Ordering,
  PyObject,
  type UnaryOperator,
  type Value,
} from "../../runtime/values.ts";
import { createOverflowError, type OptionalArgument } from "./arguments.ts";
import { MICROSECONDS_PER_SECOND, padWithZeros, SECONDS_PER_DAY } from "./gregorian.ts";

export const TIMEDELTA = createBuiltInType("timedelta", "datetime");
export const MAX_DELTA_DAYS = 999_999_999;

const MICROSECONDS_PER_DAY = BigInt(SECONDS_PER_DAY * MICROSECONDS_PER_SECOND);

export class PyTimedelta extends PyObject {
  /** Expects normalized fields: only `days` may be negative. `createTimedelta` normalizes arbitrary values. */
  constructor(
    readonly days: number,
    readonly seconds: number,
    readonly microseconds: number,
  ) {
    super();
  }

  get type(): PyType {
    return TIMEDELTA;
  }

  get integerSeconds(): number {
    return this.days * SECONDS_PER_DAY + this.seconds;
  }

  get totalMicroseconds(): bigint {
    return BigInt(this.integerSeconds) * BigInt(MICROSECONDS_PER_SECOND) + BigInt(this.microseconds);
  }

  getTotalSeconds(): Value {
    const totalMicroseconds = this.integerSeconds * MICROSECONDS_PER_SECOND + this.microseconds;
    if (Math.abs(totalMicroseconds) < 2 ** 52) return new PyFloat(totalMicroseconds / MICROSECONDS_PER_SECOND);
    return applyIntOperator("/", toInt(this.totalMicroseconds), MICROSECONDS_PER_SECOND) as Value;
  }

  /**
   * Returns a negative number, zero or a positive number if this duration is less than, equal to or greater than
   * `other`.
   */
  compareTo(other: PyTimedelta): number {
    return this.integerSeconds - other.integerSeconds || this.microseconds - other.microseconds;
  }

  override repr(): string {
    const { days, seconds, microseconds } = this;
    const parts = Object.entries({ days, seconds, microseconds }).filter(([, amount]) => amount !== 0);
    return `datetime.timedelta(${parts.map((part) => part.join("=")).join(", ") || 0})`;
  }

  override str(): string {
    const { days, seconds, microseconds } = this;
    const prefix = days === 0 ? "" : `${days} day${Math.abs(days) === 1 ? "" : "s"}, `;
    const timeText = `${Math.floor(seconds / 3600)}:${padWithZeros(Math.floor(seconds / 60) % 60)}:${padWithZeros(seconds % 60)}`;
    return prefix + timeText + (microseconds === 0 ? "" : `.${padWithZeros(microseconds, 6)}`);
  }

  override isTrue(): boolean {
    return this.integerSeconds !== 0 || this.microseconds !== 0;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyTimedelta ? this.compareTo(other) === 0 : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("timedelta", `${this.integerSeconds} ${this.microseconds}`);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return other instanceof PyTimedelta ? comparePrimitives(operator, this.compareTo(other), 0) : undefined;
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (isReflected && operator !== "*") return undefined;
    return other instanceof PyTimedelta
      ? combineTimedeltas(operator, this, other)
      : scaleTimedelta(operator, this, unwrapPrimitive(other));
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    if (operator === "~") return undefined;
    const isNegated = operator === "-" || (operator === "abs" && this.days < 0);
    return isNegated ? createTimedelta(0 - this.integerSeconds, 0 - this.microseconds) : this;
  }
}

function checkDaysRange(days: number): void {
  if (days >= 2 ** 31 || days < -(2 ** 31)) throw createOverflowError("Python int too large to convert to C int");
  if (Math.abs(days) > MAX_DELTA_DAYS)
    throw createOverflowError(`days=${days}; must have magnitude <= ${MAX_DELTA_DAYS}`);
}

export function createTimedelta(seconds: number, microseconds: number = 0): PyTimedelta {
  const carrySeconds = Math.floor(microseconds / MICROSECONDS_PER_SECOND);
  const days = Math.floor((seconds + carrySeconds) / SECONDS_PER_DAY);
  checkDaysRange(days);
  return new PyTimedelta(
    days | 0,
    (seconds + carrySeconds - days * SECONDS_PER_DAY) | 0,
    (microseconds - carrySeconds * MICROSECONDS_PER_SECOND) | 0,
  );
}

function requireNonzeroDivisor(value: bigint, operation: string = "division or modulo"): bigint {
  if (value === 0n) throw createPyError(ZERO_DIVISION_ERROR, `integer ${operation} by zero`);
  return value;
}

function createTimedeltaFromMicroseconds(totalMicroseconds: bigint): PyTimedelta {
  const days = floorDivide(totalMicroseconds, MICROSECONDS_PER_DAY);
  checkDaysRange(Number(days));
  return createTimedelta(Number(days) * SECONDS_PER_DAY, Number(totalMicroseconds - days * MICROSECONDS_PER_DAY));
}

function combineTimedeltas(operator: BinaryOperator, a: PyTimedelta, b: PyTimedelta): Value | undefined {
  if (operator === "+") return createTimedelta(a.integerSeconds + b.integerSeconds, a.microseconds + b.microseconds);
  if (operator === "-") return createTimedelta(a.integerSeconds - b.integerSeconds, a.microseconds - b.microseconds);
  const x = a.totalMicroseconds;
  const y = b.totalMicroseconds;
  if (operator === "/" || operator === "//") return applyIntOperator(operator, toInt(x), toInt(y));
  return operator === "%"
    ? createTimedeltaFromMicroseconds(x - floorDivide(x, requireNonzeroDivisor(y, "modulo")) * y)
    : undefined;
}

function scaleTimedelta(operator: BinaryOperator, delta: PyTimedelta, factor: Value): Value | undefined {
  const int = tryUnwrapInt(factor);
  const totalMicroseconds = delta.totalMicroseconds;
  if (operator === "//" && int !== undefined)
    return createTimedeltaFromMicroseconds(floorDivide(totalMicroseconds, requireNonzeroDivisor(BigInt(int))));
  if ((operator !== "*" && operator !== "/") || (int === undefined && !(factor instanceof PyFloat))) return undefined;
  const [numerator, denominator] = int === undefined ? toExactRatio((factor as PyFloat).value) : [BigInt(int), 1n];
  return createTimedeltaFromMicroseconds(
    operator === "*"
      ? divideHalfEven(totalMicroseconds * numerator, denominator)
      : divideHalfEven(totalMicroseconds * denominator, requireNonzeroDivisor(numerator)),
  );
}

/** Each unit's parameter index and length in microseconds, in the order in which CPython sums them. */
const TIMEDELTA_UNITS: readonly [name: string, parameterIndex: number, unitMicroseconds: number][] = [
  ["microseconds", 2, 1],
  ["milliseconds", 3, 1e3],
  ["seconds", 1, 1e6],
  ["minutes", 4, 60e6],
  ["hours", 5, 3600e6],
  ["days", 0, 86_400e6],
  ["weeks", 6, 604_800e6],
];

function constructTimedelta(...amounts: OptionalArgument[]): PyTimedelta {
  let totalMicroseconds = 0n;
  // Fractional microseconds are accumulated and rounded once.
  let fractionalMicroseconds = 0;
  for (const [name, parameterIndex, unitMicroseconds] of TIMEDELTA_UNITS) {
    const argument = amounts[parameterIndex];
    if (argument === undefined) continue;
    const int = tryUnwrapInt(argument);
    const amount = unwrapPrimitive(argument);
    if (int !== undefined) {
      totalMicroseconds += BigInt(int) * BigInt(unitMicroseconds);
      continue;
    }
    if (!(amount instanceof PyFloat))
      throw createTypeError(`unsupported type for timedelta ${name} component: ${getTypeName(argument)}`);
    const remainderMicroseconds = (amount.value % 1) * unitMicroseconds;
    totalMicroseconds +=
      BigInt(convertFloatToInt(amount.value)) * BigInt(unitMicroseconds) + BigInt(Math.trunc(remainderMicroseconds));
    fractionalMicroseconds += remainderMicroseconds % 1;
  }
  if (fractionalMicroseconds === 0) return createTimedeltaFromMicroseconds(totalMicroseconds);
  const [numerator, denominator] = toExactRatio(fractionalMicroseconds);
  return createTimedeltaFromMicroseconds(divideHalfEven(totalMicroseconds * denominator + numerator, denominator));
}

export const RESOLUTION = new PyTimedelta(0, 0, 1);

defineMembers(TIMEDELTA, {
  construct: {
    "timedelta(days?, seconds?, microseconds?, milliseconds?, minutes?, hours?, weeks?)": constructTimedelta,
  },
  methods: { "total_seconds()": (self: PyTimedelta) => self.getTotalSeconds() },
  properties: {
    days: (self: PyTimedelta) => self.days,
    seconds: (self: PyTimedelta) => self.seconds,
    microseconds: (self: PyTimedelta) => self.microseconds,
  },
  constants: {
    min: new PyTimedelta(-MAX_DELTA_DAYS, 0, 0),
    max: new PyTimedelta(MAX_DELTA_DAYS, SECONDS_PER_DAY - 1, MICROSECONDS_PER_SECOND - 1),
    resolution: RESOLUTION,
  },
});
