// Classifies a server's response. The retryable statuses and the retry headers follow OpenAI's SDK.
import { isObject, parseObject } from "../core/arguments.ts";
import { quoteValue } from "../core/errors.ts";
import type { Usage } from "../core/record.ts";
import { isContextOverflow } from "./context-overflow.ts";
import { readFinishReason } from "./finish-reasons.ts";
import { type PromptTokenCount, readPromptCount } from "./prompt-truncation.ts";

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

export interface ModelReply {
  kind: "reply";
  /** The raw message from the response. */
  message: unknown;
  /** Whether the reply was truncated at the token limit. */
  isTruncated: boolean;
  promptCount: PromptTokenCount;
}

/**
 * A failed request. With `kind` "transient", a retry may succeed. "rejected" means that this request can never succeed,
 * and "overflow" that it cannot because it exceeds the model's context window. "suspect" indicates a wrong setting if
 * no request has succeeded yet, and is otherwise transient. "fatal" means that no request can succeed.
 */
export interface RequestFailure {
  kind: "transient" | "rejected" | "overflow" | "suspect" | "fatal";
  cause: string;
  /** The setting to check. */
  suspectedSetting?: "key" | "model" | "url" | "sampling" | "context" | "proxy";
  retryAfterMs?: number;
  /** The server's error text, if it rejected the request as invalid. */
  validationError?: string;
}

export type RequestOutcome = (ModelReply | RequestFailure) & { usage?: Usage };

const MODEL_NOT_FOUND_PATTERN =
  /model_not_found|(?:invalid|unknown|not a valid|no such) model|model\b.{0,200}(?:not found|does not exist)/i;

function toTokenCount(value: unknown): number {
  return Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : 0;
}

function readUsage(rawUsage: unknown): Usage {
  const usage = isObject(rawUsage) ? rawUsage : {};
  const readDetailCount = (details: unknown, name: string): number =>
    isObject(details) ? toTokenCount(details[name]) : 0;
  return {
    requests: 1,
    prompt_tokens: toTokenCount(usage.prompt_tokens),
    cached_tokens: readDetailCount(usage.prompt_tokens_details, "cached_tokens"),
    completion_tokens: toTokenCount(usage.completion_tokens),
    reasoning_tokens:
      readDetailCount(usage.completion_tokens_details, "reasoning_tokens") || toTokenCount(usage.reasoning_tokens),
  };
}

function parseRetryAfterMs({
  "retry-after-ms": milliseconds,
  "retry-after": retryAfter,
}: HttpResponse["headers"]): number | undefined {
  const candidateDelaysMs = [
    Number(milliseconds),
    Number(retryAfter) * 1000,
    Date.parse(String(retryAfter)) - Date.now(),
  ];
  return candidateDelaysMs.find(Number.isFinite);
}

