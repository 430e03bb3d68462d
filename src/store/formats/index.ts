import { gzipSync } from "node:zlib";
import type { FormatName, OutputSpec } from "../../core/run-spec.ts";
import { DPO_FORMAT } from "./dpo.ts";
import { type Format, GZIP_LEVEL } from "./format.ts";
import { JSONL_FORMAT } from "./jsonl.ts";
import { MSGPACK_FORMAT } from "./msgpack.ts";
import { PARQUET_FORMAT } from "./parquet.ts";
import { OPENAI_FORMAT, TRL_FORMAT } from "./sft.ts";
import { VERIFIERS_FORMAT } from "./verifiers.ts";

export const FORMATS: Record<FormatName, Format> = {
  jsonl: JSONL_FORMAT,
  msgpack: MSGPACK_FORMAT,
  parquet: PARQUET_FORMAT,
  openai: OPENAI_FORMAT,
  trl: TRL_FORMAT,
  dpo: DPO_FORMAT,
  verifiers: VERIFIERS_FORMAT,
};

/** Whether every episode is written as a complete record. */
export function keepsAllRecords({ format, filters, keep }: OutputSpec): boolean {
  return FORMATS[format].purpose === "records" && keep === "all" && filters.length === 0;
}

/** Whether the output file is gzipped. Parquet compresses its pages internally instead. */
function isGzipped({ format, gzip }: OutputSpec): boolean {
  return gzip && format !== "parquet";
}

export function getFileExtension(output: OutputSpec): string {
  return FORMATS[output.format].extension + (isGzipped(output) ? ".gz" : "");
}

/** A gzip file may have any number of members, so each chunk is compressed separately. */
export function compressChunk(chunk: Uint8Array, output: OutputSpec): Uint8Array {
  return isGzipped(output) ? gzipSync(chunk, { level: GZIP_LEVEL }) : chunk;
}
