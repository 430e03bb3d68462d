import { gzipSync } from "node:zlib";
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { snappyCompressor } from "hysnappy";
import type { AssistantMessage, Message } from "../../core/messages.ts";
import { collectFields } from "../../core/provider-fields.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { MessageList } from "../../core/transcript.ts";
import { TextWriter } from "../../encoding/text-writer.ts";
import { createRecord } from "./create-record.ts";
import { type Column, type Columns, type Encoder, GZIP_LEVEL, memoizeByTools, type RowContext } from "./format.ts";

/** Rows are large, and a reader must decode an entire row group to read one row, so the groups are small. */
const ROW_GROUP_SIZE = 128;

/**
 * Large enough for the tools column. Without a limit, the library hashes every long string, although none is repeated.
 */
const MAX_DICTIONARY_BYTES = 16 * 1024;
const OPTIONAL_KEYS = [
  "tool_calls",
  "tool_call_id",
  "reasoning",
  "reasoning_content",
  "reasoning_details",
  "provider_fields",
  "error",
];

const SCALAR_SCHEMA_ELEMENTS: Record<string, Partial<SchemaElement>> = {
  string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  int64: { type: "INT64" },
  float64: { type: "DOUBLE" },
};

/** With `hasNullableScores`, a score may be null. */
function toSchema(name: string, column: Column, hasNullableScores: boolean): SchemaElement[] {
  const isOptional = OPTIONAL_KEYS.includes(name) || (hasNullableScores && column === "float64");
  const element = { name, repetition_type: isOptional ? "OPTIONAL" : "REQUIRED" } as const;
  if (typeof column === "string") return [{ ...element, ...SCALAR_SCHEMA_ELEMENTS[column] }];
  if (Array.isArray(column)) {
    return [
      { ...element, converted_type: "LIST", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      ...toSchema("element", column[0], hasNullableScores),
    ];
  }
  const fields = Object.entries(column);
  return [
    { ...element, num_children: fields.length },
    ...fields.flatMap(([name, field]) => toSchema(name, field, hasNullableScores)),
  ];
}

/** `drain` returns the bytes written so far. The file offset, which Parquet's footer needs, is not reset. */
class DrainingWriter extends ByteWriter {
  drain(): Uint8Array {
    const bytes = new Uint8Array(this.buffer, 0, this.index);
    this.index = 0;
    return bytes;
  }
}

function computeTextLength({ messages, task }: ParquetRecord): number {
  let length = task.length;
  for (const message of messages) {
    length += message.content.length;
    if (message.role === "assistant")
      for (const call of message.tool_calls ?? []) length += call.function.arguments.length;
  }
  return length;
}

/**
 * Reasoning fields of the standard types get dedicated columns. All other fields are stored as JSON in
 * `provider_fields`.
 */
function toProviderColumns(message: AssistantMessage): Record<string, unknown> {
  const columns: Record<string, unknown> = {};
  const otherFields: [string, unknown][] = [];
  for (const [name, value] of Object.entries(collectFields(message))) {
    if ((name === "reasoning" || name === "reasoning_content") && typeof value === "string") columns[name] = value;
    else if (name === "reasoning_details" && Array.isArray(value)) columns[name] = JSON.stringify(value);
    else otherFields.push([name, value]);
  }
  if (otherFields.length > 0) columns.provider_fields = JSON.stringify(Object.fromEntries(otherFields));
  return columns;
}

/** The library allocates a separate buffer for each string, which is far slower than Node's pooled buffers. */
function toMessageColumns(message: Message, hasProviderColumns: boolean): object {
  const { tool_calls: calls } = message as AssistantMessage;
  return {
    ...(hasProviderColumns && message.role === "assistant" && toProviderColumns(message)),
    role: message.role,
    content: message.content && Buffer.from(message.content),
    tool_calls: calls?.map(({ id, type, function: { name, arguments: argumentsText } }) => ({
      id,
      type,
      function: { name, arguments: Buffer.from(argumentsText) },
    })),
    tool_call_id: message.role === "tool" ? message.tool_call_id : undefined,
  };
}

/** A record whose `task` and `tools` are JSON text. */
type ParquetRecord = EpisodeRecord & { task: string; tools: string };

const getToolsJson = memoizeByTools((tools) => JSON.stringify(tools));

export class ParquetEncoder implements Encoder {
  rowMessages = 0;
  rowBytes = 0;
  private readonly records: ParquetRecord[] = [];
  private readonly transcript = new MessageList();
  private readonly taskWriter = new TextWriter();
  private readonly snappy = snappyCompressor();
  private file: { bytes: DrainingWriter; writer: ParquetWriter } | null = null;

  constructor(
    private readonly columns: Columns,
    private readonly context: RowContext,
  ) {}

  get isFull(): boolean {
    return this.records.length >= ROW_GROUP_SIZE;
  }

  addRow(rollout: Rollout): void {
    rollout.run(this.transcript);
    rollout.writeTask(this.taskWriter);
    const record = Object.assign(createRecord(this.context, rollout, this.transcript, this.taskWriter.takeText()), {
      tools: getToolsJson(rollout),
    });
    this.rowMessages = record.messages.length;
    this.rowBytes = computeTextLength(record);
    this.records.push(record);
  }

  undoRow(): void {
    this.records.pop();
  }

  flush(isLast: boolean): Uint8Array {
    // Only complete row groups are written, so that the file does not depend on when it was flushed.
    const { length } = this.records;
    const rows = this.records
      .splice(0, isLast ? length : length - (length % ROW_GROUP_SIZE))
      .map((record) => this.toRow(record));
    if (rows.length === 0 && this.file === null) return new Uint8Array();
    this.file ??= this.startFile();
    const { bytes, writer } = this.file;
    const columnData = Object.entries(this.columns).map(([name, column]) => ({
      name,
      data: rows.map((row) => row[name]),
      // Min and max statistics let a reader skip row groups by seed or reward, and are useless for long text.
      statistics: column === "int64" || column === "float64",
    }));
    writer.write({ columnData, rowGroupSize: ROW_GROUP_SIZE, dictionarySize: MAX_DICTIONARY_BYTES });
    if (isLast) {
      writer.finish();
      this.file = null;
    }
    return bytes.drain();
  }

  private toRow(record: ParquetRecord): Record<string, unknown> {
    const hasProviderColumns = "provider_fields" in (this.columns.messages as [Columns])[0];
    return {
      ...record,
      env_version: BigInt(record.env_version),
      seed: BigInt(record.seed),
      rollout: BigInt(record.rollout),
      steps: BigInt(record.steps ?? 0),
      usage: record.usage && Object.fromEntries(Object.entries(record.usage).map(([name, sum]) => [name, BigInt(sum)])),
      mistakes: record.mistakes.map(({ message, kind }) => ({ message: BigInt(message), kind })),
      messages: record.messages.map((message) => toMessageColumns(message, hasProviderColumns)),
      task: Buffer.from(record.task),
    };
  }

  private startFile(): { bytes: DrainingWriter; writer: ParquetWriter } {
    const [root, ...elements] = toSchema("root", this.columns, this.context.spec.model !== undefined);
    const bytes = new DrainingWriter();
    const writer = new ParquetWriter({
      writer: bytes,
      schema: [{ name: root.name, num_children: root.num_children }, ...elements],
      codec: this.context.spec.output.gzip ? "GZIP" : "SNAPPY",
      compressors: { SNAPPY: this.snappy, GZIP: (input) => gzipSync(input, { level: GZIP_LEVEL }) },
    });
    return { bytes, writer };
  }
}
