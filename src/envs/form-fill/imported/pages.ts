// Loads the pages that the `templates` argument specifies.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Dataset, FaultyRow, OriginalPdfPaths } from "../../../core/dataset.ts";
import { UsageError } from "../../../core/errors.ts";
import { h64ToString } from "../../../core/hash.ts";
import type { LoadPurpose } from "../index.ts";
import type { FieldKind } from "../kinds.ts";
import { ImportedPage } from "./page.ts";
import { findSizeProblem } from "./page-size.ts";
import { readTemplate, type Template, type TemplatePage } from "./template.ts";

export interface ImportedPages {
  pages: ImportedPage[];
  dataset: Dataset;
}

/** Parses `FILE`, or `FILE#2,4` for a subset of its pages. */
function parsePageSelector(entry: string): { path: string; pageNumbers: number[] | null } {
  const [, path, pageNumbers] = /^(.+)#(\d+(?:,\d+)*)$/s.exec(entry) ?? [];
  return path === undefined || existsSync(entry)
    ? { path: entry, pageNumbers: null }
    : { path, pageNumbers: pageNumbers.split(",").map(Number) };
}

function resolveOriginalPdf(path: string, { pdf, pdf_digest }: Template): [digest: string, path: string] {
  return [pdf_digest, resolve(dirname(path), pdf)];
}

/** The PDF paths of the templates in `entries`, keyed by digest. */
export function resolveOriginalPdfs(entries: readonly string[]): OriginalPdfPaths {
  return Object.fromEntries(
    entries.map(parsePageSelector).map(({ path }) => resolveOriginalPdf(path, readTemplate(path))),
  );
}

function getPageByNumber(path: string, { pages }: Template, pageNumber: number): TemplatePage {
  const templatePage = pages.find(({ page }) => page === pageNumber);
  if (templatePage) return templatePage;
  throw new UsageError(
    `${path} has no page ${pageNumber}; its pages with widgets are ${pages.map(({ page }) => page).join(", ")}`,
  );
}

function createNoFieldsError(location: string, pages: readonly TemplatePage[]): UsageError {
  const hasNames = pages.some(({ widgets }) => widgets.some(({ name }) => name !== null));
  const hint = hasNames ? "field_kinds excludes all of its fields" : "set name on at least one widget";
  return new UsageError(`${location} has no fillable field; ${hint}`);
}

const TOO_SMALL_FAULT_KIND = "too_small";

function findSmallPages(pages: readonly ImportedPage[]): FaultyRow[] {
  return pages.flatMap((page, index) => {
    const reason = findSizeProblem(page);
    return reason === null
      ? []
      : { row: index + 1, name: page.name, kind: TOO_SMALL_FAULT_KIND, reason, dropped: true };
  });
}

function createSmallPagesError(smallPages: readonly FaultyRow[]): UsageError {
  const reasons = smallPages.map(({ name, reason }) => `${name}: ${reason}`).join("; ");
  return new UsageError(`every page in templates is too small to be a task (${reasons}); add a page with more regions`);
}

/** Omits the editor annotations: neither they nor the file's formatting affect a task. */
function toDigestInput({ widgets, ...page }: TemplatePage): object {
  return {
    ...page,
    widgets: widgets.map(
      ({ id: _id, hint: _hint, reported: _reported, field: _field, ...taskProperties }) => taskProperties,
    ),
  };
}

export function loadPages(
  entries: readonly string[],
  kinds: readonly FieldKind[],
  purpose: LoadPurpose,
): ImportedPages {
  const loadedTemplates = entries.map(parsePageSelector).map(({ path, pageNumbers }) => {
    const template = readTemplate(path);
    const selectedPages =
      pageNumbers?.map((pageNumber) => getPageByNumber(path, template, pageNumber)) ?? template.pages;
    const pages = selectedPages.map((page) => new ImportedPage(path, template, page, kinds));
    const emptyPageIndex = pageNumbers ? pages.findIndex(({ fields }) => fields.length === 0) : -1;
    if (emptyPageIndex !== -1)
      throw createNoFieldsError(`${path}, page ${selectedPages[emptyPageIndex].page},`, [
        selectedPages[emptyPageIndex],
      ]);
    const name = pageNumbers ? `${template.name}#${pageNumbers}` : template.name;
    const content = [template.name, template.pdf_digest, selectedPages.map(toDigestInput)];
    return {
      path,
      selectedPages,
      name,
      content,
      original: resolveOriginalPdf(path, template),
      pages: pages.filter(({ fields }) => fields.length > 0),
    };
  });
  const emptyTemplate = loadedTemplates.find(({ pages }) => pages.length === 0);
  if (emptyTemplate) throw createNoFieldsError(emptyTemplate.path, emptyTemplate.selectedPages);
  const name = loadedTemplates.map(({ name }) => name).join(", ");
  const digest = h64ToString(JSON.stringify(loadedTemplates.map(({ content }) => content)));
  const pages = loadedTemplates.flatMap(({ pages }) => pages);
  const smallPages = findSmallPages(pages);
  const areAllSmall = smallPages.length === pages.length;
  if (areAllSmall && purpose === "play") throw createSmallPagesError(smallPages);
  return {
    pages: areAllSmall ? pages : pages.filter((_, index) => !smallPages.some(({ row }) => row === index + 1)),
    dataset: {
      summary:
        smallPages.length === 0
          ? { name, digest, dropped: {} }
          : { name, digest, rows: pages.length, dropped: { [TOO_SMALL_FAULT_KIND]: smallPages.length } },
      faultyRows: smallPages,
      originals: Object.fromEntries(loadedTemplates.map(({ original }) => original)),
    },
  };
}
