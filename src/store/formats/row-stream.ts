import type { Rollout } from "../../core/rollout.ts";
import { TextWriter } from "../../encoding/text-writer.ts";
import type { Encoder } from "./format.ts";

/** Runs a rollout, or a pair of rollouts, and writes one row. Returns the row's message count. */
export type RowWriter = (rollout: Rollout, getRejected?: () => Rollout) => number;

/** Small enough to stay in the CPU cache while it is written, hashed and copied. */
const CHUNK_BYTES = 256 * 1024;

/** Encodes a file that consists only of consecutive rows. */
export class RowStream implements Encoder {
  rowMessages = 0;
  rowBytes = 0;
  private readonly out = new TextWriter();
  private readonly writeRow: RowWriter;

  constructor(createRowWriter: (out: TextWriter) => RowWriter) {
    this.writeRow = createRowWriter(this.out);
  }

  get isFull(): boolean {
    return this.out.length >= CHUNK_BYTES;
  }

  addRow(rollout: Rollout, getRejected?: () => Rollout): void {
    const start = this.out.length;
    this.rowMessages = this.writeRow(rollout, getRejected);
    this.rowBytes = this.out.length - start;
  }

  undoRow(): void {
    this.out.length -= this.rowBytes;
  }

  getRowBytes(): Buffer {
    return this.out.getBytes(this.out.length - this.rowBytes);
  }

  flush(): Buffer {
    return this.out.takeBytes();
  }
}
