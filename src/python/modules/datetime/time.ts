import { requireStringArgument } from "../../runtime/arguments.ts";
import { comparePrimitives } from "../../runtime/comparison.ts";
import { createTypeError, createValueError } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { repr } from "../../runtime/repr.ts";
import { createBuiltInType, type PyType } from "../../runtime/types.ts";
import { type HashKey, type Ordering, PyObject, type Value } from "../../runtime/values.ts";
import { type OptionalArgument, toCInt } from "./arguments.ts";
import { padWithZeros, toOrdinal } from "./gregorian.ts";
import { type DateTimeFields, strftime } from "./strftime.ts";
import { formatUtcOffset, resolveZoneArgument, type Zone } from "./timezone.ts";

export const TIME = createBuiltInType("time", "datetime");

/** The length of the prefix of "HH:MM:SS.ffffff" that each timespec outputs. */
const TIMESPEC_LENGTHS = new Map(
  Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }),
);
const DEFAULT_DATE = { year: 1900, month: 1, day: 1, ordinal: toOrdinal(1900, 1, 1) };

export class PyTime extends PyObject {
  /** `seconds` counts from midnight. */
  constructor(
    readonly seconds: number,
    readonly microsecond: number,
    readonly zone: Zone | null,
    readonly fold: number = 0,
  ) {
    super();
  }

  get type(): PyType {
    return TIME;
  }

  get hour(): number {
    return Math.floor(this.seconds / 3600);
  }

  get minute(): number {
    return Math.floor(this.seconds / 60) % 60;
  }

  get second(): number {
    return this.seconds % 60;
  }

  getUtcOffset(): number | null {
    return this.zone === null ? null : this.zone.getOffsetForWallTime(null, 0);
  }

  toDateTimeFields(): DateTimeFields {
    return { date: DEFAULT_DATE, time: this, getUtcOffset: () => this.getUtcOffset() };
  }

  /** Formats the time as ISO 8601, without the UTC offset. */
  formatIsoTime(timespec: Value = "auto"): string {
    const name = requireStringArgument(timespec, "isoformat() argument 1");
    const length = TIMESPEC_LENGTHS.get(name !== "auto" ? name : this.microsecond === 0 ? "seconds" : "microseconds");
    if (length === undefined) throw createValueError("Unknown timespec value");
    const text = `${padWithZeros(this.hour)}:${padWithZeros(this.minute)}:${padWithZeros(this.second)}.${padWithZeros(this.microsecond, 6)}`;
    return text.slice(0, length);
  }

  /** Formats the positional arguments of the repr, omitting trailing `second` and `microsecond` values of 0. */
  formatPositionalArguments(): string {
    const fieldCount = this.microsecond !== 0 ? 4 : this.second !== 0 ? 3 : 2;
    return [this.hour, this.minute, this.second, this.microsecond].slice(0, fieldCount).join(", ");
  }

  formatTzinfoArgument(): string {
    return this.zone === null ? "" : `, tzinfo=${repr(this.zone)}`;
  }

  override repr(): string {
    return `datetime.time(${this.formatPositionalArguments()}${this.formatTzinfoArgument()}${this.fold === 0 ? "" : ", fold=1"})`;
  }

  override str(): string {
    return this.formatIsoTime() + formatUtcOffset(this.getUtcOffset());
  }

  override format(spec: string): string {
    return spec === "" ? this.str() : strftime(this.toDateTimeFields(), spec);
  }

  /** Returns undefined if only one operand has a UTC offset. */
  private compareTo(other: PyTime): number | undefined {
    const thisOffset = this.getUtcOffset();
    const otherOffset = other.getUtcOffset();
    if ((thisOffset === null) !== (otherOffset === null)) return undefined;
    return (
      this.seconds - (thisOffset ?? 0) - (other.seconds - (otherOffset ?? 0)) || this.microsecond - other.microsecond
    );
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyTime ? this.compareTo(other) === 0 : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (!(other instanceof PyTime)) return undefined;
    const comparisonResult = this.compareTo(other);
    if (comparisonResult === undefined) throw createTypeError("can't compare offset-naive and offset-aware times");
    return comparePrimitives(operator, comparisonResult, 0);
  }

  override computeHashKey(): HashKey {
    const offset = this.getUtcOffset();
    return createCompoundKey("time", `${this.seconds - (offset ?? 0)} ${this.microsecond} ${offset === null}`);
  }
}

export const MIDNIGHT = new PyTime(0, 0, null);

function checkFieldRange(name: string, number: number, max: number): number {
  if (number < 0 || number > max) throw createValueError(`${name} must be in 0..${max}`);
  return number;
}

/**
 * Returns a copy of `base` with the supplied fields replaced. The fields are in the order of the parameters of time().
 */
export function replaceTime(
  base: PyTime,
  ...[hour, minute, second, microsecond, zone, fold]: OptionalArgument[]
): PyTime {
  const [hours, minutes, seconds] = [toCInt(hour, base.hour), toCInt(minute, base.minute), toCInt(second, base.second)];
  const microseconds = toCInt(microsecond, base.microsecond);
  const foldValue = toCInt(fold, base.fold);
  const totalSeconds =
    checkFieldRange("hour", hours, 23) * 3600 +
    checkFieldRange("minute", minutes, 59) * 60 +
    checkFieldRange("second", seconds, 59);
  checkFieldRange("microsecond", microseconds, 999_999);
  if (foldValue !== 0 && foldValue !== 1) throw createValueError("fold must be either 0 or 1");
  return new PyTime(totalSeconds, microseconds, resolveZoneArgument(zone, base.zone), foldValue);
}
