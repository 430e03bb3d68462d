// Finds the dataset rows whose model is incompatible or unsupported.

import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import type { FaultyRow } from "../../../core/dataset.ts";
import { h64ToString } from "../../../core/hash.ts";
import { IncompatibleError, UnsupportedError } from "../../../pydantic/index.ts";
import { compileTask } from "../models.ts";
import type { DatasetRow } from "./rows.ts";

type RowFault = Pick<FaultyRow, "kind" | "reason">;

interface FaultCacheEntry {
  digest: string;
  clock: string;
  faults: (RowFault | null)[];
}

const FAULT_CACHE_KEY = "rollmill: faults of the latest dataset";

function findRowFault({ source, model_name }: DatasetRow, clock: string): RowFault | null {
  try {
    compileTask({ source, model_name, clock });
    return null;
  } catch (error) {
    if (error instanceof IncompatibleError) return { kind: "incompatible", reason: error.message };
    if (error instanceof UnsupportedError) return { kind: "unsupported", reason: error.message };
    throw error;
  }
}

function findFaults(rows: readonly DatasetRow[], clock: string): (RowFault | null)[] {
  const faultsByModel = new Map<string, RowFault | null>();
  return rows.map((row) => {
    const key = `${h64ToString(row.source)} ${row.model_name}`;
    if (!faultsByModel.has(key)) faultsByModel.set(key, findRowFault(row, clock));
    return faultsByModel.get(key) as RowFault | null;
  });
}

/**
 * Compiling every row is slow, so the thread that plans a run caches the result in environment data, which its workers
 * inherit.
 */
export function getCachedFaults(rows: readonly DatasetRow[], digest: string, clock: string): (RowFault | null)[] {
  const cachedEntry = getEnvironmentData(FAULT_CACHE_KEY) as FaultCacheEntry | undefined;
  if (cachedEntry?.digest === digest && cachedEntry.clock === clock) return cachedEntry.faults;
  const cacheEntry: FaultCacheEntry = { digest, clock, faults: findFaults(rows, clock) };
  setEnvironmentData(FAULT_CACHE_KEY, cacheEntry);
  return cacheEntry.faults;
}
