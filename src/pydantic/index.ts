import { PyException } from "../python/runtime/exceptions.ts";
import { Checker, type CompiledModel } from "./checker.ts";
import { formatException, IncompatibleError, isResourceLimitError, toPublicError, UnsupportedError } from "./errors.ts";
import { loadSource } from "./load-source.ts";

export type { CompiledModel, Verdict } from "./checker.ts";
export { IncompatibleError, UnsupportedError } from "./errors.ts";

export interface CompileOptions {
  /** The time that `now()` and `today()` return, in milliseconds since the Unix epoch. */
  clock?: number;
}

export const DEFAULT_CLOCK = Date.UTC(2026, 0, 15, 12);
/** Compiles Python source that defines a Pydantic model. Throws IncompatibleError or UnsupportedError. */
export function compilePydantic(
  source: string,
  modelName: string,
  { clock = DEFAULT_CLOCK }: CompileOptions = {},
): CompiledModel {
  try {
    const checker = new Checker(() => loadSource(source, modelName, clock), clock);
    if (checker.rejectsJson)
      throw new IncompatibleError("no JSON can pass: a required field takes only a Python object", checker);
    return checker;
  } catch (error) {
    if (error instanceof PyException) throw new IncompatibleError(`Pydantic cannot load it: ${formatException(error)}`);
    if (isResourceLimitError(error))
      throw new UnsupportedError(`loading the source exceeded a resource limit: ${error.message}`);
    throw toPublicError(error);
  }
}
