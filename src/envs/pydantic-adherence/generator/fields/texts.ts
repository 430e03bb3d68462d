import { type BuildContext, createConstantFault, type Fault, type FieldType } from "../model.ts";
import { formatRaiseIf, formatStringList, toPascalCase } from "../python.ts";
import { createCyclicSampler, sampleDigits, sampleSubset } from "../sampling.ts";

const GIVEN_NAMES = "Amara Bruno Chen Dalia Elias Freya Goran Hana Imran Jolene Kofi Lucia Mateo Noor Priya".split(" ");
const SURNAMES = "Okafor Lindqvist Tanaka Moreau Haddad Novak Reyes Whitfield Banerjee Kowalski Duarte".split(" ");
const CODE_LISTS = {
  countries: ["US", "DE", "JP", "BR", "CA", "FR", "KE", "IN", "AU", "NL"],
  currencies: ["USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "SEK"],
};

function createFreeTextField(
  context: BuildContext,
  name: string,
  values: string[],
  sampleValue: () => string,
): FieldType {
  const { random, python } = context;
  const faults = [createConstantFault("wrong_type", random.nextIntInRange(1, 999))];
  if (random.nextBoolean(0.15)) return { annotation: "str", sampleValue, faults };
  const lengths = values.map((value) => value.length);
  const maxLength = 10 * (Math.ceil(Math.max(...lengths) / 10) + random.nextInt(10));
  faults.push(createConstantFault("wrong_length", ""));
  if (context.shouldAddComplexity() && random.nextBoolean(0.4)) {
    const validatorBody = [...formatRaiseIf("not v.strip()", `${name} must not be blank`), "return v.strip()"];
    return {
      ...python.declareConstrainedScalar("str", [`max_length=${maxLength}`]),
      validatorBody,
      sampleValue,
      faults,
    };
  }
  const minLength = random.nextIntInRange(1, Math.min(3, ...lengths));
  return {
    ...python.declareConstrainedScalar("str", [`min_length=${minLength}`, `max_length=${maxLength}`]),
    sampleValue,
    faults,
  };
}

/** Builds the table row `text NAME One value, Another value, A third`: a string with the given sample values. */
export function createTextField(context: BuildContext, name: string, args: string[]): FieldType {
  const values = args.join(" ").split(", ");
  return createFreeTextField(context, name, values, createCyclicSampler(context.random, values));
}

/** Builds the table row `person NAME`: a given name and a surname. */
export function createPersonNameField(context: BuildContext, name: string): FieldType {
  const sampleGivenName = createCyclicSampler(context.random, GIVEN_NAMES);
  const sampleValue = (): string => `${sampleGivenName()} ${context.random.pick(SURNAMES)}`;
  if (!context.shouldAddComplexity()) return createFreeTextField(context, name, ["Jolene Lindqvist"], sampleValue);
  return {
    annotation: "str",
    validatorBody: formatRaiseIf("len(v.split()) < 2", `${name} must include a first and a last name`),
    sampleValue,
    faults: [{ kind: "field_rule_broken", corrupt: (value) => String(value).split(" ")[0] }],
  };
}

/** A string that must match a regular expression, by a constraint or in a validator. */
function createPatternField(
  context: BuildContext,
  name: string,
  pattern: string,
  sampleValue: () => string,
  corrupt: Fault["corrupt"],
): FieldType {
  const { python, random, model } = context;
  const faults = [{ kind: "pattern_mismatch", corrupt }];
  if (!context.shouldAddComplexity() || random.nextBoolean(0.4))
    return { ...python.declareConstrainedScalar("str", [`pattern=r"^${pattern}$"`]), sampleValue, faults };
  const regexModule = python.importName("re");
  const matchExpression = random.nextBoolean(0.5)
    ? `${regexModule}.fullmatch(r"${pattern}", v)`
    : `${python.defineConstant(model.name, `${name.toUpperCase()}_PATTERN`, `${regexModule}.compile(r"^${pattern}$")`)}.match(v)`;
  return {
    annotation: "str",
    validatorBody: formatRaiseIf(`not ${matchExpression}`, `invalid ${name}: {v!r}`),
    sampleValue,
    faults,
  };
}

/** Builds the table row `code NAME PREFIX`: an identifier such as INV-20417-KD. */
export function createCodeField(context: BuildContext, name: string, [prefix]: string[]): FieldType {
  const { random } = context;
  const digitCount = random.nextIntInRange(3, 8);
  const separator = random.pick(["-", "-", "_", ""]);
  const letterCount = random.pick([0, 0, 0, 1, 2, 3]);
  const digitPattern = random.pick(["\\d", "[0-9]"]);
  const suffix = letterCount === 0 ? "" : `${separator}[A-Z]${letterCount > 1 ? `{${letterCount}}` : ""}`;
  let serialNumber = random.nextIntInRange(10 ** (digitCount - 1), 5 * 10 ** (digitCount - 1));
  const sampleValue = (): string => {
    serialNumber += random.nextIntInRange(1, 9);
    return `${prefix}${separator}${serialNumber}${letterCount ? separator + "KDWRMXTB".slice(serialNumber % 5, (serialNumber % 5) + letterCount) : ""}`;
  };
  return createPatternField(
    context,
    name,
    `${prefix}${separator}${digitPattern}{${digitCount}}${suffix}`,
    sampleValue,
    (value, random) => (random.nextBoolean(0.5) ? String(value).toLowerCase() : String(value).replace(/\d/, "")),
  );
}

/** Builds the table row `phone NAME`: an E.164 phone number. */
export function createPhoneField(context: BuildContext, name: string): FieldType {
  const { random } = context;
  const pattern = `\\+[1-9]\\d{${random.nextIntInRange(6, 9)},14}`;
  const sampleValue = (): string => `+1${random.nextIntInRange(201, 989)}55501${sampleDigits(random, 2)}`;
  return createPatternField(context, name, pattern, sampleValue, (value) =>
    String(value).replace(/^\+1(...)(...)/, "($1) $2-"),
  );
}

/** Builds the table row `version NAME`: a version such as 1.2.3. */
export function createVersionField(context: BuildContext, name: string): FieldType {
  const { random } = context;
  const sampleValue = (): string => `${random.nextInt(5)}.${random.nextInt(20)}.${random.nextInt(10)}`;
  return createPatternField(context, name, "\\d+\\.\\d+\\.\\d+", sampleValue, (value) => `v${value}`);
}

/** Builds the table row `postcode NAME`: a numeric postal code. */
export function createPostcodeField(context: BuildContext, name: string): FieldType {
  const pattern = context.random.pick(["\\d{5}", "\\d{5}(-\\d{4})?", "[0-9]{4,6}"]);
  const sampleValue = (): string => sampleDigits(context.random, 5);
  return createPatternField(context, name, pattern, sampleValue, (value) => String(value).slice(2));
}

/** Builds the table row `iso NAME LIST`: an ISO code from LIST, which is `countries` or `currencies`. */
export function createIsoCodeField(context: BuildContext, name: string, [listName]: string[]): FieldType {
  const { random, python } = context;
  const codes = sampleSubset(random, CODE_LISTS[listName as keyof typeof CODE_LISTS], random.nextIntInRange(3, 6));
  const sampleValue = createCyclicSampler(random, codes);
  if (!context.shouldAddComplexity())
    return createPatternField(context, name, `[A-Z]{${codes[0].length}}`, sampleValue, (value) =>
      String(value).toLowerCase(),
    );
  const constantName = python.defineConstant(
    context.model.name,
    `SUPPORTED_${listName.toUpperCase()}`,
    `{${formatStringList(codes)}}`,
  );
  return {
    annotation: "str",
    validatorBody: ["v = v.upper()", ...formatRaiseIf(`v not in ${constantName}`, `unsupported ${name}: {v}`)],
    sampleValue,
    faults: [createConstantFault("field_rule_broken", codes[0].length === 2 ? "MX" : "MXN")],
  };
}

/** Creates an enum class or a Literal. `formatValue` returns the Python expression for one of `values`. */
export function createChoiceField(
  context: BuildContext,
  name: string,
  values: string[],
): FieldType & { formatValue(value: string): string } {
  const { random, python, model } = context;
  const sampleValue = createCyclicSampler(random, values);
  const faults: Fault[] = [
    { kind: "wrong_choice", corrupt: (value) => String(value).toUpperCase() },
    createConstantFault("wrong_choice", values.includes("other") ? "unknown" : "other"),
  ];
  if (random.nextBoolean(0.45))
    return { annotation: python.formatLiteral(values), formatValue: (value) => `"${value}"`, sampleValue, faults };
  const className = `${name.includes("_") ? "" : model.name}${toPascalCase(name)}`;
  const members = values.map((value) => `${value.toUpperCase()} = "${value}"`);
  python.addDefinition(`class ${className}(str, ${python.importName("Enum")}):`, members);
  return { annotation: className, formatValue: (value) => `${className}.${value.toUpperCase()}`, sampleValue, faults };
}

/** Builds the table row `enum NAME first second third ...`: an enum of a subset of the values. */
export function createEnumField(context: BuildContext, name: string, args: string[]): FieldType {
  const values = sampleSubset(context.random, args, context.random.nextIntInRange(3, Math.max(3, args.length)));
  const type = createChoiceField(context, name, values);
  return { ...type, defaultValue: type.formatValue(values[0]) };
}
