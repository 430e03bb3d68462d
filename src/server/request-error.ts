import { getErrorMessage, UsageError } from "../core/errors.ts";

/** Maps each error kind to its HTTP status and its OpenEnv error code. */
const CODES_BY_ERROR_KIND = {
  json: [400, "INVALID_JSON"],
  type: [400, "UNKNOWN_TYPE"],
  token: [401, "SESSION_ERROR"],
  browser: [403, "SESSION_ERROR"],
  unknown: [404, "SESSION_ERROR"],
  order: [409, "EXECUTION_ERROR"],
  size: [413, "VALIDATION_ERROR"],
  invalid: [422, "VALIDATION_ERROR"],
  failure: [500, "EXECUTION_ERROR"],
  capacity: [503, "CAPACITY_REACHED"],
} as const;

export type RequestErrorKind = keyof typeof CODES_BY_ERROR_KIND;

/** A client or server error. An invalid model reply never causes one, and it is never converted to a reward. */
export class RequestError extends Error {
  override name = "RequestError";
  readonly status: number;
  readonly code: string;

  constructor(
    readonly kind: RequestErrorKind,
    message: string,
  ) {
    super(message);
    [this.status, this.code] = CODES_BY_ERROR_KIND[kind];
  }
}

export function toRequestError(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  return new RequestError(error instanceof UsageError ? "invalid" : "failure", getErrorMessage(error));
}
