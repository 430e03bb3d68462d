import { createDateField, createEmailField, createTimeField } from "../fields/formats.ts";
import { createIntegerType, createMoneyField } from "../fields/numbers.ts";
import { createChoiceField, createPhoneField, createTextField } from "../fields/texts.ts";
import { type BuildContext, createConstantFault, type FieldType, type JsonObject } from "../model.ts";
import { formatRaiseIf, indentLines } from "../python.ts";
import { formatDate, formatMoney, formatTime, sampleEpochDay, samplePercentages, sampleSubset } from "../sampling.ts";

export function toCents(amount: unknown): number {
  return Math.round(100 * Number(amount));
}

/**
 * Adds a validator that raises if `secondName operator firstName` is true: a model validator, or a field validator that
 * reads `info.data`.
 */
function addComparisonValidator(
  { model, python, random }: BuildContext,
  secondName: string,
  operator: string,
  firstName: string,
  message: string,
): void {
  const instanceName = python.instanceName;
  if (random.nextBoolean(0.6)) {
    model.addModelValidator(
      secondName,
      formatRaiseIf(`${instanceName}.${secondName} ${operator} ${instanceName}.${firstName}`, message),
    );
    return;
  }
  const body = random.nextBoolean(0.5)
    ? [
        `${firstName} = info.data.get("${firstName}")`,
        ...formatRaiseIf(`${firstName} is not None and v ${operator} ${firstName}`, message),
      ]
    : formatRaiseIf(`"${firstName}" in info.data and v ${operator} info.data["${firstName}"]`, message);
  model.addFieldValidator(secondName, body, `compare_${secondName}`);
}

/** Adds a start field and an end field that must be in order. Returns their keys. */
function addOrderedFields(
  context: BuildContext,
  [startName, endName]: string[],
  type: FieldType,
  samplePair: () => [string, string],
): string[] {
  const { model, random } = context;
  const [startKey, endKey] = [model.addField(startName, type), model.addField(endName, type)];
  if (random.nextBoolean(0.6))
    addComparisonValidator(context, endName, "<=", startName, `${endName} must be after ${startName}`);
  else addComparisonValidator(context, endName, "<", startName, `${endName} cannot be earlier than ${startName}`);
  model.rules.push({
    kind: "wrong_order",
    satisfy: (object) => {
      [object[startKey], object[endKey]] = samplePair();
    },
    violate: (object) => {
      [object[startKey], object[endKey]] = [object[endKey], object[startKey]];
    },
  });
  return [startKey, endKey];
}

/**
 * Builds the table row `dates START END DAYS`: ordered dates, optionally with a maximum span of one to three times
 * DAYS.
 */
export function addDateRangeRule(context: BuildContext, args: string[]): void {
  const { model, random, python } = context;
  const [startName, endName, maxSampleDays] = args;
  const [startKey, endKey] = addOrderedFields(context, args, createDateField(context), () => {
    const day = sampleEpochDay(random);
    return [formatDate(day), formatDate(day + random.nextIntInRange(1, Number(maxSampleDays)))];
  });
  if (!context.shouldAddComplexity()) return;
  const maxSpanDays = Number(maxSampleDays) * random.nextIntInRange(1, 3);
  const spanExpression = `${python.instanceName}.${endName} - ${python.instanceName}.${startName}`;
  const condition = random.nextBoolean(0.5)
    ? `(${spanExpression}).days > ${maxSpanDays}`
    : `${spanExpression} > ${python.importName("timedelta")}(days=${maxSpanDays})`;
  model.addModelValidator(
    `${endName}_window`,
    formatRaiseIf(condition, `${endName} must be within ${maxSpanDays} days of ${startName}`),
  );
  model.rules.push({
    kind: "span_too_long",
    violate: (object) => {
      object[endKey] = formatDate(Date.parse(String(object[startKey])) / 86_400_000 + maxSpanDays + 3);
    },
  });
}

/** Builds the table row `times START END`: two times of day in ascending order. */
export function addTimeRangeRule(context: BuildContext, args: string[]): void {
  const { random } = context;
  addOrderedFields(context, args, createTimeField(context), () => {
    const minutes = 30 * random.nextIntInRange(14, 30);
    return [formatTime(minutes), formatTime(minutes + 30 * random.nextIntInRange(1, 12))];
  });
}

