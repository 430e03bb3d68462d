import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../src/index.ts";
import { openResults } from "../../src/store/readers/results.ts";
import { findRecord } from "../../src/viewer/find-record.ts";
import { openViewer } from "../../src/viewer/view.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { createStoredRun, runCliForJson } from "../support/runs.ts";
import { IS_FULL_SCALE, selectCases, selectCount } from "../support/scale.ts";
import { createViewerClient, startViewer } from "../support/server.ts";

const NOISY_OPTIONS = {
  env: "pdf-form-fill",
  policy: "noisy=3,random=1",
  envArgs: { field_kinds: "all" },
  rollouts: 2,
};
const listEpisodeIds = (episodes) => episodes.map(({ seed, rollout }) => `${seed}/${rollout}`);

const createNoisyRun = (options) => createStoredRun({ ...NOISY_OPTIONS, examples: 40, ...options });

/** Starts a viewer in the test process, or spawns the `view` command if `IS_FULL_SCALE`. */
async function openTestViewer(...paths) {
  if (IS_FULL_SCALE) return startViewer(createTempDirectory(), ...paths);
  const { url, close } = await openViewer(paths, { port: 0 });
  onTestFinished(close);
  return createViewerClient(url);
}

useInlinePools();

test("the overview matches the analyze report, and the list's filtering and sorting match the records", async () => {
  // The run exceeds 8 MiB at full scale, so it is read in several byte ranges.
  const exampleCount = selectCount({ unit: 70, full: 350 });
  const runDirectory = await createNoisyRun({ examples: exampleCount });
  const initialSnapshot = snapshotDirectory(runDirectory);
  const { fetchJson } = await openTestViewer(runDirectory);
  const overview = await fetchJson("overview");
  const report = await runCliForJson("analyze", runDirectory, "--sample", 0, "--output-dir", createTempDirectory());
  expect(overview).toMatchObject({
    replayed: 2 * exampleCount,
    failed: report.failed,
    causes: report.by_cause,
    warnings: [],
  });
  expect(Object.fromEntries(overview.by_field)).toEqual(report.by_field);
  expect(Object.fromEntries(overview.by_template)).toEqual(report.by_template);

  const rows = readRows(runDirectory);
  for (const { count, least: minReward, most: maxReward, from, to } of overview.histogram.filter(
    ({ count }) => count > 0,
  )) {
    expect(rows.filter(({ reward }) => reward >= minReward && reward <= maxReward)).toHaveLength(count);
    expect([minReward > from - 1e-9, maxReward < to || maxReward === 1]).toEqual([true, true]);
  }
  expect(overview.histogram.reduce((sum, { count }) => sum + count, 0)).toBe(2 * exampleCount);

  const expectedRows = rows
    .filter(({ policy, reward }) => policy === "noisy" && reward >= 0.8)
    .sort((a, b) => b.reward - a.reward);
  const query = { policy: "noisy", min: 0.8, sort: "reward", order: "down", limit: 37 };
  const listedEpisodes = [];
  for (let offset = 0; offset <= expectedRows.length; offset += 37)
    listedEpisodes.push(...(await fetchJson("episodes", { ...query, offset })).episodes);
  expect(listEpisodeIds(listedEpisodes)).toEqual(listEpisodeIds(expectedRows));

  const [field, { causes }] = overview.by_field[0];
  const [cause, expectedCount] = Object.entries(causes)[0];
  expect((await fetchJson("episodes", { field, cause })).matches).toBe(expectedCount);
  const lastSeed = exampleCount - 1;
  expect(listEpisodeIds((await fetchJson("episodes", { seed: lastSeed })).episodes)).toEqual([
    `${lastSeed}/0`,
    `${lastSeed}/1`,
  ]);
  expect((await fetchJson("episodes", { cause: "no such cause" })).matches).toBe(0);
  const sortedCauses = (await fetchJson("episodes", { sort: "cause", limit: 1000 })).episodes.map(
    ({ causes }) => Object.keys(causes)[0],
  );
  expect(sortedCauses).toEqual(sortedCauses.toSorted());
  expect(snapshotDirectory(runDirectory)).toEqual(initialSnapshot);
});

