import { appendFileSync, copyFileSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { analyze } from "../src/analysis/analyze.ts";
import { runRenderCommand } from "../src/cli/commands/render.ts";
import { importForm } from "../src/index.ts";
import { writeOutputFiles } from "../src/store/output-files.ts";
import { FormBuilder } from "./import/support.ts";
import { createTempDirectory, snapshotDirectory, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { createSharedRun, runCliForJson } from "./support/runs.ts";

useInlinePools();

const OVERWRITE_ERROR_PATTERN = /exists, and was not written by rollmill \w+ or has been edited/;
const getRun = createSharedRun({ env: "pdf-form-fill", examples: 2 });

async function createPdf(caption) {
  const builder = await FormBuilder.create();
  builder.addTextField(caption);
  return builder.save();
}

async function expectRejectedWrite(directory, writeOutput, message = OVERWRITE_ERROR_PATTERN) {
  const [names, digests] = [readdirSync(directory), snapshotDirectory(directory)];
  await expect(writeOutput()).rejects.toThrow(message);
  expect([readdirSync(directory), snapshotDirectory(directory)]).toEqual([names, digests]);
}

async function renderForm(outputDir, seed) {
  const logSpy = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => logSpy.mockRestore());
  await runRenderCommand({ outputDir, seed });
}

const analyzeSeed = async (outputDir, seed) => analyze(await getRun(), { outputDir, seeds: [seed] });
const runWithPdfSample = (directory, start) =>
  runCliForJson("run", "pdf-form-fill", "-n", 1, "--start", start, "--pdf-sample", 1, "--pdf-dir", directory);
const importVariant = async (directory, variant) =>
  importForm({ pdf: await createPdf(["City", "Email"][variant]), out: join(directory, "form.json"), force: true });

describe.each([
  ["render", renderForm, "blank.pdf"],
  ["analyze", analyzeSeed, "analysis.json"],
  ["run --pdf-sample", runWithPdfSample, "analysis.json"],
  ["import --force", importVariant, "form.page-1.png"],
])("%s", (_, writeOutput, name) => {
  test(`rejects a user's ${name}, and writes nothing`, async () => {
    const directory = createTempDirectory();
    writeFileSync(join(directory, name), "mine");
    await expectRejectedWrite(directory, () => writeOutput(directory, 0));
  });

  test("overwrites its previous output unless that was edited", async () => {
    const directory = createTempDirectory();
    await writeOutput(directory, 0);
    const initialSnapshot = snapshotDirectory(directory);
    await writeOutput(directory, 0);
    expect(snapshotDirectory(directory)).toEqual(initialSnapshot);
    await writeOutput(directory, 1);
    expect(snapshotDirectory(directory)[name]).not.toBe(initialSnapshot[name]);
    appendFileSync(join(directory, name), "\n");
    await expectRejectedWrite(directory, () => writeOutput(directory, 0));
  });
});

test("analyze deletes only the unedited episodes of an earlier report", async () => {
  const directory = createTempDirectory();
  await analyzeSeed(directory, 0);
  appendFileSync(join(directory, "seed-0-rollout-0.pdf"), "% a comment");
  writeFileSync(join(directory, "seed-7-rollout-0.png"), "mine");
  await analyzeSeed(directory, 1);
  expect(readdirSync(directory).filter((name) => /^seed-[07]/.test(name))).toEqual([
    "seed-0-rollout-0.pdf",
    "seed-7-rollout-0.png",
  ]);
  await expectRejectedWrite(directory, () => analyzeSeed(directory, 0));
});

test.each(["form.original.pdf", "form.page-1.png"])(
  "import --force does not overwrite an input PDF named %s",
  async (name) => {
    const directory = createTempDirectory();
    const pdfPath = join(directory, name);
    copyFileSync(await createPdf("City"), pdfPath);
    await expectRejectedWrite(directory, () =>
      importForm({ pdf: pdfPath, out: join(directory, "form.json"), force: true }),
    );
  },
);

test("import --force backs up each edited template, and replaces no other kind of file", async () => {
  const [directory, pdfPath] = [createTempDirectory(), await createPdf("City")];
  const templatePath = join(directory, "form.json");
  expect(await importForm({ pdf: pdfPath, out: templatePath, force: true })).not.toHaveProperty("backup");
  for (const name of ["Town", "Village"]) {
    writeFileSync(templatePath, readFileSync(templatePath, "utf8").replace("City", name));
    await importForm({ pdf: pdfPath, out: templatePath, force: true });
  }
  expect(readFileSync(`${templatePath}.backup-1`, "utf8")).toContain("Town");
  expect(readFileSync(`${templatePath}.backup-2`, "utf8")).toContain("Village");
  writeFileSync(templatePath, "{}");
  await expectRejectedWrite(
    directory,
    () => importForm({ pdf: pdfPath, out: templatePath, force: true }),
    "is not a template",
  );
});

describe("writeOutputFiles", () => {
  const writeFiles = (directory, files, command = "render") =>
    writeOutputFiles({ directory, flag: "--out", command }, files);

  test("accepts an identical existing file that has no recorded digest", async () => {
    const directory = createTempDirectory();
    writeFileSync(join(directory, "a"), "first");
    await writeFiles(directory, [["a", "first"]]);
    await writeFiles(directory, [["a", "second"]]);
    expect(readFileSync(join(directory, "a"), "utf8")).toBe("second");
  });

  test("rejects another command's file, and a symbolic link", async () => {
    const directory = createTempDirectory();
    await writeFiles(directory, [["a", "first"]]);
    await expectRejectedWrite(directory, () => writeFiles(directory, [["a", "second"]], "analyze"));
    rmSync(join(directory, "a"));
    symlinkSync(writeTempFile("first"), join(directory, "a"));
    await expectRejectedWrite(directory, () => writeFiles(directory, [["a", "second"]]));
  });

  test("modifies no file if generating a file fails", async () => {
    const directory = createTempDirectory();
    await writeFiles(directory, [["a", "first"]]);
    function* generateFiles() {
      yield ["a", "second"];
      throw new Error("interrupted");
    }
    await expectRejectedWrite(directory, () => writeFiles(directory, generateFiles()), "interrupted");
  });
});
