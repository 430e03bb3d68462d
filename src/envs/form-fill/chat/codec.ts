import type { ChatCodec } from "../../../core/environment.ts";
import type { FormAction } from "../actions.ts";
import type { FieldKind } from "../kinds.ts";
import { readStoredKinds } from "../task/read.ts";
import type { FormView } from "../view.ts";
import { getToolName, writeAction } from "./calls.ts";
import { writeSystem, writeUser } from "./prompt.ts";
import { writeFeedback } from "./replies.ts";
import { getTools, parseCall } from "./tools.ts";
import { FormViewReader } from "./view-reader.ts";

export function createFormChatCodec(kinds: readonly FieldKind[]): ChatCodec<FormView, FormAction> {
  return {
    tools: getTools(kinds),
    toolsOfTask: (task) => getTools(readStoredKinds(task)),
    writeSystem,
    writeUser,
    toolName: getToolName,
    writeAction,
    writeFeedback,
    parseCall,
    parseText: (text) => ({ kind: "message", text }),
    isFailedTurn: (feedback) => feedback.some((reply) => reply.startsWith('{"error":')),
    createViewReader: (system, user) => new FormViewReader(system, user),
  };
}