test.each(
  selectCases(2, [
    [{}],
    [{ gzip: true }],
    [{ format: "msgpack" }],
    [{ format: "msgpack", gzip: true }],
    [{ format: "parquet" }],
    [{ format: "verifiers", filter: ["reward<1"] }],
    [{ format: "parquet", filter: ["reward<1"] }],
  ]),
)("any episode of a run with %j is found, before it is indexed and after", async (options) => {
  const settings = { examples: selectCount({ unit: 20, full: 70 }), start: 9990, ...options };
  const runDirectory = await createNoisyRun(settings);
  const rows = readRows(await createNoisyRun({ ...settings, format: "jsonl", gzip: false }));
  const results = await openResults(runDirectory, () => {});
  const { fetchJson } = await openTestViewer(runDirectory);
  expect(listEpisodeIds((await fetchJson("episodes", { limit: 1000 })).episodes)).toEqual(listEpisodeIds(rows));
  for (const { seed, rollout, messages, reward } of [rows[0], rows[rows.length >> 1], rows.at(-1)]) {
    expect((await findRecord(results, { blocks: [], share: 0 }, { seed, rollout })).messages).toEqual(messages);
    expect(await fetchJson("episode", { seed, rollout })).toMatchObject({ seed, rollout, reward });
  }
  expect(await findRecord(results, { blocks: [], share: 0 }, { seed: 9991, rollout: 2 })).toBeNull();
});

test("an episode's steps reproduce its final form and its diagnosis, and its PDF matches the one from analyze", async () => {
  const [runDirectory, reportDirectory] = [await createNoisyRun(), createTempDirectory()];
  const { written } = await runCliForJson(
    "analyze",
    runDirectory,
    "--worst",
    selectCount({ unit: 2, full: 5 }),
    "--output-dir",
    reportDirectory,
  );
  const { fetchJson, fetchRoute } = await openTestViewer(runDirectory);
  for (const { seed, rollout, files } of written) {
    const { steps, fields } = await fetchJson("episode", { seed, rollout });
    const verdicts = Object.assign(
      fields.map(({ verdict }) => verdict),
      ...steps.map(({ verdicts }) => verdicts),
    );
    const diagnosis = JSON.parse(readFileSync(join(reportDirectory, files[0]), "utf8"));
    expect(verdicts.map(({ cause }) => cause)).toEqual(diagnosis.fields.map(({ cause }) => cause));
    expect(fields.every(({ verdict }) => verdict.cause === "empty")).toBe(true);
    const pdf = await (await fetchRoute("episode.pdf", { seed, rollout })).arrayBuffer();
    expect(Buffer.from(pdf).equals(readFileSync(join(reportDirectory, files[1])))).toBe(true);
  }
});

test.runIf(IS_FULL_SCALE)(
  "two runs give the same result as compare, and runs that cannot be compared can still be viewed",
  async () => {
    const [runA, runB, disjointRun] = [
      await createNoisyRun(),
      await createNoisyRun({ policy: "solver" }),
      await createNoisyRun({ start: 100 }),
    ];
    const response = await (await openTestViewer(runA, runB)).fetchJson("comparison");
    expect(response).toEqual({
      share: 1,
      comparison: await runCliForJson("compare", runA, runB),
      verdict: "B has the higher reward.",
    });
    const { fetchJson } = await openTestViewer(runA, disjointRun);
    expect((await fetchJson("comparison")).problem).toContain("no scored seed in common");
    expect((await fetchJson("episodes", { run: "b" })).episodes[0].seed).toBe(100);
  },
);

