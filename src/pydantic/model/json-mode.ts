// `model_validate_json`, for models where JSON mode is guaranteed to equal parsing the JSON and then validating in
// Python mode.

import { DATE } from "../../python/modules/datetime/date.ts";
import { DATETIME } from "../../python/modules/datetime/datetime.ts";
import { EnumClass } from "../../python/modules/enum/enum-class.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { parseJson } from "../../python/runtime/json.ts";
import { consumeSteps, consumeStepsForSize } from "../../python/runtime/limits.ts";
import { ANNOTATED, ANY, GenericAlias, LITERAL, UNION } from "../../python/runtime/type-forms.ts";
import { BOOL, DICT, FLOAT, INT, LIST, NONE_TYPE, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { findJsonSyntaxError } from "../types/json-syntax.ts";
import { ValidationError } from "../validation/exceptions.ts";
import { getParameters } from "../validation/functions.ts";
import { ConstraintSet } from "../validation/markers.ts";
import { type Issue, isEnabled, ValidationState } from "../validation/validator.ts";
import { type BoundDecorator, collectDecorators } from "./decorators.ts";
import { FieldInfo } from "./field-info.ts";
import { ModelClass } from "./model-class.ts";
import { getModelValidator } from "./model-validator.ts";

const MODE_INDEPENDENT_TYPES = new Set<Value>([ANY, STR, INT, FLOAT, BOOL, LIST, DICT, DATE, DATETIME]);
const MODE_DEPENDENT_SETTINGS = ["strict", "from_attributes", "coerce_numbers_to_str"];

const JSON_MESSAGES = new Map([
  ["list_type", "Input should be a valid array"],
  ["dict_type", "Input should be an object"],
  ["model_type", "Input should be an object"],
]);

function isLaxConstraint(item: Value): boolean {
  if (item instanceof FieldInfo) return item.metadata.every(isLaxConstraint);
  return item instanceof ConstraintSet && !MODE_DEPENDENT_SETTINGS.some((name) => item.constraints.has(name));
}

/** A validator can distinguish JSON mode from Python mode only through `info` or a wrap handler. */
function isModeIndependentDecorator({ kind, mode, target }: BoundDecorator): boolean {
  return (kind !== "field" && kind !== "model") || (mode !== "wrap" && getParameters(target)?.length === 1);
}

function isModeIndependentModel(model: ModelClass, visitedModels: Set<ModelClass>): boolean {
  if (visitedModels.has(model)) return true;
  visitedModels.add(model);
  const { config, members } = model;
  return (
    !MODE_DEPENDENT_SETTINGS.some((name) => isEnabled(config, name)) &&
    config.get("extra") !== "allow" &&
    collectDecorators(model).every(isModeIndependentDecorator) &&
    [...members.fields.values()].every(
      ({ info }) =>
        info.getSetting("discriminator") === null &&
        isLaxConstraint(info) &&
        isModeIndependentType(info.annotation, visitedModels),
    )
  );
}

function isModeIndependentType(typeForm: Value, visitedModels: Set<ModelClass>): boolean {
  consumeSteps(4);
  if (typeForm instanceof ModelClass) return isModeIndependentModel(typeForm, visitedModels);
  if (typeForm instanceof EnumClass) return typeForm.mixin === STR && !typeForm.hasMissingHook;
  if (!(typeForm instanceof GenericAlias)) return MODE_INDEPENDENT_TYPES.has(typeForm);
  const { origin, args } = typeForm;
  if (origin === LITERAL) return args.every((arg) => typeof arg === "string");
  if (origin === ANNOTATED)
    return isModeIndependentType(args[0], visitedModels) && args.slice(1).every(isLaxConstraint);
  const members = args.filter((arg) => origin !== UNION || arg !== NONE_TYPE);
  const isSupportedContainer =
    origin === DICT ? (args[0] ?? STR) === STR : origin === LIST || (origin === UNION && members.length === 1);
  return isSupportedContainer && members.every((member) => isModeIndependentType(member, visitedModels));
}

function countKeys(value: Value): number {
  const members = value instanceof PyDict ? [...value.valuesByHash.values()] : Array.isArray(value) ? value : [];
  consumeSteps(members.length);
  return members.reduce((sum: number, member) => sum + countKeys(member), value instanceof PyDict ? value.size : 0);
}

/** Rejects duplicate keys, because JSON mode validates each value of a duplicate key and a dict keeps only the last. */
function parseWithUniqueKeys(text: string): Value {
  const value = parseJson(text);
  const textWithoutStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  if (textWithoutStrings.split(":").length - 1 !== countKeys(value))
    throw new Unsupported("a repeated key in JSON mode");
  return value;
}

/**
 * Uses JSON-specific messages for some issues. When raised inside a validator, it propagates the Python-mode messages
 * instead.
 */
class JsonModeError extends ValidationError {
  constructor(
    title: string,
    private readonly originalIssues: readonly Issue[],
    hidesInput: boolean,
  ) {
    const toJsonModeIssue = (issue: Issue): Issue =>
      issue.isCustom ? issue : { ...issue, message: JSON_MESSAGES.get(issue.type) ?? issue.message };
    super(title, originalIssues.map(toJsonModeIssue), hidesInput);
  }

  override get propagatedIssues(): readonly Issue[] {
    return this.originalIssues;
  }
}

export function validateJson(model: ModelClass, text: Value): Value {
  if (typeof text !== "string" || !text.isWellFormed())
    throw new Unsupported("model_validate_json of a value that is not a well-formed str");
  if (!isModeIndependentModel(model, new Set()))
    throw new Unsupported(`model_validate_json on a model such as ${model.name}`);
  consumeStepsForSize(text.length);
  const state = new ValidationState();
  const syntaxError = findJsonSyntaxError(text);
  const value =
    syntaxError === null
      ? getModelValidator(model).validate(parseWithUniqueKeys(text), state)
      : state.addIssue("json_invalid", `Invalid JSON: ${syntaxError}`, text);
  if (value !== undefined) return value;
  throw new JsonModeError(model.title, state.issues, model.hidesInput);
}
