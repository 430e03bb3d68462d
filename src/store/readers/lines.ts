import { RunError } from "../../core/errors.ts";

const NEWLINE = 0x0a;
/** Just below the longest string that V8 allows, so that any record that could be written can be read. */
export const MAX_RECORD_BYTES = 500 * 1024 * 1024;

export function countNewlines(chunk: Buffer): number {
  let newlineCount = 0;
  for (let offset = chunk.indexOf(NEWLINE); offset !== -1; offset = chunk.indexOf(NEWLINE, offset + 1)) newlineCount++;
  return newlineCount;
}

/**
 * Yields batches of lines without their terminators. `readline` would also split at U+2028, which JSON text may
 * contain.
 */
export async function* splitLines(chunks: AsyncIterable<Buffer>, path: string): AsyncGenerator<Buffer[]> {
  let pendingChunks: Buffer[] = [];
  let pendingBytes = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      lines.push(start === 0 ? Buffer.concat([...pendingChunks, chunk.subarray(0, end)]) : chunk.subarray(start, end));
      start = end + 1;
    }
    if (start > 0) [pendingChunks, pendingBytes] = [[], 0];
    pendingChunks.push(chunk.subarray(start));
    pendingBytes += chunk.length - start;
    if (pendingBytes > MAX_RECORD_BYTES) {
      throw new RunError(`${path} has a line of over ${MAX_RECORD_BYTES / 2 ** 20} MiB; expected one record per line`);
    }
    yield lines;
  }
  yield [Buffer.concat(pendingChunks)];
}
