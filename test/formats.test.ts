import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportRun, run } from "../src/index.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { collectRollouts, createSharedRun, createStoredRun, runCliForJson } from "./support/runs.ts";
import { selectCount } from "./support/scale.ts";

const EXAMPLE_COUNT = selectCount({ unit: 24, full: 60 });
const EVAL_EXAMPLE_COUNT = selectCount({ unit: 8, full: 60 });
const MIXED_OPTIONS = { env: "pdf-form-fill", policy: "solver=1,noisy=3", examples: EXAMPLE_COUNT, rollouts: 4 };
const isClean = ({ metrics }) => metrics.task_success === 1 && metrics.decoys_written === 0;
const stripToolCalls = (messages) => messages.map(({ role, content }) => ({ role, content }));
const dropDuplicates = (records) => [
  ...new Map(records.map((record) => [JSON.stringify(record.messages), record])).values(),
];

async function createRun(options) {
  const outputDirectory = join(createTempDirectory(), "run");
  return { out: outputDirectory, report: await run({ ...MIXED_OPTIONS, ...options, out: outputDirectory }) };
}

const copyMixedRun = createSharedRun(MIXED_OPTIONS);
// Seeds larger than 32 bits must round-trip exactly.
const LARGE_START = 2 ** 32;
const copyLargeSeedRun = createSharedRun({ ...MIXED_OPTIONS, start: LARGE_START });

async function generateRows(options) {
  return readRows(Object.keys(options).length === 0 ? await copyMixedRun() : (await createRun(options)).out);
}

async function snapshotExport(from, options) {
  return snapshotDirectory(join(await createStoredRun({ from, ...options }, exportRun), "data"));
}

useInlinePools();

describe("run and export write the same bytes", () => {
  test.each([
    { format: "jsonl", filter: ["reward<1"] },
    { format: "msgpack" },
    { format: "parquet", best: true },
    { format: "openai" },
    { format: "trl", keepMistakes: true, keepFailures: true },
    { format: "dpo" },
    { format: "verifiers" },
  ])("to %j", async (options) => {
    const [sourceDirectory, directRun] = [await copyMixedRun(), await createRun(options)];
    expect(await snapshotExport(sourceDirectory, options)).toEqual(snapshotDirectory(join(directRun.out, "data")));
  });

  test.each([
    { format: "jsonl", gzip: true },
    { format: "msgpack", gzip: true },
    { format: "parquet" },
    { format: "parquet", gzip: true },
    { format: "verifiers" },
  ])("from %j", async (options) => {
    const [expectedDirectory, sourceRun] = [
      await copyLargeSeedRun(),
      await createRun({ start: LARGE_START, ...options }),
    ];
    expect(await snapshotExport(sourceRun.out, {})).toEqual(snapshotDirectory(join(expectedDirectory, "data")));
    expect((await runCliForJson("verify", sourceRun.out)).ok).toBe(true);
  });
});

test("rollouts() yields the records that run stores", async () => {
  for (const options of [{}, { filter: ["reward<1"] }])
    expect(await collectRollouts({ ...MIXED_OPTIONS, ...options })).toEqual(await generateRows(options));
});

