import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { analyze } from "../../src/analysis/analyze.ts";
import { loadEnvironment, run } from "../../src/index.ts";
import { EnvironmentCache } from "../../src/server/sessions/environment-cache.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, readManifest, readRows, snapshotDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { collectRollouts, runCliForJson } from "../support/runs.ts";
import { selectCount } from "../support/scale.ts";
import { createAllKindsForm, FormBuilder, importTestForm } from "./support.ts";

const env = "pdf-form-fill";
const IMAGE_FILE_NAME = "seed-0-rollout-0.png";

async function generateTasks(envArgs, examples = 200) {
  return (await collectRollouts({ env, envArgs, examples, policy: "oracle" })).map(({ task }) => task);
}

useInlinePools();

test("the oracle and the solver fill in every field kind, in both scripted and chat runs", async () => {
  const envArgs = { templates: [(await importTestForm(await createAllKindsForm())).out] };
  const measureReward = async (policy) =>
    (await run({ env, envArgs, policy, examples: selectCount({ unit: 60, full: 300 }) })).reward;
  expect([await measureReward("oracle"), await measureReward("solver")]).toEqual([1, 1]);
  expect(await measureReward("noisy")).toBeLessThan(1);
  expect(await measureReward("random")).toBeLessThan(0.2);
  expect(
    (await runCliForJson("check", env, "-n", selectCount({ unit: 5, full: 30 }), "-a", JSON.stringify(envArgs))).ok,
  ).toBe(true);
});

test("values match their field kinds, and checked options never conflict", async () => {
  const tasks = await generateTasks({ templates: [(await importTestForm(await createAllKindsForm())).out] });
  const listFieldValues = (name) => [...new Set(tasks.map(({ fields }) => fields.value[fields.name.indexOf(name)]))];
  for (const value of listFieldValues("Date of birth")) expect(value).toMatch(/^[0-2]\d\.[01]\d\.(19|20)\d\d$/);
  for (const value of listFieldValues("Social Security number")) expect(value).toMatch(/^9\d\d-[0-4]\d-\d{4}$/);
  expect(listFieldValues("Are you a veteran?").sort()).toEqual(["No", "Yes"]);
  expect(listFieldValues("Shifts").filter((value) => value.includes("None"))).toEqual(["None"]);
  expect(listFieldValues("Shifts")).toContain("Morning; Night");
  expect(listFieldValues("Family name").length).toBeGreaterThan(100);
  expect(new Set(tasks.map(({ regions }) => regions.id.join())).size).toBeGreaterThan(30);
});

test("values respect a widget's maximum length and width", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("Family name").setMaxLength(5);
  builder.addTextField("Phone").setMaxLength(10);
  builder.addTextField("City", { width: 40 });
  const envArgs = { templates: [(await importTestForm(builder.addDecoys(5))).out] };
  for (const { fields } of await generateTasks(envArgs)) {
    expect(fields.value[fields.name.indexOf("Family name")].length).toBeLessThanOrEqual(5);
    expect(fields.value[fields.name.indexOf("Phone")]).toMatch(/^\d{3}55501\d\d$/);
  }
  expect((await run({ env, envArgs, policy: "oracle", examples: selectCount({ unit: 100, full: 500 }) })).reward).toBe(
    1,
  );
});

test("field_kinds, the field range and a tier apply to templates", async () => {
  const templates = [(await importTestForm((await createAllKindsForm()).addDecoys(2))).out];
  const [task] = await generateTasks({ templates, field_kinds: ["radio"] }, 1);
  expect(task.fields.name.toSorted()).toEqual(["Are you a veteran?", "Date of birth", "Family name", "Given name"]);
  expect(new Set(task.regions.kind)).toEqual(new Set(["text", "radio"]));
  const fieldCounts = (await generateTasks({ templates, min_fields: 4, max_fields: 6 })).map(
    ({ fields }) => fields.name.length,
  );
  expect(new Set(fieldCounts)).toEqual(new Set([4, 5, 6]));
  expect(await generateTasks({ templates, curriculum_tier: 0 }, 5)).toEqual(
    await generateTasks({ curriculum_tier: 0 }, 5),
  );
  const mixReport = await run({ env, envArgs: { templates }, tiers: "0=1,full=1", policy: "solver", examples: 100 });
  expect(mixReport.reward).toBe(1);
});

