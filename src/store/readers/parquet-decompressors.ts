import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from "node:zlib";
import type { Compressors } from "hyparquet";
import { snappyUncompressor } from "hysnappy";

/** The page codecs that datasets and results may use. */
export const PARQUET_DECOMPRESSORS: Compressors = {
  SNAPPY: snappyUncompressor(),
  GZIP: (input) => gunzipSync(input),
  ZSTD: (input) => zstdDecompressSync(input),
  BROTLI: (input) => brotliDecompressSync(input),
};
