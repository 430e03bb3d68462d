// A domain is a text table. An unindented line starts a model and lists its candidate class names; other rows refer to
// the model by the first name. The model's rows follow, indented and separated by semicolons, or on the same line after
// a colon. A row is a kind (a key of the maps below) followed by its arguments. The first model is the task's root
// model, and a model's first row is always included, as a required field. Any domain may use a model that shared.ts
// defines.
import * as containers from "./fields/containers.ts";
import * as formats from "./fields/formats.ts";
import * as nested from "./fields/nested.ts";
import {
  createBooleanField,
  createFloatField,
  createIntegerField,
  createMoneyField,
  createMultipleField,
} from "./fields/numbers.ts";
import {
  createCodeField,
  createEnumField,
  createIsoCodeField,
  createPersonNameField,
  createPhoneField,
  createPostcodeField,
  createTextField,
  createVersionField,
} from "./fields/texts.ts";
import type { FieldBuilder, RuleBuilder } from "./model.ts";
import * as listRules from "./rules/list-rules.ts";
import {
  addConditionalRequirementRule,
  addContactRule,
  addDateRangeRule,
  addDatetimeRangeRule,
  addPercentagesRule,
  addProductRule,
  addSumRule,
  addTimeRangeRule,
  addUpperBoundRule,
} from "./rules/object-rules.ts";

const FIELD_BUILDERS: Record<string, FieldBuilder> = {
  ...{
    flag: createBooleanField,
    float: createFloatField,
    int: createIntegerField,
    money: createMoneyField,
    step: createMultipleField,
  },
  ...{
    code: createCodeField,
    enum: createEnumField,
    iso: createIsoCodeField,
    person: createPersonNameField,
    phone: createPhoneField,
    postcode: createPostcodeField,
    text: createTextField,
    version: createVersionField,
  },
  ...{ date: formats.createDateField, weekday: formats.createWeekdayField, time: formats.createTimeField },
  ...{ moment: formats.createDatetimeField, uuid: formats.createUuidField, email: formats.createEmailField },
  ...{ url: formats.createUrlField, luhn: formats.createLuhnField, ean: formats.createEanField },
  ...{ tags: containers.createTagsField, counts: containers.createCountsField, point: containers.createPointField },
  ...{ size: containers.createSizeField, limit: containers.createLimitField, ref: containers.createReferenceField },
};
const NESTED_FIELD_BUILDERS: Record<string, FieldBuilder> = {
  one: nested.createModelField,
  many: nested.createModelListField,
  union: nested.createUnionField,
};
const OBJECT_RULE_BUILDERS: Record<string, RuleBuilder> = {
  dates: addDateRangeRule,
  moments: addDatetimeRangeRule,
  product: addProductRule,
  reach: addContactRule,
  shares: addPercentagesRule,
  sum: addSumRule,
  times: addTimeRangeRule,
  when: addConditionalRequirementRule,
  within: addUpperBoundRule,
};
const LIST_RULE_BUILDERS: Record<string, RuleBuilder> = {
  unique: listRules.addUniqueRule,
  total: listRules.addListTotalRule,
  budget: listRules.addBudgetRule,
  weights: listRules.addWeightsRule,
  sequence: listRules.addSequenceRule,
  slots: listRules.addTimeSlotsRule,
  pointer: listRules.addItemReferenceRule,
  links: listRules.addForeignKeyRule,
  sole: listRules.addSingleFlagRule,
};

export interface FieldRow {
  createType: FieldBuilder;
  name: string;
  args: string[];
  canBeOptional: boolean;
}

export interface RuleRow {
  addRule: RuleBuilder;
  args: string[];
  /** The list fields that the rule requires. */
  requiredLists: string[];
}

export interface ModelTable {
  names: string[];
  fields: FieldRow[];
  nestedFields: FieldRow[];
  rules: RuleRow[];
}

function addRow(table: ModelTable, row: string): void {
  const [kind, ...args] = row.trim().split(" ");
  const field = { name: args[0], args: args.slice(1), canBeOptional: kind !== "many" && kind !== "union" };
  const requiredLists = kind === "links" ? [args[0], args[2]] : [args[0]];
  if (kind in FIELD_BUILDERS) table.fields.push({ createType: FIELD_BUILDERS[kind], ...field });
  else if (kind in NESTED_FIELD_BUILDERS)
    table.nestedFields.push({ createType: NESTED_FIELD_BUILDERS[kind], ...field });
  else if (kind in OBJECT_RULE_BUILDERS)
    table.rules.push({ addRule: OBJECT_RULE_BUILDERS[kind], args, requiredLists: [] });
  else if (kind in LIST_RULE_BUILDERS) table.rules.push({ addRule: LIST_RULE_BUILDERS[kind], args, requiredLists });
  else throw new Error(`unknown kind in the row "${row}"`);
}

export function parseTables(text: string): ModelTable[] {
  return text
    .trim()
    .split(/\n(?=\S)/)
    .map((block) => {
      const [names, ...rows] = block.split(/\n|[:;] /);
      const table: ModelTable = { names: names.split(" "), fields: [], nestedFields: [], rules: [] };
      for (const row of rows) addRow(table, row);
      return table;
    });
}
