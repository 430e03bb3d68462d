// The PDFs that a run's tasks were imported from. A run stores copies, so that it can be rendered after it is moved.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { OriginalPdfPaths } from "../core/dataset.ts";
import { computeDigest } from "../core/hash.ts";

export const ORIGINALS_DIRECTORY = "originals";

export function getOriginalPath(digest: string): string {
  return join(ORIGINALS_DIRECTORY, `${digest}.pdf`);
}

export async function listOriginals(directory: string): Promise<OriginalPdfPaths> {
  const names = await readdir(join(directory, ORIGINALS_DIRECTORY)).catch(() => []);
  const digests = names.flatMap((name) => /^([\da-f]+)\.pdf$/.exec(name)?.[1] ?? []);
  return Object.fromEntries(digests.map((digest) => [digest, join(directory, getOriginalPath(digest))]));
}

/** Returns null if the file is missing or has another digest. */
export async function readOriginal(path: string, digest: string): Promise<Buffer | null> {
  const bytes = await readFile(path).catch(() => null);
  return bytes !== null && computeDigest(bytes) === digest ? bytes : null;
}
