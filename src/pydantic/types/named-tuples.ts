// Pydantic validates a named tuple as the arguments of a call to its class.

import { NamedTuple, NamedTupleClass } from "../../python/modules/collections/named-tuple.ts";
import { PyDict, PyTuple } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { Table } from "../../python/runtime/table.ts";
import { ANY } from "../../python/runtime/type-forms.ts";
import type { Value } from "../../python/runtime/values.ts";
import { INVALID_KEY_FAILURE, UNEXPECTED_KEYWORD_FAILURE } from "../validation/failures.ts";
import { type FieldRule, getDefaultValue, toLocationSegment } from "../validation/fields.ts";
import type { TypeGroup } from "../validation/markers.ts";
import type { Schema, Scope } from "../validation/schema.ts";
import type { ValidationState, Validator } from "../validation/validator.ts";
import { RecordSchemaBuilder } from "./records.ts";

class ArgumentsValidator implements Validator {
  readonly name: string;
  readonly rejectsJson: boolean;

  constructor(
    private readonly type: NamedTupleClass,
    private readonly rules: readonly FieldRule[],
    private readonly extraPolicy: Value,
  ) {
    this.name = `call[${type.name}]`;
    this.rejectsJson = rules.some(({ fallback, validator }) => fallback === null && validator.rejectsJson);
    if (rules.some(({ name, paths }) => paths.length > 1 || paths[0].length > 1 || paths[0][0] !== name))
      throw new Unsupported("an alias in a named tuple");
  }

  validate(input: Value, state: ValidationState): Value | undefined {
    const args = input instanceof PyTuple ? input.items : input;
    if (!(args instanceof PyDict || Array.isArray(args)))
      return state.addIssue("arguments_type", "Arguments must be a tuple, list or a dictionary", input);
    const issueStart = state.issues.length;
    const { fieldName } = state;
    const items = this.rules.map((rule, index) => {
      const fieldIssueStart = state.issues.length;
      const rawValue = args instanceof PyDict ? args.get(rule.name) : args[index];
      state.fieldName = rule.name;
      const value =
        rawValue === undefined
          ? this.validateAbsentField(rule, input, state)
          : rule.validator.validate(rawValue, state);
      state.prependLocation(fieldIssueStart, rawValue === undefined || args instanceof PyDict ? rule.name : index);
      return value as Value;
    });
    state.fieldName = fieldName;
    if (args instanceof PyDict) this.checkKeywords(args, state);
    else this.checkExtraPositionals(args, state);
    return state.issues.length > issueStart ? undefined : new NamedTuple(items, this.type);
  }

  private validateAbsentField(
    { fallback, validator }: FieldRule,
    input: Value,
    state: ValidationState,
  ): Value | undefined {
    if (fallback === null || fallback === "omit")
      return state.addIssue("missing_argument", "Missing required argument", input);
    const value = getDefaultValue(fallback, Table.fromMap());
    return fallback.isValidated ? validator.validate(value, state) : value;
  }

  private checkExtraPositionals(args: readonly Value[], state: ValidationState): void {
    for (let index = this.rules.length; index < args.length; index++) {
      state.addIssue("unexpected_positional_argument", "Unexpected positional argument", args[index]);
      state.prependLocation(state.issues.length - 1, index);
    }
  }

  private checkKeywords(args: PyDict, state: ValidationState): void {
    const unknownEntries = args.entries().filter(([key]) => !this.type.fields.includes(key as string));
    for (const [key, value] of unknownEntries) {
      if (typeof key !== "string") state.addIssue(...INVALID_KEY_FAILURE, key);
      else if (this.extraPolicy === "forbid") state.addIssue(...UNEXPECTED_KEYWORD_FAILURE, value);
      else continue;
      state.prependLocation(state.issues.length - 1, toLocationSegment(key));
    }
  }
}

function createNamedTupleSchema(type: NamedTupleClass, args: readonly Value[], scope: Scope): Schema {
  const builder = new RecordSchemaBuilder(type, args, scope.config);
  const { annotations, evaluate } = type.definition;
  for (const name of type.fields) {
    const annotation = annotations.get(name);
    builder.declareField(name, annotation ? annotation() : ANY, type.defaults.get(name), evaluate);
  }
  return builder.createSchema(
    "call",
    () => new ArgumentsValidator(type, builder.buildRules(), builder.config.get("extra") ?? "forbid"),
  );
}

export const NAMED_TUPLE_TYPE_GROUP: TypeGroup = {
  resolve: (origin, args, scope) =>
    origin instanceof NamedTupleClass ? createNamedTupleSchema(origin, args, scope) : undefined,
};
