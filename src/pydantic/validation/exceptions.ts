// Pydantic's exceptions, and the conversion of a validator function's exceptions to issues.

import { requireString } from "../../python/runtime/arguments.ts";
import { PyDict, PyTuple } from "../../python/runtime/collections.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import {
  ASSERTION_ERROR,
  createPyError,
  createTypeError,
  isException,
  PyException,
  TYPE_ERROR,
  Unsupported,
  VALUE_ERROR,
} from "../../python/runtime/exceptions.ts";
import { getItem } from "../../python/runtime/items.ts";
import { toList } from "../../python/runtime/iteration.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { repr, str } from "../../python/runtime/repr.ts";
import { Table } from "../../python/runtime/table.ts";
import { createBuiltInType, getType } from "../../python/runtime/types.ts";
import type { Keywords, Value } from "../../python/runtime/values.ts";
import { createErrorDetails } from "./error-details.ts";
import { formatValidationError } from "./error-text.ts";
import { formatKnownError } from "./named-errors.ts";
import { SCHEMA_ERROR, toPropagatedError } from "./signals.ts";
import { type Issue, ValidationState, type Validator } from "./validator.ts";

export const VALIDATION_ERROR = createBuiltInType("ValidationError", "pydantic_core._pydantic_core", VALUE_ERROR);
export const CUSTOM_ERROR = createBuiltInType("PydanticCustomError", "pydantic_core._pydantic_core", VALUE_ERROR);
export const KNOWN_ERROR = createBuiltInType("PydanticKnownError", "pydantic_core._pydantic_core", VALUE_ERROR);
export const USER_ERROR = createBuiltInType("PydanticUserError", "pydantic.errors", TYPE_ERROR);

/** Creates the error for a model definition that Pydantic rejects. */
export function createUserError(message: string): PyException {
  return createPyError(USER_ERROR, message);
}

export function createSchemaError(message: string): PyException {
  return createPyError(SCHEMA_ERROR, message);
}

export class ValidationError extends PyException {
  constructor(
    readonly title: string,
    readonly issues: readonly Issue[],
    private readonly hidesInput: boolean = false,
  ) {
    super(VALIDATION_ERROR, []);
  }

  /** The issues that this error contributes when a validator function raises it. */
  get propagatedIssues(): readonly Issue[] {
    return this.issues;
  }

  override str(): string {
    return formatValidationError(this.title, this.issues, this.hidesInput);
  }

  override repr(): string {
    return this.str();
  }
}

class CustomError extends PyException {
  readonly message: string;

  constructor(
    readonly kind: string,
    template: string,
    readonly context: Value = null,
  ) {
    super(CUSTOM_ERROR, [kind, template]);
    const entries = context instanceof PyDict ? context.entries() : [];
    const formatValue = (value: Value): string => (typeof value === "boolean" ? String(Number(value)) : str(value));
    this.message = entries.reduce(
      (text, [key, value]) => text.replaceAll(`{${str(key)}}`, () => formatValue(value)),
      template,
    );
  }

  override str(): string {
    return this.message;
  }
}

class KnownError extends PyException {
  readonly message: string;

  constructor(
    readonly kind: string,
    readonly context: Value = null,
  ) {
    super(KNOWN_ERROR, context === null ? [kind] : [kind, context]);
    if (context !== null && !(context instanceof PyDict)) throw new Unsupported("a context that is not a dict");
    this.message = formatKnownError(kind, context);
  }

  override str(): string {
    return this.message;
  }

  override repr(): string {
    return `${this.message} [type=${this.kind}, context=${repr(this.context)}]`;
  }
}

const CAUSE_KEYS = ["error"];

/** Returns undefined for an exception that propagates out of validation. */
function toIssues(error: unknown, input: Value): Issue[] | undefined {
  if (error instanceof ValidationError)
    return error.propagatedIssues.map((issue) => ({ ...issue, location: [...issue.location] }));
  if (error instanceof CustomError || error instanceof KnownError) {
    const { kind, message, context } = error;
    return [{ type: kind, message, input, location: [], isCustom: error instanceof CustomError, context }];
  }
  const isValueError = isException(error, VALUE_ERROR);
  if (!isValueError && !isException(error, ASSERTION_ERROR)) return undefined;
  const [type, prefix] = isValueError ? ["value_error", "Value error"] : ["assertion_error", "Assertion failed"];
  const cause = error as PyException;
  return [
    {
      type,
      message: `${prefix}, ${str(cause)}`,
      input,
      location: [],
      isCustom: false,
      context: PyDict.createView(Table.fromLayout(CAUSE_KEYS, [cause])),
    },
  ];
}

