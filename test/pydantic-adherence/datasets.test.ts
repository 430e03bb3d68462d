import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { planRun } from "../../src/engine/plan/run-plan.ts";
import { RolloutGroup } from "../../src/engine/shard/rollout-group.ts";
import { loadEnvironment, seedAt, UsageError } from "../../src/index.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, readManifest, readRows, toJsonl, writeTempFile } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { runCliForJson } from "../support/runs.ts";
import { createDatasetArgs, createRow, ENV, encodeParquet, UNLOADABLE_ROW, UNSUPPORTED_ROW } from "./support.ts";

const ROWS = [createRow("Box"), createRow("Bag")];
const MIXED_ROWS = [ROWS[0], UNLOADABLE_ROW, UNSUPPORTED_ROW, ROWS[1]];
const toArgsFlag = (args) => ["-a", JSON.stringify(args)];

async function loadPrompts(args, split = "train") {
  const env = await loadEnvironment(ENV, args);
  return Array.from({ length: env.examples[split] }, (_, index) => env.start(seedAt(split, index)).messages[0].content);
}

useInlinePools();

describe("files", () => {
  const objectRows = ROWS.map((value) => ({ ...value, verification_info: JSON.parse(value.verification_info) }));
  const resultRows = objectRows.map(({ prompt, verification_info }) => ({
    prompt: [{ role: "user", content: prompt }],
    info: { verification_info },
  }));

  test.each([
    ["plain.jsonl", toJsonl(ROWS)],
    ["windows.JSONL", `\ufeff\r\n${toJsonl(ROWS).replaceAll("\n", "\r\n \r\n")}`],
    ["zipped.jsonl.gz", gzipSync(toJsonl(ROWS))],
    ["objects.jsonl", toJsonl(objectRows)],
    ["results.jsonl", toJsonl(resultRows)],
    ["array.json", `\ufeff${JSON.stringify(ROWS, null, 2)}`],
    ["lines.json", toJsonl(ROWS).trimEnd()],
    ["rows.parquet", encodeParquet(ROWS)],
  ])("%s is read", async (name, content) => {
    expect(await loadPrompts({ dataset_name: writeTempFile(content, name) })).toEqual(ROWS.map(({ prompt }) => prompt));
  });

  test.each([
    ["rows.jsonl", "\n", "has no rows"],
    ["rows.jsonl", `${toJsonl(ROWS)}\n{"prompt": "cut`, "line 4 is not valid JSON"],
    ["rows.jsonl", toJsonl([ROWS[0], { prompt: "a" }]), "line 2: verification_info is missing"],
    ["rows.jsonl", toJsonl([{ prompt: "a", verification_info: "{'a': 1}" }]), "verification_info is not valid JSON"],
    ["rows.jsonl", toJsonl([{ prompt: "a", verification_info: {} }]), "model_name is missing"],
    ["rows.json", JSON.stringify([{ ...ROWS[0], prompt: 5 }]), "row 1: prompt must be text"],
    ["rows.jsonl", Buffer.from(`\ufeff${toJsonl(ROWS)}`, "utf16le"), "save it as UTF-8"],
    ["rows.jsonl.gz", gzipSync(toJsonl(ROWS)).subarray(0, 60), "cannot read"],
    ["rows.parquet", "not Parquet at all", "cannot read"],
    ["rows.csv", "prompt\n", "a .jsonl, .json or .parquet file"],
  ])("an invalid %s is rejected with its cause (%#)", async (name, content, expectedText) => {
    const error = await loadEnvironment(ENV, { dataset_name: writeTempFile(content, name) }).catch(
      (thrownError) => thrownError,
    );
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(expectedText);
  });

  test("a missing file, or a split that does not exist, is rejected", async () => {
    await expect(loadPrompts({ dataset_name: join(createTempDirectory(), "none.jsonl") })).rejects.toThrow(
      "no such file",
    );
    await expect(loadPrompts(createDatasetArgs(ROWS, { dataset_split: "test" }))).rejects.toThrow(
      'only split is "train"',
    );
    await expect(loadPrompts({ dataset_split: "test" })).rejects.toThrow("--split eval");
  });
});

