import * as v from "valibot";
import { createIntegerSchema, isObject, parseArguments } from "../../core/arguments.ts";
import { UsageError } from "../../core/errors.ts";
import { MAX_CONCURRENT_EPISODES } from "../../core/limits.ts";
import { getEvalDefaults } from "../../envs/loader/registry.ts";
import { createPublicEndpoint, type Endpoint, type EndpointOptions, resolveEndpoint } from "../../models/endpoint.ts";
import type { ChatFunction } from "../../models/function-transport.ts";
import { resolveSamplingArgs, type SamplingOptions } from "../../models/sampling.ts";
import type { DistributionOptions } from "./distribution.ts";
import type { OutputOptions } from "./output-plan.ts";
import { EPISODE_OPTION_SCHEMAS, type EpisodeOptions, planEpisodes, type WorkerJob } from "./run-plan.ts";

export interface EvalRequest
  extends Omit<EpisodeOptions, "policy" | "policyArgs">,
    OutputOptions,
    EndpointOptions,
    SamplingOptions,
    DistributionOptions {
  model?: string;
  /** Replaces the endpoint. It is called on the calling thread. */
  respond?: ChatFunction;
  /** The maximum number of episodes in flight. */
  maxConcurrent?: number;
  /** The timeout of one request, in seconds. */
  timeout?: number;
  maxRetries?: number;
  /** The output directory. By default a new one is created. */
  out?: string;
}

/** The connection settings of the model. They are not part of a run's identity, and are never stored. */
export interface Connection {
  /** Null when `respond` replaces the endpoint. */
  endpoint: Endpoint | null;
  maxConcurrent: number;
  timeout: number;
  maxRetries: number;
}

const DEFAULT_MODEL = "gpt-4.1-mini";
/** A shard's records are held in memory while it is written, so this is small. */
const MODEL_SHARD_EPISODES = 256;
const TIMEOUT_EXPECTATION = "a number of seconds above 0, up to a day";
const TEMPERATURE_EXPECTATION = "a number of at least 0";
const NAME_EXPECTATION = "a name";

const OPTIONS_SCHEMA = v.strictObject({
  ...EPISODE_OPTION_SCHEMAS,
  split: v.optional(EPISODE_OPTION_SCHEMAS.split.wrapped, "eval"),
  model: v.optional(v.pipe(v.string(NAME_EXPECTATION), v.nonEmpty(NAME_EXPECTATION))),
  respond: v.optional(v.function("a function")),
  baseUrl: v.optional(v.string("a string")),
  apiKeyVar: v.optional(v.string("a string")),
  // Validated in `planEndpoint`, because a schema error message would expose the header values.
  headers: v.optional(v.unknown()),
  maxTokens: v.optional(createIntegerSchema(1)),
  temperature: v.optional(
    v.pipe(
      v.number(TEMPERATURE_EXPECTATION),
      v.finite(TEMPERATURE_EXPECTATION),
      v.minValue(0, TEMPERATURE_EXPECTATION),
    ),
  ),
  samplingArgs: v.optional(v.custom(isObject, "an object")),
  maxConcurrent: v.optional(createIntegerSchema(1, MAX_CONCURRENT_EPISODES), 32),
  timeout: v.optional(
    v.pipe(v.number(TIMEOUT_EXPECTATION), v.gtValue(0, TIMEOUT_EXPECTATION), v.maxValue(86_400, TIMEOUT_EXPECTATION)),
    600,
  ),
  maxRetries: v.optional(createIntegerSchema(0, 1000), 10),
  out: v.optional(v.string("a path")),
});

function planEndpoint(request: EvalRequest): Endpoint | null {
  const { respond, baseUrl, apiKeyVar, headers } = request;
  if (headers !== undefined && !(isObject(headers) && Object.values(headers).every((text) => typeof text === "string")))
    throw new UsageError("options: headers must be an object of strings");
  if (respond === undefined) return resolveEndpoint(request);
  if ((baseUrl ?? apiKeyVar ?? headers) === undefined) return null;
  throw new UsageError("options: respond replaces the endpoint, so it takes no baseUrl, apiKeyVar or headers");
}

function planRemoteEndpoint({ respond, out, ...request }: EvalRequest): Endpoint {
  if (respond !== undefined) throw new UsageError("options: respond cannot be sent through a queue");
  if (out === undefined) throw new UsageError("--queue needs --out DIR, in a directory that the workers share");
  return createPublicEndpoint(request);
}

export async function planEval({
  shard: _,
  remote,
  ...request
}: EvalRequest): Promise<{ job: WorkerJob; examples: number; connection: Connection }> {
  const options = parseArguments("options", OPTIONS_SCHEMA, request);
  const { model = options.respond ? "function" : DEFAULT_MODEL, maxConcurrent, timeout, maxRetries } = options;
  const connection = {
    endpoint: remote ? planRemoteEndpoint(request) : planEndpoint(request),
    maxConcurrent,
    timeout,
    maxRetries,
  };
  const sampling = resolveSamplingArgs(request);
  const { job, examples } = await planEpisodes(
    { ...options, envArgs: { ...getEvalDefaults(options.env), ...options.envArgs } },
    () => [{ name: model, weight: 1, args: {} }],
    MODEL_SHARD_EPISODES,
  );
  return { job: { ...job, spec: { ...job.spec, model: { sampling } } }, examples, connection };
}
