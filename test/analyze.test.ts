import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { analyze } from "../src/analysis/analyze.ts";
import { readJsonlRows } from "../src/store/readers/jsonl-rows.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, parseLines, readRows, writeTempFile } from "./support/files.ts";
import { openForm } from "./support/forms.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { createStoredRun, runCliForJson } from "./support/runs.ts";
import { IS_FULL_SCALE, selectCount } from "./support/scale.ts";

const NOISY_OPTIONS = {
  env: "pdf-form-fill",
  policy: "noisy",
  policyArgs: { repair_rate: 0.5 },
  examples: selectCount({ unit: 50, full: 150 }),
};

const createNoisyRun = (options) => createStoredRun({ ...NOISY_OPTIONS, ...options });

/** Returns the analysis totals for `path` without rendering any episode. */
async function analyzeTotals(path, warnings = []) {
  const { stored_episodes: _stored, ...report } = await analyze(
    path,
    { outputDir: createTempDirectory(), sample: 0 },
    { onWarning: (text) => warnings.push(text) },
  );
  return report;
}

const listVisibleFiles = (directory) => readdirSync(directory).filter((name) => !name.startsWith("."));

useInlinePools();

test("each failure cause is identified, marked in red, and rescored", async () => {
  const runDirectory = await createNoisyRun({ examples: 1, policy: "oracle", policyArgs: {} });
  const { session, fields, decoys, writeField } = await openForm(0);
  const overflowField = fields.find((field) => field.required_size < 10);
  const [emptyField, typoField, misplacedField, centeredField, undersizedField, ...correctFields] = fields.filter(
    (field) => field.required_size === 10,
  );
  writeField(typoField, { text: "x" });
  writeField(misplacedField, { region_id: decoys[0].region_id });
  writeField(centeredField, { align: "center" });
  writeField(undersizedField, { font_size: 9 });
  writeField(overflowField, { font_size: 10 });
  for (const field of [
    ...correctFields,
    ...fields.filter((field) => field.required_size < 10 && field !== overflowField),
  ])
    writeField(field);

  const outputDir = createTempDirectory();
  const report = await analyze(
    writeTempFile(JSON.stringify({ ...readRows(runDirectory)[0], messages: session.messages })),
    {
      outputDir,
    },
  );
  expect(report).toMatchObject({ episodes: 1, failed: 1, rescored: 1, reward: 1 - 6 / fields.length });
  const details = JSON.parse(readFileSync(join(outputDir, "seed-0-rollout-0.json"), "utf8"));
  const failures = [emptyField, typoField, misplacedField, centeredField, undersizedField, overflowField];
  const causes = failures.map(({ name }) => details.fields.find((field) => field.name === name).cause);
  expect(causes).toEqual(["empty", "wrong_value", "wrong_region", "alignment", "too_small", "overflow"]);
  expect(report.by_cause).toEqual(Object.fromEntries(causes.map((cause) => [cause, 1])));
  expect(details.decoys_written).toMatchObject([{ region_id: decoys[0].region_id, text: misplacedField.value }]);

  const { width, height, data } = PNG.sync.read(readFileSync(join(outputDir, "seed-0-rollout-0.png")));
  const isRed = ({ bbox }) => {
    const pixelOffset =
      (Math.round(((bbox[1] + bbox[3]) / 2) * height) * width + Math.floor(bbox[0] * width - 0.75)) * 4;
    return data[pixelOffset] > 180 && data[pixelOffset + 1] < 90;
  };
  expect(fields.filter(isRed)).toEqual(fields.filter((field) => failures.includes(field)));
});

test("totals match the records, in every format that stores the task", async () => {
  const runDirectory = await createNoisyRun();
  const records = readRows(runDirectory);
  const report = await analyzeTotals(runDirectory);
  const failedFieldCount = records.reduce(
    (sum, { task, metrics }) => sum + task.fields.name.length - metrics.fields_succeeded,
    0,
  );
  const sumValues = (values) => values.reduce((total, value) => total + value);
  expect([report.episodes, report.rescored]).toEqual([NOISY_OPTIONS.examples, 0]);
  expect(sumValues(Object.values(report.by_cause))).toBe(failedFieldCount);
  for (const breakdown of [report.by_field, report.by_template])
    expect(sumValues(Object.values(breakdown).map(({ failed }) => failed))).toBe(failedFieldCount);
  for (const format of ["msgpack", "parquet", "verifiers"])
    expect(await analyzeTotals(await createNoisyRun({ format }))).toEqual(report);
  expect(await analyzeTotals(join(await createNoisyRun({ format: "verifiers" }), "results.jsonl"))).toEqual(report);
});