describe("training formats", () => {
  test("openai includes only clean successes, masks their mistakes, and ends with an assistant message", async () => {
    const [records, rows] = [
      dropDuplicates((await generateRows({})).filter(isClean)),
      await generateRows({ format: "openai" }),
    ];
    expect(rows.length).toBe(records.length);
    expect(records.some(({ mistakes }) => mistakes.length > 0)).toBe(true);
    for (const [index, row] of rows.entries()) {
      const { messages, mistakes } = records[index];
      const maskedMessages = messages.map((message, messageIndex) =>
        mistakes.some((mistake) => mistake.message === messageIndex) ? { ...message, weight: 0 } : message,
      );
      expect(Object.keys(row)).toEqual(["messages", "tools"]);
      expect(row.messages).toEqual(maskedMessages.slice(0, -1));
      expect(row.messages.at(-1).tool_calls[0].function.name).toBe("done");
    }
  });

  test("trl omits mistakes unless requested, and then lists them", async () => {
    const records = (await generateRows({})).filter(isClean);
    const { out: outputDirectory, report } = await createRun({ format: "trl" });
    const mistakeFreeRecords = records.filter(({ mistakes }) => mistakes.length === 0);
    expect(readRows(outputDirectory).map((row) => stripToolCalls(row.messages))).toEqual(
      dropDuplicates(mistakeFreeRecords).map((record) => stripToolCalls(record.messages.slice(0, -1))),
    );
    expect(report.filtered).toEqual({
      "not a clean success": 4 * EXAMPLE_COUNT - records.length,
      "holds a deliberate mistake": records.length - mistakeFreeRecords.length,
      "identical to another rollout of its task": mistakeFreeRecords.length - dropDuplicates(mistakeFreeRecords).length,
    });

    const rows = await generateRows({ format: "trl", keepMistakes: true });
    expect(rows.map(({ mistakes }) => mistakes)).toEqual(dropDuplicates(records).map(({ mistakes }) => mistakes));
    const calls = rows.flatMap(({ messages }) =>
      messages.flatMap((message, messageIndex) =>
        (message.tool_calls ?? []).map((call) => [call.function, messages[messageIndex + 1]]),
      ),
    );
    for (const [call, reply] of calls)
      expect([typeof call.arguments, reply?.name ?? "done"]).toEqual(["object", call.name]);
    expect(calls.some(([call]) => "malformed" in call.arguments)).toBe(true);
  });

  test("dpo prefers a mistake-free success to a failure of the same task, from the first differing message", async () => {
    const [records, pairs] = [await generateRows({}), await generateRows({ format: "dpo" })];
    const findRecordsByPrefix = (messages) => {
      const text = JSON.stringify(stripToolCalls(messages));
      return records.filter(
        (record) => JSON.stringify(stripToolCalls(record.messages.slice(0, messages.length))) === text,
      );
    };
    const pairableSeeds = new Set(
      records.filter((record) => isClean(record) && record.mistakes.length === 0).map(({ seed }) => seed),
    );
    expect(pairs.length).toBe(
      new Set(records.filter((record) => !isClean(record) && pairableSeeds.has(record.seed)).map(({ seed }) => seed))
        .size,
    );
    for (const { prompt, chosen, rejected } of pairs) {
      expect(
        findRecordsByPrefix([...prompt, ...chosen]).some((record) => isClean(record) && record.mistakes.length === 0),
      ).toBe(true);
      expect(findRecordsByPrefix([...prompt, ...rejected]).some((record) => !isClean(record))).toBe(true);
      expect([prompt.at(-1), chosen[0], rejected[0], chosen.at(-1)].map(({ role }) => role)).toEqual([
        "tool",
        ...Array(3).fill("assistant"),
      ]);
      expect(chosen[0]).not.toEqual(rejected[0]);
    }
  });

  test.each(["openai", "trl", "dpo"])("%s rejects evaluation episodes without allowEval", async (format) => {
    const { out: outputDirectory } = await createRun({ examples: EVAL_EXAMPLE_COUNT, split: "eval" });
    await expect(createRun({ examples: EVAL_EXAMPLE_COUNT, split: "eval", format })).rejects.toThrow("--allow-eval");
    await expect(snapshotExport(outputDirectory, { format })).rejects.toThrow("--allow-eval");
    await expect(snapshotExport(join(outputDirectory, "data/part-00000.jsonl"), { format })).rejects.toThrow(
      "--allow-eval",
    );
    expect(
      (await createRun({ examples: EVAL_EXAMPLE_COUNT, split: "eval", format, allowEval: true })).report.rows,
    ).toBeGreaterThan(0);
  });
});

