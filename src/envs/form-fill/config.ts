import * as v from "valibot";
import { createFractionSchema, createIntegerSchema, parseArguments } from "../../core/arguments.ts";
import { UsageError } from "../../core/errors.ts";
import { SPLIT_SIZES } from "../../core/seeds.ts";
import { FIELD_KINDS, type FieldKind } from "./kinds.ts";

export const ENVIRONMENT_ID = "pdf-form-fill";
export const ENVIRONMENT_VERSION = 2;

/** Each tier from FIRST_KIND_TIER upward adds one field kind. */
export const FIRST_KIND_TIER = 3;
const CURRICULUM_TIERS = Array.from({ length: FIRST_KIND_TIER + FIELD_KINDS.length }, (_, tier) => tier);

export const LAYOUT_FAMILIES = ["left", "inline", "above", "under", "cell", "table_rows", "table_columns"] as const;
export type LayoutFamily = (typeof LAYOUT_FAMILIES)[number];

export const STRAY_WRITE_RULES = ["fail", "ignore"] as const;
export type StrayWriteRule = (typeof STRAY_WRITE_RULES)[number];

const TEMPLATES_RULE = 'an array of one or more files that rollmill import wrote, as in ["form.json"]';
const FIELD_COUNT_SCHEMA = createIntegerSchema(4, 18);
export const BUDGET_SCHEMA = createIntegerSchema(1, 10_000);

/** A subset of `names`, normalized to the order of `names` so that equal subsets give the same run identity. */
function createSubsetSchema<Name extends string>(names: readonly Name[]): v.GenericSchema<unknown, Name[]> {
  return v.pipe(
    v.unknown(),
    v.transform((input) => (input === "all" ? names : input)),
    v.array(v.picklist(names, `one of ${names.join(", ")}`), `"all" or an array of ${names.join(", ")}`),
    v.transform((input) => names.filter((name) => input.includes(name))),
  );
}

/**
 * An unset value parses to undefined, which JSON omits, so the argument is not part of the identity of a run that does
 * not set it.
 */
function createOptionalSchema<T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> {
  const nullableSchema = v.nullish(schema, null);
  return v.pipe(
    nullableSchema,
    v.transform((value) => value ?? undefined),
  );
}

const ARGUMENTS_SCHEMA = v.strictObject({
  train_examples: v.optional(createIntegerSchema(1), 64),
  eval_examples: v.optional(createIntegerSchema(1, SPLIT_SIZES.eval), 24),
  min_fields: v.optional(FIELD_COUNT_SCHEMA, 12),
  max_fields: v.optional(FIELD_COUNT_SCHEMA, 18),
  curriculum_tier: v.optional(
    v.nullable(v.picklist(CURRICULUM_TIERS, `an integer from 0 to ${CURRICULUM_TIERS.at(-1)}, or null`)),
    null,
  ),
  max_turns: v.optional(createIntegerSchema(2, 10_000), 51),
  max_tool_calls: v.optional(BUDGET_SCHEMA, 50),
  field_kinds: createOptionalSchema(createSubsetSchema(["text", ...FIELD_KINDS])),
  layouts: createOptionalSchema(v.picklist(["templates", "procedural"], '"templates" or "procedural"')),
  layout_families: createOptionalSchema(createSubsetSchema(LAYOUT_FAMILIES)),
  held_out_families: createOptionalSchema(createSubsetSchema(LAYOUT_FAMILIES)),
  templates: createOptionalSchema(v.pipe(v.array(v.string("a path"), TEMPLATES_RULE), v.nonEmpty(TEMPLATES_RULE))),
  holdout: createOptionalSchema(createFractionSchema()),
  stray_writes: createOptionalSchema(v.picklist(STRAY_WRITE_RULES, '"fail" or "ignore"')),
});

export type FormConfig = v.InferOutput<typeof ARGUMENTS_SCHEMA>;

/** The field kinds enabled with `templates` when `field_kinds` is not set. */
export const IMPORTED_KINDS = FIELD_KINDS.filter((kind) => kind !== "empty");

export function getFieldKinds({ curriculum_tier: tier, field_kinds, templates }: FormConfig): FieldKind[] {
  if (tier !== null) return FIELD_KINDS.filter((_, index) => FIRST_KIND_TIER + index <= tier);
  if (templates && !field_kinds) return IMPORTED_KINDS;
  return FIELD_KINDS.filter((kind) => field_kinds?.includes(kind));
}

/**
 * Resolves `stray_writes`. The default is not stored in the arguments, so each tier of a mix and each server reset
 * resolves it separately.
 */
export function resolveStrayWrites(config: FormConfig): StrayWriteRule {
  const isImported = config.templates !== undefined && config.curriculum_tier === null;
  const isBaselineConfig = !isImported && config.layouts !== "procedural" && getFieldKinds(config).length === 0;
  return config.stray_writes ?? (isBaselineConfig ? "ignore" : "fail");
}

/** The layout families that each split samples from. */
export function getLayoutFamilies(config: FormConfig): Record<"train" | "eval", readonly LayoutFamily[]> {
  const heldOutFamilies = config.held_out_families ?? [];
  const train = (config.layout_families ?? LAYOUT_FAMILIES).filter((family) => !heldOutFamilies.includes(family));
  return { train, eval: heldOutFamilies.length > 0 ? heldOutFamilies : train };
}

function findConfigProblem(config: FormConfig): string | null {
  const { min_fields, max_fields } = config;
  if (config.curriculum_tier === null && min_fields > max_fields)
    return `min_fields (${min_fields}) exceeds max_fields (${max_fields}); lower min_fields or raise max_fields`;
  if (config.templates && config.layouts === "procedural")
    return 'set either templates or "layouts": "procedural", not both';
  if (config.holdout && !config.templates)
    return "holdout needs templates; generated forms have separate evaluation seeds, so use --split eval";
  const familyArgument = (["layout_families", "held_out_families"] as const).find((name) => config[name]);
  if (familyArgument && config.layouts !== "procedural") return `${familyArgument} needs "layouts": "procedural"`;
  if (getLayoutFamilies(config).train.length === 0)
    return "the train split has no layout family; add one to layout_families or remove one from held_out_families";
  if (LAYOUT_FAMILIES.every((family) => family.startsWith("table") || config.held_out_families?.includes(family)))
    return "held_out_families must omit at least one non-table family, because a table contains only a subset of a form's fields";
  return null;
}

export function parseConfig(args: unknown): FormConfig {
  const config = parseArguments(ENVIRONMENT_ID, ARGUMENTS_SCHEMA, args);
  const problem = findConfigProblem(config);
  if (problem !== null) throw new UsageError(`${ENVIRONMENT_ID}: ${problem}`);
  return config;
}
