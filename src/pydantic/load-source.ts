// Executes a Python source module and builds the validators of its models.

import type { Globals } from "../python/compile/globals.ts";
import { runProgram } from "../python/program.ts";
import { isException, NAME_ERROR } from "../python/runtime/exceptions.ts";
import { executionBudget, resetExecutionBudget } from "../python/runtime/limits.ts";
import { str } from "../python/runtime/repr.ts";
import type { Value } from "../python/runtime/values.ts";
import { recordCaptures } from "./captures.ts";
import { IncompatibleError } from "./errors.ts";
import { ModelClass } from "./model/model-class.ts";
import { getModelValidator } from "./model/model-validator.ts";
import { MODULES } from "./modules.ts";

export interface LoadedSource {
  model: ModelClass;
  globals: Globals;
  capturedValues: readonly Value[];
  moduleState: Map<string, object>;
}

/** Pydantic builds every model at definition time, and tolerates only a NameError from a forward reference. */
export function buildValidators(models: readonly ModelClass[]): void {
  for (const model of [...models]) {
    try {
      getModelValidator(model);
    } catch (error) {
      if (!isException(error, NAME_ERROR) || !str(error).endsWith("is not defined")) throw error;
    }
  }
}

export function loadSource(source: string, modelName: string, clockMs: number): LoadedSource {
  resetExecutionBudget(clockMs);
  return recordCaptures(({ models, capturedValues }) => {
    const globals = runProgram(source, MODULES);
    const model = globals.findValue(modelName);
    if (!(model instanceof ModelClass)) throw new IncompatibleError(`the source defines no model named ${modelName}`);
    buildValidators(models);
    getModelValidator(model);
    return { model, globals, capturedValues, moduleState: executionBudget.moduleState };
  });
}
