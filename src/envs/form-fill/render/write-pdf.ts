import { deflateSync } from "node:zlib";
import type { BackgroundPage, Canvas, Figure, Rect } from "./canvas.ts";
import { getFontSubset } from "./fonts.ts";
import { PDFContext, PDFHexString, type PDFRef, PDFString, PDFWriter } from "./pdf-lib.ts";

/** Formats page coordinates as PDF operands. */
type PointFormatter = (x: number, y: number) => string;

/** The distance from a rounded corner to its Bézier control point, as a fraction of the radius. */
const CONTROL_POINT_RATIO = 0.448;

function roundOperand(value: number): number {
  return Math.round(value * 1000) / 1000;
}

function formatRoundedRect([left, top, right, bottom]: Rect, radius: number, formatPoint: PointFormatter): string {
  const controlOffset = radius * CONTROL_POINT_RATIO;
  return (
    `${formatPoint(left + radius, top)} m ${formatPoint(right - radius, top)} l ` +
    `${formatPoint(right - controlOffset, top)} ${formatPoint(right, top + controlOffset)} ${formatPoint(right, top + radius)} c ` +
    `${formatPoint(right, bottom - radius)} l ` +
    `${formatPoint(right, bottom - controlOffset)} ${formatPoint(right - controlOffset, bottom)} ${formatPoint(right - radius, bottom)} c ` +
    `${formatPoint(left + radius, bottom)} l ` +
    `${formatPoint(left + controlOffset, bottom)} ${formatPoint(left, bottom - controlOffset)} ${formatPoint(left, bottom - radius)} c ` +
    `${formatPoint(left, top + radius)} l ` +
    `${formatPoint(left, top + controlOffset)} ${formatPoint(left + controlOffset, top)} ${formatPoint(left + radius, top)} c h`
  );
}

function formatFigure({ kind, corners, fill, stroke, lineWidth, radius }: Figure, formatPoint: PointFormatter): string {
  const [left, top, right, bottom] = corners;
  const paintOperators = (fill ? `${fill} rg ` : "") + (stroke ? `${stroke} RG ${lineWidth} w ` : "");
  if (kind === "line") return `${paintOperators}${formatPoint(left, top)} m ${formatPoint(right, bottom)} l S\n`;
  const path = radius
    ? formatRoundedRect(corners, radius, formatPoint)
    : `${formatPoint(left, bottom)} ${roundOperand(right - left)} ${roundOperand(bottom - top)} re`;
  return `${paintOperators}${path} ${stroke ? (fill ? "B" : "S") : "f"}\n`;
}

interface PageContent {
  content: string;
  fonts: Record<string, PDFRef>;
  original: ReturnType<BackgroundPage["embed"]> | undefined;
}

function buildPageContent(canvas: Canvas, context: PDFContext): PageContent {
  const { figures, background } = canvas;
  const { height } = canvas.size;
  const formatPoint: PointFormatter = (x, y) => `${roundOperand(x)} ${roundOperand(height - y)}`;
  const fonts: Record<string, PDFRef> = {};
  const original = background?.embed(context);
  let content =
    (original ? "/original Do\n" : "") + figures.map((figure) => formatFigure(figure, formatPoint)).join("");
  for (const weight of ["bold", "regular"] as const) {
    const runs = canvas.runs.filter((run) => run.weight === weight);
    if (runs.length === 0) continue;
    const subset = getFontSubset(weight, runs.map((run) => run.text).join(""));
    fonts[weight] = subset.embed(context);
    for (const { text, x, baseline, size, color } of runs) {
      content += `BT ${color} rg /${weight} ${size} Tf ${formatPoint(x, baseline)} Td ${subset.encode(text)} Tj ET\n`;
    }
  }
  return { content, fonts, original };
}

/** Writes one page per canvas. The output is deterministic. */
export function writePdf(canvases: readonly Canvas[], title: string): Promise<Uint8Array> {
  const context = PDFContext.create();
  const pageContents = canvases.map((canvas) => buildPageContent(canvas, context));
  const pageTreeRef = context.nextRef();
  const pageRefs = pageContents.map(({ content, fonts, original }, index) => {
    const { width, height } = canvases[index].size;
    const page = context.obj({
      Type: "Page",
      Parent: pageTreeRef,
      MediaBox: [0, 0, width, height],
      Resources: { Font: fonts, ...(original && { XObject: { original: original.page } }) },
      Contents: context.register(context.stream(deflateSync(content, { level: 1 }), { Filter: "FlateDecode" })),
    });
    return context.register(page);
  });
  context.assign(pageTreeRef, context.obj({ Type: "Pages", Kids: pageRefs, Count: pageRefs.length }));
  const catalog = pageContents.find(({ original }) => original)?.original?.catalog;
  context.trailerInfo.Root = context.register(context.obj({ Type: "Catalog", Pages: pageTreeRef, ...catalog }));
  context.trailerInfo.Info = context.register(
    context.obj({ Title: PDFHexString.fromText(title), Producer: PDFString.of("rollmill") }),
  );
  return PDFWriter.forContext(context, Number.POSITIVE_INFINITY).serializeToBuffer();
}
