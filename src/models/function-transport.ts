import { isObject } from "../core/arguments.ts";
import { getErrorMessage } from "../core/errors.ts";
import { createTimeoutFailure, type Transport } from "./http.ts";
import { type RequestFailure, type RequestOutcome, readCompletion, readError } from "./outcomes.ts";
import type { ChatRequest } from "./request.ts";

/**
 * Replaces an endpoint. It returns an assistant message, the message's text, or a complete chat completion. `signal` is
 * aborted if the call times out or the run stops, because the result is then discarded.
 */
export type ChatFunction = (request: ChatRequest, options: { signal: AbortSignal }) => unknown;

const MESSAGE_KEYS = ["role", "content", "tool_calls"];

async function callChatFunction(
  chatFunction: ChatFunction,
  body: string,
  signal: AbortSignal,
): Promise<RequestOutcome> {
  try {
    const response = await chatFunction(JSON.parse(body), { signal });
    if (isObject(response) && "choices" in response) return readCompletion(response);
    const message = typeof response === "string" ? { content: response } : response;
    // Any other object is rejected, because it would be scored as an empty reply.
    if (isObject(message) && MESSAGE_KEYS.some((key) => key in message))
      return readCompletion({ choices: [{ message }] });
    return { kind: "fatal", cause: "the function must return a message, its text or a chat completion" };
  } catch (error) {
    // An SDK's errors contain the response's status, headers and body.
    const { status, code, headers, error: body } = isObject(error) ? error : {};
    if (typeof status !== "number") return { kind: "rejected", cause: `the function threw: ${getErrorMessage(error)}` };
    const details = { code, message: getErrorMessage(error), ...(isObject(body) && body) };
    return readError(status, details, headers instanceof Headers ? Object.fromEntries(headers) : {});
  }
}

export function createFunctionTransport(chatFunction: ChatFunction, timeoutSeconds: number): Transport {
  const cancelCallbacks = new Set<(failure: RequestFailure) => void>();
  return {
    send: (body) =>
      new Promise((resolve) => {
        const abortController = new AbortController();
        const resolveRequest = (outcome: RequestOutcome): void => {
          clearTimeout(timeoutTimer);
          cancelCallbacks.delete(cancelRequest);
          resolve(outcome);
        };
        const cancelRequest = (failure: RequestFailure): void => {
          resolveRequest(failure);
          abortController.abort(new DOMException(failure.cause, "AbortError"));
        };
        const timeoutTimer = setTimeout(cancelRequest, timeoutSeconds * 1000, createTimeoutFailure(timeoutSeconds));
        cancelCallbacks.add(cancelRequest);
        void callChatFunction(chatFunction, body, abortController.signal).then(resolveRequest);
      }),
    close() {
      for (const cancelRequest of cancelCallbacks) cancelRequest({ kind: "transient", cause: "the run was stopped" });
    },
  };
}
