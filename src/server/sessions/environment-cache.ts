// Resolves a reset's arguments to an environment and a seed.
import { randomInt } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { createIntegerSchema, isObject, parseArguments } from "../../core/arguments.ts";
import type { Environment } from "../../core/environment.ts";
import { RunError, UsageError } from "../../core/errors.ts";
import { SPLIT_SIZES, SPLITS, seedAt } from "../../core/seeds.ts";
import { openEnvironment } from "../../envs/loader/user-modules.ts";
import { BoundedMap } from "../bounded-map.ts";
import type { ServerSettings } from "../settings.ts";

type Args = Record<string, unknown>;

export interface ResetRequest {
  environment: Environment;
  seed: number;
  /** If true, each step reports the change in the score. Otherwise the last step reports the entire score. */
  isStepwise: boolean;
}

const RESET_SCHEMA = v.strictObject({
  seed: v.optional(createIntegerSchema(0)),
  split: v.optional(v.picklist(SPLITS, '"train" or "eval"')),
  index: v.optional(createIntegerSchema(0)),
  env_args: v.optional(v.custom<Args>(isObject, "an object")),
  rewards: v.optional(v.picklist(["final", "stepwise"], '"final" or "stepwise"'), "final"),
  // OpenEnv's clients may send this. It is ignored, because the server generates its own session ids.
  episode_id: v.optional(v.unknown()),
});
/** The largest power of two that `randomInt` accepts as a range. */
const MAX_RANDOM_EXAMPLE_COUNT = 2 ** 47;
const MAX_CACHED_VARIANTS = 32;

function resolveSeed({ dataset }: Environment, { seed, split, index }: v.InferOutput<typeof RESET_SCHEMA>): number {
  if (seed !== undefined && (split ?? index) !== undefined)
    throw new UsageError("reset: pass either a seed, or a split and an index");
  if (seed !== undefined) return seed;
  if (split === "eval" && index === undefined) throw new UsageError("reset: the eval split needs an index");
  const resolvedSplit = split ?? "train";
  const splitSize = dataset?.sizes?.[resolvedSplit] ?? SPLIT_SIZES[resolvedSplit];
  if ((index ?? 0) >= splitSize) throw new UsageError(`reset: the ${resolvedSplit} split has ${splitSize} examples`);
  return seedAt(resolvedSplit, index ?? randomInt(Math.min(splitSize, MAX_RANDOM_EXAMPLE_COUNT)));
}

/**
 * Each variant in each process reloads the dataset or templates, so their digest is checked against the one from
 * startup.
 */
async function openVariant({ env, envArgs, datasetDigest }: ServerSettings, changedArgs: Args): Promise<Environment> {
  const environment = await openEnvironment(env, { ...envArgs, ...changedArgs });
  const summary = environment.dataset?.summary;
  if (summary?.digest !== datasetDigest)
    throw new RunError(`${summary?.name} has changed since the server started; restart the server`);
  return environment;
}

/** Caches the served environment and its variants, which are instances with arguments overridden by a reset. */
export class EnvironmentCache {
  private readonly variants = new BoundedMap<string, Promise<Environment>>(MAX_CACHED_VARIANTS);

  private constructor(
    private readonly settings: ServerSettings,
    readonly baseEnvironment: Environment,
  ) {}

  static async open(settings: ServerSettings): Promise<EnvironmentCache> {
    return new EnvironmentCache(settings, await openVariant(settings, {}));
  }

  /** Keys of `request` that are not in RESET_SCHEMA are treated as environment arguments. */
  async resolveReset(request: Args): Promise<ResetRequest> {
    const [resetFields, overrides]: Args[] = [{}, Object.create(null)];
    for (const [name, value] of Object.entries(request)) {
      if (!Object.hasOwn(RESET_SCHEMA.entries, name)) overrides[name] = value;
      // Null means unset: it comes from Python's None, or from Arrow filling in a row's missing columns.
      else if (value !== null) resetFields[name] = value;
    }
    const parsedReset = parseArguments("reset", RESET_SCHEMA, resetFields);
    const environment = await this.getVariant({ ...overrides, ...parsedReset.env_args });
    return { environment, seed: resolveSeed(environment, parsedReset), isStepwise: parsedReset.rewards === "stepwise" };
  }

  private getVariant(overrides: Args): Environment | Promise<Environment> {
    const { baseEnvironment, variants } = this;
    const changedArgs = Object.entries(overrides).filter(
      ([name, value]) =>
        !isDeepStrictEqual(value, name in baseEnvironment.args ? (baseEnvironment.args[name] ?? null) : undefined),
    );
    if (changedArgs.length === 0) return baseEnvironment;
    const startupOnlyArg = changedArgs.find(([name]) => baseEnvironment.sourceArgs?.includes(name));
    if (startupOnlyArg)
      throw new UsageError(`reset: ${startupOnlyArg[0]} can be set only when the server is started, with -a`);
    const key = JSON.stringify(changedArgs);
    let variant = variants.get(key);
    if (variant === undefined) {
      variant = openVariant(this.settings, Object.fromEntries(changedArgs));
      variants.set(key, variant);
      variant.catch(() => variants.delete(key));
    }
    return variant;
  }
}