/** Converts an exception from a validator function to issues, or rethrows it. */
export function failWithException(error: unknown, input: Value, state: ValidationState): undefined {
  const issues = toIssues(error, input);
  if (issues === undefined) throw toPropagatedError(error, state);
  for (const issue of issues) state.issues.push(issue);
  return undefined;
}

/** Validates for Python code, which expects a ValidationError. */
export function validateOrRaise(
  validator: Validator,
  input: Value,
  title: string,
  state: ValidationState = new ValidationState(),
): Value {
  const issueStart = state.issues.length;
  const value = validator.validate(input, state);
  if (value === undefined) throw new ValidationError(title, state.issues.splice(issueStart));
  return value;
}

/** Sources often use the Pydantic 1 constructor signature, which raises TypeError in Pydantic 2. */
function constructValidationError(args: readonly Value[], keywords: Keywords): never {
  const prefix = "ValidationError.__new__()";
  const unknownKeyword = [...(keywords?.keys() ?? [])].find(
    (name) => !["title", "line_errors", "input_type", "hide_input"].includes(name),
  );
  if (unknownKeyword !== undefined)
    throw createTypeError(`${prefix} got an unexpected keyword argument '${unknownKeyword}'`);
  if (keywords === null && args.length === 0)
    throw createTypeError(`${prefix} missing 2 required positional arguments: 'title' and 'line_errors'`);
  if (keywords === null && args.length === 1)
    throw createTypeError(`${prefix} missing 1 required positional argument: 'line_errors'`);
  const errors = args[1];
  if (
    keywords === null &&
    args.length === 2 &&
    !Array.isArray(errors) &&
    !(errors instanceof PyTuple) &&
    typeof errors !== "string"
  ) {
    const kind = (errors as { metaclassName?: string } | null)?.metaclassName ?? getType(errors).name;
    throw createTypeError(`argument 'line_errors': '${kind}' object cannot be converted to 'Sequence'`);
  }
  throw new Unsupported("building a ValidationError");
}

function createErrorFromExceptionData(title: Value, details: Value): ValidationError {
  const issues = toList(details).map((detail): Issue => {
    if (!(detail instanceof PyDict)) throw new Unsupported("a line_errors item that is not a dict");
    const kind = getItem(detail, "type");
    const context = detail.get("ctx") ?? null;
    const location = toList(detail.get("loc") ?? []).reverse() as Issue["location"];
    const commonFields = { input: detail.get("input") ?? null, location, isCustom: kind instanceof CustomError };
    if (kind instanceof CustomError)
      return { ...commonFields, type: kind.kind, message: kind.message, context: kind.context };
    const type = str(kind);
    return { ...commonFields, type, message: formatKnownError(type, context), context };
  });
  return new ValidationError(requireString(title), issues);
}

defineMembers(VALIDATION_ERROR, {
  methods: {
    "errors(*, include_url?, include_context?, include_input?)": (
      self: ValidationError,
      includeUrl: Value = true,
      includeContext: Value = true,
      includeInput: Value = true,
    ) =>
      self.issues.map((issue) =>
        createErrorDetails(issue, isTrue(includeUrl), isTrue(includeContext), isTrue(includeInput)),
      ),
    "error_count()": (self: ValidationError) => self.issues.length,
  },
  classMethods: {
    "from_exception_data(title, line_errors)": (_type: Value, title: Value, details: Value) =>
      createErrorFromExceptionData(title, details),
  },
  properties: { title: (self: ValidationError) => self.title },
  unsupported: "json",
});
VALIDATION_ERROR.construct = (_type, args, keywords) => constructValidationError(args, keywords);

defineMembers(CUSTOM_ERROR, {
  construct: {
    "PydanticCustomError(error_type, message_template, context?)": (kind: Value, template: Value, context?: Value) =>
      new CustomError(requireString(kind), requireString(template), context),
  },
  methods: { "message()": (self: CustomError) => self.message },
  properties: {
    type: (self: CustomError) => self.kind,
    context: (self: CustomError) => self.context,
    message_template: (self: CustomError) => self.args[1],
  },
});

defineMembers(KNOWN_ERROR, {
  construct: {
    "PydanticKnownError(error_type, context?)": (kind: Value, context?: Value) =>
      new KnownError(requireString(kind), context),
  },
  methods: { "message()": (self: KnownError) => self.message },
  unsupported: "context message_template type",
});
