import { Unpackr } from "msgpackr/unpack";
import { getErrorMessage, RunError } from "../../core/errors.ts";
import { readBytes } from "./bytes.ts";
import { type DecodedRow, type FileSegment, RowFilter, type WarningHandler } from "./file-segment.ts";
import { MAX_RECORD_BYTES } from "./lines.ts";

async function* batchChunks(chunks: AsyncIterable<Buffer>, getMinBytes: () => number): AsyncGenerator<Buffer[]> {
  let [batch, byteCount]: [Buffer[], number] = [[], 0];
  for await (const chunk of chunks) {
    batch.push(chunk);
    byteCount += chunk.length;
    if (byteCount < getMinBytes()) continue;
    yield batch;
    [batch, byteCount] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

export async function* readMsgpackRows(segment: FileSegment, warn: WarningHandler): AsyncGenerator<DecodedRow[]> {
  const unpackr = new Unpackr({ useRecords: false, int64AsType: "number" });
  const rowFilter = new RowFilter(segment.rowIndexes);
  let pendingBytes: Buffer = Buffer.alloc(0);
  let recordCount = 0;
  let offset = segment.byteRange?.start ?? 0;
  // Each read at least doubles an incomplete record, so that a large one is not decoded again for every chunk.
  for await (const chunks of batchChunks(readBytes(segment, warn, offset), () => pendingBytes.length)) {
    const bytes = Buffer.concat([pendingBytes, ...chunks]);
    const rows: DecodedRow[] = [];
    let consumedBytes = 0;
    try {
      unpackr.unpackMultiple(bytes, (value: unknown, _start?: number, end: number = 0) => {
        const location = `${segment.path}, record ${++recordCount}`;
        if (rowFilter.acceptNext())
          rows.push({ value, offset: offset + consumedBytes, getLocation: async () => location });
        consumedBytes = end;
      });
    } catch (error) {
      // A chunk usually ends inside a record.
      const isIncomplete =
        (error as { incomplete?: boolean }).incomplete && bytes.length - consumedBytes < MAX_RECORD_BYTES;
      if (!isIncomplete)
        throw new RunError(`${segment.path}, record ${recordCount + 1} is not msgpack: ${getErrorMessage(error)}`);
    }
    pendingBytes = bytes.subarray(consumedBytes);
    offset += consumedBytes;
    yield rows;
    if (rowFilter.isDone) return;
  }
  if (pendingBytes.length > 0)
    warn(`${segment.path}, record ${recordCount + 1} is truncated; the records before it were used`);
}
