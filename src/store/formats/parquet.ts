import { type RunSpec, TRAINER_POLICY } from "../../core/run-spec.ts";
import type { Columns, Format, RowContext } from "./format.ts";
import { JSONL_FORMAT } from "./jsonl.ts";

const PROVIDER_COLUMNS: Columns = {
  reasoning: "string",
  reasoning_content: "string",
  reasoning_details: "string",
  provider_fields: "string",
};

/** A built-in policy writes no provider fields. */
function mayHaveProviderFields({ model, policies = [] }: Partial<RunSpec>): boolean {
  return model !== undefined || policies.some(({ name, module }) => name === TRAINER_POLICY || module !== undefined);
}

/** Every message has the same keys, and values without a fixed shape are JSON text, so that Arrow pads nothing. */
function getColumns(context: RowContext): Columns {
  const callColumns: Columns = { id: "string", type: "string", function: { name: "string", arguments: "string" } };
  const messageColumns: Columns = {
    role: "string",
    tool_call_id: "string",
    content: "string",
    tool_calls: [callColumns],
  };
  return {
    ...JSONL_FORMAT.getColumns(context),
    messages: [{ ...messageColumns, ...(mayHaveProviderFields(context.spec) && PROVIDER_COLUMNS) }],
    task: "string",
    tools: "string",
  };
}

export const PARQUET_FORMAT: Format = {
  ...JSONL_FORMAT,
  extension: "parquet",
  getColumns,
  async createEncoder(context) {
    const { ParquetEncoder } = await import("./parquet-encoder.ts");
    return new ParquetEncoder(getColumns(context), context);
  },
};
