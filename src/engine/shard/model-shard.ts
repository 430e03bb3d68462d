// The worker of a model run. It runs a shard's missing episodes into the shard's log, and then exports the log.
import { setMaxListeners } from "node:events";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { RunError } from "../../core/errors.ts";
import type { Shard } from "../../core/run-spec.ts";
import { seedAt } from "../../core/seeds.ts";
import { ModelClient } from "../../models/client.ts";
import { getTokenLimitParameter } from "../../models/endpoint.ts";
import { type ChatFunction, createFunctionTransport } from "../../models/function-transport.ts";
import { HttpTransport } from "../../models/http.ts";
import { buildRequestPrefix } from "../../models/request.ts";
import type { TaskHandler } from "../../pool/task-protocol.ts";
import { JSONL_FORMAT } from "../../store/formats/jsonl.ts";
import { getLogPath } from "../../store/readers/log-lines.ts";
import { EpisodeLog } from "../../store/run-directory/episode-log.ts";
import type { Connection } from "../plan/eval-plan.ts";
import type { WorkerJob } from "../plan/run-plan.ts";
import { createHandler as createExporter } from "./export-shard.ts";
import { finalizeLog } from "./finalize-log.ts";
import { LiveCounts } from "./live-counts.ts";
import { type EpisodeAssignment, ModelRunner } from "./model-runner.ts";
import type { Destination, ShardResult } from "./shard-writer.ts";
import { TierEnvironments } from "./tiers.ts";

export interface ModelJob extends WorkerJob {
  connection: Connection;
  directory: string;
  counts: SharedArrayBuffer;
  /** Set only when the handler runs on the calling thread. */
  local?: { respond: ChatFunction; signal: AbortSignal };
}

export interface ModelTask {
  shard: Shard;
  /** The path of the shard's existing file, if it contains every episode. */
  storedPath: string | null;
  destination: Destination;
  /** Identifies the directory's entry for this shard when the task was created. See attempt-logs.ts. */
  baseRevision: string;
  /** The log path, if it is not the shard's default log. */
  log?: string;
}

/** Returns a function that runs each job after the previous jobs have settled. */
function createMutex(): <T>(job: () => Promise<T>) => Promise<T> {
  let previousJob: Promise<unknown> = Promise.resolve();
  return (job) => {
    const result = previousJob.then(job);
    previousJob = result.catch(() => {});
    return result;
  };
}

/** Creates a handler that processes many shards concurrently, so that the endpoint is not idle between shards. */
export async function createHandler(job: ModelJob): Promise<TaskHandler<ModelTask, ShardResult>> {
  const { spec, local } = job;
  const { endpoint, maxConcurrent, timeout, maxRetries } = job.connection;
  const counts = new LiveCounts(job.counts);
  const transport = endpoint
    ? new HttpTransport(endpoint, timeout)
    : createFunctionTransport(local?.respond as ChatFunction, timeout);
  const abortController = new AbortController();
  const { signal } = abortController;
  setMaxListeners(0, signal);
  signal.addEventListener("abort", () => transport.close());
  if (local?.signal.aborted) abortController.abort(local.signal.reason);
  local?.signal.addEventListener("abort", () => abortController.abort(local.signal.reason));

  const client = new ModelClient(transport, endpoint, maxRetries, counts, signal);
  const [{ name: model }] = spec.policies;
  const { max_tokens: tokenLimit, ...sampling } = spec.model?.sampling ?? {};
  const settings = { [getTokenLimitParameter(endpoint)]: tokenLimit, ...sampling };
  const tiers = await TierEnvironments.open(job);
  const runners = tiers.environments.map(
    (environment) =>
      new ModelRunner(environment, model, buildRequestPrefix(model, settings, environment.chat.tools), client),
  );
  const encoder = await JSONL_FORMAT.createEncoder(job);
  const exportLog = await createExporter(job);
  const [withLaunchLock, withExportLock] = [createMutex(), createMutex()];

  async function runEpisode(assignment: EpisodeAssignment): Promise<void> {
    const { usage, log } = assignment;
    const initialTokenCount = usage.prompt_tokens + usage.completion_tokens;
    try {
      const rollout = await runners[tiers.pickIndex(assignment.seed)].runEpisode(assignment);
      encoder.addRow(rollout);
      log.addRecord(encoder.flush(false));
      counts.add("episodes");
      counts.add("steps", rollout.steps);
      counts.add("tokens", usage.prompt_tokens + usage.completion_tokens - initialTokenCount);
      if (rollout.model?.error) counts.add("errors");
      else counts.add("reward", rollout.scores[0]);
    } catch (error) {
      abortController.abort(error);
    } finally {
      counts.releaseSlot();
    }
  }

  /** Resolves once the last of the shard's episodes has started. */
  async function launchEpisodes(
    { shard, storedPath }: ModelTask,
    path: string,
  ): Promise<[EpisodeLog, Promise<void>[]]> {
    signal.throwIfAborted();
    const log = await EpisodeLog.open(path, storedPath);
    const runningEpisodes: Promise<void>[] = [];
    for (let index = 0; index < shard.examples * spec.rollouts && !signal.aborted; index++) {
      const seed = seedAt(spec.split, shard.first + Math.floor(index / spec.rollouts));
      const rollout = index % spec.rollouts;
      const checkpoint = log.getCheckpoint(seed, rollout);
      if (checkpoint === null) {
        counts.add("skipped");
        continue;
      }
      await counts.acquireSlot(maxConcurrent);
      runningEpisodes.push(runEpisode({ ...checkpoint, seed, rollout, log }));
      // On the calling thread, starting thousands of episodes at once would block the event loop.
      if (local) await yieldToEventLoop();
    }
    return [log, runningEpisodes];
  }

  return async (task) => {
    const path = task.log ?? getLogPath(job.directory, task.shard.index);
    const [log, runningEpisodes] = await withLaunchLock(() => launchEpisodes(task, path));
    await Promise.all(runningEpisodes);
    const { shard, destination } = task;
    if (signal.aborted) await log.close();
    signal.throwIfAborted();
    const result = await finalizeLog(log, (segment) => withExportLock(() => exportLog({ segment, destination })));
    // After the shard is committed, a missing episode would never be requested again.
    if (result.totals.episodes !== shard.examples * spec.rollouts)
      throw new RunError(`${path} was changed during the run; repeat the command to run its missing episodes`);
    return result;
  };
}
