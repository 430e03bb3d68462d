import { mkdir } from "node:fs/promises";
import { quoteValue, UsageError } from "../core/errors.ts";

const PROBLEMS_BY_ERROR_CODE: Record<string, string> = {
  EEXIST: "is a file",
  ENOTDIR: "has a parent that is not a directory",
  ENOENT: "is not a valid path",
  EACCES: "is not writable",
  EROFS: "is on a read-only file system",
};

/** Creates the directory `path`, the value of the option `flag`. Throws a UsageError with the cause on failure. */
export async function createOutputDirectory(flag: string, path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    const problem = PROBLEMS_BY_ERROR_CODE[error.code ?? ""];
    throw problem ? new UsageError(`${quoteValue(path)} ${problem}; give ${flag} another directory`) : error;
  });
}
