// date, datetime, time and timedelta, with their constraints.

import { DATE, PyDate } from "../../../python/modules/datetime/date.ts";
import { DATETIME, getCurrentDatetime, PyDatetime } from "../../../python/modules/datetime/datetime.ts";
import { type PyTime, TIME } from "../../../python/modules/datetime/time.ts";
import { PyTimedelta, TIMEDELTA } from "../../../python/modules/datetime/timedelta.ts";
import { formatUtcOffset, UTC } from "../../../python/modules/datetime/timezone.ts";
import { comparePrimitives } from "../../../python/runtime/comparison.ts";
import { Unsupported } from "../../../python/runtime/exceptions.ts";
import { createUnion } from "../../../python/runtime/type-forms.ts";
import type { PyType } from "../../../python/runtime/types.ts";
import { type BinaryOperator, PyObject, type Value } from "../../../python/runtime/values.ts";
import { BOUND_CONSTRAINTS } from "../../validation/constraints.ts";
import { createSchemaError, createUserError } from "../../validation/exceptions.ts";
import { getPluralSuffix, type ValidationFailure } from "../../validation/failures.ts";
import { defineConstraintFunction, type TypeGroup } from "../../validation/markers.ts";
import { SchemaTransform } from "../../validation/metadata.ts";
import { Schema } from "../../validation/schema.ts";
import { type Constraints, Exactness, type SchemaFamily } from "../../validation/validator.ts";
import {
  coerceDate,
  coerceDatetime,
  coerceTime,
  coerceTimedelta,
  DATE_TYPE_FAILURE,
  DATETIME_TYPE_FAILURE,
  TIME_TYPE_FAILURE,
  TIMEDELTA_TYPE_FAILURE,
} from "./coercion.ts";
import { parseDate, parseDatetime } from "./parse-date.ts";
import { NEGATIVE_ZERO } from "./parse-duration.ts";

type TemporalCheck<T> = (value: T) => ValidationFailure | null;

interface TemporalSpec<T extends PyObject> {
  type: PyType;
  typeFailure: ValidationFailure;
  coerce(input: Value): T | ValidationFailure;
  /**
   * Whether `limit`, a value of another type, is accepted as a bound. Field inputs have coercion fallbacks that bounds
   * lack.
   */
  acceptsBound?(limit: Value): boolean;
  /**
   * Returns a negative, zero or positive number. Unlike Python, Pydantic compares naive and aware values, by wall-clock
   * time.
   */
  compare(a: T, b: T): number;
  formatBound(limit: T): string;
  /** Creates the checks that run after the bound checks. */
  createFinalChecks?(constraints: Constraints): TemporalCheck<T>[];
}

function createBoundChecks<T extends PyObject>(spec: TemporalSpec<T>, constraints: Constraints): TemporalCheck<T>[] {
  return BOUND_CONSTRAINTS.filter(({ name }) => constraints.has(name)).map(({ name, operator, type, description }) => {
    const rawLimit = constraints.get(name) as Value;
    const isExact = rawLimit instanceof PyObject && rawLimit.type === spec.type;
    const limit = isExact ? (rawLimit as T) : spec.acceptsBound?.(rawLimit) === false ? null : spec.coerce(rawLimit);
    if (!(limit instanceof PyObject))
      throw createSchemaError(`'${name}' must be coercible to a ${spec.type.name} instance`);
    const failure: ValidationFailure = [type, `Input should be ${description} ${spec.formatBound(limit)}`];
    return (value) => (comparePrimitives(operator, spec.compare(value, limit), 0) ? null : failure);
  });
}

