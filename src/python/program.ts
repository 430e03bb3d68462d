import { Frame } from "./compile/frames.ts";
import { Globals } from "./compile/globals.ts";
import { Scope } from "./compile/scopes.ts";
import { compileBlock } from "./compile/statements.ts";
import { CompilationUnit } from "./compile/unit.ts";
import { executionState } from "./runtime/exceptions.ts";
import type { PyModule } from "./runtime/natives.ts";
import { parseModule } from "./syntax/index.ts";

/**
 * Compiles a module, runs its top level within the current execution budget, and returns its globals. `modules` maps
 * each importable dotted name to its module. Throws Unsupported, with a line number, for source outside the subset, and
 * PyException for an exception raised by the top level.
 */
export function runProgram(source: string, modules: ReadonlyMap<string, PyModule>): Globals {
  const globals = new Globals();
  const unit = new CompilationUnit(globals, modules);
  const scope = new Scope(unit, "module", null);
  const runModule = compileBlock(scope, parseModule(source));
  unit.checks.validateNames();
  try {
    runModule(new Frame(null, scope.slotCount));
  } finally {
    executionState.line = null;
  }
  return globals;
}
