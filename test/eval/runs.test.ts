import { appendFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compare, evaluate, exportRun, run } from "../../src/index.ts";
import { addCluster, computeCriticalValue, computeInterval, createClusterSums } from "../../src/stats/intervals.ts";
import { computePassProbability } from "../../src/stats/model-totals.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import {
  applyNonstandardEncoding,
  createCompletion,
  createScriptedModel,
  getTurnIndex,
  getUserPrompt,
  sendResponse,
  startModelServer,
} from "../support/model-server.ts";
import { createStoredRun, runCliForJson } from "../support/runs.ts";
import { IS_FULL_SCALE, selectCases, selectCount } from "../support/scale.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", model: "m" };
const GENERATED_OPTIONS = { env: "pydantic-adherence", envArgs: { dataset_name: "generated" } };
const snapshotData = (outputDirectory) => snapshotDirectory(join(outputDirectory, "data"));
const createHttpError = (status, message) => Object.assign(new Error(message), { status });

/** Creates a noisy model with reasoning, and a variant that fails on the third turn for a third of the prompts. */
async function createFormModels(examples) {
  const model = await createScriptedModel({ examples }, (turns) =>
    turns.map((turn) => ({ ...turn, reasoning: "hm", reasoning_details: [{ text: "hm" }] })),
  );
  const respondWithFailures = (request) => {
    if (getTurnIndex(request) === 2 && getUserPrompt(request).length % 3 === 0) throw new Error("injected failure");
    return model.getCompletion(request);
  };
  return { ...model, respondWithFailures };
}

useInlinePools();

test.each([
  ["pdf-form-fill", { curriculum_tier: 1 }, applyNonstandardEncoding],
  ["pydantic-adherence", GENERATED_OPTIONS.envArgs, undefined],
])("%s has the same scores as in process, through a server or a respond function", async (env, envArgs, editTurns) => {
  const { getCompletion, expected } = await createScriptedModel({ env, envArgs, examples: 18 }, editTurns);
  const server = await startModelServer(getCompletion);
  const [serverDirectory, callbackDirectory] = [createTempDirectory(), createTempDirectory()];
  // At full scale there are two shards, and worker threads send the requests.
  const rollouts = selectCount({ unit: 1, full: 15 });
  const options = { env, envArgs, model: "m", examples: 18, rollouts };
  const report = await evaluate({ ...options, baseUrl: server.url, out: serverDirectory });
  await evaluate({ ...options, respond: async (request) => getCompletion(request), out: callbackDirectory });
  expect(snapshotData(callbackDirectory)).toEqual(snapshotData(serverDirectory));
  expect([report.episodes, report.errors, server.rejectedHistoryCount, report.usage.requests]).toEqual([
    18 * rollouts,
    0,
    0,
    server.requestCount,
  ]);
  for (const { seed, reward, metrics, stop_condition } of readRows(serverDirectory)) {
    expect(expected.get(seed)).toMatchObject({ reward, metrics, stop_condition });
    if (seed % 6 < 4) expect(reward).toBe(expected.get(seed).scripted);
  }
  expect(readdirSync(serverDirectory).sort()).toEqual(["README.md", "data", "manifest.json"]);
  expect((await runCliForJson("verify", serverDirectory)).ok).toBe(true);
  expect(
    await runCliForJson("analyze", serverDirectory, "--output-dir", createTempDirectory(), "--sample", 0),
  ).toMatchObject({
    rescored: 0,
    episodes: 18 * rollouts,
  });
});

