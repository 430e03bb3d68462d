// The server's primary process. It runs no episodes: it restarts workers, counts sessions and relays calls between
// workers.
import cluster, { type Worker } from "node:cluster";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { getErrorMessage, RunError } from "../core/errors.ts";
import { withTimeout } from "../core/timeout.ts";
import { SessionNames } from "./protocols/nemo-gym/session-names.ts";
import { RequestError } from "./request-error.ts";
import type { Recorder } from "./sessions/served-episode.ts";
import { createSessionNotFoundError, type OperationName, parseWorkerId } from "./sessions/session-registry.ts";
import type { ServerSettings } from "./settings.ts";
import { RpcChannel } from "./transport/channel.ts";
import type { WorkerMethods } from "./worker-process.ts";

export type PrimaryMethods = Pick<SessionNames, "claimName" | "closeName" | "findName"> & {
  reportReady(): void;
  reserveSession(): void;
  releaseSession(): void;
  relayOperation(id: string, operation: OperationName, args: unknown[]): Promise<unknown>;
  recordEpisode: Recorder;
};

export interface ServerEvents {
  onRecord: Recorder;
  onWarning(warning: string): void;
  /** Called with a fatal error, after which the server stops. */
  onFailure(error: unknown): void;
}

interface WorkerHandle {
  worker: Worker;
  channel: RpcChannel<WorkerMethods>;
  sessionCount: number;
  hasStarted: boolean;
}

const DRAIN_POLL_INTERVAL_MS = 50;
/** A worker that is blocked in a user's environment cannot respond. */
const WORKER_RESPONSE_TIMEOUT_MS = 5000;

export class PrimaryProcess {
  private readonly workerHandles = new Map<number, WorkerHandle>();
  private readonly sessionNames: SessionNames;
  private isStopping = false;
  private port: number | null = null;

  constructor(
    private settings: ServerSettings,
    private readonly events: ServerEvents,
  ) {
    this.sessionNames = new SessionNames(settings.maxSessions);
  }

  /** Starts `workerCount` worker processes, and returns the port that they listen on. */
  async start(workerCount: number): Promise<number> {
    cluster.setupPrimary({
      exec: fileURLToPath(import.meta.resolve("#workers/serve")),
      args: [],
      // A step allocates little, and the default young generation would take 48 MB in each process. Compiled models are
      // promoted to the old generation, which by default grows to four times its live size.
      execArgv: [...process.execArgv, "--max-semi-space-size=4", "--heap-growing-percent=30"],
      serialization: "advanced",
    });
    const [port] = await Promise.all(Array.from({ length: workerCount }, () => this.forkWorker()));
    return port;
  }

  /** Waits until every episode has been scored or `deadlineSignal` aborts. Returns the number of unscored episodes. */
  async drain(deadlineSignal: AbortSignal): Promise<number> {
    this.isStopping = true;
    for (;;) {
      const pendingCounts = await Promise.all(
        Array.from(this.workerHandles.values(), ({ channel }) =>
          withTimeout(
            channel.call("drain").catch(() => 0),
            WORKER_RESPONSE_TIMEOUT_MS,
            1,
          ),
        ),
      );
      const pendingCount = pendingCounts.reduce((sum, count) => sum + count, 0);
      // The delay also lets the responses with the last rewards be flushed.
      await sleep(DRAIN_POLL_INTERVAL_MS);
      if (pendingCount === 0 || deadlineSignal.aborted) return pendingCount;
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    const stopPromises = Array.from(this.workerHandles.values(), async ({ worker, channel }) => {
      const exitPromise = once(worker, "exit");
      // The worker's response arrives after its last record.
      await withTimeout(
        channel.call("stop").catch(() => {}),
        WORKER_RESPONSE_TIMEOUT_MS,
      );
      worker.process.kill("SIGKILL");
      await exitPromise;
    });
    await Promise.all(stopPromises);
  }

  private async forkWorker(): Promise<number> {
    const worker = cluster.fork();
    const workerReady = Promise.withResolvers<void>();
    const channel = new RpcChannel<WorkerMethods>(
      worker.process,
      this.createPrimaryMethods(worker.id, workerReady.resolve),
    );
    const workerHandle: WorkerHandle = { worker, channel, sessionCount: 0, hasStarted: false };
    this.workerHandles.set(worker.id, workerHandle);
    worker.on("exit", () => workerReady.reject(new RunError("a server worker process exited during startup")));
    worker.on("error", () => {});
    worker.on("exit", (code, signal) => {
      this.workerHandles.delete(worker.id);
      workerHandle.channel.rejectPendingCalls();
      if (this.isStopping || !workerHandle.hasStarted) return;
      this.events.onWarning(
        `a server worker process exited (${signal ?? code}) with ${workerHandle.sessionCount} open sessions; starting another`,
      );
      this.forkWorker().catch(this.events.onFailure);
    });
    await workerReady.promise;
    // Workers share a listening socket by requesting the same port. The socket closes with the last worker, and port 0
    // would then bind a different port.
    if (this.port !== null && ![...this.workerHandles.values()].some(({ hasStarted }) => hasStarted))
      this.settings = { ...this.settings, port: this.port };
    this.port = await workerHandle.channel.call("start", this.settings).catch((error) => {
      throw new RunError(`cannot serve: ${getErrorMessage(error)}`);
    });
    workerHandle.hasStarted = true;
    return this.port;
  }

  private createPrimaryMethods(workerId: number, onReady: () => void): PrimaryMethods {
    const { workerHandles, sessionNames } = this;
    const adjustSessionCount = (delta: number): void => {
      const workerHandle = workerHandles.get(workerId);
      if (workerHandle) workerHandle.sessionCount += delta;
    };
    return {
      reportReady: onReady,
      reserveSession: () => {
        const { maxSessions } = this.settings;
        let openSessionCount = 0;
        for (const { sessionCount } of workerHandles.values()) openSessionCount += sessionCount;
        if (openSessionCount >= maxSessions)
          throw new RequestError(
            "capacity",
            `the server has reached its limit of ${maxSessions} open sessions; close a session, or increase --max-sessions`,
          );
        adjustSessionCount(1);
      },
      releaseSession: () => adjustSessionCount(-1),
      relayOperation: async (id, operation, args) => {
        const ownerHandle = workerHandles.get(parseWorkerId(id));
        if (ownerHandle === undefined) throw createSessionNotFoundError();
        return ownerHandle.channel.call("run", id, operation, args);
      },
      recordEpisode: this.events.onRecord,
      claimName: (name, id) => sessionNames.claimName(name, id),
      closeName: (name) => sessionNames.closeName(name),
      findName: (name) => sessionNames.findName(name),
    };
  }
}
