import { readFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import { h64ToString } from "../../core/hash.ts";
import type { ModuleSpec } from "../../core/run-spec.ts";

/** It also matches inside comments and strings, which at worst adds an unneeded file to the digest. */
const RELATIVE_IMPORT_PATTERN = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?\/[^"'`\n]+)["'`]/g;

/** The digest covers the module and every file that it imports by a relative path, directly or transitively. */
export async function describeModule(path: string): Promise<ModuleSpec> {
  const sources: string[] = [];
  const filePaths = new Set([resolve(path)]);
  for (const filePath of filePaths) {
    const source = await readFile(filePath, "utf8").catch((error) => {
      if (sources.length === 0) throw new UsageError(`cannot read ${path}: ${getErrorMessage(error)}`);
      return null;
    });
    if (source === null) continue;
    sources.push(source);
    for (const [, specifier] of source.matchAll(RELATIVE_IMPORT_PATTERN))
      filePaths.add(resolve(dirname(filePath), specifier));
  }
  return { file: basename(path), digest: h64ToString(sources.join("\0")) };
}
