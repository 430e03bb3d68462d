import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI_PATH, createTempDirectory, readManifest, spawnCliForJson } from "../../support/files.ts";

const RUN_ARGS = ["run", "pdf-form-fill", "-n", "70000", "--workers", "16", "-a", '{"curriculum_tier":0}'];

function runWithLimit(gibibytes, ...args) {
  const script = `ulimit -v ${gibibytes * 2 ** 20} && exec "$@"`;
  return spawnSync("sh", ["-c", script, "sh", process.execPath, ...args], { encoding: "utf8" });
}

test.each([8, 32])("under ulimit -v of %i GiB, a run writes the same shards and verifies", (gibibytes) => {
  const [limitedDirectory, unlimitedDirectory] = [createTempDirectory(), createTempDirectory()];
  expect(runWithLimit(gibibytes, CLI_PATH, ...RUN_ARGS, "--out", limitedDirectory)).toMatchObject({ status: 0 });
  spawnCliForJson(...RUN_ARGS, "--out", unlimitedDirectory);
  expect(readManifest(limitedDirectory).shards).toEqual(readManifest(unlimitedDirectory).shards);
  expect(runWithLimit(gibibytes, CLI_PATH, "verify", limitedDirectory)).toMatchObject({ status: 0 });
});

test("a run whose worker threads cannot start stops with the cause", () => {
  const preloadUrl =
    'data:text/javascript,import w from "node:worker_threads"; if (!w.isMainThread) throw Error("no memory")';
  const result = spawnSync(process.execPath, ["--import", preloadUrl, CLI_PATH, ...RUN_ARGS], { encoding: "utf8" });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error: .*no memory/) });
});
