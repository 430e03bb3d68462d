// The value kinds that a template may specify. No generated value can be a real person's contact or identity number.
import * as values from "../generator/values.ts";
import { FAMILY_NAMES, GIVEN_NAMES, MONTHS, TOPONYM_STEMS, TOPONYM_SUFFIXES } from "../generator/vocabulary.ts";
import { createDateStyle, createDigitsStyle, createNumberRange, createPattern, type ValueStyle } from "./patterns.ts";

/** A field's constraints on its values, other than their kind. */
export interface ValueSpec {
  format: string | null;
  choices: readonly string[];
  /** The maximum character count, or 0 for no limit. */
  maxLength: number;
}

const LETTERS = [..."ABCDEFGHJKLMNPRSTVW"];
const STATE_CODES =
  "AL AK AZ AR CA CO CT DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY";
const COUNTRIES =
  "Argentina,Australia,Brazil,Canada,Chile,Egypt,France,Germany,Ghana,India,Ireland,Italy,Japan,Kenya,Mexico,Nigeria,Norway,Peru,Philippines,Poland,Portugal,Spain,Sweden,United States,Vietnam";
const ORGANIZATION_SUFFIXES = ["Associates", "Center", "Group", "Institute", "Partners", "Services", "Trust"];
const IDENTITY_DOCUMENTS = ["Passport", "Driver's license", "State ID card", "Birth certificate", "Residence permit"];
const ATTACHMENT_TYPES = ["statement", "report", "letter", "summary", "memo", "notes"];
/** No employer identification number starts with one of these prefixes. */
const UNUSED_EIN_PREFIXES = ["00", "07", "08", "09", "17", "18", "19", "28", "29", "49", "78", "79", "89"];
const MAX_NUMBER_DIGITS = 20;

const person = values.createPerson();

function createPersonStyle(addValue: typeof values.addName): ValueStyle {
  return (random, out) => {
    values.samplePerson(random, person);
    addValue(random, out, person);
  };
}

function createDateStyleFactory(firstYear: number, lastYear: number): (spec: ValueSpec) => ValueStyle[] {
  return ({ format }) =>
    (format === null ? ["MM/DD/YYYY", "MM/DD/YY"] : [format]).map((dateFormat) =>
      createDateStyle(dateFormat, firstYear, lastYear),
    );
}

const createToponymStyle = (): ValueStyle => createPattern(TOPONYM_STEMS, TOPONYM_SUFFIXES);
const createCityLineStyle = (): ValueStyle =>
  createPattern(values.addCity, ", ", STATE_CODES.split(" "), " ", createDigitsStyle(5));
const createLocalPhoneStyle = (): ValueStyle => createPattern("555-01", createDigitsStyle(2));

/** A number long enough to be a real identifier starts with zeros, which issued numbers rarely do. */
function createNumberStyle(digitCount: number): ValueStyle {
  if (digitCount < 8) return createPattern(createNumberRange(1, 9), createDigitsStyle(digitCount - 1));
  return createPattern("000", createDigitsStyle(Math.min(digitCount, MAX_NUMBER_DIGITS) - 3));
}

/** A sentence that refers to another document is a valid answer to any free-text question and cannot contradict it. */
function createSentenceStyles(): ValueStyle[] {
  const subjects = ["The details are", "A full account is", "This is", "The answer is", "More information is"];
  const verbs = [" given", " set out", " recorded", " provided"];
  const sourceClause = createPattern(" in the ", ["attached ", "enclosed ", "signed "], ATTACHMENT_TYPES);
  const dateClause = createPattern(" of ", MONTHS, " ", createNumberRange(1, 28));
  const authorClause = createPattern(
    ", which ",
    ["a supervisor", "the office", "a manager"],
    [" wrote.", " reviewed.", " has on file."],
  );
  return [
    createPattern(subjects, verbs, sourceClause, dateClause, authorClause),
    createPattern(subjects, verbs, sourceClause, "."),
    createPattern("See attached ", ATTACHMENT_TYPES),
  ];
}

/**
 * The styles of each kind, in order of preference. Later styles are fallbacks for boxes that earlier styles do not fit.
 */
