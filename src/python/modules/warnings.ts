// Warnings are discarded. Under Python's default filters they never affect a result.
import { ContextManager } from "../runtime/context-managers.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { PyModule } from "../runtime/natives.ts";
import { createBuiltInType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

const CATCH_WARNINGS = createBuiltInType("catch_warnings", "warnings");
const NON_RAISING_ACTIONS: readonly Value[] = ["ignore", "default", "always", "module", "once"];

class CatchWarningsContext extends ContextManager {
  readonly type = CATCH_WARNINGS;
}

function addFilter(action: Value): null {
  if (!NON_RAISING_ACTIONS.includes(action)) throw new Unsupported("a filter that turns warnings into errors");
  return null;
}

export const WARNINGS_MODULE = new PyModule(
  "warnings",
  {},
  {
    "warn(message, category?, stacklevel?, source?)": () => null,
    "simplefilter(action, category?)": addFilter,
    "filterwarnings(action, message?, category?, module?)": addFilter,
    "catch_warnings()": () => new CatchWarningsContext(),
  },
);
