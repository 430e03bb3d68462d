// Reads and compares NeMo Gym's dataset rows.
import { hash } from "node:crypto";
import { isObject } from "../../../core/arguments.ts";
import type { Message, Tool } from "../../../core/messages.ts";

export type DatasetRow = Record<string, unknown>;

/** Identifies the row that seeded a session. */
export interface RowIdentity {
  keyDigest: string | null;
  taskDigest: string | null;
  /** Set only for a row without `trainer_key`, whose entire content is then the credential. */
  content: { memberNames: string[]; digest: string } | null;
}

/** Returns an episode's prompt and tools as parameters of the Responses API. */
export function toResponsesParams(prompt: readonly Message[], tools: readonly Tool[]): object {
  return { input: prompt, tools: tools.map((tool) => ({ type: "function", ...tool.function, strict: false })) };
}

function getText(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => (isObject(part) ? getText(part.text ?? part.refusal) : "")).join("");
}

/** Whether the row's input is empty or contains `prompt`, the task's user message. */
export function matchesPrompt({ responses_create_params: params }: DatasetRow, prompt: string): boolean {
  const input = isObject(params) ? (params.input ?? []) : [];
  const texts = Array.isArray(input) ? input.map((item) => getText(item?.content)) : [getText(input)];
  return texts.length === 0 || texts.some((text) => text.includes(prompt));
}

/** Returns the model's text after its last tool call, which no route has received yet. */
export function getFinalMessage(response: DatasetRow): { content: string } | undefined {
  const output: unknown[] = Array.isArray(response.output) ? response.output : [];
  const items = output.filter(isObject);
  const trailingItems = items.slice(items.findLastIndex(({ type }) => String(type).includes("_call")) + 1);
  const messages = trailingItems.filter(
    ({ type = "message", role = "assistant" }) => type === "message" && role === "assistant",
  );
  return messages.length === 0 ? undefined : { content: messages.map(({ content }) => getText(content)).join("") };
}

/** Returns the row's reset arguments. */
export function getTask(row: DatasetRow): DatasetRow {
  const { seed, split, index, env_args } = isObject(row.task) ? row.task : row;
  return { seed, split, index, env_args };
}

/** Hashes `value`, ignoring key order and null members, because Pydantic and Arrow add null members. */
export function computeDigest(value: unknown): string {
  const normalizeMember = (_name: string, member: unknown): unknown => {
    if (!isObject(member)) return member;
    const names = Object.keys(member).filter((name) => member[name] !== null);
    return Object.fromEntries(names.sort().map((name) => [name, member[name]]));
  };
  return hash("sha256", JSON.stringify([value], normalizeMember), "base64");
}

function computeKeyDigest({ trainer_key }: DatasetRow): string | null {
  return trainer_key ? computeDigest(trainer_key) : null;
}

/** Returns null if the row specifies no task. */
export function computeTaskDigest(row: DatasetRow): string | null {
  const task = getTask(row);
  return Object.values(task).some((value) => value !== undefined && value !== null) ? computeDigest(task) : null;
}

function computeContentDigest(row: DatasetRow, memberNames: readonly string[]): string {
  return computeDigest(memberNames.map((name) => row[name]));
}

export function identifyRow(row: DatasetRow): RowIdentity {
  const keyDigest = computeKeyDigest(row);
  // A row from an earlier rollout has a `response`, which the trainer replaces.
  const memberNames = Object.keys(row).filter((name) => name !== "response");
  const content = keyDigest === null ? { memberNames, digest: computeContentDigest(row, memberNames) } : null;
  return { keyDigest, taskDigest: computeTaskDigest(row), content };
}

export function hasTrainerKey(row: DatasetRow, { keyDigest }: RowIdentity): boolean {
  return keyDigest !== null && keyDigest === computeKeyDigest(row);
}

/** Whether `row` has the same value for every member of a seeded row that has no `trainer_key`. */
export function matchesKeylessRow(row: DatasetRow, { content }: RowIdentity): boolean {
  return content !== null && content.digest === computeContentDigest(row, content.memberNames);
}
