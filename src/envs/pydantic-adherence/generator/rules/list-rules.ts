// Rules over lists of models. Each rule adds the fields that it requires to the item model. An item's first field is
// its identifier.

import { createTimeField } from "../fields/formats.ts";
import { createMoneyField } from "../fields/numbers.ts";
import {
  type BuildContext,
  createConstantFault,
  type Field,
  type FieldType,
  type JsonObject,
  type Model,
} from "../model.ts";
import { formatRaiseIf, indentLines } from "../python.ts";
import { formatTime, samplePercentages } from "../sampling.ts";
import { addTotalField, toCents } from "./object-rules.ts";

interface ListField {
  /** The Python expression for the list inside a model validator. */
  expression: string;
  itemModel: Model;
  idField: Field;
  getItems(object: JsonObject): JsonObject[];
}

function getListField({ model, python }: BuildContext, name: string): ListField {
  const itemModel = model.listItemModels.get(name) as Model;
  const { key } = model.getField(name);
  return {
    expression: `${python.instanceName}.${name}`,
    itemModel,
    idField: itemModel.fields[0],
    getItems: (object) => object[key] as JsonObject[],
  };
}

/** Creates a positive integer type whose value is assigned by a rule's `satisfy`. */
function createRuleAssignedInteger({ python }: BuildContext, ...options: string[]): FieldType {
  return {
    ...python.declareConstrainedScalar("int", ["ge=1", ...options]),
    sampleValue: () => 1,
    faults: [createConstantFault("out_of_range", 0)],
  };
}

/** A string that contains the identifier of a list item. */
const REFERENCE_TYPE: FieldType = {
  annotation: "str",
  sampleValue: () => "",
  faults: [createConstantFault("wrong_type", 1)],
};

/** Builds the table row `unique LIST`: the identifiers of the items must be distinct. */
export function addUniqueRule(context: BuildContext, [name]: string[]): void {
  const { model, random, python } = context;
  const list = getListField(context, name);
  const { name: idName, key } = list.idField;
  const buildValidatorBody = random.pick([
    (listExpression: string) => [
      `keys = [item.${idName} for item in ${listExpression}]`,
      ...formatRaiseIf("len(keys) != len(set(keys))", `${idName} must be unique across ${name}`),
    ],
    (listExpression: string) => [
      "seen = set()",
      `for entry in ${listExpression}:`,
      ...indentLines([
        ...formatRaiseIf(`entry.${idName} in seen`, `duplicate ${idName}: {entry.${idName}}`),
        `seen.add(entry.${idName})`,
      ]),
    ],
    (listExpression: string) => [
      `tally = ${python.importName("Counter")}(item.${idName} for item in ${listExpression})`,
      "repeated = [key for key, count in tally.items() if count > 1]",
      ...formatRaiseIf("repeated", `${name} repeat these values of ${idName}: {repeated}`),
    ],
  ]);
  if (random.nextBoolean(0.5)) model.addFieldValidator(name, buildValidatorBody("v"), `ensure_unique_${name}`);
  else model.addModelValidator(`unique_${name}`, buildValidatorBody(list.expression));
  model.rules.push({
    kind: "duplicate_item",
    violate: (object) => {
      list.getItems(object)[1][key] = list.getItems(object)[0][key];
    },
  });
}

/** Builds the table row `total LIST AMOUNT MAX TOTAL`: TOTAL must equal the sum of AMOUNT over the items. */
export function addListTotalRule(context: BuildContext, [name, amountName, maxAmount, totalName]: string[]): void {
  const list = getListField(context, name);
  const key = list.itemModel.addField(amountName, createMoneyField(context, amountName, [maxAmount]));
  addTotalField(context, totalName, maxAmount, `sum(item.${amountName} for item in ${list.expression})`, (object) =>
    list.getItems(object).reduce((cents, item) => cents + toCents(item[key]), 0),
  );
}

