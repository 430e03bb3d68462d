import { ContextManager } from "../../runtime/context-managers.ts";
import { createBuiltInType } from "../../runtime/types.ts";
import { getCurrentContext, type PyContext, setContext } from "./context.ts";

const CONTEXT_MANAGER = createBuiltInType("ContextManager", "decimal");

/** The context manager returned by `localcontext()`. */
export class LocalContext extends ContextManager {
  readonly type = CONTEXT_MANAGER;
  private readonly outerContext = getCurrentContext();

  constructor(private readonly innerContext: PyContext) {
    super();
  }

  override enter(): PyContext {
    return setContext(this.innerContext);
  }

  override exit(): void {
    setContext(this.outerContext);
  }
}
