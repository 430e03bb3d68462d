import type { Dataset } from "../core/dataset.ts";
import type { Tool } from "../core/messages.ts";
import { checkSeed, type Split } from "../core/seeds.ts";
import { openEnvironment } from "../envs/loader/user-modules.ts";
import { Session } from "../rollout/session.ts";

export interface LoadedEnvironment {
  readonly id: string;
  readonly version: number;
  /** Every argument, with defaults filled in. */
  readonly args: Readonly<Record<string, unknown>>;
  /** The default number of examples in each split. */
  readonly examples: Readonly<Record<Split, number>>;
  readonly dataset?: Dataset;
  readonly metrics: readonly string[];
  readonly tools: readonly Tool[];
  /** Starts an episode. Sessions are independent, and any number may be open. */
  start(seed: number): Session;
}

/** Sessions share these objects, so no session may mutate them. */
function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

export async function loadEnvironment(id: string, args: Record<string, unknown> = {}): Promise<LoadedEnvironment> {
  const environment = await openEnvironment(id, args);
  return {
    id: environment.id,
    version: environment.version,
    args: deepFreeze(environment.args),
    examples: deepFreeze(environment.examples),
    ...(environment.dataset && { dataset: deepFreeze(environment.dataset) }),
    metrics: deepFreeze(environment.metrics),
    tools: deepFreeze(environment.chat.tools),
    start(seed: number): Session {
      const episode = environment.createEpisode();
      episode.reset(checkSeed(seed));
      return new Session(environment, episode);
    },
  };
}
