import type { ChatCodec } from "../../core/environment.ts";

export interface AdherenceView {
  prompt: string;
  /** The error message of the latest attempt. Empty before the first attempt. */
  error: string;
}

/** A reply's text, or null for a tool call. */
export type AdherenceAction = string | null;

const RETRY_INSTRUCTION = "\n\nReply with the corrected JSON object and nothing else.";

export const adherenceChat: ChatCodec<AdherenceView, AdherenceAction> = {
  tools: [],
  writeUser: (view, writer) => void writer.text(view.prompt),
  toolName: () => null,
  writeAction: (answer, writer) => void writer.text(answer ?? ""),
  writeFeedback: (view, writer) => void writer.text(view.error).text(RETRY_INSTRUCTION),
  parseCall: () => null,
  parseText: (content) => content,
  // Feedback follows every attempt but the last.
  isFailedTurn: (feedback, isCleanSuccess) => feedback.length > 0 || !isCleanSuccess,
  createViewReader(_system, prompt) {
    const view = { prompt, error: "" };
    return {
      view,
      read(feedback) {
        view.error = feedback.slice(0, -RETRY_INSTRUCTION.length);
      },
    };
  },
};
