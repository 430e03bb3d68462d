import { requireIndex } from "../../python/runtime/arguments.ts";
import type { Value } from "../../python/runtime/values.ts";
import { getPluralSuffix } from "../validation/failures.ts";
import type { Constraints, ValidationState } from "../validation/validator.ts";

/** A container's length limits. `label` is the container's name in error messages. */
export class LengthLimits {
  readonly minLength: number;
  readonly maxLength: number;

  constructor(
    private readonly label: string,
    constraints: Constraints,
  ) {
    this.minLength = requireIndex(constraints.get("min_length") ?? 0);
    this.maxLength = constraints.has("max_length")
      ? requireIndex(constraints.get("max_length") as Value)
      : Number.POSITIVE_INFINITY;
  }

  failTooLong(
    actualLength: number | "more",
    input: Value,
    state: ValidationState,
    maxLength: number = this.maxLength,
  ): undefined {
    return state.addIssue(
      "too_long",
      `${this.label} should have at most ${maxLength} item${getPluralSuffix(maxLength)} after validation, not ${actualLength}`,
      input,
    );
  }

  /** Returns `value` if `actualLength` is within the limits. Otherwise adds an issue. */
  checkLength(value: Value, actualLength: number, input: Value, state: ValidationState): Value | undefined {
    const { label, minLength } = this;
    if (actualLength > this.maxLength) return this.failTooLong(actualLength, input, state);
    if (actualLength >= minLength) return value;
    return state.addIssue(
      "too_short",
      `${label} should have at least ${minLength} item${getPluralSuffix(minLength)} after validation, not ${actualLength}`,
      input,
    );
  }
}
