import { createRequire } from "node:module";
import { RequestError } from "../../request-error.ts";
import { DRAINING_MESSAGE } from "../../sessions/client-session.ts";
import { parseJsonObject } from "../../transport/json.ts";
import type { Routes } from "../../transport/routes.ts";
import { applyAction, createResetResponse, createStepResponse, REPLY_TEXT_KEY } from "./actions.ts";
import { createRpcError, handleRpcRequest } from "./json-rpc.ts";

/** Clients detect the tool protocol by this title, and then request the tool list. */
const TOOL_ACTION_SCHEMA = {
  title: "CallToolAction",
  type: "object",
  properties: { type: { const: "call_tool" }, tool_name: { type: "string" }, arguments: { type: "object" } },
  required: ["tool_name"],
};
const TEXT_ACTION_SCHEMA = {
  title: "Reply",
  description: `Reply with the JSON object itself. Only a reply that is not one goes in ${REPLY_TEXT_KEY}.`,
  type: "object",
  properties: { [REPLY_TEXT_KEY]: { type: "string" } },
  required: [REPLY_TEXT_KEY],
};
const OBSERVATION_SCHEMA = {
  title: "Observation",
  type: "object",
  properties: { messages: { type: "array" }, tool_name: { type: "string" }, result: { type: "string" } },
};
const STATE_SCHEMA = {
  title: "State",
  type: "object",
  properties: { episode_id: { type: ["string", "null"] }, step_count: { type: "integer" } },
};

/** OpenEnv's clients read a session's id from the `episode_id` of its state, so either key is accepted. */
function readSessionId({ session_id, episode_id }: Record<string, unknown>): string | null {
  const sessionId = session_id ?? episode_id;
  return typeof sessionId === "string" ? sessionId : null;
}

export const OPENENV_ROUTES: Routes = {
  "GET /health": {
    summary: "Whether the server accepts new episodes",
    handle({ registry }) {
      if (registry.context.isDraining) throw new RequestError("capacity", DRAINING_MESSAGE);
      return { status: "healthy" };
    },
  },
  "GET /metadata": {
    summary: "The environment's name, version and metrics",
    handle({ registry }) {
      const { id, version, metrics } = registry.context.environmentCache.baseEnvironment;
      return { name: id, description: `The ${id} environment, served by rollmill`, version: String(version), metrics };
    },
  },
  "GET /schema": {
    summary: "The JSON schemas of actions, observations and states",
    handle: ({ registry }) => ({
      action:
        registry.context.environmentCache.baseEnvironment.chat.tools.length > 0
          ? TOOL_ACTION_SCHEMA
          : TEXT_ACTION_SCHEMA,
      observation: OBSERVATION_SCHEMA,
      state: STATE_SCHEMA,
    }),
  },
  "POST /reset": {
    summary: "Starts an episode, in a new session unless session_id names one",
    async handle({ registry, bodyText }) {
      const { session_id: requestedSessionId, ...request } = parseJsonObject(bodyText || "{}");
      const [session_id, resetResult] =
        typeof requestedSessionId === "string"
          ? [requestedSessionId, await registry.runOperation(requestedSessionId, "reset", request)]
          : await registry.openAndReset(request);
      return { ...createResetResponse(registry, resetResult), session_id };
    },
  },
  "POST /step": {
    summary: "Applies an action in the session that session_id names",
    async handle({ registry, bodyText }) {
      const body = parseJsonObject(bodyText);
      return applyAction(registry, readSessionId(body), body.action, bodyText, "action");
    },
  },
  "POST /end": {
    summary: "Ends and scores the episode of the session that session_id names",
    async handle({ registry, bodyText }) {
      const sessionId = readSessionId(parseJsonObject(bodyText));
      if (sessionId === null) throw new RequestError("invalid", "session_id is required");
      return createStepResponse(await registry.runOperation(sessionId, "end"));
    },
  },
  "GET /state": {
    summary: "The state of the session that session_id names",
    handle({ registry, query }) {
      const sessionId = readSessionId(Object.fromEntries(query));
      return sessionId === null ? { episode_id: null, step_count: 0 } : registry.runOperation(sessionId, "getState");
    },
  },
  "POST /mcp": {
    summary: "JSON-RPC for sessions and tools",
    handle({ registry, bodyText }) {
      try {
        return handleRpcRequest(registry, parseJsonObject(bodyText), null);
      } catch (error) {
        return createRpcError(error);
      }
    },
  },
};

/** `openenv validate` reads `info.version` as the version of its standard. */
export function createOpenApiDocument(routes: Routes): object {
  const paths = Object.entries(routes).map(([routeKey, { summary }]) => {
    const [method, path] = routeKey.split(" ");
    return [path, { [method.toLowerCase()]: { summary, responses: { 200: { description: "Success" } } } }];
  });
  const { version } = createRequire(import.meta.url)("#package");
  return {
    openapi: "3.1.0",
    info: { title: `rollmill ${version}`, version: "1.0.0" },
    paths: Object.fromEntries(paths),
  };
}
