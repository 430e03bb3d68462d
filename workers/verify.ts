import { createHandler } from "../src/engine/shard/verify-file.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
