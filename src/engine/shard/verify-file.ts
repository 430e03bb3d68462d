import { existsSync } from "node:fs";
import { join } from "node:path";
import { getErrorMessage } from "../../core/errors.ts";
import type { TaskHandler } from "../../pool/task-protocol.ts";
import { toggleGzipSuffix } from "../../store/data-files.ts";
import type { StoredFile } from "../../store/manifest.ts";
import { countRows } from "../../store/readers/count-rows.ts";
import { computeFileDigest } from "../../store/readers/digest.ts";
import { countNewlines } from "../../store/readers/lines.ts";
import { describeFile, isSeekable } from "../../store/readers/results.ts";

export interface VerifyTask extends StoredFile {
  rows: number;
}

/** Creates a handler that verifies one file in `directory`, and returns an error message or null. */
export async function createHandler(directory: string): Promise<TaskHandler<VerifyTask, string | null>> {
  return async ({ file, bytes, digest, rows }) => {
    try {
      const segment = await describeFile(join(directory, file));
      if (segment.bytes !== bytes) return `${file} has ${segment.bytes} bytes, not ${bytes}`;
      let lineCount = 0;
      const countLines = (chunk: Buffer): void => {
        lineCount += countNewlines(chunk);
      };
      const isUncompressedJsonl = isSeekable(segment);
      if ((await computeFileDigest(segment.path, isUncompressedJsonl ? countLines : undefined)) !== digest)
        return `${file} does not match its digest`;
      const rowCount = isUncompressedJsonl ? lineCount : await countRows(segment);
      return rowCount === rows ? null : `${file} has ${rowCount} rows, not ${rows}`;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") return `${file}: ${getErrorMessage(error)}`;
      const renamedFile = toggleGzipSuffix(file);
      return existsSync(join(directory, renamedFile)) ? `${file} was renamed to ${renamedFile}` : `${file} is missing`;
    }
  };
}
