// Records served episodes as a run. Each finished episode is appended to a shard's log, and a full log is exported as
// the shard's file.
import { getErrorMessage, RunError } from "../core/errors.ts";
import { createServedShard } from "../core/run-spec.ts";
import type { WorkerJob } from "../engine/plan/run-plan.ts";
import type { ExportTask } from "../engine/shard/export-shard.ts";
import { finalizeLog } from "../engine/shard/finalize-log.ts";
import type { ShardResult } from "../engine/shard/shard-writer.ts";
import { createRunDirectoryHooks } from "../engine/shard-scheduler.ts";
import { openPool, type Pool } from "../pool/pool.ts";
import { getLogPath, listLoggedShards } from "../store/readers/log-lines.ts";
import { EpisodeLog } from "../store/run-directory/episode-log.ts";
import { RunDirectory, type RunLayout } from "../store/run-directory/run-directory.ts";
import type { ServerEvents } from "./primary-process.ts";

export class Recording {
  /** The number of episodes recorded by this process. */
  episodeCount = 0;
  private log: Promise<EpisodeLog> | null = null;
  private shardEpisodeCount = 0;
  private pendingFinalization: Promise<void> = Promise.resolve();

  private constructor(
    private readonly runDirectory: RunDirectory,
    private readonly layout: RunLayout,
    private readonly pool: Pool<ExportTask, ShardResult>,
    private readonly onFailure: (error: RunError) => void,
  ) {}

  /** Opens the recording in `outputDirectory`. If one already exists there, new episodes are appended to it. */
  static async open(
    outputDirectory: string,
    job: WorkerJob,
    { onWarning, onFailure }: Omit<ServerEvents, "onRecord">,
  ): Promise<Recording> {
    const layout: RunLayout = { ...job, examples: 0, shardCount: 0, getShard: createServedShard, isPartial: true };
    const runDirectory = await RunDirectory.open(outputDirectory, layout, createRunDirectoryHooks(layout, onWarning));
    // The logs are listed only after the lock is acquired, because a server that was stopping may have added shards.
    const loggedShardIndexes = await listLoggedShards(outputDirectory);
    layout.shardCount = loggedShardIndexes.reduce(
      (nextIndex, index) => Math.max(nextIndex, index + 1),
      runDirectory.nextIndex,
    );
    const recording = new Recording(
      runDirectory,
      layout,
      await openPool({ worker: "export", job, tasks: 1 }),
      onFailure,
    );
    // Finalizes the logs of a server that was killed.
    for (const index of loggedShardIndexes)
      await recording.finalizeShard(index, await EpisodeLog.open(getLogPath(outputDirectory, index), null));
    return recording;
  }

  /** Implements `Recorder`. All the server's episodes pass through this process, so it does not parse `recordJson`. */
  async addRecord(recordJson: string): Promise<void> {
    const { layout } = this;
    const episodesPerShard = layout.spec.shard_examples;
    if (this.log === null) this.log = EpisodeLog.open(getLogPath(this.runDirectory.path, layout.shardCount++), null);
    const log = this.log;
    // A seed may be run any number of times, so episodes are numbered in the order in which they end.
    const rollout = (layout.shardCount - 1) * episodesPerShard + this.shardEpisodeCount++;
    this.episodeCount++;
    const appendPromise = log.then((openedLog) =>
      openedLog.addRecord(Buffer.from(`{"rollout":${rollout},${recordJson.slice(1)}\n`)),
    );
    // The episodes are already in the log, so no response waits for the shard's file.
    if (this.shardEpisodeCount === episodesPerShard) this.endShard().catch((error) => this.reportFailure(error));
    await appendPromise.catch((error) => {
      throw this.reportFailure(error);
    });
  }

  async close(): Promise<string | null> {
    try {
      await this.endShard();
      this.layout.isPartial = false;
    } catch (error) {
      await this.runDirectory.close().catch(() => {});
      throw this.reportFailure(error);
    } finally {
      await this.pool.close();
    }
    return this.runDirectory.close();
  }

  private reportFailure(cause: unknown): RunError {
    const error = new RunError(`cannot record to ${this.runDirectory.path}: ${getErrorMessage(cause)}`);
    this.onFailure(error);
    return error;
  }

  private endShard(): Promise<void> {
    const { log } = this;
    const index = this.layout.shardCount - 1;
    [this.log, this.shardEpisodeCount] = [null, 0];
    if (log === null) return this.pendingFinalization;
    this.pendingFinalization = this.pendingFinalization.then(async () => this.finalizeShard(index, await log));
    return this.pendingFinalization;
  }

  private async finalizeShard(index: number, log: EpisodeLog): Promise<void> {
    const path = this.runDirectory.createTempPath();
    const { totals, written } = await finalizeLog(log, (segment) =>
      this.pool.run(() => ({ segment, destination: { path } })),
    );
    await this.runDirectory.commit(createServedShard(index), totals, written && { ...written, path });
  }
}
