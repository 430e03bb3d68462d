// Edge cases of the data loss rules and the training row rules.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { defineEnvironment, evaluate, exportRun, run } from "../src/index.ts";
import { createTempDirectory, readRows, snapshotDirectory, toJsonl, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { recordEpisodes } from "./support/recordings.ts";
import { collectRollouts } from "./support/runs.ts";

useInlinePools();

const FORM_OPTIONS = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 } };
const MODEL_OPTIONS = { ...FORM_OPTIONS, model: "m", examples: 2, respond: () => "No." };
const RECORDS = (await collectRollouts({ ...FORM_OPTIONS, policy: "oracle", examples: 3 })).map((record) => ({
  ...record,
  policy: "trainer",
}));

async function createRecordingWithLog(content) {
  const outputDirectory = createTempDirectory();
  await recordEpisodes(outputDirectory, []);
  mkdirSync(join(outputDirectory, "episodes"));
  writeFileSync(join(outputDirectory, "episodes/part-00000.log"), content);
  return outputDirectory;
}

function readReplacedFiles(outputDirectory) {
  return readdirSync(join(outputDirectory, "replaced")).map((name) =>
    readFileSync(join(outputDirectory, "replaced", name), "utf8"),
  );
}

function writeDefinition(members) {
  const source = `import { defineEnvironment } from "${pathToFileURL(resolve("dist/bundle/index.js"))}";
    export default defineEnvironment({ id: "own", generateTask: () => ({}), prompt: "Go.", ${members} });`;
  return writeTempFile(source, "own.mjs");
}

test.each([
  ["compressed", gzipSync(toJsonl(RECORDS))],
  ["pretty-printed", RECORDS.map((record) => JSON.stringify(record, null, 2)).join("\n")],
])("a %s log is rejected and not modified", async (_, content) => {
  const outputDirectory = await createRecordingWithLog(content);
  const initialSnapshot = snapshotDirectory(outputDirectory);
  await expect(recordEpisodes(outputDirectory, [])).rejects.toThrow("is not uncompressed JSON");
  expect(snapshotDirectory(outputDirectory)).toEqual(initialSnapshot);
});

test("a log with a corrupted line is backed up, and one with a truncated last line is not", async () => {
  const corruptedLog = toJsonl(RECORDS).replace("{", "x{");
  const outputDirectory = await createRecordingWithLog(corruptedLog);
  expect(await recordEpisodes(outputDirectory, [])).toEqual([expect.stringContaining("1 corrupted lines")]);
  expect([readRows(outputDirectory).length, readReplacedFiles(outputDirectory)]).toEqual([2, [corruptedLog]]);
  expect(
    await recordEpisodes(await createRecordingWithLog(toJsonl(RECORDS).slice(0, -1000).replace(/\}+$/, "")), []),
  ).toEqual([]);
});

test("a model's shard that was renamed to another extension is not regenerated", async () => {
  const { out: outputDirectory } = await evaluate({ ...MODEL_OPTIONS, out: createTempDirectory() });
  renameSync(join(outputDirectory, "data/part-00000.jsonl"), join(outputDirectory, "data/part-00000.jsonl.xz"));
  await expect(evaluate({ ...MODEL_OPTIONS, out: outputDirectory })).rejects.toThrow("was renamed to");
});

test("verifiers' metadata is backed up only if it was edited", async () => {
  const options = { ...MODEL_OPTIONS, format: "verifiers", out: createTempDirectory() };
  await evaluate(options);
  await evaluate({ ...options, examples: 3 });
  writeFileSync(join(options.out, "metadata.json"), '{"note":1}');
  await evaluate({ ...options, examples: 3 });
  expect(readReplacedFiles(options.out)).toEqual(['{"note":1}']);
});

test("an episode without an assistant message is excluded from the training rows", async () => {
  const [successRecord] = RECORDS;
  const unansweredRecord = {
    ...successRecord,
    rollout: 1,
    reward: 0,
    metrics: { ...successRecord.metrics, task_success: 0 },
    messages: successRecord.messages.slice(0, 2),
  };
  const sourcePath = writeTempFile(toJsonl([successRecord, unansweredRecord]));
  const { filtered } = await exportRun({
    from: sourcePath,
    format: "trl",
    keepFailures: true,
    out: createTempDirectory(),
  });
  expect(filtered).toEqual({ "has no assistant message": 1 });
  await expect(exportRun({ from: sourcePath, format: "dpo", out: createTempDirectory() })).rejects.toThrow(
    "has no assistant message: 1",
  );
});

test("a rejected call of a defined environment's policy is masked", async () => {
  const env = writeDefinition(`score: () => 1, policies: { *sloppy() { yield { tool: "missing" }; return "Done."; } }`);
  const { out: outputDirectory } = await run({ env, examples: 1, format: "openai", out: createTempDirectory() });
  expect(readRows(outputDirectory)[0].messages.map(({ weight }) => weight)).toEqual([
    undefined,
    0,
    undefined,
    undefined,
  ]);
});

test("an exception in score fails only the affected episode", async () => {
  const replies = ["prose", "1"];
  const env = writeDefinition("score: ({ answer }) => JSON.parse(answer)");
  const report = await evaluate({ env, examples: 2, respond: () => replies.shift(), out: createTempDirectory() });
  expect(report).toMatchObject({ errors: 1, reward: 1 });
});

test.each([new Date(0), new Uint8Array(2), /a/, Number.NaN])("a task that contains %o is rejected", async (value) => {
  const environment = await defineEnvironment({
    id: "a",
    generateTask: () => ({ value }),
    prompt: "Go.",
    score: () => 1,
  })();
  expect(() => environment.createEpisode().reset(0)).toThrow('its member "value" is not');
});
