// Name resolution, and the closures that load, store and delete a name.
import { BUILT_INS } from "../builtins/index.ts";
import {
  createPyError,
  NAME_ERROR,
  type PyException,
  UNBOUND_LOCAL_ERROR,
  Unsupported,
} from "../runtime/exceptions.ts";
import type { PyModule } from "../runtime/natives.ts";
import { type Block, createEmptyBlock, type Name } from "../syntax/ast.ts";
import type { Assigner, Evaluator, Frame } from "./frames.ts";
import { createUndefinedNameError } from "./globals.ts";
import type { ClassBody } from "./support/class-body.ts";
import type { CompilationUnit } from "./unit.ts";

/**
 * A "generator" scope belongs to a generator expression, a "postponed" scope to an annotation that is evaluated later,
 * and a "generic" scope contains type parameters.
 */
type ScopeKind = "module" | "function" | "class" | "comprehension" | "generator" | "generic" | "postponed";

export interface Variable {
  slot: number;
}

const EMPTY_BLOCK: Block = createEmptyBlock();

function createUnboundVariableError(name: string, isLocal: boolean): PyException {
  const messageSuffix = `variable '${name}' where it is not associated with a value`;
  return isLocal
    ? createPyError(UNBOUND_LOCAL_ERROR, `cannot access local ${messageSuffix}`)
    : createPyError(NAME_ERROR, `cannot access free ${messageSuffix} in enclosing scope`);
}

/** Each execution of a scope has a Frame, except that a postponed annotation uses the frame of its class. */
export class Scope {
  /** Parameters come first. Empty for a class scope, which stores its names in the class body's namespace. */
  readonly variables = new Map<string, Variable>();
  /** The number of loops that enclose the statement being compiled. */
  loopDepth = 0;
  /**
   * The exception slots of the enclosing except clauses. Null for a finally clause, which may have no active exception.
   */
  readonly exceptionSlots: (number | null)[] = [];
  /**
   * For each enclosing try or with statement: whether discarding a suspended generator would run part of that
   * statement.
   */
  readonly cleanupFlags: boolean[] = [];
  /** In a function scope: loads the first parameter, which `super()` reads. */
  loadReceiver: Evaluator | null = null;
  /** The number of slots in this scope's frame. Final only after the scope has been compiled. */
  slotCount = 0;
  private readonly depth: number;

  /** `qualifiedNamePrefix` is prepended to the names of functions and classes defined in this scope. */
  constructor(
    readonly unit: CompilationUnit,
    readonly kind: ScopeKind,
    readonly parent: Scope | null,
    readonly block: Block = EMPTY_BLOCK,
    readonly qualifiedNamePrefix: string = parent?.qualifiedNamePrefix ?? "",
    parameters: readonly { name: string }[] = [],
  ) {
    this.depth = parent === null ? 0 : parent.depth + (kind === "postponed" ? 0 : 1);
    for (const name of block.nonlocals) {
      if (!parent?.findBindingScope(name, false))
        throw unit.createUnsupportedError(`nonlocal ${name} without an enclosing binding`);
    }
    if (kind === "class") return;
    for (const { name } of parameters) this.variables.set(name, { slot: this.allocateSlot() });
    for (const name of block.boundNames) {
      if (this.hasBinding(name) && !this.variables.has(name)) this.variables.set(name, { slot: this.allocateSlot() });
    }
  }

  createChild(
    kind: ScopeKind,
    block?: Block,
    qualifiedNamePrefix?: string,
    parameters?: readonly { name: string }[],
  ): Scope {
    return new Scope(this.unit, kind, this, block, qualifiedNamePrefix, parameters);
  }

  get isComprehension(): boolean {
    return this.kind === "comprehension" || this.kind === "generator";
  }

  allocateSlot(): number {
    return this.slotCount++;
  }

  private hasBinding(name: string): boolean {
    const { boundNames, globals, nonlocals } = this.block;
    return boundNames.has(name) && !globals.has(name) && !nonlocals.has(name);
  }

  /**
   * Returns the scope that binds `name`, or null for a global. A class's names are not visible in its nested functions.
   */
  findBindingScope(name: string, isClassVisible: boolean = true): Scope | null {
    if (this.kind !== "class" || isClassVisible) {
      if (this.kind === "postponed" ? isClassVisible : this.hasBinding(name)) return this;
      if (this.block.globals.has(name)) return null;
    }
    return this.parent?.findBindingScope(name, isClassVisible && this.kind === "generic") ?? null;
  }

  /** Returns the Variable for `name`, `name` itself for a global, or undefined for a name in a class body. */
  findVariable(name: string, bindingScope: Scope | null = this.findBindingScope(name)): Variable | string | undefined {
    return bindingScope === null ? name : bindingScope.variables.get(name);
  }

