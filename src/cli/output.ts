// Console output for the commands. Results go to stdout, and all other messages to stderr.
import { escapeControlCharacters } from "./terminal.ts";

export interface JsonFlag {
  json?: boolean;
}

/** The escape sequences of `escapeControlCharacters` are valid in JSON, so the JSON output remains parseable. */
export function printResult<Result>(
  json: boolean | undefined,
  result: Result,
  formatResult: (result: Result) => string,
): void {
  console.log(escapeControlCharacters(json ? JSON.stringify(result) : formatResult(result)));
}

export function logInfo(message: string): void {
  console.error(escapeControlCharacters(message));
}

export function logWarning(warning: string): void {
  logInfo(`warning: ${warning}`);
}
