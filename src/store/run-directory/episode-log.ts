import { closeSync, existsSync, fdatasync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Message } from "../../core/messages.ts";
import { createEmptyUsage, type EpisodeRecord, type Usage } from "../../core/record.ts";
import { writeFileAtomically } from "../atomic-write.ts";
import { getEpisodeKey, readLogLines } from "../readers/log-lines.ts";
import { forEachRecord } from "../readers/records.ts";
import { describeFile } from "../readers/results.ts";

const syncData = promisify(fdatasync);

/** The progress of an unfinished episode: the model's replies so far, and their token usage. */
export interface EpisodeCheckpoint {
  replies: Message[];
  usage: Usage;
  /** Whether an earlier attempt ended in an error. */
  hasFailed: boolean;
}

interface TurnEntry {
  seed: number;
  rollout: number;
  /** The number of preceding replies. */
  turn: number;
  reply: Message;
  /** The cumulative usage of the episode. */
  usage: Usage;
}

/** Readers prefer a log to its shard's file, so the log is written atomically with all the records of that file. */
async function restoreLog(path: string, storedPath: string): Promise<void> {
  const lines: string[] = [];
  await forEachRecord(await describeFile(storedPath), { warn: () => {}, includesErrors: true }, (record) => {
    lines.push(`${JSON.stringify(record)}\n`);
  });
  await writeFileAtomically(path, (tempPath) => writeFile(tempPath, lines));
}

/** An append-only log of one shard. Each line is written to the operating system before the next request is sent. */
export class EpisodeLog {
  private readonly scoredKeys = new Set<string>();
  private readonly checkpoints = new Map<string, EpisodeCheckpoint>();
  private fileDescriptor: number | undefined;
  private pendingSync: Promise<void> | undefined;
  private needsSync = false;
  private syncError: unknown;

  private constructor(readonly path: string) {}

  /**
   * Opens the log at `path`. If it was deleted after its shard was committed, it is restored from the shard file
   * `storedPath`.
   */
  static async open(path: string, storedPath: string | null): Promise<EpisodeLog> {
    if (storedPath !== null && !existsSync(path)) await restoreLog(path, storedPath);
    const log = new EpisodeLog(path);
    if (existsSync(path)) for await (const line of readLogLines(path)) log.applyLogEntry(line as unknown as TurnEntry);
    return log;
  }

  /** Applies a line of the existing log to the in-memory state. */
  private applyLogEntry(line: TurnEntry | EpisodeRecord): void {
    const key = getEpisodeKey(line);
    const usage = line.usage ?? createEmptyUsage();
    if ("reply" in line) {
      const { replies = [], hasFailed = false } = this.checkpoints.get(key) ?? {};
      // Replies after a corrupted line belong to a conversation that cannot be rebuilt, so they are ignored.
      if (line.turn === replies.length)
        this.checkpoints.set(key, { replies: [...replies, line.reply], usage, hasFailed });
    } else if (line.error) {
      // A final reply without feedback is one that the environment could not evaluate.
      const replies = line.messages.slice(0, -1).filter(({ role }) => role === "assistant");
      this.checkpoints.set(key, { replies, usage, hasFailed: true });
    } else {
      this.checkpoints.delete(key);
      this.scoredKeys.add(key);
    }
  }

  /** Returns null for an episode that already has a score. */
  getCheckpoint(seed: number, rollout: number): EpisodeCheckpoint | null {
    const key = getEpisodeKey({ seed, rollout });
    return this.scoredKeys.has(key)
      ? null
      : (this.checkpoints.get(key) ?? { replies: [], usage: createEmptyUsage(), hasFailed: false });
  }

  addTurn(turn: TurnEntry): void {
    this.append(`${JSON.stringify(turn)}\n`);
  }

  /** `line` is a row of the jsonl format. Syncs run in the background, and each covers all earlier writes. */
  addRecord(line: Uint8Array): void {
    if (this.syncError) throw this.syncError;
    this.append(line);
    this.needsSync = true;
    this.pendingSync ??= this.syncToDisk();
  }

  async close(): Promise<void> {
    await this.pendingSync;
    if (this.fileDescriptor !== undefined) closeSync(this.fileDescriptor);
    if (this.syncError) throw this.syncError;
  }

  private append(line: Uint8Array | string): void {
    if (this.fileDescriptor === undefined) {
      mkdirSync(dirname(this.path), { recursive: true });
      this.fileDescriptor = openSync(this.path, "a");
      // Terminates a line that a crash truncated, which would otherwise merge with the next line.
      writeFileSync(this.fileDescriptor, "\n");
    }
    writeFileSync(this.fileDescriptor, line);
  }

  private async syncToDisk(): Promise<void> {
    try {
      while (this.needsSync) {
        this.needsSync = false;
        await syncData(this.fileDescriptor as number);
      }
    } catch (error) {
      this.syncError = error;
    }
    this.pendingSync = undefined;
  }
}
