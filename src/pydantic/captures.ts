// Records the models and values that Pydantic captures from running source, which may be unreachable from its
// variables.

import type { Value } from "../python/runtime/values.ts";
import type { ModelClass } from "./model/model-class.ts";

export interface Captures {
  /** The models defined so far. Their validators are built afterwards. */
  models: ModelClass[];
  /** Functions and defaults, which may hold state. */
  capturedValues: Value[];
}

let activeCaptures: Captures | null = null;

export function recordCaptures<T>(run: (captures: Captures) => T): T {
  activeCaptures = { models: [], capturedValues: [] };
  try {
    return run(activeCaptures);
  } finally {
    activeCaptures = null;
  }
}

export function recordModel(model: ModelClass): void {
  activeCaptures?.models.push(model);
}

export function captureValue(value: Value | undefined): void {
  if (typeof value === "object" && value !== null) activeCaptures?.capturedValues.push(value);
}
