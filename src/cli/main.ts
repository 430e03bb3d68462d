#!/usr/bin/env node
import { inspect } from "node:util";
import { CommanderError } from "commander";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import { InterruptedError } from "./hooks.ts";
import { logInfo } from "./output.ts";
import { createProgram } from "./program.ts";
import { redactSecrets } from "./redact.ts";
import { restartWithinAddressSpaceLimit } from "./restart.ts";

restartWithinAddressSpaceLimit();

// EPIPE from a reader that exits early, such as `head`, is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has already printed the help or the reason.
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof InterruptedError) {
    logInfo(error.message);
    process.exitCode = error.exitCode;
  } else {
    const text = process.env.ROLLMILL_DEBUG ? inspect(error) : `error: ${getErrorMessage(error)}`;
    logInfo(error instanceof UsageError ? redactSecrets(text) : text);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
