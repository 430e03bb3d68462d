import { createHandler } from "../src/engine/shard/model-shard.ts";
import { createWorkerEntry } from "../src/pool/worker-entry.ts";

// After a fatal error the handler rejects every task. A new one would send more requests before the pool closes.
export default createWorkerEntry(createHandler, { keepsFailedHandler: true });