function formatValue(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Classifies an error response. `error` is plain text, or an object in the format of OpenAI, vLLM or FastAPI. */
export function readError(status: number, error: unknown, headers: HttpResponse["headers"] = {}): RequestOutcome {
  const details = isObject(error) ? error : { message: error };
  // OpenRouter's message is only "Provider returned error". The provider's own message is in `metadata.raw`.
  const { raw, flagged_input: flaggedInput } = isObject(details.metadata) ? details.metadata : {};
  const cause = `HTTP ${status}: ${formatValue(details.message ?? details.detail ?? error)}${raw ? `: ${formatValue(raw)}` : ""}`;
  const errorText = `${details.code} ${details.type} ${details.param} ${cause.slice(0, 2000)}`;
  if (status === 401 || status === 402 || errorText.includes("insufficient_quota"))
    return { kind: "fatal", cause, suspectedSetting: "key" };
  if (status === 407) return { kind: "fatal", cause, suspectedSetting: "proxy" };
  if (isContextOverflow(status, errorText)) return { kind: "overflow", cause, suspectedSetting: "context" };
  const isClientError = status === 400 || status === 404 || status === 413 || status === 422;
  if (isClientError && MODEL_NOT_FOUND_PATTERN.test(errorText))
    return { kind: "fatal", cause, suspectedSetting: "model" };
  if (status < 400 || status === 404 || status === 405 || status === 501)
    return { kind: "fatal", cause, suspectedSetting: "url" };
  // OpenRouter also responds with 403 to a prompt that its moderation flags.
  if (status === 403)
    return flaggedInput ? { kind: "rejected", cause } : { kind: "suspect", cause, suspectedSetting: "key" };
  const retryHint = headers["x-should-retry"];
  const isTransient = status === 408 || status === 409 || status === 429 || status >= 500;
  if (retryHint === "true" || (isTransient && retryHint !== "false"))
    return { kind: "transient", cause, retryAfterMs: parseRetryAfterMs(headers) };
  const isSamplingError =
    status === 400 && typeof details.param === "string" && !/^(messages|input|prompt)/.test(details.param);
  const validationError = isClientError ? errorText : undefined;
  return isSamplingError
    ? { kind: "fatal", cause, suspectedSetting: "sampling", validationError }
    : { kind: "rejected", cause, validationError };
}

function readChoice(completion: Record<string, unknown>): RequestOutcome {
  const [firstChoice] = Array.isArray(completion.choices) ? completion.choices : [];
  const choice = isObject(firstChoice) ? firstChoice : {};
  // A router that has already sent the HTTP status reports a provider's failure in the body.
  const error = choice.error ?? completion.error;
  if (error)
    return readError(
      isObject(error) && Number(error.code) >= 400 && Number(error.code) < 600 ? Number(error.code) : 502,
      error,
    );
  const { kind, value } = readFinishReason(choice);
  const cause = `the reply ended with ${quoteValue(value)}`;
  if (kind === "filter")
    return { kind: "rejected", cause: `the server's content filter stopped the reply: ${quoteValue(value)}` };
  if (kind === "unknown") return { kind: "rejected", cause: `${cause}, which is not a known finish_reason` };
  if (kind === "failure") return { kind: "transient", cause };
  // Gemini omits the message if the model generated no text, or used all its tokens for reasoning.
  const message = choice.message ?? (kind === "absent" ? null : {});
  if (!isObject(message)) return { kind: "transient", cause: "the response contains no choice with a message" };
  if (!message.content && !message.refusal && !(message.tool_calls as unknown[])?.length) {
    // A router sends this for a provider that is not ready. A deliberately empty reply has a finish reason.
    if (value === null || value === "")
      return { kind: "transient", cause: "the reply is empty, and has no finish reason" };
    if (kind === "toolCall") return { kind: "transient", cause: `${cause}, but is empty` };
    if (kind === "contextLimit" && !message.reasoning_content && !message.reasoning)
      return { kind: "overflow", cause, suspectedSetting: "context" };
  }
  const isTruncated = kind === "tokenLimit" || kind === "contextLimit";
  return { kind: "reply", message, isTruncated, promptCount: readPromptCount(completion) };
}

export function readCompletion(completion: Record<string, unknown>): RequestOutcome {
  const outcome = readChoice(completion);
  // A discarded reply is billed too, so its usage is counted.
  if (outcome.kind === "reply" || completion.usage) outcome.usage = readUsage(completion.usage);
  return outcome;
}

export function readResponse({ status, headers, body }: HttpResponse): RequestOutcome {
  if (status >= 300) {
    // Gemini wraps its error in an array.
    const errorBody = parseObject(body.trim().replace(/^\[([\s\S]*)\]$/, "$1"));
    return readError(status, errorBody?.error ?? errorBody ?? body, headers);
  }
  const completion = parseObject(body);
  if (completion) return readCompletion(completion);
  return /^\s*(?:\{|$)/.test(body)
    ? { kind: "transient", cause: "the response is truncated, or is not valid JSON" }
    : { kind: "suspect", cause: "the response is not a chat completion", suspectedSetting: "url" };
}
