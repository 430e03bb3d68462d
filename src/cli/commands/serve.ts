import { type ServeOptions, serve } from "../../server/serve.ts";
import { STOP_SIGNALS } from "../hooks.ts";
import { type JsonFlag, logInfo, logWarning, printResult } from "../output.ts";
import { formatCount } from "../terminal.ts";

export async function runServeCommand(
  env: string,
  { json, ...options }: Omit<ServeOptions, "env"> & JsonFlag,
): Promise<void> {
  const [stopController, forceStopController] = [new AbortController(), new AbortController()];
  const onSignal = (): void => {
    if (stopController.signal.aborted) forceStopController.abort();
    else logInfo(`waiting up to ${options.drainSeconds} s for open episodes; signal again to stop now`);
    stopController.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  const { recorded, unscored } = await serve(
    { env, ...options },
    {
      onListening: (address) => printResult(json, address, ({ url }) => `serving ${env} at ${url}`),
      onWarning: logWarning,
      stopSignal: stopController.signal,
      forceStopSignal: forceStopController.signal,
    },
  );
  if (unscored > 0) logInfo(`stopped with ${formatCount(unscored)} of the episodes unscored`);
  if (options.out !== undefined) logInfo(`${formatCount(recorded)} episodes were added to ${options.out}`);
}
