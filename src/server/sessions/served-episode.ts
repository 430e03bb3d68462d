import { compileConditions } from "../../core/conditions.ts";
import type { Environment, Episode } from "../../core/environment.ts";
import { getErrorMessage } from "../../core/errors.ts";
import type { AssistantMessage, Message } from "../../core/messages.ts";
import { type EpisodeRecord, type EpisodeResult, EXTERNAL_STOP_CONDITIONS } from "../../core/record.ts";
import { TRAINER_POLICY } from "../../core/run-spec.ts";
import { collectText } from "../../encoding/collect-text.ts";
import { TextWriter } from "../../encoding/text-writer.ts";
import { addFailedTurns } from "../../rollout/failed-turns.ts";
import { toAssistantMessage } from "../../rollout/reply.ts";
import { Session } from "../../rollout/session.ts";
import { createRecord } from "../../store/formats/create-record.ts";
import type { MaybePromise } from "../maybe-promise.ts";
import { RequestError } from "../request-error.ts";
import { MAX_EPISODE_BYTES } from "../settings.ts";
import type { ResetRequest } from "./environment-cache.ts";
import { addMessageBytes } from "./message-size.ts";

/** Appends the JSON of a record without `rollout` to the run's log, and resolves once it is written. */
export type Recorder = (record: string) => Promise<void>;

const textWriter = new TextWriter();

const SIZE_LIMIT_ERROR = JSON.stringify({
  ok: false,
  error: `the episode is over: its messages may have at most ${MAX_EPISODE_BYTES / 2 ** 20} MiB`,
});

const cleanSuccessPredicates = new WeakMap<Environment, (scores: Float64Array) => boolean>();

function getCleanSuccessPredicate(environment: Environment): (scores: Float64Array) => boolean {
  return cleanSuccessPredicates.getOrInsertComputed(environment, () =>
    compileConditions(environment.cleanSuccess, environment.metrics),
  );
}

function createSizeLimitFeedback({ tool_calls }: AssistantMessage): Message[] {
  const content = SIZE_LIMIT_ERROR;
  return tool_calls?.map(({ id }) => ({ role: "tool", tool_call_id: id, content })) ?? [{ role: "user", content }];
}

/** One served episode: a `Session`, and the reward reported to the trainer so far. */
export class ServedEpisode {
  /** Null until the episode ends. */
  result: EpisodeResult | null = null;
  /** Whether the final reward has been reported to the trainer. */
  isFinalRewardReported = false;
  private readonly session: Session;
  /** The sum of the reward deltas reported so far. Null until the first one is reported. */
  private reportedReward: number | null = null;
  private byteCount: number;
  private failureMessage: string | null = null;
  private recordPromise: Promise<void> | undefined;

  constructor(
    readonly resetRequest: ResetRequest,
    readonly episode: Episode,
    private readonly recorder: Recorder | null,
  ) {
    episode.reset(resetRequest.seed);
    this.session = new Session(resetRequest.environment, episode);
    this.byteCount = addMessageBytes(0, this.session.messages);
  }

  /** Valid only before the first `applyReply` call. */
  get prompt(): Message[] {
    return [...this.session.messages];
  }

  /**
   * Applies an assistant message and returns the environment's feedback, or null if the episode had already ended. At
   * the size limit the episode ends with its current score, because an error would let a model discard a low-scoring
   * episode.
   */
  applyReply(reply: unknown): Message[] | null {
    const { session } = this;
    this.throwIfFailed();
    if (this.result !== null) return null;
    const message = toAssistantMessage(reply, Session.getCallCount(session));
    this.byteCount = addMessageBytes(this.byteCount, [message]);
    if (this.byteCount > MAX_EPISODE_BYTES) {
      this.finish(EXTERNAL_STOP_CONDITIONS.context);
      return createSizeLimitFeedback(message);
    }
    const feedback = this.runOrMarkFailed(() => Session.applyMessage(session, message));
    this.byteCount = addMessageBytes(this.byteCount, feedback);
    const isOverLimit = this.byteCount > MAX_EPISODE_BYTES;
    // The message has been applied, so it stays in the record for replay. Only its feedback is replaced.
    if (isOverLimit) for (const feedbackMessage of feedback) feedbackMessage.content = SIZE_LIMIT_ERROR;
    // Only a record needs the conversation. The trainer has its own copy.
    if (this.recorder === null) session.messages.length = 0;
    if (isOverLimit || this.runOrMarkFailed(() => session.done)) this.finish(EXTERNAL_STOP_CONDITIONS.context);
    return feedback;
  }

