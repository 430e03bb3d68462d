// Log records are discarded. Python's logging suppresses its own formatting errors, so it never affects a result.
import { ATTRIBUTE_ERROR, createPyError } from "../runtime/exceptions.ts";
import { defineMembers, type NativeBody, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, type PyType } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

const LOG_LEVELS = { NOTSET: 0, DEBUG: 10, INFO: 20, WARNING: 30, WARN: 30, ERROR: 40, CRITICAL: 50, FATAL: 50 };
const LOG_PARAMETERS = "*args, exc_info?, extra?, stack_info?, stacklevel?";

const ignoreCall = (): null => null;

const LOG_FUNCTIONS: Record<string, NativeBody> = Object.fromEntries([
  ...["debug", "info", "warning", "warn", "error", "exception", "critical", "fatal"].map((name) => [
    `${name}(msg, ${LOG_PARAMETERS})`,
    ignoreCall,
  ]),
  [`log(level, msg, ${LOG_PARAMETERS})`, ignoreCall],
]);

const LOGGER = defineMembers(createBuiltInType("Logger", "logging"), {
  methods: { ...LOG_FUNCTIONS, "setLevel(level)": ignoreCall },
  unsupported: `addFilter addHandler callHandlers disabled filter filters findCaller getChild getChildren
    getEffectiveLevel handle handlers hasHandlers isEnabledFor level makeRecord manager name parent propagate
    removeFilter removeHandler root`,
});

class Logger extends PyObject {
  get type(): PyType {
    return LOGGER;
  }
}

/**
 * Python code validates a level name by looking it up on the module, so an unknown uppercase name raises
 * AttributeError.
 */
class LoggingModule extends PyModule {
  override getAttribute(name: string): Value {
    if (this.members.has(name) || /^_|[a-z]|^BASIC_FORMAT$/.test(name)) return super.getAttribute(name);
    throw createPyError(ATTRIBUTE_ERROR, `module 'logging' has no attribute '${name}'`);
  }
}

export const LOGGING_MODULE = new LoggingModule(
  "logging",
  { ...LOG_LEVELS, Logger: LOGGER },
  {
    ...LOG_FUNCTIONS,
    "getLogger(name?)": () => new Logger(),
    "basicConfig(*, level?, format?, datefmt?, force?)": ignoreCall,
  },
);