function createTemporalFamily<T extends PyObject>(spec: TemporalSpec<T>): SchemaFamily {
  const { type, typeFailure, coerce } = spec;
  return {
    kind: type.name,
    constraints: ["strict", ...BOUND_CONSTRAINTS.map(({ name }) => name)],
    build(constraints, isStrict, config) {
      if ((config.get("val_temporal_unit") ?? "infer") !== "infer") throw new Unsupported("val_temporal_unit");
      const checks = [...createBoundChecks(spec, constraints), ...(spec.createFinalChecks?.(constraints) ?? [])];
      return {
        name: type.name,
        rejectsJson: isStrict,
        validate(input, state) {
          const isExact = input instanceof PyObject && input.type === type;
          const value = isExact ? (input as T) : (state.strict ?? isStrict) ? typeFailure : coerce(input);
          if (!(value instanceof PyObject)) return state.addIssue(value[0], value[1], input);
          if (!isExact) state.floorExactness(Exactness.lax);
          for (const check of checks) {
            const failure = check(value);
            // Only a timedelta error shows the parsed value instead of the input.
            if (failure !== null) return state.addIssue(failure[0], failure[1], type === TIMEDELTA ? value : input);
          }
          return (value as PyObject) === NEGATIVE_ZERO ? new PyTimedelta(0, 0, 0) : value;
        },
      };
    },
  };
}

function createNowChecks<T>(
  kind: string,
  constraints: Constraints,
  compareToNow: (value: T) => number,
): TemporalCheck<T>[] {
  const nowOperator = constraints.get("now_op");
  if (nowOperator === undefined) return [];
  const failure: ValidationFailure = [
    `${kind}_${nowOperator}`,
    `${kind === "date" ? "Date" : "Input"} should be in the ${nowOperator}`,
  ];
  return [(value) => (comparePrimitives(nowOperator === "past" ? "<" : ">", compareToNow(value), 0) ? null : failure)];
}

function createTimezoneChecks(constraints: Constraints): TemporalCheck<PyDatetime>[] {
  const expected = constraints.get("tz_constraint");
  if (expected === undefined) return [];
  const failure: ValidationFailure = [
    `timezone_${expected}`,
    `Input should ${expected === "aware" ? "" : "not "}have timezone info`,
  ];
  return [({ time }) => ((time.zone !== null) === (expected === "aware") ? null : failure)];
}

function subtractOffsets(a: number | null, b: number | null): number {
  return a === null || b === null ? 0 : a - b;
}

function compareDatetimes(a: PyDatetime, b: PyDatetime): number {
  return (
    a.wallSeconds - b.wallSeconds - subtractOffsets(a.getUtcOffset(), b.getUtcOffset()) ||
    a.time.microsecond - b.time.microsecond
  );
}

function formatTime(time: PyTime, offset: number | null): string {
  return time.formatIsoTime() + (offset === 0 ? "Z" : formatUtcOffset(offset).slice(0, "+HH:MM".length));
}

function formatDuration({ days, seconds, microseconds }: PyTimedelta): string {
  const hour = Math.floor(seconds / 3600);
  const minute = Math.floor(seconds / 60) % 60;
  const second = seconds % 60;
  const parts = Object.entries({ day: days, hour, minute, second, microsecond: microseconds });
  const formattedParts = parts
    .filter(([, unitCount]) => unitCount !== 0)
    .map(([unit, unitCount]) => `${unitCount} ${unit}${getPluralSuffix(unitCount)}`);
  return formattedParts.join(" and ") || "0 seconds";
}

const DATE_YEAR_ZERO_FAILURE: ValidationFailure = [
  "date_parsing",
  "Input should be a valid date in the format YYYY-MM-DD, year 0 is out of range",
];
const DATETIME_YEAR_ZERO_FAILURE: ValidationFailure = [
  "datetime_parsing",
  "Input should be a valid datetime, year 0 is out of range",
];

