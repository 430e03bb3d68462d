import { constants } from "node:os";
import type { Hooks } from "../engine/shard-scheduler.ts";
import { logWarning } from "./output.ts";
import { ProgressLine } from "./progress.ts";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

export class InterruptedError extends Error {
  readonly exitCode: number;

  constructor(signal: (typeof STOP_SIGNALS)[number], advice: string) {
    super(`stopped by ${signal}${advice}`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

/**
 * Runs a long `operation` with progress and warnings on stderr. The first Ctrl-C aborts it gracefully; a second exits
 * immediately.
 */
export async function runWithHooks<T>(
  operation: (hooks: Hooks) => Promise<T>,
  getOutputDirectory?: () => string | undefined,
): Promise<T> {
  const progress = new ProgressLine();
  const controller = new AbortController();
  const onStopSignal = (signal: (typeof STOP_SIGNALS)[number]): void => {
    const outputDirectory = getOutputDirectory?.();
    const advice = outputDirectory
      ? `; completed work is saved, and the same command with --out ${outputDirectory} resumes the run`
      : "";
    controller.abort(new InterruptedError(signal, advice));
  };
  const onWarning = (warning: string): void => {
    progress.clear();
    logWarning(warning);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, onStopSignal);
  try {
    return await operation({ onProgress: progress.update, onWarning, signal: controller.signal });
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, onStopSignal);
    progress.clear();
  }
}
