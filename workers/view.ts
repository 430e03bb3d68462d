import { createWorkerEntry } from "../src/pool/worker-entry.ts";
import { createHandler } from "../src/viewer/index/summarize.ts";

export default createWorkerEntry(createHandler);
