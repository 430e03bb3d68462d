import { Unsupported } from "../runtime/exceptions.ts";
import type { PyModule } from "../runtime/natives.ts";
import { StaticChecks } from "./checks.ts";
import type { Globals } from "./globals.ts";

const WEIGHT_PER_STEP = 8;
const NESTING_PER_DEPTH_UNIT = 8;

/** The state shared by all scopes of one compilation. */
export class CompilationUnit {
  readonly checks = new StaticChecks();
  /** The line of the statement being compiled. */
  line = 1;
  /** True after `from __future__ import annotations`. */
  postponesAnnotations = false;
  /** The size of the code compiled so far: about 1 per operation. */
  weight = 0;
  private nestingDepth = 0;
  private maxNestingDepth = 0;

  constructor(
    readonly globals: Globals,
    readonly modules: ReadonlyMap<string, PyModule>,
  ) {}

  /**
   * Returns the steps that one execution of the code compiled since `startWeight` consumes, in proportion to its size.
   */
  computeStepCost(startWeight: number): number {
    return 1 + Math.floor((this.weight - startWeight) / WEIGHT_PER_STEP);
  }

  /** Runs `compileNode` for an expression or a block, which adds frames to the JavaScript stack when it is evaluated. */
  compileNested<T>(compileNode: () => T): T {
    this.maxNestingDepth = Math.max(this.maxNestingDepth, ++this.nestingDepth);
    try {
      return compileNode();
    } finally {
      this.nestingDepth--;
    }
  }

  /**
   * Returns the result of `compileBody` and its depth cost: the recursion depth that one execution consumes, based on
   * its maximum nesting.
   */
  measureDepthCost<T>(compileBody: () => T): [body: T, depthCost: number] {
    const { nestingDepth, maxNestingDepth } = this;
    this.maxNestingDepth = nestingDepth;
    const body = compileBody();
    const depthCost = Math.max(1, Math.ceil((this.maxNestingDepth - nestingDepth) / NESTING_PER_DEPTH_UNIT));
    this.maxNestingDepth = Math.max(this.maxNestingDepth, maxNestingDepth);
    return [body, depthCost];
  }

  createUnsupportedError(construct: string, line: number = this.line): Unsupported {
    return new Unsupported(construct, line);
  }
}
