import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory, spawnCli, spawnCliSync } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { waitUntil } from "../support/until.ts";

useInlinePools();

const TASKS_ARGS = ["tasks", "pdf-form-fill", "--for", "trl"];

test("--out replaces only a regular file", () => {
  const directory = createTempDirectory();
  const linkPath = join(directory, "link");
  symlinkSync("elsewhere", linkPath);
  for (const outputPath of [directory, linkPath])
    expect(spawnCliSync(...TASKS_ARGS, "--out", outputPath)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not a regular file"),
    });
});

test("Ctrl-C leaves no temporary file", async () => {
  const directory = createTempDirectory();
  const { child, exited } = spawnCli(...TASKS_ARGS, "-n", 1e6, "--out", join(directory, "tasks.jsonl"));
  await waitUntil(() => readdirSync(directory).length === 1);
  child.kill("SIGINT");
  expect([(await exited).status, readdirSync(directory)]).toEqual([130, []]);
});
