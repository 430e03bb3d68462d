import * as http from "node:http";
import * as https from "node:https";
import { urlToHttpOptions } from "node:url";
import { getErrorMessage } from "../core/errors.ts";
import type { Endpoint } from "./endpoint.ts";
import { type RequestFailure, type RequestOutcome, readResponse } from "./outcomes.ts";

/** Sends a request once, without retries. */
export interface Transport {
  send(body: string): Promise<RequestOutcome>;
  close(): void;
}

const MAX_RESPONSE_BYTES = 16 * 2 ** 20;
const CONNECT_TIMEOUT_SECONDS = 20;
/** Less than the 5 s after which most servers close an idle connection. */
const IDLE_TIMEOUT_MS = 4000;
const UNREACHABLE_CODE_PATTERN =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|EPROTO|HPE_INVALID_CONSTANT)$|CERT|SSL|TLS|SIGNATURE/;

export function createTimeoutFailure(timeoutSeconds: number): RequestFailure {
  return { kind: "transient", cause: `no reply within ${timeoutSeconds} s; see --timeout` };
}

function createNetworkFailure(error: NodeJS.ErrnoException & { statusCode?: number }): RequestFailure {
  const { code = "" } = error;
  const cause = `the connection failed: ${getErrorMessage(error) || code}`;
  if (code === "ERR_PROXY_TUNNEL") {
    const { statusCode = 502 } = error;
    const isTransient = statusCode === 429 || statusCode >= 500;
    return { kind: isTransient ? "transient" : "suspect", cause, suspectedSetting: "proxy" };
  }
  return UNREACHABLE_CODE_PATTERN.test(code)
    ? { kind: "suspect", cause, suspectedSetting: "url" }
    : { kind: "transient", cause };
}

/** Does not follow redirects, so the API key is sent only to the configured endpoint. */
export class HttpTransport implements Transport {
  private readonly protocol: typeof http | typeof https;
  private readonly agent: http.Agent;
  private readonly options: http.RequestOptions;

  constructor(
    { url, headers, proxy }: Endpoint,
    private readonly timeoutSeconds: number,
  ) {
    this.protocol = url.startsWith("https:") ? https : http;
    const proxyEnv = proxy && { http_proxy: proxy.url, https_proxy: proxy.url };
    this.agent = new this.protocol.Agent({
      keepAlive: true,
      maxFreeSockets: 65_536,
      timeout: IDLE_TIMEOUT_MS,
      proxyEnv,
    });
    const { protocol, hostname, port, path } = urlToHttpOptions(new URL(url));
    this.options = {
      protocol,
      hostname,
      port,
      path,
      method: "POST",
      agent: this.agent,
      // Without this timeout, Node allows a proxy only IDLE_TIMEOUT_MS to open a tunnel.
      timeout: proxy && CONNECT_TIMEOUT_SECONDS * 1000,
      headers: { "content-type": "application/json", accept: "application/json", "user-agent": "rollmill", ...headers },
    };
  }

  send(body: string): Promise<RequestOutcome> {
    return new Promise((resolve) => {
      const request = this.protocol.request(this.options);
      const resolveRequest = (outcome: RequestOutcome): void => {
        clearTimeout(requestTimer);
        clearTimeout(connectTimer);
        resolve(outcome);
      };
      const failRequest = (failure: RequestFailure): void => {
        resolveRequest(failure);
        request.destroy();
      };
      const onConnectTimeout = (): void => {
        if (request.socket?.connecting)
          failRequest({ kind: "suspect", cause: "the connection timed out", suspectedSetting: "url" });
      };
      const requestTimer = setTimeout(
        () => failRequest(createTimeoutFailure(this.timeoutSeconds)),
        this.timeoutSeconds * 1000,
      );
      const connectTimer = request.reusedSocket
        ? undefined
        : setTimeout(onConnectTimeout, CONNECT_TIMEOUT_SECONDS * 1000);
      request.on("error", (error) => failRequest(createNetworkFailure(error)));
      request.on("response", (response) => {
        const chunks: Buffer[] = [];
        let byteCount = 0;
        response.on("error", (error) => failRequest(createNetworkFailure(error)));
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          byteCount += chunk.length;
          if (byteCount > MAX_RESPONSE_BYTES)
            failRequest({ kind: "rejected", cause: `the response is over ${MAX_RESPONSE_BYTES / 2 ** 20} MiB` });
        });
        response.on("end", () => {
          const { statusCode: status = 0, headers } = response;
          resolveRequest(readResponse({ status, headers, body: Buffer.concat(chunks).toString() }));
        });
      });
      request.end(body);
    });
  }

  close(): void {
    this.agent.destroy();
  }
}
