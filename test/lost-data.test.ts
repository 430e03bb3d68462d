// rollmill must never overwrite a file that it cannot regenerate, remove it from the manifest, or advise deleting it.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { verifyRun } from "../src/commands/verify.ts";
import { compare, evaluate, exportRun, merge, run } from "../src/index.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory, toJsonl } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { recordEpisodes } from "./support/recordings.ts";
import { collectRollouts, createStoredRun } from "./support/runs.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 } };
const MODEL_OPTIONS = { ...FORM_OPTIONS, model: "m", examples: 4, respond: () => "No." };
const SHARD_PATH = "data/part-00000.jsonl";
const RECORDS = await collectRollouts({ ...FORM_OPTIONS, policy: "oracle", examples: 7 });

function gzipFile(path) {
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
  rmSync(path);
}

/** Simulates a directory that was copied after a crash without its `.journal`. */
function clearManifestShards(outputDirectory) {
  const manifest = { ...readManifest(outputDirectory), complete: false, joined: undefined, shards: [] };
  writeFileSync(join(outputDirectory, "manifest.json"), JSON.stringify(manifest));
}

function readReplacedFiles(outputDirectory) {
  const directory = join(outputDirectory, "replaced");
  return existsSync(directory) ? readdirSync(directory).map((name) => readFileSync(join(directory, name), "utf8")) : [];
}

async function exportSeeds(sourceDirectory) {
  return readRows(await createStoredRun({ from: sourceDirectory }, exportRun)).map(({ seed }) => seed);
}

function rejectRequests() {
  throw new Error("a stored episode was requested again");
}

useInlinePools();

describe("a recording", () => {
  test.each([
    ["extended by a newline", (path) => appendFileSync(path, "\n")],
    ["compressed", gzipFile],
  ])("retains a shard that was %s, across restarts", async (_, corruptShard) => {
    const outputDirectory = createTempDirectory();
    await recordEpisodes(outputDirectory, RECORDS.slice(0, 4));
    corruptShard(join(outputDirectory, SHARD_PATH));
    const initialSnapshot = snapshotDirectory(join(outputDirectory, "data"));
    expect(await recordEpisodes(outputDirectory, [])).toEqual([expect.stringContaining("still lists its 4 episodes")]);
    await recordEpisodes(outputDirectory, RECORDS.slice(4));
    expect(snapshotDirectory(join(outputDirectory, "data"))).toMatchObject(initialSnapshot);
    expect(await exportSeeds(outputDirectory)).toEqual([0, 1, 2, 3, 4, 5, 6]);
    const { ok, advice } = await verifyRun(outputDirectory, 1);
    expect([ok, advice]).toEqual([false, expect.stringContaining("keep every file")]);
  });

  test("is complete again once a moved shard is restored", async () => {
    const [outputDirectory, backupPath] = [createTempDirectory(), join(createTempDirectory(), "backup")];
    await recordEpisodes(outputDirectory, RECORDS.slice(0, 4));
    renameSync(join(outputDirectory, SHARD_PATH), backupPath);
    await recordEpisodes(outputDirectory, RECORDS.slice(4));
    expect(await exportSeeds(outputDirectory)).toEqual([4, 5, 6]);
    renameSync(backupPath, join(outputDirectory, SHARD_PATH));
    expect(await verifyRun(outputDirectory, 1)).toMatchObject({ problems: [], rows: 7 });
  });

  test("reads shards that are missing from its manifest, and adds them to it", async () => {
    const outputDirectory = createTempDirectory();
    await recordEpisodes(outputDirectory, RECORDS.slice(0, 6));
    const { shards } = readManifest(outputDirectory);
    clearManifestShards(outputDirectory);
    expect(await exportSeeds(outputDirectory)).toEqual([0, 1, 2, 3, 4, 5]);
    await expect(run({ ...FORM_OPTIONS, examples: 1, out: outputDirectory })).rejects.toThrow("holds a different run");
    await recordEpisodes(outputDirectory, RECORDS.slice(6));
    expect(readManifest(outputDirectory).shards.slice(0, 2)).toEqual(shards);
    expect(await verifyRun(outputDirectory, 1)).toMatchObject({ problems: [], rows: 7 });
  });

  test("is not opened if a stale log would replace a shard", async () => {
    const outputDirectory = createTempDirectory();
    await recordEpisodes(outputDirectory, RECORDS.slice(0, 4));
    mkdirSync(join(outputDirectory, "episodes"));
    writeFileSync(join(outputDirectory, "episodes/part-00000.log"), toJsonl(readRows(outputDirectory).slice(0, 1)));
    const initialSnapshot = snapshotDirectory(outputDirectory);
    await expect(recordEpisodes(outputDirectory, [])).rejects.toThrow("lacks 3 episodes");
    expect(snapshotDirectory(outputDirectory)).toEqual(initialSnapshot);
  });

  test("with a record of 2 MB can be read", async () => {
    const outputDirectory = createTempDirectory();
    const messages = [...RECORDS[0].messages.slice(0, 2), { role: "assistant", content: "x".repeat(2e6) }];
    await recordEpisodes(outputDirectory, [{ ...RECORDS[0], messages }, RECORDS[1]]);
    expect((await compare(outputDirectory, join(outputDirectory, SHARD_PATH), { workers: 1 })).common_seeds).toBe(2);
  });
});