export const VALUE_KINDS = {
  full_name: () => [createPersonStyle(values.addName)],
  name_last_first: () => [createPattern(FAMILY_NAMES, ", ", GIVEN_NAMES)],
  given_name: () => [createPattern(GIVEN_NAMES)],
  family_name: () => [createPattern(FAMILY_NAMES)],
  initial: () => [createPattern(LETTERS)],
  sex: () => [createPattern(["Female", "Male"]), createPattern(["F", "M"])],
  age: () => [createPattern(createNumberRange(18, 79))],
  relationship: () => [values.addRelationship],
  email: () => [createPersonStyle(values.addEmail)],
  phone: () => [values.addPhone, createPattern(createNumberRange(201, 989), "-", createLocalPhoneStyle())],
  area_code: () => [createPattern(createNumberRange(201, 989))],
  local_phone: () => [createLocalPhoneStyle()],
  address: () => [createPattern(values.addStreet, ", ", createCityLineStyle())],
  street: () => [
    createPattern(createNumberRange(1, 999), " ", createToponymStyle(), [
      " Street",
      " St",
      " Ave",
      " Road",
      " Lane",
      " Way",
    ]),
  ],
  unit: () => [createPattern(createNumberRange(1, 40), ["", "", "A", "B"])],
  city: () => [values.addCity],
  county: () => [createToponymStyle()],
  state: () => [createPattern(STATE_CODES.split(" "))],
  zip: () => [createDigitsStyle(5)],
  city_state_zip: () => [createCityLineStyle()],
  country: () => [createPattern(COUNTRIES.split(","))],
  // No Social Security number starts with 9, and no taxpayer identification number that starts with 9 has a middle
  // group from 01 to 49.
  ssn: () => [createPattern("9", createDigitsStyle(2), "-", createNumberRange(1, 49, 2), "-", createDigitsStyle(4))],
  ein: () => [createPattern(UNUSED_EIN_PREFIXES, "-", createDigitsStyle(7))],
  identifier: ({ maxLength }) => [
    maxLength > 0 ? createNumberStyle(maxLength) : createPattern(LETTERS, LETTERS, "-", createDigitsStyle(6)),
    createNumberStyle(4),
  ],
  digits: ({ maxLength }) => [createNumberStyle(maxLength || 9)],
  date: createDateStyleFactory(2020, 2026),
  birth_date: createDateStyleFactory(1958, 2001),
  future_date: createDateStyleFactory(2030, 2039),
  year: () => [createPattern(createNumberRange(2015, 2026))],
  time: () => [createPattern(createNumberRange(1, 12), ":", createNumberRange(0, 59, 2))],
  count: () => [createPattern(createNumberRange(1, 60)), createNumberStyle(1)],
  percent: () => [createPattern(createNumberRange(1, 99))],
  money: () => [
    createPattern(createNumberRange(1, 99), ",", createDigitsStyle(3), ".", createDigitsStyle(2)),
    createNumberStyle(3),
  ],
  organization: () => [createPattern(createToponymStyle(), " ", ORGANIZATION_SUFFIXES)],
  department: () => [values.addDepartment],
  job_title: () => [values.addJobTitle],
  document: () => [createPattern(IDENTITY_DOCUMENTS)],
  sentence: createSentenceStyles,
  listed: ({ choices }) => [createPattern(choices)],
} satisfies Record<string, (spec: ValueSpec) => ValueStyle[]>;

export type ValueKind = keyof typeof VALUE_KINDS;

export const DATE_KINDS: readonly ValueKind[] = ["date", "birth_date", "future_date"];
/** For these kinds, a comb has one cell per digit, and a narrow box takes the digits without punctuation. */
export const FIXED_LENGTH_KINDS: readonly ValueKind[] = [...DATE_KINDS, "phone", "local_phone", "ssn", "ein"];
/** Kinds that require spaces or punctuation, which a comb drops. */
export const PUNCTUATED_KINDS: readonly ValueKind[] = [
  ...(["full_name", "name_last_first", "email", "address", "street", "city_state_zip", "time", "money"] as const),
  ...(["organization", "department", "job_title", "document", "sentence"] as const),
];
