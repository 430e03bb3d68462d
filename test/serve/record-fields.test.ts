import { expect, test } from "vitest";
import { createRecord } from "../../src/store/formats/create-record.ts";
import { createTempDirectory, readRows } from "../support/files.ts";
import { runCliForJson } from "../support/runs.ts";

test("the jsonl encoder writes the fields of the record builder, in the same order", async () => {
  const outputDirectory = createTempDirectory();
  await runCliForJson("run", "pdf-form-fill", "--examples", 1, "--out", outputDirectory);
  const [row] = readRows(outputDirectory);
  const scores = Float64Array.from([row.reward, ...Object.values(row.metrics)]);
  const context = { spec: row, metadata: { metrics: Object.keys(row.metrics) } };
  const record = createRecord(context, { ...row, scores, stopCondition: row.stop_condition }, row, row.task);
  expect(JSON.stringify(row)).toBe(JSON.stringify(record));
});
