// The datetime module: the Python-visible members of its classes.
import { getArgumentTypeName, requireIndex, requireStringArgument } from "../../runtime/arguments.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { defineMembers, type NativeBody, PyModule } from "../../runtime/natives.ts";
import { RecordType } from "../../runtime/records.ts";
import { countCodePoints, PyFloat } from "../../runtime/scalars.ts";
import { getTypeName, unwrapPrimitive } from "../../runtime/types.ts";
import type { Value } from "../../runtime/values.ts";
import {
  createAnonymousConstructor,
  createOverflowError,
  type OptionalArgument,
  toCInt,
  toRequiredCInt,
} from "./arguments.ts";
import { createDateFromIsoWeek, createDateFromOrdinal, createValidatedDate, DATE, PyDate } from "./date.ts";
import {
  createDatetimeFromEpoch,
  createLocalDatetimeFromEpoch,
  DATETIME,
  getCurrentDatetime,
  PyDatetime,
} from "./datetime.ts";
import { parseIsoDate, parseIsoDatetime, parseIsoTime } from "./fromisoformat.ts";
import {
  floorMod,
  getWeekday,
  MAX_YEAR,
  MICROSECONDS_PER_SECOND,
  SECONDS_PER_DAY,
  toIsoWeek,
  toOrdinal,
} from "./gregorian.ts";
import { strftime } from "./strftime.ts";
import { strptime } from "./strptime.ts";
import { MIDNIGHT, PyTime, replaceTime, TIME } from "./time.ts";
import { createTimedelta, PyTimedelta, RESOLUTION, TIMEDELTA } from "./timedelta.ts";
import {
  convertOffsetToTimedelta,
  formatUtcOffset,
  PyTimezone,
  resolveZoneArgument,
  TIMEZONE,
  TZINFO,
  UTC,
  type Zone,
} from "./timezone.ts";

type DateOrDatetime = PyDate | PyDatetime;
type TimeOrDatetime = PyTime | PyDatetime;

const TIME_PARAMETERS = "hour?, minute?, second?, microsecond?, tzinfo?, *, fold?";
const [MIN_DATE, MAX_DATE] = [new PyDate(1, 1, 1), new PyDate(MAX_YEAR, 12, 31)];
const MAX_TIME = new PyTime(SECONDS_PER_DAY - 1, MICROSECONDS_PER_SECOND - 1, null);
const LOCAL_ZONE = new PyTimezone(0, "UTC");
const ISO_CALENDAR_DATE = new RecordType("IsoCalendarDate", "datetime", ["year", "week", "weekday"]);
const STRUCT_TIME = new RecordType(
  "struct_time",
  "time",
  "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst".split(" "),
  { unsupported: "tm_zone tm_gmtoff n_fields n_sequence_fields n_unnamed_fields" },
);

function getDatePart(self: DateOrDatetime): PyDate {
  return self instanceof PyDatetime ? self.date : self;
}

function getTimePart(self: TimeOrDatetime): PyTime {
  return self instanceof PyDatetime ? self.time : self;
}

/** Converts `date` to an instance of `type`, the class on which the class method was called. */
function toDateOrDatetime(type: Value, date: PyDate): DateOrDatetime {
  return type === DATETIME ? new PyDatetime(date, MIDNIGHT) : date;
}

function constructDate(year: OptionalArgument, month: OptionalArgument, day: OptionalArgument): PyDate {
  return createValidatedDate(
    toRequiredCInt(year, "year", 1),
    toRequiredCInt(month, "month", 2),
    toRequiredCInt(day, "day", 3),
  );
}

function replaceDate(base: PyDate, year: OptionalArgument, month: OptionalArgument, day: OptionalArgument): PyDate {
  return createValidatedDate(toCInt(year, base.year), toCInt(month, base.month), toCInt(day, base.day));
}

function toIsoComponent(value: Value): number {
  const number = requireIndex(value);
  if (Math.abs(number) >= 2 ** 31) throw createValueError("ISO calendar component out of range");
  return number;
}

