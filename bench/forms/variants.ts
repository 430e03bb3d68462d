import { FIELD_KINDS } from "../../src/envs/form-fill/kinds.ts";

type Args = Record<string, unknown>;

function createTierVariants(...tiers: number[]): Record<string, Args> {
  return Object.fromEntries(tiers.map((tier) => [`tier ${tier}`, { curriculum_tier: tier }]));
}

/** The environment arguments of each benchmarked form variant, keyed by variant name. */
export const ORIGINAL_VARIANTS: Record<string, Args> = { default: {}, ...createTierVariants(0, 1, 2) };
export const HARDER_VARIANTS: Record<string, Args> = {
  ...Object.fromEntries(FIELD_KINDS.map((kind) => [kind, { field_kinds: [kind] }])),
  "all kinds": { field_kinds: "all" },
  procedural: { layouts: "procedural" },
  "procedural, all kinds": { layouts: "procedural", field_kinds: "all" },
};
export const HIGHER_TIER_VARIANTS = createTierVariants(3, 4, 5, 6, 7, 8);
