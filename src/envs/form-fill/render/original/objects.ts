// Reads PDF objects leniently: an object of the wrong type is treated as absent.
import { isUtf8 } from "node:buffer";
import {
  decodePDFRawStream,
  PDFArray,
  PDFDict,
  PDFHexString,
  PDFName,
  PDFNumber,
  type PDFObject,
  PDFRawStream,
  PDFString,
  pdfDocEncodingDecode,
} from "../pdf-lib.ts";

/** Limits the traversal, because Parent references may form a cycle in a corrupt file. */
const MAX_PARENT_DEPTH = 32;
const UTF8_BOM = Buffer.of(0xef, 0xbb, 0xbf);

export function getEntry(container: PDFObject | undefined, ...path: string[]): PDFObject | undefined {
  return path.reduce((entry, key) => (entry instanceof PDFDict ? entry.lookup(PDFName.of(key)) : undefined), container);
}

/** Returns `dictionary` and its ancestors, nearest first. */
export function listAncestors(dictionary: PDFDict): PDFDict[] {
  const ancestors: PDFDict[] = [];
  let ancestor: PDFObject | undefined = dictionary;
  for (; ancestor instanceof PDFDict && ancestors.length < MAX_PARENT_DEPTH; ancestor = getEntry(ancestor, "Parent"))
    ancestors.push(ancestor);
  return ancestors;
}

export function getInheritedEntry(dictionary: PDFDict, ...path: string[]): PDFObject | undefined {
  return listAncestors(dictionary)
    .map((container) => getEntry(container, ...path))
    .find((entry) => entry !== undefined);
}

export function readArray(object: PDFObject | undefined): (PDFObject | undefined)[] {
  return object instanceof PDFArray ? object.asArray().map((_, index) => object.lookup(index)) : [];
}

export function readNumber(object: PDFObject | undefined): number {
  return object instanceof PDFNumber ? object.asNumber() : 0;
}

export function readStreamBytes(object: PDFObject | undefined): Uint8Array {
  return object instanceof PDFRawStream ? decodePDFRawStream(object).decode() : new Uint8Array();
}

export function readText(object: PDFObject | undefined): string {
  // pdf-lib does not decode a name's escape sequences if their hex digits are lowercase.
  if (object instanceof PDFName) {
    const unescapedName = object
      .decodeText()
      .replace(/#([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    const bytes = Buffer.from(unescapedName, "latin1");
    return isUtf8(bytes) ? bytes.toString() : pdfDocEncodingDecode(bytes);
  }
  if (object instanceof PDFRawStream) return Buffer.from(readStreamBytes(object)).toString("latin1");
  if (!(object instanceof PDFString || object instanceof PDFHexString)) return "";
  const bytes = object.asBytes();
  return UTF8_BOM.equals(bytes.subarray(0, 3)) ? new TextDecoder().decode(bytes) : object.decodeText();
}
