// Assigns a dataset's rows to the train and eval splits.
import { h32, h64ToString } from "../../../core/hash.ts";
import { SPLIT_SIZES, type Split } from "../../../core/seeds.ts";
import type { DatasetRow } from "./rows.ts";

/** Comments, docstrings, whitespace and quotes. A false match inside a string literal can only merge two groups. */
const FORMATTING_PATTERN = /#.*|("""|''')[\s\S]*?\1|[\s"']/g;

/**
 * Returns, for each row, the row with the lexicographically first source among those that differ from it only in
 * formatting.
 */
function findRepresentatives(rows: readonly DatasetRow[]): DatasetRow[] {
  const keys = rows.map(({ source }) => h64ToString(source.replace(FORMATTING_PATTERN, "")));
  const representativesByKey = new Map<string, DatasetRow>();
  for (const [index, row] of rows.entries()) {
    const representative = representativesByKey.get(keys[index]);
    if (representative === undefined || row.source < representative.source) representativesByKey.set(keys[index], row);
  }
  return keys.map((key) => representativesByKey.get(key) as DatasetRow);
}

/** Splits by a hash of the source, so that all copies of a model are in one split regardless of the row order. */
export function splitRows(rows: readonly DatasetRow[], holdout: number | null): Record<Split, readonly DatasetRow[]> {
  if (!holdout) return { train: rows, eval: rows.slice(0, SPLIT_SIZES.eval) };
  const isHeldOut = findRepresentatives(rows).map(({ source }) => h32(source) < holdout * 2 ** 32);
  return {
    train: rows.filter((_, index) => !isHeldOut[index]),
    eval: rows.filter((_, index) => isHeldOut[index]).slice(0, SPLIT_SIZES.eval),
  };
}
