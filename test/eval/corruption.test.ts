// Tests that model episodes survive corrupt files and errors in user code.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, evaluate } from "../../src/index.ts";
import { CLI_PATH, createTempDirectory, readRows, snapshotDirectory } from "../support/files.ts";
import { createScriptedModel, getTurnIndex, startModelServer } from "../support/model-server.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", model: "m", examples: 4, respond: () => "No." };
const SHARD_PATH = "data/part-00000.jsonl";

test.each([
  ["appended to", (path) => appendFileSync(path, "\n")],
  ["changed", (path) => writeFileSync(path, readFileSync(path, "utf8").replace('"reward":0', '"reward":1'))],
  ["renamed to .gz", (path) => renameSync(path, `${path}.gz`)],
])("a data file that was %s is neither overwritten nor regenerated", async (_, corruptFile) => {
  const { out: outputDirectory } = await evaluate({ ...FORM_OPTIONS, out: createTempDirectory() });
  corruptFile(join(outputDirectory, SHARD_PATH));
  const originalSnapshot = snapshotDirectory(outputDirectory);
  await expect(evaluate({ ...FORM_OPTIONS, examples: 5, out: outputDirectory })).rejects.toThrow(
    /has digest|was renamed/,
  );
  expect(snapshotDirectory(outputDirectory)).toEqual(originalSnapshot);
});

test("a deleted data file is regenerated, with a warning", async () => {
  const { out: outputDirectory } = await evaluate({ ...FORM_OPTIONS, out: createTempDirectory() });
  rmSync(join(outputDirectory, SHARD_PATH));
  const warnings = [];
  await evaluate({ ...FORM_OPTIONS, out: outputDirectory }, { onWarning: (warning) => warnings.push(warning) });
  expect([readRows(outputDirectory).length, warnings]).toEqual([
    4,
    [expect.stringContaining("4 episodes will be rerun")],
  ]);
});

test.skipIf(process.platform === "win32")(
  "a full disk during an extension leaves every stored episode readable",
  async () => {
    const { out: outputDirectory } = await evaluate({ ...FORM_OPTIONS, examples: 20, out: createTempDirectory() });
    const { url } = await startModelServer(() => {});
    const command = [
      process.execPath,
      CLI_PATH,
      "eval",
      FORM_OPTIONS.env,
      "-m",
      "m",
      "-b",
      url,
      "-n",
      "21",
      "--out",
      outputDirectory,
    ];
    const { stderr } = spawnSync("bash", ["-c", 'ulimit -f 40; exec "$@"', "-", ...command], { encoding: "utf8" });
    expect(stderr).toContain("no space is left");
    expect((await compare(outputDirectory, outputDirectory)).common_seeds).toBe(20);
    expect((await evaluate({ ...FORM_OPTIONS, examples: 21, out: outputDirectory })).resumed_episodes).toBe(20);
  },
);

test("the turns after a corrupt log line are requested again", async () => {
  const { getCompletion } = await createScriptedModel({ policy: "oracle", examples: 1 });
  const options = { ...FORM_OPTIONS, examples: 1, out: createTempDirectory() };
  const respond = (request) => (getTurnIndex(request) < 4 ? getCompletion(request) : null);
  await expect(evaluate({ ...options, respond })).rejects.toThrow("must return");
  const logPath = join(options.out, "episodes/part-00000.log");
  writeFileSync(logPath, readFileSync(logPath, "utf8").replace('"turn":2', "\0"));
  expect((await evaluate({ ...options, respond: getCompletion })).reward).toBe(1);
});

test("a reply that contains a Unicode line separator is stored unchanged", async () => {
  const { out: outputDirectory } = await evaluate({
    ...FORM_OPTIONS,
    respond: () => "a\u2028b\u2029c",
    out: createTempDirectory(),
  });
  expect(readRows(outputDirectory).map(({ messages }) => messages[2].content)).toEqual(
    Array(4).fill("a\u2028b\u2029c"),
  );
});

test("a log that is truncated during the run does not produce an incomplete shard", async () => {
  const options = { ...FORM_OPTIONS, maxConcurrent: 1, out: createTempDirectory() };
  let requestCount = 0;
  const respond = () => {
    if (++requestCount === 3) writeFileSync(join(options.out, "episodes/part-00000.log"), "");
    return "No.";
  };
  await expect(evaluate({ ...options, respond })).rejects.toThrow("changed during the run");
  expect(await evaluate(options)).toMatchObject({ episodes: 4, resumed_episodes: 2 });
});

test("an environment that throws on a reply affects no other episode", async () => {
  const env = join(createTempDirectory(), "brittle.mjs");
  const source = readFileSync("examples/guess-number-contract.js", "utf8");
  const throwingExpression =
    'out.text(view.hints.at(-1)) && view.hints.at(-1).startsWith("call") && view.missing.member';
  writeFileSync(env, source.replace("out.text(view.hints.at(-1))", throwingExpression));
  let requestCount = 0;
  const respond = () => ({ tool_calls: [{ name: "guess", arguments: ++requestCount === 1 ? "{" : '{"number":0}' }] });
  const { out: outputDirectory, error_causes } = await evaluate({
    env,
    examples: 2,
    maxConcurrent: 1,
    respond,
    out: createTempDirectory(),
  });
  expect(Object.entries(error_causes)).toEqual([[expect.stringContaining("the environment threw"), 1]]);
  expect(readRows(outputDirectory)[1].messages[2].content).toBe("higher");
});
