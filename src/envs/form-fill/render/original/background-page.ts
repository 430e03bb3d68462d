import { deflateSync } from "node:zlib";
import type { BackgroundPage } from "../canvas.ts";
import {
  PDFArray,
  type PDFContext,
  PDFName,
  type PDFObject,
  PDFObjectCopier,
  type PDFRawStream,
  type PDFRef,
} from "../pdf-lib.ts";
import { getEntry, getInheritedEntry, readArray, readNumber, readStreamBytes } from "./objects.ts";
import type { OriginalPdf } from "./open.ts";
import type { OriginalPage } from "./page.ts";
import { computeFitMatrix, type Matrix, ROTATION_MATRICES, readBounds, transformBounds } from "./page-transform.ts";
import type { PdfWidget } from "./widgets.ts";

const NEW_LINE = Buffer.from("\n");
/** One copier per output PDF, so that its pages share fonts and images. */
const copiers = new WeakMap<PDFContext, ReturnType<typeof PDFObjectCopier.for>>();

function formatDrawOperator(name: string, matrix: Matrix): string {
  return `q ${matrix.map((value) => value.toFixed(5)).join(" ")} cm /${name} Do Q\n`;
}

/** A PDF reader applies an appearance's matrix to its bounding box, then scales the result to the widget's bounds. */
function computeAppearanceMatrix({ bounds }: PdfWidget, { dict }: PDFRawStream): Matrix {
  const matrixValues = readArray(getEntry(dict, "Matrix")).map(readNumber) as readonly number[];
  const box = transformBounds(
    readBounds(getEntry(dict, "BBox")),
    matrixValues.length === 6 ? (matrixValues as Matrix) : ROTATION_MATRICES[0],
  );
  return computeFitMatrix(box, ROTATION_MATRICES[0], bounds);
}

/** Returns the page as a blank form: upright and cropped, with the widgets' borders and without their values. */
export function createBackgroundPage(
  { document }: OriginalPdf,
  { dictionary, pageTransform, widgets }: OriginalPage,
): BackgroundPage {
  const contents = getEntry(dictionary, "Contents");
  const streams = contents instanceof PDFArray ? readArray(contents) : [contents];
  const content = deflateSync(Buffer.concat(streams.flatMap((stream) => [readStreamBytes(stream), NEW_LINE])));

  function embed(context: PDFContext): ReturnType<BackgroundPage["embed"]> {
    const copier = copiers.getOrInsertComputed(context, () => PDFObjectCopier.for(document.context, context));
    const copyObject = (object: PDFObject | undefined): PDFObject | undefined => object && copier.copy(object);
    const formEntries = { Type: "XObject", Subtype: "Form", BBox: [...pageTransform.visibleBounds] };
    const contentEntries = {
      ...formEntries,
      Filter: "FlateDecode",
      Resources: copyObject(getInheritedEntry(dictionary, "Resources")) ?? {},
    };
    const xObjects: Record<string, PDFRef> = { printed: context.register(context.stream(content, contentEntries)) };
    let operators = formatDrawOperator("printed", ROTATION_MATRICES[0]);
    for (const [index, widget] of widgets.entries()) {
      const matrix = widget.blankAppearance && computeAppearanceMatrix(widget, widget.blankAppearance);
      if (!widget.blankAppearance || !matrix?.every(Number.isFinite)) continue;
      const appearance = copier.copy(widget.blankAppearance);
      // Subtype is optional in an appearance stream, but required in an XObject.
      appearance.dict.set(PDFName.of("Subtype"), PDFName.of("Form"));
      xObjects[`widget${index}`] = context.register(appearance);
      operators += formatDrawOperator(`widget${index}`, matrix);
    }
    const pageStream = context.stream(operators, {
      ...formEntries,
      Matrix: [...pageTransform.matrix],
      Resources: { XObject: xObjects },
    });
    // Without OCProperties, disabled layers would be visible.
    const layers = copyObject(getEntry(document.catalog, "OCProperties"));
    return { page: context.register(pageStream), catalog: layers ? { OCProperties: layers } : {} };
  }
  return { embed };
}
