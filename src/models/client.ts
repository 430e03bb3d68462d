// Retries requests, and distinguishes an error in one episode from a failure that must stop the run.
import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "../core/errors.ts";
import type { Usage } from "../core/record.ts";
import { addCounts } from "../stats/counts.ts";
import { type Endpoint, redactSecrets } from "./endpoint.ts";
import type { Transport } from "./http.ts";
import type { ModelReply, RequestFailure, RequestOutcome } from "./outcomes.ts";
import { RequestAdapter } from "./request-adapter.ts";

export type ModelResponse = ModelReply | { kind: "overflow" } | { kind: "error"; error: string };

/** Request counters shared by the clients of one run across all threads. */
export interface EndpointHealth {
  /** The number of successful requests. */
  readonly successCount: number;
  recordSuccess(): void;
  recordRetry(): void;
}

/** The state of the episode that sends a request. */
export interface RequestContext {
  /** The token usage of each attempt is added to this object. */
  usage: Usage;
  /** Whether the model has not replied yet in this episode. */
  isFirstRequest: boolean;
  /** Whether the episode ended with an error in an earlier invocation of the run. */
  hasFailed: boolean;
}

const INITIAL_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 10_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
/**
 * A single prompt can fail because of its content. This many consecutive failed attempts indicate a wrong setting or an
 * unavailable server.
 */
const MAX_CONSECUTIVE_FAILURES = 64;
const MAX_CAUSE_LENGTH = 500;

function isPermanentFailure({ kind }: RequestFailure): boolean {
  return kind === "rejected" || kind === "overflow";
}

/**
 * Returns a delay of at least `retryAfterMs`, with jitter so that episodes that failed together do not retry together.
 */
export function computeBackoffMs(
  retryCount: number,
  retryAfterMs: number | undefined,
  jitterFraction: number = Math.random(),
): number {
  const exponentialDelayMs = Math.min(INITIAL_BACKOFF_MS * 2 ** retryCount, MAX_BACKOFF_MS);
  return retryAfterMs === undefined
    ? exponentialDelayMs * (0.5 + jitterFraction / 2)
    : Math.max(0, retryAfterMs) + (exponentialDelayMs * jitterFraction) / 4;
}

interface RetryResult {
  outcome: RequestOutcome;
  attemptCount: number;
  /** The run's success count when the first attempt ended. */
  successCount: number;
}

export class ModelClient {
  /** The total attempts of the requests that have failed since the run reached `successCount` successes. */
  private consecutiveFailures = { successCount: 0, attemptCount: 0 };
  private readonly adapter = new RequestAdapter();

