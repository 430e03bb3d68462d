import type { Split } from "./seeds.ts";

/** Identifies the source of the tasks. It is part of a run's identity. */
export interface DatasetSummary {
  name: string;
  /** The digest of the content. Generated tasks have none. */
  digest?: string;
  /** The row count before any row was dropped. */
  rows?: number;
  /** The number of dropped rows, by fault kind. */
  dropped: Record<string, number>;
  /** Set if the train and eval splits contain the same tasks and `holdout: 0` was not set explicitly. */
  shared_splits?: true;
}

export interface FaultyRow {
  /** The 1-based row number. */
  row: number;
  name: string;
  kind: string;
  reason: string;
  dropped: boolean;
}

/** The local paths of the PDFs that tasks were imported from, by digest. */
export type OriginalPdfPaths = Readonly<Record<string, string>>;

export interface Dataset {
  readonly summary: DatasetSummary;
  /** The number of examples in each split, if it is finite. */
  readonly sizes?: Readonly<Record<Split, number>>;
  readonly faultyRows: readonly FaultyRow[];
  readonly originals?: OriginalPdfPaths;
}

export function formatDataset({ name, rows, dropped }: DatasetSummary): string {
  if (rows === undefined) return name;
  const counts = Object.entries(dropped).map(([kind, count]) => `${count} ${kind}`);
  return `${name} (${rows} row${rows === 1 ? "" : "s"}; dropped: ${counts.join(", ")})`;
}
