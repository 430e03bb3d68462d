// Stores one worker process's sessions, and relays operations on other sessions. A session id starts with its worker's
// id.
import { randomUUID } from "node:crypto";
import type { Tool } from "../../core/messages.ts";
import { BoundedMap } from "../bounded-map.ts";
import type { MaybePromise } from "../maybe-promise.ts";
import type { RowIdentity } from "../protocols/nemo-gym/rows.ts";
import type { NamedSession } from "../protocols/nemo-gym/session-names.ts";
import { RequestError } from "../request-error.ts";
import { ClientSession, DRAINING_MESSAGE, type RowBinding, type WorkerContext } from "./client-session.ts";

type ClientSessionOperation = "reset" | "step" | "end" | "getState" | "getTools" | "isRunning" | "attach";
type BindingUpdate = Pick<RowBinding, "isReleased" | "result">;
type SessionOperations = Pick<ClientSession, ClientSessionOperation> & {
  free(): void;
  /** Throws if the session does not exist. It does not reset the idle timer. */
  probe(): void;
  /** Returns the binding of an open or recently freed session. */
  getBinding(): RowBinding | undefined;
  /** Frees a NeMo Gym session, and merges `bindingUpdate` into its binding. */
  retire(bindingUpdate: BindingUpdate): void;
};
export type OperationName = keyof SessionOperations;
type OperationResult<Name extends OperationName> = Awaited<ReturnType<SessionOperations[Name]>>;

const RETIRED_BINDING_CAPACITY = 16_384;

/** The methods of the primary process that a worker calls. */
export interface PrimaryClient {
  /** Reserves capacity for one session. Throws if `maxSessions` are already open. */
  reserveSession(): Promise<void>;
  releaseSession(): void;
  relayOperation(sessionId: string, operation: OperationName, args: unknown[]): Promise<unknown>;
  claimName(name: string, sessionId: string): Promise<NamedSession>;
  closeName(name: string): Promise<NamedSession>;
  findName(name: string): Promise<NamedSession | undefined>;
}

export function parseWorkerId(sessionId: string): number {
  return Number.parseInt(sessionId, 10);
}

export function createSessionNotFoundError(): RequestError {
  return new RequestError("unknown", "session not found: it was closed or scored, or its idle timeout expired");
}

export class SessionRegistry {
  private readonly sessions = new Map<string, ClientSession>();
  private readonly retiredBindings = new BoundedMap<string, RowBinding>(RETIRED_BINDING_CAPACITY);

  constructor(
    private readonly workerId: number,
    readonly context: WorkerContext,
    readonly primary: PrimaryClient,
    private readonly idleTimeoutMs: number,
  ) {}

  /** Returns the new session's id. */
  async openSession(): Promise<string> {
    if (this.context.isDraining) throw new RequestError("capacity", DRAINING_MESSAGE);
    await this.primary.reserveSession();
    const sessionId = `${this.workerId}-${randomUUID()}`;
    this.sessions.set(sessionId, new ClientSession(sessionId, this.context));
    return sessionId;
  }

  /** Opens a session and resets it. If the reset fails, the session is freed. */
  async openAndReset(
    request: Record<string, unknown>,
    identity?: RowIdentity,
  ): Promise<[sessionId: string, resetResult: OperationResult<"reset">]> {
    const sessionId = await this.openSession();
    try {
      return [sessionId, await this.runOperation(sessionId, "reset", request, identity)];
    } catch (error) {
      this.freeSession(sessionId);
      throw error;
    }
  }

  /** Runs `operation` on a session, relaying it if another process owns the session. */
  runOperation<Name extends OperationName>(
    sessionId: string,
    operation: Name,
    ...args: Parameters<SessionOperations[Name]>
  ): MaybePromise<OperationResult<Name>> {
    const session = this.sessions.get(sessionId);
    if (session === undefined && parseWorkerId(sessionId) !== this.workerId)
      return this.primary.relayOperation(sessionId, operation, args) as Promise<OperationResult<Name>>;
    if (operation === "getBinding") return this.getBinding(sessionId) as OperationResult<Name>;
    if (operation === "retire") return this.retireSession(sessionId, args[0] as BindingUpdate) as OperationResult<Name>;
    if (session === undefined) throw createSessionNotFoundError();
    if (operation === "probe") return undefined as OperationResult<Name>;
    if (operation === "free") return this.freeSession(sessionId) as OperationResult<Name>;
    session.lastUsedTime = performance.now();
    return (session[operation as ClientSessionOperation] as (...args: unknown[]) => OperationResult<Name>)(...args);
  }

  /** Returns the tools of a session's episode, or those of the base environment if `sessionId` is null. */
  getTools(sessionId: string | null): MaybePromise<readonly Tool[]> {
    return sessionId === null
      ? this.context.environmentCache.baseEnvironment.chat.tools
      : this.runOperation(sessionId, "getTools");
  }

  /** Like `runOperation`, but returns null on a `RequestError`, such as for a session that no longer exists. */
  async tryRunOperation<Name extends OperationName>(
    sessionId: string,
    operation: Name,
    ...args: Parameters<SessionOperations[Name]>
  ): Promise<{ result: OperationResult<Name> } | null> {
    try {
      return { result: await this.runOperation(sessionId, operation, ...args) };
    } catch (error) {
      if (error instanceof RequestError) return null;
      throw error;
    }
  }

  freeIdleSessions(): void {
    const idleCutoffTime = performance.now() - this.idleTimeoutMs;
    for (const [sessionId, { lastUsedTime }] of this.sessions)
      if (lastUsedTime < idleCutoffTime) this.freeSession(sessionId);
  }

  /** Discards all sessions at shutdown. No trainer ended their episodes, so none is scored. */
  discardAllSessions(): void {
    this.sessions.clear();
  }

  countPendingRewards(): number {
    let pendingCount = 0;
    for (const session of this.sessions.values()) pendingCount += Number(session.hasPendingReward);
    return pendingCount;
  }

  private getBinding(sessionId: string): RowBinding | undefined {
    return this.sessions.get(sessionId)?.binding ?? this.retiredBindings.get(sessionId);
  }

  private retireSession(sessionId: string, bindingUpdate: BindingUpdate): void {
    this.freeSession(sessionId);
    const binding = this.retiredBindings.get(sessionId);
    if (binding) Object.assign(binding, bindingUpdate);
  }

  private freeSession(sessionId: string): void {
    const session = this.sessions.get(sessionId);
    if (session === undefined) return;
    this.sessions.delete(sessionId);
    if (session.binding) this.retiredBindings.set(sessionId, { identity: session.binding.identity, prompt: "" });
    this.primary.releaseSession();
    session.close();
  }
}
