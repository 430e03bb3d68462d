// Each `add` function appends one value to a MeasuredText, in one of several styles.
import type { Random } from "../../../core/random.ts";
import { UNITS_PER_EM } from "../font.ts";
import { MAX_FONT_SIZE, READABLE_FONT_SIZE } from "../geometry.ts";
import { type MeasuredText, TextSegment, toSegments } from "../measured-text.ts";
import * as vocabulary from "./vocabulary.ts";

/** The minimum width that every template provides for a value, in points. */
export const MIN_VALUE_WIDTH = 160;
const MAX_VALUE_ADVANCE = (MIN_VALUE_WIDTH * UNITS_PER_EM) / READABLE_FONT_SIZE;
/** The curriculum tiers require names to fit at MAX_FONT_SIZE. */
const MAX_NAME_ADVANCE = (MIN_VALUE_WIDTH * UNITS_PER_EM) / MAX_FONT_SIZE;

interface NamePart {
  /** A given name includes its trailing space. */
  segment: TextSegment;
  /** The forms of the name in an email address. */
  emailHandles: TextSegment[];
}

export interface Person {
  givenName: NamePart;
  familyName: NamePart;
}

const ASCII_REPLACEMENTS: Record<string, string> = { ł: "l", ø: "o", ı: "i" };

function toAsciiLowerCase(name: string): string {
  return name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[^a-z]/g, (character) => ASCII_REPLACEMENTS[character] ?? "");
}

export function createNumberSegments(
  minValue: number,
  maxValue: number,
  format: (value: number) => string,
): TextSegment[] {
  return Array.from({ length: maxValue - minValue + 1 }, (_, index) => new TextSegment(format(minValue + index)));
}

export function padWithZeros(value: number, digitCount: number = 2): string {
  return String(value).padStart(digitCount, "0");
}

const EMPTY_SEGMENT = new TextSegment("");

/**
 * Pads `choices` with empty segments, so that one pick in `lengthFactor` is non-empty. Picking an empty segment is
 * cheaper than a branch.
 */
function padWithEmptySegments(choices: readonly TextSegment[], lengthFactor: number): TextSegment[] {
  return Array.from({ length: choices.length * lengthFactor }, (_, index) => choices[index] ?? EMPTY_SEGMENT);
}

const GIVEN_NAME_PARTS = vocabulary.GIVEN_NAMES.map((text): NamePart => {
  const handle = toAsciiLowerCase(text);
  return { segment: new TextSegment(`${text} `), emailHandles: toSegments([handle, handle[0]]) };
});
const FAMILY_NAME_PARTS = vocabulary.FAMILY_NAMES.map(
  (text): NamePart => ({ segment: new TextSegment(text), emailHandles: toSegments([toAsciiLowerCase(text)]) }),
);
const HANDLE_SEPARATORS = toSegments([".", ".", "_", ""]);
const DOMAINS = toSegments(vocabulary.DOMAINS.map((domain) => `@${domain}`));
export const TWO_DIGIT_SEGMENTS = createNumberSegments(0, 99, padWithZeros);
export const THREE_DIGIT_SEGMENTS = createNumberSegments(0, 999, (value) => padWithZeros(value, 3));
// Numbers from 555-0100 to 555-0199 are reserved for fiction in every area code.
const PHONE_STYLES = [
  ["(", ") 555-01"],
  ["", "-555-01"],
  ["+1 ", " 555-01"],
  ["+1 (", ") 555-01"],
  ["1-", "-555-01"],
].map(toSegments);
const HOUSE_NUMBERS = createNumberSegments(1, 99, String);
const HOUSE_NUMBER_SUFFIXES = padWithEmptySegments(TWO_DIGIT_SEGMENTS, 2);
const STREET_STEMS = toSegments(vocabulary.TOPONYM_STEMS.map((stem) => ` ${stem}`));
const TOWN_STEMS = toSegments(vocabulary.TOPONYM_STEMS);
const TOPONYM_SUFFIXES = toSegments(vocabulary.TOPONYM_SUFFIXES);
const TOWN_PREFIXES = padWithEmptySegments(toSegments(vocabulary.TOWN_PREFIXES.map((prefix) => `${prefix} `)), 3);
const STREET_KINDS = toSegments(vocabulary.STREET_KINDS.map((kind) => ` ${kind}`));
const ADDRESS_UNITS = padWithEmptySegments(
  vocabulary.UNIT_KINDS.flatMap((kind) => createNumberSegments(1, 24, (unit) => kind + unit)),
  4,
);
const POSTAL_EXTENSIONS = padWithEmptySegments(
  createNumberSegments(1, 99, (value) => `-${padWithZeros(value * 97, 4)}`),
  4,
);
const ID_PREFIXES = toSegments(vocabulary.ID_PREFIXES);
const ID_YEARS = padWithEmptySegments(
  createNumberSegments(2015, 2027, (year) => `${year}-`),
  2,
);
const RELATIONSHIPS = toSegments(vocabulary.RELATIONSHIPS);
const SENIORITIES = padWithEmptySegments(toSegments(vocabulary.SENIORITIES.map((level) => `${level} `)), 2);
const JOB_TITLES = toSegments(vocabulary.JOB_TITLES);
const DEPARTMENTS = toSegments(vocabulary.DEPARTMENTS);

