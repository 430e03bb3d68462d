// The input types of `defineEnvironment`.
import type { JsonSchema, SchemaValue } from "./json-schema.ts";
import type { RandomSource } from "./random-source.ts";

/** The episode state that is passed to the tool handlers, `score` and `metrics`. */
export interface EpisodeContext<Task, State> {
  /** A copy of the task that is private to this episode. */
  readonly task: Task;
  /** The return value of `createState`. Handlers may mutate it. */
  state: State;
  /** The text of the assistant message without a tool call that ended the episode. Null if there was none. */
  readonly answer: string | null;
  /** Tool calls so far, including invalid ones and the current one. */
  readonly toolCallCount: number;
  /** Null until the episode ends. */
  readonly stopCondition: string | null;
  /** Ends the episode after the current call. The default `stopCondition` is "done". */
  finish(stopCondition?: string): void;
}

export interface ToolDefinition<Schema, Task, State> {
  description: string;
  /** A JSON Schema of an object. A call that violates it gets an error reply, and never reaches `handler`. */
  parameters: Schema;
  /** Returns the reply: a string, or any other JSON value, which is sent as JSON text. It must be synchronous. */
  handler(input: SchemaValue<Schema>, episode: EpisodeContext<Task, State>): unknown;
}

export interface ScriptedCall {
  tool: string;
  arguments?: Record<string, unknown>;
}

export interface PolicyContext<Task> {
  /** A copy of the task, including the data that the prompt omits. */
  task: Task;
  prompt: string;
  random: RandomSource;
}

/**
 * A generator function that yields tool calls, receives each reply, and returns the final message if it needs one. A
 * policy that calls no tool may be a plain function.
 */
export type ScriptedPolicy<Task> = (
  context: PolicyContext<Task>,
  // biome-ignore lint/suspicious/noConfusingVoidType: a generator without a return statement has this type
) => Generator<ScriptedCall, string | void, string> | string;

export type ArgumentSchemas = Readonly<Record<string, JsonSchema & { default: unknown }>>;

export interface EnvironmentDefinition<
  Args extends ArgumentSchemas = ArgumentSchemas,
  Task = unknown,
  State = unknown,
  Schemas extends Record<string, JsonSchema> = Record<string, JsonSchema>,
> {
  id: string;
  /** Increment it when a seed, a message or a reward changes. The default is 1. */
  version?: number;
  /** A JSON Schema with a default for each argument that `-a` may set. */
  args?: Args;
  /** Returns a JSON value with all the task data that the other members need, including hidden answers. */
  generateTask(random: RandomSource, args: { [Name in keyof Args]: SchemaValue<Args[Name]> }): Task;
  createState?(task: Task): State;
  system?: string | ((task: Task) => string);
  prompt: string | ((task: Task) => string);
  tools?: { [Name in keyof Schemas]: ToolDefinition<Schemas[Name], Task, State> };
  /** The episode ends after this many calls. The default is 50. */
  maxToolCalls?: number | ((task: Task) => number);
  /** Returns the reward. It may also be called before the episode has ended. */
  score(episode: EpisodeContext<Task, State>): number | boolean;
  metrics?: Record<string, (episode: EpisodeContext<Task, State>) => number | boolean>;
  /** The first is the default. `rollmill check` expects one named `oracle` to score 1. */
  policies?: Record<string, ScriptedPolicy<Task>>;
}
