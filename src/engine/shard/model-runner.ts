import { compileConditions } from "../../core/conditions.ts";
import type { Environment, Episode } from "../../core/environment.ts";
import { EpisodeError, getErrorMessage, RunError } from "../../core/errors.ts";
import type { Message } from "../../core/messages.ts";
import { EXTERNAL_STOP_CONDITIONS } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import type { ModelClient } from "../../models/client.ts";
import { TruncationDetector } from "../../models/prompt-truncation.ts";
import { Conversation } from "../../models/request.ts";
import { addFailedTurns } from "../../rollout/failed-turns.ts";
import { toAssistantMessage } from "../../rollout/reply.ts";
import { Session } from "../../rollout/session.ts";
import { writeMessages } from "../../rollout/stored-rollout.ts";
import type { EpisodeCheckpoint, EpisodeLog } from "../../store/run-directory/episode-log.ts";

export interface EpisodeAssignment extends EpisodeCheckpoint {
  seed: number;
  rollout: number;
  log: EpisodeLog;
}

type ConversationResult = { externalStop?: string; error?: string };

/**
 * Applies `reply`, and returns an error message if the environment cannot evaluate it. The reply is stored either way.
 */
function applyReply(session: Session, reply: unknown): string | undefined {
  try {
    session.send(reply);
    return undefined;
  } catch (error) {
    session.messages.push(toAssistantMessage(reply, 0));
    return error instanceof RunError ? error.message : `the environment threw: ${getErrorMessage(error)}`;
  }
}

/** Writes the scores to `scores`, and returns an error message if the environment cannot compute them. */
function scoreEpisode(episode: Episode, scores: Float64Array): string | undefined {
  try {
    episode.score(scores, 0);
    return undefined;
  } catch (error) {
    if (error instanceof EpisodeError) return error.message;
    // A violation of the Environment contract would recur in every episode.
    if (error instanceof RunError) throw error;
    return `the environment threw: ${getErrorMessage(error)}`;
  }
}

/** Runs any number of concurrent episodes of one environment against a model. */
export class ModelRunner {
  private readonly isClean: (scores: Float64Array) => boolean;

  /** `requestPrefix` is the JSON text that begins every request body. */
  constructor(
    private readonly environment: Environment,
    private readonly model: string,
    private readonly requestPrefix: string,
    private readonly client: ModelClient,
  ) {
    this.isClean = compileConditions(environment.cleanSuccess, environment.metrics);
  }

  /** Resumes after the replies that are already logged. */
  async runEpisode(assignment: EpisodeAssignment): Promise<Rollout> {
    const { seed, rollout, usage } = assignment;
    const episode = this.environment.createEpisode();
    episode.reset(seed);
    const session = new Session(this.environment, episode);
    const { externalStop, error: turnError } = await this.runConversation(session, assignment);
    const scores = new Float64Array(this.environment.metrics.length + 1);
    const error = (turnError ?? scoreEpisode(episode, scores))?.toWellFormed() ?? null;
    if (error !== null) scores.fill(Number.NaN);
    if (error === null && !scores.every(Number.isFinite))
      throw new RunError(`seed ${seed} gave a score that is not a finite number`);
    // A truncated reply may still have completed the task.
    const usesEpisodeStop = externalStop === undefined || (session.done && this.isClean(scores));
    const { messages } = session;
    const mistakes =
      error === null ? addFailedTurns(this.environment.chat, { messages, mistakes: [] }, this.isClean(scores)) : [];
    return {
      seed,
      rollout,
      policy: this.model,
      scores,
      stopCondition: error !== null ? "error" : usesEpisodeStop ? (episode.stopCondition as string) : externalStop,
      steps: episode.steps,
      tools: this.environment.chat.tools,
      hasMistakes: mistakes.length > 0,
      model: { steps: episode.steps, usage, error },
      run: (transcript) => void (transcript && writeMessages(messages, mistakes, transcript)),
      writeTask: (out) => episode.writeTask(out),
    };
  }

  private async runConversation(session: Session, assignment: EpisodeAssignment): Promise<ConversationResult> {
    const { seed, rollout, replies, usage, hasFailed, log } = assignment;
    for (const reply of replies) {
      const error = session.done ? undefined : applyReply(session, reply);
      if (error !== undefined) return { error };
    }
    const conversation = new Conversation(this.requestPrefix);
    const detector = new TruncationDetector();
    for (let turnIndex = replies.length; !session.done; turnIndex++) {
      const request = conversation.buildRequestBody(session.messages);
      const response = await this.client.requestCompletion(request, {
        usage,
        isFirstRequest: turnIndex === 0,
        hasFailed,
      });
      if (response.kind === "error") return { error: response.error };
      // A reply to a prompt that the server truncated is not applied, since the model did not see the complete episode.
      if (response.kind === "overflow" || detector.checkRequest(session.messages, request.length, response.promptCount))
        return { externalStop: EXTERNAL_STOP_CONDITIONS.context };
      const replyIndex = session.messages.length;
      const error = applyReply(session, response.message);
      if (error !== undefined) return { error };
      if (response.isTruncated && !this.environment.continuesAfterTruncation)
        return { externalStop: EXTERNAL_STOP_CONDITIONS.tokens };
      if (!session.done)
        log.addTurn({ seed, rollout, turn: turnIndex, reply: session.messages[replyIndex] as Message, usage });
    }
    return {};
  }
}
