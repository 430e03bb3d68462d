import { resolve } from "node:path";
import * as v from "valibot";
import { createIntegerSchema, isObject, parseArguments } from "../../core/arguments.ts";
import { formatDataset, type OriginalPdfPaths } from "../../core/dataset.ts";
import type { Environment } from "../../core/environment.ts";
import { quoteValue, UsageError } from "../../core/errors.ts";
import { MAX_WORKERS, SHARD_EPISODES } from "../../core/limits.ts";
import { formatUnknownName } from "../../core/names.ts";
import { getPolicyFactory } from "../../core/policy.ts";
import { type EnvironmentMetadata, type PolicySpec, type RunSpec, TRAINER_POLICY } from "../../core/run-spec.ts";
import { SPLIT_SIZES, SPLITS, type Split } from "../../core/seeds.ts";
import { describeModule } from "../../envs/loader/module-digest.ts";
import { isModulePath, loadPolicyModule, openEnvironment } from "../../envs/loader/user-modules.ts";
import {
  checkHoldout,
  checkOutput,
  OUTPUT_OPTION_SCHEMAS,
  type OutputOptions,
  planOutput,
  rejectsEvalEpisodes,
} from "./output-plan.ts";

type Args = Record<string, unknown>;

/** Selects the episodes to run. */
export interface EpisodeOptions {
  /** A name, or the path of a module. */
  env: string;
  envArgs?: Args;
  /** A name, the path of a module, or a weighted mix such as "solver=3,noisy=1". */
  policy?: string;
  /** For a mix, the keys are policy names. */
  policyArgs?: Args;
  /** A weighted mix of curriculum tiers, such as "0=1,2=1,full=2". */
  tiers?: string;
  split?: Split;
  start?: number;
  examples?: number;
  rollouts?: number;
  workers?: number;
}

/** The complete configuration of a worker. */
export interface WorkerJob {
  spec: RunSpec;
  metadata: EnvironmentMetadata;
  /** The local paths of the spec's modules, by file name. */
  modulePaths: Record<string, string>;
  originals?: OriginalPdfPaths;
}

export const WORKERS_SCHEMA = v.optional(createIntegerSchema(1, MAX_WORKERS));

const ARGS_SCHEMA = v.optional(v.custom<Args>(isObject, "an object"), {});
export const EPISODE_OPTION_SCHEMAS = {
  env: v.string("an environment's name"),
  envArgs: ARGS_SCHEMA,
  tiers: v.optional(v.string("a string")),
  split: v.optional(v.picklist(SPLITS, '"train" or "eval"'), "train"),
  start: v.optional(createIntegerSchema(0), 0),
  examples: v.optional(createIntegerSchema(1)),
  rollouts: v.optional(createIntegerSchema(1, SHARD_EPISODES), 1),
  workers: WORKERS_SCHEMA,
  ...OUTPUT_OPTION_SCHEMAS,
};
const OPTIONS_SCHEMA = v.strictObject({
  ...EPISODE_OPTION_SCHEMAS,
  policy: v.optional(v.string("a string")),
  policyArgs: ARGS_SCHEMA,
});

/** Returns the metadata of `environment`. Its `tools` are the union of the tools of `variants`. */
export function getEnvironmentMetadata(
  environment: Environment,
  variants: readonly Environment[] = [environment],
): EnvironmentMetadata {
  const toolLists = variants.map(({ chat }) => chat.tools).sort((a, b) => b.length - a.length);
  const tools = [...new Map(toolLists.flat().map((tool) => [tool.function.name, tool])).values()];
  return { metrics: environment.metrics, clean_success: environment.cleanSuccess, tools };
}

function parseWeightedMix(flag: string, text: string): { name: string; weight: number }[] {
  const parts = text.split(",").map((part) => {
    const [, name, weight = "1"] = /^\s*(.*?)(?:[=:]([^=:/\\]*))?\s*$/s.exec(part) as RegExpExecArray;
    if (!(Number(weight) > 0 && Number.isFinite(Number(weight)))) {
      throw new UsageError(`${flag}: a weight must be a number above 0, as in ${name}=2; got ${quoteValue(weight)}`);
    }
    return { name, weight: Number(weight) };
  });
  return parts.length === 1 ? [{ ...parts[0], weight: 1 }] : parts;
}

function rejectDuplicates(flag: string, names: readonly unknown[]): void {
  if (new Set(names).size < names.length) throw new UsageError(`${flag} lists the same name twice`);
}

async function planPolicies(
  environment: Environment,
  text: string,
  policyArgs: Args,
  modulePaths: Args,
): Promise<PolicySpec[]> {
  const mix = parseWeightedMix("--policy", text);
  const policies: PolicySpec[] = [];
  for (const { name: nameOrPath, weight } of mix) {
    const module = isModulePath(nameOrPath) ? await describeModule(nameOrPath) : undefined;
    const name = module?.file ?? nameOrPath;
    const args = (mix.length === 1 ? policyArgs : (policyArgs[name] ?? {})) as Args;
    if (module) {
      await loadPolicyModule(nameOrPath, args);
      modulePaths[name] = resolve(nameOrPath);
    }
    const factory = module ? undefined : getPolicyFactory(environment, name);
    policies.push({ name, weight, args: factory?.parseArgs?.(args) ?? args, ...(module && { module }) });
  }
  const names = policies.map(({ name }) => name);
  rejectDuplicates("--policy", names);
  const unknownKey = Object.keys(policyArgs).find((key) => !names.includes(key));
  if (mix.length > 1 && unknownKey !== undefined) {
    throw new UsageError(
      `the arguments of a mix must be keyed by policy name, as in {"${names[0]}": {...}}: ${formatUnknownName("policy", unknownKey, names)}`,
    );
  }
  return policies;
}

