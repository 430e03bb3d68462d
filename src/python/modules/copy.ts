import { copyValue, deepCopy } from "../runtime/copy.ts";
import { PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

export const COPY_MODULE = new PyModule(
  "copy",
  {},
  {
    "copy(x)": (value: Value) => copyValue(value, (member) => member),
    "deepcopy(x)": (value: Value) => deepCopy(value),
  },
);
