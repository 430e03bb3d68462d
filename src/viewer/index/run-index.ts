// An in-memory index with a few dozen bytes per episode. Workers build it while the page is being served.
import { FindingsAccumulator } from "../../analysis/findings.ts";
import { mayContainSeeds } from "../../analysis/sampling.ts";
import { getErrorMessage } from "../../core/errors.ts";
import { openPool, type Pool } from "../../pool/pool.ts";
import { addCounts, type Counts } from "../../stats/counts.ts";
import type { FileSegment } from "../../store/readers/file-segment.ts";
import { isSeekable, type StoredResults, splitIntoByteRanges } from "../../store/readers/results.ts";
import type { Facet } from "../api.ts";
import { StringInterner } from "./string-interner.ts";
import type { IndexJob, SegmentSummary } from "./summarize.ts";

/** The episodes of one segment, as columns. See SegmentSummary. A missing reward is NaN. */
export type ColumnBlock = Record<"seed" | "rollout" | "offset" | "reward", Float64Array> &
  Record<Facet | "steps" | "failureEnds", Uint32Array> & { file: number };

const SEGMENT_BYTES = 8 * 2 ** 20;
/** The size of the first segment. It is small, so that the first page of the episode list is available early. */
const FIRST_SEGMENT_BYTES = 2 ** 20;
const MAX_WARNING_COUNT = 10;

/** Starts at 0 and orders by the golden ratio, so that every prefix is evenly distributed over the run. */
function computeIndexingOrder(segmentCount: number): number[] {
  const getSortKey = (index: number): number => (index * 0.618_033_988_75) % 1;
  return [...Array(segmentCount).keys()].sort((a, b) => getSortKey(a) - getSortKey(b));
}

function splitIntoSegments(files: readonly FileSegment[]): { segment: FileSegment; file: number }[] {
  // An empty file has no byte ranges, but is still read so that its missing rows are detected.
  const segments = files.flatMap((resultFile, fileIndex) =>
    (resultFile.bytes === 0 ? [resultFile] : splitIntoByteRanges(resultFile, SEGMENT_BYTES)).map((segment) => ({
      segment,
      file: fileIndex,
    })),
  );
  const [{ segment }, ...remainingSegments] = segments;
  if (!segment.byteRange || segment.bytes <= FIRST_SEGMENT_BYTES) return segments;
  const initialRanges = [
    { start: 0, end: FIRST_SEGMENT_BYTES },
    { start: FIRST_SEGMENT_BYTES, end: segment.byteRange.end },
  ];
  return [...initialRanges.map((byteRange) => ({ segment: { ...segment, byteRange }, file: 0 })), ...remainingSegments];
}

export class RunIndex {
  /** In the run's order. A block is null until its segment has been replayed. */
  readonly blocks: (ColumnBlock | null)[];
  readonly interners: Record<Facet, StringInterner> = {
    policy: new StringInterner(),
    stop: new StringInterner(),
    template: new StringInterner(),
    cause: new StringInterner(),
    field: new StringInterner(),
  };
  readonly accumulator: FindingsAccumulator;
  readonly usage: Counts = {};
  readonly warnings: string[] = [];
  private readonly segments: { segment: FileSegment; file: number }[];
  /** Keyed by file index, as is `digests`. */
  private readonly rowCounts = new Map<number, number>();
  private readonly digests = new Map<number, string>();
  private pendingSegmentIndexes: number[];
  private completedSegmentCount = 0;
  private pool: Pool<FileSegment, SegmentSummary> | null = null;
  private isClosed = false;

  constructor(
    private readonly results: StoredResults,
    metrics: readonly string[],
  ) {
    this.segments = splitIntoSegments(results.files);
    this.blocks = this.segments.map(() => null);
    this.pendingSegmentIndexes = computeIndexingOrder(this.segments.length);
    this.accumulator = new FindingsAccumulator(metrics);
  }

  get share(): number {
    return this.completedSegmentCount / this.segments.length;
  }

  addWarning(warning: string): void {
    if (this.warnings.length < MAX_WARNING_COUNT && !this.warnings.includes(warning)) this.warnings.push(warning);
  }

