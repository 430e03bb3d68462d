import * as v from "valibot";
import { createFractionSchema, createIntegerSchema, parseArguments } from "../../core/arguments.ts";
import { UsageError } from "../../core/errors.ts";
import { SPLIT_SIZES } from "../../core/seeds.ts";
import { DEFAULT_CLOCK } from "../../pydantic/index.ts";
import { DIFFICULTIES } from "./generator/index.ts";

export const ENVIRONMENT_ID = "pydantic-adherence";
export const VERSION = 2;
export const GENERATED_DATASET_NAME = "generated";

/** Requires a UTC offset, since a time without one depends on the machine's time zone. */
const INSTANT_PATTERN = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;
const CLOCK_REQUIREMENT = 'a date, or a time with its offset, as in "2026-01-15T12:00:00Z"';
const SPLIT_REQUIREMENT = 'the name of a split, such as "train"';

function isInstant(text: string): boolean {
  const day = INSTANT_PATTERN.exec(text)?.[1] ?? "";
  // `Date` rolls an invalid day such as 30 February over into the next month.
  return Number.isFinite(Date.parse(text)) && new Date(day).toJSON()?.startsWith(day);
}

export const CLOCK_SCHEMA = v.pipe(v.string(CLOCK_REQUIREMENT), v.check(isInstant, CLOCK_REQUIREMENT));
export const MAX_TURNS_SCHEMA = createIntegerSchema(1, 1000);

const ARGUMENTS_SCHEMA = v.strictObject({
  dataset_name: v.optional(
    v.string(`"${GENERATED_DATASET_NAME}", a file or a Hugging Face dataset id`),
    GENERATED_DATASET_NAME,
  ),
  dataset_split: v.optional(v.pipe(v.string(SPLIT_REQUIREMENT), v.regex(/^\w+(\.\w+)*$/, SPLIT_REQUIREMENT)), "train"),
  max_turns: v.optional(MAX_TURNS_SCHEMA, 3),
  drop_incompatible_examples: v.optional(v.boolean("true or false"), true),
  holdout: v.nullish(createFractionSchema(), null),
  difficulty: v.optional(v.picklist(DIFFICULTIES, '"easy", "medium" or "hard"'), "medium"),
  clock: v.optional(CLOCK_SCHEMA, new Date(DEFAULT_CLOCK).toISOString().replace(".000", "")),
  train_examples: v.optional(createIntegerSchema(1)),
  eval_examples: v.optional(createIntegerSchema(1, SPLIT_SIZES.eval)),
});

export type AdherenceConfig = v.InferOutput<typeof ARGUMENTS_SCHEMA>;

export function parseConfig(args: unknown): AdherenceConfig {
  const config = parseArguments(ENVIRONMENT_ID, ARGUMENTS_SCHEMA, args);
  if (
    config.dataset_name === GENERATED_DATASET_NAME &&
    (config.dataset_split !== "train" || (config.holdout ?? 0) > 0)
  ) {
    throw new UsageError(
      `${ENVIRONMENT_ID}: dataset_split and holdout are for a file or a hub dataset; ` +
        "generated tasks have separate evaluation seeds, so use --split eval",
    );
  }
  return config;
}
