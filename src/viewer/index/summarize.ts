// The task handler of a viewer worker: replays one segment of a run, and returns its index columns and findings.
import { constants, setPriority } from "node:os";
import { type Findings, FindingsAccumulator } from "../../analysis/findings.ts";
import { Replayer } from "../../analysis/replayer.ts";
import { getErrorMessage } from "../../core/errors.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import { openStoredEnvironment } from "../../envs/loader/user-modules.ts";
import type { TaskHandler } from "../../pool/task-protocol.ts";
import { addCounts, type Counts } from "../../stats/counts.ts";
import { addErrors } from "../../stats/totals.ts";
import { computeFileDigest } from "../../store/readers/digest.ts";
import type { FileSegment } from "../../store/readers/file-segment.ts";
import { forEachRecord } from "../../store/readers/records.ts";
import { getOrComputeCached } from "./cache.ts";
import { StringInterner } from "./string-interner.ts";

export interface IndexJob {
  env: string;
  envArgs: Readonly<Record<string, unknown>>;
  module?: string;
}

/**
 * Strings are stored as indexes into `names`. `failureEnds` has each episode's exclusive end index in the `field` and
 * `cause` columns.
 */
const EPISODE_COLUMN_NAMES = [
  "seed",
  "rollout",
  "offset",
  "reward",
  "steps",
  "policy",
  "stop",
  "template",
  "failureEnds",
] as const;
type Column = (typeof EPISODE_COLUMN_NAMES)[number] | "field" | "cause";

export interface SegmentSummary {
  /** A reward is null for an episode that has none. */
  columns: Record<Column, (number | null)[]>;
  names: string[];
  findings: Findings;
  usage: Counts;
  warnings: string[];
  /** The digest of the entire file, if this segment is the last byte range of a shard. */
  digest?: string;
}

async function summarizeSegment(replayer: Replayer, segment: FileSegment): Promise<SegmentSummary> {
  const { id: env, metrics } = replayer.environment;
  const columns = Object.fromEntries(
    [...EPISODE_COLUMN_NAMES, "field", "cause"].map((name) => [name, []]),
  ) as unknown as SegmentSummary["columns"];
  const [accumulator, interner] = [new FindingsAccumulator(metrics), new StringInterner()];
  const usage: Counts = {};
  const warnings = new Set<string>();

  /**
   * Returns whether `record` has a score. A replay error becomes a warning, so that the other episodes are still
   * indexed.
   */
  function tryReplay(record: EpisodeRecord): boolean {
    if (record.error) return false;
    try {
      replayer.replayRecord(record);
      return true;
    } catch (error) {
      if (warnings.size === 0) warnings.add(`seed ${record.seed} cannot be replayed: ${getErrorMessage(error)}`);
      return false;
    }
  }

  function addRecord(record: EpisodeRecord, offset: number): void {
    const isScored = tryReplay(record);
    const diagnosis = isScored ? replayer.accumulateFindings(accumulator, record) : undefined;
    if (!isScored) addErrors(accumulator.totals, 1);
    if (record.usage) addCounts(usage, record.usage);
    for (const { name, cause } of diagnosis?.fields ?? []) {
      if (cause === null) continue;
      columns.field.push(interner.intern(name));
      columns.cause.push(interner.intern(cause));
    }
    columns.failureEnds.push(columns.cause.length);
    columns.seed.push(record.seed);
    columns.rollout.push(record.rollout);
    columns.offset.push(offset);
    columns.reward.push(isScored ? replayer.scores[0] : null);
    columns.steps.push(isScored ? replayer.episode.steps : (record.steps ?? 0));
    columns.policy.push(interner.intern(record.policy));
    columns.stop.push(interner.intern(isScored ? (replayer.getStopCondition(record) ?? "unfinished") : "error"));
    columns.template.push(interner.intern(diagnosis?.template ?? ""));
  }

  const readOptions = { env, warn: (warning: string) => warnings.add(warning), includesErrors: true };
  const errorCount = await forEachRecord(segment, readOptions, addRecord).catch((error) => {
    warnings.add(`${getErrorMessage(error)}; episodes after it may be missing`);
    return 0;
  });
  addErrors(accumulator.totals, errorCount);
  const endsShard =
    segment.shard !== undefined && segment.byteRange !== undefined && segment.byteRange.end >= segment.bytes;
  const digest = endsShard ? await computeFileDigest(segment.path) : undefined;
  return {
    columns,
    names: interner.strings,
    findings: accumulator.getFindings(),
    usage,
    warnings: [...warnings],
    digest,
  };
}

export async function createHandler({
  env,
  module,
  envArgs,
}: IndexJob): Promise<TaskHandler<FileSegment, SegmentSummary>> {
  // Lets the server and the browser run first. Only Linux has per-thread priorities.
  if (process.platform === "linux") setPriority(constants.priority.PRIORITY_LOW);
  const replayer = new Replayer(await openStoredEnvironment(env, module, envArgs));
  // A user's module is not cached, because its rules may change without a new `version`.
  if (module !== undefined) return (segment) => summarizeSegment(replayer, segment);
  return (segment) => getOrComputeCached(segment, () => summarizeSegment(replayer, segment));
}
