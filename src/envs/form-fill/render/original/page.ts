import type { PDFDict } from "../pdf-lib.ts";
import { loadPdfium, openDocument, openPage, type Pdfium } from "../pdfium.ts";
import { type Glyph, readGlyphs } from "./glyphs.ts";
import { getEntry, getInheritedEntry, readNumber } from "./objects.ts";
import type { OriginalPdf } from "./open.ts";
import { type Bounds, PageTransform, readBounds, toQuarterTurns } from "./page-transform.ts";
import { type PdfWidget, readWidgets } from "./widgets.ts";

export interface OriginalPage {
  dictionary: PDFDict;
  pageTransform: PageTransform;
  glyphs: Glyph[];
  widgets: PdfWidget[];
}

const US_LETTER_BOUNDS: Bounds = [0, 0, 612, 792];

function hasArea([left, bottom, right, top]: Bounds): boolean {
  return right > left && top > bottom;
}

function getVisibleBounds(page: PDFDict): Bounds {
  const [mediaBox, cropBox] = ["MediaBox", "CropBox"].map((name) => readBounds(getInheritedEntry(page, name)));
  const pageBounds = hasArea(mediaBox) ? mediaBox : US_LETTER_BOUNDS;
  const [left, bottom] = [0, 1].map((sideIndex) => Math.max(pageBounds[sideIndex], cropBox[sideIndex]));
  const [right, top] = [2, 3].map((sideIndex) => Math.min(pageBounds[sideIndex], cropBox[sideIndex]));
  return hasArea([left, bottom, right, top]) ? [left, bottom, right, top] : pageBounds;
}

/**
 * Returns the rotation that makes most of the text upright, because the tools write only from left to right. For a
 * well-formed page it equals the Rotate entry.
 */
function detectRotation(page: PDFDict, glyphs: readonly Glyph[], widgets: readonly PdfWidget[]): number {
  const letters = glyphs.filter(({ text }) => /\p{L}/u.test(text));
  const countsByRotation = [0, 0, 0, 0];
  countsByRotation[toQuarterTurns(readNumber(getInheritedEntry(page, "Rotate")))] = 0.5;
  for (const { quarterTurns } of letters.length > 0 ? letters : widgets) countsByRotation[quarterTurns]++;
  return countsByRotation.indexOf(Math.max(...countsByRotation));
}

function readPage(library: Pdfium, page: number, dictionary: PDFDict): OriginalPage {
  const widgets = readWidgets(dictionary);
  let glyphs = readGlyphs(library, page);
  const quarterTurns = detectRotation(dictionary, glyphs, widgets);
  if (quarterTurns !== library.FPDFPage_GetRotation(page)) {
    // PDFium's text order depends on the page rotation, so the glyphs are read again after rotating.
    library.FPDFPage_SetRotation(page, quarterTurns);
    glyphs = readGlyphs(library, page);
  }
  const pointsPerUnit = Math.abs(readNumber(getEntry(dictionary, "UserUnit"))) || 1;
  return {
    dictionary,
    pageTransform: new PageTransform(getVisibleBounds(dictionary), quarterTurns, pointsPerUnit),
    glyphs,
    widgets,
  };
}

/** Opens the file once, and keeps only one page's glyphs in memory at a time. `pageNumbers` start at 1. */
export async function mapPages<T>(
  { bytes, document }: OriginalPdf,
  pageNumbers: readonly number[],
  mapPage: (page: OriginalPage, pageNumber: number) => T,
): Promise<T[]> {
  const library = await loadPdfium();
  using handle = openDocument(library, bytes);
  return pageNumbers.map((pageNumber) => {
    const { node } = document.getPage(pageNumber - 1);
    using page = openPage(library, handle, pageNumber - 1);
    return mapPage(readPage(library, page.pointer, node), pageNumber);
  });
}