/** Builds the table row `moments START END`: two datetimes in ascending order. */
export function addDatetimeRangeRule(context: BuildContext, args: string[]): void {
  const { random, python } = context;
  const type = {
    annotation: python.importName("datetime"),
    sampleValue: () => null,
    faults: [createConstantFault("wrong_format", "14:30")],
  };
  addOrderedFields(context, args, type, () => {
    const [day, minutes] = [formatDate(sampleEpochDay(random)), 5 * random.nextIntInRange(60, 180)];
    return [`${day}T${formatTime(minutes)}Z`, `${day}T${formatTime(minutes + 5 * random.nextIntInRange(4, 90))}Z`];
  });
}

/** Builds the table row `within VALUE LIMIT MAX`: VALUE must not exceed LIMIT. */
export function addUpperBoundRule(context: BuildContext, [valueName, limitName, maxValue]: string[]): void {
  const { model, random, python } = context;
  const limitKey = model.addField(limitName, createIntegerType(context, limitName, 1, Number(maxValue)));
  const valueKey = model.addField(valueName, {
    ...python.declareConstrainedScalar("int", ["ge=0"]),
    sampleValue: () => 0,
    faults: [createConstantFault("out_of_range", -1)],
  });
  addComparisonValidator(context, valueName, ">", limitName, `${valueName} cannot exceed ${limitName}`);
  model.rules.push({
    kind: "limit_exceeded",
    satisfy: (object) => {
      object[valueKey] = random.nextIntInRange(Math.ceil(Number(object[limitKey]) / 3), Number(object[limitKey]));
    },
    violate: (object) => {
      object[valueKey] = Number(object[limitKey]) + 1;
    },
  });
}

/** Adds a money field that must equal the Python `expression`. `computeCents` evaluates that expression in cents. */
export function addTotalField(
  context: BuildContext,
  name: string,
  maxValue: string,
  expression: string,
  computeCents: (object: JsonObject) => number,
): void {
  const { model, random, python } = context;
  const key = model.addField(name, createMoneyField(context, name, [maxValue]));
  const totalExpression = `${python.instanceName}.${name}`;
  const condition = random.nextBoolean(0.7)
    ? `${totalExpression} != expected`
    : `abs(${totalExpression} - expected) > ${python.importName("Decimal")}("0.01")`;
  const message = random.pick([
    `${name} should be {expected}, got {${totalExpression}}`,
    `${name} does not add up: expected {expected:.2f}`,
  ]);
  model.addModelValidator(name, [`expected = ${expression}`, ...formatRaiseIf(condition, message)]);
  model.rules.push({
    kind: "wrong_total",
    satisfy: (object) => {
      object[key] = formatMoney(computeCents(object));
    },
    violate: (object) => {
      object[key] = formatMoney(computeCents(object) + 1000);
    },
  });
}

/**
 * Builds the table row `sum TOTAL MAX base extra -deduction ...`: the terms after the first are at most about MAX / 50.
 */
export function addSumRule(context: BuildContext, [totalName, maxValue, ...terms]: string[]): void {
  const operands = terms.map((term, index) => {
    const name = term.replace("-", "");
    const key = context.model.addField(
      name,
      createMoneyField(context, name, [index ? String(Math.ceil(Number(maxValue) / 50)) : maxValue]),
    );
    return { name, key, sign: name === term ? 1 : -1 };
  });
  const expression = operands
    .map(({ name, sign }) => `${sign > 0 ? "+" : "-"} ${context.python.instanceName}.${name}`)
    .join(" ");
  addTotalField(context, totalName, maxValue, expression.slice(2), (object) =>
    operands.reduce((cents, { key, sign }) => cents + sign * toCents(object[key]), 0),
  );
}

/** Builds the table row `product TOTAL QUANTITY MAX PRICE MAX`: TOTAL must equal QUANTITY times PRICE. */
export function addProductRule(
  context: BuildContext,
  [totalName, quantityName, maxQuantity, priceName, maxValue]: string[],
): void {
  const { model, python } = context;
  const quantityKey = model.addField(quantityName, createIntegerType(context, quantityName, 1, Number(maxQuantity)));
  const priceKey = model.addField(priceName, createMoneyField(context, priceName, [maxValue]));
  const expression = `${python.instanceName}.${quantityName} * ${python.instanceName}.${priceName}`;
  addTotalField(
    context,
    totalName,
    String(Number(maxQuantity) * Number(maxValue)),
    expression,
    (object) => Number(object[quantityKey]) * toCents(object[priceKey]),
  );
}

