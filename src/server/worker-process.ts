// A worker process, which accepts connections and runs episodes.
import cluster, { type Worker } from "node:cluster";
import type { PrimaryMethods } from "./primary-process.ts";
import { EnvironmentCache } from "./sessions/environment-cache.ts";
import { type OperationName, type PrimaryClient, SessionRegistry } from "./sessions/session-registry.ts";
import type { ServerSettings } from "./settings.ts";
import { RpcChannel } from "./transport/channel.ts";
import { Listener } from "./transport/listener.ts";

export type WorkerMethods = {
  /** Starts listening, and returns the bound port. */
  start(settings: ServerSettings): Promise<number>;
  run(id: string, operation: OperationName, args: unknown[]): unknown;
  /** Stops accepting new episodes, and returns the number whose final reward is still unreported. */
  drain(): number;
  stop(): void;
};

const MAX_SWEEP_INTERVAL_MS = 10_000;

export function runServerWorker(): void {
  let registry: SessionRegistry;
  let listener: Listener;
  const methods: WorkerMethods = {
    async start(settings) {
      const environmentCache = await EnvironmentCache.open(settings);
      const recorder = settings.isRecording ? (record: string) => primaryChannel.call("recordEpisode", record) : null;
      const idleTimeoutMs = settings.idleSeconds * 1000;
      registry = new SessionRegistry(
        (cluster.worker as Worker).id,
        { environmentCache, recorder, isDraining: false },
        primaryClient,
        idleTimeoutMs,
      );
      listener = new Listener(registry, settings);
      const sweepIdleSessions = (): Promise<void> => {
        registry.freeIdleSessions();
        return listener.closeOrphanedSockets();
      };
      setInterval(sweepIdleSessions, Math.min(idleTimeoutMs / 4, MAX_SWEEP_INTERVAL_MS));
      return listener.listen();
    },
    run: (id, operation, args) => registry.runOperation(id, operation, ...(args as [])),
    drain() {
      registry.context.isDraining = true;
      return registry.countPendingRewards();
    },
    stop() {
      registry.discardAllSessions();
      listener.close();
    },
  };
  const primaryChannel = new RpcChannel<PrimaryMethods>(cluster.worker as Worker, methods);
  const primaryClient: PrimaryClient = {
    reserveSession: () => primaryChannel.call("reserveSession"),
    releaseSession: () => primaryChannel.notify("releaseSession"),
    relayOperation: (id, operation, args) => primaryChannel.call("relayOperation", id, operation, args),
    claimName: (name, id) => primaryChannel.call("claimName", name, id),
    closeName: (name) => primaryChannel.call("closeName", name),
    findName: (name) => primaryChannel.call("findName", name),
  };
  // A terminal or a scheduler signals the entire process group. The primary process decides when this worker stops.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  primaryChannel.notify("reportReady");
}
