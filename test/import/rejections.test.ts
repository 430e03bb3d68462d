import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PDFName } from "pdf-lib";
import { expect, test } from "vitest";
import { loadEnvironment } from "../../src/index.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, writeTempFile } from "../support/files.ts";
import { runCliForJson } from "../support/runs.ts";
import { createAllKindsForm, encryptPdf, FormBuilder, importTestForm } from "./support.ts";

async function createModifiedPdf(modifyFile) {
  const path = await (await createAllKindsForm()).save();
  await modifyFile(path);
  return path;
}

async function createFlatPdf(modifyDocument = () => {}) {
  const builder = await FormBuilder.create();
  builder.drawText("Name", 72, 700);
  modifyDocument(builder.document);
  return builder.save();
}

function addXfa({ catalog, context }) {
  catalog.set(PDFName.of("AcroForm"), context.obj({ Fields: [], XFA: context.register(context.stream("<xdp/>")) }));
}

test.each([
  ["is a flat PDF", () => createFlatPdf()],
  ["is a dynamic XFA form", () => createFlatPdf(addXfa)],
  ["is protected by a password", () => createModifiedPdf((path) => encryptPdf(path, "secret"))],
  ["is truncated", () => createModifiedPdf((path) => truncateSync(path, 3000))],
  ["is not a PDF", () => createModifiedPdf((path) => writeFileSync(path, "<html></html>"))],
  ["is empty", () => createModifiedPdf((path) => truncateSync(path, 0))],
  ["is a damaged PDF", () => createModifiedPdf((path) => writeFileSync(path, "%PDF-1.7\nnothing\n%%EOF"))],
  ["is larger than 50 MB", () => createModifiedPdf((path) => truncateSync(path, 51e6))],
  ["has 201 pages", () => createFlatPdf((document) => Array.from({ length: 200 }, () => document.addPage()))],
  ["there is no such file", () => join(createTempDirectory(), "absent.pdf")],
  ["is a directory", () => createTempDirectory()],
])("a file that %s is rejected with a one-line error", async (cause, createInput) => {
  const templatePath = join(createTempDirectory(), "form.json");
  const { status, stderr } = await runCli("import", await createInput(), "--out", templatePath);
  expect([status, stderr.trimEnd().split("\n").length, existsSync(templatePath)]).toEqual([2, 1, false]);
  expect(stderr).toContain(cause);
});

test("an edited template is replaced only with --force", async () => {
  const pdf = await (await createAllKindsForm()).save();
  const { out: templatePath } = await importTestForm(pdf);
  const originalText = readFileSync(templatePath, "utf8");
  await runCliForJson("import", pdf, "--out", templatePath);
  const editedText = originalText.replace("Given name", "Forename");
  writeFileSync(templatePath, editedText);
  expect((await runCli("import", pdf, "--out", templatePath)).stderr).toContain("has been edited");
  expect(readFileSync(templatePath, "utf8")).toBe(editedText);
  expect((await runCli("import", pdf, "--out", templatePath, "--force")).status).toBe(0);
  expect(readFileSync(templatePath, "utf8")).toBe(originalText);
});

let templateText = null;

test.each([
  ['"given_name"', '"given_nam"', 'page 1, w1: unknown value "given_nam"; did you mean "given_name"?'],
  ['"name": "Given name"', '"nmae": "Given name"', 'w1: unknown member "nmae"; did you mean "name"?'],
  ['"name": "Given name"', '"name": "Name: given"', 'w1: name must be text without ": "'],
  [
    '"name": "Given name"',
    '"name": "名"',
    "w1: name must be single-line text with only characters that the font supports",
  ],
  ['"Family name", "value": "family_name"', '"Given name", "value": null', "w1, w2: they have the same name"],
  ['"name": null', '"name": "Thing"', "w15: cannot infer the value kind from name; set value to one of full_name"],
  ['"value": "zip"', '"value": "ssn"', "w4: no ssn value fits it"],
  ['"format": "DD.MM.YYYY"', '"format": "%d"', "w3: format must be made of YYYY"],
  ['"option": "No"', '"option": "Yes"', "w8, w9: two options are the same"],
  ['"option": "No"', '"option": null', "w8, w9: each box of a question needs an option"],
  ['"Are you a veteran?"', "null", "w9: a lone box is never asked for"],
  ['"max_length": 5, ', "", "w4: a comb needs max_length"],
  ['"id": "w2", ', '"id": "w2" ', "line 12 is not valid JSON"],
  ['"rollmill_template": 1', '"rollmill_template": 2', "needs a later rollmill"],
  ['"rollmill_template": 1,', "", "is not a template"],
])("changing %s to %s names the location and the cause", async (searchText, replacement, message) => {
  templateText ??= readFileSync((await importTestForm(await createAllKindsForm())).out, "utf8");
  const templatePath = writeTempFile(templateText.replace(searchText, replacement), "form.json");
  await expect(loadEnvironment("pdf-form-fill", { templates: [templatePath] })).rejects.toThrow(message);
});

test("templates must be template files, with pages that have fields", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("City", { tooltip: "" });
  const { out: templatePath, report } = await importTestForm(builder.addDecoys(7));
  const loadWithTemplate = (template) => loadEnvironment("pdf-form-fill", { templates: [template] });
  await expect(loadWithTemplate(templatePath)).rejects.toThrow(
    "has no fillable field; set name on at least one widget",
  );
  await expect(loadWithTemplate(`${templatePath}#2`)).rejects.toThrow("has no page 2; its pages with widgets are 1");
  await expect(loadWithTemplate(report.original)).rejects.toThrow(
    "it is a PDF; create a template with rollmill import",
  );
  // Setting `name` is sufficient if the value kind can be inferred from it.
  writeFileSync(templatePath, readFileSync(templatePath, "utf8").replace('"name": null', '"name": "City"'));
  expect((await loadWithTemplate(`${templatePath}#1`)).start(0).messages[1].content).toMatch(/\nCity: [A-Z][\w ]+$/);
});
