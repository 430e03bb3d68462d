import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { COUNT_SCHEMA, parseObject } from "../core/arguments.ts";
import { getErrorMessage, RunError, UsageError } from "../core/errors.ts";
import { h64ToString } from "../core/hash.ts";
import { type EnvironmentMetadata, FORMAT_NAMES, type RunSpec, type Shard, type Slice } from "../core/run-spec.ts";
import { addTotals, createTotals, type Summary, type Totals } from "../stats/totals.ts";
import type { WrittenFile } from "./shard-file.ts";

export const FORMAT_VERSION = 1;
export const MANIFEST_FILE = "manifest.json";
/** Lists the shards that were committed since the manifest was last written, one per line. */
export const JOURNAL_FILE = ".journal";

function getSliceJournalPrefix(spec: RunSpec): string {
  return `${JOURNAL_FILE}.${h64ToString(JSON.stringify(spec))}.`;
}

/** Each slice has its own journal, because appends from two machines can overwrite each other. */
export function getJournalName(spec: RunSpec, slice?: Slice): string {
  return slice ? `${getSliceJournalPrefix(spec)}${slice.index}-of-${slice.count}` : JOURNAL_FILE;
}

export function isJournalName(name: string): boolean {
  return /^\.journal(\.[\da-f]+\.\d+-of-\d+)?$/.test(name);
}

export interface StoredFile extends WrittenFile {
  /** The path relative to the run directory. */
  file: string;
}

/** A finished shard. It has no file if all its episodes were filtered out. */
export interface ShardEntry extends Shard, Partial<StoredFile> {
  totals: Totals;
}

export interface Manifest extends EnvironmentMetadata {
  format_version: number;
  spec: RunSpec;
  examples: number;
  /** The shard count of the finished run. */
  shard_count: number;
  complete: boolean;
  summary: Summary;
  /** The concatenation of all shards, for a format that needs a single file. */
  joined?: StoredFile;
  shards: ShardEntry[];
}

// A manifest is untrusted input, and must not point outside its directory.
const FILE_SCHEMA = v.pipe(v.string(), v.regex(/^(data\/part-\d+|results)(\.[a-z]+)+$/));
const ENTRY_SCHEMA = v.looseObject({
  index: COUNT_SCHEMA,
  first: COUNT_SCHEMA,
  examples: COUNT_SCHEMA,
  file: v.optional(FILE_SCHEMA),
  totals: v.looseObject({ episodes: COUNT_SCHEMA, rows: COUNT_SCHEMA, sums: v.array(v.number()) }),
});
const MANIFEST_SCHEMA = v.looseObject({
  spec: v.looseObject({
    env: v.string(),
    dataset: v.optional(v.looseObject({ name: v.string(), dropped: v.record(v.string(), COUNT_SCHEMA) })),
    policies: v.array(v.looseObject({ name: v.string() })),
    output: v.looseObject({ format: v.picklist(FORMAT_NAMES) }),
  }),
  examples: COUNT_SCHEMA,
  shard_count: COUNT_SCHEMA,
  metrics: v.array(v.string()),
  clean_success: v.array(v.string()),
  tools: v.array(v.unknown()),
  joined: v.optional(v.looseObject({ file: FILE_SCHEMA })),
  shards: v.array(ENTRY_SCHEMA),
});

/** Returns the text of the file at `path`, or null if it does not exist. */
export async function readTextIfExists(path: string): Promise<string | null> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}

export async function hasExpectedFileSize(directory: string, { file, bytes }: Partial<StoredFile>): Promise<boolean> {
  return file === undefined || (await stat(join(directory, file)).catch(() => null))?.size === bytes;
}

function parseManifest(path: string, text: string): Manifest {
  let manifest: Manifest;
  try {
    manifest = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${getErrorMessage(error)}`);
  }
  if (typeof manifest?.format_version !== "number")
    throw new UsageError(`${path} is not the manifest of a rollmill run`);
  if (manifest.format_version > FORMAT_VERSION) {
    throw new UsageError(`${path} has format version ${manifest.format_version}; upgrade rollmill to open it`);
  }
  const { issues } = v.safeParse(MANIFEST_SCHEMA, manifest, { abortEarly: true });
  if (issues) throw new RunError(`${path} is corrupted: ${v.getDotPath(issues[0])}: ${issues[0].message}`);
  return manifest;
}

/** Returns null for a line that a crash truncated. That shard's file was never renamed, so the shard runs again. */
function parseEntry(line: string): ShardEntry | null {
  const entry = parseObject(line);
  return v.is(ENTRY_SCHEMA, entry) ? (entry as unknown as ShardEntry) : null;
}

/** Whether `entry` has more examples than `otherEntry`, or the same number with fewer errors. */
export function isMoreComplete(entry: ShardEntry, otherEntry: ShardEntry): boolean {
  return entry.examples === otherEntry.examples
    ? entry.totals.errors < otherEntry.totals.errors
    : entry.examples > otherEntry.examples;
}

/** Reads a directory's manifest and applies its journals. Returns null if there is no manifest. */
export async function readManifest(directory: string): Promise<Manifest | null> {
  const text = await readTextIfExists(join(directory, MANIFEST_FILE));
  if (text === null) return null;
  const manifest = parseManifest(join(directory, MANIFEST_FILE), text);
  const shards = new Map(manifest.shards.map((entry) => [entry.index, entry]));
  const prefix = getSliceJournalPrefix(manifest.spec);
  const journals = (await readdir(directory)).filter((name) => name === JOURNAL_FILE || name.startsWith(prefix));
  const texts = await Promise.all(journals.map((name) => readTextIfExists(join(directory, name))));
  for (const line of texts.join("\n").split("\n")) {
    const entry = line === "" ? null : parseEntry(line);
    // An entry is appended before its file is renamed, so it is valid only if the file exists.
    if (!entry || !(await hasExpectedFileSize(directory, entry))) continue;
    // Journals are unordered, and a more complete run of a shard may leave its file unchanged.
    const currentEntry = shards.get(entry.index);
    if (!(currentEntry && isMoreComplete(currentEntry, entry) && (await hasExpectedFileSize(directory, currentEntry))))
      shards.set(entry.index, entry);
  }
  return { ...manifest, shards: [...shards.values()].sort((a, b) => a.index - b.index) };
}

/** Formats the manifest with indentation, but with one line per shard, since there may be tens of thousands. */
export function formatManifest({ shards, ...header }: Manifest): string {
  const lines = shards.map((entry) => `\n    ${JSON.stringify(entry)}`);
  return `${JSON.stringify(header, null, 2).slice(0, -2)},\n  "shards": [${lines.join(",")}\n  ]\n}\n`;
}

export function sumShardTotals({ shards, metrics }: Pick<Manifest, "shards" | "metrics">): Totals {
  const totals = createTotals(metrics);
  for (const entry of shards) addTotals(totals, entry.totals);
  return totals;
}
