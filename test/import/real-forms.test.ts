import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFillablePdf } from "../../bench/forms/fillable-pdf.ts";
import { run } from "../../src/index.ts";
import { createTempDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { selectCount } from "../support/scale.ts";
import { createAllKindsForm, FormBuilder, importTestForm } from "./support.ts";

useInlinePools();

const env = "pdf-form-fill";

async function createTwoPagePdf() {
  const path = join(createTempDirectory(), "pages.pdf");
  await writeFillablePdf(path, 2);
  return path;
}

async function createSingleFieldPdf() {
  const builder = await FormBuilder.create();
  builder.addTextField("City");
  return builder.save();
}

/** Checks every page of an imported PDF, and returns the number of pages that are usable as tasks. */
async function checkPages({ out: templatePath, report }) {
  let usablePageCount = 0;
  for (const { page, widgets, askable, reported, fields, too_small } of report.pages) {
    expect(askable + reported.length).toBe(widgets);
    if (fields === 0 || too_small !== null) continue;
    const options = { env, envArgs: { templates: [`${templatePath}#${page}`] } };
    const oracleReport = await run({ ...options, policy: "oracle", examples: selectCount({ unit: 100, full: 500 }) });
    expect(oracleReport.metrics.task_success).toBe(1);
    const randomReport = await run({ ...options, policy: "random", examples: selectCount({ unit: 500, full: 5000 }) });
    expect(randomReport.reward).toBeLessThan(0.15);
    usablePageCount++;
  }
  return usablePageCount;
}

test.each([
  ["every widget kind", 1, createAllKindsForm],
  ["two pages of text fields", 2, createTwoPagePdf],
  ["a single field", 0, createSingleFieldPdf],
])(
  "a PDF with %s has every widget classified, and %i pages where the oracle scores 1 and random under 0.15",
  async (_name, expectedPageCount, createPdf) => {
    expect(await checkPages(await importTestForm(await createPdf()))).toBe(expectedPageCount);
  },
);

// ROLLMILL_FORMS optionally names a directory of additional PDFs. Flat and XFA files are also tested without it.
const formsDirectory = process.env.ROLLMILL_FORMS;
const pdfNames = formsDirectory ? readdirSync(formsDirectory).filter((name) => name.endsWith(".pdf")) : [];

test.each(pdfNames)("%s has no widgets, or passes the same checks", async (name) => {
  const result = await importTestForm(join(formsDirectory, name)).catch((error) => error);
  if (result instanceof Error) expect(result.message).toMatch(/is a flat PDF|is a dynamic XFA form/);
  else await checkPages(result);
});
