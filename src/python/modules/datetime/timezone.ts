// tzinfo and timezone. Offsets are in seconds east of UTC, and a wall time is in seconds since 1970 in the zone's local
// time.
import { getArgumentTypeName, requireStringArgument } from "../../runtime/arguments.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { repr } from "../../runtime/repr.ts";
import { createBuiltInType, getTypeName, type PyType } from "../../runtime/types.ts";
import { type HashKey, PyObject, type Value } from "../../runtime/values.ts";
import type { OptionalArgument } from "./arguments.ts";
import { padWithZeros, SECONDS_PER_DAY } from "./gregorian.ts";
import { createTimedelta, PyTimedelta } from "./timedelta.ts";

export const TZINFO = createBuiltInType("tzinfo", "datetime");
export const TIMEZONE = createBuiltInType("timezone", "datetime", TZINFO);

export abstract class Zone extends PyObject {
  /**
   * `wallSeconds` is null for a time without a date, whose offset may be unknown. `fold` disambiguates a repeated or
   * skipped wall time.
   */
  abstract getOffsetForWallTime(wallSeconds: number | null, fold: number): number | null;
  /** Returns the UTC offset at `epochSeconds`, in seconds since the Unix epoch. */
  abstract getOffsetForInstant(epochSeconds: number): number;
  abstract getAbbreviation(): string;

  /** Returns the daylight saving component of the offset, or null if the zone does not define it. */
  getDstOffset(): number | null {
    return null;
  }
}

export abstract class FixedZone extends Zone {
  constructor(readonly offset: number) {
    super();
  }

  getOffsetForWallTime(): number {
    return this.offset;
  }

  getOffsetForInstant(): number {
    return this.offset;
  }

  override str(): string {
    return this.getAbbreviation();
  }

  override computeHashKey(): HashKey {
    return createCompoundKey(this.type.name, String(this.offset));
  }
}

export function formatUtcOffset(offset: number | null, separator: string = ":"): string {
  if (offset === null) return "";
  const magnitude = Math.abs(offset);
  const text = `${offset < 0 ? "-" : "+"}${padWithZeros(Math.floor(magnitude / 3600))}${separator}${padWithZeros(Math.floor(magnitude / 60) % 60)}`;
  return magnitude % 60 === 0 ? text : text + separator + padWithZeros(magnitude % 60);
}

export function convertOffsetToTimedelta(offset: number | null): Value {
  return offset === null ? null : createTimedelta(offset);
}

export class PyTimezone extends FixedZone {
  constructor(
    offset: number,
    private readonly name: string | null = null,
  ) {
    super(offset);
  }

  get type(): PyType {
    return TIMEZONE;
  }

  getAbbreviation(): string {
    return this.name ?? (this.offset === 0 ? "UTC" : `UTC${formatUtcOffset(this.offset)}`);
  }

  override repr(): string {
    if (this === UTC) return "datetime.timezone.utc";
    return `datetime.timezone(${createTimedelta(this.offset).repr()}${this.name === null ? "" : `, ${repr(this.name)}`})`;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyTimezone ? this.offset === other.offset : undefined;
  }
}

export const UTC = new PyTimezone(0);

export function createTimezone(offset: PyTimedelta, name: string | null = null): PyTimezone {
  if (offset.days > 0 || offset.integerSeconds + Math.sign(offset.microseconds) <= -SECONDS_PER_DAY) {
    throw createValueError(
      `offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not ${offset.repr()}.`,
    );
  }
  if (offset.microseconds !== 0) throw new Unsupported("a UTC offset with a fraction of a second");
  return offset.integerSeconds === 0 && name === null ? UTC : new PyTimezone(offset.integerSeconds, name);
}

export function resolveZoneArgument(value: OptionalArgument, defaultZone: Zone | null = null): Zone | null {
  if (value === undefined) return defaultZone;
  if (value === null || value instanceof Zone) return value;
  throw createTypeError(`tzinfo argument must be None or of a tzinfo subclass, not type '${getTypeName(value)}'`);
}

function constructTimezone(offset: Value, name: OptionalArgument): PyTimezone {
  if (!(offset instanceof PyTimedelta))
    throw createTypeError(`timezone() argument 1 must be datetime.timedelta, not ${getArgumentTypeName(offset)}`);
  if (name === undefined) return createTimezone(offset);
  return createTimezone(offset, requireStringArgument(name, "timezone() argument 2"));
}

defineMembers(TIMEZONE, {
  construct: { "timezone(offset, name?)": constructTimezone },
  constants: { utc: UTC, min: new PyTimezone(60 - SECONDS_PER_DAY), max: new PyTimezone(SECONDS_PER_DAY - 60) },
});
