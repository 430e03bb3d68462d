import { type AdherenceConfig, GENERATED_DATASET_NAME } from "../config.ts";
import { generateTask } from "../generator/index.ts";
import { getTaskSettings, type TaskSource } from "../task.ts";

export function createGeneratedTaskSource(config: AdherenceConfig): TaskSource {
  const settings = getTaskSettings(config);
  // Caches one task, because the rollouts of a task are consecutive.
  let cachedTask: (ReturnType<TaskSource["getTask"]> & { seed: number }) | undefined;
  return {
    dataset: {
      summary: { name: GENERATED_DATASET_NAME, dropped: { incompatible: 0, unsupported: 0 } },
      faultyRows: [],
    },
    getTask(seed) {
      if (cachedTask?.seed === seed) return cachedTask;
      const solution = generateTask(seed, config.difficulty);
      const { modelName, domain, source, prompt } = solution;
      cachedTask = { seed, solution, task: { model_name: modelName, domain, ...settings, source, prompt } };
      return cachedTask;
    },
  };
}
