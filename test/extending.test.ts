import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, readRows, snapshotDirectory, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { runCliForJson } from "./support/runs.ts";
import { selectCount } from "./support/scale.ts";

useInlinePools();

const ENV = "./examples/guess-number-contract.js";
const POLICY = "./examples/nearest-box-policy.js";

describe("a user's environment", () => {
  test("passes the check, runs in the workers, and can be exported and analysed", async () => {
    expect((await runCliForJson("check", ENV)).ok).toBe(true);
    const [outputDirectory, directDirectory, exportDirectory] = [
      createTempDirectory(),
      createTempDirectory(),
      createTempDirectory(),
    ];
    const exampleCount = selectCount({ unit: 100, full: 5000 });
    const runArgs = ["run", ENV, "-n", exampleCount, "-a", '{"highest":50}'];
    expect(await runCliForJson(...runArgs, "--out", outputDirectory)).toMatchObject({
      env: "guess-number",
      reward: 1,
      workers: expect.any(Number),
    });
    await runCliForJson(...runArgs, "--format", "trl", "--out", directDirectory);
    await runCliForJson("export", outputDirectory, "--format", "trl", "--out", exportDirectory);
    expect(snapshotDirectory(join(exportDirectory, "data"))).toEqual(snapshotDirectory(join(directDirectory, "data")));
    expect(readRows(directDirectory)[0].messages[1].tool_calls[0].function.arguments).toEqual({ number: 25 });

    const outputDir = createTempDirectory();
    expect((await runCli("analyze", outputDirectory, "--output-dir", outputDir)).stderr).toContain(
      "specify its module with --env",
    );
    expect(await runCliForJson("analyze", outputDirectory, "--output-dir", outputDir, "--env", ENV)).toMatchObject({
      episodes: exampleCount,
      rescored: 0,
    });
    expect(readdirSync(outputDir).filter((name) => !name.startsWith(".")).length).toBe(11);
  });

  test("cannot extend a run once its file has changed", async () => {
    const [modulePath, outputDirectory] = [join(createTempDirectory(), "env.mjs"), createTempDirectory()];
    cpSync(ENV, modulePath);
    await runCliForJson("run", modulePath, "--out", outputDirectory);
    appendFileSync(modulePath, "// changed\n");
    expect((await runCli("run", modulePath, "-n", 100, "--out", outputDirectory)).stderr).toContain(
      "env_module.digest",
    );
  });

  test.each([
    ["export default 5", 2, "default export must be a function"],
    ["export default () => ({ id: 'x' })", 2, "the environment needs version"],
    ["syntax error", 2, "env.mjs: "],
    [readFileSync(ENV, "utf8").replace("this.steps], offset", "NaN], offset"), 1, "not a finite number"],
  ])("that is invalid causes an error that states the cause (%#)", async (source, status, cause) => {
    expect(await runCli("run", writeTempFile(source, "env.mjs"))).toMatchObject({
      status,
      stderr: expect.stringContaining(cause),
    });
  });
});

describe("a user's policy", () => {
  test("runs on chat messages, separately or in a mix, and its records can be replayed", async () => {
    const { reward } = await runCliForJson(
      "run",
      "pdf-form-fill",
      "--policy",
      POLICY,
      "-n",
      selectCount({ unit: 200, full: 500 }),
    );
    expect(Math.abs(reward - 0.5)).toBeLessThan(0.05);
    const outputDirectory = createTempDirectory();
    const policyArgs = JSON.stringify({ "nearest-box-policy.js": { font_size: 6 } });
    await runCliForJson(
      "run",
      "pdf-form-fill",
      "--policy",
      `${POLICY}=1,solver=1`,
      "--policy-args",
      policyArgs,
      "--out",
      outputDirectory,
    );
    const userPolicyRows = readRows(outputDirectory).filter(({ policy }) => policy === "nearest-box-policy.js");
    expect([
      userPolicyRows.length > 15,
      userPolicyRows.every((row) => row.reward < 0.3 && row.metrics.num_turns === 2),
    ]).toEqual([true, true]);
    expect(
      await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory(), "--sample", 0),
    ).toMatchObject({
      episodes: 64,
      rescored: 0,
    });
  });

  test("that ignores its seed is rejected by --best", async () => {
    const policyFlags = ["--policy", "./test/fixtures/unseeded-policy.js"];
    const { stderr } = await runCli(
      "run",
      ENV,
      ...policyFlags,
      "-a",
      '{"highest":1}',
      "-n",
      1,
      "-r",
      2,
      "--best",
      "--out",
      createTempDirectory(),
    );
    expect(stderr).toContain("returned a different result on its second run");
  });
});
