// Loads pdf-lib's single-file build, which is several times faster than loading its 139 modules.
import { createRequire } from "node:module";
import type * as Library from "pdf-lib";

export const {
  decodePDFRawStream,
  PDFArray,
  PDFContext,
  PDFDict,
  PDFDocument,
  PDFHexString,
  PDFName,
  PDFNumber,
  PDFObjectCopier,
  PDFRawStream,
  PDFString,
  PDFWriter,
  pdfDocEncodingDecode,
}: typeof Library = createRequire(import.meta.url)("pdf-lib/dist/pdf-lib.js");

export type PDFContext = Library.PDFContext;
export type PDFDict = Library.PDFDict;
export type PDFDocument = Library.PDFDocument;
export type PDFObject = Library.PDFObject;
export type PDFRawStream = Library.PDFRawStream;
export type PDFRef = Library.PDFRef;
