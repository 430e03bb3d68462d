// Authorizes requests by their token and origin.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { RequestError } from "../request-error.ts";
import type { ServerSettings } from "../settings.ts";
import { isLoopback, isLoopbackHostHeader, parseRequestTarget, type RequestTarget } from "./addresses.ts";

/** Some trainers' clients accept a URL but no custom header, so the token may be in the path. */
const PATH_TOKEN_PATTERN = /^\/token\/([^/]*)/;

function isSameSecret(providedToken: string, secret: string): boolean {
  const [providedDigest, expectedDigest] = [providedToken, secret].map((text) =>
    createHash("sha256").update(text).digest(),
  );
  return timingSafeEqual(providedDigest, expectedDigest);
}

/**
 * Browsers send an Origin header with every state-changing request. Some WebSocket clients send the server's own
 * origin, which is allowed.
 */
function rejectBrowserRequest({ headers }: IncomingMessage, { host: boundHost, token }: ServerSettings): void {
  const { host = "localhost", origin, "sec-fetch-site": fetchSite = "none" } = headers;
  const isSameOrigin = origin === `http://${host}` && (isLoopbackHostHeader(host) || token !== null);
  if ((origin !== undefined && !isSameOrigin) || fetchSite !== "none")
    throw new RequestError("browser", "requests from web pages are not allowed");
  if (token === null && isLoopback(boundHost) && !isLoopbackHostHeader(host))
    throw new RequestError(
      "browser",
      "without a token, this server accepts only localhost or 127.0.0.1 as the Host header",
    );
}

/**
 * Returns the request's path, without any token prefix, and its query. Throws a `RequestError` if it is unauthorized.
 */
export function authorizeRequest(request: IncomingMessage, settings: ServerSettings): RequestTarget {
  rejectBrowserRequest(request, settings);
  const { path: fullPath, query } = parseRequestTarget(request);
  const [prefix = "", pathToken] = PATH_TOKEN_PATTERN.exec(fullPath) ?? [];
  const path = fullPath.slice(prefix.length) || "/";
  const providedToken = pathToken ?? request.headers.authorization?.replace(/^Bearer +/i, "") ?? "";
  const isHealthCheck = path === "/health" && request.method === "GET";
  if (settings.token !== null && !isHealthCheck && !isSameSecret(providedToken, settings.token))
    throw new RequestError(
      "token",
      "send the server's token as 'Authorization: Bearer TOKEN', or begin the path with /token/TOKEN",
    );
  return { path, query };
}
