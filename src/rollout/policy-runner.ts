import { compileConditions } from "../core/conditions.ts";
import type { Environment, Episode, Policy } from "../core/environment.ts";
import { EpisodeError } from "../core/errors.ts";
import type { Tool } from "../core/messages.ts";
import { getPolicyFactory } from "../core/policy.ts";
import { computeStreamId, hashRollout } from "../core/random.ts";
import type { Rollout } from "../core/rollout.ts";
import { createCallMessage, createReplyMessage, type Transcript } from "../core/transcript.ts";
import { collectText } from "../encoding/collect-text.ts";
import { TextWriter } from "../encoding/text-writer.ts";
import { FAILED_TURN_KIND } from "./failed-turns.ts";

/** Runs one policy on one reused episode. */
export abstract class BasePolicyRunner implements Rollout {
  seed = 0;
  rollout = 0;
  stopCondition = "";
  steps = 0;
  hasMistakes = false;
  error: string | null = null;
  readonly scores: Float64Array;
  readonly episode: Episode;
  protected readonly isClean: (scores: Float64Array) => boolean;
  private readonly streamId: number;

  constructor(
    readonly environment: Environment,
    readonly policy: string,
  ) {
    this.episode = environment.createEpisode();
    this.scores = new Float64Array(environment.metrics.length + 1);
    this.isClean = compileConditions(environment.cleanSuccess, environment.metrics);
    this.streamId = computeStreamId(environment.id, policy);
  }

  get tools(): readonly Tool[] {
    return this.environment.chat.tools;
  }

  /** Selects the episode that `run` executes. */
  select(seed: number, rollout: number = 0): this {
    this.seed = seed;
    this.rollout = rollout;
    return this;
  }

  /** An `EpisodeError` becomes `error`. The transcript is then incomplete, and its row must be discarded. */
  run(transcript: Transcript | null = null): void {
    this.error = null;
    transcript?.begin();
    try {
      this.runEpisode(transcript);
    } catch (error) {
      if (!(error instanceof EpisodeError)) throw error;
      this.error = error.message;
      this.stopCondition = "error";
      this.scores.fill(Number.NaN);
      transcript?.end();
    }
  }

  protected abstract runEpisode(transcript: Transcript | null): void;

  writeTask(out: TextWriter): void {
    if (this.error === null) this.episode.writeTask(out);
    else out.json(null);
  }

  begin(actor: Pick<Policy, "reset">): void {
    this.episode.reset(this.seed);
    actor.reset?.(hashRollout(this.streamId, this.seed, this.rollout));
    this.hasMistakes = false;
  }

  protected finish(): void {
    const { episode } = this;
    episode.score(this.scores, 0);
    this.stopCondition = episode.stopCondition as string;
    this.steps = episode.steps;
  }
}

/** Runs a policy that the environment defines. It steps the episode directly, and builds text only for a transcript. */
export class PolicyRunner extends BasePolicyRunner {
  readonly actor: Policy;
  private textBuffer: TextWriter | undefined;

  /** If `validatesCalls` is set, call arguments from the codec are not assumed to be valid JSON objects. */
  constructor(
    environment: Environment,
    policy: string,
    policyArgs: Readonly<Record<string, unknown>> = {},
    private readonly validatesCalls: boolean = false,
  ) {
    super(environment, policy);
    const factory = getPolicyFactory(environment, policy);
    this.actor = factory.create(factory.parseArgs?.(policyArgs) ?? policyArgs, this.episode);
  }

  protected runEpisode(transcript: Transcript | null): void {
    const { episode, actor } = this;
    this.begin(actor);
    if (transcript !== null) this.writePrompt(transcript);
    while (episode.stopCondition === null) {
      const action = actor.act(episode.view);
      episode.step(action);
      episode.endTurn();
      const mistake = actor.mistake || (this.validatesCalls ? this.findFailedTurn(action) : null);
      if (mistake !== null) this.hasMistakes = true;
      if (transcript !== null) this.writeTurn(action, mistake, transcript);
    }
    transcript?.end();
    this.finish();
  }

  /** A built-in policy labels its own mistakes, but the policy of a user's environment need not. */
  private findFailedTurn(action: unknown): string | null {
    const { chat } = this.environment;
    if (!chat.isFailedTurn) return null;
    const isDone = this.episode.stopCondition !== null;
    if (isDone) this.finish();
    this.textBuffer ??= new TextWriter();
    const out = this.textBuffer;
    const hasFeedback = !isDone || chat.toolName(action) !== null;
    const feedback = hasFeedback ? [collectText(out, () => chat.writeFeedback(this.episode.view, out))] : [];
    return chat.isFailedTurn(feedback, isDone && this.isClean(this.scores)) ? FAILED_TURN_KIND : null;
  }

  private writePrompt(transcript: Transcript): void {
    const { chat } = this.environment;
    if (chat.writeSystem) {
      chat.writeSystem(this.episode.view, transcript.openMessage("system"));
      transcript.close();
    }
    chat.writeUser(this.episode.view, transcript.openMessage("user"));
    transcript.close();
  }

  private writeTurn(action: unknown, mistake: string | null, transcript: Transcript): void {
    const { chat } = this.environment;
    const { episode } = this;
    const toolName = chat.toolName(action);
    if (mistake !== null || this.validatesCalls) {
      this.addTurn(action, toolName, mistake, transcript);
    } else {
      chat.writeAction(action, toolName === null ? transcript.openMessage("assistant") : transcript.openCall(toolName));
      transcript.close();
      if (toolName !== null) {
        chat.writeFeedback(episode.view, transcript.openReply());
        transcript.close();
      }
    }
    if (toolName !== null || episode.stopCondition !== null) return;
    chat.writeFeedback(episode.view, transcript.openMessage("user"));
    transcript.close();
  }

  /**
   * Adds the turn as message objects, so that the format receives the mistake label and can handle malformed arguments.
   */
  private addTurn(action: unknown, toolName: string | null, mistake: string | null, transcript: Transcript): void {
    const { chat } = this.environment;
    this.textBuffer ??= new TextWriter();
    chat.writeAction(action, this.textBuffer);
    const text = this.textBuffer.takeText();
    if (toolName === null) {
      transcript.add({ role: "assistant", content: text }, mistake);
      return;
    }
    transcript.add(createCallMessage(transcript.callCount + 1, toolName, text), mistake);
    chat.writeFeedback(this.episode.view, this.textBuffer);
    transcript.add(createReplyMessage(transcript.callCount, this.textBuffer.takeText()));
  }
}
