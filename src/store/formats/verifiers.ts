// The result rows of verifiers' v0 API. `info` stores the remaining record fields, so a row converts back to a complete
// record.

import { isObject } from "../../core/arguments.ts";
import type { Tool } from "../../core/messages.ts";
import { addCallFields, getCallFields } from "../../core/provider-fields.ts";
import { EXTERNAL_STOP_CONDITIONS, type ModelFields } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { createEncodedStrings, EncodedString } from "../../encoding/encoded-string.ts";
import { type Format, getMetricColumns, memoizeByTools } from "./format.ts";
import { type Dialect, JsonTranscript } from "./json-transcript.ts";
import { RecordWriter, writeMistakes } from "./record-writer.ts";
import { RowStream } from "./row-stream.ts";

const ZERO_SPAN = { start: 0, end: 0, duration: 0 };
const ZERO_SPANS = { spans: [], duration: 0 };
/** Scripted records have no timestamps. */
const ZERO_TIMING = {
  start_time: 0,
  setup: ZERO_SPAN,
  generation: ZERO_SPAN,
  scoring: ZERO_SPAN,
  model: ZERO_SPANS,
  env: ZERO_SPANS,
  total: 0,
  overhead: 0,
};

const VERIFIERS_DIALECT: Dialect = (message) => {
  if (message.role !== "assistant" || !message.tool_calls) return message;
  return {
    ...message,
    tool_calls: message.tool_calls.map((call) => {
      const { name, arguments: argumentsText } = call.function;
      return JSON.stringify({ id: call.id, name, arguments: argumentsText, ...getCallFields(call) });
    }),
  };
};

function getModelMembers({ model, stopCondition }: Rollout): object {
  const { error, usage } = model as ModelFields;
  return {
    error: error && { error: "ModelError", message: error, error_chain_repr: error, error_chain_str: "ModelError" },
    is_truncated: Object.values(EXTERNAL_STOP_CONDITIONS).includes(stopCondition),
    token_usage: { input_tokens: usage.prompt_tokens, output_tokens: usage.completion_tokens },
  };
}

export function flattenTools(tools: readonly Tool[]): object[] {
  return tools.map((tool) => tool.function);
}

function formatRowSuffix(tools: readonly Tool[], members: object = {}): string {
  const defaults = {
    error: null,
    timing: ZERO_TIMING,
    is_completed: true,
    is_truncated: false,
    tool_defs: flattenTools(tools),
  };
  return `},${JSON.stringify({ ...defaults, ...members }).slice(1)}\n`;
}

const getScriptedRowSuffix = memoizeByTools((tools) => new EncodedString(formatRowSuffix(tools)));

export const VERIFIERS_FORMAT: Format = {
  extension: "jsonl",
  purpose: "records",
  getColumns: (context) => ({
    example_id: "int64",
    prompt: ["json"],
    completion: ["json"],
    reward: "float64",
    metrics: getMetricColumns(context),
    stop_condition: "string",
    ...getMetricColumns(context),
    info: "json",
    error: "json",
    timing: "json",
    is_completed: "bool",
    is_truncated: "bool",
    tool_defs: ["json"],
    ...(context.spec.model && { token_usage: { input_tokens: "int64", output_tokens: "int64" } }),
  }),
  createEncoder: (context) =>
    new RowStream((out) => {
      const { metrics } = context.metadata;
      const recordWriter = new RecordWriter(context, out);
      const transcript = new JsonTranscript(out, { dialect: VERIFIERS_DIALECT, afterPrompt: '],"completion":[' });
      const fragments = createEncodedStrings({
        start: '{"example_id":',
        prompt: ',"prompt":',
        beforeMetrics: metrics.length > 0 ? "," : "",
        info: ',"info":',
      });
      return (rollout) => {
        out.put(fragments.start).integer(rollout.seed).put(fragments.prompt);
        rollout.run(transcript);
        recordWriter.writeResult(rollout);
        out.put(fragments.beforeMetrics);
        recordWriter.writeMetrics(rollout);
        out.put(fragments.info);
        recordWriter.writeIdentity(rollout);
        writeMistakes(transcript);
        recordWriter.writeTask(rollout);
        if (rollout.model) out.text(formatRowSuffix(rollout.tools, getModelMembers(rollout)));
        else out.put(getScriptedRowSuffix(rollout));
        return transcript.messageCount;
      };
    }),
};

function parseVerifiersMessage(message: unknown): unknown {
  if (!isObject(message) || !Array.isArray(message.tool_calls)) return message;
  const calls = message.tool_calls.map((callJson) => {
    const { id, name, arguments: args, ...fields } = JSON.parse(callJson);
    return addCallFields({ id, type: "function", function: { name, arguments: args } }, fields);
  });
  return { ...message, tool_calls: calls };
}

/** Converts a row of this format back to its record. */
export function parseVerifiersRow({
  info,
  prompt,
  completion,
  reward,
  metrics,
  stop_condition,
}: Record<string, unknown>): unknown {
  return {
    ...(info as object),
    messages: [prompt, completion].flat().map(parseVerifiersMessage),
    reward,
    metrics,
    stop_condition,
  };
}
