// Functions and generators that the source defines.
import {
  createPyError,
  createValueError,
  executionState,
  isException,
  RaisedException,
  RUNTIME_ERROR,
  STOP_ITERATION,
} from "../../runtime/exceptions.ts";
import { PyFunction } from "../../runtime/functions.ts";
import { type NextFunction, PyIterator } from "../../runtime/iteration.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../../runtime/limits.ts";
import type { Keywords, Value } from "../../runtime/values.ts";
import { type Executor, Frame, YieldedValue } from "../frames.ts";
import type { Defaults, FunctionMetadata } from "./parameters.ts";

/** A function's compiled body, the slot count of its frame, and the steps that each call consumes. */
interface CompiledCode {
  run: Executor;
  slotCount: number;
  stepCost: number;
  /** The amount that one call adds to the recursion depth. */
  depthCost: number;
}

export class SourceFunction extends PyFunction {
  constructor(
    readonly metadata: FunctionMetadata,
    readonly defaults: Defaults,
    private readonly code: CompiledCode,
    readonly closure: Frame,
  ) {
    super(metadata.name, metadata.parameters, (args, keywords) => {
      const result = this.tryCall(args, keywords);
      if (result instanceof RaisedException) throw result.exception;
      return result;
    });
  }

  /** Like `call`, but an exception raised directly by the function may be returned instead of thrown. */
  tryCall(args: readonly Value[], keywords: Keywords): Value | RaisedException {
    const { metadata, code } = this;
    const values = metadata.bindArguments(args, keywords, this.defaults);
    const frame = new Frame(this.closure, code.slotCount);
    for (let index = 0; index < values.length; index++) frame.slots[index] = values[index];
    consumeSteps(code.stepCost);
    if (metadata.isGenerator) return startGenerator(code, frame);
    const { line } = executionState;
    enterRecursiveCall(code.depthCost);
    try {
      return (code.run(frame) as Value | RaisedException | undefined) ?? null;
    } finally {
      leaveRecursiveCall(code.depthCost);
      executionState.line = line;
    }
  }
}

function startGenerator({ run, depthCost }: CompiledCode, frame: Frame): PyIterator {
  frame.resumeStack = [];
  return createGenerator(() => {
    const completion = run(frame);
    return completion instanceof YieldedValue ? completion.value : undefined;
  }, depthCost);
}

/** `advance` is not called again after it has returned undefined or thrown. */
export function createGenerator(advance: NextFunction, depthCost: number = 1): PyIterator {
  let state: "waiting" | "running" | "finished" = "waiting";
  return new PyIterator(() => {
    if (state === "finished") return undefined;
    if (state === "running") throw createValueError("generator already executing");
    const { line } = executionState;
    let item: Value | undefined;
    enterRecursiveCall(depthCost);
    state = "running";
    try {
      item = advance();
      return item;
    } catch (error) {
      throw isException(error, STOP_ITERATION) ? createPyError(RUNTIME_ERROR, "generator raised StopIteration") : error;
    } finally {
      state = item === undefined ? "finished" : "waiting";
      leaveRecursiveCall(depthCost);
      executionState.line = line;
    }
  });
}
