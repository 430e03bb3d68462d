// The routes of a NeMo Gym resources server. dispatch.ts decides which requests reach them.
import { isObject } from "../../../core/arguments.ts";
import type { EpisodeResult } from "../../../core/record.ts";
import { RequestError } from "../../request-error.ts";
import type { ResetResult } from "../../sessions/client-session.ts";
import { createSessionNotFoundError, type SessionRegistry } from "../../sessions/session-registry.ts";
import { parseJsonObject } from "../../transport/json.ts";
import type { RouteContext, Routes } from "../../transport/routes.ts";
import {
  computeDigest,
  computeTaskDigest,
  type DatasetRow,
  getFinalMessage,
  getTask,
  identifyRow,
  matchesPrompt,
  toResponsesParams,
} from "./rows.ts";

/**
 * Returns the digest of the `resources_session_id` that an environment server chose, or null for an agent's request.
 */
export function getSessionName({ resources_session_id: name }: DatasetRow): string | null {
  return typeof name === "string" && name !== "" ? computeDigest(name) : null;
}

/** An agent posts the row itself, and an environment server posts it as `task_data`. */
export function getSeededRow(body: DatasetRow): DatasetRow {
  return getSessionName(body) !== null && isObject(body.task_data) ? body.task_data : body;
}

/** With a row written for another environment, the model would be prompted with one task and scored on another. */
function createPromptMismatchError(): RequestError {
  return new RequestError(
    "invalid",
    "this row's prompt does not match its task; write the rows with rollmill tasks, for this environment",
  );
}

async function openSession(
  registry: SessionRegistry,
  row: DatasetRow,
): Promise<[sessionId: string, resetResult: ResetResult]> {
  const [sessionId, resetResult] = await registry.openAndReset(getTask(row), identifyRow(row));
  if (matchesPrompt(row, resetResult.messages[resetResult.messages.length - 1].content))
    return [sessionId, resetResult];
  await registry.runOperation(sessionId, "free");
  throw createPromptMismatchError();
}

/** Returns the id of the session named `name`. A repeated /seed_session request gets the existing session. */
async function openNamedSession(registry: SessionRegistry, name: string, row: DatasetRow): Promise<string> {
  const taskDigest = computeTaskDigest(row);
  if (taskDigest === null)
    throw new RequestError("invalid", "task_data specifies no task; write the rows with rollmill tasks --for nemo-gym");
  let namedSession = await registry.primary.findName(name);
  if (namedSession === undefined) {
    const [sessionId] = await openSession(registry, row);
    namedSession = await registry.primary.claimName(name, sessionId);
    if (namedSession.id === sessionId) return sessionId;
    await registry.runOperation(sessionId, "free");
  }
  if (namedSession.id === null || namedSession.isClosed)
    throw new RequestError("order", "this resources_session_id has been closed");
  await registry.runOperation(namedSession.id, "probe");
  if ((await registry.runOperation(namedSession.id, "getBinding"))?.identity.taskDigest !== taskDigest)
    throw new RequestError("order", "this resources_session_id was seeded with another task");
  return namedSession.id;
}

async function replaceCookie(context: RouteContext, sessionId: string): Promise<void> {
  if (context.cookie !== null && context.cookie !== sessionId)
    await context.registry.tryRunOperation(context.cookie, "free");
  context.cookie = sessionId;
}

async function seedSession(context: RouteContext): Promise<object> {
  const body = parseJsonObject(context.bodyText || "{}");
  const name = getSessionName(body);
  if (name !== null) {
    await replaceCookie(context, await openNamedSession(context.registry, name, getSeededRow(body)));
    return { resources_session_id: body.resources_session_id };
  }
  const [sessionId, { messages, tools }] = await openSession(context.registry, body);
  await replaceCookie(context, sessionId);
  return { responses_create_params: toResponsesParams(messages, tools) };
}

async function closeSession({ registry, bodyText }: RouteContext): Promise<object> {
  const body = parseJsonObject(bodyText);
  const name = getSessionName(body);
  if (name === null) throw new RequestError("invalid", "resources_session_id must be a non-empty string");
  const { id: sessionId } = await registry.primary.closeName(name);
  if (sessionId !== null) await registry.tryRunOperation(sessionId, "retire", { isReleased: true });
  return { resources_session_id: body.resources_session_id };
}

async function scoreRow(
  registry: SessionRegistry,
  sessionId: string,
  row: DatasetRow,
  response: DatasetRow,
): Promise<EpisodeResult | null> {
  const binding = await registry.runOperation(sessionId, "getBinding");
  if (binding === undefined) throw createSessionNotFoundError();
  const { identity, prompt, result: cachedResult } = binding;
  if ((computeTaskDigest(row) ?? identity.taskDigest) !== identity.taskDigest)
    throw new RequestError("invalid", "this row's task differs from the task that seeded the session");
  if (!matchesPrompt(row, prompt)) throw createPromptMismatchError();
  if (cachedResult) return cachedResult;
  await registry.runOperation(sessionId, "probe");
  // Without `trainer_key`, the caller may be a model that guessed its row. The result is then cached, so that the
  // trainer gets the same score.
  const isReleased = identity.keyDigest !== null;
  let result: EpisodeResult | null = null;
  try {
    ({ result } = await registry.runOperation(sessionId, "end", getFinalMessage(response)));
    return result;
  } finally {
    // Agents never post /close_session, so a session without a score is freed too.
    await registry.tryRunOperation(sessionId, "retire", { isReleased, result: isReleased ? null : result });
  }
}

async function verifyRow({ registry, bodyText, cookie }: RouteContext): Promise<object> {
  const body = parseJsonObject(bodyText);
  if (cookie === null) throw new RequestError("unknown", "send the cookie that /seed_session set");
  if (!isObject(body.response))
    throw new RequestError("invalid", "the body must be the row, with the model's response as an object in response");
  const result = await scoreRow(registry, cookie, body, body.response);
  return { ...body, ...result?.metrics, stop_condition: result?.stop_condition, reward: result?.reward };
}

function aggregateMetrics({ registry, bodyText }: RouteContext): object {
  const { verify_responses: verifyResponses } = parseJsonObject(bodyText);
  const responses = Array.isArray(verifyResponses) ? verifyResponses.filter(isObject) : [];
  const meanEntries = ["reward", ...registry.context.environmentCache.baseEnvironment.metrics].flatMap((name) => {
    const scores = responses.map((response) => response[name]).filter((score) => typeof score === "number");
    return scores.length === 0 ? [] : [[`mean/${name}`, scores.reduce((sum, score) => sum + score) / scores.length]];
  });
  return {
    group_level_metrics: [],
    agent_metrics: Object.fromEntries(meanEntries),
    key_metrics: Object.fromEntries(meanEntries.slice(0, 1)),
  };
}

export const NEMO_GYM_ROUTES: Routes = {
  "GET /": { summary: "Whether the server is up", handle: () => ({ status: "ok" }) },
  "GET /reverify_mode": { summary: "Whether /verify works without a session", handle: () => '"unsupported"' },
  "POST /seed_session": { summary: "Starts the episode of a NeMo Gym row, and sets a cookie", handle: seedSession },
  "POST /verify": { summary: "Scores and frees the cookie's episode", handle: verifyRow },
  "POST /close_session": { summary: "Frees the session that resources_session_id names", handle: closeSession },
  "POST /aggregate_metrics": { summary: "The mean scores of a list of /verify responses", handle: aggregateMetrics },
};