/** Builds the table row `budget LIST AMOUNT MAX LIMIT`: the sum of AMOUNT over the items must not exceed LIMIT. */
export function addBudgetRule(context: BuildContext, [name, amountName, maxAmount, limitName]: string[]): void {
  const { model, random, python } = context;
  const list = getListField(context, name);
  const key = list.itemModel.addField(amountName, {
    ...createRuleAssignedInteger(context),
    sampleValue: () => random.nextIntInRange(2, Number(maxAmount)),
  });
  const limitKey = model.addField(limitName, createRuleAssignedInteger(context));
  const sumAmounts = (object: JsonObject): number =>
    list.getItems(object).reduce((sum, item) => sum + Number(item[key]), 0);
  model.addModelValidator(limitName, [
    `used = sum(item.${amountName} for item in ${list.expression})`,
    ...formatRaiseIf(
      `used > ${python.instanceName}.${limitName}`,
      `total ${amountName} of {used} exceeds ${limitName}`,
    ),
  ]);
  model.rules.push({
    kind: "limit_exceeded",
    satisfy: (object) => {
      object[limitKey] = 10 * Math.ceil(sumAmounts(object) / 10);
    },
    violate: (object) => {
      object[limitKey] = sumAmounts(object) - 1;
    },
  });
}

/** Builds the table row `weights LIST PERCENT`: PERCENT must sum to 100 over the items. */
export function addWeightsRule(context: BuildContext, [name, percentName]: string[]): void {
  const { model, random } = context;
  const list = getListField(context, name);
  const key = list.itemModel.addField(percentName, createRuleAssignedInteger(context, "le=100"));
  model.addModelValidator(`${percentName}_total`, [
    `total = sum(item.${percentName} for item in ${list.expression})`,
    ...formatRaiseIf("total != 100", `${percentName} must add up to 100 across ${name}, got {total}`),
  ]);
  model.rules.push({
    kind: "wrong_total",
    satisfy: (object) => {
      const items = list.getItems(object);
      for (const [index, percentage] of samplePercentages(random, items.length).entries())
        items[index][key] = percentage;
    },
    violate: (object) => {
      list.getItems(object)[0][key] = Number(list.getItems(object)[0][key]) - 1;
    },
  });
}

/** Builds the table row `sequence LIST NUMBER`: the items are numbered from 1. */
export function addSequenceRule(context: BuildContext, [name, numberName]: string[]): void {
  const { model, random } = context;
  const list = getListField(context, name);
  const key = list.itemModel.addField(numberName, createRuleAssignedInteger(context));
  const body = random.nextBoolean(0.5)
    ? [
        `numbers = [item.${numberName} for item in ${list.expression}]`,
        ...formatRaiseIf(
          "numbers != list(range(1, len(numbers) + 1))",
          `${numberName} must run 1, 2, 3, ... but is {numbers}`,
        ),
      ]
    : [
        `for expected, item in enumerate(${list.expression}, start=1):`,
        ...indentLines(
          formatRaiseIf(
            `item.${numberName} != expected`,
            `expected ${numberName} {expected}, found {item.${numberName}}`,
          ),
        ),
      ];
  model.addModelValidator(`${name}_numbering`, body);
  model.rules.push({
    kind: "wrong_order",
    satisfy: (object) => {
      for (const [index, item] of list.getItems(object).entries()) item[key] = index + 1;
    },
    violate: (object) => list.getItems(object).reverse(),
  });
}

/** Builds the table row `slots LIST START END`: times of day that do not overlap. */
export function addTimeSlotsRule(context: BuildContext, [name, startName, endName]: string[]): void {
  const { model, random, python } = context;
  const list = getListField(context, name);
  const [startKey, endKey] = [
    list.itemModel.addField(startName, createTimeField(context)),
    list.itemModel.addField(endName, createTimeField(context)),
  ];
  const instanceName = python.instanceName;
  list.itemModel.addModelValidator(
    "duration",
    formatRaiseIf(
      `${instanceName}.${startName} >= ${instanceName}.${endName}`,
      `${startName} must be before ${endName}`,
    ),
  );
  model.addModelValidator(`${name}_overlap`, [
    `ordered = sorted(${list.expression}, key=lambda item: item.${startName})`,
    "for earlier, later in zip(ordered, ordered[1:]):",
    ...indentLines(formatRaiseIf(`later.${startName} < earlier.${endName}`, `${name} overlap at {later.${startName}}`)),
  ]);
  model.rules.push({
    kind: "overlapping_items",
    satisfy: (object) => {
      let minutes = 30 * random.nextIntInRange(16, 24);
      for (const item of list.getItems(object)) {
        item[startKey] = formatTime(minutes);
        minutes += 15 * random.nextIntInRange(2, 8);
        item[endKey] = formatTime(minutes);
        minutes += 15 * random.nextInt(3);
      }
    },
    violate: (object) => {
      list.getItems(object)[1][startKey] = list.getItems(object)[0][startKey];
    },
  });
}

