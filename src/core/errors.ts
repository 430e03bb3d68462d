/** The request is invalid. The command line exits with 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** A valid request failed. The command line exits with 1. */
export class RunError extends Error {
  override name = "RunError";
}

/** The environment cannot score one episode. That episode gets an error and a null reward, and the run continues. */
export class EpisodeError extends RunError {
  override name = "EpisodeError";
}

export function getErrorMessage(error: unknown): string {
  // A parser's message may quote several lines of its input.
  return (error instanceof Error ? error.message : String(error)).replace(/\s*\n\s*/g, " ");
}

export function describeReadError(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return "there is no such file";
  return code === "ERR_ENCODING_INVALID_ENCODED_DATA"
    ? "it is not UTF-8 text; save it as UTF-8"
    : getErrorMessage(error);
}

const MAX_QUOTE_LENGTH = 60;

/** Formats an untrusted value for a message: truncated, on one line, with control characters escaped. */
export function quoteValue(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > MAX_QUOTE_LENGTH ? `${value.slice(0, MAX_QUOTE_LENGTH)}...` : value);
}
