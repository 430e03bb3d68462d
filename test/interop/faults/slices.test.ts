import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate, merge, run } from "../../../src/index.ts";
import { createTempDirectory, readManifest, snapshotDirectory, spawnCli, spawnCliSync } from "../../support/files.ts";
import { createScriptedModel } from "../../support/model-server.ts";
import { createSharedRun, createStoredRun, runCliForJson } from "../../support/runs.ts";

// With 2,048 rollouts per example, a shard has two examples. The filter reduces the file sizes.
const RUN_OPTIONS = {
  env: "pdf-form-fill",
  envArgs: { curriculum_tier: 0 },
  policy: "noisy",
  rollouts: 2048,
  filter: ["reward<0.6"],
  examples: 13,
  workers: 1,
};
const FLAGS = [
  "pdf-form-fill",
  "-a",
  '{"curriculum_tier":0}',
  "--policy",
  "noisy",
  "-r",
  2048,
  "--filter",
  "reward<0.6",
  "--workers",
  1,
];

const getCompleteRun = createSharedRun(RUN_OPTIONS);

test("slices that write to one directory concurrently produce the output of a single run, and extend it", async () => {
  const outputDirectory = createTempDirectory();
  for (const examples of [5, 13]) {
    const flags = [...FLAGS, "-n", examples, "--format", "verifiers", "--out", outputDirectory, "--json"];
    const exitResults = await Promise.all(
      [0, 1, 2, 3].map((index) => spawnCli("run", ...flags, "--shard", `${index}/4`).exited),
    );
    expect(exitResults.map(({ status, stderr }) => status && stderr)).toEqual([0, 0, 0, 0]);
    expect(exitResults.reduce((sum, { stdout }) => sum + JSON.parse(stdout).episodes, 0)).toBe(examples * 2048);
    expect(snapshotDirectory(outputDirectory)).toEqual(
      snapshotDirectory(await createStoredRun({ ...RUN_OPTIONS, examples, format: "verifiers" })),
    );
  }
});

test("a directory is incomplete until its last slice finishes, for any N, and rejects another run's slice", async () => {
  const outputDirectory = createTempDirectory();
  expect(await run({ ...RUN_OPTIONS, out: outputDirectory, shard: "1/2" })).toMatchObject({
    episodes: 6 * 2048,
    awaited_shards: 4,
  });
  expect(spawnCliSync("verify", outputDirectory).stdout).toContain("it has 3 of its 7 shards");
  await expect(run({ ...RUN_OPTIONS, out: outputDirectory, shard: "0/2", policy: "random" })).rejects.toThrow(
    "holds a different run",
  );
  expect(await run({ ...RUN_OPTIONS, out: outputDirectory, shard: "0/3" })).toMatchObject({
    resumed_episodes: 2 * 2048,
    awaited_shards: 2,
  });
  expect((await run({ ...RUN_OPTIONS, out: outputDirectory })).resumed_episodes).toBe(9 * 2048);
  expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(await getCompleteRun()));
});

test("merge combines slice directories into a single run, and reports missing, corrupt or mismatched shards", async () => {
  const sliceDirectories = await Promise.all(
    [0, 1, 2].map((index) => createStoredRun({ ...RUN_OPTIONS, shard: `${index}/3` })),
  );
  const [originalSnapshots, outputDirectory] = [sliceDirectories.map(snapshotDirectory), createTempDirectory()];
  await expect(merge({ from: sliceDirectories.slice(0, 2), out: outputDirectory })).rejects.toThrow(
    "2 of the 7 shards are missing or truncated, from 2, 5 on",
  );
  const otherRunDirectory = await createStoredRun({ ...RUN_OPTIONS, start: 1, shard: "6/7" });
  await expect(merge({ from: [...sliceDirectories, otherRunDirectory], out: outputDirectory })).rejects.toThrow(
    /a different run .*start is 0 there and 1 here/,
  );
  expect(readdirSync(outputDirectory)).toEqual([]);

  const corruptDirectory = createTempDirectory();
  cpSync(sliceDirectories[2], corruptDirectory, { recursive: true });
  const shardPath = join(corruptDirectory, readManifest(corruptDirectory).shards.find(({ file }) => file).file);
  writeFileSync(shardPath, readFileSync(shardPath, "utf8").replace("noisy", "nois7"));
  await expect(
    merge({ from: [sliceDirectories[0], sliceDirectories[1], corruptDirectory], out: outputDirectory }),
  ).rejects.toThrow("does not match its digest");

  expect(
    (await runCliForJson("merge", ...sliceDirectories, sliceDirectories[0], "--out", outputDirectory)).episodes,
  ).toBe(13 * 2048);
  const completeSnapshot = snapshotDirectory(await getCompleteRun());
  expect([snapshotDirectory(outputDirectory), sliceDirectories.map(snapshotDirectory)]).toEqual([
    completeSnapshot,
    originalSnapshots,
  ]);
  await merge({ from: sliceDirectories, out: sliceDirectories[1] });
  expect(snapshotDirectory(sliceDirectories[1])).toEqual(completeSnapshot);
  appendFileSync(join(outputDirectory, "data/part-00009.jsonl"), "\n");
  expect(spawnCliSync("merge", outputDirectory)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("part-00009.jsonl is not in the manifest"),
  });
});

