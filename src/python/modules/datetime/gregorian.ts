// The proleptic Gregorian calendar. An ordinal counts days, and is 1 on the first day of year 1.

export const SECONDS_PER_DAY = 86_400;
export const MICROSECONDS_PER_SECOND = 1_000_000;
export const UNIX_EPOCH_ORDINAL = 719_163;
export const MAX_ORDINAL = 3_652_059;
export const MAX_YEAR = 9999;

export const DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

export type YearMonthDay = [year: number, month: number, day: number];

export function abbreviateName(name: string): string {
  return name.slice(0, 3);
}

export function padWithZeros(number: number, width: number = 2): string {
  return String(number).padStart(width, "0");
}

/** The remainder of floor division. */
export function floorMod(number: number, divisor: number): number {
  return number - Math.floor(number / divisor) * divisor;
}

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

function getDaysBeforeMonth(year: number, month: number): number {
  return DAYS_BEFORE_MONTH[month - 1] + (month > 2 && isLeapYear(year) ? 1 : 0);
}

export function getDaysInMonth(year: number, month: number): number {
  return getDaysBeforeMonth(year, month + 1) - getDaysBeforeMonth(year, month);
}

export function toOrdinal(year: number, month: number, day: number): number {
  const elapsedYears = year - 1;
  const leapDayCount = Math.floor(elapsedYears / 4) - Math.floor(elapsedYears / 100) + Math.floor(elapsedYears / 400);
  return elapsedYears * 365 + leapDayCount + getDaysBeforeMonth(year, month) + day;
}

export function toYearMonthDay(ordinal: number): YearMonthDay {
  // The initial estimate is an upper bound on the year.
  let year = Math.floor(ordinal / 365.2425) + 2;
  while (toOrdinal(year, 1, 1) > ordinal) year--;
  const dayOfYear = ordinal - toOrdinal(year, 1, 0);
  let month = Math.ceil(dayOfYear / 31);
  if (dayOfYear > getDaysBeforeMonth(year, month + 1)) month++;
  return [year, month, dayOfYear - getDaysBeforeMonth(year, month)];
}

/** Returns the weekday index of `ordinal`, where Monday is 0. */
export function getWeekday(ordinal: number): number {
  return floorMod(ordinal - 1, 7);
}

/** Converts `ordinal` to an ISO week date. An ISO week belongs to the year that contains its Thursday. */
export function toIsoWeek(ordinal: number): [year: number, week: number, weekday: number] {
  const weekday = getWeekday(ordinal);
  const thursdayOrdinal = ordinal - weekday + 3;
  const [year] = toYearMonthDay(thursdayOrdinal);
  return [year, Math.floor((thursdayOrdinal - toOrdinal(year, 1, 1)) / 7) + 1, weekday + 1];
}

/** The ordinal of an ISO week's Monday, or undefined if the year has no such week. */
export function getIsoWeekStart(year: number, week: number): number | undefined {
  const januaryFourthOrdinal = toOrdinal(year, 1, 4);
  const mondayOrdinal = januaryFourthOrdinal - getWeekday(januaryFourthOrdinal) + (week - 1) * 7;
  return week >= 1 && week <= 53 && toIsoWeek(mondayOrdinal)[0] === year ? mondayOrdinal : undefined;
}
