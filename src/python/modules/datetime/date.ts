import { comparePrimitives } from "../../runtime/comparison.ts";
import { createValueError } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { createBuiltInType, type PyType } from "../../runtime/types.ts";
import { type BinaryOperator, type HashKey, type Ordering, PyObject, type Value } from "../../runtime/values.ts";
import { createOverflowError } from "./arguments.ts";
import {
  getDaysInMonth,
  getIsoWeekStart,
  MAX_ORDINAL,
  MAX_YEAR,
  padWithZeros,
  toOrdinal,
  toYearMonthDay,
} from "./gregorian.ts";
import { type DateTimeFields, strftime } from "./strftime.ts";
import { MIDNIGHT } from "./time.ts";
import { PyTimedelta } from "./timedelta.ts";

export const DATE = createBuiltInType("date", "datetime");

/** Always a `date`, never a `datetime`. PyDatetime contains a PyDate instead of extending it. */
export class PyDate extends PyObject {
  readonly ordinal: number;

  constructor(
    readonly year: number,
    readonly month: number,
    readonly day: number,
  ) {
    super();
    this.ordinal = toOrdinal(year, month, day);
  }

  get type(): PyType {
    return DATE;
  }

  toDateTimeFields(): DateTimeFields {
    return { date: this, time: MIDNIGHT, getUtcOffset: () => null };
  }

  addDays(days: number): PyDate {
    const ordinal = this.ordinal + days;
    if (ordinal < 1 || ordinal > MAX_ORDINAL) throw createOverflowError("date value out of range");
    return days === 0 ? this : new PyDate(...toYearMonthDay(ordinal));
  }

  override repr(): string {
    return `datetime.date(${this.year}, ${this.month}, ${this.day})`;
  }

  override str(): string {
    return `${padWithZeros(this.year, 4)}-${padWithZeros(this.month)}-${padWithZeros(this.day)}`;
  }

  override format(spec: string): string {
    return spec === "" ? this.str() : strftime(this.toDateTimeFields(), spec);
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyDate ? this.ordinal === other.ordinal : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return other instanceof PyDate ? comparePrimitives(operator, this.ordinal, other.ordinal) : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("date", String(this.ordinal));
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator === "+" && other instanceof PyTimedelta) return this.addDays(other.days);
    if (operator !== "-" || isReflected) return undefined;
    if (other instanceof PyTimedelta) return this.addDays(-other.days);
    return other instanceof PyDate ? new PyTimedelta(this.ordinal - other.ordinal, 0, 0) : undefined;
  }
}

export function createValidatedDate(year: number, month: number, day: number): PyDate {
  if (year < 1 || year > MAX_YEAR) throw createValueError(`year ${year} is out of range`);
  if (month < 1 || month > 12) throw createValueError("month must be in 1..12");
  if (day < 1 || day > getDaysInMonth(year, month)) throw createValueError("day is out of range for month");
  return new PyDate(year, month, day);
}

export function createDateFromOrdinal(ordinal: number): PyDate {
  if (ordinal < 1) throw createValueError("ordinal must be >= 1");
  return createValidatedDate(...toYearMonthDay(ordinal));
}

export function createDateFromIsoWeek(year: number, week: number, day: number): PyDate {
  if (year < 1 || year > MAX_YEAR) throw createValueError(`Year is out of range: ${year}`);
  const mondayOrdinal = getIsoWeekStart(year, week);
  if (mondayOrdinal === undefined) throw createValueError(`Invalid week: ${week}`);
  if (day < 1 || day > 7) throw createValueError(`Invalid day: ${day} (range is [1, 7])`);
  return createDateFromOrdinal(mondayOrdinal + day - 1);
}