function toTimestampSeconds(value: Value): number {
  const unwrapped = unwrapPrimitive(value);
  const seconds = unwrapped instanceof PyFloat ? unwrapped.value : requireIndex(value);
  if (Number.isNaN(seconds)) throw createValueError("Invalid value NaN (not a number)");
  if (Math.abs(seconds) >= 2 ** 63) throw createOverflowError("timestamp out of range for platform time_t");
  if (Math.abs(seconds) >= 2 ** 53) throw new Unsupported("a timestamp of magnitude 2**53 or more");
  return seconds;
}

/** Splits the timestamp `value` into integer seconds and microseconds, rounding half to even. */
function splitTimestamp(value: Value): [seconds: number, microsecond: number] {
  const timestamp = toTimestampSeconds(value);
  const fractionalMicroseconds = (timestamp % 1) * MICROSECONDS_PER_SECOND;
  const roundedMicroseconds =
    Math.abs(fractionalMicroseconds % 1) === 0.5
      ? 2 * Math.round(fractionalMicroseconds / 2)
      : Math.round(fractionalMicroseconds);
  return [
    Math.trunc(timestamp) + Math.floor(roundedMicroseconds / MICROSECONDS_PER_SECOND),
    floorMod(roundedMicroseconds, MICROSECONDS_PER_SECOND),
  ];
}

function createDatetimeFromTimestamp(_type: Value, timestamp: Value, tz: OptionalArgument): PyDatetime {
  const zone = resolveZoneArgument(tz);
  return zone === null
    ? createLocalDatetimeFromEpoch(...splitTimestamp(timestamp))
    : createDatetimeFromEpoch(...splitTimestamp(timestamp), zone);
}

function toTimestamp(self: PyDatetime): Value {
  const { microsecond, zone } = self.time;
  if (zone === null) return new PyFloat(self.toEpochSeconds() + microsecond / MICROSECONDS_PER_SECOND);
  return createTimedelta(self.toEpochSeconds(), microsecond).getTotalSeconds();
}

function convertToZone(self: PyDatetime, tz: OptionalArgument): PyDatetime {
  const zone = resolveZoneArgument(tz) ?? LOCAL_ZONE;
  if (zone === self.time.zone) return self;
  const utcDatetime = self.addDuration(self.toEpochSeconds() - self.wallSeconds);
  return createDatetimeFromEpoch(utcDatetime.wallSeconds, self.time.microsecond, zone);
}

function combineDateAndTime(_type: Value, date: Value, time: Value, tzinfo: OptionalArgument): PyDatetime {
  if (!(date instanceof PyDate || date instanceof PyDatetime))
    throw createTypeError(`combine() argument 1 must be datetime.date, not ${getArgumentTypeName(date)}`);
  if (!(time instanceof PyTime))
    throw createTypeError(`combine() argument 2 must be datetime.time, not ${getArgumentTypeName(time)}`);
  return new PyDatetime(
    getDatePart(date),
    new PyTime(time.seconds, time.microsecond, resolveZoneArgument(tzinfo, time.zone), time.fold),
  );
}

function formatDatetimeAsIso(self: PyDatetime, sep: Value = "T", timespec?: Value): string {
  const separator = unwrapPrimitive(sep);
  if (typeof separator !== "string" || countCodePoints(separator) !== 1)
    throw createTypeError(`isoformat() argument 1 must be a unicode character, not ${getArgumentTypeName(sep)}`);
  if (timespec !== undefined) requireStringArgument(timespec, "isoformat() argument 2");
  return self.formatIsoDatetime(separator, timespec);
}

function toTimeTuple(self: DateOrDatetime): Value {
  const { date, time } = self.toDateTimeFields();
  const dstOffset = time.zone?.getDstOffset() ?? null;
  const dayFields = [getWeekday(date.ordinal), date.ordinal - toOrdinal(date.year, 1, 0)];
  const dstFlag = dstOffset === null ? -1 : Number(dstOffset !== 0);
  return STRUCT_TIME.createRecord([
    date.year,
    date.month,
    date.day,
    time.hour,
    time.minute,
    time.second,
    ...dayFields,
    dstFlag,
  ]);
}

