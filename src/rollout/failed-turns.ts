import type { ChatCodec } from "../core/environment.ts";
import type { EpisodeRecord, Mistake } from "../core/record.ts";

export const FAILED_TURN_KIND = "failed_turn";

/** Returns `mistakes` plus every other assistant message that the environment rejected, so that none is trained on. */
export function addFailedTurns(
  chat: Pick<ChatCodec, "isFailedTurn">,
  { messages, mistakes }: Pick<EpisodeRecord, "messages" | "mistakes">,
  isCleanSuccess: boolean,
): Mistake[] {
  if (!chat.isFailedTurn) return mistakes;
  const labelledIndexes = new Set(mistakes.map(({ message }) => message));
  const failedTurns: Mistake[] = [];
  for (const [index, { role }] of messages.entries()) {
    if (role !== "assistant" || labelledIndexes.has(index)) continue;
    let endIndex = index + 1;
    while (endIndex < messages.length && messages[endIndex].role !== "assistant") endIndex++;
    const feedback = messages.slice(index + 1, endIndex).map(({ content }) => content);
    if (chat.isFailedTurn(feedback, isCleanSuccess)) failedTurns.push({ message: index, kind: FAILED_TURN_KIND });
  }
  return [...mistakes, ...failedTurns].sort((a, b) => a.message - b.message);
}
