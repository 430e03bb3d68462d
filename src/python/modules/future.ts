import { PyModule } from "../runtime/natives.ts";

/** The compiler handles `annotations`. The other features are always enabled in Python 3.12. */
const FEATURE_NAMES =
  "annotations absolute_import division generator_stop print_function unicode_literals with_statement";

export const FUTURE_MODULE = new PyModule(
  "__future__",
  Object.fromEntries(FEATURE_NAMES.split(" ").map((name) => [name, null])),
);