test.runIf(IS_FULL_SCALE)(
  "episodes are selected by seed, failure, reward or random sampling, and by default ten are rendered",
  async () => {
    const runDirectory = await createNoisyRun();
    const records = readRows(runDirectory);
    const analyzeSelection = (...args) =>
      runCliForJson("analyze", runDirectory, "--output-dir", createTempDirectory(), "--workers", 1, ...args);
    expect(await analyzeSelection("--seeds", "7,20-21")).toMatchObject({
      episodes: 3,
      written: [{ seed: 7 }, { seed: 20 }, { seed: 21 }],
    });
    expect((await analyzeSelection("--worst", 3)).written.map(({ reward }) => reward)).toEqual(
      records
        .map(({ reward }) => reward)
        .sort()
        .slice(0, 3),
    );
    const failedSeeds = records
      .filter(({ metrics }) => !metrics.task_success || metrics.decoys_written)
      .map(({ seed }) => seed);
    const failedReport = await analyzeSelection("--failed", "--sample", 2);
    expect([failedReport.failed, failedReport.written.filter(({ seed }) => failedSeeds.includes(seed)).length]).toEqual(
      [failedSeeds.length, 2],
    );
    const outputDir = createTempDirectory();
    expect((await runCli("analyze", runDirectory, "--output-dir", outputDir)).stdout).toMatch(
      /template +asked +failed/,
    );
    expect(readdirSync(outputDir).filter((name) => name.endsWith(".pdf")).length).toBe(10);
    expect((await runCli("analyze", runDirectory, "--output-dir", outputDir, "--seeds", 9999)).stderr).toContain(
      "no episode of those seeds",
    );
  },
);

test.each([{}, { gzip: true }, { format: "parquet" }])(
  "a sample of a run in %j spans the entire run",
  async (options) => {
    const runDirectory = await createNoisyRun({ examples: 600, ...options });
    const { episodes, stored_episodes, written } = await analyze(runDirectory, {
      outputDir: createTempDirectory(),
      sample: 4,
    });
    expect([episodes, stored_episodes, new Set(written.map(({ seed }) => seed)).size]).toEqual([4, 600, 4]);
    expect(written[3].seed - written[0].seed).toBeGreaterThan(280);
  },
);

test("run --pdf-sample renders only episodes that pass the filter, in any format", async () => {
  const [sftDirectory, recordsDirectory] = [createTempDirectory(), createTempDirectory()];
  const args = ["run", "pdf-form-fill", "--policy", "noisy", "-n", 200, "--filter", "num_turns>24"];
  await runCliForJson(...args, "--format", "openai", "--out", sftDirectory, "--pdf-sample", 3);
  await runCliForJson(...args, "--out", recordsDirectory);
  const { written, failed } = JSON.parse(readFileSync(join(sftDirectory, "pdfs/analysis.json"), "utf8"));
  expect([written.length, failed]).toEqual([3, 0]);
  expect(readRows(recordsDirectory).map(({ seed }) => seed)).toEqual(
    expect.arrayContaining(written.map(({ seed }) => seed)),
  );
  expect(listVisibleFiles(join(sftDirectory, "pdfs")).length).toBe(10);
});

