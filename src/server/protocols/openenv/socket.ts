import type { WebSocket } from "ws";
import { isObject } from "../../../core/arguments.ts";
import { quoteValue } from "../../../core/errors.ts";
import { catchError, chainResult, type MaybePromise } from "../../maybe-promise.ts";
import { RequestError, toRequestError } from "../../request-error.ts";
import type { SessionRegistry } from "../../sessions/session-registry.ts";
import { MAX_MESSAGE_BYTES } from "../../settings.ts";
import { parseJsonObject } from "../../transport/json.ts";
import { applyAction, createResetResponse, createStepResponse, type StepResponse } from "./actions.ts";
import { handleRpcRequest } from "./json-rpc.ts";

export const CLOSE_CODE_GOING_AWAY = 1001;
const CLOSE_CODE_TRY_AGAIN_LATER = 1013;

function createErrorFrame(error: unknown): object {
  const { message, code } = toRequestError(error);
  return { type: "error", data: { message, code } };
}

function createObservationFrame(data: StepResponse): object {
  return { type: "observation", data };
}

/** One WebSocket connection. Its requests are handled one at a time, in order. */
export class WebSocketConnection {
  private sessionId = "";
  private readonly requestQueue: (() => MaybePromise<void>)[] = [];
  /** The error that prevented opening a session. The client reads it as the response to its first request. */
  private openError: unknown;
  private openErrorTime = 0;

  /** With `existingSessionId`, the connection attaches to that session, which stays open after the socket closes. */
  constructor(
    private readonly socket: WebSocket,
    private readonly registry: SessionRegistry,
    private readonly existingSessionId: string | null,
  ) {
    this.enqueueRequest(() => this.attachSession());
    socket.on("message", (data) => this.enqueueRequest(() => this.handleMessage(data.toString())));
    socket.on("close", () => this.enqueueRequest(() => this.detachSession()));
    // `ws` has already closed the socket, with the close code for an invalid or oversized frame.
    socket.on("error", () => {});
  }

  /** Closes the socket if its session no longer exists. */
  async closeIfOrphaned(): Promise<void> {
    const isOrphaned =
      this.openError === undefined
        ? this.sessionId !== "" && !(await this.registry.tryRunOperation(this.sessionId, "probe"))
        : performance.now() - this.openErrorTime > 1000;
    if (isOrphaned) this.socket.close(CLOSE_CODE_GOING_AWAY, "the session was closed, or its idle timeout expired");
  }

  private enqueueRequest(request: () => MaybePromise<void>): void {
    // Backpressure: the socket is paused while a client's pipelined requests are queued.
    if (this.requestQueue.push(request) > 1) this.socket.pause();
    else this.processQueue();
  }

  private processQueue(): void {
    const { requestQueue, socket } = this;
    for (; requestQueue.length > 0; requestQueue.shift()) {
      const pendingResult = catchError(requestQueue[0], () => socket.terminate());
      if (pendingResult === undefined) continue;
      void pendingResult.then(() => {
        requestQueue.shift();
        this.processQueue();
      });
      return;
    }
    if (socket.isPaused) socket.resume();
  }

  private async attachSession(): Promise<void> {
    try {
      const sessionId = this.existingSessionId ?? (await this.registry.openSession());
      await this.registry.runOperation(sessionId, "attach", true);
      this.sessionId = sessionId;
    } catch (error) {
      this.openError = error;
      this.openErrorTime = performance.now();
      this.socket.send(JSON.stringify(createErrorFrame(error)));
    }
  }

  private async detachSession(): Promise<void> {
    if (this.sessionId === "") return;
    await (this.existingSessionId === null
      ? this.registry.tryRunOperation(this.sessionId, "free")
      : this.registry.tryRunOperation(this.sessionId, "attach", false));
  }

  private handleMessage(text: string): MaybePromise<void> {
    const { socket } = this;
    if (this.openError !== undefined) return socket.close(CLOSE_CODE_TRY_AGAIN_LATER);
    return chainResult(
      catchError(() => this.dispatchMessage(text), createErrorFrame),
      (frame) => (frame === null ? socket.close() : this.sendFrame(JSON.stringify(frame))),
    );
  }

  /** Backpressure: if the send buffer exceeds MAX_MESSAGE_BYTES, the next request waits until it has been flushed. */
  private sendFrame(text: string): MaybePromise<void> {
    const { socket } = this;
    if (socket.bufferedAmount <= MAX_MESSAGE_BYTES) return socket.send(text);
    return new Promise((resolve) => socket.send(text, () => resolve()));
  }

  private dispatchMessage(text: string): MaybePromise<object | null> {
    const { registry, sessionId } = this;
    const { type, data = {} } = parseJsonObject(text);
    switch (type) {
      case "step":
        return chainResult(applyAction(registry, sessionId, data, text, "data"), createObservationFrame);
      case "reset":
        if (!isObject(data)) throw new RequestError("invalid", "data must be a JSON object");
        return chainResult(registry.runOperation(sessionId, "reset", data), (resetResult) =>
          createObservationFrame(createResetResponse(registry, resetResult)),
        );
      // Model output reaches the server only as a step's data, so a model cannot send `end`.
      case "end":
        return chainResult(registry.runOperation(sessionId, "end"), (step) =>
          createObservationFrame(createStepResponse(step)),
        );
      case "state":
        return chainResult(registry.runOperation(sessionId, "getState"), (state) => ({ type: "state", data: state }));
      case "mcp":
        return handleRpcRequest(registry, data, sessionId).then((response) => ({ type: "mcp", data: response }));
      case "close":
        return null;
      default:
        throw new RequestError("type", `unknown message type ${quoteValue(type)}`);
    }
  }
}
