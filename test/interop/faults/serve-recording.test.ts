import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAllKindsForm, importTestForm } from "../../import/support.ts";
import { createTempDirectory, readRows, spawnCliSync } from "../../support/files.ts";
import { runCliForJson } from "../../support/runs.ts";
import {
  connectClient,
  createEpisodeScript,
  createToolAction,
  sendHttpRequest,
  startServer,
} from "../../support/server.ts";

const FORM_ENV = "pdf-form-fill";

test("a stepwise episode is recorded if its trainer abandoned it after a reported reward, and not if the server stopped it", async () => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--out", outputDirectory, "--drain-seconds", 0);
  const client = await connectClient(url);
  await client.reset({ seed: 1, rewards: "stepwise" });
  for (const seed of [2, 3]) {
    await client.reset({ seed, rewards: "stepwise" });
    await client.step(createToolAction("inspect_page"));
  }
  child.kill("SIGTERM");
  expect((await exited).stderr).toContain("1 of the episodes unscored");
  expect(readRows(outputDirectory).map(({ seed }) => seed)).toEqual([2]);
});

test("a server that cannot record stops, and names the directory", async () => {
  const outputDirectory = createTempDirectory();
  const { url, exited } = await startServer(FORM_ENV, "--out", outputDirectory, "--workers", 1);
  writeFileSync(join(outputDirectory, "episodes"), "A file where the logs' directory belongs.");
  const client = await connectClient(url);
  await client.reset({});
  await client.send({ type: "end" });
  expect(await exited).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`cannot record to ${outputDirectory}`),
  });
});

test("concurrent requests to several processes are rewarded and recorded once", async () => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--out", outputDirectory);
  const { calls } = await createEpisodeScript(2);
  // The solver writes a region several times, and only the last write to each region is order-independent.
  const lastWrites = [...new Map(calls.slice(0, -1).map((call) => [JSON.parse(call[1]).region_id, call])).values()];
  for (const rewards of ["final", "stepwise"]) {
    const { session_id } = (await sendHttpRequest(`${url}/reset`, { seed: 2, rewards })).json;
    const sendStep = ([name, text]) =>
      sendHttpRequest(`${url}/step`, { session_id, action: createToolAction(name, JSON.parse(text)) });
    const writeResponses = await Promise.all(lastWrites.map(sendStep));
    const endResponses = await Promise.all(
      [1, 2, 3].flatMap(() => [sendStep(calls.at(-1)), sendHttpRequest(`${url}/end`, { session_id })]),
    );
    expect([...writeResponses, ...endResponses].reduce((sum, { json }) => sum + (json.reward ?? 0), 0)).toBeCloseTo(
      1,
      14,
    );
  }
  child.kill("SIGTERM");
  await exited;
  expect(readRows(outputDirectory).map(({ reward }) => reward)).toEqual([1, 1]);
});

test("a recording of templates, tiers and field kinds allows one server, and can be verified, analyzed and exported", async () => {
  const outputDirectory = createTempDirectory();
  const templates = [(await importTestForm(await (await createAllKindsForm()).save())).out];
  const flags = ["--out", outputDirectory, "-a", JSON.stringify({ templates })];
  const { url, child, exited } = await startServer(FORM_ENV, ...flags);
  expect(spawnCliSync("serve", FORM_ENV, "--port", 0, ...flags).stderr).toContain("is writing to");
  const client = await connectClient(url);
  const tiers = [3, 4, 5, 6, 7, 8].map((curriculum_tier) => ({ curriculum_tier }));
  const variants = [{}, { field_kinds: ["comb"] }, ...tiers];
  for (const env_args of variants) {
    const { calls } = await createEpisodeScript(5, { envArgs: { templates, ...env_args } });
    await client.reset({ seed: 5, env_args });
    for (const [name, text] of calls) await client.step(createToolAction(name, JSON.parse(text)));
  }
  expect((await client.reset({ templates: ["other.json"] })).message).toContain("only when the server is started");
  child.kill("SIGTERM");
  await exited;

  expect(await runCliForJson("verify", outputDirectory)).toMatchObject({ ok: true, rows: variants.length });
  expect(readdirSync(join(outputDirectory, "originals")).length).toBe(1);
  expect(await runCliForJson("analyze", outputDirectory, "--output-dir", createTempDirectory())).toMatchObject({
    episodes: variants.length,
    rescored: 0,
  });
  const exportDirectory = createTempDirectory();
  await runCliForJson("export", outputDirectory, "--format", "openai", "--allow-eval", "--out", exportDirectory);
  const rows = readRows(exportDirectory);
  expect(rows.length).toBe(variants.length);
  for (const { messages, tools } of rows) {
    const getFunctionNames = (toolEntries = []) => toolEntries.map((item) => item.function.name);
    const calledNames = new Set(messages.flatMap(({ tool_calls }) => getFunctionNames(tool_calls)));
    expect(getFunctionNames(tools)).toEqual(expect.arrayContaining([...calledNames]));
  }
});
