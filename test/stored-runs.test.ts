// The runs in test/fixtures/runs are unmodified output of earlier releases. If a test fails, fix the reader, not the
// fixture.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { describe, expect, test } from "vitest";
import { analyze } from "../src/analysis/analyze.ts";
import { verifyRun } from "../src/commands/verify.ts";
import { EXCLUSION_REASONS } from "../src/engine/shard/selector.ts";
import { ENVIRONMENT_IDS } from "../src/envs/loader/registry.ts";
import { exportRun } from "../src/index.ts";
import { countPixels, isFilledTextColor } from "./import/support.ts";
import { createTempDirectory, readManifest, readRows } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";

const FIXTURE_DIRECTORY = "test/fixtures/runs";
const FULL_PAGE_BOX = [0, 0, 1, 1];
const runs = readdirSync(FIXTURE_DIRECTORY, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    run: join(FIXTURE_DIRECTORY, name),
    manifest: readManifest(join(FIXTURE_DIRECTORY, name)),
  }));

async function exportRows(sourceDirectory, options) {
  const exportDirectory = join(createTempDirectory(), "export");
  await exportRun({ from: sourceDirectory, out: exportDirectory, ...options });
  return readRows(exportDirectory);
}

useInlinePools();

test("there is a stored run of each full-record format and of each environment", () => {
  const specs = runs.map(({ manifest }) => manifest.spec);
  expect(new Set(specs.map(({ output }) => output.format))).toEqual(
    new Set(["jsonl", "msgpack", "parquet", "verifiers"]),
  );
  expect(new Set(specs.map(({ env }) => env))).toEqual(new Set(ENVIRONMENT_IDS));
});

describe.each(runs)("$name", ({ run, manifest: { spec, summary, shards } }) => {
  test("verifies", async () => {
    expect(await verifyRun(run, 1)).toMatchObject({ problems: [], rows: summary.rows });
  });

  test("loads completely, has unchanged scores, and is rendered", async () => {
    const records = await exportRows(run, { format: "jsonl" });
    expect(records).toHaveLength(summary.rows);
    expect(records.flatMap(({ messages }) => messages)).toHaveLength(
      shards.reduce((sum, { totals }) => sum + totals.row_messages.sum, 0),
    );

    const [outputDirectory, warnings] = [createTempDirectory(), []];
    const options = { outputDir: outputDirectory, worst: summary.rows };
    const report = await analyze(run, options, { onWarning: (warning) => warnings.push(warning) });
    // An unreadable original page causes only a warning, so check that there is none.
    expect(warnings).toEqual([]);
    const { episodes, errors, reward, metrics, stop_conditions } = summary;
    expect(report).toMatchObject({ episodes, errors, reward, metrics, stop_conditions, rescored: 0 });
    const scoredRecords = records.filter(({ error }) => !error);
    expect(report.failed).toBeGreaterThan(0);
    expect(report.failed).toBeLessThan(scoredRecords.length);

    for (const { seed, rollout, reward, metrics, stop_condition } of scoredRecords) {
      const basePath = join(outputDirectory, `seed-${seed}-rollout-${rollout}`);
      expect(JSON.parse(readFileSync(`${basePath}.json`, "utf8"))).toMatchObject({ reward, metrics, stop_condition });
      if (spec.env !== "pdf-form-fill") continue;
      expect((await PDFDocument.load(readFileSync(`${basePath}.pdf`))).getPageCount()).toBe(1);
      if (reward > 0) expect(countPixels(`${basePath}.png`, FULL_PAGE_BOX, isFilledTextColor)).toBeGreaterThan(50);
    }
  });

  test("exports training rows", async () => {
    const exportDirectory = createTempDirectory();
    const { filtered } = await exportRun({
      from: run,
      out: exportDirectory,
      format: "openai",
      keepFailures: true,
      allowEval: true,
    });
    const rows = readRows(exportDirectory);
    expect(rows.map(({ messages }) => messages.at(-1).role)).toEqual(
      Array(summary.rows - summary.errors - (filtered[EXCLUSION_REASONS.isDuplicate] ?? 0)).fill("assistant"),
    );
  });
});
