import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run } from "../../../src/index.ts";
import {
  CLI_PATH,
  countShards,
  createEnvOptions,
  createTempDirectory,
  readManifest,
  snapshotDirectory,
  spawnCli,
  spawnCliSync,
  WAITING_POLICY,
  writeTempFile,
} from "../../support/files.ts";
import { createSharedRun, createStoredRun, runCliForJson } from "../../support/runs.ts";
import { waitUntil } from "../../support/until.ts";

// The filter selects few rows, so that a run of many shards is small on disk.
const OPTIONS = {
  env: "pdf-form-fill",
  policy: "noisy",
  envArgs: { curriculum_tier: 1 },
  filter: ["reward<0.8"],
  workers: 1,
};
const RUN_ARGS = [
  "run",
  OPTIONS.env,
  "--policy",
  "noisy",
  "-a",
  '{"curriculum_tier":1}',
  "--filter",
  "reward<0.8",
  "--workers",
  1,
];
const getThreeShardRun = createSharedRun({ ...OPTIONS, examples: 8200 });
const createFinishedRun = (examples, format) => createStoredRun({ ...OPTIONS, examples, format });

describe("rerunning in an existing output directory", () => {
  test.each(["jsonl", "verifiers"])(
    "a larger -n extends a %s run to the output of a single invocation",
    async (format) => {
      const outputDirectory = await createFinishedRun(4100, format);
      const { mtimeMs } = statSync(join(outputDirectory, "data/part-00000.jsonl"));
      const report = await runCliForJson(...RUN_ARGS, "-n", 8200, "--format", format, "--out", outputDirectory);
      expect([report.episodes, report.resumed_episodes]).toEqual([8200, 4096]);
      expect(statSync(join(outputDirectory, "data/part-00000.jsonl")).mtimeMs).toBe(mtimeMs);
      expect(snapshotDirectory(outputDirectory)).toEqual(
        snapshotDirectory(await (format === "jsonl" ? getThreeShardRun() : createFinishedRun(8200, format))),
      );
    },
  );

  test("verify reports a missing or truncated shard, and only those shards are rerun", async () => {
    const outputDirectory = await getThreeShardRun();
    const completeSnapshot = snapshotDirectory(outputDirectory);
    expect((await runCliForJson(...RUN_ARGS, "-n", 8200, "--out", outputDirectory)).resumed_episodes).toBe(8200);
    rmSync(join(outputDirectory, "data/part-00000.jsonl"));
    writeFileSync(join(outputDirectory, "data/part-00002.jsonl"), "{");
    const { status, stdout } = spawnCliSync("verify", outputDirectory);
    expect(status).toBe(1);
    expect(stdout).toMatch(/part-00000.jsonl is missing\n.*part-00002.jsonl has 1 bytes/);
    expect((await runCliForJson(...RUN_ARGS, "-n", 8200, "--out", outputDirectory)).resumed_episodes).toBe(4096);
    expect(snapshotDirectory(outputDirectory)).toEqual(completeSnapshot);
  });

  test.each([
    [["-n", 100, "--start", 1], "start is 0 there and 1 here"],
    [["-n", 100, "--policy-args", '{"repair_rate":0.1}'], "policies.0.args.repair_rate is 0.8 there and 0.1 here"],
    [["-n", 100, "--gzip"], "output.gzip is false there and true here"],
    [["-n", 99], "use -n 100 or more"],
  ])("%j is rejected, and nothing is modified", async (args, reason) => {
    const outputDirectory = await createFinishedRun(100);
    const originalSnapshot = snapshotDirectory(outputDirectory);
    const { status, stderr } = spawnCliSync(...RUN_ARGS, ...args, "--out", outputDirectory);
    expect([status, snapshotDirectory(outputDirectory)]).toEqual([2, originalSnapshot]);
    expect(stderr).toContain(reason);
  });

  test("an edited dataset card is not overwritten", async () => {
    const outputDirectory = await createFinishedRun(100);
    appendFileSync(join(outputDirectory, "README.md"), "My notes.\n");
    expect(spawnCliSync(...RUN_ARGS, "-n", 200, "--out", outputDirectory).stderr).toContain("has been edited");
    expect(readFileSync(join(outputDirectory, "README.md"), "utf8")).toContain("My notes.");
  });
});

test("verify detects a changed byte, an incorrect row count and an unlisted shard", async () => {
  const outputDirectory = await getThreeShardRun();
  expect(await runCliForJson("verify", outputDirectory)).toMatchObject({ ok: true, files: 3, episodes: 8200 });
  const path = join(outputDirectory, "data/part-00000.jsonl");
  writeFileSync(path, readFileSync(path, "utf8").replace("noisy", "nosey"));
  writeFileSync(join(outputDirectory, "data/part-00009.jsonl"), "{}\n");
  const manifest = readManifest(outputDirectory);
  manifest.shards[1].totals.rows++;
  writeFileSync(join(outputDirectory, "manifest.json"), JSON.stringify(manifest));
  expect(JSON.parse(spawnCliSync("verify", outputDirectory, "--json").stdout).problems).toEqual([
    "the summary in manifest.json is not the sum of its shards",
    "data/part-00009.jsonl is not in the manifest",
    "data/part-00000.jsonl does not match its digest",
    expect.stringMatching(/^data\/part-00001.jsonl has \d+ rows, not/),
  ]);
});