/** For each style of date, the choices for its first, second and third part. */
function createDateStyles(firstYear: number, lastYear: number): TextSegment[][][] {
  const createYears = (suffix: string = ""): TextSegment[] =>
    createNumberSegments(firstYear, lastYear, (year) => year + suffix);
  const createDays = (format: (day: number) => string): TextSegment[] => createNumberSegments(1, 28, format);
  const createMonths = (suffix: string): TextSegment[] =>
    createNumberSegments(1, 12, (month) => padWithZeros(month) + suffix);
  const monthNameLists = [3, 9].map((letterCount) =>
    toSegments(vocabulary.MONTHS.map((month) => `${month.slice(0, letterCount)} `)),
  );
  const unsuffixedYears = createYears();
  return [
    [createYears("-"), createMonths("-"), createDays(padWithZeros)],
    [createMonths("/"), createDays((day) => `${padWithZeros(day)}/`), unsuffixedYears],
    ...monthNameLists.map((names) => [names, createDays((day) => `${day}, `), unsuffixedYears]),
    ...monthNameLists.map((names) => [createDays((day) => `${day} `), names, unsuffixedYears]),
  ];
}

const BIRTH_DATE_STYLES = createDateStyles(1958, 2001);
const START_DATE_STYLES = createDateStyles(2020, 2027);

export function createPerson(): Person {
  return { givenName: GIVEN_NAME_PARTS[0], familyName: FAMILY_NAME_PARTS[0] };
}

export function samplePerson(random: Random, person: Person): void {
  do {
    person.givenName = random.pick(GIVEN_NAME_PARTS);
    person.familyName = random.pick(FAMILY_NAME_PARTS);
  } while (person.givenName.segment.advance + person.familyName.segment.advance > MAX_NAME_ADVANCE);
}

export function addName(_random: Random, out: MeasuredText, { givenName, familyName }: Person): void {
  out.add(givenName.segment).add(familyName.segment);
}

export function addEmail(random: Random, out: MeasuredText, { givenName, familyName }: Person): void {
  do {
    out.clear().add(random.pick(givenName.emailHandles)).add(random.pick(HANDLE_SEPARATORS));
    out.add(familyName.emailHandles[0]).add(random.pick(DOMAINS));
  } while (out.advance > MAX_VALUE_ADVANCE);
}

export function addPhone(random: Random, out: MeasuredText): void {
  const style = random.pick(PHONE_STYLES);
  out.add(style[0]).add(THREE_DIGIT_SEGMENTS[random.nextIntInRange(201, 989)]);
  out.add(style[1]).add(random.pick(TWO_DIGIT_SEGMENTS));
}

function addDate(random: Random, out: MeasuredText, styles: readonly TextSegment[][][]): void {
  const parts = random.pick(styles);
  out.add(random.pick(parts[0])).add(random.pick(parts[1])).add(random.pick(parts[2]));
}

export function addBirthDate(random: Random, out: MeasuredText): void {
  addDate(random, out, BIRTH_DATE_STYLES);
}

export function addStartDate(random: Random, out: MeasuredText): void {
  addDate(random, out, START_DATE_STYLES);
}

export function addStreet(random: Random, out: MeasuredText): void {
  do {
    out.clear().add(random.pick(HOUSE_NUMBERS)).add(random.pick(HOUSE_NUMBER_SUFFIXES));
    out.add(random.pick(STREET_STEMS)).add(random.pick(TOPONYM_SUFFIXES));
    out.add(random.pick(STREET_KINDS)).add(random.pick(ADDRESS_UNITS));
  } while (out.advance > MAX_VALUE_ADVANCE);
}

export function addCity(random: Random, out: MeasuredText): void {
  out.add(random.pick(TOWN_PREFIXES)).add(random.pick(TOWN_STEMS)).add(random.pick(TOPONYM_SUFFIXES));
}

export function addPostalCode(random: Random, out: MeasuredText): void {
  out.add(random.pick(TWO_DIGIT_SEGMENTS)).add(random.pick(THREE_DIGIT_SEGMENTS)).add(random.pick(POSTAL_EXTENSIONS));
}

export function addEmployeeId(random: Random, out: MeasuredText): void {
  out.add(random.pick(ID_PREFIXES)).add(random.pick(ID_YEARS));
  out.add(random.pick(THREE_DIGIT_SEGMENTS)).add(random.pick(THREE_DIGIT_SEGMENTS));
}

export function addRelationship(random: Random, out: MeasuredText): void {
  out.add(random.pick(RELATIONSHIPS));
}

export function addJobTitle(random: Random, out: MeasuredText): void {
  out.add(random.pick(SENIORITIES)).add(random.pick(JOB_TITLES));
}

export function addDepartment(random: Random, out: MeasuredText): void {
  out.add(random.pick(DEPARTMENTS));
}
