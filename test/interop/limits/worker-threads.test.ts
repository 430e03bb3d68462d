// Tests that run several worker threads concurrently.
import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { evaluate, run } from "../../../src/index.ts";
import { DATASET_ID, startHub } from "../../pydantic-adherence/hub-server.ts";
import { ENV } from "../../pydantic-adherence/support.ts";
import { createTempDirectory, snapshotDirectory, spawnCli, spawnCliForJson } from "../../support/files.ts";
import { createCompletion, createToolCall, startModelServer } from "../../support/model-server.ts";

const DONE_COMPLETION = createCompletion({ content: null, tool_calls: [createToolCall("done")] });

test("bench reports each output for the chosen policy and workers", () => {
  const { results } = spawnCliForJson("bench", "--policy", "oracle", "--workers", 1, "-a", '{"curriculum_tier":0}');
  expect(results.map(({ policy, output, workers }) => `${policy} ${output} ${workers}`)).toEqual([
    "oracle scores 1",
    "oracle jsonl 1",
  ]);
  for (const row of results) expect(row.steps_per_second / row.episodes_per_second).toBeCloseTo(6, 1);
});

test("rollouts() applies backpressure to a slow consumer, and stops its workers when the loop exits", () => {
  const script = `
    import { rollouts } from "rollmill";
    import { setTimeout as sleep } from "node:timers/promises";
    const threads = () => process.report.getReport().workers.length;
    const seen = {};
    for await (const { seed } of rollouts({ env: "pdf-form-fill", examples: 1e9, workers: 2 })) {
      if (seed < 300) continue;
      // The workers first prefetch a few shards, which takes longer on a slow machine.
      for (let tries = 0; tries < 60 && !(seen.busyMs < 100); tries++) {
        const before = process.cpuUsage();
        await sleep(500);
        seen.busyMs = process.cpuUsage(before).user / 1000;
      }
      break;
    }
    seen.threadsAfter = threads();
    console.log(JSON.stringify(seen));`;
  const { busyMs, threadsAfter } = JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }),
  );
  expect(threadsAfter).toBe(0);
  expect(busyMs).toBeLessThan(100);
});

test("a run of two shards has the same bytes on one worker as on two", async () => {
  const options = { env: ENV, policy: "noisy", examples: 65, rollouts: 64, envArgs: { difficulty: "easy" } };
  const [oneWorkerDirectory, twoWorkerDirectory] = [createTempDirectory(), createTempDirectory()];
  expect((await run({ ...options, workers: 1, out: oneWorkerDirectory })).workers).toBe(1);
  expect((await run({ ...options, workers: 2, out: twoWorkerDirectory })).workers).toBe(2);
  expect(snapshotDirectory(twoWorkerDirectory)).toEqual(snapshotDirectory(oneWorkerDirectory));
});

test("concurrent requests never exceed -c, across all workers", async () => {
  let [openRequestCount, maxOpenRequestCount] = [0, 0];
  const server = await startModelServer(async () => {
    maxOpenRequestCount = Math.max(maxOpenRequestCount, ++openRequestCount);
    // The first requests block until `maxOpenRequestCount` reaches the limit, regardless of machine speed.
    do await new Promise((resolve) => setTimeout(resolve, 30));
    while (maxOpenRequestCount < 41);
    openRequestCount--;
    return DONE_COMPLETION;
  });
  const report = await evaluate({
    env: "pdf-form-fill",
    baseUrl: server.url,
    out: createTempDirectory(),
    examples: 600,
    maxConcurrent: 41,
    workers: 2,
  });
  expect([report.workers, report.episodes, maxOpenRequestCount]).toEqual([2, 600, 41]);
});

test("requests continue for later shards while an episode of the first is stalled", async () => {
  let releaseFirstRequest = () => {};
  const server = await startModelServer(async () => {
    if (server.requestCount === 1) await new Promise((resolve) => (releaseFirstRequest = resolve));
    else if (server.requestCount === 1500) releaseFirstRequest();
    return DONE_COMPLETION;
  });
  expect(
    (await evaluate({ env: "pdf-form-fill", baseUrl: server.url, examples: 1500, out: createTempDirectory() })).retries,
  ).toBe(0);
});

test("a run on several workers downloads each file once", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const hub = await startHub();
  const args = JSON.stringify({ dataset_name: DATASET_ID });
  const { exited } = spawnCli("run", ENV, "--policy", "random", "-r", 4096, "--workers", 2, "-a", args);
  expect((await exited).status).toBe(0);
  expect(hub.downloads).toHaveLength(3);
});
