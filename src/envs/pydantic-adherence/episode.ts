import type { Episode } from "../../core/environment.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import type { AdherenceAction, AdherenceView } from "./chat.ts";
import { type AdherenceDiagnosis, type AttemptFailure, diagnoseAttempts } from "./diagnosis.ts";
import { type ModelCache, wrapUnsupportedError } from "./models.ts";
import { parseReply, REPLY_PROBLEMS } from "./reply.ts";
import { parseTask, type Solution, type Task, type TaskSource } from "./task.ts";

export const METRICS = ["pydantic_adherence_reward_func", "turn_penalty_reward_func", "num_turns"] as const;

const TURN_PENALTY = -0.05;
/** Fits about 100 Pydantic errors. A long reply can produce megabytes of error text. */
export const MAX_ERROR_LENGTH = 20_000;
const TOOL_CALL_FAILURE: AttemptFailure = { error: REPLY_PROBLEMS.tool_call, problem: "tool_call" };

/** Truncates `error` and replaces lone surrogates, which occur because an error quotes the reply's decoded escapes. */
function sanitizeErrorMessage(error: string): string {
  const excessLength = error.length - MAX_ERROR_LENGTH;
  return (
    excessLength > 0 ? `${error.slice(0, MAX_ERROR_LENGTH)}\n... and ${excessLength} more characters` : error
  ).toWellFormed();
}

/** A pydantic-adherence episode: each message is one attempt, until an attempt passes or `max_turns` is reached. */
export class AdherenceEpisode implements Episode<AdherenceView, AdherenceAction> {
  readonly view: AdherenceView = { prompt: "", error: "" };
  stopCondition: "valid" | "max_turns" | null = null;
  steps = 0;
  /** Null for a restored task. */
  private seed: number | null = null;
  private task!: Task;
  private attempts: (AttemptFailure | null)[] = [];
  /** The failure of the current turn. */
  private failure: AttemptFailure | null = null;

  constructor(
    private readonly taskSource: TaskSource,
    private readonly modelCache: ModelCache,
  ) {}

  /** Computed on demand, because a solution retains all of the generator's state and a server stores many episodes. */
  get solution(): Solution | null {
    return this.seed === null ? null : this.taskSource.getTask(this.seed).solution;
  }

  reset(seed: number): void {
    this.startTask(this.taskSource.getTask(seed).task, seed);
  }

  restore(task: unknown): void {
    this.startTask(parseTask(task), null);
  }

  step(answer: AdherenceAction): void {
    this.failure = answer === null ? TOOL_CALL_FAILURE : this.validateReply(answer);
    this.view.error = this.failure?.error ?? "";
    if (answer !== null) this.steps++;
  }

  endTurn(): void {
    this.attempts.push(this.failure);
    if (this.failure === null) this.stopCondition = "valid";
    else if (this.attempts.length >= this.task.max_turns) this.stopCondition = "max_turns";
  }

  score(scores: Float64Array, offset: number): void {
    const turnCount = this.attempts.length;
    const adherence = this.stopCondition === "valid" ? 1 : 0;
    // Without this, an unsolved episode that stops early would score higher than one that uses every turn.
    const penalizedTurnCount =
      adherence === 0 && this.task.unsolved_penalty === "max_turns" ? this.task.max_turns : turnCount;
    const penalty = penalizedTurnCount > 1 ? TURN_PENALTY * (penalizedTurnCount - 1) : 0;
    scores[offset] = adherence + penalty;
    scores[offset + 1] = adherence;
    scores[offset + 2] = penalty;
    scores[offset + 3] = turnCount;
  }

  writeTask(writer: TextWriter): void {
    writer.json(this.task);
  }

  diagnose(): AdherenceDiagnosis {
    return diagnoseAttempts(this.task, this.attempts);
  }

  private startTask(task: Task, seed: number | null): void {
    this.modelCache.registerTask(task);
    this.task = task;
    this.seed = seed;
    this.stopCondition = null;
    this.steps = 0;
    this.attempts = [];
    this.view.prompt = task.prompt;
    this.view.error = "";
  }

  private validateReply(reply: string): AttemptFailure | null {
    const parsedReply = parseReply(reply);
    if ("problem" in parsedReply) return { error: REPLY_PROBLEMS[parsedReply.problem], problem: parsedReply.problem };
    try {
      const verdict = this.modelCache.getModel(this.task).check(parsedReply.json);
      return verdict.ok ? null : { error: sanitizeErrorMessage(verdict.error) };
    } catch (error) {
      throw wrapUnsupportedError(this.task, error);
    }
  }
}
