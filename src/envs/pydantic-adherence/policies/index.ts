import * as v from "valibot";
import { createFractionSchema } from "../../../core/arguments.ts";
import type { Episode, PolicyFactory } from "../../../core/environment.ts";
import { definePolicy } from "../../../core/policy.ts";
import type { AdherenceAction, AdherenceView } from "../chat.ts";
import type { AdherenceEpisode } from "../episode.ts";
import type { Solution } from "../task.ts";
import { NoisyPolicy } from "./noisy.ts";
import { RandomPolicy } from "./random.ts";

type PolicyFactories = Record<string, PolicyFactory<AdherenceView, AdherenceAction>>;

function getSolution(episode: Episode<AdherenceView, AdherenceAction>): Solution {
  return (episode as AdherenceEpisode).solution as Solution;
}

export const POLICIES: PolicyFactories = {
  oracle: definePolicy({}, (_args, episode) => ({ act: () => getSolution(episode).answer })),
  noisy: definePolicy(
    { mistake_rate: v.optional(createFractionSchema(), 0.5), repair_rate: v.optional(createFractionSchema(), 0.8) },
    (args, episode) => new NoisyPolicy(args, () => getSolution(episode)),
  ),
  random: definePolicy({}, () => new RandomPolicy()),
};

export function createDatasetPolicies(datasetName: string): PolicyFactories {
  const unavailableReason =
    `the rows of ${datasetName} have no known answers, so they need a model: use rollmill eval. ` +
    "Of the scripted policies, only random supports this dataset";
  return {
    ...POLICIES,
    oracle: { ...POLICIES.oracle, unavailable: unavailableReason },
    noisy: { ...POLICIES.noisy, unavailable: unavailableReason },
  };
}