/** Builds the table row `pointer LIST FIELD`: FIELD must equal the identifier of an item of LIST. */
export function addItemReferenceRule(context: BuildContext, [name, fieldName]: string[]): void {
  const { model, random, python } = context;
  const list = getListField(context, name);
  const idName = list.idField.name;
  const key = model.addField(fieldName, REFERENCE_TYPE);
  const valueExpression = `${python.instanceName}.${fieldName}`;
  const condition = random.nextBoolean(0.5)
    ? `${valueExpression} not in {item.${idName} for item in ${list.expression}}`
    : `not any(item.${idName} == ${valueExpression} for item in ${list.expression})`;
  model.addModelValidator(
    fieldName,
    formatRaiseIf(condition, `${fieldName} must match the ${idName} of an entry in ${name}`),
  );
  model.rules.push({
    kind: "unknown_reference",
    satisfy: (object) => {
      object[key] = random.pick(list.getItems(object))[list.idField.key];
    },
    violate: (object) => {
      object[key] = String(object[key]).slice(0, -1);
    },
  });
}

/**
 * Builds the table row `links LIST FIELD OTHER_LIST`: each item's FIELD must equal the identifier of an item of
 * OTHER_LIST.
 */
export function addForeignKeyRule(context: BuildContext, [name, fieldName, targetListName]: string[]): void {
  const { model, random } = context;
  const [list, targetList] = [getListField(context, name), getListField(context, targetListName)];
  const key = list.itemModel.addField(fieldName, REFERENCE_TYPE);
  const checkLines = random.nextBoolean(0.5)
    ? [
        `unknown = sorted({item.${fieldName} for item in ${list.expression}} - known)`,
        ...formatRaiseIf("unknown", `unknown ${fieldName} in ${name}: {unknown}`),
      ]
    : [
        `for item in ${list.expression}:`,
        ...indentLines(
          formatRaiseIf(
            `item.${fieldName} not in known`,
            `${fieldName} {item.${fieldName}!r} is not listed in ${targetListName}`,
          ),
        ),
      ];
  model.addModelValidator(`${fieldName}_references`, [
    `known = {entry.${targetList.idField.name} for entry in ${targetList.expression}}`,
    ...checkLines,
  ]);
  model.rules.push({
    kind: "unknown_reference",
    satisfy: (object) => {
      for (const item of list.getItems(object))
        item[key] = random.pick(targetList.getItems(object))[targetList.idField.key];
    },
    violate: (object) => {
      list.getItems(object)[0][key] = String(list.getItems(object)[0][key]).slice(0, -1);
    },
  });
}

/** Builds the table row `sole LIST FLAG`: exactly one item has the flag. */
export function addSingleFlagRule(context: BuildContext, [name, flagName]: string[]): void {
  const list = getListField(context, name);
  const key = list.itemModel.addOptionalField(flagName, {
    annotation: "bool",
    defaultValue: "False",
    sampleValue: () => false,
    faults: [],
  });
  context.model.addModelValidator(`${flagName}_count`, [
    `flagged = [item for item in ${list.expression} if item.${flagName}]`,
    ...formatRaiseIf(
      "len(flagged) != 1",
      `exactly one entry in ${name} must have ${flagName} set, found {len(flagged)}`,
    ),
  ]);
  context.model.rules.push({
    kind: "wrong_count",
    satisfy: (object) => {
      list.getItems(object)[0][key] = true;
    },
    violate: (object) => {
      list.getItems(object)[1][key] = true;
    },
  });
}
