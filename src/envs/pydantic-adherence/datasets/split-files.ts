// Selects the files of a hub dataset's split, by the rules of `datasets`.
import { posix } from "node:path";
import { UsageError } from "../../../core/errors.ts";
import type { CardConfig } from "./dataset-card.ts";
import { DATA_FILE_PATTERN } from "./files.ts";
import { matchGlob } from "./glob.ts";

/** Maps a split's name to its glob patterns. */
type SplitPatterns = Map<string, string[]>;
type GlobMatcher = (pattern: string) => string[];

const SHARD_SUFFIX_GLOB = `-${"[0-9]".repeat(5)}-of-${"[0-9]".repeat(5)}*.*`;
const SEPARATOR_GLOB = "[-._ 0-9]";
const SPLIT_KEYWORDS = {
  train: ["train", "training"],
  validation: ["validation", "valid", "dev", "val"],
  test: ["test", "testing", "eval", "evaluation"],
};
/** In order of precedence: directory names, then file names. */
const KEYWORD_RULES: ((keyword: string) => string[])[] = [
  (keyword) =>
    ["", `*${SEPARATOR_GLOB}`].flatMap((prefix) =>
      ["", `${SEPARATOR_GLOB}*`].map((suffix) => `**/${prefix}${keyword}${suffix}/**`),
    ),
  (keyword) => ["", `*${SEPARATOR_GLOB}`].map((prefix) => `**/${prefix}${keyword}${SEPARATOR_GLOB}*`),
];
/** The extensions of tabular data, in order of precedence for equal file counts. */
const DATA_FILE_EXTENSIONS = ["parquet", "arrow", "jsonl", "json", "csv", "zip", "txt", "tsv", "ndjson"];
const JSON_EXTENSIONS = ["jsonl", "json", "ndjson"];

function inferPatterns(findMatches: GlobMatcher): SplitPatterns {
  const shardedSplits = findMatches(`data/*${SHARD_SUFFIX_GLOB}`).map((path) =>
    posix.basename(path).replace(/-\d{5}-of-\d{5}.*/s, ""),
  );
  if (shardedSplits.length > 0)
    return new Map(shardedSplits.map((split) => [split, [`data/${split}${SHARD_SUFFIX_GLOB}`]]));
  for (const toPatterns of KEYWORD_RULES) {
    const splits = Object.entries(SPLIT_KEYWORDS)
      .map(([split, keywords]): [string, string[]] => [split, keywords.flatMap(toPatterns)])
      .filter(([, patterns]) => patterns.some((pattern) => findMatches(pattern).length > 0));
    if (splits.length > 0) return new Map(splits);
  }
  return new Map([["train", ["**"]]]);
}

function normalizePatterns(dataFiles: NonNullable<CardConfig["data_files"]>): SplitPatterns {
  const patterns: SplitPatterns = new Map();
  for (const entry of [dataFiles].flat()) {
    const { split, path } = typeof entry === "string" ? { split: "train", path: entry } : entry;
    patterns.set(split, (patterns.get(split) ?? []).concat(path));
  }
  return patterns;
}

function hasExtension(path: string, extension: string): boolean {
  return posix.basename(path).toLowerCase().split(".").includes(extension, 1);
}

/** Keeps the format with the most files, since a repository often stores the same rows in two formats. */
function filterByFormat(paths: readonly string[]): string[] {
  const countFiles = (extension: string): number => paths.filter((path) => hasExtension(path, extension)).length;
  const [mostCommonExtension] = DATA_FILE_EXTENSIONS.toSorted((a, b) => countFiles(b) - countFiles(a));
  const extensions = JSON_EXTENSIONS.includes(mostCommonExtension) ? JSON_EXTENSIONS : [mostCommonExtension];
  return paths.filter((path) => extensions.some((extension) => hasExtension(path, extension)));
}

/** Returns the paths of the split's files, in reading order. `config` is the dataset card's default configuration. */
export function selectSplitFiles(
  datasetId: string,
  split: string,
  paths: readonly string[],
  config?: CardConfig,
): string[] {
  const findMatches: GlobMatcher = (pattern) => matchGlob(posix.join(".", config?.data_dir ?? "", pattern), paths);
  const splits = config?.data_files ? normalizePatterns(config.data_files) : inferPatterns(findMatches);
  const patterns = splits.get(split);
  if (patterns === undefined)
    throw new UsageError(
      `${datasetId} has no split "${split}"; set dataset_split to one of: ${[...splits.keys()].join(", ")}`,
    );
  const missingPath = patterns.find((pattern) => !/[*?[]/.test(pattern) && findMatches(pattern).length === 0);
  if (missingPath !== undefined)
    throw new UsageError(
      `the card of ${datasetId} lists ${missingPath} in the split "${split}", and there is no such file`,
    );
  const files = filterByFormat([...new Set(patterns.flatMap(findMatches))]);
  if (files.length === 0) throw new UsageError(`${datasetId} has no JSON or Parquet file in the split "${split}"`);
  const unsupportedPath = files.find((path) => !DATA_FILE_PATTERN.test(path));
  if (unsupportedPath !== undefined) {
    throw new UsageError(
      `the split "${split}" of ${datasetId} includes ${unsupportedPath}; only JSON and Parquet are supported, ` +
        "either uncompressed or with gzip or zstd",
    );
  }
  return files;
}
