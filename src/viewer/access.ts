// Any local user can connect to a loopback port, so run data requires a token. It is in the path and not in a cookie,
// which browsers also send to every other port of the host.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { RequestError } from "../server/request-error.ts";

const TOKEN_PATH_PATTERN = /^\/token\/([\da-f]{32})(\/.*)?$/s;

export function createToken(): string {
  return randomBytes(16).toString("hex");
}

export function getBasePath(token: string): string {
  return `/token/${token}/`;
}

/** Returns the rest of `path`, or throws unless it starts with the base path of `token`. */
export function stripBasePath(path: string, token: string): string {
  const [, requestToken, route = "/"] = TOKEN_PATH_PATTERN.exec(path) ?? [];
  if (requestToken === undefined || !timingSafeEqual(Buffer.from(requestToken), Buffer.from(token)))
    throw new RequestError("token", "the token is missing or out of date; open the URL that rollmill view printed");
  return route;
}
