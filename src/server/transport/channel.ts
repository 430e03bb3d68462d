import { serializeError, type TaskResponse } from "../../pool/task-protocol.ts";
import { RequestError, type RequestErrorKind, toRequestError } from "../request-error.ts";

/** One end of the IPC channel between two processes. */
export interface IpcPort {
  send(message: object, onSent: (error: Error | null) => void): unknown;
  on(event: "message", listener: (message: IpcMessage) => void): unknown;
}

type MethodTable = Record<string, (...args: never[]) => unknown>;
type IpcMessage = { callId?: number; method: string; args: never[] } | ({ callId: number } & TaskResponse<unknown>);

/** Remote procedure calls between the primary process and one worker. */
export class RpcChannel<RemoteMethods extends MethodTable> {
  private readonly pendingCalls = new Map<number, PromiseWithResolvers<unknown>>();
  private callCount = 0;

  constructor(
    private readonly port: IpcPort,
    private readonly localMethods: MethodTable,
  ) {
    port.on("message", (ipcMessage: IpcMessage) => this.handleMessage(ipcMessage));
  }

  async call<Name extends keyof RemoteMethods>(
    method: Name,
    ...args: Parameters<RemoteMethods[Name]>
  ): Promise<Awaited<ReturnType<RemoteMethods[Name]>>> {
    const callId = ++this.callCount;
    const response = Promise.withResolvers<unknown>();
    this.pendingCalls.set(callId, response);
    this.port.send({ callId, method, args }, (error) => error && this.rejectPendingCalls());
    return response.promise as Promise<Awaited<ReturnType<RemoteMethods[Name]>>>;
  }

  /** Like `call`, but no response is sent. */
  notify<Name extends keyof RemoteMethods>(method: Name, ...args: Parameters<RemoteMethods[Name]>): void {
    this.port.send({ method, args }, () => {});
  }

  /** Rejects all pending calls. Call this when the other process has exited. */
  rejectPendingCalls(): void {
    for (const { reject } of this.pendingCalls.values())
      reject(new RequestError("failure", "a server process exited before it responded"));
    this.pendingCalls.clear();
  }

  private async handleMessage(ipcMessage: IpcMessage): Promise<void> {
    const { callId } = ipcMessage;
    if ("method" in ipcMessage) {
      let reply: TaskResponse<unknown>;
      try {
        reply = { result: await this.localMethods[ipcMessage.method](...ipcMessage.args) };
      } catch (error) {
        reply = { failure: serializeError(toRequestError(error)) };
      }
      if (callId !== undefined) this.port.send({ callId, ...reply }, () => {});
      return;
    }
    const response = this.pendingCalls.get(ipcMessage.callId);
    this.pendingCalls.delete(ipcMessage.callId);
    if ("failure" in ipcMessage)
      response?.reject(new RequestError(ipcMessage.failure.kind as RequestErrorKind, ipcMessage.failure.message));
    else response?.resolve(ipcMessage.result);
  }
}
