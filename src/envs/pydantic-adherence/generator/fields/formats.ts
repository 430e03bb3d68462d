import { type BuildContext, createConstantFault, type Fault, type FieldType } from "../model.ts";
import { formatRaiseIf } from "../python.ts";
import { createCyclicSampler, formatDate, formatTime, sampleDigits, sampleEpochDay } from "../sampling.ts";

const EMAIL_LOCAL_PARTS = ["amara.okafor", "b.lindqvist", "chen", "dalia.haddad", "office", "kofi.reyes", "team"];
const HOSTS = ["example.com", "example.org", "example.net"];

/** Builds the table row `date NAME`: a date. */
export function createDateField({ random, python }: BuildContext): FieldType {
  return {
    annotation: python.importName("date"),
    sampleValue: () => formatDate(sampleEpochDay(random)),
    faults: [{ kind: "wrong_format", corrupt: (value) => String(value).split("-").reverse().join("/") }],
  };
}

/** Builds the table row `weekday NAME`: a date from Monday to Friday. */
export function createWeekdayField(context: BuildContext, name: string): FieldType {
  const { random } = context;
  const type = createDateField(context);
  // Day 0 was a Thursday, so day 4 was a Monday.
  const mondayEpochDay = 7 * Math.floor(sampleEpochDay(random) / 7) + 4;
  return {
    ...type,
    validatorBody: formatRaiseIf(
      random.pick(["v.weekday() >= 5", "v.isoweekday() in (6, 7)"]),
      `${name} must be a weekday`,
    ),
    sampleValue: () => formatDate(mondayEpochDay + random.nextInt(5)),
    faults: [...type.faults, createConstantFault("field_rule_broken", formatDate(mondayEpochDay + 5))],
  };
}

/** Builds the table row `time NAME`: a time of day. */
export function createTimeField({ random, python }: BuildContext): FieldType {
  return {
    annotation: python.importName("time"),
    sampleValue: () => formatTime(15 * random.nextIntInRange(24, 80)),
    faults: [createConstantFault("wrong_format", `${random.nextIntInRange(1, 11)}:30 PM`)],
  };
}

/** Builds the table row `moment NAME`: a datetime, which may require a time zone. */
export function createDatetimeField(context: BuildContext, name: string): FieldType {
  const { random, python } = context;
  const sampleValue = (): string => `${formatDate(sampleEpochDay(random))}T${formatTime(5 * random.nextInt(288))}Z`;
  const faults: Fault[] = [{ kind: "wrong_format", corrupt: (value) => String(value).replace("T", " at ") }];
  if (!context.shouldAddComplexity()) return { annotation: python.importName("datetime"), sampleValue, faults };
  faults.push({ kind: "missing_time_zone", corrupt: (value) => String(value).slice(0, -1) });
  if (random.nextBoolean(0.5)) return { annotation: python.importName("AwareDatetime"), sampleValue, faults };
  const validatorBody = formatRaiseIf("v.tzinfo is None", `${name} must be timezone-aware`);
  return { annotation: python.importName("datetime"), validatorBody, sampleValue, faults };
}

/** Builds the table row `uuid NAME`: a UUID. */
export function createUuidField({ random, python }: BuildContext): FieldType {
  const sampleHexDigits = (digitCount: number): string => sampleDigits(random, digitCount, 16);
  return {
    annotation: python.importName("UUID"),
    sampleValue: () =>
      `${sampleHexDigits(8)}-${sampleHexDigits(4)}-4${sampleHexDigits(3)}-a${sampleHexDigits(3)}-${sampleHexDigits(12)}`,
    faults: [
      { kind: "wrong_format", corrupt: (value) => String(value).slice(0, -1) },
      { kind: "wrong_format", corrupt: (value) => `g${String(value).slice(1)}` },
    ],
  };
}

/** Builds the table row `email NAME`: an email address. */
export function createEmailField({ random, python }: BuildContext): FieldType {
  const sampleLocalPart = createCyclicSampler(random, EMAIL_LOCAL_PARTS);
  return {
    annotation: python.importName("EmailStr"),
    sampleValue: () => `${sampleLocalPart()}@${random.pick(HOSTS)}`,
    faults: [
      { kind: "wrong_format", corrupt: (value) => String(value).replace("@", ".") },
      { kind: "wrong_format", corrupt: (value) => String(value).slice(0, -4) },
    ],
  };
}

/** Builds the table row `url NAME`: an HTTP URL. */
export function createUrlField(context: BuildContext, name: string): FieldType {
  const { random, python } = context;
  const type: FieldType = {
    annotation: python.importName("HttpUrl"),
    sampleValue: () => `https://${random.pick(HOSTS)}/${name.split("_")[0]}/${random.nextIntInRange(100, 9999)}`,
    faults: [{ kind: "wrong_format", corrupt: (value) => String(value).replace("https://", "www.") }],
  };
  if (!context.shouldAddComplexity()) return type;
  type.validatorBody = formatRaiseIf(
    random.pick(['v.scheme != "https"', 'not str(v).startswith("https://")']),
    `${name} must use https`,
  );
  type.faults.push({ kind: "field_rule_broken", corrupt: (value) => String(value).replace("https", "http") });
  return type;
}

/**
 * Creates a digit string whose check digit makes a weighted sum a multiple of ten. The `position` of `applyWeight`
 * counts from the right.
 */
function createChecksumField(
  { random, python }: BuildContext,
  prefix: string,
  length: number,
  applyWeight: (digit: number, position: number) => number,
  validatorBody: string[],
): FieldType {
  const sampleValue = (): string => {
    const payload = prefix + sampleDigits(random, length - prefix.length - 1);
    const sum = [...payload].reduce(
      (total, digit, index) => total + applyWeight(Number(digit), payload.length - index),
      0,
    );
    return payload + ((10 - (sum % 10)) % 10);
  };
  const corrupt: Fault["corrupt"] = (value, random) =>
    String(value).replace(/.$/, (digit) => String((Number(digit) + random.nextIntInRange(1, 9)) % 10));
  const declaration = python.declareConstrainedScalar("str", [
    `pattern=r"^${prefix}[0-9]{${length - prefix.length}}$"`,
  ]);
  return { ...declaration, validatorBody, sampleValue, faults: [{ kind: "wrong_checksum", corrupt }] };
}

/** Builds the table row `luhn NAME LENGTH`: a digit string with a Luhn check digit. */
export function createLuhnField(context: BuildContext, name: string, [length]: string[]): FieldType {
  const applyWeight = (digit: number, position: number): number =>
    position % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit;
  const checksumLines = context.random.nextBoolean(0.5)
    ? [
        "digits = [int(ch) for ch in reversed(v)]",
        "total = sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])",
      ]
    : [
        "total = 0",
        "for position, ch in enumerate(v[::-1]):",
        "    digit = int(ch) * (2 if position % 2 else 1)",
        "    total += digit - 9 if digit > 9 else digit",
      ];
  return createChecksumField(context, "", Number(length), applyWeight, [
    ...checksumLines,
    ...formatRaiseIf("total % 10 != 0", `${name} fails the Luhn check`),
  ]);
}

/** Builds the table row `ean NAME PREFIX`: a 13-digit barcode or ISBN. */
export function createEanField(context: BuildContext, name: string, [prefix = ""]: string[]): FieldType {
  return createChecksumField(context, prefix, 13, (digit, position) => (position % 2 ? 3 * digit : digit), [
    "total = sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(v[:-1]))",
    "expected = (10 - total % 10) % 10",
    ...formatRaiseIf("int(v[-1]) != expected", `the check digit of ${name} should be {expected}`),
  ]);
}