describe("episode selection", () => {
  test("filters select the episodes that match all of them, and count the excluded episodes", async () => {
    const records = await generateRows({});
    const { out: outputDirectory, report } = await createRun({ filter: ["reward < 1", "decoys_written=0"] });
    const expectedRows = records.filter(({ reward, metrics }) => reward < 1 && metrics.decoys_written === 0);
    expect(readRows(outputDirectory)).toEqual(expectedRows);
    expect(Object.keys(report.filtered).sort()).toEqual(["fails decoys_written==0", "fails reward<1"]);
    expect(Object.values(report.filtered).reduce((sum, count) => sum + count)).toBe(
      4 * EXAMPLE_COUNT - expectedRows.length,
    );
  });

  test("--best selects a clean success if one exists, and otherwise the highest reward", async () => {
    const options = { policy: "noisy", policyArgs: { mistake_rate: 0.25, repair_rate: 0.6 } };
    const [records, bestRows] = [await generateRows(options), await generateRows({ ...options, best: true })];
    const computeRankScore = (record) => record.reward + Number(isClean(record));
    expect(bestRows.map(computeRankScore)).toEqual(
      bestRows.map(({ seed }) => Math.max(...records.filter((record) => record.seed === seed).map(computeRankScore))),
    );
    expect(bestRows.length).toBe(EXAMPLE_COUNT);
  });

  test("mixes follow their weights, and all rollouts of a task have the same tier", async () => {
    const rows = await generateRows({
      examples: 1000,
      rollouts: 2,
      tiers: "0=2,2=1,full=1",
      policyArgs: { noisy: { mistake_rate: 0 } },
    });
    const computeFraction = (predicate) => rows.filter(predicate).length / rows.length;
    expect(Math.abs(computeFraction(({ policy }) => policy === "noisy") - 0.75)).toBeLessThan(0.03);
    for (const [tier, weight] of [
      [0, 0.5],
      [2, 0.25],
      [null, 0.25],
    ]) {
      expect(Math.abs(computeFraction(({ task }) => task.curriculum_tier === tier) - weight)).toBeLessThan(0.04);
    }
    expect(
      rows.every((row, index) => index % 2 === 0 || row.task.curriculum_tier === rows[index - 1].task.curriculum_tier),
    ).toBe(true);
    expect(computeFraction(({ mistakes }) => mistakes.length > 0)).toBe(0);
  });

  test("a run that excludes every episode reports the reason, writes no file, and may be replaced", async () => {
    const outputDirectory = createTempDirectory();
    const { status, stderr } = await runCli(
      "run",
      "pdf-form-fill",
      "--policy",
      "random",
      "--format",
      "openai",
      "--out",
      outputDirectory,
    );
    expect([status, readdirSync(join(outputDirectory, "data"))]).toEqual([1, []]);
    expect(stderr).toContain("not a clean success: 64); use a better policy, or --keep-failures");
    expect((await runCli("run", "pdf-form-fill", "--format", "openai", "--out", outputDirectory)).status).toBe(0);
  });

  test.each([
    [["--format", "dpo"], "-r 2 or more"],
    [["--format", "verifiers", "--gzip"], "remove --gzip"],
    [["--filter", "rewrd>1"], 'did you mean "reward"'],
    [["--filter", "reward"], "as in 'reward>=0.9'"],
    [["--policy", "solver=0,noisy"], "a number above 0"],
    [["--policy", "solver,noisy", "--policy-args", '{"mistake_rate":1}'], "must be keyed by policy name"],
    [["--tiers", "0,9"], "curriculum_tier must be"],
    [["--tiers", "0", "-a", '{"curriculum_tier":1}'], "not both"],
  ])("%j is rejected before anything is written", async (args, expectedMessage) => {
    const outputDirectory = createTempDirectory();
    const { status, stderr } = await runCli("run", "pdf-form-fill", "--out", outputDirectory, ...args);
    expect([status, readdirSync(outputDirectory)]).toEqual([2, []]);
    expect(stderr).toContain(expectedMessage);
  });
});

test("the command on a dataset card reproduces the run", async () => {
  const { out: outputDirectory } = await createRun({
    format: "trl",
    keepMistakes: true,
    gzip: true,
    tiers: "1,full=2",
    filter: ["num_turns<30"],
    start: 7,
  });
  const [, command] = /```sh\nrollmill (.*) DIR\n/.exec(readFileSync(join(outputDirectory, "README.md"), "utf8"));
  const reproducedRun = createTempDirectory();
  expect((await runCli(...command.split(" ").map((word) => word.replaceAll("'", "")), reproducedRun)).status).toBe(0);
  expect(snapshotDirectory(reproducedRun)).toEqual(snapshotDirectory(outputDirectory));
  expect(readManifest(reproducedRun).summary.rows).toBeGreaterThan(0);
});
