import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { getErrorMessage, RunError } from "../../core/errors.ts";
import { type DecodedRow, type FileSegment, RowFilter } from "./file-segment.ts";
import { PARQUET_DECOMPRESSORS } from "./parquet-decompressors.ts";

/**
 * Converts 64-bit integers to numbers in place. They occur only at the top level of a row, in `mistakes` and in
 * `usage`.
 */
function convertBigInts(row: Record<string, unknown>): Record<string, unknown> {
  for (const key in row) if (typeof row[key] === "bigint") row[key] = Number(row[key]);
  if (Array.isArray(row.mistakes)) row.mistakes.forEach(convertBigInts);
  if (row.usage) convertBigInts(row.usage as Record<string, unknown>);
  return row;
}

export async function* readParquetRows({ path, rowIndexes }: FileSegment): AsyncGenerator<DecodedRow[]> {
  const rowFilter = new RowFilter(rowIndexes);
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    let rowEnd = 0;
    for (const group of metadata.row_groups) {
      const rowStart = rowEnd;
      rowEnd += Number(group.num_rows);
      const selectedIndexes = Array.from({ length: rowEnd - rowStart }, (_, index) => index).filter(() =>
        rowFilter.acceptNext(),
      );
      if (selectedIndexes.length === 0) continue;
      const rows = await parquetReadObjects({
        file,
        metadata,
        rowStart,
        rowEnd,
        compressors: PARQUET_DECOMPRESSORS,
      });
      yield selectedIndexes.map((index) => ({
        value: convertBigInts(rows[index]),
        offset: rowStart + index,
        getLocation: async () => `${path}, row ${rowStart + index + 1}`,
      }));
    }
  } catch (error) {
    throw new RunError(`${path} cannot be read as Parquet: ${getErrorMessage(error)}`);
  }
}

export async function countParquetRows(path: string): Promise<number> {
  return Number((await parquetMetadataAsync(await asyncBufferFromFile(path))).num_rows);
}
