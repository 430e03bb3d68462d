import { createHandler } from "../src/analysis/seed-scores.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