test("a truncated reply and a context overflow have distinct stop conditions, and keep the partial reward", async () => {
  const { getCompletion } = await createScriptedModel({ policy: "oracle", examples: 1 });
  const respondersByStopCondition = {
    max_tokens: () => createCompletion({ content: "I will now" }, "length"),
    context_overflow: () => Promise.reject(createHttpError(400, "maximum context length is 10 tokens")),
  };
  for (const [stopCondition, endEpisode] of Object.entries(respondersByStopCondition)) {
    const outputDirectory = createTempDirectory();
    const report = await evaluate({
      ...FORM_OPTIONS,
      examples: 1,
      out: outputDirectory,
      respond: (request) => (getTurnIndex(request) < 3 ? getCompletion(request) : endEpisode()),
    });
    expect(report).toMatchObject({
      errors: 0,
      stop_conditions: { [stopCondition]: 1 },
      metrics: { fields_succeeded: 2 },
    });
    expect(await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory())).toMatchObject({
      rescored: 0,
      stop_conditions: { [stopCondition]: 1 },
    });
  }
  const oracle = await createScriptedModel({ ...GENERATED_OPTIONS, policy: "oracle", examples: 1 });
  const respond = (request) => createCompletion(oracle.getCompletion(request).choices[0].message, "length");
  expect(
    (await evaluate({ ...GENERATED_OPTIONS, examples: 1, respond, out: createTempDirectory() })).stop_conditions,
  ).toEqual({
    valid: 1,
  });
});

describe("errors", () => {
  test.runIf(IS_FULL_SCALE)(
    "are excluded from means, set the exit status to 1, and are the only episodes that a second run retries",
    async () => {
      const { getCompletion, expected } = await createScriptedModel({ examples: 30 });
      let isDown = true;
      const server = await startModelServer((body, response) =>
        isDown && getTurnIndex(body) === 2 && getUserPrompt(body).length % 3 === 0
          ? sendResponse(response, 503, "\x1b[2Jbusy", { "retry-after-ms": "1" })
          : getCompletion(body),
      );
      const outputDirectory = createTempDirectory();
      const runEval = () =>
        runCli(
          "eval",
          FORM_OPTIONS.env,
          "-b",
          server.url,
          "-n",
          30,
          "--max-retries",
          1,
          "--out",
          outputDirectory,
          "--json",
        );
      const firstResult = await runEval();
      const failedRows = readRows(outputDirectory).filter(({ error }) => error);
      const scoredRows = readRows(outputDirectory).filter(({ error }) => !error);
      expect([firstResult.status, failedRows.length > 3, scoredRows.length > 3]).toEqual([1, true, true]);
      expect(firstResult.stderr).toContain(`${failedRows.length} x HTTP 503: \\u001b[2Jbusy`);
      expect(failedRows[0]).toMatchObject({ reward: null, metrics: { task_success: null }, stop_condition: "error" });
      expect(JSON.parse(firstResult.stdout).errors).toBe(failedRows.length);
      expect(JSON.parse(firstResult.stdout).reward).toBeCloseTo(
        scoredRows.reduce((sum, { reward }) => sum + reward, 0) / scoredRows.length,
        12,
      );

      isDown = false;
      server.requestCount = 0;
      const secondResult = await runEval();
      expect([secondResult.status, JSON.parse(secondResult.stdout).resumed_episodes]).toEqual([0, scoredRows.length]);
      expect(server.requestCount).toBe(failedRows.reduce((sum, { seed }) => sum + expected.get(seed).turns - 2, 0));
      expect(readRows(outputDirectory).map(({ reward }) => reward)).toEqual(
        [...expected.values()].map(({ reward }) => reward),
      );
      server.requestCount = 0;
      expect([(await runEval()).status, server.requestCount]).toEqual([0, 0]);
    },
  );

  test("in every episode still produce a run that passes verify", async () => {
    const outputDirectory = createTempDirectory();
    const report = await evaluate({
      ...FORM_OPTIONS,
      examples: 2,
      out: outputDirectory,
      timeout: 0.01,
      maxRetries: 0,
      respond: () => new Promise(() => {}),
    });
    expect(report).toMatchObject({ errors: 2, reward: Number.NaN, reward_interval: null });
    expect((await runCliForJson("verify", outputDirectory)).ok).toBe(true);
  });
});

