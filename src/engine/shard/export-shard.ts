import { isDeepStrictEqual } from "node:util";
import { compileConditions } from "../../core/conditions.ts";
import { RunError } from "../../core/errors.ts";
import type { Tool } from "../../core/messages.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { loadBuiltInCodec } from "../../envs/loader/registry.ts";
import type { TaskHandler } from "../../pool/task-protocol.ts";
import { addFailedTurns } from "../../rollout/failed-turns.ts";
import { getScores, toStoredRollout } from "../../rollout/stored-rollout.ts";
import { addExample, createModelTotals } from "../../stats/model-totals.ts";
import { addErrors } from "../../stats/totals.ts";
import { FORMATS } from "../../store/formats/index.ts";
import type { FileSegment } from "../../store/readers/file-segment.ts";
import { forEachRecord, type ReadOptions } from "../../store/readers/records.ts";
import { comparesRollouts } from "../plan/output-plan.ts";
import type { WorkerJob } from "../plan/run-plan.ts";
import type { ScatteredSeeds } from "./seed-index.ts";
import { type Destination, type ShardResult, ShardWriter } from "./shard-writer.ts";

export interface ExportTask {
  segment: FileSegment;
  scattered?: ScatteredSeeds;
  destination: Destination;
}

/** Groups records by task. The records of each seed must be adjacent. */
class TaskGrouper {
  /** The records of the latest seed, grouped by task: a trainer may run one seed with several settings. */
  private groups: EpisodeRecord[][] = [];

  constructor(private readonly writeGroup: (records: EpisodeRecord[]) => void) {}

  add(record: EpisodeRecord): void {
    if (record.seed !== this.groups[0]?.[0].seed) this.finish();
    const group = this.groups.find(([firstRecord]) => isDeepStrictEqual(record.task, firstRecord.task));
    if (group) group.push(record);
    else this.groups.push([record]);
  }

  finish(): void {
    for (const group of this.groups.splice(0)) this.writeGroup(group);
  }
}

export async function createHandler(job: WorkerJob): Promise<TaskHandler<ExportTask, ShardResult>> {
  const { spec, metadata } = job;
  const writer = new ShardWriter(job);
  const isClean = compileConditions(metadata.clean_success, metadata.metrics);
  const isCleanRecord = (record: EpisodeRecord): boolean => isClean(getScores(record, metadata.metrics));
  const isForTraining = FORMATS[spec.output.format].purpose !== "records";
  // Only a built-in environment is loaded for its tools and failed turns; stored data never selects a module to import.
  const needsChat = (metadata.tools.length > 0 || isForTraining) && !spec.env_module;
  const chat = needsChat ? await loadBuiltInCodec(spec.env) : undefined;
  const getTools = ({ task }: EpisodeRecord): readonly Tool[] => chat?.toolsOfTask?.(task) ?? metadata.tools;
  // Records of version 1 of the built-in environments do not list their failed turns.
  const labelRecord = (record: EpisodeRecord): EpisodeRecord =>
    chat && isForTraining && !record.error
      ? { ...record, mistakes: addFailedTurns(chat, record, isCleanRecord(record)) }
      : record;
  const toRollout = (record: EpisodeRecord): Rollout =>
    toStoredRollout(labelRecord(record), metadata.metrics, getTools(record));

  return async ({ segment, scattered, destination }) => {
    // A byte range of a single file may contain only some of an example's rollouts.
    const hasCompleteExamples = segment.shard !== undefined || segment.encoding === "log";
    const warnings: string[] = [];
    const modelTotals = spec.model && hasCompleteExamples ? createModelTotals() : undefined;
    let errorCount = 0;
    const result = await writer.write(destination, async (sink) => {
      const writeGroup = (records: EpisodeRecord[]): void => {
        sink.addGroup({ size: records.length, getRollout: (index) => toRollout(records[index]) });
        if (modelTotals) addExample(modelTotals, records, spec.rollouts, isCleanRecord);
      };
      const grouper = new TaskGrouper(writeGroup);
      const readOptions: ReadOptions = {
        env: spec.env,
        warn: (text) => warnings.push(text),
        onCorruption(text) {
          throw new RunError(text);
        },
        includesErrors: spec.model !== undefined,
        afterBatch: sink.flush,
      };
      const skippedSeeds = new Set(scattered?.skippedSeeds);
      errorCount = await forEachRecord(segment, readOptions, (record) => {
        if (skippedSeeds.has(record.seed)) return;
        if (comparesRollouts(spec.output) || modelTotals) grouper.add(record);
        else writeGroup([record]);
      });
      grouper.finish();
      for (const { seeds, segments } of scattered?.batches ?? []) {
        const recordsBySeed = new Map(seeds.map((seed) => [seed, [] as EpisodeRecord[]]));
        // The task that streams a segment reports its warnings.
        for (const batchSegment of segments)
          await forEachRecord(batchSegment, { ...readOptions, warn() {} }, (record) =>
            recordsBySeed.get(record.seed)?.push(record),
          );
        for (const records of recordsBySeed.values()) {
          for (const record of records) grouper.add(record);
          grouper.finish();
          if (sink.isFull()) await sink.flush();
        }
      }
    });
    addErrors(result.totals, errorCount);
    if (modelTotals) result.totals.model = modelTotals;
    return { ...result, warnings };
  };
}
