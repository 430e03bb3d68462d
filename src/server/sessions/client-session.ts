import type { Message, Tool } from "../../core/messages.ts";
import type { EpisodeResult } from "../../core/record.ts";
import type { MaybePromise } from "../maybe-promise.ts";
import type { RowIdentity } from "../protocols/nemo-gym/rows.ts";
import { RequestError } from "../request-error.ts";
import type { EnvironmentCache } from "./environment-cache.ts";
import { type Recorder, ServedEpisode } from "./served-episode.ts";

/** The state that the sessions of one worker process share. */
export interface WorkerContext {
  environmentCache: EnvironmentCache;
  recorder: Recorder | null;
  isDraining: boolean;
}

export interface ResetResult {
  messages: Message[];
  tools: readonly Tool[];
}

export interface StepResult {
  /** The environment's new messages. Null if the episode had already ended. */
  feedback: Message[] | null;
  reward: number | null;
  result: EpisodeResult | null;
}

/** Associates a NeMo Gym session with its row. It is retained after the session is freed, because the cookie is too. */
export interface RowBinding {
  identity: RowIdentity;
  /** The task's user message. Empty once the session is freed. */
  prompt: string;
  /** Whether the trainer has ended the session with a credential, after which no model uses its cookie. */
  isReleased?: boolean;
  /** Cached for a repeated /verify request. */
  result?: EpisodeResult | null;
}

export const DRAINING_MESSAGE = "the server is shutting down, and does not accept new episodes";

/**
 * A client's session, which has one episode at a time. Its methods take and return plain data, so that another process
 * can call them.
 */
export class ClientSession {
  lastUsedTime = performance.now();
  binding: RowBinding | undefined;
  private hasSocket = false;
  private servedEpisode: ServedEpisode | null = null;

  constructor(
    readonly id: string,
    private readonly context: WorkerContext,
  ) {}

  /** Whether the episode's final reward has not been reported yet. */
  get hasPendingReward(): boolean {
    return this.servedEpisode?.hasPendingReward ?? false;
  }

  /** Starts a new episode. If the request is rejected, the current episode is unchanged. */
  async reset(request: Record<string, unknown>, identity?: RowIdentity): Promise<ResetResult> {
    if (this.context.isDraining) throw new RequestError("capacity", DRAINING_MESSAGE);
    const resetRequest = await this.context.environmentCache.resolveReset(request);
    const previousEpisode = this.servedEpisode;
    // The environment may still reject the seed, so only a finished `Episode` object is reused.
    const canReuseEpisode =
      previousEpisode?.result && previousEpisode.resetRequest.environment === resetRequest.environment;
    const servedEpisode = new ServedEpisode(
      resetRequest,
      canReuseEpisode ? previousEpisode.episode : resetRequest.environment.createEpisode(),
      this.context.recorder,
    );
    this.close();
    this.servedEpisode = servedEpisode;
    const messages = servedEpisode.prompt;
    this.binding = identity && { identity, prompt: messages[messages.length - 1].content };
    return { messages, tools: this.getTools() };
  }

  /** Applies an assistant message. If `includeReward` is false, the reward is deferred to `end`. */
  step(reply: unknown, includeReward: boolean): MaybePromise<StepResult> {
    const servedEpisode = this.requireEpisode();
    const feedback = servedEpisode.applyReply(reply);
    return servedEpisode.deferUntilRecorded({
      feedback,
      reward: includeReward ? servedEpisode.takeRewardDelta() : null,
      result: servedEpisode.result,
    });
  }

  /** Ends the episode, applying `lastReply` first if given, and returns the unreported reward. */
  end(lastReply?: unknown): MaybePromise<StepResult> {
    const servedEpisode = this.requireEpisode();
    if (servedEpisode.isFinalRewardReported) throw new RequestError("order", "this episode has already been scored");
    if (lastReply !== undefined) servedEpisode.applyReply(lastReply);
    const result = servedEpisode.finish();
    return servedEpisode.deferUntilRecorded({ feedback: [], reward: servedEpisode.takeRewardDelta(), result });
  }

  /** Returns the OpenEnv state. It includes the score only after the episode has ended. */
  getState(): MaybePromise<Record<string, unknown>> {
    const { servedEpisode } = this;
    if (servedEpisode === null) return { episode_id: this.id, step_count: 0 };
    const { episode, resetRequest, result } = servedEpisode;
    const episodeStatus = { seed: resetRequest.seed, done: result !== null, ...result };
    return servedEpisode.deferUntilRecorded({ episode_id: this.id, step_count: episode.steps, ...episodeStatus });
  }

  /** Returns the current episode's tools, which depend on the reset's arguments. */
  getTools(): readonly Tool[] {
    return (this.servedEpisode?.resetRequest.environment ?? this.context.environmentCache.baseEnvironment).chat.tools;
  }

  isRunning(): boolean {
    return this.servedEpisode?.result === null;
  }

  /** Attaches or detaches a WebSocket. A session can have only one at a time. */
  attach(isAttached: boolean): void {
    if (isAttached && this.hasSocket) throw new RequestError("order", "this session already has a WebSocket");
    this.hasSocket = isAttached;
  }

  close(): void {
    const { servedEpisode } = this;
    this.servedEpisode = null;
    servedEpisode?.close();
  }

  private requireEpisode(): ServedEpisode {
    if (this.servedEpisode === null) throw new RequestError("order", "this session has no episode; send a reset first");
    return this.servedEpisode;
  }
}
