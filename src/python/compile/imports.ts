// Imports are resolved at compile time: each becomes the assignment of a constant.
import { isImportOnlyName } from "../modules/import-only-names.ts";
import { consumeSteps, executionBudget } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { SpecialForm } from "../runtime/type-forms.ts";
import { PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import type { Import } from "../syntax/ast.ts";
import type { Assigner, Executor } from "./frames.ts";
import type { Scope } from "./scopes.ts";
import type { CompilationUnit } from "./unit.ts";

const packageCache = new WeakMap<PyModule, PyModule>();

/** Returns `module` with its submodules added as members, as `abc` is a member of `collections`. */
function attachSubmodules(module: PyModule, modules: ReadonlyMap<string, PyModule>): PyModule {
  let packageModule = packageCache.get(module);
  if (packageModule !== undefined) return packageModule;
  const prefix = `${module.name}.`;
  const submodules = [...modules.values()].filter(({ name }) => name.startsWith(prefix));
  packageModule = module;
  if (submodules.length > 0) {
    packageModule = new PyModule(module.name, {});
    for (const submodule of submodules) packageModule.members.set(submodule.name.slice(prefix.length), submodule);
    for (const [name, member] of module.members) packageModule.members.set(name, member);
  }
  packageCache.set(module, packageModule);
  return packageModule;
}

/**
 * Copies the lists of `module` for each source, so that a mutation of `calendar.mdays` is invisible to other sources.
 */
function isolateListMembers(module: PyModule): PyModule {
  if (![...module.members.values()].some(Array.isArray)) return module;
  const key = `copy of ${module.name}`;
  let copy = executionBudget.moduleState.get(key) as PyModule | undefined;
  if (copy !== undefined) return copy;
  copy = new PyModule(module.name, {});
  for (const [name, member] of module.members) copy.members.set(name, Array.isArray(member) ? [...member] : member);
  executionBudget.moduleState.set(key, copy);
  return copy;
}

function findModule(unit: CompilationUnit, name: string): PyModule {
  const module = unit.modules.get(name);
  if (module === undefined) throw unit.createUnsupportedError(`the module ${name}`);
  return isolateListMembers(module);
}

export function findMember(unit: CompilationUnit, moduleName: string, name: string, line: number = unit.line): Value {
  const module = attachSubmodules(findModule(unit, moduleName), unit.modules);
  if (!module.members.has(name)) throw unit.createUnsupportedError(`${moduleName}.${name}`, line);
  return module.getAttribute(name);
}

/** Whether the running source imports `type` by name. */
export function isImported(type: PyType): boolean {
  return executionBudget.moduleState.get(type.name) === type;
}

/** Creates a placeholder that is valid only in a function annotation. */
function createUnusablePlaceholder(unit: CompilationUnit, variable: string, construct: string): Value {
  unit.checks.unusableGlobals.set(variable, construct);
  return new SpecialForm(construct);
}

export function compileImport(scope: Scope, { fromModule, names }: Import): Executor {
  const { unit } = scope;
  const assignments: [Assigner, Value][] = [];
  const addAssignment = (name: string, value: Value): void => {
    if (value instanceof PyType) executionBudget.moduleState.set(value.name, value);
    const module = value instanceof PyModule ? value : null;
    if (module?.name === "os") unit.checks.osImportLine ??= unit.line;
    for (const [memberName, memberValue] of module?.members ?? []) {
      if (memberValue instanceof PyModule) unit.checks.definedAttributes.add(memberName);
    }
    assignments.push([scope.compileStore({ kind: "name", name, line: unit.line }, module), value]);
  };
  for (const { name, target, hasAlias } of names) {
    if (fromModule === "__future__" && name === "annotations") {
      unit.postponesAnnotations = true;
    } else if (target === null) {
      if (scope.kind !== "module") throw unit.createUnsupportedError("import * outside the top level");
      const module = findModule(unit, fromModule as string);
      consumeSteps(module.members.size * 10);
      for (const memberName of module.members.keys()) addAssignment(memberName, module.getAttribute(memberName));
    } else if (fromModule !== null && scope.kind === "module" && isImportOnlyName(fromModule, name)) {
      addAssignment(target.name, createUnusablePlaceholder(unit, target.name, `${fromModule}.${name}`));
    } else if (fromModule !== null) {
      addAssignment(target.name, findMember(unit, fromModule, name, target.line));
    } else {
      const module = findModule(unit, name);
      addAssignment(
        target.name,
        attachSubmodules(hasAlias ? module : findModule(unit, name.split(".")[0]), unit.modules),
      );
    }
  }
  unit.weight += assignments.length;
  return (frame) => {
    for (const [store, value] of assignments) store(frame, value);
  };
}
