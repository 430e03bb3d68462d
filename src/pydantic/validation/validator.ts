import { isTrue } from "../../python/runtime/comparison.ts";
import type { Table } from "../../python/runtime/table.ts";
import type { Value } from "../../python/runtime/values.ts";

/** One line error of a ValidationError. */
export interface Issue {
  /** Pydantic's name for the error, such as "int_parsing". */
  type: string;
  message: string;
  input: Value;
  /** Innermost segment first, because segments are appended as the validators return. */
  location: (string | number)[];
  /** True for a PydanticCustomError, which has no documentation URL. */
  isCustom: boolean;
  /** The `ctx` of an error that the source raised, or None if it has none. */
  context?: Value;
}

/** How exactly an input matched a type. A smart union prefers the most exact member. */
export const Exactness = { lax: 0, strict: 1, exact: 2 } as const;

/** The state of one validation. */
export class ValidationState {
  issues: Issue[] = [];
  /** Only decreases, through `floorExactness`. */
  exactness: number = Exactness.exact;
  /**
   * The number of fields that models have read from their input so far. A smart union also ranks members by this count.
   */
  fieldsSetCount: number | null = null;
  /** Overrides each validator's own strictness. */
  strict: boolean | null = null;
  /** For `info`: the innermost model's validated fields, and the name of the current field. */
  data: Table | null = null;
  fieldName: string | null = null;
  context: Value = null;
  /** The instance that a constructor is initialising. The outermost model validator consumes it. */
  selfInstance: Value = null;

  /** Creates the state for a call such as `model_validate(input, strict=..., context=...)`. */
  static fromOptions(strict: Value = null, context: Value = null): ValidationState {
    return Object.assign(new ValidationState(), { strict: strict === null ? null : isTrue(strict), context });
  }

  /** Records an issue. Returns undefined, so that a validator can `return state.addIssue(...)`. */
  addIssue(type: string, message: string, input: Value): undefined {
    this.issues.push({ type, message, input, location: [], isCustom: false });
    return undefined;
  }

  /** Like `addIssue`, for an error that Pydantic raises as a PydanticCustomError. */
  addCustomIssue(type: string, message: string, input: Value): undefined {
    this.issues.push({ type, message, input, location: [], isCustom: true });
    return undefined;
  }

  floorExactness(exactness: number): void {
    if (exactness < this.exactness) this.exactness = exactness;
  }

  /** Prepends `segment` (a field name, key or index) to the location of each issue from index `issueStart` onwards. */
  prependLocation(issueStart: number, segment: string | number): void {
    for (let index = issueStart; index < this.issues.length; index++) this.issues[index].location.push(segment);
  }
}

export interface Validator {
  /** The validator's name in pydantic-core, such as "constrained-int". Labels a union's members in errors. */
  readonly name: string;
  /** Returns the validated value, or undefined after adding issues. Python exceptions are thrown. */
  validate(input: Value, state: ValidationState): Value | undefined;
  /** True if every value parsed from JSON is guaranteed to fail, as with a strict Decimal. */
  readonly rejectsJson?: boolean;
}

/**
 * The constraints from `Field`, `Annotated` and the config on one type, keyed by Pydantic's names, such as gt and
 * max_length.
 */
export type Constraints = ReadonlyMap<string, Value>;

/** Builds the validators of one type, for any set of constraints. */
export interface SchemaFamily {
  /** pydantic-core's name for this kind of schema, such as "decimal". */
  readonly kind: string;
  /** The constraints that `build` enforces. Pydantic checks any others in an after-validator. */
  readonly constraints: readonly string[];
  /** A validator must let `state.strict` override `isStrict`. */
  build(constraints: Constraints, isStrict: boolean, config: Config): Validator;
}

/** A model's `model_config`. */
export type Config = ReadonlyMap<string, Value>;

/** The `**keywords` of a built-in. */
export type Options = ReadonlyMap<string, Value>;

/** Whether a setting that defaults to false is enabled. */
export function isEnabled(settings: Config | Constraints | Options, name: string): boolean {
  return isTrue(settings.get(name) ?? false);
}
