import type { Tool } from "../../core/messages.ts";
import type { Rollout } from "../../core/rollout.ts";
import type { EnvironmentMetadata, RunSpec } from "../../core/run-spec.ts";

/** A column's type: a scalar, any JSON value, a list or a struct. */
export type Column = "string" | "int64" | "float64" | "bool" | "json" | [Column] | { [name: string]: Column };
export type Columns = Record<string, Column>;

export interface RowContext {
  spec: Pick<RunSpec, "env" | "env_version" | "output" | "model" | "served">;
  metadata: EnvironmentMetadata;
}

/** Converts rollouts to rows. */
export interface RowSink {
  /** The message count of the latest row. `rowBytes` is its size. */
  readonly rowMessages: number;
  readonly rowBytes: number;
  /** Runs a rollout, or a pair of rollouts, and appends the row. */
  addRow(rollout: Rollout, getRejected?: () => Rollout): void;
  /** Discards the latest row. */
  undoRow(): void;
  /** The bytes of the latest row, in a format that has them. They stay valid until the next call on this object. */
  getRowBytes?(): Buffer;
}

/** Encodes rollouts as the bytes of consecutive files. */
export interface Encoder extends RowSink {
  /** Whether enough bytes are buffered to call `flush`. */
  readonly isFull: boolean;
  /** Returns the buffered bytes, which are valid until the next call. With `isLast`, they end the file. */
  flush(isLast: boolean): Uint8Array;
}

export interface Format {
  extension: "jsonl" | "msgpack" | "parquet";
  /** The intended use of the rows. Only "records" include the task. */
  purpose: "records" | "sft" | "preference";
  /** Whether the format can mark a mistake in a row so that it is not trained on. */
  masksMistakes?: boolean;
  getColumns(context: RowContext): Columns;
  createEncoder(context: RowContext): Encoder | Promise<Encoder>;
}

/** Transcripts are so repetitive that higher levels take far longer for little gain. */
export const GZIP_LEVEL = 3;

/** Memoizes `compute` by tool list. A run has few distinct lists, and its rows share them. */
export function memoizeByTools<T>(compute: (tools: readonly Tool[]) => T): (rollout: Rollout) => T {
  const cache = new WeakMap<readonly Tool[], T>();
  return ({ tools }) => {
    if (!cache.has(tools)) cache.set(tools, compute(tools));
    return cache.get(tools) as T;
  };
}

export function getMetricColumns({ metadata }: RowContext): Columns {
  return Object.fromEntries(metadata.metrics.map((name) => [name, "float64"]));
}
