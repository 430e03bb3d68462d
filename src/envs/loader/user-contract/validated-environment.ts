// Only a user's module is wrapped, so built-in environments have no validation overhead.
import * as v from "valibot";
import { createIntegerSchema, isObject } from "../../../core/arguments.ts";
import type { Environment, Episode, PolicyFactory } from "../../../core/environment.ts";
import type { Renderer } from "../../../core/renderer.ts";
import { createObjectSchema, type ModuleContract, SYNC_FUNCTION_SCHEMA } from "./module-contract.ts";
import { validateCodec } from "./validated-codec.ts";
import { EPISODE_SCHEMA, ValidatedEpisode } from "./validated-episode.ts";
import { ValidatedPolicy } from "./validated-policy.ts";

const STRING_SCHEMA = v.string("a string");
const STRING_ARRAY_SCHEMA = v.array(STRING_SCHEMA, "an array of strings");
const OBJECT_SCHEMA = v.custom(
  (value) => isObject(value) && !(value instanceof Promise),
  "an object that is not a promise",
);
const SPLIT_COUNTS_SCHEMA = v.pipe(
  OBJECT_SCHEMA,
  createObjectSchema(v.entriesFromList(["train", "eval"], v.optional(createIntegerSchema(0)))),
);

const ENVIRONMENT_SCHEMA = createObjectSchema({
  id: STRING_SCHEMA,
  version: v.number("a number"),
  metrics: v.pipe(
    STRING_ARRAY_SCHEMA,
    v.check((names) => new Set(["reward", ...names]).size > names.length, 'distinct names other than "reward"'),
  ),
  chat: OBJECT_SCHEMA,
  policies: OBJECT_SCHEMA,
  createEpisode: SYNC_FUNCTION_SCHEMA,
  loadRenderer: v.nullish(v.function("a function")),
  args: v.nullish(OBJECT_SCHEMA),
  examples: v.nullish(SPLIT_COUNTS_SCHEMA),
  shardExamples: v.nullish(createIntegerSchema(1)),
  continuesAfterTruncation: v.nullish(v.boolean("a boolean")),
  sourceArgs: v.nullish(STRING_ARRAY_SCHEMA),
  tierArg: v.nullish(STRING_SCHEMA),
  exampleCountArgs: v.nullish(STRING_ARRAY_SCHEMA),
  cleanSuccess: v.nullish(STRING_ARRAY_SCHEMA),
  defaultPolicy: v.nullish(STRING_SCHEMA),
  dataset: v.nullish(
    createObjectSchema({
      summary: createObjectSchema({ name: STRING_SCHEMA, dropped: OBJECT_SCHEMA }),
      sizes: v.nullish(SPLIT_COUNTS_SCHEMA),
      faultyRows: v.array(OBJECT_SCHEMA, "an array"),
    }),
  ),
});
const POLICY_FACTORY_SCHEMA = createObjectSchema({
  create: SYNC_FUNCTION_SCHEMA,
  parseArgs: v.nullish(SYNC_FUNCTION_SCHEMA),
  unavailable: v.nullish(v.union([STRING_SCHEMA, v.literal(false)], "a string")),
});

function validatePolicyFactory(contract: ModuleContract, name: string, source: PolicyFactory): PolicyFactory {
  contract.checkMembers(`${name} policy`, POLICY_FACTORY_SCHEMA, source);
  const members = contract.copyMembers(source);
  return {
    ...members,
    // An oracle policy reads members of the unwrapped episode that are not in the contract.
    create: (args, episode) =>
      new ValidatedPolicy(contract, members.create(args, (episode as ValidatedEpisode).source)),
  };
}

/** Returns a renderer that passes the unwrapped episode to `source`, instead of its `ValidatedEpisode`. */
function adaptRenderer(source: Renderer): Renderer {
  return {
    originals: source.originals,
    createEpisodeRenderer: (episode) => source.createEpisodeRenderer((episode as ValidatedEpisode).source),
  };
}

/** Returns `source` with its defaults filled in, and with every call into it checked against the contract. */
export function validateEnvironment(
  contract: ModuleContract,
  source: Environment,
  args: Readonly<Record<string, unknown>>,
): Environment {
  contract.checkMembers("environment", ENVIRONMENT_SCHEMA, source);
  const members = contract.copyMembers(source);
  const chat = validateCodec(contract, members.chat);
  const episode = members.createEpisode();
  contract.checkMembers("episode", EPISODE_SCHEMA, episode);
  if (episode === members.createEpisode())
    throw contract.createError("createEpisode() must return a new episode each time, since sessions run concurrently");
  const policies = Object.entries(members.policies).map(
    ([name, factory]) => [name, validatePolicyFactory(contract, name, factory)] as const,
  );
  const defaultPolicy = members.defaultPolicy ?? policies[0]?.[0];
  const scoreNames = ["reward", ...members.metrics];
  // The copy in `members` would reject the promise that this method returns.
  const loadRenderer = source.loadRenderer?.bind(source);
  return {
    ...members,
    args: members.args ?? args,
    examples: { train: members.examples?.train ?? 64, eval: members.examples?.eval ?? 24 },
    tierArg: members.tierArg ?? "curriculum_tier",
    exampleCountArgs: members.exampleCountArgs ?? ["train_examples", "eval_examples"],
    cleanSuccess: members.cleanSuccess ?? ["reward>=1"],
    chat,
    policies: Object.fromEntries(policies),
    defaultPolicy,
    createEpisode: (): Episode => new ValidatedEpisode(contract, members.createEpisode(), scoreNames),
    ...(loadRenderer && { loadRenderer: async (options) => adaptRenderer(await loadRenderer(options)) }),
  };
}
