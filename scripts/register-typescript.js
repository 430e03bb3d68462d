// Lets Node import the source, for tests and benchmarks. Node's own type stripping rejects parameter properties.
import { readFileSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);

registerHooks({
  load(url, context, loadNext) {
    if (!/\.ts(\?|$)/.test(url)) return loadNext(url, context);
    const path = fileURLToPath(url);
    // Required here, because worker threads inherit this hook and load only the bundle.
    const { code, errors } = require("rolldown/utils").transformSync(path, readFileSync(path, "utf8"));
    if (errors.length > 0) throw errors[0];
    return { format: "module", source: code, shortCircuit: true };
  },
});
