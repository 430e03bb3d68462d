import { tryUnwrapInt } from "../runtime/arguments.ts";
import { PyTuple } from "../runtime/collections.ts";
import { createPyError, Unsupported, VALUE_ERROR } from "../runtime/exceptions.ts";
import { getItem } from "../runtime/items.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, getTypeName, INT, type PyType } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";
import { toCInt } from "./datetime/arguments.ts";
import { createValidatedDate } from "./datetime/date.ts";
import {
  abbreviateName,
  DAY_NAMES,
  floorMod,
  getDaysInMonth,
  getWeekday,
  isLeapYear,
  MONTH_NAMES,
} from "./datetime/gregorian.ts";

const ILLEGAL_MONTH_ERROR = createBuiltInType("IllegalMonthError", "calendar", VALUE_ERROR);

/** A member of the IntEnum Day or Month. */
class CalendarEnumMember extends PyObject {
  constructor(
    readonly type: PyType,
    readonly name: string,
    override readonly primitive: number,
  ) {
    super();
  }

  override repr(): string {
    return `calendar.${this.name}`;
  }

  override str(): string {
    return String(this.primitive);
  }
}

function createEnumMembers(enumName: string, names: readonly string[], firstValue: number): CalendarEnumMember[] {
  const type = defineMembers(createBuiltInType(enumName, "", INT), {
    properties: { name: (self: CalendarEnumMember) => self.name, value: (self: CalendarEnumMember) => self.primitive },
  });
  return names.map((name, index) => new CalendarEnumMember(type, name.toUpperCase(), firstValue + index));
}

const DAY_MEMBERS = createEnumMembers("Day", DAY_NAMES, 0);
const MONTH_MEMBERS = createEnumMembers("Month", MONTH_NAMES, 1);

/** An immutable sequence of names that has no list methods. */
class LocalizedNames extends PyObject {
  constructor(
    readonly type: PyType,
    private readonly names: string[],
  ) {
    super();
  }

  override getLength(): number {
    return this.names.length;
  }

  override iterate(): Iterable<Value> {
    return this.names;
  }

  override getItem(key: Value): Value {
    return getItem(this.names, key);
  }
}

const LOCALIZED_DAY_TYPE = defineMembers(createBuiltInType("_localized_day"), { unsupported: "format" });
const LOCALIZED_MONTH_TYPE = defineMembers(createBuiltInType("_localized_month"), { unsupported: "format" });

function toCalendarInt(value: Value): number {
  const int = tryUnwrapInt(value);
  if (typeof int !== "number") throw new Unsupported(`this ${getTypeName(value)} as a year or month in calendar`);
  return int;
}

/** The calendar repeats every 400 years, so any `year` has an equivalent within the range of `date`. */
function toEquivalentYear(year: Value): number {
  return 2000 + floorMod(toCalendarInt(year), 400);
}

function getWeekdayMember(year: Value, month: Value, day: Value): Value {
  return DAY_MEMBERS[getWeekday(createValidatedDate(toEquivalentYear(year), toCInt(month), toCInt(day)).ordinal)];
}

function getMonthRange(year: Value, month: Value): Value {
  const monthNumber = toCalendarInt(month);
  if (monthNumber < 1 || monthNumber > 12)
    throw createPyError(ILLEGAL_MONTH_ERROR, `bad month number ${monthNumber}; must be 1-12`);
  return new PyTuple([getWeekdayMember(year, month, 1), getDaysInMonth(toEquivalentYear(year), monthNumber)]);
}

/** Returns the month's weeks, each starting on Monday, with 0 for days outside the month. */
function buildMonthCalendar(year: Value, month: Value): Value {
  const [firstWeekday, dayCount] = (getMonthRange(year, month) as PyTuple).items.map(toCalendarInt);
  const getDayOfMonth = (cellIndex: number): number =>
    cellIndex >= firstWeekday && cellIndex < firstWeekday + dayCount ? cellIndex - firstWeekday + 1 : 0;
  consumeSteps(42);
  return Array.from({ length: Math.ceil((firstWeekday + dayCount) / 7) }, (_, weekIndex) =>
    DAY_MEMBERS.map((_day, index) => getDayOfMonth(weekIndex * 7 + index)),
  );
}

export const CALENDAR_MODULE = new PyModule(
  "calendar",
  {
    ...Object.fromEntries([...DAY_MEMBERS, ...MONTH_MEMBERS].map((constant) => [constant.name, constant])),
    day_name: new LocalizedNames(LOCALIZED_DAY_TYPE, DAY_NAMES),
    day_abbr: new LocalizedNames(LOCALIZED_DAY_TYPE, DAY_NAMES.map(abbreviateName)),
    month_name: new LocalizedNames(LOCALIZED_MONTH_TYPE, ["", ...MONTH_NAMES]),
    month_abbr: new LocalizedNames(LOCALIZED_MONTH_TYPE, ["", ...MONTH_NAMES.map(abbreviateName)]),
    mdays: [0, ...MONTH_MEMBERS.map(({ primitive }) => getDaysInMonth(2001, primitive))],
    IllegalMonthError: ILLEGAL_MONTH_ERROR,
  },
  {
    "isleap(year)": (year: Value) => isLeapYear(toEquivalentYear(year)),
    "weekday(year, month, day)": getWeekdayMember,
    "monthrange(year, month)": getMonthRange,
    "monthcalendar(year, month)": buildMonthCalendar,
  },
);
