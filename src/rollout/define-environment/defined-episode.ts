import { isObject } from "../../core/arguments.ts";
import type { Episode } from "../../core/environment.ts";
import { quoteValue, RunError } from "../../core/errors.ts";
import { computeStreamId, Random } from "../../core/random.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import type { EnvironmentDefinition, EpisodeContext, ToolDefinition } from "./definition.ts";
import type { JsonSchema, SchemaValidator } from "./json-schema.ts";
import { createRandomSource } from "./random-source.ts";

export interface DefinedView {
  /** The task as JSON text. Each consumer parses a private copy, which is identical to the task of a replay. */
  taskJson: string;
  system: string;
  prompt: string;
  /** The reply to the latest action. */
  reply: string;
}

/** A tool call with its arguments as `text`, or a message without one if `tool` is null. */
export interface DefinedAction {
  tool: string | null;
  text: string;
}

export type CompiledTool = ToolDefinition<JsonSchema, unknown, unknown> & { validate: SchemaValidator };

type MutableContext = {
  -readonly [Name in keyof EpisodeContext<unknown, unknown>]: EpisodeContext<unknown, unknown>[Name];
};

const DEFAULT_MAX_TOOL_CALLS = 50;
const MAX_TOOL_CALLS_LIMIT = 10_000;
export const ERROR_REPLY_PREFIX = '{"error":';

/** Returns `result`, the return value of the definition's `memberName`. Throws a RunError if it is a promise. */
export function requireSyncResult<Result>(memberName: string, result: Result): Result {
  if (!(result instanceof Promise)) return result;
  // An unhandled rejection would terminate the process.
  result.catch(() => {});
  throw new RunError(`${memberName} returned a promise; it must be synchronous`);
}

function renderPrompt(memberName: string, source: string | ((task: unknown) => string), task: unknown): string {
  const text = typeof source === "function" ? requireSyncResult(memberName, source(task)) : source;
  if (typeof text !== "string") throw new RunError(`${memberName} must return a string, got ${quoteValue(text)}`);
  return text;
}

function toScore(memberName: string, result: unknown): number {
  const score = typeof result === "boolean" ? Number(result) : requireSyncResult(memberName, result);
  if (Number.isFinite(score)) return score as number;
  throw new RunError(`${memberName} must return a finite number or a boolean, got ${quoteValue(score)}`);
}

function formatError(error: string): string {
  return JSON.stringify({ error });
}

/**
 * The episode of a defined environment. Calls run in order until a handler, a plain message or `maxToolCalls` ends it.
 */
export class DefinedEpisode implements Episode<DefinedView, DefinedAction> {
  readonly view: DefinedView = { taskJson: "", system: "", prompt: "", reply: "" };
  steps = 0;
  private context!: MutableContext;
  private maxToolCalls = 0;
  private readonly random = new Random();
  private readonly randomSource = createRandomSource(this.random);
  private readonly taskStreamId: number;

  constructor(
    private readonly definition: EnvironmentDefinition,
    private readonly args: Readonly<Record<string, unknown>>,
    private readonly tools: ReadonlyMap<string, CompiledTool>,
  ) {
    this.taskStreamId = computeStreamId(definition.id);
  }

  get stopCondition(): string | null {
    return this.context?.stopCondition ?? null;
  }

  reset(seed: number): void {
    this.random.seedTask(this.taskStreamId, seed);
    this.restore(requireSyncResult("generateTask", this.definition.generateTask(this.randomSource, this.args)));
  }

  restore(storedTask: unknown): void {
    const { definition, view } = this;
    if (storedTask === undefined || storedTask === null)
      throw new RunError(`generateTask must return a JSON value other than null, got ${storedTask}`);
    view.taskJson = JSON.stringify(storedTask, rejectLossyValue);
    const task: unknown = JSON.parse(view.taskJson);
    view.system = renderPrompt("system", definition.system ?? "", task);
    view.prompt = renderPrompt("prompt", definition.prompt, task);
    view.reply = "";
    const { maxToolCalls = DEFAULT_MAX_TOOL_CALLS } = definition;
    this.maxToolCalls = typeof maxToolCalls === "function" ? maxToolCalls(task) : maxToolCalls;
    if (!Number.isInteger(this.maxToolCalls) || this.maxToolCalls < 1 || this.maxToolCalls > MAX_TOOL_CALLS_LIMIT)
      throw new RunError(
        `maxToolCalls must be an integer from 1 to ${MAX_TOOL_CALLS_LIMIT}, got ${quoteValue(this.maxToolCalls)}`,
      );
    this.steps = 0;
    const context: MutableContext = {
      task,
      state: requireSyncResult("createState", definition.createState?.(task)),
      answer: null,
      toolCallCount: 0,
      stopCondition: null,
      finish(stopCondition = "done") {
        context.stopCondition ??= stopCondition;
      },
    };
    this.context = context;
  }

  step({ tool, text }: DefinedAction): void {
    const { context, view } = this;
    if (context.stopCondition !== null) {
      view.reply = formatError("the episode has ended, so this call was not run");
      return;
    }
    this.steps++;
    if (tool === null) {
      context.answer = text;
      context.finish("answered");
      return;
    }
    context.toolCallCount++;
    view.reply = this.callTool(tool, text);
    if (context.toolCallCount >= this.maxToolCalls) context.finish("max_tool_calls");
  }

  endTurn(): void {}

  score(out: Float64Array, offset: number): void {
    const { definition, context } = this;
    let index = offset;
    out[index++] = toScore("score", definition.score(context));
    for (const name in definition.metrics) out[index++] = toScore(name, definition.metrics[name](context));
  }

  writeTask(out: TextWriter): void {
    out.text(this.view.taskJson);
  }

  private callTool(name: string, argumentsText: string): string {
    const tool = this.tools.get(name);
    if (tool === undefined)
      return formatError(
        `unknown tool ${quoteValue(name)}; the tools are: ${[...this.tools.keys()].join(", ") || "none"}`,
      );
    let input: unknown;
    try {
      input = JSON.parse(argumentsText.trim() || "{}");
    } catch {
      // The parser's own message differs between versions of Node, and a reply is part of the environment's version.
      return formatError("the arguments are not valid JSON");
    }
    const violation = isObject(input) ? tool.validate(input) : "the arguments must be a JSON object";
    if (violation !== null) return formatError(violation);
    const reply = requireSyncResult(`the handler of ${name}`, tool.handler(input, this.context));
    return typeof reply === "string" ? reply : (JSON.stringify(reply) ?? "ok");
  }
}

function isJsonNode(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null)
    return value === null || ["string", "boolean", "undefined"].includes(typeof value);
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** A replacer for `JSON.stringify`, which would silently change a Date, a Map, NaN and the like. `value` is after `toJSON`. */
function rejectLossyValue(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (isJsonNode(this[key])) return value;
  throw new RunError(`a task must be a JSON value, but its member ${quoteValue(key)} is not; use createState for that`);
}
