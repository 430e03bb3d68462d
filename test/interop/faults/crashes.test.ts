// Tests runs that the operating system terminates: SIGKILL and a full disk.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import {
  countShards,
  createTempDirectory,
  snapshotDirectory,
  spawnCli,
  spawnCliForJson,
  spawnCliSync,
} from "../../support/files.ts";
import { waitUntil } from "../../support/until.ts";

const RUN_ARGS = ["run", "pdf-form-fill", "--policy", "solver,noisy", "--tiers", "0,2"];

test("after SIGKILL at 20 random times, a run is byte-identical to an uninterrupted one", async () => {
  const SHARD_COUNT = 76;
  const runArgs = [...RUN_ARGS, "-n", SHARD_COUNT * 4096 - 7, "--filter", "num_turns>10", "--out"];
  const [referenceDirectory, killedDirectory] = [createTempDirectory(), createTempDirectory()];
  const startedAt = performance.now();
  const { exited } = spawnCli(...runArgs, referenceDirectory, "--workers", 2);
  await waitUntil(() => countShards(referenceDirectory) > 0);
  const startupMs = performance.now() - startedAt;
  expect((await exited).status).toBe(0);
  const shardDurationMs = (performance.now() - startedAt - startupMs) / SHARD_COUNT;
  const random = new Random();
  const shardsAfterEachKill = [];
  for (let killIndex = 0; killIndex < 20; killIndex++) {
    const previousShardCount = countShards(killedDirectory);
    const { child, exited } = spawnCli(...runArgs, killedDirectory, "--workers", 1 + (killIndex % 2));
    // A quarter of the kills occur before the first new shard, and the rest during the next few shards.
    const isEarly = killIndex % 4 === 0;
    if (!isEarly) await waitUntil(() => countShards(killedDirectory) > previousShardCount);
    const deadline = performance.now() + (random.nextInt(1000) / 1000) * (isEarly ? startupMs : 3 * shardDurationMs);
    // Caps the shard count so that shards remain for every kill, even if the run is faster than `shardDurationMs`
    // predicts.
    await waitUntil(
      () =>
        performance.now() > deadline ||
        countShards(killedDirectory) >= Math.min(previousShardCount + 4, 3 * (killIndex + 1)),
    );
    child.kill("SIGKILL");
    expect((await exited).signal).toBe("SIGKILL");
    shardsAfterEachKill.push(countShards(killedDirectory));
  }
  console.log(
    `shards on disk after each kill: ${shardsAfterEachKill.join(" ")}; start-up took ${Math.round(startupMs)} ms`,
  );
  expect(new Set(shardsAfterEachKill).size).toBeGreaterThan(5);
  expect(spawnCliForJson(...runArgs, killedDirectory).resumed_episodes).toBe(shardsAfterEachKill.at(-1) * 4096);
  expect(snapshotDirectory(killedDirectory)).toEqual(snapshotDirectory(referenceDirectory));
});

test("a full disk causes an ENOSPC error, and the run resumes once there is free space", ({ skip }) => {
  const mountPoint = createTempDirectory();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=90m", "tmpfs", mountPoint]).status !== 0)
    skip("mounting a tmpfs requires root");
  onTestFinished(() => spawnSync("umount", [mountPoint]));
  const runArgs = [...RUN_ARGS, "-n", 30_000, "--workers", 1, "--out"];
  const [outputDirectory, referenceDirectory] = [join(mountPoint, "run"), createTempDirectory()];
  expect(spawnCliSync(...runArgs, outputDirectory)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: no space is left .*ENOSPC.*\n$/),
  });
  spawnSync("mount", ["-o", "remount,size=400m", mountPoint]);
  expect(spawnCliForJson(...runArgs, outputDirectory).resumed_episodes).toBeGreaterThan(0);
  spawnCliForJson(...runArgs, referenceDirectory);
  expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(referenceDirectory));
});