test("a run's identity depends on its templates' content, not their encoding", async () => {
  const { out: templatePath } = await importTestForm(await createAllKindsForm());
  const text = readFileSync(templatePath, "utf8");
  const computeDigest = async () => (await loadEnvironment(env, { templates: [templatePath] })).dataset.summary.digest;
  const options = { env, envArgs: { templates: [templatePath] }, examples: 5, out: join(createTempDirectory(), "run") };
  await run(options);
  expect(JSON.stringify(readRows(options.out))).not.toContain(dirname(templatePath));
  writeFileSync(templatePath, `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect(await computeDigest()).toBe(readManifest(options.out).spec.dataset.digest);
  writeFileSync(templatePath, text.replace('"given_name"', '"full_name"'));
  await expect(run({ ...options, examples: 9 })).rejects.toThrow("holds a different run (dataset.digest");
});

test("a client of the server cannot set templates", async () => {
  const { out: templatePath } = await importTestForm(await createAllKindsForm());
  for (const args of [{}, { templates: [`${templatePath}#1`] }]) {
    const environmentCache = await EnvironmentCache.open({
      env,
      envArgs: args,
      datasetDigest: (await loadEnvironment(env, args)).dataset?.summary.digest,
    });
    await expect(environmentCache.resolveReset({ templates: [templatePath] })).rejects.toThrow(
      "only when the server is started",
    );
  }
});

test("a run and its export are rendered on the original page after the template is deleted, and a standalone file needs the template", async () => {
  const { out: templatePath, report } = await importTestForm(await createAllKindsForm());
  const [runDirectory, exportDirectory, standalonePath] = ["run", "export", "lone.jsonl"].map((name) =>
    join(createTempDirectory(), name),
  );
  await runCliForJson(
    "run",
    env,
    "-n",
    selectCount({ unit: 1, full: 3 }),
    "--policy",
    "random",
    "-a",
    JSON.stringify({ templates: [templatePath] }),
    "--out",
    runDirectory,
  );
  copyFileSync(join(runDirectory, "data/part-00000.jsonl"), standalonePath);
  async function renderEpisodeImage(path) {
    const [outputDir, warnings] = [createTempDirectory(), []];
    const { rescored } = await analyze(path, { outputDir }, { onWarning: (warning) => warnings.push(warning) });
    expect(rescored).toBe(0);
    return { warnings, imageDigest: snapshotDirectory(outputDir)[IMAGE_FILE_NAME] };
  }
  const outputDirectory = createTempDirectory();
  const { status, stderr, stdout } = await runCli(
    "analyze",
    standalonePath,
    "--templates",
    templatePath,
    "--output-dir",
    outputDirectory,
    "--json",
  );
  expect([status, stderr, JSON.parse(stdout).rescored]).toEqual([0, "", 0]);
  const expectedRendering = { warnings: [], imageDigest: snapshotDirectory(outputDirectory)[IMAGE_FILE_NAME] };

  rmSync(report.original);
  expect(
    await runCli(
      "run",
      env,
      "-a",
      JSON.stringify({ templates: [templatePath] }),
      "--out",
      join(createTempDirectory(), "run"),
    ),
  ).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("form.original.pdf is missing"),
  });
  rmSync(templatePath);
  await runCliForJson("export", runDirectory, "--format", "parquet", "--out", exportDirectory);
  expect([await renderEpisodeImage(runDirectory), await renderEpisodeImage(exportDirectory)]).toEqual([
    expectedRendering,
    expectedRendering,
  ]);
  const fallbackRendering = await renderEpisodeImage(standalonePath);
  expect(fallbackRendering.warnings).toEqual([expect.stringContaining("form#1 is drawn without its original page")]);
  expect(fallbackRendering.imageDigest).not.toBe(expectedRendering.imageDigest);
});
