import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { create64, formatDigest } from "../src/core/hash.ts";
import { run } from "../src/index.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, readManifest, readRows } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { runCliForJson } from "./support/runs.ts";
import { IS_FULL_SCALE } from "./support/scale.ts";

useInlinePools();

const ENV = "pdf-form-fill";

test("output is byte-identical for any worker count, and matches the manifest", async () => {
  const [singleWorkerRun, threeWorkerRun] = [createTempDirectory(), createTempDirectory()];
  const envFlags = IS_FULL_SCALE ? [ENV, "--policy", "noisy"] : ["./examples/guess-number-contract.js"];
  const command = ["run", ...envFlags, "-n", 3000, "-r", 3];
  await runCliForJson(...command, "--workers", 1, "--out", singleWorkerRun);
  await runCliForJson(...command, "--workers", 3, "--out", threeWorkerRun);
  const { shards, summary } = readManifest(singleWorkerRun);
  expect([shards.length, summary.episodes]).toEqual([3, 9000]);
  expect(readManifest(threeWorkerRun)).toEqual(readManifest(singleWorkerRun));
  for (const { file, bytes, digest } of shards) {
    const content = readFileSync(join(singleWorkerRun, file));
    expect(content.equals(readFileSync(join(threeWorkerRun, file)))).toBe(true);
    expect([content.length, formatDigest(create64().update(content).digest())]).toEqual([bytes, digest]);
  }
});

test("the summary is the mean of the records, with or without --out", async () => {
  const options = { env: ENV, policy: "noisy", examples: 200, rollouts: 2 };
  const outputDirectory = createTempDirectory();
  const [storedReport, unstoredReport] = await Promise.all([run({ ...options, out: outputDirectory }), run(options)]);
  const rows = readRows(outputDirectory);
  expect(storedReport.reward).toBeCloseTo(rows.reduce((sum, row) => sum + row.reward, 0) / 400, 12);
  expect(storedReport.steps).toBe(rows.reduce((sum, row) => sum + row.metrics.total_tool_calls, 0));
  expect([unstoredReport.reward, unstoredReport.metrics, unstoredReport.steps]).toEqual([
    storedReport.reward,
    storedReport.metrics,
    storedReport.steps,
  ]);
});

test("rollouts share a task and differ in their messages, and --start counts within the split", async () => {
  const outputDirectory = createTempDirectory();
  await run({ env: ENV, policy: "random", start: 9999, examples: 2, rollouts: 2, out: outputDirectory });
  const rows = readRows(outputDirectory);
  expect(rows.map(({ split, seed, rollout }) => `${split} ${seed} ${rollout}`)).toEqual([
    "train 9999 0",
    "train 9999 1",
    "train 1000000 0",
    "train 1000000 1",
  ]);
  expect(rows[1].task).toEqual(rows[0].task);
  expect(rows[1].messages).not.toEqual(rows[0].messages);
});

test("-n defaults to the split's examples", async () => {
  expect(await runCliForJson("run", ENV)).toMatchObject({ episodes: 64, errors: 0, reward: 1, policy: "solver" });
  expect((await runCliForJson("run", ENV, "--split", "eval")).episodes).toBe(24);
  expect((await runCli("run", ENV, "-a", '{"train_examples":1234}')).stdout).toMatch(
    /episodes +1,234\n[\s\S]*reward +1\.0000/,
  );
});

test("a directory that contains other files is not modified", async () => {
  const outputDirectory = createTempDirectory();
  writeFileSync(join(outputDirectory, "notes.txt"), "mine");
  expect((await runCli("run", ENV, "--out", outputDirectory)).status).toBe(2);
  expect(readdirSync(outputDirectory)).toEqual(["notes.txt"]);
});

test.each([
  [["-a", '{"min_fields":3}'], "min_fields must be an integer from 4 to 18, got 3"],
  [["-a", '{"min_fields":16,"max_fields":14}'], "lower min_fields or raise max_fields"],
  [["-a", '{"curriculum_tier":77}'], "curriculum_tier must be an integer from 0 to 8, or null, got 77"],
  [["-a", '{"max_turn":5}'], 'did you mean "max_turns"?'],
  [["-a", "{max_turns:5}"], "--env-args takes a JSON object, as in"],
  [["-a", "[]"], "--env-args takes a JSON object"],
  [["--policy", "orcale"], 'did you mean "oracle"?'],
  [["--policy", "noisy", "--policy-args", '{"mistake_rate":2}'], "mistake_rate must be a number from 0 to 1"],
  [["-n", "0"], "--examples must be an integer of at least 1"],
  [["-n", "1.5"], "--examples must be an integer"],
  [["--split", "eval", "-n", "1e6"], "the eval split has 990000 examples"],
  [["--split", "test"], "train, eval"],
])("run %j exits with status 2 and an actionable error message", async (args, expectedMessage) => {
  const { status, stdout, stderr } = await runCli("run", ENV, ...args);
  expect([status, stdout, stderr.trimEnd().split("\n").length]).toEqual([2, "", 1]);
  expect(stderr).toContain(expectedMessage);
});

test("an unknown environment is named, and its control characters are escaped", async () => {
  const { status, stderr } = await runCli("run", "pdf-form-fil\x9b");
  expect([status, stderr]).toEqual([
    2,
    'error: unknown environment "pdf-form-fil\\u009b"; did you mean "pdf-form-fill"?\n',
  ]);
});

test("check exits with 1 when a check fails", async () => {
  expect((await runCliForJson("check", ENV, "-n", 3)).ok).toBe(true);
  const { status, stdout } = await runCli("check", ENV, "-n", 3, "-a", '{"max_tool_calls":4}');
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL +oracle +the oracle scores 1/);
});