test.runIf(IS_FULL_SCALE)(
  "a standalone file may repeat an episode, contain an invalid one or be truncated, and a changed file is read again",
  async () => {
    const [firstRecord, secondRecord] = readRows(await createNoisyRun({ examples: 1 }));
    const [path, cacheDirectory] = [join(createTempDirectory(), "joined.jsonl"), createTempDirectory()];
    const toCrlfJsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\r\n`).join("");
    writeFileSync(path, `\ufeff${toCrlfJsonl([firstRecord, { ...secondRecord, rollout: 0, policy: "other" }])}`);
    const { fetchJson } = await startViewer(cacheDirectory, path);
    for (const { seed, rollout, at: recordLocation, policy } of (await fetchJson("episodes")).episodes)
      expect((await fetchJson("episode", { seed, rollout, at: recordLocation })).policy).toBe(policy);
    expect(readdirSync(join(cacheDirectory, "rollmill/view"))).toHaveLength(1);

    appendFileSync(path, `${toCrlfJsonl([{ ...firstRecord, seed: 7, task: {} }])}{"env":`);
    const restartedViewer = await startViewer(cacheDirectory, path);
    const { warnings, summary } = await restartedViewer.fetchJson("overview");
    expect([summary.episodes, summary.errors]).toEqual([3, 1]);
    for (const warning of ["is truncated", "seed 7 cannot be replayed"]) expect(warnings.join()).toContain(warning);
    expect(await restartedViewer.fetchJson("episode", { seed: 7, rollout: 0 })).toMatchObject({
      reward: null,
      problem: expect.stringContaining("not a pdf-form-fill task"),
    });
  },
);

test.each([0, 2])("a shard that is truncated to %i of its rows is reported", async (rowCount) => {
  const runDirectory = await createNoisyRun({ examples: 2 });
  const path = join(runDirectory, readManifest(runDirectory).shards[0].file);
  writeFileSync(
    path,
    readFileSync(path, "utf8")
      .split(/(?<=\n)/)
      .slice(0, rowCount)
      .join(""),
  );
  const { replayed, warnings } = await (await openTestViewer(runDirectory)).fetchJson("overview");
  expect([replayed, warnings]).toEqual([rowCount, [`${path} has ${rowCount} rows, not 4; see rollmill verify`]]);
});

test("a run of a user's environment opens together with a run of a built-in one", async () => {
  const [modulePath, userRunDirectory] = ["./examples/guess-number-contract.js", createTempDirectory()];
  await run({ env: modulePath, examples: 1, out: userRunDirectory });
  const { fetchJson } = await startViewer(
    createTempDirectory(),
    userRunDirectory,
    await createNoisyRun({ examples: 1 }),
    "--env",
    modulePath,
  );
  expect((await fetchJson("episode", { seed: 0, rollout: 0 })).source.text).toContain("secret");
  expect((await fetchJson("overview", { run: "b" })).replayed).toBe(2);
});

test("invalid requests and arguments report their cause, and SIGINT stops the viewer", async () => {
  const runDirectory = await createNoisyRun({ examples: 1 });
  const { fetchRoute, url, child, exited } = await startViewer(createTempDirectory(), runDirectory);
  const fetchErrorText = async (...request) =>
    fetchRoute(...request).then(async (response) => `${response.status} ${await response.text()}`);
  expect(await fetchErrorText("episode", { seed: 5, rollout: 0 })).toMatch(/^404 .* has no rollout 0 of seed 5/);
  expect(await fetchErrorText("episodes", { sort: "luck" })).toMatch(/^422 .*sort must be one of seed, reward/);
  expect(await fetchErrorText("overview", { run: "b" })).toBe("404 only one run is open");
  expect(await runCli("view", runDirectory, "--port", new URL(url).port)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("another --port"),
  });
  expect(await runCli("view", join(runDirectory, "nothing"))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("does not exist"),
  });
  child.kill("SIGINT");
  expect((await exited).status).toBe(0);
});

test("run data requires the printed token, and the index cache is owner-only", async () => {
  const [runDirectory, cacheDirectory] = [await createNoisyRun({ examples: 1 }), createTempDirectory()];
  const { url, fetchJson } = await startViewer(cacheDirectory, runDirectory);
  const { origin, pathname } = new URL(url);
  expect(pathname).toMatch(/^\/token\/[\da-f]{32}\/$/);
  const routes = ["runs", "comparison", "overview", "episodes", "episode", "episode.pdf", "original.png"];
  for (const base of ["/", `/token/${"0".repeat(32)}/`, "/token//", `${pathname.slice(0, -2)}/`]) {
    for (const path of ["", ...routes.map((route) => `api/${route}?seed=0&rollout=0`)])
      expect([base + path, (await fetch(origin + base + path)).status]).toEqual([base + path, 401]);
  }
  const { status, headers } = await fetch(url);
  expect([status, headers.get("set-cookie"), headers.get("referrer-policy")]).toEqual([200, null, "no-referrer"]);
  await fetchJson("overview");
  const modes = readdirSync(cacheDirectory, { recursive: true }).map(
    (name) => statSync(join(cacheDirectory, name)).mode & 0o077,
  );
  expect(modes).toEqual([0, 0, 0]);
});
