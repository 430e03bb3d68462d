import type { SessionRegistry } from "../sessions/session-registry.ts";

export interface RouteContext {
  registry: SessionRegistry;
  /** The raw request body. */
  bodyText: string;
  query: URLSearchParams;
  /** The session id in the NeMo Gym cookie. Assigning it sets the response's cookie. */
  cookie: string | null;
}

export interface Route {
  summary: string;
  /** Returns the response body. A string is sent unchanged, and any other value as JSON. */
  handle(context: RouteContext): unknown;
}

/** Keyed by method and path, as in "GET /health". */
export type Routes = Record<string, Route>;