  async build(job: IndexJob, workers?: number): Promise<void> {
    const pool = await openPool<IndexJob, FileSegment, SegmentSummary>({
      worker: "view",
      job,
      tasks: this.segments.length,
      workers,
    });
    this.pool = pool;
    const processQueue = async (): Promise<void> => {
      while (this.pendingSegmentIndexes.length > 0 && !this.isClosed) {
        const segmentIndex = this.pendingSegmentIndexes.shift() as number;
        await pool
          .run(() => this.segments[segmentIndex].segment)
          .then(
            (summary) => this.addSummary(segmentIndex, summary),
            (error) => this.addWarning(getErrorMessage(error)),
          );
        if (++this.completedSegmentCount === this.segments.length) this.checkShards();
      }
    };
    await Promise.all(Array.from({ length: pool.workers }, processQueue));
    await pool.close();
  }

  /**
   * Moves the segments that may contain `seed` to the front of the queue. Returns whether all of them have been
   * replayed.
   */
  prioritizeSeed(seed: number): boolean {
    const mayContainSeed = (segmentIndex: number): boolean =>
      mayContainSeeds(this.results, this.segments[segmentIndex].segment, [seed]);
    this.pendingSegmentIndexes = [
      ...this.pendingSegmentIndexes.filter(mayContainSeed),
      ...this.pendingSegmentIndexes.filter((segmentIndex) => !mayContainSeed(segmentIndex)),
    ];
    return this.blocks.every((block, segmentIndex) => block !== null || !mayContainSeed(segmentIndex));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.pool?.close();
  }

  /**
   * The reader verifies only a shard that it reads in full. It cannot detect missing or changed rows from a byte range.
   */
  private checkShards(): void {
    for (const [fileIndex, resultFile] of this.results.files.entries()) {
      const { path, shard } = resultFile;
      if (!isSeekable(resultFile) || shard?.digest === undefined) continue;
      const [actualRowCount, expectedRowCount, digest] = [
        this.rowCounts.get(fileIndex) ?? 0,
        shard.totals.rows,
        this.digests.get(fileIndex),
      ];
      // A file that was decompressed after the run still has the compressed file's digest in the manifest.
      const isComparable = digest !== undefined && !shard.file?.endsWith(".gz");
      if (actualRowCount !== expectedRowCount)
        this.addWarning(`${path} has ${actualRowCount} rows, not ${expectedRowCount}; see rollmill verify`);
      else if (isComparable && digest !== shard.digest)
        this.addWarning(`${path} does not match its digest; see rollmill verify`);
    }
  }

  private addSummary(
    segmentIndex: number,
    { columns, names, findings, usage, warnings, digest }: SegmentSummary,
  ): void {
    const remapIds = (facet: Facet): Uint32Array => {
      const globalIds: number[] = [];
      const toGlobalId = (id: number): number => (globalIds[id] ??= this.interners[facet].intern(names[id]));
      return new Uint32Array((columns[facet] as number[]).map(toGlobalId));
    };
    const { file } = this.segments[segmentIndex];
    this.rowCounts.set(file, (this.rowCounts.get(file) ?? 0) + findings.totals.episodes);
    if (digest !== undefined) this.digests.set(file, digest);
    this.blocks[segmentIndex] = {
      file,
      seed: new Float64Array(columns.seed as number[]),
      rollout: new Float64Array(columns.rollout as number[]),
      offset: new Float64Array(columns.offset as number[]),
      reward: new Float64Array(columns.reward.map((reward) => reward ?? Number.NaN)),
      steps: new Uint32Array(columns.steps as number[]),
      failureEnds: new Uint32Array(columns.failureEnds as number[]),
      policy: remapIds("policy"),
      stop: remapIds("stop"),
      template: remapIds("template"),
      cause: remapIds("cause"),
      field: remapIds("field"),
    };
    this.accumulator.addFindings(findings);
    addCounts(this.usage, usage);
    for (const warning of warnings) this.addWarning(warning);
  }
}
