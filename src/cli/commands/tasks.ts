import { type TasksOptions, writeTasks } from "../../commands/tasks.ts";
import { runWithHooks } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatCount } from "../terminal.ts";

export async function runTasksCommand(
  env: string,
  { json, ...options }: Omit<TasksOptions, "env"> & JsonFlag,
): Promise<void> {
  const taskCount = await runWithHooks(({ signal }) => writeTasks({ env, ...options }, signal));
  const { out } = options;
  printResult(json, { tasks: taskCount, out }, () => `${out} holds ${formatCount(taskCount)} tasks for ${options.for}`);
}