  /** Compiles a load of the class body of `classScope`, which is this scope or an enclosing scope. */
  compileClassBodyLoad(classScope: Scope): Evaluator<ClassBody> {
    const levelCount = this.depth - classScope.depth;
    return (frame) => frame.getAncestor(levelCount).classBody as ClassBody;
  }

  /**
   * If `isChecked` is false, a name that is never assigned raises NameError at run time instead of being rejected
   * statically.
   */
  compileLoad(node: Name, isChecked: boolean = true): Evaluator {
    const { name } = node;
    const bindingScope = this.findBindingScope(name);
    if (bindingScope === null) {
      if (isChecked) this.unit.checks.recordGlobalUse(node);
      return this.compileGlobalLoad(name);
    }
    if (bindingScope.kind !== "postponed" && bindingScope.kind !== "class")
      return this.compileVariableLoad(name, bindingScope);
    const getClassBody = this.compileClassBodyLoad(bindingScope);
    return bindingScope.kind === "class"
      ? (frame) => getClassBody(frame).loadName(name)
      : (frame) => getClassBody(frame).resolveName(name);
  }

  private compileGlobalLoad(name: string): Evaluator {
    const { values } = this.unit.globals;
    const slot = this.unit.globals.resolveSlot(name);
    return () => {
      const value = values[slot];
      if (value === undefined) throw createUndefinedNameError(name);
      return value;
    };
  }

  private compileVariableLoad(name: string, bindingScope: Scope): Evaluator {
    const { slot } = bindingScope.variables.get(name) as Variable;
    const levelCount = this.depth - bindingScope.depth;
    let enclosingScope: Scope = this;
    while (enclosingScope.kind === "comprehension" && enclosingScope !== bindingScope)
      enclosingScope = enclosingScope.parent as Scope;
    const isLocal = enclosingScope === bindingScope;
    return (frame) => {
      const value = (levelCount === 0 ? frame : frame.getAncestor(levelCount)).slots[slot];
      if (value === undefined) throw createUnboundVariableError(name, isLocal);
      return value;
    };
  }

  /** `module` is non-null when an import assigns a module to the name. */
  compileStore(node: Name, module: PyModule | null = null): Assigner {
    const { unit } = this;
    const { name } = node;
    const bindingScope = this.findBindingScope(name);
    if (bindingScope?.kind === "postponed")
      throw unit.createUnsupportedError("an assignment in an annotation", node.line);
    if (bindingScope?.kind === "class") {
      unit.checks.recordMemberDefinition(node);
      const getClassBody = this.compileClassBodyLoad(bindingScope);
      return (frame, value) => getClassBody(frame).storeName(name, value);
    }
    if (bindingScope === null) unit.checks.recordGlobalAssignment(name);
    unit.checks.recordVariableAssignment(this.findVariable(name, bindingScope) as Variable | string, module);
    return this.createSetter(name, bindingScope);
  }

  /**
   * Compiles a check that fails, as `del` does, if the name is unbound in its own scope. Outer bindings are ignored.
   */
  compileBoundCheck(node: Name): Evaluator<unknown> {
    const { name } = node;
    const [load, bindingScope] = [this.compileLoad(node), this.findBindingScope(name)];
    if (bindingScope === null && BUILT_INS.has(name)) {
      return (frame) => {
        if (load(frame) === BUILT_INS.get(name)) throw new Unsupported(`deleting the built-in ${name}`);
      };
    }
    if (bindingScope?.kind !== "class") return load;
    const getClassBody = this.compileClassBodyLoad(bindingScope);
    return (frame) => {
      if (!getClassBody(frame).namespace.has(name)) throw createUndefinedNameError(name);
    };
  }

  /** Compiles the unbinding of a name, which succeeds even if the name is already unbound. */
  compileUnbind({ name }: Name): Evaluator<unknown> {
    const bindingScope = this.findBindingScope(name);
    if (bindingScope?.kind === "class") {
      const getClassBody = this.compileClassBodyLoad(bindingScope);
      return (frame) => getClassBody(frame).namespace.delete(name);
    }
    const setValue = this.createSetter(name, bindingScope);
    return (frame) => setValue(frame, bindingScope === null ? BUILT_INS.get(name) : undefined);
  }

  private createSetter(
    name: string,
    bindingScope: Scope | null,
  ): (frame: Frame, value: Frame["slots"][number]) => void {
    if (bindingScope === null) {
      const { values } = this.unit.globals;
      const slot = this.unit.globals.resolveSlot(name);
      return (_frame, value) => {
        values[slot] = value;
      };
    }
    const { slot } = bindingScope.variables.get(name) as Variable;
    const levelCount = this.depth - bindingScope.depth;
    return (frame, value) => {
      (levelCount === 0 ? frame : frame.getAncestor(levelCount)).slots[slot] = value;
    };
  }
}
