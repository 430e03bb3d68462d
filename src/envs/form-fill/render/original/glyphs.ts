import { allocateMemory, createHandle, type Pdfium } from "../pdfium.ts";
import { type Bounds, ROTATION_MATRICES, toQuarterTurns, transformBounds } from "./page-transform.ts";

export interface Glyph {
  text: string;
  /** The width is the glyph's advance and the height is its font size, so that the glyphs of a line are aligned. */
  bounds: Bounds;
  /** The number of clockwise quarter turns that make the glyph upright. */
  quarterTurns: number;
}

/** The fraction of the font size that is above the baseline. */
const ASCENT_RATIO = 0.78;
/** The character code that PDFium returns for a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2;
const MAX_CODE_POINT = 0x10ffff;
/** Byte offsets of a glyph's metrics in the scratch buffer: six floats, four floats and two doubles. */
const [MATRIX_OFFSET, BOX_OFFSET, ORIGIN_OFFSET, SCRATCH_BYTES] = [0, 24, 40, 56];

function readGlyph({ pdfium }: Pdfium, textPage: number, index: number, scratchBuffer: number): Glyph {
  // Calls the raw WebAssembly exports, because the wrappers cost more than the calls themselves.
  const rawExports = pdfium.wasmExports as unknown as Pdfium;
  rawExports.FPDFText_GetMatrix(textPage, index, scratchBuffer + MATRIX_OFFSET);
  rawExports.FPDFText_GetLooseCharBox(textPage, index, scratchBuffer + BOX_OFFSET);
  rawExports.FPDFText_GetCharOrigin(textPage, index, scratchBuffer + ORIGIN_OFFSET, scratchBuffer + ORIGIN_OFFSET + 8);
  const [a, b, c, d, , , x0, y0, x1, y1] = new Float32Array(pdfium.HEAPU8.buffer, scratchBuffer, ORIGIN_OFFSET / 4);
  const [x, y] = new Float64Array(pdfium.HEAPU8.buffer, scratchBuffer + ORIGIN_OFFSET, 2);

  const quarterTurns = toQuarterTurns((Math.atan2(b, a) * 180) / Math.PI);
  const [left, bottom, right, top] = transformBounds([x0, y0, x1, y1], ROTATION_MATRICES[quarterTurns]);
  const [, baseline] = transformBounds([x, y, x, y], ROTATION_MATRICES[quarterTurns]);
  const declaredSize = Math.abs(rawExports.FPDFText_GetFontSize(textPage, index)) * Math.hypot(c, d);
  // A Type 3 font defines its glyph scale in FontMatrix, so `declaredSize` may be much smaller than the rendered size.
  const size = declaredSize < (top - bottom) / 3 ? top - bottom : declaredSize;
  const uprightBounds: Bounds = [left, baseline - size * (1 - ASCENT_RATIO), right, baseline + size * ASCENT_RATIO];
  const code = rawExports.FPDFText_GetUnicode(textPage, index) >>> 0;
  return {
    text: code === LINE_END_HYPHEN ? "-" : String.fromCodePoint(Math.min(code, MAX_CODE_POINT)),
    bounds: transformBounds(uprightBounds, ROTATION_MATRICES[-quarterTurns & 3]),
    quarterTurns,
  };
}

/** A page's characters, spaces included, in the order in which they are drawn. */
export function readGlyphs(library: Pdfium, page: number): Glyph[] {
  using textPage = createHandle(library.FPDFText_LoadPage(page), library.FPDFText_ClosePage);
  using scratchBuffer = allocateMemory(library, SCRATCH_BYTES);
  const glyphCount = Math.max(library.FPDFText_CountChars(textPage.pointer), 0);
  return Array.from({ length: glyphCount }, (_, index) =>
    readGlyph(library, textPage.pointer, index, scratchBuffer.pointer),
  );
}
