import { createHandler } from "../src/engine/shard/seed-index.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