describe("examples", () => {
  test("are the usable rows in order, in both splits", async () => {
    const args = createDatasetArgs(MIXED_ROWS);
    const expected = ROWS.map(({ prompt }) => prompt);
    expect([await loadPrompts(args), await loadPrompts(args, "eval")]).toEqual([expected, expected]);
    const env = await loadEnvironment(ENV, args);
    expect(() => env.start(2)).toThrow("has only 2");
    expect(() => env.start(seedAt("train", 10_000))).toThrow("train example 10000");
  });

  test("holdout partitions the rows by their source, regardless of row order", async () => {
    const rows = Array.from({ length: 200 }, (_, index) => createRow(`Box${index}`));
    const args = createDatasetArgs(rows, { holdout: 0.25 });
    const [trainPrompts, evalPrompts] = [await loadPrompts(args), await loadPrompts(args, "eval")];
    expect([...trainPrompts, ...evalPrompts].sort()).toEqual(rows.map(({ prompt }) => prompt).sort());
    expect(Math.abs(evalPrompts.length - 50)).toBeLessThan(20);
    expect(await loadPrompts(createDatasetArgs(rows.toReversed(), { holdout: 0.25 }), "eval")).toEqual(
      evalPrompts.toReversed(),
    );
  });

  test("holdout keeps sources that differ only in formatting in one split", async () => {
    const variants = ["    size: int", "    size:int  # in cm\r", '    """A box."""\n\n    size: int'];
    const rows = Array.from({ length: 30 }, (_, index) =>
      variants.map((body) => createRow(`Box${index}`, body)),
    ).flat();
    const evalPrompts = await loadPrompts(createDatasetArgs(rows, { holdout: 0.5 }), "eval");
    const groups = Map.groupBy(evalPrompts, (prompt) => /Box\d+/.exec(prompt)[0]);
    expect(new Set(groups.values().map(({ length }) => length))).toEqual(new Set([variants.length]));
    expect(groups.size).toBeLessThan(30);
  });

  test.each([
    [{}, true],
    [{ holdout: null }, true],
    [{ holdout: 0 }, undefined],
    [{ holdout: 0.5 }, undefined],
  ])("with %j, shared_splits is %s", async (args, expected) => {
    const { dataset } = await loadEnvironment(ENV, createDatasetArgs([createRow("Box")], args));
    expect(dataset.summary.shared_splits).toBe(expected);
  });

  test("without dropping, an incompatible row fails every reply and an unsupported one is an error", async () => {
    const noDropArgs = { drop_incompatible_examples: false };
    const env = await loadEnvironment(ENV, createDatasetArgs([UNLOADABLE_ROW], noDropArgs));
    expect(env.start(0).send('{"code": "a"}')[0].content).toContain("The model cannot be used");
    expect(env.dataset.summary.dropped).toEqual({ incompatible: 0, unsupported: 0 });
    await expect(loadEnvironment(ENV, createDatasetArgs(MIXED_ROWS, noDropArgs))).rejects.toThrow(
      "row 3 (Nosy) cannot be judged: line 2",
    );
  });
});

describe("on the command line", () => {
  test("check lists each dropped row, and checks only the policy that needs no reference answer", async () => {
    const args = toArgsFlag(createDatasetArgs(MIXED_ROWS));
    const { status, stdout } = await runCli("check", ENV, ...args);
    expect(stdout).toMatch(
      /dropped row 2 \(Old\), incompatible: .*regex.*\ndropped row 3 \(Nosy\), unsupported: line 2/,
    );
    expect(stdout).toContain("Not checked: oracle, noisy");
    expect(stdout).toContain("4 of 4 checks passed on 4 seeds");
    expect(status).toBe(0);
    expect((await runCliForJson("check", ENV, ...args)).faulty_rows.map(({ row }) => row)).toEqual([2, 3]);
    expect((await runCli("check", ENV, ...toArgsFlag(createDatasetArgs([UNLOADABLE_ROW])))).status).toBe(1);
  });

  test.each([
    [[], {}, "no known answers"],
    [["--policy", "random,noisy"], {}, "no known answers"],
    [["--policy", "random", "-n", 3], {}, "has 2 examples; lower -n"],
    [["--policy", "random", "--start", 2], {}, "has 2 examples; lower -n or --start"],
    [["--policy", "random"], { train_examples: 3 }, "train_examples is 3"],
    [["--policy", "random"], { holdout: 1 }, "has 0 examples"],
  ])("run %j with %j is a usage error", async (flags, overrides, expectedText) => {
    const { status, stderr } = await runCli(
      "run",
      ENV,
      ...flags,
      ...toArgsFlag(createDatasetArgs(MIXED_ROWS, overrides)),
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining(expectedText)]);
  });

  test("a policy module runs dataset rows, every summary names the dataset, and the records do not depend on its file", async () => {
    const args = createDatasetArgs(MIXED_ROWS, { holdout: 0 });
    const policy = writeTempFile("export default () => ({ act: () => ({ content: '{\"size\": 1}' }) });", "policy.mjs");
    const outputDirectory = join(createTempDirectory(), "run");
    const runPolicy = () => runCli("run", ENV, "--policy", policy, ...toArgsFlag(args), "--out", outputDirectory);
    const summaryLine = `dataset: ${args.dataset_name} (4 rows; dropped: 1 incompatible, 1 unsupported)`;
    expect((await runPolicy()).stdout).toContain(summaryLine);
    expect(readRows(outputDirectory).map(({ task, reward }) => [task.row, reward])).toEqual([
      [1, 1],
      [4, 1],
    ]);

    writeFileSync(args.dataset_name, toJsonl(MIXED_ROWS.toReversed()));
    expect((await runPolicy()).stderr).toContain(
      `dataset.digest is "${readManifest(outputDirectory).spec.dataset.digest}" there`,
    );
    writeFileSync(args.dataset_name, "");
    expect(
      (await runCli("export", outputDirectory, "--format", "trl", "--out", `${outputDirectory}-trl`)).stdout,
    ).toContain(summaryLine);
    const { stdout } = await runCli("analyze", outputDirectory, "--output-dir", `${outputDirectory}-report`);
    expect(stdout).toContain(summaryLine);
    expect(stdout).toMatch(/stored reward differs +0/);
  });
});

test("a worker rejects a file that changed after the run was planned", async () => {
  const envArgs = createDatasetArgs(ROWS);
  const { job } = await planRun({ env: ENV, envArgs, policy: "random" });
  writeFileSync(envArgs.dataset_name, toJsonl(ROWS.toReversed()));
  await expect(RolloutGroup.create(job)).rejects.toThrow("changed while the run was starting");
});
