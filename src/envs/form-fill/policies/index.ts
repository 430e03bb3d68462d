import * as v from "valibot";
import { createFractionSchema } from "../../../core/arguments.ts";
import type { PolicyFactory } from "../../../core/environment.ts";
import { definePolicy } from "../../../core/policy.ts";
import type { FormAction } from "../actions.ts";
import type { FormEpisode } from "../episode.ts";
import type { FormView } from "../view.ts";
import { NoisyPolicy } from "./noisy.ts";
import { OraclePolicy } from "./oracle.ts";
import { PlanningPolicy, randomPlanner } from "./planning-policy.ts";
import type { FormReader } from "./write-plan.ts";

export function createFormPolicies(
  createReader: () => FormReader,
): Record<string, PolicyFactory<FormView, FormAction>> {
  return {
    oracle: definePolicy({}, (_args, episode) => new OraclePolicy((episode as FormEpisode).formState)),
    solver: definePolicy(
      { review_rate: v.optional(createFractionSchema(), 0.25) },
      (args) => new PlanningPolicy(createReader(), args.review_rate),
    ),
    noisy: definePolicy(
      {
        mistake_rate: v.optional(createFractionSchema(), 0.1),
        repair_rate: v.optional(createFractionSchema(), 0.8),
        review_rate: v.optional(createFractionSchema(), 0.5),
      },
      (args) => new NoisyPolicy(createReader(), args),
    ),
    random: definePolicy({}, () => new PlanningPolicy(randomPlanner, 0)),
  };
}
