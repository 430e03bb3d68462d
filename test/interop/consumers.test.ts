// Reads every output format with the library that consumes it.

import { expect, test } from "vitest";
import { evaluate } from "../../src/index.ts";
import { createTempDirectory, readManifest, readRows } from "../support/files.ts";
import { createScriptedModel, getTurnIndex, getUserPrompt } from "../support/model-server.ts";
import { runPythonScript } from "../support/python.ts";
import { createStoredRun } from "../support/runs.ts";

const MIXED_RUN_OPTIONS = {
  env: "pdf-form-fill",
  policy: "solver=1,noisy=3",
  examples: 50,
  rollouts: 3,
  tiers: "1,full=3",
};

const createRun = (options) => createStoredRun({ ...MIXED_RUN_OPTIONS, ...options });
const readRuns = (...requests) => runPythonScript("training", "read_runs.py", ...requests);

test("datasets loads every JSON format unchanged, including tools, with no padded keys", async () => {
  const variants = [
    ...["jsonl", "openai", "trl", "dpo", "verifiers"].map((format) => ({ format })),
    { format: "trl", keepMistakes: true },
    { format: "openai", split: "eval", allowEval: true },
  ];
  const directories = await Promise.all(variants.map(createRun));
  const gzipDirectory = await createRun({ format: "openai", gzip: true });
  const loadedRuns = await readRuns(...[...directories, gzipDirectory].map((directory) => `datasets:${directory}`));
  for (const [index, directory] of directories.entries()) {
    const rows = readRows(directory);
    // `datasets` passes rows with JSON columns through a writer that keeps ten decimals.
    const roundNumbers = (value) =>
      JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "number" ? +item.toFixed(8) : item));
    expect(roundNumbers(loadedRuns[index])).toEqual(roundNumbers(rows));
    expect(rows.length).toBeGreaterThan(10);
  }
  expect(loadedRuns.at(-1)).toEqual(loadedRuns[1]);
  expect(loadedRuns[2][0].tools).toEqual(readManifest(directories[2]).tools);
});

test("datasets loads a run whose first shard has only integer rewards, and one whose first shards are empty after filtering", async () => {
  // With 4,096 rollouts a shard is one example, and its tier determines whether every reward is 1.
  const options = {
    policy: "oracle",
    rollouts: 4096,
    examples: 4,
    best: true,
    tiers: "0,full",
    envArgs: { max_tool_calls: 7 },
  };
  let integerRewardRun = null;
  for (let start = 0; integerRewardRun === null; start++) {
    const directory = await createRun({ ...options, start });
    const rewards = readRows(directory).map(({ reward }) => reward);
    if (rewards[0] === 1 && rewards.some((reward) => reward < 1)) integerRewardRun = { directory, start, rewards };
  }
  const filteredDirectory = await createRun({ ...options, start: integerRewardRun.start, filter: ["reward<1"] });
  expect(readManifest(filteredDirectory).shards[0].file).toBeUndefined();
  const [allRows, failedRows] = await readRuns(
    `datasets:${integerRewardRun.directory}`,
    `datasets:${filteredDirectory}`,
  );
  expect(allRows.map(({ reward }) => reward)).toEqual(
    integerRewardRun.rewards.map((reward) => expect.closeTo(reward, 8)),
  );
  expect(failedRows.length).toBe(integerRewardRun.rewards.filter((reward) => reward < 1).length);
});

test("pyarrow, datasets and msgpack read the full records", async () => {
  const recordsDirectory = await createRun({ start: 2 ** 32 });
  const [parquetDirectory, gzipParquetDirectory, msgpackDirectory, gzipMsgpackDirectory] = await Promise.all(
    ["parquet", "msgpack"].flatMap((format) =>
      [false, true].map((gzip) => createRun({ format, gzip, start: 2 ** 32 })),
    ),
  );
  const loadedRuns = await readRuns(
    `pyarrow:${parquetDirectory}`,
    `pyarrow:${gzipParquetDirectory}`,
    `datasets:${parquetDirectory}`,
    `msgpack:${msgpackDirectory}`,
    `msgpack:${gzipMsgpackDirectory}`,
  );
  const columnarRows = readRows(recordsDirectory).map((record) => ({
    ...record,
    messages: record.messages.map((message) => ({ tool_calls: null, tool_call_id: null, ...message })),
    task: JSON.stringify(record.task),
    tools: JSON.stringify(readManifest(recordsDirectory).tools),
  }));
  for (const rows of loadedRuns.slice(0, 3)) expect(rows).toEqual(columnarRows);
  for (const rows of loadedRuns.slice(3)) expect(rows).toEqual(readRows(recordsDirectory));
});

