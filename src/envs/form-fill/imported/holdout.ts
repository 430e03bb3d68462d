// Divides imported pages between the train and eval splits.
import { UsageError } from "../../../core/errors.ts";
import { h32 } from "../../../core/hash.ts";
import type { Split } from "../../../core/seeds.ts";
import type { ImportedPage } from "./page.ts";

export type PagesBySplit = Readonly<Record<Split, readonly ImportedPage[]>>;

/**
 * Returns a hash in [0, 1) of `layoutKey` only, so copies of a page are in the same split and adding templates does not
 * change a page's split.
 */
function hashPage({ layoutKey }: ImportedPage): number {
  return h32(layoutKey) / 2 ** 32;
}

export function createEmptySplitError(split: Split, holdout: number, pages: readonly ImportedPage[]): UsageError {
  const hashes = pages.map(hashPage).sort((a, b) => a - b);
  const [minHoldout, maxHoldout] = [
    Math.floor(hashes[0] * 1e4 + 1) / 1e4,
    Math.floor(hashes[hashes.length - 1] * 1e4) / 1e4,
  ];
  const hint =
    minHoldout <= maxHoldout
      ? `set holdout to a value from ${minHoldout} to ${maxHoldout}, or add templates`
      : "add templates with other pages, or set holdout to 0 to use the same pages in both splits";
  const pageCountText = `${pages.length} usable page${pages.length === 1 ? "" : "s"}`;
  return new UsageError(
    `holdout ${holdout} leaves the ${split} split empty (the templates have ${pageCountText}); ${hint}`,
  );
}

/**
 * With `holdout` 0 both splits have every page. With 1 the train split is intentionally empty, and only sampling from
 * it fails.
 */
export function splitPages(pages: readonly ImportedPage[], holdout: number): PagesBySplit {
  if (holdout === 0) return { train: pages, eval: pages };
  const splits = Object.groupBy(pages, (page): Split => (hashPage(page) < holdout ? "eval" : "train"));
  if (splits.eval === undefined) throw createEmptySplitError("eval", holdout, pages);
  if (splits.train === undefined && holdout < 1) throw createEmptySplitError("train", holdout, pages);
  return { train: splits.train ?? [], eval: splits.eval };
}
