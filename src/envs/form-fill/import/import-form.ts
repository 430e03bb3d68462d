import { readFile } from "node:fs/promises";
import { basename, dirname, join, parse, resolve } from "node:path";
import * as v from "valibot";
import { parseArguments } from "../../../core/arguments.ts";
import { describeReadError, UsageError } from "../../../core/errors.ts";
import { computeDigest } from "../../../core/hash.ts";
import { type OutputFile, writeOutputFiles } from "../../../store/output-files.ts";
import { IMPORTED_KINDS } from "../config.ts";
import { ImportedPage } from "../imported/page.ts";
import { findSizeProblem } from "../imported/page-size.ts";
import { PAGE_SIDE_LIMITS, TEMPLATE_VERSION, type Template, type TemplatePage } from "../imported/template.ts";
import { type BackgroundPage, Canvas } from "../render/canvas.ts";
import { createBackgroundPage } from "../render/original/background-page.ts";
import { type OriginalPdf, openOriginal, wrapPdfErrors } from "../render/original/open.ts";
import { mapPages } from "../render/original/page.ts";
import { readWidgets } from "../render/original/widgets.ts";
import { writePdf } from "../render/write-pdf.ts";
import { renderAnnotatedPng } from "./annotate.ts";
import { formatTemplate } from "./format-template.ts";
import { importPage } from "./import-page.ts";
import { normalizeText } from "./normalized-page.ts";

export interface ImportOptions {
  pdf: string;
  /** The template's path. The annotated PNGs and a blank copy of the PDF are written to the same directory. */
  out: string;
  /** Replaces a template that differs from what this import writes, and keeps it as a backup. */
  force?: boolean;
}

export interface PageReport {
  page: number;
  picture: string;
  widgets: number;
  /** The number of widgets that belong to a field, and the number of those fields. */
  askable: number;
  fields: number;
  /** The reason that runs exclude this page although it has fields, or null. */
  too_small: string | null;
  reported: { id: string; reason: string; hint: string | null }[];
}

export interface ImportReport {
  template: string;
  original: string;
  /** Where `force` moved the earlier template. */
  backup?: string;
  /** Only the pages that have widgets. */
  pages: PageReport[];
}

interface ConvertedPage {
  page: TemplatePage;
  background: BackgroundPage;
}

const PATH_SCHEMA = v.pipe(v.string("a path"), v.nonEmpty("a path"));
const OPTIONS_SCHEMA = v.strictObject({
  pdf: PATH_SCHEMA,
  out: PATH_SCHEMA,
  force: v.optional(v.boolean("true or false"), false),
});
const MAX_WIDGET_COUNT = 10_000;

function findPagesWithWidgets(path: string, { document, hasXfa }: OriginalPdf): number[] {
  const widgetCounts = document.getPages().map(({ node }) => readWidgets(node).length);
  const totalWidgetCount = widgetCounts.reduce((sum, count) => sum + count, 0);
  if (totalWidgetCount > MAX_WIDGET_COUNT)
    throw new UsageError(
      `${path} has ${totalWidgetCount} widgets, and the limit is ${MAX_WIDGET_COUNT}; split it into smaller files`,
    );
  if (totalWidgetCount > 0) return widgetCounts.flatMap((count, index) => (count > 0 ? [index + 1] : []));
  throw new UsageError(
    hasXfa
      ? `${path} is a dynamic XFA form: its fields are not on its PDF pages, so it has no widgets; use an AcroForm edition`
      : `${path} is a flat PDF: it has no fillable fields (widgets); use a fillable edition`,
  );
}

function importPages(path: string, pdf: OriginalPdf): Promise<ConvertedPage[]> {
  return mapPages(pdf, findPagesWithWidgets(path, pdf), (originalPage, pageNumber) => {
    const { width, height } = originalPage.pageTransform.size;
    const { min, max } = PAGE_SIDE_LIMITS;
    if (![width, height].every((side) => side >= min && side <= max))
      throw new UsageError(
        `${path}, page ${pageNumber}, is ${width} x ${height} pt; width and height must be from ${min} to ${max}`,
      );
    return { page: importPage(originalPage, pageNumber), background: createBackgroundPage(pdf, originalPage) };
  });
}

