import * as v from "valibot";
import type { Dataset } from "../../core/dataset.ts";
import { RunError } from "../../core/errors.ts";
import { type AdherenceConfig, CLOCK_SCHEMA, ENVIRONMENT_ID, MAX_TURNS_SCHEMA } from "./config.ts";
import type { GeneratedTask } from "./generator/index.ts";

const TASK_SCHEMA = v.object({
  model_name: v.string(),
  /** Set only for a generated task. */
  domain: v.optional(v.string()),
  /** Set only for a dataset task: the 1-based row number before any row is dropped. */
  row: v.optional(v.number()),
  max_turns: MAX_TURNS_SCHEMA,
  /** Which turns an unsolved episode is penalized for. Tasks stored by version 1 lack this field. */
  unsolved_penalty: v.optional(v.picklist(["max_turns", "played_turns"]), "played_turns"),
  clock: CLOCK_SCHEMA,
  source: v.string(),
  prompt: v.string(),
});

/** The data required to run or score an episode, as stored in a record. */
export type Task = v.InferOutput<typeof TASK_SCHEMA>;

export type Solution = Pick<GeneratedTask, "answer" | "sampleMistake">;

/** Provides an environment's tasks by seed. */
export interface TaskSource {
  readonly dataset: Dataset;
  /** Only a generated task has a solution. */
  getTask(seed: number): { task: Task; solution: Solution | null };
}

/** The fields that all of an environment's tasks share. */
export function getTaskSettings({
  max_turns,
  clock,
}: AdherenceConfig): Pick<Task, "max_turns" | "unsolved_penalty" | "clock"> {
  return { max_turns, unsolved_penalty: "max_turns", clock };
}

export function parseTask(storedTask: unknown): Task {
  const { output, issues } = v.safeParse(TASK_SCHEMA, storedTask, { abortEarly: true });
  if (issues)
    throw new RunError(`not a ${ENVIRONMENT_ID} task: ${v.getDotPath(issues[0]) ?? "task"}: ${issues[0].message}`);
  return output as Task;
}

export function formatTaskName({ row, model_name }: Pick<Task, "row" | "model_name">): string {
  return row === undefined ? `the task ${model_name}` : `row ${row} (${model_name})`;
}
