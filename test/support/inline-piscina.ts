// The part of Piscina's API that src/pool/ uses, implemented on the calling thread. See inline-pools.ts.
import { basename } from "node:path";

export let workerData = null;

export const move = (value) => value;

let poolCount = 0;

export class Piscina {
  private isDestroyed = false;
  private readonly tasks = [];
  private readonly workerModule;

  constructor(private readonly options) {
    // The query string gives each pool a separate module instance, and therefore a separate handler.
    this.workerModule = import(`../../workers/${basename(options.filename, ".js")}.ts?pool=${poolCount++}`);
  }

  /** A no-op: Piscina emits only worker thread errors. */
  on() {}

  run(task) {
    const previousTask = this.options.concurrentTasksPerWorker === 1 ? this.tasks.at(-1) : undefined;
    const result = Promise.all([this.workerModule, previousTask]).then(([{ default: handleTask }]) => {
      if (this.isDestroyed) throw new Error("the pool was destroyed before the task started");
      workerData = structuredClone(this.options.workerData);
      return handleTask(structuredClone(task));
    });
    this.tasks.push(result.catch(() => {}));
    return result;
  }

  /** Waits for running tasks, which cannot be terminated without a thread. */
  async destroy() {
    this.isDestroyed = true;
    await Promise.all(this.tasks);
  }
}
