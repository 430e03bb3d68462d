import { createHandler } from "../src/engine/shard/export-shard.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
