import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { gunzipSync, zstdDecompressSync } from "node:zlib";
import { describeReadError, UsageError } from "../../../core/errors.ts";
import { create64, formatDigest, updateHash } from "../../../core/hash.ts";
import { type DatasetRow, parseJson, type RawRow, toRow } from "./rows.ts";

export const DATA_FILE_PATTERN = /\.(jsonl|ndjson|json|parquet)(\.gz|\.zstd?)?$/i;
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);
const ZSTD_MAGIC = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
const CARRIAGE_RETURN = 0x0d;

function decompress(bytes: Buffer): Buffer {
  if (bytes.subarray(0, 2).equals(GZIP_MAGIC)) return gunzipSync(bytes);
  return bytes.subarray(0, 4).equals(ZSTD_MAGIC) ? zstdDecompressSync(bytes) : bytes;
}

function toRawRows(values: unknown[], path: string): RawRow[] {
  return values.map((value, index) => ({ value, location: `${path}, row ${index + 1}` }));
}

async function readParquetRows(bytes: Buffer, path: string): Promise<RawRow[]> {
  const { parquetReadObjects } = await import("hyparquet");
  const { PARQUET_DECOMPRESSORS } = await import("../../../store/readers/parquet-decompressors.ts");
  const file = new Uint8Array(bytes).buffer;
  return toRawRows(await parquetReadObjects({ file, compressors: PARQUET_DECOMPRESSORS }), path);
}

/** Decodes one line at a time, since a file may exceed the maximum string length. */
function* iterateLines(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length;) {
    const newlineIndex = bytes.indexOf("\n", start);
    const end = newlineIndex === -1 ? bytes.length : newlineIndex;
    const line = bytes.toString("utf8", start, bytes[end - 1] === CARRIAGE_RETURN ? end - 1 : end);
    yield* line.split("\r");
    start = end + 1;
  }
}

/**
 * Detects JSON or JSON Lines by content, not by extension, since `datasets` and pandas write JSON Lines to .json files.
 */
function* readJsonRows(bytes: Buffer, path: string): Generator<RawRow> {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${path} is not UTF-8 text; save it as UTF-8`);
  let [lineNumber, isFirstLine] = [0, true];
  for (const line of iterateLines(bytes)) {
    const [text, location] = [line.trim(), `${path}, line ${++lineNumber}`];
    if (text === "") continue;
    const isSingleJsonValue = isFirstLine && (text.startsWith("[") || text === "{");
    if (isSingleJsonValue) return yield* toRawRows([parseJson(new TextDecoder().decode(bytes), path)].flat(), path);
    isFirstLine = false;
    yield { value: parseJson(text, location), location };
  }
}

/** Returns the rows of `paths` in order, and the digest of the same bytes that were parsed. */
export async function readDataFiles(paths: readonly string[]): Promise<{ rows: DatasetRow[]; digest: string }> {
  const hash = create64();
  const rows: DatasetRow[] = [];
  for (const path of paths) {
    try {
      const fileBytes = await readFile(path);
      updateHash(hash, fileBytes);
      const bytes = decompress(fileBytes);
      const rawRows =
        DATA_FILE_PATTERN.exec(path)?.[1].toLowerCase() === "parquet"
          ? await readParquetRows(bytes, path)
          : readJsonRows(bytes, path);
      for (const rawRow of rawRows) rows.push(toRow(rawRow, rows.length));
    } catch (error) {
      throw error instanceof UsageError ? error : new UsageError(`cannot read ${path}: ${describeReadError(error)}`);
    }
  }
  return { rows, digest: formatDigest(hash.digest()) };
}
