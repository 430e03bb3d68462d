// NeMo Gym's agents post each tool call, with the session's cookie, to a path that the model chose. A POST with a
// cookie is therefore a tool call, unless its body contains a credential that only the trainer has.
import { unescape as decodePath } from "node:querystring";
import { parseJsonObject } from "../../transport/json.ts";
import type { RouteContext } from "../../transport/routes.ts";
import { createToolCallMessage, EPISODE_OVER_ERROR } from "../openenv/actions.ts";
import { getSeededRow, getSessionName, NEMO_GYM_ROUTES } from "./routes.ts";
import { type DatasetRow, hasTrainerKey, matchesKeylessRow } from "./rows.ts";

/** With `observability_enabled`, NeMo Gym adds this prefix to every path. */
const ROLLOUT_PREFIX_PATTERN = /^\/ng-rollout\/[A-Za-z0-9][\w.-]*(?=\/)/;

export function removeRolloutPrefix(path: string): string {
  return path.replace(ROLLOUT_PREFIX_PATTERN, "");
}

/** Whether a POST with the cookie of `sessionId` comes from the trainer. */
export async function isTrainerRequest(
  path: string,
  sessionId: string,
  { registry, bodyText, query }: RouteContext,
): Promise<boolean> {
  if (query.size > 0 || !Object.hasOwn(NEMO_GYM_ROUTES, `POST ${path}`)) return false;
  const binding = (await registry.tryRunOperation(sessionId, "getBinding"))?.result;
  if (binding?.isReleased) return true;
  let body: DatasetRow;
  try {
    body = parseJsonObject(bodyText);
  } catch {
    return false;
  }
  if (path === "/verify") {
    if (binding === undefined) return false;
    return hasTrainerKey(body, binding.identity) || ("response" in body && matchesKeylessRow(body, binding.identity));
  }
  const sessionName = getSessionName(body);
  if (sessionName !== null && (await registry.primary.findName(sessionName))?.id === sessionId) return true;
  return path === "/seed_session" && binding !== undefined && hasTrainerKey(getSeededRow(body), binding.identity);
}

export async function callTool(
  path: string,
  sessionId: string,
  { registry, bodyText, query }: RouteContext,
): Promise<string> {
  const toolName = decodePath(path.slice(1)) + (query.size > 0 ? `?${query}` : "");
  const { feedback } = await registry.runOperation(sessionId, "step", createToolCallMessage(toolName, bodyText), false);
  return feedback?.[0].content ?? EPISODE_OVER_ERROR;
}
