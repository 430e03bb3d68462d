// Writes a command's files into a user's directory. An existing file is replaced or deleted only if the command's
// digest log in that directory shows that the command wrote exactly those bytes.
import { appendFile, lstat, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { computeDigest } from "../core/hash.ts";
import { createOutputDirectory } from "./directories.ts";
import { readTextIfExists } from "./manifest.ts";
import { computeFileDigest } from "./readers/digest.ts";

export type OutputFile = [name: string, content: Uint8Array | string];

export interface OutputTarget {
  directory: string;
  /** The option that specified `directory`, for error messages. */
  flag: string;
  /** Each command has its own digest log, so that none replaces another's files. */
  command: "render" | "analyze" | "import";
  /** Also deletes the unedited files that the command wrote earlier and does not write now. */
  removesStaleFiles?: boolean;
  /** The name of a file that is moved to a backup if it differs, and is otherwise not checked. */
  backedUpName?: string;
}

function formatLogLine(name: string, digest: string): string {
  return `${digest} ${JSON.stringify(name)}`;
}

/** Returns the digest of `path`, or null if it does not exist. A directory or symbolic link gets a sentinel value. */
async function readDigest(path: string): Promise<string | null> {
  const stats = await lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return null;
    throw error;
  });
  if (stats === null) return null;
  return stats.isFile() ? computeFileDigest(path) : "not a regular file";
}

/** Returns the digest of each file, by name. */
async function stageFiles(
  stagingDirectory: string,
  files: Iterable<OutputFile> | AsyncIterable<OutputFile>,
): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for await (const [name, content] of files) {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    await writeFile(join(stagingDirectory, name), bytes);
    digests.set(name, computeDigest(bytes));
  }
  return digests;
}

async function moveToBackup(path: string): Promise<string> {
  let backupNumber = 1;
  while ((await readDigest(`${path}.backup-${backupNumber}`)) !== null) backupNumber++;
  await rename(path, `${path}.backup-${backupNumber}`);
  return `${path}.backup-${backupNumber}`;
}

async function removeStaleFiles(
  directory: string,
  logLines: ReadonlySet<string>,
  currentFiles: ReadonlyMap<string, string>,
): Promise<void> {
  const loggedNames = new Set([...logLines].map((line) => line.slice(line.indexOf(" ") + 1)));
  for (const name of await readdir(directory)) {
    if (currentFiles.has(name) || !loggedNames.has(JSON.stringify(name))) continue;
    const digest = await readDigest(join(directory, name));
    if (digest !== null && logLines.has(formatLogLine(name, digest))) await rm(join(directory, name));
  }
}

/** Writes all of `files`, or throws a UsageError and changes nothing. Returns the path of the backup, if it made one. */
export async function writeOutputFiles(
  { directory, flag, command, removesStaleFiles = false, backedUpName }: OutputTarget,
  files: Iterable<OutputFile> | AsyncIterable<OutputFile>,
): Promise<string | undefined> {
  await createOutputDirectory(flag, directory);
  const logPath = join(directory, `.rollmill-${command}-digests`);
  const stagingDirectory = await mkdtemp(join(directory, ".rollmill-staging-"));
  try {
    const digests = await stageFiles(stagingDirectory, files);
    const logLines = new Set((await readTextIfExists(logPath))?.split(/\r?\n/));
    let pathToBackUp: string | undefined;
    for (const [name, digest] of digests) {
      const path = join(directory, name);
      const existingDigest = await readDigest(path);
      if (existingDigest === null || existingDigest === digest) continue;
      if (name === backedUpName) pathToBackUp = path;
      else if (!logLines.has(formatLogLine(name, existingDigest)))
        throw new UsageError(
          `${path} exists, and was not written by rollmill ${command} or has been edited; move it, or choose another ${flag}`,
        );
    }
    // The log is append-only and written first, so that an interrupted or concurrent command loses no entry.
    const newLines = [...digests].map((entry) => formatLogLine(...entry)).filter((line) => !logLines.has(line));
    await appendFile(logPath, newLines.map((line) => `${line}\n`).join(""));
    const backupPath = pathToBackUp && (await moveToBackup(pathToBackUp));
    if (removesStaleFiles) await removeStaleFiles(directory, logLines, digests);
    for (const name of digests.keys()) await rename(join(stagingDirectory, name), join(directory, name));
    return backupPath;
  } finally {
    await rm(stagingDirectory, { recursive: true, force: true });
  }
}