  /** Ends the episode with its current score. `stopCondition` applies if the environment has set none. */
  finish(stopCondition: string = EXTERNAL_STOP_CONDITIONS.trainer): EpisodeResult {
    this.throwIfFailed();
    if (this.result !== null) return this.result;
    const currentResult = this.getCurrentResult();
    const result = { ...currentResult, stop_condition: currentResult.stop_condition ?? stopCondition };
    this.recordPromise = this.runOrMarkFailed(() => this.recorder?.(JSON.stringify(this.buildRecord(result))))?.catch(
      (error) => {
        this.failureMessage = getErrorMessage(error);
      },
    );
    this.result = result;
    return result;
  }

  /**
   * Delays a `response` that reveals the final score until the record is written, so that a crash cannot lose an
   * episode that was trained on.
   */
  deferUntilRecorded<T>(response: T): MaybePromise<T> {
    if (this.recordPromise === undefined) return response;
    return this.recordPromise.then(() => {
      this.throwIfFailed();
      return response;
    });
  }

  /**
   * Returns the unreported part of the reward, or null if none can be reported now. The deltas sum to the final reward.
   */
  takeRewardDelta(): number | null {
    if (this.isFinalRewardReported || (this.result === null && !this.resetRequest.isStepwise)) return null;
    const { reward } = this.result ?? this.getCurrentResult();
    const rewardDelta = reward - (this.reportedReward ?? 0);
    this.reportedReward = reward;
    this.isFinalRewardReported = this.result !== null;
    return rewardDelta;
  }

  /**
   * Finishes and records the episode if a step reported a reward, because that trainer already has the current score.
   */
  close(): void {
    if (this.reportedReward === null) return;
    try {
      this.finish();
    } catch {
      // The episode has no score to record, and there is no client to notify.
    }
  }

  get hasPendingReward(): boolean {
    return !this.isFinalRewardReported && this.failureMessage === null;
  }

  private getCurrentResult(): EpisodeResult {
    return this.runOrMarkFailed(() => {
      const currentResult = this.session.result();
      if (!Number.isFinite(currentResult.reward)) throw new RequestError("failure", "the score is not a finite number");
      return currentResult;
    });
  }

  /** Runs `operation`. If it throws, the episode is marked as failed and has no score. */
  private runOrMarkFailed<T>(operation: () => T): T {
    try {
      return operation();
    } catch (error) {
      this.failureMessage = getErrorMessage(error);
      throw error;
    }
  }

  private throwIfFailed(): void {
    if (this.failureMessage !== null)
      throw new RequestError("failure", `this episode has no score: ${this.failureMessage}`);
  }

  private buildRecord({ reward, metrics, stop_condition }: EpisodeResult): Omit<EpisodeRecord, "rollout"> {
    const { environment, seed } = this.resetRequest;
    const { messages } = this.session;
    const scores = Float64Array.of(reward, ...environment.metrics.map((name) => metrics[name]));
    const isCleanSuccess = getCleanSuccessPredicate(environment)(scores);
    const mistakes = addFailedTurns(environment.chat, { messages, mistakes: [] }, isCleanSuccess);
    // The primary process numbers the episodes, so `rollout` is a placeholder here.
    const { rollout: _rollout, ...record } = createRecord(
      { spec: { env: environment.id, env_version: environment.version }, metadata: environment },
      {
        seed,
        rollout: 0,
        policy: TRAINER_POLICY,
        scores,
        stopCondition: stop_condition as string,
        model: { steps: this.episode.steps },
      },
      { messages, mistakes },
      JSON.parse(collectText(textWriter, () => this.episode.writeTask(textWriter))),
    );
    return record;
  }
}