test.each(selectCases(1, ["jsonl", "msgpack", "parquet", "verifiers"]))(
  "%s stores errors, usage and reasoning, and can be resumed and extended",
  async (format) => {
    const { getCompletion, respondWithFailures } = await createFormModels(14);
    const [outputDirectory, jsonlDirectory, exportDirectory, referenceDirectory] = [
      createTempDirectory(),
      createTempDirectory(),
      createTempDirectory(),
      createTempDirectory(),
    ];
    const report = await evaluate({
      ...FORM_OPTIONS,
      examples: 10,
      respond: respondWithFailures,
      format,
      out: outputDirectory,
    });
    await evaluate({ ...FORM_OPTIONS, examples: 10, respond: respondWithFailures, out: jsonlDirectory });
    const { usage, errors, pass_at_k } = await exportRun({ from: outputDirectory, out: exportDirectory, workers: 1 });
    expect(report).toMatchObject({ usage, errors, pass_at_k });
    expect(errors).toBeGreaterThan(0);
    expect(readRows(exportDirectory)).toEqual(readRows(jsonlDirectory));

    const extendedReport = await evaluate({
      ...FORM_OPTIONS,
      examples: 14,
      respond: getCompletion,
      format,
      out: outputDirectory,
    });
    await evaluate({ ...FORM_OPTIONS, examples: 14, respond: getCompletion, format, out: referenceDirectory });
    expect(extendedReport.resumed_episodes).toBe(10 - errors);
    expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(referenceDirectory));
  },
);

test.runIf(IS_FULL_SCALE)("episodes that a filter or a training format excludes are still stored", async () => {
  const { getCompletion } = await createFormModels(20);
  const [outputDirectory, jsonlDirectory, exportDirectory] = [
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
  ];
  const options = { ...FORM_OPTIONS, examples: 20, rollouts: 2, respond: getCompletion };
  const report = await evaluate({ ...options, format: "openai", allowEval: true, best: true, out: outputDirectory });
  await evaluate({ ...options, out: jsonlDirectory });
  expect(report.rows).toBeLessThan(20);
  expect(JSON.stringify(readRows(outputDirectory))).not.toContain("reasoning");
  await exportRun({ from: outputDirectory, out: exportDirectory });
  expect(snapshotData(exportDirectory)).toEqual(snapshotData(jsonlDirectory));
  expect(
    (await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory(), "--sample", 1))
      .stored_episodes,
  ).toBe(40);
  expect((await compare(outputDirectory, jsonlDirectory)).same).toBe(20);
  const extendedReport = await evaluate({
    ...options,
    examples: 20,
    format: "openai",
    allowEval: true,
    best: true,
    out: outputDirectory,
    respond: () => 1,
  });
  expect(extendedReport.resumed_episodes).toBe(40);
});

test("an aborted run retains every reply, is readable, and rejects other settings", async () => {
  const { getCompletion, expected } = await createFormModels(20);
  const outputDirectory = createTempDirectory();
  const abortController = new AbortController();
  let replyCount = 0;
  const respond = async (request) => {
    if (replyCount < 100 || abortController.signal.aborted) return ++replyCount && getCompletion(request);
    setTimeout(() => abortController.abort(new Error("aborted by the test")), 20);
    return new Promise(() => {});
  };
  const options = { ...FORM_OPTIONS, examples: 20, maxConcurrent: 4, respond, out: outputDirectory };
  await expect(evaluate(options, { signal: abortController.signal })).rejects.toThrow("aborted by the test");
  expect(readManifest(outputDirectory).complete).toBe(false);
  appendFileSync(join(outputDirectory, "episodes/part-00000.log"), '{"env":"pdf-form-fill","messages":[{"ro');
  expect(
    (await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory(), "--sample", 0)).episodes,
  ).toBeGreaterThan(2);
  for (const overrides of [{ model: "other" }, { temperature: 1 }, { examples: 2 }])
    await expect(evaluate({ ...options, ...overrides })).rejects.toThrow(/holds a (different|larger) run/);
  await expect(run({ env: FORM_OPTIONS.env, out: outputDirectory })).rejects.toThrow("different run");

  const { usage } = await evaluate(options);
  const turnCount = [...expected.values()].reduce((sum, { turns }) => sum + turns, 0);
  expect([replyCount, usage.requests, existsSync(join(outputDirectory, "episodes"))]).toEqual([
    turnCount,
    turnCount,
    false,
  ]);
});

