import type { ChatCodec, Environment, Episode } from "../core/environment.ts";
import type { EpisodeRecord } from "../core/record.ts";
import { applyTurn, Session } from "./session.ts";

type ReplayInput = Pick<EpisodeRecord, "task" | "messages">;

/** Replays a record's assistant messages on its stored task. The record's seed and scores are not used. */
export function replayRecord(environment: Environment, { task, messages }: ReplayInput): Session {
  const episode = environment.createEpisode();
  episode.restore(task);
  const session = new Session(environment, episode);
  for (const message of messages) if (message.role === "assistant" && !session.done) session.send(message);
  return session;
}

/** Like `replayRecord`, on a reused episode and without writing any replies. */
export function rescoreRecord(
  chat: ChatCodec,
  episode: Episode,
  { task, messages }: ReplayInput,
  afterStep?: () => void,
): void {
  episode.restore(task);
  for (const message of messages) {
    if (message.role !== "assistant" || episode.stopCondition !== null) continue;
    applyTurn(chat, episode, message, afterStep);
    if (!message.tool_calls?.length) afterStep?.();
  }
}