describe("a model's run", () => {
  test.each([{}, { format: "parquet" }, { format: "verifiers" }, { format: "msgpack", gzip: true }])(
    "adds an unlisted shard to its manifest, with %j",
    async (outputOptions) => {
      const options = { ...MODEL_OPTIONS, ...outputOptions, rollouts: 2, out: createTempDirectory() };
      await evaluate(options);
      const initialSnapshot = snapshotDirectory(options.out);
      clearManifestShards(options.out);
      await expect(evaluate({ ...options, examples: 3 })).rejects.toThrow("holds a larger run");
      expect(await evaluate({ ...options, respond: rejectRequests })).toMatchObject({ resumed_episodes: 8, errors: 0 });
      expect(snapshotDirectory(options.out)).toEqual(initialSnapshot);
    },
  );

  test.each([
    ["is compressed", gzipFile, "should be data/part-00000.jsonl"],
    ["is truncated", (path) => appendFileSync(path, '{"env"'), "cannot be read"],
    ["is of another run", (path) => writeFileSync(path, toJsonl(RECORDS.slice(0, 4))), "does not hold the episodes"],
  ])("rejects an unlisted shard that %s", async (_, corruptShard, message) => {
    const { out: outputDirectory } = await evaluate({ ...MODEL_OPTIONS, out: createTempDirectory() });
    clearManifestShards(outputDirectory);
    corruptShard(join(outputDirectory, SHARD_PATH));
    const initialSnapshot = snapshotDirectory(outputDirectory);
    await expect(evaluate({ ...MODEL_OPTIONS, out: outputDirectory })).rejects.toThrow(message);
    expect(snapshotDirectory(outputDirectory)).toEqual(initialSnapshot);
  });

  test.each([
    ["training rows without their log", { format: "trl", keepFailures: true, allowEval: true }, "episodes", "lacks 4"],
    ["results.jsonl without its shards", { format: "verifiers" }, "data", "holds the only copy"],
  ])("does not overwrite %s", async (_, outputOptions, removedDirectory, message) => {
    const { out: outputDirectory } = await evaluate({ ...MODEL_OPTIONS, ...outputOptions, out: createTempDirectory() });
    rmSync(join(outputDirectory, removedDirectory), { recursive: true });
    const initialSnapshot = snapshotDirectory(outputDirectory);
    await expect(evaluate({ ...MODEL_OPTIONS, ...outputOptions, examples: 5, out: outputDirectory })).rejects.toThrow(
      message,
    );
    expect(snapshotDirectory(outputDirectory)).toEqual(initialSnapshot);
  });

  test("backs up its episodes when a merge replaces their shard", async () => {
    let requestCount = 0;
    const respond = () => (++requestCount === 4 ? Promise.reject(new Error("offline")) : "Mine.");
    const { out: outputDirectory, errors } = await evaluate({
      ...MODEL_OPTIONS,
      respond,
      maxRetries: 0,
      out: createTempDirectory(),
    });
    const originalText = readFileSync(join(outputDirectory, SHARD_PATH), "utf8");
    await merge({
      from: [outputDirectory, await createStoredRun(MODEL_OPTIONS, evaluate)],
      out: outputDirectory,
      workers: 1,
    });
    expect([errors, readReplacedFiles(outputDirectory)]).toEqual([1, [originalText]]);
  });
});

test("an export backs up its rows when another model run replaces its source directory", async () => {
  const [sourceDirectory, outputDirectory] = [await createStoredRun(MODEL_OPTIONS, evaluate), createTempDirectory()];
  await exportRun({ from: sourceDirectory, out: outputDirectory });
  await evaluate({ ...MODEL_OPTIONS, examples: 5, out: sourceDirectory });
  await exportRun({ from: sourceDirectory, out: outputDirectory });
  expect(readReplacedFiles(outputDirectory)).toEqual([]);

  const originalText = readFileSync(join(outputDirectory, SHARD_PATH), "utf8");
  rmSync(sourceDirectory, { recursive: true });
  await evaluate({ ...MODEL_OPTIONS, examples: 5, respond: () => "Another.", out: sourceDirectory });
  await exportRun({ from: sourceDirectory, out: outputDirectory });
  expect(readReplacedFiles(outputDirectory)).toEqual([originalText]);
});

test("a scripted policy's shard is regenerated, and is backed up only if it was edited", async () => {
  const options = { ...FORM_OPTIONS, examples: 3, out: createTempDirectory() };
  const path = join(options.out, SHARD_PATH);
  await run(options);
  const originalText = readFileSync(path, "utf8");
  const editedText = originalText.replaceAll('"solver"', '"mine"');
  for (const content of [originalText.slice(0, 100), editedText]) {
    writeFileSync(path, content);
    await run(options);
    expect(readFileSync(path, "utf8")).toBe(originalText);
  }
  expect(readReplacedFiles(options.out)).toEqual([editedText]);
});
