import { isObject } from "../../core/arguments.ts";
import type { ChatCodec, Environment } from "../../core/environment.ts";
import { getEntryByName } from "../../core/names.ts";

interface EnvironmentModule {
  createEnvironment(args: unknown): Environment | Promise<Environment>;
}

// Imported on demand, so that a run loads only its own environment.
const MODULE_IMPORTERS: Record<string, () => Promise<EnvironmentModule>> = {
  "pdf-form-fill": () => import("../form-fill/index.ts"),
  "pydantic-adherence": () => import("../pydantic-adherence/index.ts"),
};

export const ENVIRONMENT_IDS: readonly string[] = Object.keys(MODULE_IMPORTERS);

/** `eval` defaults to the dataset of the Python environment of the same name, so that the scores are comparable. */
export function getEvalDefaults(id: string): Record<string, unknown> {
  return id === "pydantic-adherence" ? { dataset_name: "justus27/pydantic-adherance-test" } : {};
}

/** Whether a stored task of a built-in environment is a dataset's row or an imported page, and so may be in both splits. */
export function isDatasetTask(id: string, task: unknown): boolean {
  return ENVIRONMENT_IDS.includes(id) && isObject(task) && ("row" in task || "original" in task);
}

export async function loadBuiltInCodec(id: string): Promise<ChatCodec | undefined> {
  return ENVIRONMENT_IDS.includes(id) ? (await createEnvironment(id, {})).chat : undefined;
}

export async function createEnvironment(id: string, args: unknown): Promise<Environment> {
  const module = await getEntryByName("environment", id, MODULE_IMPORTERS)();
  return module.createEnvironment(args);
}
