import type { TextWriter } from "../encoding/text-writer.ts";
import type { Dataset } from "./dataset.ts";
import type { Message, Tool } from "./messages.ts";
import type { Renderer, RendererOptions } from "./renderer.ts";
import type { Split } from "./seeds.ts";

/** Built from validated arguments, once per worker. */
export interface Environment<View = unknown, Action = unknown> {
  readonly id: string;
  /** Incremented whenever a seed, a message or a reward changes. */
  readonly version: number;
  /** Every argument, with defaults filled in. */
  readonly args: Readonly<Record<string, unknown>>;
  /** The default number of examples in each split. */
  readonly examples: Readonly<Record<Split, number>>;
  /**
   * The maximum number of examples in a shard. Slow tasks need small shards to use every core and to limit the work
   * that an interruption loses.
   */
  readonly shardExamples?: number;
  /** The source of the tasks, if the environment has more than one. */
  readonly dataset?: Dataset;
  /** The arguments that select the source of the tasks. A client of the server may not set them. */
  readonly sourceArgs?: readonly string[];
  /** The argument that `--tiers` sets to a tier number, or to null for "full". Without it, `--tiers` is rejected. */
  readonly tierArg?: string;
  /** The arguments that only set `examples`. Like `-n`, they are not part of a run's identity. */
  readonly exampleCountArgs?: readonly string[];
  readonly metrics: readonly string[];
  /** Conditions on the scores, such as "reward>=1", that qualify an episode for training. */
  readonly cleanSuccess: readonly string[];
  /**
   * Whether the episode continues after a reply that was truncated at the token limit. By default such a reply ends it.
   */
  readonly continuesAfterTruncation?: boolean;
  readonly chat: ChatCodec<View, Action>;
  readonly policies: Readonly<Record<string, PolicyFactory<View, Action>>>;
  readonly defaultPolicy: string;
  createEpisode(): Episode<View, Action>;
  /** Imports the code that draws episodes. Only `analyze`, `view` and `--pdf-dir` call it. */
  loadRenderer?(options: RendererOptions): Promise<Renderer>;
}

/** The state machine that enforces the rules and limits. It is synchronous, and is reused across seeds. */
export interface Episode<View = unknown, Action = unknown> {
  /** The observable state: only the information in the messages so far. The same object is reused. */
  readonly view: View;
  /** Null until the episode ends. */
  readonly stopCondition: string | null;
  /** The number of actions applied since the episode started. */
  readonly steps: number;
  reset(seed: number): void;
  /** Starts an episode from a task that `writeTask` serialized, without running the generator. */
  restore(task: unknown): void;
  /** An invalid action must produce feedback, never an exception. */
  step(action: Action): void;
  endTurn(): void;
  /** Writes the reward at `offset`, then the metrics in their declared order. */
  score(out: Float64Array, offset: number): void;
  /** Writes the complete task as JSON, including the hidden answers. */
  writeTask(out: TextWriter): void;
  /** Explains the score, for `rollmill analyze`. */
  diagnose?(): Diagnosis;
}

export interface Diagnosis {
  /** The family that the task belongs to. */
  template: string;
  /** The parts of the task. `cause` is null for a part that succeeded. A part may have more members. */
  fields: { name: string; cause: string | null }[];
}

/** Converts between views, actions and chat text. It contains no episode logic. */
export interface ChatCodec<View = unknown, Action = unknown> {
  readonly tools: readonly Tool[];
  /** Returns the tools of a stored task, if they depend on the arguments. Equal lists should be the same object. */
  toolsOfTask?(task: unknown): readonly Tool[];
  writeSystem?(view: View, out: TextWriter): void;
  writeUser(view: View, out: TextWriter): void;
  /** The tool that an action calls, or null when the action is a plain message. */
  toolName(action: Action): string | null;
  /** Writes a call's arguments, or a plain message's text. */
  writeAction(action: Action, out: TextWriter): void;
  /** Writes the feedback for the latest action. */
  writeFeedback(view: View, out: TextWriter): void;
  parseCall(name: string, argumentsText: string): Action;
  parseText(content: string): Action;
  /** Whether `feedback` shows that an assistant message was rejected. Training formats treat it as a mistake. */
  isFailedTurn?(feedback: readonly string[], isCleanSuccess: boolean): boolean;
  /** Used by `rollmill check` to verify that a policy depends only on the messages. */
  createViewReader?(system: string, user: string): ViewReader<View>;
}

/** Rebuilds a view from chat text alone. */
export interface ViewReader<View> {
  readonly view: View;
  read(feedback: string): void;
}

export interface Policy<View = unknown, Action = unknown> {
  /** The kind of deliberate mistake that the latest action was, or null. */
  readonly mistake?: string | null;
  /** Called before each episode, with a seed for the policy's own random choices. */
  reset?(seed: number): void;
  act(view: View): Action;
}

/** A user's policy. It receives the same messages as a model, and returns an assistant message. */
export type ChatPolicy = Policy<{ messages: readonly Message[]; tools: readonly Tool[] }, unknown>;

export interface PolicyFactory<View = unknown, Action = unknown> {
  /** The reason why the policy cannot run with these environment arguments, if there is one. */
  readonly unavailable?: string;
  /** Validates the arguments and fills in defaults. */
  parseArgs?(args: unknown): Record<string, unknown>;
  /** Only an oracle may read `episode`. */
  create(args: Readonly<Record<string, unknown>>, episode: Episode<View, Action>): Policy<View, Action>;
}
