import type { ShardEntry } from "../manifest.ts";

/** A file of rows, or a subset of its rows, that a worker can read independently. */
export interface FileSegment {
  path: string;
  encoding: "jsonl" | "msgpack" | "parquet" | "log";
  gzip: boolean;
  bytes: number;
  /** Set if the file belongs to a run. */
  shard?: ShardEntry;
  /** Selects the rows that start in this range of decompressed bytes. In msgpack, `start` must be a row's offset. */
  byteRange?: { start: number; end: number };
  /** Selects the rows at these indexes, which are in ascending order. */
  rowIndexes?: number[];
}

/** A decoded row, with its location for error messages. */
export interface DecodedRow {
  value: unknown;
  /** The row's decompressed byte offset in JSONL or msgpack, and its index in other encodings. */
  offset: number;
  getLocation(): Promise<string>;
}

/** Returns the segment that contains only the row at `offset`. */
export function selectRow(file: FileSegment, offset: number): FileSegment {
  const isByteAddressed = file.encoding === "jsonl" || file.encoding === "msgpack";
  return isByteAddressed
    ? { ...file, byteRange: { start: offset, end: Number.POSITIVE_INFINITY }, rowIndexes: [0] }
    : { ...file, rowIndexes: [offset] };
}

export type WarningHandler = (warning: string) => void;

/** Applies a segment's `rowIndexes` to its rows, in order. */
export class RowFilter {
  private rowIndex = 0;
  private selectedCount = 0;

  constructor(private readonly rowIndexes: readonly number[] | undefined) {}

  /** Advances to the next row, and returns whether it is selected. */
  acceptNext(): boolean {
    const isSelected = this.rowIndexes === undefined || this.rowIndexes[this.selectedCount] === this.rowIndex;
    this.rowIndex++;
    if (isSelected) this.selectedCount++;
    return isSelected;
  }

  get isDone(): boolean {
    return this.selectedCount === this.rowIndexes?.length;
  }
}
