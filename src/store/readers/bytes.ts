import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getErrorMessage, RunError } from "../../core/errors.ts";
import type { FileSegment, WarningHandler } from "./file-segment.ts";

/**
 * Small enough that the rows are still in the CPU cache when they are used, and unreachable by the next minor
 * collection.
 */
const CHUNK_BYTES = 1 << 18;
/** The read size when only one or two rows are selected. */
const PROBE_BYTES = 1 << 16;

/** Yields a segment's decompressed bytes from `start`. A truncated gzip file yields the bytes before the truncation. */
export async function* readBytes(
  { path, gzip, byteRange, rowIndexes }: FileSegment,
  warn: WarningHandler,
  start: number = 0,
): AsyncGenerator<Buffer> {
  const stream = createReadStream(
    path,
    gzip
      ? { highWaterMark: CHUNK_BYTES }
      : { start, highWaterMark: byteRange && rowIndexes ? PROBE_BYTES : CHUNK_BYTES },
  );
  if (!gzip) {
    yield* stream;
    return;
  }
  try {
    let bytesToSkip = start;
    for await (const chunk of pipeline(stream, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
      if (bytesToSkip < chunk.length) yield chunk.subarray(Math.max(0, bytesToSkip));
      bytesToSkip -= chunk.length;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "Z_BUF_ERROR")
      throw new RunError(`${path}: ${getErrorMessage(error)}`);
    warn(`${path} is truncated; the rows before the truncation were used`);
  }
}
