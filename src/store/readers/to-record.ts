// Converts a decoded row to a record, or throws an error that identifies what the row is instead.
import * as v from "valibot";
import { COUNT_SCHEMA, isObject, parseObject } from "../../core/arguments.ts";
import { quoteValue, RunError, UsageError } from "../../core/errors.ts";
import type { AssistantMessage } from "../../core/messages.ts";
import { restoreFields } from "../../core/provider-fields.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import { parseVerifiersRow } from "../formats/verifiers.ts";

function isToolCall(call: unknown): boolean {
  if (!isObject(call) || !isObject(call.function)) return false;
  return (
    typeof call.id === "string" && typeof call.function.name === "string" && typeof call.function.arguments === "string"
  );
}

// This is not a schema, because a schema would copy each of the dozens of messages in millions of records.
function isMessage(message: unknown): boolean {
  if (!isObject(message) || typeof message.content !== "string") return false;
  const { role, tool_calls: calls = [] } = message;
  if (role === "assistant") return Array.isArray(calls) && calls.every(isToolCall);
  return role === "tool" ? typeof message.tool_call_id === "string" : role === "user" || role === "system";
}

const RECORD_SCHEMA = v.object({
  env: v.string(),
  env_version: COUNT_SCHEMA,
  seed: COUNT_SCHEMA,
  rollout: COUNT_SCHEMA,
  policy: v.string(),
  messages: v.custom(
    (messages) => Array.isArray(messages) && messages.length > 0 && messages.every(isMessage),
    "not a list of chat messages",
  ),
  mistakes: v.array(v.object({ message: COUNT_SCHEMA, kind: v.string() })),
  reward: v.number(),
  metrics: v.custom(isObject, "not an object"),
  stop_condition: v.string(),
  task: v.nonNullish(v.unknown()),
  steps: v.optional(COUNT_SCHEMA),
  usage: v.optional(v.record(v.string(), COUNT_SCHEMA)),
});

export const NO_TASK_MESSAGE =
  "training rows hold no task to replay; use a run in the jsonl, msgpack, parquet or verifiers format";

/** Returns the error message for a valid row of another tool or of a training format, or null. */
function describeForeignRow(row: Record<string, unknown>): string | null {
  const isRollmillRow = "task" in row ? "env_version" in row : isObject(row.info) && "env_version" in row.info;
  if (isRollmillRow) return null;
  if ("completion" in row || "traces" in row || "nodes" in row) {
    return (
      "these results come from a Python environment, not from rollmill. Its tasks differ from rollmill's even for the " +
      "same seed, so they cannot be scored here; use that environment's own tools"
    );
  }
  return "chosen" in row || ("messages" in row && !("seed" in row)) ? NO_TASK_MESSAGE : null;
}

function parseIfJsonText(value: unknown): unknown {
  return typeof value === "string" && value.startsWith("{") ? JSON.parse(value) : value;
}

function omitNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  const result: Record<string, unknown> = {};
  for (const key in value) if (value[key] !== null && value[key] !== undefined) result[key] = value[key];
  return result;
}

/** Parses the provider fields of `message`, which Parquet stores as JSON text. */
function parseProviderColumns(message: unknown): unknown {
  if (!isObject(message)) return message;
  if (typeof message.reasoning_details === "string") message.reasoning_details = JSON.parse(message.reasoning_details);
  const fields = typeof message.provider_fields === "string" && parseObject(message.provider_fields);
  if (!fields) return message;
  delete message.provider_fields;
  return restoreFields(message as AssistantMessage, fields);
}

/**
 * Reverses Arrow's changes to a row of a Parquet file or of a file that `datasets` saved: JSON as text, and null
 * padding.
 */
function restoreArrowRow(row: Record<string, unknown>): Record<string, unknown> {
  const restoredRow = { ...row };
  for (const key of ["task", "info"]) if (key in row) restoredRow[key] = parseIfJsonText(row[key]);
  for (const key of ["messages", "prompt", "completion"]) {
    const messages = row[key];
    if (Array.isArray(messages)) restoredRow[key] = messages.map((message) => omitNulls(parseIfJsonText(message)));
  }
  if (Array.isArray(restoredRow.messages)) restoredRow.messages = restoredRow.messages.map(parseProviderColumns);
  return restoredRow;
}

/** Returns null for a row that has an error instead of a score, unless it is a model's complete record. */
export function toRecord(value: unknown, env: string | undefined): EpisodeRecord | null {
  if (!isObject(value)) throw new RunError(`expected a record, got ${quoteValue(value)}`);
  const row = isObject(value.task) ? value : restoreArrowRow(value);
  const foreignRowMessage = describeForeignRow(row);
  if (foreignRowMessage !== null) throw new UsageError(foreignRowMessage);
  const record = ("completion" in row ? parseVerifiersRow(row) : row) as EpisodeRecord;
  const hasFailed = Boolean(row.error) && (row.reward ?? null) === null;
  if (hasFailed && !(record.usage && record.error)) return null;
  const { issues } = v.safeParse(RECORD_SCHEMA, hasFailed ? { ...record, reward: 0 } : record, { abortEarly: true });
  if (issues)
    throw new RunError(`not a complete record: ${v.getDotPath(issues[0])}: ${issues[0].message.slice(0, 100)}`);
  if (env !== undefined && record.env !== env)
    throw new RunError(`the record has env ${quoteValue(record.env)}, expected ${env}`);
  return record.error && !hasFailed ? { ...record, error: null } : record;
}
