import { RunError } from "../../core/errors.ts";
import type { TaskRollouts } from "../../core/rollout.ts";
import { createTotals, type Totals } from "../../stats/totals.ts";
import type { Encoder, RowContext } from "../../store/formats/format.ts";
import { compressChunk, FORMATS } from "../../store/formats/index.ts";
import { ShardFile, type WrittenFile } from "../../store/shard-file.ts";
import { BatchWriter, type RecordBatch } from "./record-batch.ts";
import { Selector } from "./selector.ts";

/** The destination of a shard's rows: a temporary file, the calling thread, or none. */
export type Destination = { path: string } | "caller" | null;

export interface ShardResult {
  totals: Totals;
  /** Null if no file was requested, or no row was kept. */
  written: WrittenFile | null;
  /** The rows, if the destination is the calling thread. */
  batch?: RecordBatch;
  warnings?: string[];
  /** Whether the shard has a log that may contain more episodes than its file. */
  keepsLog?: boolean;
}

/** Receives the rollouts of the shard that is being written. */
export interface ShardSink {
  addGroup(group: TaskRollouts): void;
  /** Whether enough bytes are buffered to call `flush`. */
  isFull(): boolean;
  flush(): Promise<void>;
}

/**
 * Encodes groups of rollouts as shards, one shard at a time. `run` and `export` differ only in their `addGroups`
 * callback.
 */
export class ShardWriter {
  private encoder: Encoder | undefined;
  private batch: BatchWriter | undefined;

  constructor(private readonly context: RowContext) {}

  async write(destination: Destination, addGroups: (sink: ShardSink) => Promise<void>): Promise<ShardResult> {
    const { spec, metadata } = this.context;
    const path = destination === "caller" ? undefined : destination?.path;
    if (path !== undefined) this.encoder ??= await FORMATS[spec.output.format].createEncoder(this.context);
    if (destination === "caller") this.batch ??= new BatchWriter(this.context);
    const encoder = path === undefined ? undefined : this.encoder;
    const batch = destination === "caller" ? this.batch : undefined;
    const selector = new Selector(spec.output, metadata, encoder ?? batch ?? null, Boolean(spec.model || spec.served));
    const totals = createTotals(metadata.metrics);
    let file = null as ShardFile | null;

    async function flush(isLast: boolean): Promise<void> {
      if (!encoder || path === undefined) return;
      const chunk = encoder.flush(isLast);
      if (chunk.length === 0) return;
      // The file is created only for its first row, because `datasets` fails on an empty file.
      file ??= await ShardFile.create(path);
      await file.append(compressChunk(chunk, spec.output));
    }

    try {
      await addGroups({
        addGroup: (group) => selector.addGroup(group, totals),
        isFull: () => encoder?.isFull === true,
        flush: () => flush(false),
      });
      if (!totals.sums.every(Number.isFinite))
        throw new RunError(`${spec.env} gave a score that is not a finite number`);
      await flush(true);
      return {
        totals,
        written: (await file?.finish()) ?? null,
        batch: batch?.takeBatch(),
        warnings: selector.warnings,
      };
    } finally {
      await file?.close();
    }
  }
}
