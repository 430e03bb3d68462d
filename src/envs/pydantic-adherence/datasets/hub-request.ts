// GET requests to the hub, with redirects, retries and the environment's proxy. The global `fetch` takes a proxy only
// process-wide, which would affect a library user's other requests.
import * as http from "node:http";
import * as https from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { resolveProxy } from "../../../core/proxy.ts";

export interface HubResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer<ArrayBuffer>;
}

/** Returns the headers for one request. It is called again for each redirect. */
export type HeaderProvider = (url: URL) => http.OutgoingHttpHeaders;

const IDLE_TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 20;
const MAX_RETRIES = 5;
const MAX_BACKOFF_MS = 8000;
/** Twice the hub's rate limit window. */
const MAX_RETRY_AFTER_MS = 600_000;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
/** Excludes ECONNREFUSED and DNS errors, so that an offline machine fails immediately. */
const TRANSIENT_ERROR_CODES = ["ECONNRESET", "EPIPE", "ETIMEDOUT"];

function sendRequest(url: URL, headers: http.OutgoingHttpHeaders): Promise<HubResponse> {
  const protocol = url.protocol === "https:" ? https : http;
  const proxy = resolveProxy(url);
  const proxyEnv = proxy && { http_proxy: proxy.url, https_proxy: proxy.url };
  const agent = new protocol.Agent({ proxyEnv, timeout: IDLE_TIMEOUT_MS });
  return new Promise((resolve, reject) => {
    const request = protocol.get(url, { agent, headers }, (response) => {
      const { statusCode: status = 0, headers } = response;
      buffer(response).then((body) => resolve({ status, headers, body }), reject);
    });
    request.on("error", reject).on("timeout", () => {
      request.destroy(Object.assign(new Error(`no data for ${IDLE_TIMEOUT_MS / 1000} s`), { code: "ETIMEDOUT" }));
    });
  });
}

async function followRedirects(firstUrl: URL, getHeaders: HeaderProvider): Promise<HubResponse> {
  for (let url = firstUrl, redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const response = await sendRequest(url, getHeaders(url));
    const { location } = response.headers;
    if (!REDIRECT_STATUSES.includes(response.status) || location === undefined) return response;
    url = new URL(location, url);
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}

/** Returns the delay in milliseconds that an exhausted `RateLimit` or a `Retry-After` header specifies. */
export function parseRetryDelay({
  ratelimit,
  "retry-after": retryAfter,
}: http.IncomingHttpHeaders): number | undefined {
  const resetSeconds = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(String(ratelimit))?.[1];
  const candidateDelaysMs = [
    Number(resetSeconds) * 1000,
    Number(retryAfter) * 1000,
    Date.parse(String(retryAfter)) - Date.now(),
  ];
  return candidateDelaysMs.find(Number.isFinite);
}

/** Retries transient failures, and returns the last response regardless of its status. */
export async function getWithRetries(url: URL, getHeaders: HeaderProvider): Promise<HubResponse> {
  for (let retryCount = 0; ; retryCount++) {
    const isLastAttempt = retryCount === MAX_RETRIES;
    let delayMs = Math.min(1000 * 2 ** retryCount, MAX_BACKOFF_MS);
    try {
      const response = await followRedirects(url, getHeaders);
      delayMs = parseRetryDelay(response.headers) ?? delayMs;
      if (isLastAttempt || !TRANSIENT_STATUSES.includes(response.status) || delayMs > MAX_RETRY_AFTER_MS)
        return response;
    } catch (error) {
      if (isLastAttempt || !TRANSIENT_ERROR_CODES.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
    await sleep(Math.max(delayMs, 0));
  }
}
