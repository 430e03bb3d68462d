// The formats for supervised fine-tuning.
import { parseObject } from "../../core/arguments.ts";
import type { ToolCall } from "../../core/messages.ts";
import { removeCallFields } from "../../core/provider-fields.ts";
import { getReasoningText } from "../../core/reasoning.ts";
import { EncodedString } from "../../encoding/encoded-string.ts";
import { type Columns, type Format, memoizeByTools, type RowContext } from "./format.ts";
import { type Dialect, JsonTranscript } from "./json-transcript.ts";
import { MISTAKE_COLUMNS, writeMistakes } from "./record-writer.ts";
import { RowStream } from "./row-stream.ts";

const ROW_PREFIX = new EncodedString('{"messages":');

export function getToolColumns({ metadata }: RowContext): Columns {
  return metadata.tools.length > 0 ? { tools: ["json"] } : {};
}

/** Returns the end of a training row, including the tools if there are any. */
export const getRowSuffix = memoizeByTools(
  (tools) => new EncodedString(`${tools.length > 0 ? `,"tools":${JSON.stringify(tools)}` : ""}}\n`),
);

function createSftFormat(dialect: Dialect, listsMistakes: (context: RowContext) => boolean): Format {
  return {
    extension: "jsonl",
    purpose: "sft",
    getColumns: (context) => ({
      messages: ["json"],
      ...(listsMistakes(context) && MISTAKE_COLUMNS),
      ...getToolColumns(context),
    }),
    createEncoder: (context) =>
      new RowStream((out) => {
        const transcript = new JsonTranscript(out, { dialect, endsOnAssistant: true });
        const hasMistakesColumn = listsMistakes(context);
        return (rollout) => {
          out.put(ROW_PREFIX);
          rollout.run(transcript);
          if (hasMistakesColumn) writeMistakes(transcript);
          out.put(getRowSuffix(rollout));
          return transcript.messageCount;
        };
      }),
  };
}

/** OpenAI's fine-tuning service rejects unknown keys, such as another server's reasoning. */
const OPENAI_DIALECT: Dialect = (message, { isMistake }) => {
  if (message.role !== "assistant") return message;
  const { role, content, tool_calls } = message;
  return { role, content, tool_calls: tool_calls?.map(removeCallFields), weight: isMistake ? 0 : undefined };
};

/** Chat templates need the arguments as an object. Malformed arguments are wrapped as `{ malformed: text }`. */
function parseCallArguments({ id, type, function: { name, arguments: argumentsText } }: ToolCall): object {
  const parsedArguments = parseObject(argumentsText.trim() || "{}") ?? { malformed: argumentsText };
  return { id, type, function: { name, arguments: parsedArguments } };
}

/** Chat templates read reasoning from `reasoning_content`, and read no other provider field. */
export const TRL_DIALECT: Dialect = (message, { toolName }) => {
  if (message.role === "tool") return { ...message, name: toolName };
  if (message.role !== "assistant") return message;
  const { role, content, tool_calls: calls } = message;
  return { role, content, reasoning_content: getReasoningText(message), tool_calls: calls?.map(parseCallArguments) };
};

export const OPENAI_FORMAT: Format = { ...createSftFormat(OPENAI_DIALECT, () => false), masksMistakes: true };
export const TRL_FORMAT: Format = createSftFormat(TRL_DIALECT, ({ spec }) => !spec.output.without_mistakes);
