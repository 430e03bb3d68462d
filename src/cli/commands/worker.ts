import { runQueueWorker, type WorkerOptions } from "../../cluster/queue-worker.ts";
import { STOP_SIGNALS } from "../hooks.ts";
import { logInfo } from "../output.ts";
import { parseHeaders } from "../parsers.ts";

interface WorkerFlags extends Pick<WorkerOptions, "queue" | "workers" | "apiKeyVar"> {
  module?: string[];
  apiBaseUrl?: string;
  header?: string[];
}

export async function runWorkerCommand({
  module: modules = [],
  apiBaseUrl: baseUrl,
  header,
  ...options
}: WorkerFlags): Promise<void> {
  const stopController = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => stopController.abort());
  await runQueueWorker({ ...options, modules, baseUrl, headers: parseHeaders(header) }, logInfo, stopController.signal);
}
