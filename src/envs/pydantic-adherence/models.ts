import { EpisodeError } from "../../core/errors.ts";
import { type CompiledModel, compilePydantic, IncompatibleError, UnsupportedError } from "../../pydantic/index.ts";
import { formatTaskName, type Task } from "./task.ts";

/**
 * Converts an `UnsupportedError` to an `EpisodeError`, so that unsupported Python is never scored as a failed answer.
 */
export function wrapUnsupportedError(task: Task, error: unknown): unknown {
  if (!(error instanceof UnsupportedError)) return error;
  return new EpisodeError(`${formatTaskName(task)} cannot be judged: ${error.message}`, { cause: error });
}

export function compileTask({
  source,
  model_name,
  clock,
}: Pick<Task, "source" | "model_name" | "clock">): CompiledModel {
  return compilePydantic(source, model_name, { clock: Date.parse(clock) });
}

/** Compiles `task`. If real Pydantic cannot use the model, returns a model that rejects every reply. */
function compileWithFallback(task: Task): CompiledModel {
  try {
    return compileTask(task);
  } catch (error) {
    if (!(error instanceof IncompatibleError)) throw error;
    const verdict = { ok: false, error: `The model cannot be used: ${error.message}` } as const;
    return error.model ?? { check: () => verdict };
  }
}

interface CompiledTask {
  task: Task;
  model: CompiledModel;
}

function matchesTask(
  compiledTask: CompiledTask | null | undefined,
  { source, model_name, clock }: Task,
): compiledTask is CompiledTask {
  return (
    compiledTask?.task.source === source &&
    compiledTask.task.model_name === model_name &&
    compiledTask.task.clock === clock
  );
}

/**
 * Compiles models on demand. Caches the latest model, and models whose source recurs non-consecutively, as in a server.
 * In a run no source recurs, and caching would only slow garbage collection. Episodes do not reference compiled models,
 * so memory is bounded by `capacity` and not by the number of open sessions.
 */
export class ModelCache {
  private latestCompiledTask: CompiledTask | null = null;
  private latestSource: string | null = null;
  /** The oldest entry is evicted first. */
  private readonly entriesBySource = new Map<string, { isRecurring: boolean; compiled: CompiledTask | null }>();

  constructor(private readonly capacity: number = 256) {}

  /** Records that the task is in use, without compiling it. */
  registerTask({ source }: Task): void {
    const { entriesBySource } = this;
    if (source === this.latestSource) return;
    this.latestSource = source;
    const entry = entriesBySource.get(source);
    if (entry) entry.isRecurring = true;
    else entriesBySource.set(source, { isRecurring: false, compiled: null });
    if (entriesBySource.size > this.capacity) entriesBySource.delete(entriesBySource.keys().next().value as string);
  }

  getModel(task: Task): CompiledModel {
    if (matchesTask(this.latestCompiledTask, task)) return this.latestCompiledTask.model;
    this.registerTask(task);
    const entry = this.entriesBySource.get(task.source);
    this.latestCompiledTask = matchesTask(entry?.compiled, task)
      ? entry.compiled
      : { task, model: compileWithFallback(task) };
    if (entry?.isRecurring) entry.compiled = this.latestCompiledTask;
    return this.latestCompiledTask.model;
  }
}
