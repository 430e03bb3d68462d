import { readBytes } from "./bytes.ts";
import type { FileSegment } from "./file-segment.ts";
import { countNewlines } from "./lines.ts";
import { readRows } from "./records.ts";

/** Counts the rows of a file that rollmill wrote, decoding as little as its encoding allows. */
export async function countRows(segment: FileSegment): Promise<number> {
  if (segment.encoding === "parquet") return (await import("./parquet-rows.ts")).countParquetRows(segment.path);
  const ignoreWarning = (): void => {};
  let rowCount = 0;
  if (segment.encoding === "jsonl")
    for await (const chunk of readBytes(segment, ignoreWarning)) rowCount += countNewlines(chunk);
  else for await (const rows of readRows(segment, ignoreWarning)) rowCount += rows.length;
  return rowCount;
}