test("the summary gives the interval and pass@k, and reports unparsed tags", async () => {
  const { getCompletion } = await createScriptedModel({ policy: "oracle", examples: 3 });
  // With one episode at a time, the three examples pass 4, 1 and 0 of their 4 rollouts.
  let episodeCount = 0;
  const server = await startModelServer((body) => {
    if (getTurnIndex(body) === 0) episodeCount++;
    return episodeCount <= 5
      ? getCompletion(body)
      : createCompletion({ content: "<think>hm</think><tool_call>{}</tool_call>" });
  });
  const outputDirectory = createTempDirectory();
  const { stdout, stderr } = await runCli(
    "eval",
    FORM_OPTIONS.env,
    "-b",
    server.url,
    "-n",
    3,
    "-r",
    4,
    "-c",
    1,
    "--out",
    outputDirectory,
    "--pdf-sample",
    1,
  );
  const { reward, reward_interval, pass_at_k } = readManifest(outputDirectory).summary;
  // The examples' means are 1, 1/4 and 0, whose standard error is 0.30046.
  expect([reward, ...reward_interval]).toEqual([5 / 12, expect.closeTo(-0.8761, 3), expect.closeTo(1.7095, 3)]);
  expect(pass_at_k).toEqual({ 1: expect.closeTo(5 / 12), 2: expect.closeTo(0.5), 4: expect.closeTo(2 / 3) });
  expect(stdout).toMatch(/95% interval +-0\.8761 to 1\.7095\npass@1 +0\.4167/);
  expect(stderr).toMatch(/7 of the replies hold <tool_call>.*\n.*7 of the replies hold <think>/);
  expect(readdirSync(join(outputDirectory, "pdfs")).some((name) => name.endsWith(".pdf"))).toBe(true);
});

