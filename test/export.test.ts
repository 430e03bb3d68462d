import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRun, run } from "../src/index.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory, toJsonl } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { createStoredRun } from "./support/runs.ts";
import { IS_FULL_SCALE } from "./support/scale.ts";

const NOISY_OPTIONS = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 }, policy: "noisy" };

async function createSourceRun(options) {
  const outputDirectory = await createStoredRun({ ...NOISY_OPTIONS, ...options });
  return { out: outputDirectory, path: join(outputDirectory, "data/part-00000.jsonl") };
}

useInlinePools();

test.runIf(IS_FULL_SCALE)(
  "the export of a run with a missing shard is incomplete until the shard is regenerated",
  async () => {
    const options = { examples: 8200, filter: ["reward<1"], workers: 1 };
    const [{ out: sourcePath }, outputDirectory] = [await createSourceRun(options), createTempDirectory()];
    const manifest = readManifest(sourcePath);
    rmSync(join(sourcePath, manifest.shards[1].file));
    writeFileSync(
      join(sourcePath, "manifest.json"),
      JSON.stringify({ ...manifest, complete: false, shards: manifest.shards.toSpliced(1, 1) }),
    );
    await exportRun({ from: sourcePath, out: outputDirectory, workers: 1 });
    expect((await runCli("verify", outputDirectory)).stdout).toContain("unfinished");
    await run({ ...NOISY_OPTIONS, ...options, examples: 8300, out: sourcePath });
    expect((await exportRun({ from: sourcePath, out: outputDirectory, workers: 1 })).resumed_episodes).toBe(
      manifest.shards[0].totals.rows,
    );
    expect([
      snapshotDirectory(join(outputDirectory, "data")),
      (await runCli("verify", outputDirectory)).status,
    ]).toEqual([snapshotDirectory(join(sourcePath, "data")), 0]);
  },
);

test("a truncated shard is reported and exported again after repair, and a corrupted one is rejected", async () => {
  const [{ out: sourcePath, path }, outputDirectory] = [await createSourceRun({ examples: 20 }), createTempDirectory()];
  const text = readFileSync(path, "utf8");
  writeFileSync(path, text.split("\n").slice(0, 10).join("\n"));
  expect((await runCli("export", sourcePath, "--out", outputDirectory)).stderr).toContain("has 10 rows, not 20");
  writeFileSync(path, text);
  expect((await exportRun({ from: sourcePath, out: outputDirectory })).rows).toBe(20);
  writeFileSync(path, text.replace("noisy", "nosey"));
  await expect(exportRun({ from: sourcePath, out: createTempDirectory() })).rejects.toThrow(
    "does not match its digest",
  );
});

test("a standalone file that has changed anywhere is a different source", async () => {
  const [{ path }, outputDirectory] = [await createSourceRun({ examples: 300 }), createTempDirectory()];
  await exportRun({ from: path, out: outputDirectory });
  writeFileSync(path, readFileSync(path, "utf8").replace('"seed":299', '"seed":999'));
  await expect(exportRun({ from: path, out: outputDirectory })).rejects.toThrow("source.digest");
});

test("rollouts of different tasks are never compared", async () => {
  const { out: outputDirectory, path } = await createSourceRun({ examples: 2, rollouts: 2 });
  const [firstRecord, secondRecord, otherTaskRecord] = readRows(outputDirectory);
  writeFileSync(path, toJsonl([firstRecord, { ...secondRecord, task: otherTaskRecord.task, reward: 0, mistakes: [] }]));
  await expect(exportRun({ from: path, format: "dpo", out: createTempDirectory() })).rejects.toThrow(
    "in no pair of a better",
  );
});

test("different tasks with one seed may be interleaved, and each produces a separate pair", async () => {
  const { out: outputDirectory, path } = await createSourceRun({ examples: 2, policy: "oracle" });
  const successRows = readRows(outputDirectory).map((row) => ({ ...row, seed: 0 }));
  const failureRows = successRows.map((row) => ({
    ...row,
    rollout: 1,
    reward: 0,
    metrics: { ...row.metrics, task_success: 0 },
  }));
  for (const row of failureRows) row.messages = [...row.messages.slice(0, 2), { role: "assistant", content: "No." }];
  writeFileSync(path, [...successRows, ...failureRows].map((row) => JSON.stringify(row)).join("\n"));
  expect((await exportRun({ from: path, format: "dpo", out: createTempDirectory() })).rows).toBe(2);
});

test("verifiers' metadata describes only the rows that pass the filter", async () => {
  const { out: outputDirectory } = await createSourceRun({ examples: 300, format: "verifiers", filter: ["reward>=1"] });
  expect(readManifest(outputDirectory).summary.reward).toBeLessThan(1);
  expect(JSON.parse(readFileSync(join(outputDirectory, "metadata.json"), "utf8")).avg_reward).toBe(1);
});

test("in a tier mix each row has its tier's tools, from a run, a directory or a standalone file", async () => {
  const { out: outputDirectory, path } = await createSourceRun({
    envArgs: {},
    policy: "oracle",
    tiers: "0=1,3=1,6=1",
    examples: 30,
  });
  const toolCounts = readRows(outputDirectory).map(({ task }) => ({ 0: 5, 3: 6, 6: 8 })[task.curriculum_tier]);
  expect(new Set(toolCounts).size).toBe(3);
  expect(readManifest(outputDirectory).tools).toHaveLength(8);
  const directRun = await createSourceRun({
    envArgs: {},
    policy: "oracle",
    tiers: "0=1,3=1,6=1",
    examples: 30,
    format: "openai",
  });
  expect(readRows(directRun.out).map(({ tools }) => tools.length)).toEqual(toolCounts);
  for (const sourcePath of [outputDirectory, path]) {
    const exportDirectory = createTempDirectory();
    await exportRun({ from: sourcePath, out: exportDirectory, format: "verifiers" });
    expect(readRows(exportDirectory).map(({ tool_defs }) => tool_defs.length)).toEqual(toolCounts);
  }
});