  /** `endpoint` is null when the transport calls a `ChatFunction`. */
  constructor(
    private readonly transport: Transport,
    private readonly endpoint: Endpoint | null,
    private readonly maxRetries: number,
    private readonly health: EndpointHealth,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws if the failure must stop the run. */
  async requestCompletion(body: string, { usage, isFirstRequest, hasFailed }: RequestContext): Promise<ModelResponse> {
    const retryResult = await this.sendWithRetries(body, usage);
    const { outcome } = retryResult;
    // A context overflow on the first request is an error, because a model that never replied must not get a score.
    if (outcome.kind === "reply" || (outcome.kind === "overflow" && !isFirstRequest)) {
      this.health.recordSuccess();
      return outcome.kind === "reply" ? outcome : { kind: "overflow" };
    }
    // A resumed run starts with the prompts that are always rejected, so they must not trip the circuit breaker.
    if (!hasFailed) this.checkCircuitBreaker(outcome, retryResult);
    return { kind: "error", error: this.formatCause(outcome.cause) };
  }

  private checkCircuitBreaker(failure: RequestFailure, { attemptCount, successCount }: RetryResult): void {
    // The endpoint is available if another request succeeded meanwhile, or if it succeeded earlier and permanently
    // rejects this one.
    if (
      this.health.successCount > successCount ||
      (successCount > 0 && this.endpoint !== null && isPermanentFailure(failure))
    )
      return;
    if (this.consecutiveFailures.successCount !== successCount)
      this.consecutiveFailures = { successCount, attemptCount: 0 };
    this.consecutiveFailures.attemptCount += attemptCount;
    if (this.consecutiveFailures.attemptCount < MAX_CONSECUTIVE_FAILURES) return;
    if (successCount === 0) throw this.createRunError(failure);
    throw this.createRunError(failure, "the endpoint has stopped responding; repeat the run when it is available");
  }

  /** Sends a request until it succeeds, fails permanently or reaches `maxRetries`. */
  private async sendWithRetries(body: string, usage: Usage): Promise<RetryResult> {
    let successCount: number | undefined;
    for (let retryCount = 0; ; retryCount++) {
      this.signal.throwIfAborted();
      const outcome = await this.sendRequest(body);
      if (outcome.usage) addCounts(usage, outcome.usage);
      successCount ??= this.health.successCount;
      const retryResult = { outcome, attemptCount: retryCount + 1, successCount };
      if (outcome.kind === "reply") return retryResult;
      this.signal.throwIfAborted();
      const { kind, cause, retryAfterMs } = outcome;
      if (kind === "fatal" || (kind === "suspect" && this.health.successCount === 0))
        throw this.createRunError(outcome);
      if (isPermanentFailure(outcome) || retryCount === this.maxRetries) return retryResult;
      if ((retryAfterMs ?? 0) > MAX_RETRY_AFTER_MS)
        return { ...retryResult, outcome: { kind, cause: `${cause} (retry in over an hour)` } };
      this.health.recordRetry();
      await sleep(computeBackoffMs(retryCount, retryAfterMs), undefined, { signal: this.signal });
    }
  }

  /** Makes one attempt. Resending a request after the adapter has rewritten it does not count as a retry. */
  private async sendRequest(body: string): Promise<RequestOutcome> {
    for (;;) {
      const adaptedBody = this.adapter.adaptRequest(body);
      const outcome = await this.transport.send(adaptedBody);
      if (outcome.kind === "reply" || outcome.validationError === undefined) return outcome;
      if (!this.adapter.addRewritesFromError(adaptedBody, outcome.validationError)) return outcome;
      this.signal.throwIfAborted();
    }
  }

  private formatCause(cause: string): string {
    const text = redactSecrets(cause, this.endpoint?.secrets ?? [])
      .replace(/\s+/g, " ")
      .trim();
    return (text.length > MAX_CAUSE_LENGTH ? `${text.slice(0, MAX_CAUSE_LENGTH)}...` : text).toWellFormed();
  }

  private createRunError({ cause, suspectedSetting }: RequestFailure, hint = this.getHint(suspectedSetting)): RunError {
    const urlPrefix = this.endpoint === null ? "" : `${this.endpoint.displayUrl}: `;
    return new RunError(`${urlPrefix}${this.formatCause(cause)}${hint ? `; ${hint}` : ""}`);
  }

  private getHint(suspectedSetting: RequestFailure["suspectedSetting"]): string | undefined {
    const { endpoint } = this;
    if (endpoint === null || suspectedSetting === undefined) return undefined;
    return {
      key: endpoint.keyVariable
        ? `check the key in ${endpoint.keyVariable}, and its account`
        : "if the endpoint requires an API key, specify its environment variable with -k",
      model: "check -m",
      url: `check -b, which usually ends in /v1, and -m${endpoint.proxy ? `, and the proxy in ${endpoint.proxy.variable}` : ""}`,
      proxy: `check the proxy and its credentials in ${endpoint.proxy?.variable ?? "HTTP_PROXY or HTTPS_PROXY"}, and NO_PROXY`,
      sampling: "check -t, -T and -S",
      context: "lower -t, or increase the server's context length",
    }[suspectedSetting];
  }
}