/** Validates the `dt` argument of a tzinfo method. */
function validateDatetimeArgument(method: string, value: Value): PyDatetime | null {
  if (value === null || value instanceof PyDatetime) return value;
  throw new Unsupported(`a ${getTypeName(value)} as the argument of ${method}()`);
}

const TIME_PROPERTIES: Record<string, NativeBody> = {
  hour: (self: TimeOrDatetime) => getTimePart(self).hour,
  minute: (self: TimeOrDatetime) => getTimePart(self).minute,
  second: (self: TimeOrDatetime) => getTimePart(self).second,
  microsecond: (self: TimeOrDatetime) => getTimePart(self).microsecond,
  tzinfo: (self: TimeOrDatetime) => getTimePart(self).zone,
  fold: (self: TimeOrDatetime) => getTimePart(self).fold,
};

const ZONE_METHODS: Record<string, NativeBody> = {
  "utcoffset()": (self: TimeOrDatetime) => convertOffsetToTimedelta(self.getUtcOffset()),
  "dst()": (self: TimeOrDatetime) => convertOffsetToTimedelta(getTimePart(self).zone?.getDstOffset() ?? null),
  "tzname()": (self: TimeOrDatetime) => getTimePart(self).zone?.getAbbreviation() ?? null,
};

DATE.construct = createAnonymousConstructor("date(year?, month?, day?)", constructDate);
defineMembers(DATE, {
  classMethods: {
    "today()": (type: Value) => (type === DATETIME ? getCurrentDatetime(null) : getCurrentDatetime(null).date),
    "fromisoformat(text)": (_type: Value, text: Value) => parseIsoDate(text),
    "fromordinal(ordinal)": (type: Value, ordinal: Value) =>
      toDateOrDatetime(type, createDateFromOrdinal(toCInt(ordinal))),
    "fromisocalendar(year, week, day)": (type: Value, year: Value, week: Value, day: Value) =>
      toDateOrDatetime(type, createDateFromIsoWeek(toIsoComponent(year), toIsoComponent(week), toIsoComponent(day))),
    "fromtimestamp(timestamp)": (_type: Value, timestamp: Value) =>
      createDatetimeFromEpoch(Math.floor(toTimestampSeconds(timestamp)), 0, null).date,
  },
  methods: {
    "isoformat()": (self: DateOrDatetime) => getDatePart(self).str(),
    "strftime(format)": (self: DateOrDatetime, format: Value) => strftime(self.toDateTimeFields(), format),
    "ctime()": (self: DateOrDatetime) =>
      strftime(self.toDateTimeFields(), "%a %b %e %T ") + getDatePart(self).str().slice(0, 4),
    "replace(year?, month?, day?)": (
      self: DateOrDatetime,
      year: OptionalArgument,
      month: OptionalArgument,
      day: OptionalArgument,
    ) => replaceDate(getDatePart(self), year, month, day),
    "toordinal()": (self: DateOrDatetime) => getDatePart(self).ordinal,
    "weekday()": (self: DateOrDatetime) => getWeekday(getDatePart(self).ordinal),
    "isoweekday()": (self: DateOrDatetime) => getWeekday(getDatePart(self).ordinal) + 1,
    "isocalendar()": (self: DateOrDatetime) => ISO_CALENDAR_DATE.createRecord(toIsoWeek(getDatePart(self).ordinal)),
    "timetuple()": toTimeTuple,
  },
  properties: {
    year: (self: DateOrDatetime) => getDatePart(self).year,
    month: (self: DateOrDatetime) => getDatePart(self).month,
    day: (self: DateOrDatetime) => getDatePart(self).day,
  },
  constants: { min: MIN_DATE, max: MAX_DATE, resolution: new PyTimedelta(1, 0, 0) },
});

