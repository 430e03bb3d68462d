import { executionBudget } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { PyFloat } from "../runtime/scalars.ts";

export const TIME_MODULE = new PyModule("time", {}, { "time()": () => new PyFloat(executionBudget.clockMs / 1000) });