/** Published runs include this copy, so it has no saved values, comments or attachments. */
function createBlankCopy(pages: readonly ConvertedPage[]): Promise<Uint8Array> {
  // Pages without widgets are replaced by empty pages, so that the page numbers are preserved.
  const canvases = Array.from({ length: pages[pages.length - 1].page.page }, () => new Canvas());
  for (const { page, background } of pages)
    canvases[page.page - 1] = new Canvas({ width: page.size[0], height: page.size[1] }, background);
  return writePdf(canvases, "Blank form");
}

async function checkExistingTemplate(path: string, content: string, force: boolean): Promise<void> {
  const existingContent = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    // For ENOTDIR, creating the directory reports the better error.
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return null;
    throw new UsageError(`cannot write ${path}: ${describeReadError(error)}`);
  });
  if (existingContent === null || existingContent === content) return;
  if (!existingContent.includes('"rollmill_template"'))
    throw new UsageError(`${path} exists, and is not a template; choose another --out`);
  if (!force)
    throw new UsageError(
      `${path} exists, and has been edited or was imported from another PDF; choose another --out, or add --force`,
    );
}

function createPageReport(path: string, template: Template, templatePage: TemplatePage, pngPath: string): PageReport {
  const { page, widgets } = templatePage;
  const names = widgets.flatMap(({ name }) => name ?? []);
  const reported = widgets.flatMap(({ id, reported: reason, hint = null }) => (reason ? [{ id, reason, hint }] : []));
  const too_small =
    names.length > 0 ? findSizeProblem(new ImportedPage(path, template, templatePage, IMPORTED_KINDS)) : null;
  return {
    page,
    picture: pngPath,
    widgets: widgets.length,
    askable: names.length,
    fields: new Set(names).size,
    too_small,
    reported,
  };
}

/** Turns the pages of a fillable PDF into a template for pdf-form-fill. */
export async function importForm(options: ImportOptions): Promise<ImportReport> {
  const { pdf: path, out, force } = parseArguments("options", OPTIONS_SCHEMA, options);
  if (/\.pdf$|[/\\]$/i.test(out) || resolve(out) === resolve(path))
    throw new UsageError(`--out must be the path of the template to write, such as form.json; got ${out}`);
  const pdf = await openOriginal(path);
  const pages = await wrapPdfErrors(path, () => importPages(path, pdf));
  const blankPdf = await wrapPdfErrors(path, () => createBlankCopy(pages));
  const pathPrefix = join(dirname(out), parse(out).name);
  const originalPath = `${pathPrefix}.original.pdf`;
  const template: Template = {
    rollmill_template: TEMPLATE_VERSION,
    name: normalizeText(basename(pathPrefix)) || "form",
    pdf: basename(originalPath),
    pdf_digest: computeDigest(blankPdf),
    pages: pages.map(({ page }) => page),
  };
  const templateJson = formatTemplate(template);
  await checkExistingTemplate(out, templateJson, force);
  const reports = pages.map(({ page }) => createPageReport(out, template, page, `${pathPrefix}.page-${page.page}.png`));

  async function* generateFiles(): AsyncGenerator<OutputFile> {
    yield [basename(out), templateJson];
    yield [basename(originalPath), blankPdf];
    for (const [index, { page, background }] of pages.entries())
      yield [basename(reports[index].picture), await renderAnnotatedPng(page, background)];
  }

  const backup = await writeOutputFiles(
    { directory: dirname(out), flag: "--out", command: "import", backedUpName: basename(out) },
    generateFiles(),
  );
  return { template: out, original: originalPath, ...(backup && { backup }), pages: reports };
}
