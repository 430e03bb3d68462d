import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { compare, formatConclusion } from "../analysis/compare.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import { RequestError, toRequestError } from "../server/request-error.ts";
import { isLoopbackHostHeader, parseRequestTarget } from "../server/transport/addresses.ts";
import { createToken, getBasePath, stripBasePath } from "./access.ts";
import type { ComparisonResponse } from "./api.ts";
import { pruneCache } from "./index/cache.ts";
import { createApiRoutes, type ResponseBody, type Route } from "./routes.ts";
import { CONTENT_SECURITY_POLICY, FILE_ROUTES } from "./static-files.ts";
import { type RunOptions, ViewedRun } from "./viewed-run.ts";

export interface ViewOptions extends RunOptions {
  port?: number;
  workers?: number;
}

export interface Viewer {
  /** Includes the token. */
  url: string;
  close(): Promise<void>;
}

const LOOPBACK_HOST = "127.0.0.1";
const DEFAULT_PORT = 8800;
const WARM_UP_DELAY_MS = 1500;
const RESPONSE_HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

async function routeRequest(
  routes: Record<string, Route>,
  token: string,
  request: IncomingMessage,
): Promise<ResponseBody> {
  const { method, headers } = request;
  const { path: fullPath, query } = parseRequestTarget(request);
  if (!isLoopbackHostHeader(headers.host ?? ""))
    throw new RequestError("browser", "the viewer accepts only localhost and 127.0.0.1 in the Host header");
  // Scripts, styles and fonts have no run data.
  const isAsset = fullPath !== "/" && Object.hasOwn(FILE_ROUTES, fullPath);
  const path = isAsset ? fullPath : stripBasePath(fullPath, token);
  if (path !== "/" && !["same-origin", "none", undefined].includes(headers["sec-fetch-site"]))
    throw new RequestError("browser", "cross-origin requests are rejected");
  if (method !== "GET" || !Object.hasOwn(routes, path)) throw new RequestError("unknown", "page not found");
  return routes[path](Object.fromEntries(query));
}

async function handleRequest(
  routes: Record<string, Route>,
  token: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const { contentType, content, downloadName } = await routeRequest(routes, token, request);
    const downloadHeaders = downloadName && { "content-disposition": `attachment; filename="${downloadName}"` };
    response.writeHead(200, { ...RESPONSE_HEADERS, "content-type": contentType, ...downloadHeaders }).end(content);
  } catch (error) {
    const { status, message } = toRequestError(error);
    response.writeHead(status, { ...RESPONSE_HEADERS, "content-type": "text/plain; charset=utf-8" }).end(message);
  }
}

async function startListening(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, LOOPBACK_HOST), "listening");
  } catch (error) {
    if (port !== undefined)
      throw new UsageError(`cannot listen on port ${port}: ${getErrorMessage(error)}; choose another --port`);
    await startListening(server, 0);
  }
}

async function computeComparison(
  response: ComparisonResponse,
  [pathA, pathB]: readonly string[],
  workers: number | undefined,
  signal: AbortSignal,
): Promise<void> {
  try {
    const onProgress = ({ share }: { share: number }): void => {
      response.share = Math.min(share, 0.99);
    };
    response.comparison = await compare(pathA, pathB, { workers }, { signal, onProgress });
    response.verdict = formatConclusion(response.comparison);
  } catch (error) {
    response.problem = getErrorMessage(error);
  }
  response.share = 1;
}

/**
 * Serves one run, or two runs with their comparison. It listens immediately, and indexes the runs in the background.
 */
export async function openViewer(paths: readonly string[], options: ViewOptions = {}): Promise<Viewer> {
  const runs = await ViewedRun.openAll(paths, options);
  const comparison: ComparisonResponse = { share: runs.length === 2 ? 0 : 1 };
  const routes = { ...FILE_ROUTES, ...createApiRoutes(runs, comparison) };
  const token = createToken();
  const server = createServer((request, response) => handleRequest(routes, token, request, response));
  await startListening(server, options.port);

  const abortController = new AbortController();
  // One core is left for the browser.
  const { workers = Math.max(1, availableParallelism() - 1) } = options;
  const backgroundTasks = Promise.allSettled([
    ...runs.map(({ index, job }) => index.build(job, workers)),
    // Delayed so that the warm-up does not compete with the first overview request.
    sleep(WARM_UP_DELAY_MS, null, { signal: abortController.signal }).then(() =>
      Promise.all(runs.map((run) => run.warmUp())),
    ),
    runs.length === 2 && computeComparison(comparison, paths, workers, abortController.signal),
    pruneCache(),
  ]);
  return {
    url: `http://${LOOPBACK_HOST}:${(server.address() as AddressInfo).port}${getBasePath(token)}`,
    async close() {
      abortController.abort();
      server.close().closeAllConnections();
      await Promise.all([...runs.map(({ index }) => index.close()), backgroundTasks]);
    },
  };
}