test("verifiers 0.2.0 loads the results and accepts the metadata", async () => {
  const records = readRows(await createRun({}));
  const { rewards, calls, metadata } = await runPythonScript(
    "verifiers-0.2",
    "read_verifiers.py",
    await createRun({ format: "verifiers" }),
    MIXED_RUN_OPTIONS.policy,
    "50",
    "3",
  );
  expect(rewards).toEqual(records.map(({ reward }) => reward));
  expect(calls).toEqual(
    records.map(({ messages }) =>
      messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function.arguments),
    ),
  );
  expect(metadata.avg_reward).toBeCloseTo(rewards.reduce((sum, reward) => sum + reward) / 150, 12);
});

test("datasets and verifiers load a model's run, with its errors, reasoning and usage", async () => {
  const reasoningFields = { reasoning: "hm", reasoning_details: [{ text: "hm" }] };
  const { getCompletion } = await createScriptedModel({ policy: "oracle", examples: 12 }, (turns) =>
    turns.map((turn, index) => (index % 2 === 0 ? turn : { ...turn, ...reasoningFields })),
  );
  const respond = (request) =>
    getTurnIndex(request) === 2 && getUserPrompt(request).length % 3 === 0
      ? Promise.reject(new Error("down"))
      : getCompletion(request);
  const options = { env: MIXED_RUN_OPTIONS.env, model: "m", examples: 12, respond, allowEval: true };
  const formats = ["jsonl", "parquet", "verifiers", "trl"];
  const reports = await Promise.all(
    formats.map((format) => evaluate({ ...options, format, out: createTempDirectory() })),
  );
  const [jsonlRows, parquetRows, verifiersRows, trlRows] = await readRuns(
    ...reports.map(({ out: outputDirectory }) => `datasets:${outputDirectory}`),
  );
  const records = readRows(reports[0].out);
  const rewards = records.map(({ reward }) => reward);
  expect(new Set(rewards)).toEqual(new Set([1, null]));
  expect(jsonlRows).toEqual(records);
  expect(parquetRows).toMatchObject(records.map(({ reward, error, usage }) => ({ reward, error, usage })));
  expect(verifiersRows).toEqual(readRows(reports[2].out));
  expect(trlRows).toEqual(readRows(reports[3].out));
  for (const rows of [parquetRows, verifiersRows, trlRows]) expect(JSON.stringify(rows)).toContain('"hm"');
  expect((await runPythonScript("verifiers-0.2", "read_verifiers.py", reports[2].out, "m", "12", "1")).rewards).toEqual(
    rewards,
  );
});

test("TRL trains on trl and dpo, and no token of a mistake has a label", async () => {
  const smallRunOptions = { tiers: "1", policy: "noisy", policyArgs: { mistake_rate: 0.3 }, examples: 12, rollouts: 4 };
  const directories = await Promise.all(
    [{ format: "trl", keepMistakes: true }, { format: "trl" }, { format: "dpo" }].map((formatOptions) =>
      createRun({ ...smallRunOptions, ...formatOptions }),
    ),
  );
  const {
    text,
    masked: maskedSpans,
    unaided: defaultMaskSpans,
    training: trainingResults,
  } = await runPythonScript("training", "train.py", createTempDirectory(), ...directories);
  const parseToolCalls = (spans) =>
    spans.map((span) => JSON.parse(/^<tool_call>\n(.*)\n<\/tool_call><\|im_end\|>\n$/.exec(span)[1]));
  const getCorrectCalls = ({ messages, mistakes = [] }) =>
    messages
      .flatMap((message, index) =>
        mistakes.some((mistake) => mistake.message === index) ? [] : (message.tool_calls ?? []),
      )
      .map((call) => call.function);

  const rows = readRows(directories[0]);
  expect(rows.flatMap(({ mistakes }) => mistakes).length).toBeGreaterThan(10);
  expect(maskedSpans.map(parseToolCalls)).toEqual(rows.map(getCorrectCalls));
  expect(parseToolCalls(defaultMaskSpans)).toEqual(getCorrectCalls(readRows(directories[1])[0]));
  const [, tools] = /<tools>\n(.+)\n<\/tools>\n\nFor/s.exec(text);
  expect(tools.split("\n").map((line) => JSON.parse(line))).toEqual(readManifest(directories[1]).tools);
  console.log(`steps and losses: ${JSON.stringify(trainingResults)}`);
  for (const [steps, loss] of trainingResults) expect([steps, loss > 0]).toEqual([2, true]);
});