TIME.construct = createAnonymousConstructor(`time(${TIME_PARAMETERS})`, (...fields: OptionalArgument[]) =>
  replaceTime(MIDNIGHT, ...fields),
);
defineMembers(TIME, {
  classMethods: { "fromisoformat(text)": (_type: Value, text: Value) => parseIsoTime(text) },
  methods: {
    ...ZONE_METHODS,
    "isoformat(timespec?)": (self: PyTime, timespec: OptionalArgument) =>
      self.formatIsoTime(timespec) + formatUtcOffset(self.getUtcOffset()),
    "strftime(format)": (self: PyTime, format: Value) => strftime(self.toDateTimeFields(), format),
    [`replace(${TIME_PARAMETERS})`]: replaceTime,
  },
  properties: TIME_PROPERTIES,
  constants: { min: MIDNIGHT, max: MAX_TIME, resolution: RESOLUTION },
});

DATETIME.construct = createAnonymousConstructor(
  `datetime(year?, month?, day?, ${TIME_PARAMETERS})`,
  (year: OptionalArgument, month: OptionalArgument, day: OptionalArgument, ...fields: OptionalArgument[]) =>
    new PyDatetime(constructDate(year, month, day), replaceTime(MIDNIGHT, ...fields)),
);
defineMembers(DATETIME, {
  classMethods: {
    "now(tz?)": (_type: Value, tz: OptionalArgument) => getCurrentDatetime(resolveZoneArgument(tz)),
    "utcnow()": () => getCurrentDatetime(null),
    "fromisoformat(text)": (_type: Value, text: Value) => parseIsoDatetime(text),
    "fromtimestamp(timestamp, tz?)": createDatetimeFromTimestamp,
    "utcfromtimestamp(timestamp)": (_type: Value, timestamp: Value) =>
      createDatetimeFromEpoch(...splitTimestamp(timestamp), null),
    "strptime(text, format)": (_type: Value, text: Value, format: Value) => strptime(text, format),
    "combine(date, time, tzinfo?)": combineDateAndTime,
  },
  methods: {
    ...ZONE_METHODS,
    "date()": getDatePart,
    "time()": ({ time }: PyDatetime) => new PyTime(time.seconds, time.microsecond, null, time.fold),
    "timetz()": getTimePart,
    "timestamp()": toTimestamp,
    "astimezone(tz?)": convertToZone,
    "isoformat(sep?, timespec?)": formatDatetimeAsIso,
    [`replace(year?, month?, day?, ${TIME_PARAMETERS})`]: (
      self: PyDatetime,
      ...[year, month, day, ...fields]: OptionalArgument[]
    ) => new PyDatetime(replaceDate(self.date, year, month, day), replaceTime(self.time, ...fields)),
  },
  properties: TIME_PROPERTIES,
  constants: {
    min: new PyDatetime(MIN_DATE, MIDNIGHT),
    max: new PyDatetime(MAX_DATE, MAX_TIME),
    resolution: RESOLUTION,
  },
  unsupported: "utctimetuple",
});

defineMembers(TZINFO, {
  methods: {
    "utcoffset(dt)": (self: Zone, dt: Value) => {
      const datetime = validateDatetimeArgument("utcoffset", dt);
      return convertOffsetToTimedelta(
        self.getOffsetForWallTime(datetime?.wallSeconds ?? null, datetime?.time.fold ?? 0),
      );
    },
    "dst(dt)": (self: Zone, dt: Value) => {
      validateDatetimeArgument("dst", dt);
      return convertOffsetToTimedelta(self.getDstOffset());
    },
    "tzname(dt)": (self: Zone, dt: Value) => {
      validateDatetimeArgument("tzname", dt);
      return self.getAbbreviation();
    },
  },
  unsupported: "fromutc",
});

export const DATETIME_MODULE = new PyModule("datetime", {
  date: DATE,
  time: TIME,
  datetime: DATETIME,
  timedelta: TIMEDELTA,
  timezone: TIMEZONE,
  tzinfo: TZINFO,
  UTC,
  MINYEAR: 1,
  MAXYEAR: MAX_YEAR,
});
