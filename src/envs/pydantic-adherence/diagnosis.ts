import type { Diagnosis } from "../../core/environment.ts";
import type { ReplyProblem } from "./reply.ts";
import type { Task } from "./task.ts";

export interface AttemptFailure {
  error: string;
  /** Set if the reply was rejected before Pydantic validation. */
  problem?: ReplyProblem;
}

export interface AdherenceDiagnosis extends Diagnosis {
  model_name: string;
  fields: { name: string; cause: string | null; error: string | null }[];
}

/** Returns the type of the first Pydantic error, or else the exception name. */
function getFailureCause({ error, problem }: AttemptFailure): string {
  if (problem) return problem;
  if (/^\d+ validation error/.test(error))
    return / \[type=([^\s,\]]+)(?:, input_value=|\]$)/m.exec(error)?.[1] ?? "validation_error";
  const exceptionName = /^([\w.]+): /.exec(error)?.[1];
  if (exceptionName === undefined) return "not_checked";
  return exceptionName === "JSONDecodeError" ? "json_invalid" : exceptionName;
}

/** Reports each attempt as one entry of `fields`. `attempts` contains null for the attempt that passed. */
export function diagnoseAttempts(
  { domain, model_name }: Task,
  attempts: readonly (AttemptFailure | null)[],
): AdherenceDiagnosis {
  return {
    template: domain ?? model_name,
    model_name,
    fields: attempts.map((failure, index) => ({
      name: `attempt ${index + 1}`,
      cause: failure && getFailureCause(failure),
      error: failure?.error ?? null,
    })),
  };
}
