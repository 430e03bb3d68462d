import type { Color, Drawing, Figure, Paint, Rect, TextRun, TextStyle } from "../../../core/drawing.ts";
import { measureText, UNITS_PER_EM } from "../font.ts";
import { type PageSize, US_LETTER } from "../geometry.ts";
import type { PDFContext, PDFObject, PDFRef } from "./pdf-lib.ts";

export type { Color, Figure, Paint, Rect };

export function toColor(hex: number): Color {
  const [red, green, blue] = [16, 8, 0].map((shift) => Math.round(((hex >> shift) & 0xff) / 0.255) / 1000);
  return `${red} ${green} ${blue}`;
}

/** Returns the width of `text` in points. */
export function measureTextWidth(text: string, { size, weight }: Omit<TextStyle, "color">): number {
  return (measureText(text, weight) * size) / UNITS_PER_EM;
}

/** An existing page to draw on. */
export interface BackgroundPage {
  /**
   * Copies the page into `context`. Returns a form XObject that covers the page, and the catalog entries that it
   * requires.
   */
  embed(context: PDFContext): { page: PDFRef; catalog: Record<string, PDFObject> };
}

const DEFAULT_LINE_WIDTH = 0.6;

let pdfWriterModule: Promise<typeof import("./write-pdf.ts")> | undefined;

/** Records the figures and text runs of one page. */
export class Canvas implements Drawing {
  readonly figures: Figure[] = [];
  readonly runs: TextRun[] = [];

  constructor(
    readonly size: PageSize = US_LETTER,
    readonly background: BackgroundPage | null = null,
  ) {}

  drawRect(corners: Rect, { fill, stroke, lineWidth = DEFAULT_LINE_WIDTH, radius }: Paint): void {
    this.figures.push({ kind: "rect", corners, fill, stroke, lineWidth, radius });
  }

  drawLine(corners: Rect, stroke: Color, lineWidth: number = DEFAULT_LINE_WIDTH): void {
    this.figures.push({ kind: "line", corners, stroke, lineWidth });
  }

  drawText(text: string, x: number, baseline: number, { size, weight, color }: TextStyle): void {
    this.runs.push({ text, x, baseline, size, weight, color });
  }

  async toPdf(title: string): Promise<Uint8Array> {
    pdfWriterModule ??= import("./write-pdf.ts");
    return (await pdfWriterModule).writePdf([this], title);
  }
}
