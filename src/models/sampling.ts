import { isObject } from "../core/arguments.ts";
import { UsageError } from "../core/errors.ts";

export interface SamplingOptions {
  maxTokens?: number;
  temperature?: number;
  /** Additional fields of the request body. */
  samplingArgs?: Record<string, unknown>;
}

const RESERVED_FIELD_HINTS: Record<string, string> = {
  model: "use -m",
  messages: "the environment generates the messages",
  tools: "the environment defines the tools",
  extra_headers: "use --header",
  extra_query: "put it in the URL",
  api_key: "use -k",
};

/** Returns the fields of every request other than `model`, `messages` and `tools`. */
export function resolveSamplingArgs({
  maxTokens,
  temperature,
  samplingArgs = {},
}: SamplingOptions): Record<string, unknown> {
  // OpenAI's Python SDK takes unknown fields under `extra_body`, so commands written for it use that name.
  const { extra_body: extraBody = {}, ...topLevelArgs } = samplingArgs;
  if (extraBody !== null && !isObject(extraBody)) throw new UsageError("-S: extra_body must be a JSON object");
  const definedEntries = Object.entries({ ...topLevelArgs, ...extraBody }).filter(
    ([, value]) => value !== null && value !== undefined,
  );
  const resolvedArgs = Object.fromEntries(definedEntries);
  const reservedField = Object.keys(RESERVED_FIELD_HINTS).find((name) => name in resolvedArgs);
  if (reservedField) throw new UsageError(`-S cannot set ${reservedField}; ${RESERVED_FIELD_HINTS[reservedField]}`);
  if (resolvedArgs.stream) throw new UsageError("-S cannot set stream; streaming responses are not supported");
  if ((resolvedArgs.n ?? 1) !== 1) throw new UsageError("-S cannot set n; use -r");
  if (temperature !== undefined) resolvedArgs.temperature = temperature;
  if (maxTokens !== undefined)
    resolvedArgs["max_completion_tokens" in resolvedArgs ? "max_completion_tokens" : "max_tokens"] = maxTokens;
  return resolvedArgs;
}
