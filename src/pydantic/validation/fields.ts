// Validates the named fields of a model, a dataclass or a TypedDict.

import { tryUnwrapInt } from "../../python/runtime/arguments.ts";
import { call } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { deepCopy } from "../../python/runtime/copy.ts";
import { repr } from "../../python/runtime/repr.ts";
import { KeyReader, Table } from "../../python/runtime/table.ts";
import { unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { INVALID_KEY_FAILURE, MISSING_FIELD_FAILURE } from "./failures.ts";
import type { ValidationState, Validator } from "./validator.ts";

/** Keys and indexes that lead to a field's value in the input. */
export type LookupPath = readonly (string | number)[];

export interface FieldDefault {
  value: Value;
  factory: Value;
  factoryTakesData: boolean;
  isValidated: boolean;
  /** Whether all instances share `value` instead of receiving a copy. */
  isShared: boolean;
}

export interface FieldRule {
  name: string;
  /** The input paths of the field's value, in lookup order. */
  paths: readonly LookupPath[];
  /** Whether error locations use the field name instead of the alias. */
  locatesByName: boolean;
  validator: Validator;
  /** "omit" skips an absent field, as in a TypedDict. Null makes the field required. */
  fallback: FieldDefault | "omit" | null;
}

export interface ValidatedFields {
  values: Table;
  /** The names of the fields present in the input. */
  providedNames: readonly string[];
  /** Null unless extras are allowed. */
  extras: Map<string, Value> | null;
}

export type ExtraPolicy = "ignore" | "forbid" | "allow";

/** Converts a dict key to a segment of an error location. */
export function toLocationSegment(key: Value): string | number {
  const primitive = unwrapPrimitive(key);
  return typeof primitive === "string"
    ? primitive
    : typeof tryUnwrapInt(primitive) === "number"
      ? (tryUnwrapInt(primitive) as number)
      : repr(key);
}

/** Resolves the rest of `path`. `rootValue` is the value of its first key. */
function resolvePath(rootValue: Value | undefined, path: LookupPath): Value | undefined {
  let value = rootValue;
  for (let depth = 1; depth < path.length && value !== undefined; depth++) {
    const key = path[depth];
    value =
      value instanceof PyDict
        ? value.get(key)
        : Array.isArray(value) && typeof key === "number"
          ? value.at(key)
          : undefined;
  }
  return value;
}

function prependFieldLocation(state: ValidationState, issueStart: number, rule: FieldRule, path: LookupPath): void {
  if (rule.locatesByName) state.prependLocation(issueStart, rule.name);
  else for (let depth = path.length - 1; depth >= 0; depth--) state.prependLocation(issueStart, path[depth]);
}

export function getDefaultValue({ value, factory, factoryTakesData, isShared }: FieldDefault, data: Table): Value {
  if (factory !== null) return call(factory, factoryTakesData ? [PyDict.fromEntries(data.map)] : []);
  return !isShared && typeof value === "object" && value !== null ? deepCopy(value) : value;
}

export class FieldsValidator {
  private readonly fieldNames: readonly string[];
  /** For each rule, a reader of the first key of each path. */
  private readonly readers: KeyReader[][];
  /** Whether two fields could be read from one key. */
  private readonly sharesKeys: boolean;

  /** `forbiddenFailure` is the error type and message for an extra key. */
  constructor(
    readonly rules: readonly FieldRule[],
    private readonly extraPolicy: ExtraPolicy,
    private readonly extraValidator: Validator | null = null,
    private readonly forbiddenFailure: readonly [string, string] = [
      "extra_forbidden",
      "Extra inputs are not permitted",
    ],
  ) {
    this.fieldNames = rules.map(({ name }) => name);
    this.readers = rules.map(({ paths }) => paths.map(([key]) => new KeyReader(key as string)));
    const keys = extraPolicy === "ignore" ? [] : rules.flatMap(({ paths }) => paths.map(([key]) => key));
    this.sharesKeys = new Set(keys).size < keys.length;
  }

  get rejectsJson(): boolean {
    return this.rules.some(({ fallback, validator }) => fallback === null && validator.rejectsJson);
  }

  /** Returns undefined if validation added issues. */
  validate(input: PyDict, state: ValidationState): ValidatedFields | undefined {
    const { data, fieldName } = state;
    const { rules, fieldNames } = this;
    const values = Table.fromLayout(fieldNames);
    const fields: ValidatedFields = {
      values,
      providedNames: fieldNames,
      extras: this.extraPolicy === "allow" ? new Map() : null,
    };
    const issueStart = state.issues.length;
    // Null while every field so far is present in the input.
    let providedNames: string[] | null = null;
    state.data = values;
    try {
      for (let index = 0; index < rules.length; index++) {
        state.fieldName = fieldNames[index];
        if (this.validateProvidedField(index, input.table, values, state)) providedNames?.push(fieldNames[index]);
        else {
          providedNames ??= fieldNames.slice(0, index);
          this.validateAbsentField(index, input, values, state, issueStart);
        }
      }
      fields.providedNames = providedNames ?? fieldNames;
      if (this.extraPolicy !== "ignore" && (this.sharesKeys || fields.providedNames.length !== input.size))
        this.validateExtras(input, fields, state);
    } finally {
      state.data = data;
      state.fieldName = fieldName;
    }
    state.fieldsSetCount = (state.fieldsSetCount ?? 0) + fields.providedNames.length;
    return state.issues.length === issueStart ? fields : undefined;
  }

  /** Returns false if the field is absent from `input`. */
  private validateProvidedField(index: number, input: PyDict["table"], values: Table, state: ValidationState): boolean {
    const rule = this.rules[index];
    const readers = this.readers[index];
    for (let pathIndex = 0; pathIndex < readers.length; pathIndex++) {
      const path = rule.paths[pathIndex];
      const rawValue = resolvePath(readers[pathIndex].read(input), path);
      if (rawValue === undefined) continue;
      const issueStart = state.issues.length;
      const value = rule.validator.validate(rawValue, state);
      if (value === undefined) prependFieldLocation(state, issueStart, rule, path);
      else values.setByIndex(index, rule.name, value);
      return true;
    }
    return false;
  }

  private validateAbsentField(
    index: number,
    input: PyDict,
    values: Table,
    state: ValidationState,
    recordIssueStart: number,
  ): void {
    const rule = this.rules[index];
    const { fallback } = rule;
    const issueStart = state.issues.length;
    if (fallback === "omit") return;
    if (fallback === null) {
      state.addIssue(...MISSING_FIELD_FAILURE, input);
      prependFieldLocation(state, issueStart, rule, rule.paths[0]);
      return;
    }
    let value: Value | undefined;
    // A missing-field error does not prevent the factory call.
    if (fallback.factoryTakesData && state.issues.slice(recordIssueStart).some((issue) => issue.input !== input)) {
      state.addIssue(
        "default_factory_not_called",
        "The default factory uses validated data, but at least one validation error occurred",
        null,
      );
    } else {
      value = getDefaultValue(fallback, values);
      if (fallback.isValidated) value = rule.validator.validate(value, state);
    }
    if (value === undefined) state.prependLocation(issueStart, rule.name);
    else values.setByIndex(index, rule.name, value);
  }

  private validateExtras(input: PyDict, fields: ValidatedFields, state: ValidationState): void {
    const isPresent = (path: LookupPath): boolean => resolvePath(input.table.get(path[0]), path) !== undefined;
    const usedKeys: unknown[] = this.rules.map(({ paths }) => paths.find(isPresent)?.[0]);
    for (const hash of input.table.keys()) {
      if (usedKeys.includes(hash)) continue;
      const rawValue = input.table.get(hash) as Value;
      const key = input.getOriginalKey(hash);
      const issueStart = state.issues.length;
      if (typeof key !== "string") state.addIssue(...INVALID_KEY_FAILURE, key);
      else if (fields.extras === null) state.addIssue(...this.forbiddenFailure, rawValue);
      else {
        const value = this.extraValidator ? this.extraValidator.validate(rawValue, state) : rawValue;
        if (value !== undefined) fields.extras.set(key, value);
      }
      state.prependLocation(issueStart, toLocationSegment(key));
    }
  }
}