test("a manifest cannot point outside its directory", async () => {
  const outputDirectory = await createFinishedRun(100);
  writeFileSync(
    join(outputDirectory, "manifest.json"),
    JSON.stringify(readManifest(outputDirectory)).replace("data/part", "../part"),
  );
  expect(spawnCliSync("verify", outputDirectory).stderr).toContain("is corrupted: shards.0.file");
});

describe("interruptions", () => {
  const policy = `noisy=255,${WAITING_POLICY}`;
  const BLOCKING_ARGS = ["-n", 9000, "--policy", policy];
  const getUninterruptedRun = createSharedRun({ ...OPTIONS, examples: 9000, policy });

  /** Starts a run that stores a shard and then blocks until `release` is called. */
  async function startBlockedRun(outputDirectory) {
    const blockingFilePath = writeTempFile("");
    const runProcess = spawnCli(
      ...RUN_ARGS,
      ...BLOCKING_ARGS,
      "--out",
      outputDirectory,
      createEnvOptions({ HOLD: blockingFilePath }),
    );
    await waitUntil(() => countShards(outputDirectory) > 0);
    return { ...runProcess, release: () => rmSync(blockingFilePath) };
  }

  test.each([
    ["SIGINT", 130],
    ["SIGKILL", null],
  ])("after %s, the same command finishes the run", async (signal, status) => {
    const outputDirectory = createTempDirectory();
    const { child, exited } = await startBlockedRun(outputDirectory);
    child.kill(signal);
    expect((await exited).status).toBe(status);
    if (signal === "SIGINT")
      expect(readdirSync(outputDirectory).sort()).toEqual(["README.md", "data", "manifest.json"]);
    else appendFileSync(join(outputDirectory, ".journal"), '\n{"index":9,"fir');
    expect(spawnCliSync("verify", outputDirectory).stdout).toContain("unfinished");
    const shardCount = countShards(outputDirectory);
    expect((await runCliForJson(...RUN_ARGS, ...BLOCKING_ARGS, "--out", outputDirectory)).resumed_episodes).toBe(
      shardCount * 4096,
    );
    expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(await getUninterruptedRun()));
  });

  test("a second process is rejected while the first is writing", async () => {
    const outputDirectory = createTempDirectory();
    const { child, exited, release } = await startBlockedRun(outputDirectory);
    const secondResult = spawnCliSync(...RUN_ARGS, ...BLOCKING_ARGS, "--out", outputDirectory);
    release();
    expect([secondResult.status, (await exited).status, spawnCliSync("verify", outputDirectory).status]).toEqual([
      1, 0, 0,
    ]);
    expect(secondResult.stderr).toContain(`process ${child.pid} on`);
  });

  test("of two calls that start together, at least one finishes and the run is complete", async () => {
    const options = { env: "pdf-form-fill", examples: 500, out: createTempDirectory() };
    const outcomes = await Promise.allSettled([run(options), run(options)]);
    expect(outcomes.map(({ status }) => status)).toContain("fulfilled");
    expect((await runCliForJson("verify", options.out)).rows).toBe(500);
  });

  test("another machine's lock expires a minute after its last heartbeat", () => {
    const outputDirectory = createTempDirectory();
    const lockPath = join(outputDirectory, ".writing.0.1.elsewhere");
    mkdirSync(lockPath);
    expect(spawnCliSync(...RUN_ARGS, "-n", 100, "--out", outputDirectory).stderr).toContain("process 1 on elsewhere");
    utimesSync(lockPath, 0, 0);
    expect(spawnCliSync(...RUN_ARGS, "-n", 100, "--out", outputDirectory).status).toBe(0);
  });

  test("a write that runs out of space reports the cause, and the run resumes", async () => {
    const outputDirectory = createTempDirectory();
    const limitedResult = spawnSync(
      "sh",
      [
        "-c",
        'ulimit -f 40; exec "$@"',
        "sh",
        process.execPath,
        CLI_PATH,
        ...RUN_ARGS,
        "-n",
        "8200",
        "--out",
        outputDirectory,
      ],
      { encoding: "utf8" },
    );
    expect([limitedResult.status, limitedResult.stderr]).toEqual([1, expect.stringContaining("no space is left")]);
    await runCliForJson(...RUN_ARGS, "-n", 8200, "--out", outputDirectory);
    expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(await getThreeShardRun()));
  });

  describe.each(["exit", "throw"])("a policy that crashes with %s", (crashMode) => {
    const createCrashingArgs = (args) => [
      ...["run", "./examples/guess-number-contract.js", "-n", 4100, "--policy", "./test/fixtures/crashing-policy.js"],
      ...["--policy-args", JSON.stringify({ how: crashMode, ...args })],
    ];

    test("once does not change the output", async () => {
      const [outputDirectory, referenceDirectory, markerPath] = [
        createTempDirectory(),
        createTempDirectory(),
        join(createTempDirectory(), "crashed"),
      ];
      await runCliForJson(...createCrashingArgs({ marker: markerPath }), "--out", outputDirectory);
      expect(statSync(markerPath).isFile()).toBe(true);
      await runCliForJson(...createCrashingArgs({ marker: markerPath }), "--out", referenceDirectory);
      expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(referenceDirectory));
    });

    test("on every attempt fails the run with the cause", () => {
      const { status, stderr } = spawnCliSync(
        ...createCrashingArgs({ marker: join(createTempDirectory(), "crashed"), always: true }),
      );
      expect(status).toBe(1);
      expect(stderr).toMatch(
        crashMode === "exit" ? /a worker crashed: .*7 \(tried 3 times\)/ : /seed 2: the policy broke \(tried 3/,
      );
    });
  });
});
