import type { ChatCodec, Environment, Episode } from "../core/environment.ts";
import { EpisodeError, UsageError } from "../core/errors.ts";
import type { AssistantMessage, Message, Tool, ToolCall } from "../core/messages.ts";
import { type EpisodeResult, toNamedMetrics } from "../core/record.ts";
import { collectText } from "../encoding/collect-text.ts";
import { TextWriter } from "../encoding/text-writer.ts";
import { toAssistantMessage } from "./reply.ts";

// Sessions are synchronous, so all of them can share one writer.
const out = new TextWriter();

/** Steps `episode` with each tool call of `message`, or with its text, and ends the turn. */
export function applyTurn(
  chat: ChatCodec,
  episode: Episode,
  message: AssistantMessage,
  afterCall?: (call: ToolCall) => void,
): void {
  if (!message.tool_calls?.length) episode.step(chat.parseText(message.content));
  for (const call of message.tool_calls ?? []) {
    episode.step(chat.parseCall(call.function.name, call.function.arguments));
    afterCall?.(call);
  }
  episode.endTurn();
}

/** One episode that is driven by chat messages. Models, trainers and replays all use it. */
export class Session {
  /** The conversation so far, in OpenAI's chat shape. */
  readonly messages: Message[] = [];
  readonly tools: readonly Tool[];
  readonly #environment: Environment;
  readonly #episode: Episode;
  #callCount = 0;
  /** Set once a turn has thrown. The episode is then in an unknown state, and has no score. */
  #failure: { error: unknown } | null = null;

  /** `episode` must have just been reset or restored. */
  constructor(environment: Environment, episode: Episode) {
    const { chat } = environment;
    this.#environment = environment;
    this.#episode = episode;
    this.tools = chat.tools;
    if (chat.writeSystem)
      this.messages.push({ role: "system", content: collectText(out, () => chat.writeSystem?.(episode.view, out)) });
    this.messages.push({ role: "user", content: collectText(out, () => chat.writeUser(episode.view, out)) });
  }

  // The library exports only this class's instance type, so its static methods are internal.
  /** Returns the number of tool calls so far. */
  static getCallCount(session: Session): number {
    return session.#callCount;
  }

  /** Like `send`, for a message that `toAssistantMessage` has already normalised. */
  static applyMessage(session: Session, message: AssistantMessage): Message[] {
    return session.#applyMessage(message);
  }

  get done(): boolean {
    return this.#episode.stopCondition !== null;
  }

  /** Applies one assistant message, however malformed, and returns the environment's new messages. */
  send(reply: unknown): Message[] {
    return this.#applyMessage(toAssistantMessage(reply, this.#callCount));
  }

  #applyMessage(message: AssistantMessage): Message[] {
    if (this.#failure) throw this.#failure.error;
    if (this.done) throw new UsageError("this episode has ended; check session.done before sending");
    const feedbackMessages: Message[] = [];
    this.#callCount += message.tool_calls?.length ?? 0;
    try {
      applyTurn(this.#environment.chat, this.#episode, message, ({ id }) => {
        feedbackMessages.push({ role: "tool", tool_call_id: id, content: this.#renderFeedback() });
      });
      if (!message.tool_calls && !this.done) feedbackMessages.push({ role: "user", content: this.#renderFeedback() });
    } catch (error) {
      // An EpisodeError leaves the state unchanged. Any other exception may have left the episode partially updated.
      if (!(error instanceof EpisodeError)) this.#failure = { error };
      throw error;
    }

    this.messages.push(message);
    for (const feedback of feedbackMessages) this.messages.push(feedback);
    return feedbackMessages;
  }

  /** Returns the current score. It is final once the session is done. */
  result(): EpisodeResult {
    if (this.#failure) throw this.#failure.error;
    const { metrics } = this.#environment;
    const scores = new Float64Array(metrics.length + 1);
    this.#episode.score(scores, 0);
    return { reward: scores[0], metrics: toNamedMetrics(metrics, scores), stop_condition: this.#episode.stopCondition };
  }

  #renderFeedback(): string {
    return collectText(out, () => this.#environment.chat.writeFeedback(this.#episode.view, out));
  }
}
