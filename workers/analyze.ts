import { createHandler } from "../src/analysis/analysis-handler.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
