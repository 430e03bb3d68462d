import { runServerWorker } from "../src/server/worker-process.ts";

runServerWorker();
