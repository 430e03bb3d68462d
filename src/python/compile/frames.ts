// Source compiles to a tree of closures. All sources share the closures' code, so V8 optimises it once, and a new model
// is fast from its first check. This file defines the closure types and their run-time state.
import type { RaisedException } from "../runtime/exceptions.ts";
import type { Value } from "../runtime/values.ts";
import type { ClassBody } from "./support/class-body.ts";

/** The variables of one execution of a scope. */
export class Frame {
  readonly slots: (Value | undefined)[];
  /** Set only in the frame of a class statement. */
  classBody: ClassBody | null = null;
  /** In a suspended generator: the resume point of each statement that encloses the yield, outermost last. */
  resumeStack: unknown[] | null = null;

  constructor(
    readonly parent: Frame | null,
    slotCount: number,
  ) {
    this.slots = new Array(slotCount);
  }

  getAncestor(levelCount: number): Frame {
    let frame: Frame = this;
    for (let level = 0; level < levelCount; level++) frame = frame.parent as Frame;
    return frame;
  }

  /** Returns the resume point that the calling statement saved, or undefined if the statement is not resuming. */
  popResumePoint<ResumePoint>(): ResumePoint | undefined {
    return this.resumeStack === null ? undefined : (this.resumeStack.pop() as ResumePoint | undefined);
  }

  /** Returns `completion`, and saves the calling statement's `resumePoint` if `completion` is a yield. */
  suspendIfYielded(completion: Completion, resumePoint: unknown): Completion {
    if (this.resumeStack !== null && completion instanceof YieldedValue) this.resumeStack.push(resumePoint);
    return completion;
  }
}

export class YieldedValue {
  constructor(readonly value: Value) {}
}

export const BREAK = Symbol("break");
export const CONTINUE = Symbol("continue");

/**
 * How a statement completes: undefined for normal completion, a Value for a return, or a raise, yield, break or
 * continue.
 */
export type Completion = undefined | Value | RaisedException | YieldedValue | typeof BREAK | typeof CONTINUE;

export type Evaluator<Result = Value> = (frame: Frame) => Result;
export type Condition = Evaluator<boolean>;
export type Executor = Evaluator<Completion>;
export type Assigner = (frame: Frame, value: Value) => void;