describe("manually saved files", () => {
  const createCleanJsonl = async () =>
    readFileSync(join(await createNoisyRun({ examples: 20 }), "data/part-00000.jsonl"), "utf8");

  test("with a BOM, CRLF, blank lines or gzip give the same totals", async () => {
    const text = await createCleanJsonl();
    const expected = await analyzeTotals(writeTempFile(text));
    const irregularText = `\uFEFF\r\n${text.replaceAll("\n", "\r\n \r\n")}`;
    for (const content of [irregularText, `\uFEFF${text}`, text.trimEnd(), gzipSync(irregularText)]) {
      const warnings = [];
      expect([await analyzeTotals(writeTempFile(content), warnings), warnings]).toEqual([expected, []]);
    }
  });

  test("a truncated last line causes a warning, and the preceding lines are analyzed", async () => {
    const text = await createCleanJsonl();
    const warnings = [];
    expect((await analyzeTotals(writeTempFile(`\n${text.slice(0, -500)}`), warnings)).episodes).toBe(19);
    expect(warnings).toEqual([expect.stringContaining("line 21 is truncated")]);
    expect((await analyzeTotals(writeTempFile(gzipSync(text).subarray(0, -200)), warnings)).episodes).toBe(19);
    const msgpackBytes = readFileSync(
      join(await createNoisyRun({ examples: 20, format: "msgpack" }), "data/part-00000.msgpack"),
    );
    expect(
      (await analyzeTotals(writeTempFile(msgpackBytes.subarray(0, -500), "torn.msgpack"), warnings)).episodes,
    ).toBe(19);
    expect(warnings.at(-1)).toContain("record 20 is truncated");
  });

  test("a record with an error is counted, and rounded rewards do not count as rescored", async () => {
    const records = parseLines(await createCleanJsonl());
    const rows = records.map((record) => ({
      ...record,
      reward: +record.reward.toFixed(10),
      task: JSON.stringify(record.task),
    }));
    rows[0] = { ...rows[0], error: "timeout", reward: null };
    const reward = records.slice(1).reduce((sum, record) => sum + record.reward, 0) / 19;
    expect(await analyzeTotals(writeTempFile(rows.map((row) => JSON.stringify(row)).join("\n")))).toMatchObject({
      episodes: 20,
      errors: 1,
      rescored: 0,
      reward,
    });
  });

  test("a duplicate episode is rendered twice, and a later report deletes both outputs", async () => {
    const [path, outputDir] = [writeTempFile((await createCleanJsonl()).repeat(2)), createTempDirectory()];
    await analyze(path, { outputDir, seeds: [3] });
    expect(listVisibleFiles(outputDir).length).toBe(7);
    await analyze(path, { outputDir, sample: 0 });
    expect(listVisibleFiles(outputDir)).toEqual(["analysis.json"]);
  });

  test("other invalid input is rejected with its location and cause", async () => {
    const lines = (await createCleanJsonl()).split("\n");
    const writeWithReplacedLine = (line) => writeTempFile(lines.with(4, line).join("\n"));
    await expect(analyzeTotals(writeWithReplacedLine(lines[4].slice(0, 99)))).rejects.toThrow(
      "line 5 is not a line of JSON",
    );
    await expect(
      analyzeTotals(writeWithReplacedLine(lines[4].replace('"regions":{"id":["r', '"regions":{"id":["x'))),
    ).rejects.toThrow("line 5: not a pdf-form-fill task");
    await expect(
      analyzeTotals(writeWithReplacedLine(lines[4].replace(/"env_version":\d+/, '"env_version":99'))),
    ).rejects.toThrow("upgrade");
    await expect(analyzeTotals(writeTempFile(""))).rejects.toThrow("holds no complete record");
    await expect(analyzeTotals(await createNoisyRun({ format: "openai" }))).rejects.toThrow("hold no task");
    const pythonRecord = {
      example_id: 0,
      prompt: [],
      completion: [],
      reward: 1,
      info: { seed: 10_000 },
      task: "pdf-form-fill",
    };
    await expect(analyzeTotals(writeTempFile(JSON.stringify(pythonRecord)))).rejects.toThrow(
      "come from a Python environment",
    );
  });

  test("for any split of a file into byte ranges, every line is read once, with the correct line number", async () => {
    const path = join(createTempDirectory(), "lines.jsonl");
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom("", " ", "\r", "row", "row"), { minLength: 1 }),
        fc.integer({ min: 1, max: 30 }),
        async (lineKinds, rangeSize) => {
          const text = lineKinds.map((kind, index) => (kind === "row" ? `{"line":${index + 1}}` : kind)).join("\n");
          writeFileSync(path, text);
          const actualLines = [];
          for (let start = 0; start < text.length; start += rangeSize) {
            for await (const rows of readJsonlRows(
              { path, byteRange: { start, end: start + rangeSize } },
              expect.unreachable,
            )) {
              for (const { value, getLocation } of rows) actualLines.push([value.line, await getLocation()]);
            }
          }
          expect(actualLines).toEqual(
            lineKinds.flatMap((kind, index) => (kind === "row" ? [[index + 1, `${path}, line ${index + 1}`]] : [])),
          );
        },
      ),
      { seed: 3, numRuns: selectCount({ unit: 20, full: 60 }) },
    );
  });
});
