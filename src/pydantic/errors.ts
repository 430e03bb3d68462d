// Converts interpreter failures to public errors.

import { LimitExceeded, type PyException, Unsupported } from "../python/runtime/exceptions.ts";
import { str } from "../python/runtime/repr.ts";
import type { CompiledModel } from "./checker.ts";

/** Pydantic cannot load the source, or the model rejects every JSON input. */
export class IncompatibleError extends Error {
  override name = "IncompatibleError";

  /** `model` is set if the source loads. That model rejects every reply, with Pydantic's error text. */
  constructor(
    message: string,
    readonly model?: CompiledModel,
  ) {
    super(message);
  }
}

/** The source uses Python outside the subset. The message names the construct and its line. */
export class UnsupportedError extends Error {
  override name = "UnsupportedError";
}

export function formatException(error: PyException): string {
  return `${error.type.name}: ${str(error)}`;
}

/** Converts Unsupported to UnsupportedError. Returns any other error unchanged. */
export function toPublicError(error: unknown): unknown {
  if (!(error instanceof Unsupported)) return error;
  const { construct, line } = error;
  return new UnsupportedError(`${line === null ? "" : `line ${line}: `}${construct} is not supported`);
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}

/** Includes JavaScript's stack and string size limits, which code within the execution budget can still reach. */
export function isResourceLimitError(error: unknown): error is Error {
  return error instanceof LimitExceeded || error instanceof RangeError;
}
