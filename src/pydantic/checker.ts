import { callMethod } from "../python/runtime/attributes.ts";
import { PyException, Unsupported } from "../python/runtime/exceptions.ts";
import { parseJson } from "../python/runtime/json.ts";
import { MAX_CHECK_STEPS, resetExecutionBudget } from "../python/runtime/limits.ts";
import { str } from "../python/runtime/repr.ts";
import { recordCaptures } from "./captures.ts";
import { formatException, isResourceLimitError, isStackOverflow, toPublicError } from "./errors.ts";
import { buildValidators, type LoadedSource } from "./load-source.ts";
import { BASE_MODEL, type ModelClass } from "./model/model-class.ts";
import { getModelValidator } from "./model/model-validator.ts";
import { Snapshot } from "./snapshot.ts";
import { formatValidationError } from "./validation/error-text.ts";
import { ValidationError } from "./validation/exceptions.ts";
import { ValidationState } from "./validation/validator.ts";

export type Verdict = { ok: true } | { ok: false; error: string };

export interface CompiledModel {
  /**
   * Parses `json` as `json.loads` does and validates it as `model_validate` does. Throws UnsupportedError if validation
   * executes Python code outside the supported subset.
   */
  check(json: string): Verdict;
}

const MAX_REPLY_LENGTH = 1_000_000;
const PASSING_VERDICT: Verdict = Object.freeze({ ok: true });

/**
 * Throws Unsupported if one of `models`, defined inside a validator, cannot be built. Pydantic would have raised the
 * exception at the class statement.
 */
function rejectUnbuildableModels(models: readonly ModelClass[]): void {
  try {
    buildValidators(models);
  } catch (error) {
    throw error instanceof PyException
      ? new Unsupported("defining a model that cannot be built in a validator")
      : error;
  }
}

export class Checker implements CompiledModel {
  private loadedSource: LoadedSource;
  /** Created on the first check, because many sources are compiled only to test compatibility. */
  private snapshot: Snapshot | undefined;
  private readonly overridesValidate: boolean;

  constructor(
    private readonly loadProgram: () => LoadedSource,
    private readonly clockMs: number,
  ) {
    this.loadedSource = loadProgram();
    this.overridesValidate =
      this.loadedSource.model.lookUpAttribute("model_validate") !== BASE_MODEL.lookUpAttribute("model_validate");
  }

  /** True if every reply is guaranteed to fail validation. */
  get rejectsJson(): boolean {
    return getModelValidator(this.loadedSource.model).rejectsJson && !this.overridesValidate;
  }

  check(json: string): Verdict {
    if (json.length > MAX_REPLY_LENGTH)
      return { ok: false, error: `The reply has ${json.length} characters; the limit is ${MAX_REPLY_LENGTH}.` };
    try {
      this.restoreSnapshot();
      return recordCaptures(({ models }) => {
        const verdict = this.validateReply(json);
        if (models.length > 0) rejectUnbuildableModels(models);
        return verdict;
      });
    } catch (error) {
      // The stack limit depends on the thread and on the JIT, so a stack overflow must not determine the validation
      // result.
      if (isStackOverflow(error)) throw toPublicError(new Unsupported("code nested this deep"));
      if (isResourceLimitError(error)) return { ok: false, error: `The reply could not be checked: ${error.message}.` };
      throw toPublicError(error);
    }
  }

  /** Restores the module to its state after loading. */
  private restoreSnapshot(): void {
    if (this.snapshot?.isComplete === false) this.loadedSource = this.loadProgram();
    else this.snapshot?.restore();
    const { globals, capturedValues, moduleState } = this.loadedSource;
    resetExecutionBudget(this.clockMs, moduleState, MAX_CHECK_STEPS);
    this.snapshot ??= new Snapshot(globals.values, capturedValues);
  }

  private validateReply(json: string): Verdict {
    const { model } = this.loadedSource;
    const state = new ValidationState();
    try {
      if (this.overridesValidate) {
        callMethod(model, "model_validate", [parseJson(json)]);
        return PASSING_VERDICT;
      }
      if (getModelValidator(model).validate(parseJson(json), state) !== undefined) return PASSING_VERDICT;
      return { ok: false, error: formatValidationError(model.title, state.issues, model.hidesInput) };
    } catch (error) {
      if (!(error instanceof PyException)) throw error;
      return { ok: false, error: error instanceof ValidationError ? str(error) : formatException(error) };
    }
  }
}
