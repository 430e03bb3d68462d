import { PNG } from "pngjs";
import { allocateMemory, loadPdfium, openDocument, openPage, type Pdfium } from "./pdfium.ts";

const PNG_COLOR_TYPE_RGB = 2;
const WHITE = 0xffffffff;
const BITMAP_FORMAT_BGR = 2;
/** Makes PDFium write RGB byte order, which PNG requires. */
const REVERSE_BYTE_ORDER_FLAG = 0x10;
/** A larger page is rendered at a lower resolution, to limit memory use. */
const MAX_SIDE_PIXELS = 4000;
// A page consists mostly of solid colors, which compress well without a PNG filter.
const PNG_OPTIONS = {
  colorType: PNG_COLOR_TYPE_RGB,
  inputColorType: PNG_COLOR_TYPE_RGB,
  inputHasAlpha: false,
  filterType: 0,
  deflateLevel: 2,
  deflateStrategy: 0,
} as const;

function renderPagePng(library: Pdfium, page: number, pixelsPerPoint: number): Uint8Array {
  const sizeInPoints = [library.FPDF_GetPageWidthF(page), library.FPDF_GetPageHeightF(page)];
  const scale = Math.min(pixelsPerPoint, MAX_SIDE_PIXELS / Math.max(...sizeInPoints));
  const [width, height] = sizeInPoints.map((side) => Math.round(side * scale) || 1);
  const byteCount = width * height * 3;
  using pixels = allocateMemory(library, byteCount);
  const bitmap = library.FPDFBitmap_CreateEx(width, height, BITMAP_FORMAT_BGR, pixels.pointer, width * 3);
  library.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  library.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, REVERSE_BYTE_ORDER_FLAG);
  library.FPDFBitmap_Destroy(bitmap);
  const data = Buffer.from(library.pdfium.HEAPU8.buffer, pixels.pointer, byteCount);
  return PNG.sync.write({ width, height, data } as PNG, { ...PNG_OPTIONS });
}

/** Renders the first page of `pdf` as a PNG. */
export async function renderPreviewPng(pdf: Uint8Array, pixelsPerPoint: number = 2): Promise<Uint8Array> {
  const library = await loadPdfium();
  using document = openDocument(library, pdf);
  using page = openPage(library, document, 0);
  return renderPagePng(library, page.pointer, pixelsPerPoint);
}