const dateFamily = createTemporalFamily<PyDate>({
  type: DATE,
  typeFailure: DATE_TYPE_FAILURE,
  coerce: coerceDate,
  acceptsBound: (limit) => typeof limit === "string" && parseDate(limit) instanceof PyDate,
  compare: (a, b) => a.ordinal - b.ordinal,
  formatBound: (limit) => limit.str(),
  createFinalChecks: (constraints) => [
    ...createNowChecks("date", constraints, (value: PyDate) => value.ordinal - getCurrentDatetime(null).date.ordinal),
    (value) => (value.year === 0 ? DATE_YEAR_ZERO_FAILURE : null),
  ],
});

const datetimeFamily = createTemporalFamily<PyDatetime>({
  type: DATETIME,
  typeFailure: DATETIME_TYPE_FAILURE,
  coerce: coerceDatetime,
  acceptsBound: (limit) => typeof limit !== "string" || parseDatetime(limit) instanceof PyDatetime,
  compare: compareDatetimes,
  formatBound: (limit) => `${limit.date.str()}T${formatTime(limit.time, limit.getUtcOffset())}`,
  createFinalChecks: (constraints) => [
    ...createNowChecks("datetime", constraints, (value: PyDatetime) =>
      compareDatetimes(value, getCurrentDatetime(UTC)),
    ),
    ...createTimezoneChecks(constraints),
    (value) => (value.date.year === 0 ? DATETIME_YEAR_ZERO_FAILURE : null),
  ],
});

const timeFamily = createTemporalFamily<PyTime>({
  type: TIME,
  typeFailure: TIME_TYPE_FAILURE,
  coerce: coerceTime,
  compare: (a, b) =>
    a.seconds - b.seconds - subtractOffsets(a.getUtcOffset(), b.getUtcOffset()) || a.microsecond - b.microsecond,
  formatBound: (limit) => formatTime(limit, limit.getUtcOffset()),
});

const timedeltaFamily = createTemporalFamily<PyTimedelta>({
  type: TIMEDELTA,
  typeFailure: TIMEDELTA_TYPE_FAILURE,
  coerce: coerceTimedelta,
  compare: (a, b) => a.compareTo(b) || Number(b === NEGATIVE_ZERO) - Number(a === NEGATIVE_ZERO),
  formatBound: formatDuration,
});

/** A class such as PastDate: usable as a type, and as `Annotated` metadata either directly or as an instance. */
class ConstrainedTemporalType extends SchemaTransform {
  readonly schema: Schema;

  constructor(name: string, family: SchemaFamily, constraint: string, setting: string) {
    super((schema) => {
      if (schema.kind !== family.kind) throw createUserError(`'${name}' cannot annotate '${schema.kind}'.`);
      return schema.withConstraint(constraint, setting);
    });
    this.schema = new Schema(family).withConstraint(constraint, setting);
  }

  override call(): Value {
    return new SchemaTransform(this.apply);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    return operator === "|" ? createUnion(isReflected ? [other, this] : [this, other]) : undefined;
  }
}

const CONSTRAINED_TYPES: ConstructorParameters<typeof ConstrainedTemporalType>[] = [
  ["PastDate", dateFamily, "now_op", "past"],
  ["FutureDate", dateFamily, "now_op", "future"],
  ["PastDatetime", datetimeFamily, "now_op", "past"],
  ["FutureDatetime", datetimeFamily, "now_op", "future"],
  ["AwareDatetime", datetimeFamily, "tz_constraint", "aware"],
  ["NaiveDatetime", datetimeFamily, "tz_constraint", "naive"],
];

export const TEMPORAL_TYPE_GROUP: TypeGroup = {
  families: [
    [DATE, dateFamily],
    [DATETIME, datetimeFamily],
    [TIME, timeFamily],
    [TIMEDELTA, timedeltaFamily],
  ],
  resolve: (origin) => (origin instanceof ConstrainedTemporalType ? origin.schema : undefined),
  constants: Object.fromEntries(
    CONSTRAINED_TYPES.map((parameters) => [parameters[0], new ConstrainedTemporalType(...parameters)]),
  ),
  functions: defineConstraintFunction("condate", "strict gt ge lt le", DATE),
};