test("a model's slices retain the episodes that a filter excluded, and no request is repeated", async () => {
  const settings = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 }, examples: 5 };
  const { getCompletion } = await createScriptedModel(settings);
  let requestCount = 0;
  const respond = async (body) => {
    requestCount++;
    return getCompletion(body).choices[0].message;
  };
  const options = { ...settings, rollouts: 128, maxConcurrent: 1, filter: ["reward==1"], respond };
  const referenceDirectory = await createStoredRun(options, evaluate);
  const requiredRequestCount = requestCount;
  const [sharedDirectory, separateDirectory, outputDirectory] = [
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
  ];
  await Promise.all([0, 1].map((index) => evaluate({ ...options, shard: `${index}/3`, out: sharedDirectory })));
  await evaluate({ ...options, shard: "2/3", out: separateDirectory });
  await merge({ from: [sharedDirectory, separateDirectory], out: outputDirectory });
  rmSync(separateDirectory, { recursive: true });
  await evaluate({ ...options, out: outputDirectory });
  expect([snapshotDirectory(outputDirectory), requestCount]).toEqual([
    snapshotDirectory(referenceDirectory),
    2 * requiredRequestCount,
  ]);
});

/** Creates a one-turn model. `state` counts its requests and selects which ones fail or abort the run. */
function createOneTurnModel(examples) {
  const state = {
    requestCount: 0,
    shouldFail: (_requestNumber) => false,
    abortRequestNumber: 0,
    abortController: new AbortController(),
  };
  async function respond() {
    if (++state.requestCount === state.abortRequestNumber) state.abortController.abort(new Error("stopped"));
    if (state.shouldFail(state.requestCount)) throw new Error("no answer");
    return { content: "I have finished." };
  }
  const options = {
    env: "pdf-form-fill",
    envArgs: RUN_OPTIONS.envArgs,
    examples,
    rollouts: 1,
    maxConcurrent: 1,
    maxRetries: 0,
    respond,
  };
  const runUntilRequest = (requestNumber, outputDirectory) => {
    state.abortRequestNumber = requestNumber;
    return expect(
      evaluate({ ...options, out: outputDirectory }, { signal: state.abortController.signal }),
    ).rejects.toThrow("stopped");
  };
  return { state, options, runUntilRequest };
}

test("the attempt logs of a killed coordinator's workers reject another run, and are reused by a slice", async () => {
  const { state, options, runUntilRequest } = createOneTurnModel(8);
  const outputDirectory = createTempDirectory();
  await runUntilRequest(6, outputDirectory);
  mkdirSync(join(outputDirectory, "episodes/attempts"));
  renameSync(
    join(outputDirectory, "episodes/part-00000.log"),
    join(outputDirectory, `episodes/attempts/0.nothing.${randomUUID()}.log`),
  );
  await expect(evaluate({ ...options, model: "other", out: outputDirectory })).rejects.toThrow("holds a different run");
  await expect(evaluate({ ...options, examples: 2, out: outputDirectory })).rejects.toThrow("holds a larger run");
  await evaluate({ ...options, shard: "0/2", out: outputDirectory });
  // The request that was in flight may be repeated.
  expect(state.requestCount).toBeLessThanOrEqual(9);
});

test("merging a directory in place retains the results of failed episodes that were rerun", async () => {
  const { state, options, runUntilRequest } = createOneTurnModel(8);
  state.shouldFail = (requestNumber) => requestNumber > 2 && requestNumber <= 8;
  const outputDirectory = await createStoredRun(options, evaluate);
  await runUntilRequest(13, outputDirectory);
  const logText = readFileSync(join(outputDirectory, "episodes/part-00000.log"), "utf8");
  await merge({ from: [outputDirectory] });
  expect(readFileSync(join(outputDirectory, "episodes/part-00000.log"), "utf8")).toBe(logText);
});

test("the journal of an earlier N does not restore a shard's errors", async () => {
  const { state, options } = createOneTurnModel(257);
  const [outputDirectory, filter] = [createTempDirectory(), ["reward>0.99"]];
  state.shouldFail = (requestNumber) => requestNumber === 2;
  expect((await evaluate({ ...options, filter, shard: "0/3", out: outputDirectory })).errors).toBe(1);
  for (const shard of ["0/2", "1/2"]) await evaluate({ ...options, filter, shard, out: outputDirectory });
  expect(readManifest(outputDirectory).summary).toMatchObject({ episodes: 257, errors: 0 });
});

test.each([
  [["--shard", "3/3"], "I from 0 to N - 1"],
  [["--shard", "/3"], "I from 0 to N - 1"],
  [["--shard", "0/2", "--queue", "redis://localhost"], "either --shard or --queue"],
  [["--queue", "localhost:6379"], "must be a redis or rediss URL"],
  [["--lock-seconds", 5], "needs --queue"],
])("%j is rejected", (flags, message) => {
  expect(spawnCliSync("run", "pdf-form-fill", ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
