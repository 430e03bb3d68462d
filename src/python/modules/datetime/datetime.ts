import { comparePrimitives } from "../../runtime/comparison.ts";
import { createTypeError, Unsupported } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { executionBudget } from "../../runtime/limits.ts";
import { createBuiltInType, type PyType } from "../../runtime/types.ts";
import { type BinaryOperator, type HashKey, type Ordering, PyObject, type Value } from "../../runtime/values.ts";
import { createValidatedDate, DATE, PyDate } from "./date.ts";
import {
  floorMod,
  MAX_ORDINAL,
  MICROSECONDS_PER_SECOND,
  SECONDS_PER_DAY,
  toYearMonthDay,
  UNIX_EPOCH_ORDINAL,
} from "./gregorian.ts";
import { type DateTimeFields, strftime } from "./strftime.ts";
import { PyTime } from "./time.ts";
import { createTimedelta, PyTimedelta } from "./timedelta.ts";
import { formatUtcOffset, type Zone } from "./timezone.ts";

export const DATETIME = createBuiltInType("datetime", "datetime", DATE);

export class PyDatetime extends PyObject {
  constructor(
    readonly date: PyDate,
    readonly time: PyTime,
  ) {
    super();
  }

  get type(): PyType {
    return DATETIME;
  }

  /** Wall-clock time in integer seconds since 1970, ignoring the time zone. */
  get wallSeconds(): number {
    return (this.date.ordinal - UNIX_EPOCH_ORDINAL) * SECONDS_PER_DAY + this.time.seconds;
  }

  getUtcOffset(fold: number = this.time.fold): number | null {
    const { zone } = this.time;
    return zone === null ? null : zone.getOffsetForWallTime(this.wallSeconds, fold);
  }

  /** Integer seconds since the Unix epoch. A naive datetime is interpreted as UTC. */
  toEpochSeconds(): number {
    const offset = this.getUtcOffset();
    if (offset === null) rejectBoundaryDate(this.date);
    return this.wallSeconds - (offset ?? 0);
  }

  toDateTimeFields(): DateTimeFields {
    return this;
  }

  formatIsoDatetime(separator: string, timespec?: Value): string {
    return this.date.str() + separator + this.time.formatIsoTime(timespec) + formatUtcOffset(this.getUtcOffset());
  }

  addDuration(seconds: number, microseconds: number = 0): PyDatetime {
    const { date, time } = this;
    const totalMicroseconds = time.microsecond + microseconds;
    const totalSeconds = time.seconds + seconds + Math.floor(totalMicroseconds / MICROSECONDS_PER_SECOND);
    return new PyDatetime(
      date.addDays(Math.floor(totalSeconds / SECONDS_PER_DAY)),
      new PyTime(
        floorMod(totalSeconds, SECONDS_PER_DAY),
        floorMod(totalMicroseconds, MICROSECONDS_PER_SECOND),
        time.zone,
      ),
    );
  }

  override repr(): string {
    const { date, time } = this;
    const keywords = (time.fold === 0 ? "" : ", fold=1") + time.formatTzinfoArgument();
    return `datetime.datetime(${date.year}, ${date.month}, ${date.day}, ${time.formatPositionalArguments()}${keywords})`;
  }

  override str(): string {
    return this.formatIsoDatetime(" ");
  }

  override format(spec: string): string {
    return spec === "" ? this.str() : strftime(this, spec);
  }

  /** Returns undefined if only one operand has a UTC offset. Within the same zone, Python compares wall-clock times. */
  private computeSecondsSince(other: PyDatetime): number | undefined {
    if (this.time.zone === other.time.zone) return this.wallSeconds - other.wallSeconds;
    const thisOffset = this.getUtcOffset();
    const otherOffset = other.getUtcOffset();
    return thisOffset === null || otherOffset === null
      ? undefined
      : this.wallSeconds - thisOffset - (other.wallSeconds - otherOffset);
  }

  /**
   * Whether an offset transition skips or repeats this wall time. Such a datetime never equals a datetime in another
   * zone.
   */
  private isAmbiguous(): boolean {
    return this.getUtcOffset(0) !== this.getUtcOffset(1);
  }

  override equals(other: Value): boolean | undefined {
    if (!(other instanceof PyDatetime)) return undefined;
    if (this.computeSecondsSince(other) !== 0 || this.time.microsecond !== other.time.microsecond) return false;
    return this.time.zone === other.time.zone || !(this.isAmbiguous() || other.isAmbiguous());
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (other instanceof PyDate) throw createTypeError("can't compare datetime.datetime to datetime.date");
    if (!(other instanceof PyDatetime)) return undefined;
    const seconds = this.computeSecondsSince(other);
    if (seconds === undefined) throw createTypeError("can't compare offset-naive and offset-aware datetimes");
    return comparePrimitives(operator, seconds || this.time.microsecond - other.time.microsecond, 0);
  }

  override computeHashKey(): HashKey {
    const { microsecond, zone } = this.time;
    const scope = zone === null ? "naive" : this.isAmbiguous() ? zone.str?.() : "aware";
    return createCompoundKey("datetime", `${this.wallSeconds - (this.getUtcOffset(0) ?? 0)} ${microsecond} ${scope}`);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator === "+" && other instanceof PyTimedelta)
      return this.addDuration(other.integerSeconds, other.microseconds);
    if (operator !== "-" || isReflected) return undefined;
    if (other instanceof PyTimedelta) return this.addDuration(-other.integerSeconds, -other.microseconds);
    if (!(other instanceof PyDatetime)) return undefined;
    const seconds = this.computeSecondsSince(other);
    if (seconds === undefined) throw createTypeError("can't subtract offset-naive and offset-aware datetimes");
    return createTimedelta(seconds, this.time.microsecond - other.time.microsecond);
  }
}

/**
 * CPython probes one day before and after to find the local offset. At the date range limits, the resulting error is
 * platform-dependent.
 */
function rejectBoundaryDate({ ordinal }: PyDate): void {
  if (ordinal === 1 || ordinal === MAX_ORDINAL)
    throw new Unsupported("the local time zone on the first or last day of the calendar");
}

/** Converts `epochSeconds` to a datetime in `zone`, or to a naive datetime if `zone` is null. */
export function createDatetimeFromEpoch(epochSeconds: number, microsecond: number, zone: Zone | null): PyDatetime {
  const date = createValidatedDate(...toYearMonthDay(UNIX_EPOCH_ORDINAL + Math.floor(epochSeconds / SECONDS_PER_DAY)));
  const utcDatetime = new PyDatetime(date, new PyTime(floorMod(epochSeconds, SECONDS_PER_DAY), microsecond, zone));
  if (zone === null) return utcDatetime;
  const offset = zone.getOffsetForInstant(epochSeconds);
  const localDatetime = utcDatetime.addDuration(offset);
  if (localDatetime.getUtcOffset() === offset) return localDatetime;
  return new PyDatetime(localDatetime.date, new PyTime(localDatetime.time.seconds, microsecond, zone, 1));
}

export function createLocalDatetimeFromEpoch(epochSeconds: number, microsecond: number): PyDatetime {
  const localDatetime = createDatetimeFromEpoch(epochSeconds, microsecond, null);
  rejectBoundaryDate(localDatetime.date);
  return localDatetime;
}

export function getCurrentDatetime(zone: Zone | null): PyDatetime {
  return createDatetimeFromEpoch(
    Math.floor(executionBudget.clockMs / 1000),
    Math.floor(floorMod(executionBudget.clockMs, 1000) * 1000),
    zone,
  );
}
