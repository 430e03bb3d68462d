// Checks that commands with default options do not give misleading results or lose model responses.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodePDFRawStream, PDFDocument, PDFRawStream } from "pdf-lib";
import { expect, test } from "vitest";
import { compare, evaluate, exportRun, importForm, merge, run } from "../src/index.ts";
import { FormBuilder } from "./import/support.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory, readManifest } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";

useInlinePools();

const FORM_OPTIONS = { env: "pdf-form-fill", policy: "noisy", examples: 20 };

test("a run cannot be extended after a file that its policy module imports has changed", async () => {
  const [moduleDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()];
  const policy = join(moduleDirectory, "policy.mjs");
  mkdirSync(join(moduleDirectory, "parts"));
  writeFileSync(policy, `// import "./gone.mjs"\nexport { default } from "./parts/act.mjs";`);
  writeFileSync(
    join(moduleDirectory, "parts/act.mjs"),
    `import text from '../text.mjs'; export default () => ({ act: () => text });`,
  );
  writeFileSync(join(moduleDirectory, "text.mjs"), `export default "one";`);
  await run({ ...FORM_OPTIONS, policy, out: outputDirectory });
  writeFileSync(join(moduleDirectory, "text.mjs"), `export default "two";`);
  await expect(run({ ...FORM_OPTIONS, policy, examples: 30, out: outputDirectory })).rejects.toThrow("module.digest");
});

test("the export of a truncated shard is unfinished until the shard is complete", async () => {
  const [sourceDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()];
  await run({ ...FORM_OPTIONS, out: sourceDirectory });
  const path = join(sourceDirectory, "data/part-00000.jsonl");
  const text = readFileSync(path, "utf8");
  const states = [];
  for (const lineCount of [10, 10, 21]) {
    writeFileSync(path, text.split("\n").slice(0, lineCount).join("\n"));
    states.push([
      (await exportRun({ from: sourceDirectory, out: outputDirectory })).rows,
      readManifest(outputDirectory).complete,
    ]);
  }
  expect(states).toEqual([
    [10, false],
    [10, false],
    [20, true],
  ]);
});

test("exporting a filtered run does not make it comparable", async () => {
  const [unfilteredRun, filteredRun, firstExport, secondExport] = [
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
    createTempDirectory(),
  ];
  await run({ ...FORM_OPTIONS, out: unfilteredRun });
  await run({ ...FORM_OPTIONS, filter: ["reward>=1"], out: filteredRun });
  await exportRun({ from: filteredRun, out: firstExport });
  await exportRun({ from: firstExport, out: secondExport });
  await expect(compare(unfilteredRun, secondExport)).rejects.toThrow("only a filtered subset of its episodes");
});

test("a merged directory retains the results of failed episodes that were rerun", async () => {
  const [sourceDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()];
  const abortController = new AbortController();
  let requestCount = 0;
  async function respond() {
    if (++requestCount === 13) abortController.abort(new Error("stopped"));
    if (requestCount > 2 && requestCount <= 8) throw new Error("no answer");
    return { content: "I have finished." };
  }
  const options = { env: FORM_OPTIONS.env, examples: 8, maxConcurrent: 1, maxRetries: 0, respond };
  await evaluate({ ...options, out: sourceDirectory });
  await expect(evaluate({ ...options, out: sourceDirectory }, { signal: abortController.signal })).rejects.toThrow(
    "stopped",
  );
  await merge({ from: [sourceDirectory], out: outputDirectory });
  expect((await evaluate({ ...options, out: outputDirectory })).errors).toBe(0);
  // Six episodes failed, and four of them were rerun before the abort.
  expect(requestCount).toBeLessThanOrEqual(15);
});

test("the PDF copy that import stores contains no saved field value", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("Last name").setText("Secret");
  const [pdfPath, templatePath] = ["form.pdf", "form.json"].map((name) => join(createTempDirectory(), name));
  writeFileSync(pdfPath, await builder.document.save());
  async function containsText(path, text) {
    const { context } = await PDFDocument.load(readFileSync(path));
    const contents = context
      .enumerateIndirectObjects()
      .map(([, object]) =>
        object instanceof PDFRawStream ? Buffer.from(decodePDFRawStream(object).decode()) : object,
      );
    return contents.join().includes(Buffer.from(text).toString("hex").toUpperCase());
  }
  const { original } = await importForm({ pdf: pdfPath, out: templatePath });
  expect([
    await containsText(pdfPath, "Secret"),
    await containsText(original, "Secret"),
    await containsText(original, "Last name"),
  ]).toEqual([true, false, true]);
  expect((await PDFDocument.load(readFileSync(original))).getForm().getFields()).toEqual([]);
});

test("tasks overwrites a task file, and rejects any other file", async () => {
  const taskFilePath = join(createTempDirectory(), "tasks.json");
  const writeTaskFile = async (trainer) =>
    (await runCli("tasks", FORM_OPTIONS.env, "-n", 2, "--for", trainer, "--out", taskFilePath)).status;
  for (const trainer of ["trl", "nemo-gym", "verifiers", "trl"]) expect(await writeTaskFile(trainer)).toBe(0);
  writeFileSync(taskFilePath, '{"prompt":"mine"}');
  expect([await writeTaskFile("trl"), readFileSync(taskFilePath, "utf8")]).toEqual([2, '{"prompt":"mine"}']);
});