/** Builds the table row `shares NAME first second third ...`: a dict of percentages that add up to 100. */
export function addPercentagesRule(context: BuildContext, [name, ...keys]: string[]): void {
  const { model, random, python } = context;
  const isInteger = random.nextBoolean(0.5);
  model.addField(name, {
    annotation: python.formatGeneric(
      "Dict",
      `${random.nextBoolean(0.5) ? python.formatLiteral(keys) : "str"}, ${isInteger ? "int" : python.importName("FiniteFloat")}`,
    ),
    validatorBody: [
      ...(context.shouldAddComplexity()
        ? [
            "for key, share in v.items():",
            ...indentLines(formatRaiseIf("share <= 0", "the share of {key} must be positive")),
          ]
        : []),
      "total = sum(v.values())",
      ...formatRaiseIf(isInteger ? "total != 100" : "abs(total - 100) > 1e-6", `${name} must sum to 100, not {total}`),
    ],
    sampleValue: () => {
      const selectedKeys = sampleSubset(random, keys, random.nextIntInRange(2, keys.length));
      return Object.fromEntries(
        samplePercentages(random, selectedKeys.length).map((percentage, index) => [selectedKeys[index], percentage]),
      );
    },
    faults: [
      { kind: "wrong_total", corrupt: (value) => Object.fromEntries(Object.entries(value as JsonObject).slice(1)) },
    ],
  });
}

/**
 * Builds the table row `when STATUS first,second,last FIELD Some text`: the last status value requires FIELD, which is
 * a date if the text is omitted.
 */
export function addConditionalRequirementRule(
  context: BuildContext,
  [statusName, statusList, name, ...sampleWords]: string[],
): void {
  const { model, python } = context;
  const values = statusList.split(",");
  const triggerValue = values[values.length - 1];
  const type = createChoiceField(context, statusName, values);
  const statusKey = model.addField(statusName, type);
  const key = model.addOptionalField(
    name,
    sampleWords.length > 0 ? createTextField(context, name, sampleWords) : createDateField(context),
  );
  const [statusExpression, dependentExpression] = [
    `${python.instanceName}.${statusName}`,
    `${python.instanceName}.${name}`,
  ];
  const body = formatRaiseIf(
    `${statusExpression} == ${type.formatValue(triggerValue)} and ${dependentExpression} is None`,
    `${name} is required when ${statusName} is ${triggerValue}`,
  );
  if (context.shouldAddComplexity())
    body.push(
      ...formatRaiseIf(
        `${statusExpression} != ${type.formatValue(triggerValue)} and ${dependentExpression} is not None`,
        `${name} is only allowed when ${statusName} is ${triggerValue}`,
      ),
    );
  model.addModelValidator(`${name}_presence`, body);
  model.rules.push({
    kind: "missing_dependent_field",
    satisfy: (object) => {
      if (object[statusKey] !== triggerValue) delete object[key];
    },
    violate: (object) => {
      if (object[statusKey] === triggerValue) delete object[key];
      else object[statusKey] = triggerValue;
    },
  });
}

/** Builds the table row `reach EMAIL PHONE`: requires at least one, or exactly one, of the two fields. */
export function addContactRule(context: BuildContext, [emailName, phoneName]: string[]): void {
  const { model, random, python } = context;
  const usesEmail = random.nextBoolean(0.5);
  const keys = [
    model.addOptionalField(emailName, createEmailField(context), !usesEmail),
    model.addOptionalField(phoneName, createPhoneField(context, phoneName), usesEmail),
  ];
  const readsInput = random.nextBoolean(0.35);
  const [emailExpression, phoneExpression] = readsInput
    ? keys.map((key) => `data.get("${key}")`)
    : [emailName, phoneName].map((name) => `${python.instanceName}.${name}`);
  const body = random.nextBoolean(0.6)
    ? formatRaiseIf(`not (${emailExpression} or ${phoneExpression})`, `either ${emailName} or ${phoneName} is required`)
    : formatRaiseIf(
        `(${emailExpression} is None) == (${phoneExpression} is None)`,
        `give exactly one of ${emailName} and ${phoneName}`,
      );
  if (readsInput) model.addInputValidator("contact_details", body);
  else model.addModelValidator("contact_details", body);
  model.rules.push({ kind: "missing_dependent_field", violate: (object) => delete object[keys[usesEmail ? 0 : 1]] });
}
