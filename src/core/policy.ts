import * as v from "valibot";
import { parseArguments } from "./arguments.ts";
import type { Environment, Episode, Policy, PolicyFactory } from "./environment.ts";
import { UsageError } from "./errors.ts";
import { getEntryByName } from "./names.ts";

/** Returns the policy factory for `name`. Throws a UsageError if it is unknown or unavailable. */
export function getPolicyFactory({ policies }: Environment, name: string): PolicyFactory {
  const factory = getEntryByName("policy", name, policies);
  if (factory.unavailable) throw new UsageError(`the ${name} policy is unavailable: ${factory.unavailable}`);
  return factory;
}

export function listAvailablePolicies({ policies }: Environment): string[] {
  return Object.keys(policies).filter((name) => !policies[name].unavailable);
}

/** Creates a policy factory that validates its arguments against `entries`. */
export function definePolicy<View, Action, Entries extends v.ObjectEntries>(
  entries: Entries,
  create: (
    args: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>,
    episode: Episode<View, Action>,
  ) => Policy<View, Action>,
): PolicyFactory<View, Action> {
  const schema = v.strictObject(entries);
  return { parseArgs: (args) => parseArguments("policy arguments", schema, args), create };
}