/** Returns `envArgs` with the environment's tier argument set to `tier`. */
export function applyTier({ id, tierArg }: Environment, envArgs: Readonly<Args>, tier: number | null): Args {
  if (tierArg === undefined) throw new UsageError(`${id} has no curriculum tiers; remove --tiers`);
  return { ...envArgs, [tierArg]: tier };
}

function planTiers({ tierArg }: Environment, envArgs: Args, text: string): RunSpec["tiers"] {
  if (tierArg !== undefined && (envArgs[tierArg] ?? null) !== null)
    throw new UsageError(`specify either --tiers or ${tierArg}, not both`);
  const tiers = parseWeightedMix("--tiers", text).map(({ name, weight }) => {
    if (!/^(\d+|full)$/.test(name))
      throw new UsageError(`--tiers takes tiers and "full", as in 0=1,2=1,full=2; got ${quoteValue(name)}`);
    return { tier: name === "full" ? null : Number(name), weight };
  });
  rejectDuplicates(
    "--tiers",
    tiers.map(({ tier }) => tier),
  );
  return tiers;
}

function planExamples(
  { dataset, examples }: Environment,
  split: Split,
  start: number,
  requestedCount?: number,
): number {
  const splitSize = dataset?.sizes?.[split] ?? SPLIT_SIZES[split];
  // By default, a run on a dataset ends at its last row.
  const exampleCount =
    requestedCount ?? (dataset?.sizes ? Math.min(examples[split], splitSize - start) : examples[split]);
  if (exampleCount > 0 && start + exampleCount <= splitSize) return exampleCount;
  const datasetLabel = dataset?.sizes ? ` of ${formatDataset(dataset.summary)}` : "";
  const advice =
    splitSize === 0 ? "rollmill check lists dropped rows, and holdout divides the rest" : "lower -n or --start";
  throw new UsageError(
    `the ${split} split${datasetLabel} has ${splitSize} example${splitSize === 1 ? "" : "s"}; ${advice}`,
  );
}

/**
 * The planning shared by scripted and model runs. `resolvePolicies` adds the modules that it loads to `modulePaths`.
 */
export async function planEpisodes(
  options: v.InferOutput<v.StrictObjectSchema<typeof EPISODE_OPTION_SCHEMAS, undefined>>,
  resolvePolicies: (environment: Environment, modulePaths: Args) => PolicySpec[] | Promise<PolicySpec[]>,
  episodesPerShard: number = SHARD_EPISODES,
): Promise<{ job: WorkerJob; examples: number }> {
  const { env, envArgs, split, start, rollouts } = options;
  const envModule = isModulePath(env) ? await describeModule(env) : undefined;
  const modulePaths = envModule ? { [envModule.file]: resolve(env) } : {};
  const environment = await openEnvironment(env, envArgs);
  const tiers = options.tiers === undefined ? undefined : planTiers(environment, envArgs, options.tiers);
  const variants = tiers?.map(({ tier }) => openEnvironment(env, applyTier(environment, envArgs, tier)));
  const metadata = getEnvironmentMetadata(environment, variants && (await Promise.all(variants)));
  const examples = planExamples(environment, split, start, options.examples);
  const env_args = Object.fromEntries(
    Object.entries(environment.args).filter(([name]) => !environment.exampleCountArgs?.includes(name)),
  );
  const spec: RunSpec = {
    env: environment.id,
    env_version: environment.version,
    ...(envModule && { env_module: envModule }),
    env_args,
    ...(environment.dataset && { dataset: environment.dataset.summary }),
    ...(tiers && { tiers }),
    policies: await resolvePolicies(environment, modulePaths),
    split,
    start,
    rollouts,
    shard_examples: Math.min(Math.floor(episodesPerShard / rollouts) || 1, environment.shardExamples ?? SHARD_EPISODES),
    output: planOutput(options as OutputOptions, metadata),
  };
  checkOutput(spec.output, spec);
  if (rejectsEvalEpisodes(spec.output)) checkHoldout(spec);
  return { job: { spec, metadata, modulePaths, originals: environment.dataset?.originals }, examples };
}

/** Validates a request and fills in its defaults. */
export async function planRun(request: EpisodeOptions & OutputOptions): Promise<{ job: WorkerJob; examples: number }> {
  const options = parseArguments("options", OPTIONS_SCHEMA, request);
  return planEpisodes(options, (environment, modulePaths) => {
    const policy = options.policy ?? environment.defaultPolicy;
    if (policy === undefined)
      throw new UsageError(
        `${environment.id} has no policy; pass --policy ./FILE.js, or run a model with rollmill eval`,
      );
    return planPolicies(environment, policy, options.policyArgs, modulePaths);
  });
}

/** Plans the tasks that a trainer will run. */
export function planTasks(
  request: Omit<EpisodeOptions, "policy" | "policyArgs">,
): Promise<{ job: WorkerJob; examples: number }> {
  const options = parseArguments("options", v.strictObject(EPISODE_OPTION_SCHEMAS), request);
  return planEpisodes(options, () => [{ name: TRAINER_POLICY, weight: 1, args: {} }]);
}
