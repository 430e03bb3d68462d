import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT_NAMES } from "../../src/core/run-spec.ts";
import { compilePydantic, exportRun, run } from "../../src/index.ts";
import { createTempDirectory, snapshotDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { collectRollouts, runCliForJson } from "../support/runs.ts";
import { selectCount } from "../support/scale.ts";
import { ENV } from "./support.ts";

const collectRecords = (options) =>
  collectRollouts({ env: ENV, examples: selectCount({ unit: 25, full: 100 }), ...options });
const countRecords = (records, predicate) => records.filter(predicate).length;

useInlinePools();

describe("policies", () => {
  test("the oracle is the default policy, and its first reply is valid for its stored task", async () => {
    for (const { policy, reward, messages, task } of await collectRecords({ examples: 20 })) {
      expect([policy, reward, messages.length]).toEqual(["oracle", 1, 2]);
      expect(compilePydantic(task.source, task.model_name).check(messages[1].content)).toEqual({ ok: true });
    }
  });

  test("noisy labels exactly the replies that fail, at about the configured rates", async () => {
    const records = await collectRecords({ policy: "noisy", examples: 16, rollouts: 8 });
    for (const { messages, mistakes, stop_condition } of records) {
      const replyIndices = [...messages.keys()].filter((index) => messages[index].role === "assistant");
      expect(mistakes.map(({ message }) => message)).toEqual(
        stop_condition === "valid" ? replyIndices.slice(0, -1) : replyIndices,
      );
    }
    const mistakeRecordCount = countRecords(records, ({ mistakes }) => mistakes.length > 0);
    expect(mistakeRecordCount / records.length).toBeCloseTo(0.5, 0.5);
    expect(countRecords(records, ({ mistakes }) => mistakes.length === 1) / mistakeRecordCount).toBeCloseTo(0.8, 0.5);
  });

  test("noisy never passes at repair_rate 0, for any mistake kind", async () => {
    const policyArgs = { mistake_rate: 1, repair_rate: 0 };
    const records = await collectRecords({ policy: "noisy", policyArgs, envArgs: { max_turns: 10 } });
    expect(countRecords(records, ({ stop_condition }) => stop_condition === "valid")).toBe(0);
    const kinds = records.flatMap(({ mistakes }) => mistakes.map(({ kind }) => kind));
    expect(kinds).toEqual(expect.arrayContaining(["prose_before", "trailing_comma", "cut_short", "array"]));
  });

  test("random uses the model's field names, and rarely passes", async () => {
    const records = await collectRecords({ policy: "random" });
    expect(countRecords(records, ({ messages }) => messages[1].content === "{}")).toBe(0);
    expect(countRecords(records, ({ reward }) => reward > 0)).toBeLessThan(0.05 * records.length);
  });
});

test.each(FORMAT_NAMES)("%s output is identical from run and from export, and is complete", async (format) => {
  const [sourceDirectory, directDirectory, exportDirectory, outputDir] = [
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
  ];
  const options = { env: ENV, policy: "noisy", examples: selectCount({ unit: 3, full: 6 }), rollouts: 4 };
  const { reward, dataset } = await run({ ...options, out: sourceDirectory });
  expect(dataset).toEqual({ name: "generated", dropped: { incompatible: 0, unsupported: 0 } });
  expect((await run({ ...options, format, out: directDirectory })).rows).toBeGreaterThan(0);
  await exportRun({ from: sourceDirectory, format, out: exportDirectory });
  expect(snapshotDirectory(join(exportDirectory, "data"))).toEqual(snapshotDirectory(join(directDirectory, "data")));
  expect((await runCliForJson("verify", directDirectory)).ok).toBe(true);
  if (["openai", "trl", "dpo"].includes(format)) return;
  const report = await runCliForJson("analyze", directDirectory, "--output-dir", outputDir, "--workers", 1);
  expect(report).toMatchObject({
    reward,
    dataset,
    rescored: 0,
    by_field: { "attempt 1": { fields: 4 * options.examples } },
  });
});

// A different digest means that a seed, a message or a reward has changed: increment the environment version.
test("version 2 is pinned", async () => {
  const hash = createHash("sha1");
  for (const difficulty of ["easy", "medium", "hard"])
    hash.update(
      JSON.stringify(await collectRecords({ policy: "oracle,noisy=3,random", examples: 40, envArgs: { difficulty } })),
    );
  expect(hash.digest("hex")).toBe("7de3a4b03aafd0abe7a812cfd5f989ec34220010");
});
