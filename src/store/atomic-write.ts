import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";

/** Flushes a file, or with the flag "r" a directory's entries, to disk. */
export async function syncPath(path: string, flags: "r" | "r+" = "r+"): Promise<void> {
  await using handle = await open(path, flags);
  await handle.sync();
}

/**
 * Calls `write` with a temporary path, syncs that file and renames it to `path`, so that no reader sees a partial file.
 * `tempPath` must be on the same file system as `path`.
 */
export async function writeFileAtomically<T>(
  path: string,
  write: (tempPath: string) => Promise<T>,
  tempPath: string = `${path}.${randomUUID()}.tmp`,
): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  try {
    const result = await write(tempPath);
    await syncPath(tempPath);
    await rename(tempPath, path);
    return result;
  } catch (error) {
    await rm(tempPath, { force: true });
    throw error;
  }
}
