import { access, appendFile, mkdir, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { OriginalPdfPaths } from "../../core/dataset.ts";
import { UsageError } from "../../core/errors.ts";
import { computeDigest, h64ToString } from "../../core/hash.ts";
import {
  type EnvironmentMetadata,
  getRunKind,
  isIrreproducible,
  type RunSpec,
  type Shard,
  type Slice,
} from "../../core/run-spec.ts";
import { summarizeTotals, type Totals } from "../../stats/totals.ts";
import { syncPath, writeFileAtomically } from "../atomic-write.ts";
import { getShardFile } from "../data-files.ts";
import { createOutputDirectory } from "../directories.ts";
import { keepsAllRecords } from "../formats/index.ts";
import {
  FORMAT_VERSION,
  formatManifest,
  getJournalName,
  hasExpectedFileSize,
  isJournalName,
  JOURNAL_FILE,
  MANIFEST_FILE,
  type Manifest,
  readManifest,
  readTextIfExists,
  type ShardEntry,
  type StoredFile,
  sumShardTotals,
} from "../manifest.ts";
import { getOriginalPath, readOriginal } from "../originals.ts";
import type { FileSegment, WarningHandler } from "../readers/file-segment.ts";
import { getLogPath, LOGS_DIRECTORY } from "../readers/log-lines.ts";
import type { WrittenFile } from "../shard-file.ts";
import { reconcileAttemptLogs } from "./attempt-logs.ts";
import { checkResumable } from "./compatibility.ts";
import { CARD_FILE, formatCard, isUneditedCard } from "./dataset-card.ts";
import { DirectoryLock, LOCK_PREFIX } from "./directory-lock.ts";
import { preserveFile, supersedesShard } from "./replaced-files.ts";
import { recoverShards } from "./shard-recovery.ts";
import { concatenateShards, formatMetadata, METADATA_FILE, RESULTS_FILE } from "./verifiers-files.ts";

/** The planned content of a run directory. */
export interface RunLayout {
  spec: RunSpec;
  metadata: EnvironmentMetadata;
  examples: number;
  shardCount: number;
  getShard(position: number): Shard;
  /** Whether these shards are only part of the run, as in an export of an unfinished one. */
  isPartial?: boolean;
  /** Whether a shard has fewer episodes than expected, as in an export of a truncated file. */
  isTruncated?(entry: ShardEntry): boolean;
  originals?: OriginalPdfPaths;
  /** Set if other processes write the other shards. */
  slice?: Slice;
}

export interface RunDirectoryHooks {
  warn: WarningHandler;
  /** Computes the totals of a shard file that the manifest lacks. It may write to `tempPath`. */
  computeTotals(segment: FileSegment, tempPath: string): Promise<Totals>;
}

/** Files that operating systems create, which contain no user data. */
const SYSTEM_FILES = [".DS_Store", "Thumbs.db", "lost+found"];

/** Returns the stored run that `layout` resumes, if any. Throws if `path` contains another run or unrelated files. */
async function readResumableRun(path: string, layout: RunLayout): Promise<Manifest | null> {
  const names = await readdir(path);
  if (names.includes(MANIFEST_FILE)) {
    const storedManifest = (await readManifest(path)) as Manifest;
    const lastShard = layout.getShard(layout.shardCount - 1);
    return (await checkResumable(path, storedManifest, layout.spec, lastShard)) ? storedManifest : null;
  }
  const unrelatedFile = names.find((name) => !name.startsWith(LOCK_PREFIX) && !SYSTEM_FILES.includes(name));
  if (unrelatedFile === undefined) return null;
  throw new UsageError(
    `${path} holds other files, such as ${unrelatedFile}; choose a new or empty directory for --out`,
  );
}

/**
 * A run's output directory, locked by this process. Each file is synced to disk before it is renamed to its final name.
 */
export class RunDirectory {
  private readonly shards = new Map<number, ShardEntry>();
  private joined: StoredFile | undefined;
  /** The digest of the joined file that the manifest listed when it was opened. */
  private storedJoinedDigest: string | undefined;
  /** The digest of the verifiers metadata that describes the manifest as it was opened. */
  private storedMetadataDigest: string | undefined;

  private constructor(
    readonly path: string,
    private readonly layout: RunLayout,
    private readonly lock: DirectoryLock,
    private readonly warn: WarningHandler,
  ) {}

  static async open(path: string, layout: RunLayout, hooks: RunDirectoryHooks): Promise<RunDirectory> {
    await createOutputDirectory("--out", path);
    // Checked before locking, so that a rejected directory is not modified, and again after, when it cannot change.
    await readResumableRun(path, layout);
    const { spec, examples, slice } = layout;
    const scope = slice && { run: h64ToString(JSON.stringify([spec, examples, slice.count])), part: slice.index };
    const directory = new RunDirectory(path, layout, await DirectoryLock.acquire(path, scope), hooks.warn);
    try {
      const storedManifest = await readResumableRun(path, layout);
      if (storedManifest) await directory.resume(storedManifest, hooks);
      if (!storedManifest) await rm(join(path, JOURNAL_FILE), { force: true });
      await directory.saveManifest();
      await mkdir(join(path, "data"), { recursive: true });
      await directory.copyOriginals();
      return directory;
    } catch (error) {
      await directory.lock.release();
      throw error;
    }
  }

  private async resume(storedManifest: Manifest, hooks: RunDirectoryHooks): Promise<void> {
    const { path, layout, warn } = this;
    if (isIrreproducible(layout.spec)) {
      await reconcileAttemptLogs(path, storedManifest.shards, layout.slice);
      const computeTotals = (segment: FileSegment): Promise<Totals> =>
        hooks.computeTotals(segment, this.createTempPath());
      for (const entry of await recoverShards({ directory: path, layout, computeTotals, warn }, storedManifest))
        this.shards.set(entry.index, entry);
    } else {
      for (const entry of storedManifest.shards)
        if (await hasExpectedFileSize(path, entry)) this.shards.set(entry.index, entry);
    }
    this.storedJoinedDigest = storedManifest.joined?.digest;
    if (storedManifest.joined) this.storedMetadataDigest = computeDigest(Buffer.from(formatMetadata(storedManifest)));
    if (storedManifest.joined && this.isComplete() && (await hasExpectedFileSize(path, storedManifest.joined)))
      this.joined = storedManifest.joined;
    if (storedManifest.joined && !this.joined) await this.removeOutdatedMetadata();
  }

  /** Once the manifest stops listing the joined file, a later writer cannot tell this metadata from an edited file. */
  private async removeOutdatedMetadata(): Promise<void> {
    const path = join(this.path, METADATA_FILE);
    const text = await readTextIfExists(path);
    if (text && computeDigest(Buffer.from(text)) === this.storedMetadataDigest) await rm(path, { force: true });
  }

  /** An index greater than that of every listed shard. */
  get nextIndex(): number {
    return this.shards.keys().reduce((nextIndex, index) => Math.max(nextIndex, index + 1), 0);
  }

  /** Returns the shard's entry if the complete shard is already stored. */
  findFinishedEntry({ index, examples, source }: Shard): ShardEntry | undefined {
    const entry = this.shards.get(index);
    return entry?.examples === examples && entry.source === source ? entry : undefined;
  }

  /** Returns the entry at `index`, whether or not it is complete. */
  getEntry(index: number): ShardEntry | undefined {
    return this.shards.get(index);
  }

  listFinishedEntries(): ShardEntry[] {
    const { shardCount, getShard } = this.layout;
    const entries: ShardEntry[] = [];
    for (let position = 0; position < shardCount && entries.length < this.shards.size; position++) {
      const entry = this.findFinishedEntry(getShard(position));
      if (entry) entries.push(entry);
    }
    return entries;
  }

  /** The directory of the temporary files. */
  get lockPath(): string {
    return this.lock.path;
  }

  createTempPath(): string {
    return this.lock.createTempPath();
  }

  /**
   * Journals a shard and renames its file. Deletes a model's log if the file holds all of it, unless `keepsLog` is set.
   */
  async commit(
    shard: Shard,
    totals: Totals,
    tempFile: (WrittenFile & { path: string }) | null,
    keepsLog: boolean = false,
  ): Promise<void> {
    const { spec } = this.layout;
    const file = getShardFile(shard.index, spec.output);
    const entry: ShardEntry = {
      ...shard,
      ...(tempFile && { file, bytes: tempFile.bytes, digest: tempFile.digest }),
      totals,
    };
    // Both calls fail if the lock has been lost.
    await (tempFile ? syncPath(tempFile.path) : access(this.lock.path));
    const previousEntry = this.shards.get(shard.index);
    const supersededDigest =
      previousEntry && supersedesShard(entry, previousEntry, spec) ? previousEntry.digest : undefined;
    await preserveFile(
      this.path,
      { path: join(this.path, file), tempPath: tempFile?.path, supersededDigest },
      this.warn,
    );
    // The newline comes first, so that a line truncated by a crash or a full disk cannot merge with the next line.
    const journalPath = join(this.path, getJournalName(this.layout.spec, this.layout.slice));
    await appendFile(journalPath, `\n${JSON.stringify(entry)}`);
    await syncPath(journalPath);
    await (tempFile ? rename(tempFile.path, join(this.path, file)) : rm(join(this.path, file), { force: true }));
    this.shards.set(shard.index, entry);
    this.joined = undefined;
    if (keepsLog || !isIrreproducible(spec) || !keepsAllRecords(spec.output)) return;
    // Until the rename is synced, the log is the only copy that would survive a power failure.
    await this.syncDirectory("data");
    await rm(getLogPath(this.path, shard.index), { force: true });
  }

  /** Writes the manifest and the card for the committed shards, and releases the lock. Returns a warning, if any. */
  async close(): Promise<string | null> {
    try {
      // Uncommitted temporary files are deleted first, because they may be what filled the disk.
      for (const name of await readdir(this.lock.path)) await rm(join(this.lock.path, name), { force: true });
      await this.syncDirectory("data");
      if (this.layout.slice) return await this.saveManifest().then(() => null);
      await reconcileAttemptLogs(this.path, [...this.shards.values()]);
      // `rmdir` removes the directory only if it is empty.
      await rmdir(join(this.path, LOGS_DIRECTORY)).catch(() => {});
      const manifest = this.buildManifest();
      const hasRows = manifest.summary.rows > 0;
      if (hasRows && this.layout.spec.output.format === "verifiers" && this.isComplete()) {
        this.joined ??= await this.writeFile(RESULTS_FILE, async (tempPath) => {
          const joinedFile = await concatenateShards(this.path, manifest.shards, tempPath);
          const replacement = {
            path: join(this.path, RESULTS_FILE),
            tempPath,
            supersededDigest: this.storedJoinedDigest,
          };
          await preserveFile(this.path, replacement, this.warn);
          return joinedFile;
        });
        await this.writeFile(METADATA_FILE, async (tempPath) => {
          await writeFile(tempPath, formatMetadata(manifest));
          const replacement = {
            path: join(this.path, METADATA_FILE),
            tempPath,
            supersededDigest: this.storedMetadataDigest,
          };
          await preserveFile(this.path, replacement, this.warn);
        });
      }
      const mayWriteCard = isUneditedCard(await readTextIfExists(join(this.path, CARD_FILE)));
      if (hasRows && mayWriteCard)
        await this.writeFile(CARD_FILE, async (tempPath) =>
          writeFile(tempPath, await formatCard(this.buildManifest())),
        );
      await this.saveManifest();
      return hasRows && !mayWriteCard ? `${join(this.path, CARD_FILE)} has been edited, so it was not updated` : null;
    } finally {
      await this.lock.release();
    }
  }

  private async copyOriginals(): Promise<void> {
    for (const [digest, sourcePath] of Object.entries(this.layout.originals ?? {})) {
      if (await readOriginal(join(this.path, getOriginalPath(digest)), digest)) continue;
      const bytes = await readOriginal(sourcePath, digest);
      if (bytes === null) {
        this.warn(
          `${sourcePath} is missing or has changed, so analyze will draw these episodes without their original page`,
        );
        continue;
      }
      await this.writeFile(getOriginalPath(digest), (tempPath) => writeFile(tempPath, bytes));
    }
  }

  /** A recording has no planned shard count; it consists of the shards that have been committed. */
  private get isRecording(): boolean {
    return getRunKind(this.layout.spec) === "served";
  }

  private isComplete(): boolean {
    const { isPartial, isTruncated, slice, shardCount } = this.layout;
    if (isPartial || slice) return false;
    return (
      this.isRecording || this.listFinishedEntries().filter((entry) => !isTruncated?.(entry)).length === shardCount
    );
  }

  private buildManifest(): Manifest {
    const { spec, examples, shardCount, metadata } = this.layout;
    const shards = [...this.shards.values()].sort((a, b) => a.index - b.index);
    const summary = summarizeTotals(sumShardTotals({ shards, ...metadata }), metadata.metrics);
    const needsJoin = spec.output.format === "verifiers" && summary.rows > 0 && !this.joined;
    return {
      format_version: FORMAT_VERSION,
      spec,
      examples,
      shard_count: this.isRecording ? shards.length : shardCount,
      complete: this.isComplete() && !needsJoin,
      summary,
      ...metadata,
      joined: this.joined,
      shards,
    };
  }

  private async saveManifest(): Promise<void> {
    await this.writeFile(MANIFEST_FILE, (tempPath) => writeFile(tempPath, formatManifest(this.buildManifest())));
    await this.syncDirectory(".");
    // Another slice may replace this manifest with one that lacks these shards.
    if (this.layout.slice) return;
    for (const name of await readdir(this.path)) if (isJournalName(name)) await rm(join(this.path, name));
  }

  /** The temporary file is inside the lock's directory, so a process that has lost the lock cannot finish the write. */
  writeFile<T>(name: string, write: (tempPath: string) => Promise<T>): Promise<T> {
    return writeFileAtomically(join(this.path, name), write, this.createTempPath());
  }

  /** Makes renames durable. Windows and some network file systems cannot sync a directory, and do not need to. */
  private syncDirectory(name: string): Promise<void> {
    return syncPath(join(this.path, name), "r").catch(() => {});
  }
}
