// Tests which episodes are exported as rows of the training formats.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writeTasks } from "../src/commands/tasks.ts";
import { verifyRun } from "../src/commands/verify.ts";
import { EXCLUSION_REASONS } from "../src/engine/shard/selector.ts";
import { evaluate, exportRun, run } from "../src/index.ts";
import { createDatasetArgs, createRow, ENV } from "./pydantic-adherence/support.ts";
import { createTempDirectory, readRows, toJsonl, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { recordEpisodes } from "./support/recordings.ts";
import { collectRollouts, createStoredRun } from "./support/runs.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 } };
const SUCCESS_RECORDS = await collectRollouts({ ...FORM_OPTIONS, policy: "oracle", examples: 4 });
const FAILURE_RECORDS = (await collectRollouts({ ...FORM_OPTIONS, policy: "random", examples: 4 })).map((row) => ({
  ...row,
  reward: 0,
}));
const [EVAL_EPISODE] = await collectRollouts({ ...FORM_OPTIONS, policy: "oracle", split: "eval", examples: 1 });

async function exportRows(sourcePath, options) {
  const outputDirectory = createTempDirectory();
  const { episodes, filtered } = await exportRun({ from: sourcePath, out: outputDirectory, workers: 1, ...options });
  return { episodes, filtered, rows: readRows(outputDirectory).map(JSON.stringify).sort(), out: outputDirectory };
}

useInlinePools();

describe("a task's identical rollouts", () => {
  test.each(["trl", "openai"])("are dropped and counted in %s, by run and by export", async (format) => {
    const options = { ...FORM_OPTIONS, examples: 30, rollouts: 4 };
    const sourcePath = await createStoredRun(options);
    const distinctCount = new Set(readRows(sourcePath).map(({ messages }) => JSON.stringify(messages))).size;
    const directReport = await run({ ...options, format, out: createTempDirectory() });
    expect(distinctCount).toBeLessThan(120);
    expect(directReport).toMatchObject({
      rows: distinctCount,
      filtered: { [EXCLUSION_REASONS.isDuplicate]: 120 - distinctCount },
    });
    expect((await exportRows(sourcePath, { format })).rows).toEqual(
      readRows(directReport.out).map(JSON.stringify).sort(),
    );
  });

  test("are found across a recording's files, regardless of their call ids", async () => {
    const outputDirectory = createTempDirectory();
    const recordsWithOtherIds = JSON.parse(JSON.stringify(SUCCESS_RECORDS).replaceAll("call000", "call_xyz"));
    await recordEpisodes(outputDirectory, [...SUCCESS_RECORDS, ...recordsWithOtherIds]);
    expect((await exportRows(outputDirectory, { format: "trl" })).filtered).toEqual({
      [EXCLUSION_REASONS.isDuplicate]: 4,
    });
  });
});

describe("rollouts of one task that are not stored adjacently", () => {
  const orderedRecords = SUCCESS_RECORDS.flatMap((success, index) => [success, FAILURE_RECORDS[index]]);
  const exportPairs = (sourcePath) => exportRows(sourcePath, { format: "dpo" });

  test("give the same pairs in any order of a standalone file", async () => {
    const expected = (await exportPairs(writeTempFile(toJsonl(orderedRecords)))).rows;
    expect(expected).toHaveLength(4);
    const property = fc.asyncProperty(
      fc.shuffledSubarray(orderedRecords, { minLength: 8 }),
      fc.boolean(),
      async (rows, isCompressed) => {
        const content = isCompressed ? gzipSync(toJsonl(rows)) : toJsonl(rows);
        expect(await exportPairs(writeTempFile(content))).toMatchObject({ episodes: 8, rows: expected });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test("are paired across a recording's files, also as it grows or is converted", async () => {
    const sourcePath = createTempDirectory();
    await recordEpisodes(sourcePath, [...SUCCESS_RECORDS, FAILURE_RECORDS[3]], { shardSize: 3 });
    const { out: outputDirectory, rows } = await exportPairs(sourcePath);
    expect(rows).toHaveLength(1);
    await recordEpisodes(sourcePath, FAILURE_RECORDS.slice(0, 3), { shardSize: 3 });
    expect(await exportRun({ from: sourcePath, out: outputDirectory, format: "dpo", workers: 1 })).toMatchObject({
      episodes: 8,
      rows: 4,
    });
    expect((await verifyRun(outputDirectory, 1)).problems).toEqual([]);

    const expected = readRows(outputDirectory).map(JSON.stringify).sort();
    expect(
      (await exportPairs(await createStoredRun({ from: sourcePath, format: "verifiers", workers: 1 }, exportRun))).rows,
    ).toEqual(expected);
    const path = join(sourcePath, "data/part-00002.jsonl");
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
    rmSync(path);
    expect((await exportPairs(sourcePath)).rows).toEqual(expected);
    expect((await exportRows(sourcePath, { best: true })).rows.map((row) => JSON.parse(row).reward)).toEqual([
      1, 1, 1, 1,
    ]);
  });
});

test("the evaluation episodes of a mixed source are excluded and counted", async () => {
  const [recordingDirectory, records] = [createTempDirectory(), [EVAL_EPISODE, ...SUCCESS_RECORDS]];
  await recordEpisodes(recordingDirectory, records);
  for (const sourcePath of [recordingDirectory, writeTempFile(toJsonl(records))])
    expect(await exportRows(sourcePath, { format: "trl" })).toMatchObject({
      episodes: 5,
      filtered: { [EXCLUSION_REASONS.isEval]: 1 },
    });
  await expect(exportRows(writeTempFile(toJsonl([EVAL_EPISODE])), { format: "trl" })).rejects.toThrow("--allow-eval");
});

test.each([
  ["trl", true, true],
  ["trl", false, false],
  ["openai", true, false],
])("a %s card with keepMistakes %s documents masking: %s", async (format, keepMistakes, expected) => {
  const outputDirectory = await createStoredRun({
    ...FORM_OPTIONS,
    policy: "solver,noisy",
    examples: 8,
    format,
    keepMistakes,
  });
  expect(readFileSync(join(outputDirectory, "README.md"), "utf8").includes("`labels` to -100")).toBe(expected);
});

describe("a failed turn", () => {
  const getWeights = (outputDirectory) =>
    readRows(outputDirectory).map(({ messages }) =>
      messages.filter(({ role }) => role === "assistant").map(({ weight = 1 }) => weight),
    );

  test("of a model is masked in openai, and excludes its episode from trl", async () => {
    const envArgs = createDatasetArgs([createRow("First"), createRow("Second")], { holdout: 0 });
    const respond = ({ messages }) =>
      messages.length === 1 && messages[0].content.includes("Second") ? "{}" : '{"size": 1}';
    const sourcePath = await createStoredRun({ env: ENV, envArgs, split: "train", respond }, evaluate);
    expect(getWeights((await exportRows(sourcePath, { format: "openai" })).out)).toEqual([[1], [0, 1]]);
    expect((await exportRows(sourcePath, { format: "trl" })).filtered).toEqual({ [EXCLUSION_REASONS.hasMistakes]: 1 });
    // Environment version 1 stored these records with an empty `mistakes` array.
    const unlabelledPath = writeTempFile(toJsonl(readRows(sourcePath).map((record) => ({ ...record, mistakes: [] }))));
    await expect(exportRows(unlabelledPath, { format: "trl" })).rejects.toThrow("holdout");
    const { out: outputDirectory } = await exportRows(unlabelledPath, {
      format: "trl",
      keepMistakes: true,
      allowEval: true,
    });
    expect(readRows(outputDirectory).map(({ mistakes }) => mistakes)).toEqual([
      [],
      [{ message: 1, kind: "failed_turn" }],
    ]);
  });

  test("in a form is a call that got an error reply", async () => {
    const replies = SUCCESS_RECORDS[0].messages.filter(({ role }) => role === "assistant");
    replies.unshift({ tool_calls: [{ name: "write_text", arguments: "{" }] });
    const options = { ...FORM_OPTIONS, split: "train", examples: 1, format: "openai", respond: () => replies.shift() };
    expect(getWeights(await createStoredRun(options, evaluate))[0].slice(0, 3)).toEqual([0, 1, 1]);
  });
});

test("a train split that is also the eval split is rejected, unless explicitly allowed", async () => {
  const createOptions = (holdout) => ({ env: ENV, envArgs: createDatasetArgs([createRow("Box")], { holdout }) });
  const trainingOptions = { policy: "random", format: "openai", keepFailures: true };
  const writers = [
    (options) => run({ ...options, ...trainingOptions, out: createTempDirectory() }),
    (options) => writeTasks({ ...options, for: "trl", out: join(createTempDirectory(), "tasks.jsonl") }),
    async ({ allowEval, ...options }) =>
      exportRows(await createStoredRun({ ...options, policy: "random" }), {
        format: "openai",
        keepFailures: true,
        allowEval,
      }),
  ];
  for (const writeOutput of writers) {
    await expect(writeOutput(createOptions(undefined))).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringContaining("holdout"),
    });
    await writeOutput(createOptions(0));
    await writeOutput({ ...createOptions(undefined), allowEval: true });
  }
});

test.each(["jsonl", "parquet", "msgpack", "verifiers", "openai"])(
  "a scripted reply without a verdict is an error, and has no %s row",
  async (format) => {
    const validator =
      '    size: int\n    @field_validator("size")\n    @classmethod\n    def check(cls, v):\n        return getattr(v, "__re" + "duce__")';
    const envArgs = createDatasetArgs([createRow("First"), createRow("Odd", validator), createRow("Last")], {
      holdout: 0,
    });
    const [outputDirectory, warnings] = [createTempDirectory(), []];
    const options = { env: ENV, envArgs, policy: "random", format, out: outputDirectory };
    expect(await run(options, { onWarning: (warning) => warnings.push(warning) })).toMatchObject({
      episodes: 3,
      errors: 1,
      rows: 2,
      reward: 1,
    });
    expect(warnings).toEqual([expect.stringContaining("row 2 (Odd) cannot be judged")]);
    expect((await verifyRun(outputDirectory, 1)).problems).toEqual([]);
  },
);
