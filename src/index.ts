import type { EvalHooks, EvalOptions, EvalReport } from "./commands/evaluate.ts";
import type { ImportOptions, ImportReport } from "./envs/form-fill/import/import-form.ts";

export { type CompareOptions, type Comparison, compare } from "./analysis/compare.ts";
export type { EvalHooks, EvalOptions, EvalReport } from "./commands/evaluate.ts";
export { type ExportOptions, type ExportReport, exportRun } from "./commands/export.ts";
export { type LoadedEnvironment, loadEnvironment } from "./commands/load-environment.ts";
export { type MergeOptions, type MergeReport, merge } from "./commands/merge.ts";
export { type RolloutsOptions, rollouts } from "./commands/rollouts.ts";
export { type RunOptions, type RunReport, run } from "./commands/run.ts";
export type { Dataset, DatasetSummary, FaultyRow } from "./core/dataset.ts";
export type { ChatCodec, ChatPolicy, Environment, Episode, Policy } from "./core/environment.ts";
export { EpisodeError, RunError, UsageError } from "./core/errors.ts";
export type { AssistantMessage, Message, Tool, ToolCall } from "./core/messages.ts";
export type { EpisodeRecord, EpisodeResult } from "./core/record.ts";
export { type Split, seedAt } from "./core/seeds.ts";
export type { TextWriter } from "./encoding/text-writer.ts";
export type { Hooks } from "./engine/shard-scheduler.ts";
export type { ImportOptions, ImportReport, PageReport } from "./envs/form-fill/import/import-form.ts";
export type { ChatFunction } from "./models/function-transport.ts";
export type { ChatRequest } from "./models/request.ts";
export {
  type CompiledModel,
  type CompileOptions,
  compilePydantic,
  IncompatibleError,
  UnsupportedError,
  type Verdict,
} from "./pydantic/index.ts";
export type { EnvironmentDefinition, EpisodeContext, ScriptedPolicy } from "./rollout/define-environment/definition.ts";
export { defineEnvironment } from "./rollout/define-environment/index.ts";
export type { RandomSource } from "./rollout/define-environment/random-source.ts";
export type { Session } from "./rollout/session.ts";

/** Turns a fillable PDF into a template for pdf-form-fill. The PDF libraries are loaded on the first call. */
export async function importForm(options: ImportOptions): Promise<ImportReport> {
  return (await import("./envs/form-fill/import/import-form.ts")).importForm(options);
}

/** Runs a model and saves every episode. In a directory that holds this run, it runs only the episodes without a score. */
export async function evaluate(options: EvalOptions, hooks?: EvalHooks): Promise<EvalReport> {
  return (await import("./commands/evaluate.ts")).evaluate(options, hooks);
}
