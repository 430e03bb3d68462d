import { createHandler } from "../src/engine/shard/scripted-shard.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

export default createWorkerEntry(createHandler);
