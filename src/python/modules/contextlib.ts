import { ContextManager } from "../runtime/context-managers.ts";
import type { PyException } from "../runtime/exceptions.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { createBuiltInType, PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

const SUPPRESS_TYPE = createBuiltInType("suppress", "contextlib");

class SuppressContext extends ContextManager {
  readonly type = SUPPRESS_TYPE;

  constructor(private readonly exceptionTypes: readonly PyType[]) {
    super();
  }

  override suppressesException(error: PyException): boolean {
    consumeSteps(this.exceptionTypes.length);
    return this.exceptionTypes.some((type) => error.type.isSubtypeOf(type));
  }
}

function createSuppressContext(exceptionTypes: Value[]): SuppressContext {
  if (!exceptionTypes.every((type) => type instanceof PyType))
    throw new Unsupported("suppress() with an argument that is not a class");
  return new SuppressContext(exceptionTypes);
}

export const CONTEXTLIB_MODULE = new PyModule("contextlib", {}, { "suppress(*exceptions)": createSuppressContext });