describe("statistics", () => {
  test("the critical values match the published t-distribution tables", () => {
    const criticalValuesByDegrees = { 1: 12.706, 7: 2.365, 8: 2.306, 10: 2.228, 30: 2.042, 1000: 1.962 };
    for (const [degreesOfFreedom, value] of Object.entries(criticalValuesByDegrees))
      expect(computeCriticalValue(Number(degreesOfFreedom))).toBeCloseTo(value, 3);
  });

  test("repeating each example's score does not narrow the interval", async () => {
    const getReportedInterval = (scores, copyCount) => {
      const clusters = createClusterSums();
      for (const score of scores) addCluster(clusters, score * copyCount, copyCount);
      return computeInterval(clusters);
    };
    const scoresArbitrary = fc.array(
      fc.nat(20).map((count) => count / 20),
      { minLength: 2 },
    );
    const property = fc.property(scoresArbitrary, (sampledScores) => {
      expect(getReportedInterval(sampledScores, 8)).toEqual(
        getReportedInterval(sampledScores, 1).map((bound) => expect.closeTo(bound, 6)),
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  test("pass@k is the fraction of all k-subsets that contain a pass", () => {
    const countSetBits = (mask) => mask.toString(2).replaceAll("0", "").length;
    for (let k = 1; k <= 6; k++) {
      const subsetMasks = Array.from({ length: 64 }, (_, mask) => mask).filter((mask) => countSetBits(mask) === k);
      for (let passCount = 0; passCount <= 6; passCount++)
        expect(computePassProbability(6, passCount, k)).toBeCloseTo(
          subsetMasks.filter((mask) => mask % 2 ** passCount > 0).length / subsetMasks.length,
          12,
        );
    }
  });
});

describe("compare", () => {
  const createScriptedRun = (overrides) => createStoredRun({ env: FORM_OPTIONS.env, examples: 50, ...overrides });

  test("pairs episodes by seed, regardless of the formats and rollout counts", async () => {
    const runA = await createScriptedRun({ policy: "noisy", rollouts: 3 });
    const runB = await createScriptedRun({ policy: "oracle", start: 20, format: "parquet" });
    const rewards = readRows(runA)
      .filter(({ seed }) => seed >= 20)
      .map(({ reward }) => reward);
    const differences = Array.from(
      { length: 30 },
      (_, seedIndex) => 1 - (rewards[3 * seedIndex] + rewards[3 * seedIndex + 1] + rewards[3 * seedIndex + 2]) / 3,
    );
    const mean = differences.reduce((sum, difference) => sum + difference) / 30;
    const margin =
      2.04523 * Math.sqrt(differences.reduce((sum, difference) => sum + (difference - mean) ** 2, 0) / 29 / 30);
    expect(await runCliForJson("compare", runA, runB)).toMatchObject({
      ...{ common_seeds: 30, worse: 0, different_tasks: 0 },
      reward: {
        b: 1,
        difference: expect.closeTo(mean, 9),
        interval: [expect.closeTo(mean - margin, 5), expect.closeTo(mean + margin, 5)],
      },
    });
    expect((await runCli("compare", runB, join(runA, "data/part-00000.jsonl"))).stdout).toContain(
      "A has the higher reward",
    );
  });

  test("reports no significant difference if too few seeds differ", async () => {
    const [runA, runB] = [
      await createScriptedRun({ policy: "random", examples: 2 }),
      await createScriptedRun({ policy: "oracle" }),
    ];
    expect((await runCli("compare", runA, runB)).stdout).toContain("Too few seeds differ");
  });

  test("ignores key order, and warns about a different env_version", async () => {
    const [runA, runB] = [await createScriptedRun(), join(createTempDirectory(), "saved.jsonl")];
    const reserializeRow = ({ task, ...row }) =>
      `${JSON.stringify({ ...row, env_version: 99, task: Object.fromEntries(Object.entries(task).reverse()) })}\n`;
    writeFileSync(runB, readRows(runA).map(reserializeRow).join(""));
    const { stdout, stderr } = await runCli("compare", runA, runB, "--json");
    expect([JSON.parse(stdout).different_tasks, stderr]).toEqual([0, expect.stringContaining("version 99")]);
  });

  test("reports when the runs cannot be compared, or their tasks differ", async () => {
    const runA = await createScriptedRun();
    await expect(compare(runA, await createScriptedRun({ split: "eval" }))).rejects.toThrow("no scored seed in common");
    await expect(compare(runA, await createScriptedRun({ ...GENERATED_OPTIONS, examples: 1 }))).rejects.toThrow(
      "one environment",
    );
    await expect(compare(runA, await createScriptedRun({ policy: "noisy", filter: ["reward==1"] }))).rejects.toThrow(
      "only a filtered subset",
    );
    expect((await compare(runA, await createScriptedRun({ envArgs: { curriculum_tier: 0 } }))).different_tasks).toBe(
      50,
    );
  });
});

test("a tool call that the token limit truncated does not indicate a missing parser", async () => {
  const getUnparsedCounts = async (finish_reason) => {
    const respond = async () => ({
      choices: [{ message: { role: "assistant", content: '<tool_call>{"na' }, finish_reason }],
    });
    return (await evaluate({ env: "pdf-form-fill", examples: 1, respond, out: createTempDirectory() })).unparsed;
  };
  expect([await getUnparsedCounts("length"), await getUnparsedCounts("stop")]).toEqual([{}, { "<tool_call>": 1 }]);
});
