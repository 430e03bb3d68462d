// Errors shared by several types, and helpers that format error messages.
import { repr } from "../../python/runtime/repr.ts";
import type { Value } from "../../python/runtime/values.ts";

/** An error's type and message. */
export type ValidationFailure = readonly [type: string, message: string];

export const MISSING_FIELD_FAILURE: ValidationFailure = ["missing", "Field required"];
export const NOT_FINITE_FAILURE: ValidationFailure = ["finite_number", "Input should be a finite number"];
export const DICT_TYPE_FAILURE: ValidationFailure = ["dict_type", "Input should be a valid dictionary"];
export const INVALID_KEY_FAILURE: ValidationFailure = ["invalid_key", "Keys should be strings"];
export const UNEXPECTED_KEYWORD_FAILURE: ValidationFailure = [
  "unexpected_keyword_argument",
  "Unexpected keyword argument",
];
export const MODEL_ATTRIBUTES_FAILURE: ValidationFailure = [
  "model_attributes_type",
  "Input should be a valid dictionary or object to extract fields from",
];
export const STRING_UNICODE_FAILURE: ValidationFailure = [
  "string_unicode",
  "Input should be a valid string, unable to parse raw data as a unicode string",
];

export function createInstanceFailure(name: string): ValidationFailure {
  return ["is_instance_of", `Input should be an instance of ${name}`];
}

export function createModelTypeFailure(name: string): ValidationFailure {
  return ["model_type", `Input should be a valid dictionary or instance of ${name}`];
}

/** Formats `values` as "'a', 'b' or 'c'". */
export function formatAlternatives(values: readonly Value[]): string {
  const reprs = values.map(repr);
  return reprs.length === 1 ? reprs[0] : `${reprs.slice(0, -1).join(", ")} or ${reprs.at(-1)}`;
}

export function getPluralSuffix(count: Value): string {
  return count === 1 ? "" : "s";
}
