// Opens an untrusted PDF. PDFium decrypts and repairs it and extracts its text; pdf-lib reads the dictionaries of
// PDFium's copy.
import { readFile, stat } from "node:fs/promises";
import { describeReadError, getErrorMessage, UsageError } from "../../../../core/errors.ts";
import { computeDigest } from "../../../../core/hash.ts";
import { PDFDocument } from "../pdf-lib.ts";
import { allocateMemory, createHandle, loadPdfium, OpenError, openDocument, type Pdfium } from "../pdfium.ts";

export interface OriginalPdf {
  bytes: Uint8Array;
  digest: string;
  document: PDFDocument;
  hasXfa: boolean;
}

const MAX_FILE_MEGABYTES = 50;
const MAX_PAGE_COUNT = 200;
const XFA_FORM_TYPES = [2, 3];
const OPEN_ERROR_MESSAGES: Record<number, string> = {
  4: "is protected by a password; save a copy without one, as with qpdf --decrypt --password=...",
  5: "is encrypted with a certificate or a rights-management scheme; save a copy without it",
};

async function readBytes(path: string): Promise<Buffer> {
  const fileStats = await stat(path).catch((error) => {
    throw new UsageError(`cannot read ${path}: ${describeReadError(error)}`);
  });
  if (!fileStats.isFile())
    throw new UsageError(`${path} is ${fileStats.isDirectory() ? "a directory" : "not a file"}; expected a PDF`);
  if (fileStats.size > MAX_FILE_MEGABYTES * 1e6)
    throw new UsageError(
      `${path} is larger than ${MAX_FILE_MEGABYTES} MB; extract the form's pages into a smaller file`,
    );
  return readFile(path);
}

/** PDFium opens some truncated files without an error, and omits their last widgets. */
function checkHeaderAndTrailer(path: string, bytes: Buffer): void {
  if (bytes.length === 0) throw new UsageError(`${path} is empty`);
  if (!bytes.subarray(0, 1024).includes("%PDF-"))
    throw new UsageError(`${path} is not a PDF: it does not start with %PDF-`);
  const eofOffset = bytes.lastIndexOf("%%EOF");
  if (eofOffset === -1 || bytes.includes(" obj", eofOffset))
    throw new UsageError(`${path} is truncated: it does not end with %%EOF; download or copy it again`);
}

/** PDFium's copy may retain the original's cross-reference and object streams, which pdf-lib would treat as current. */
function disableStaleStreams(pdfCopy: Buffer): Buffer {
  for (const type of ["/Type/XRef", "/Type/ObjStm"]) {
    for (let offset = pdfCopy.indexOf(type); offset !== -1; offset = pdfCopy.indexOf(type, offset))
      pdfCopy.write("/Gone", offset);
  }
  return pdfCopy;
}

function createDecryptedCopy(library: Pdfium, document: number): Uint8Array {
  using writer = createHandle(library.PDFiumExt_OpenFileWriter(), library.PDFiumExt_CloseFileWriter);
  library.EPDF_RemoveEncryption(document);
  library.PDFiumExt_SaveAsCopy(document, writer.pointer);
  const size = library.PDFiumExt_GetFileWriterSize(writer.pointer);
  using buffer = allocateMemory(library, size);
  library.PDFiumExt_GetFileWriterData(writer.pointer, buffer.pointer, size);
  return disableStaleStreams(Buffer.from(library.pdfium.HEAPU8.subarray(buffer.pointer, buffer.pointer + size)));
}

/** Converts any error from `read` to a one-line UsageError about the file at `path`. */
export async function wrapPdfErrors<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const openErrorMessage = error instanceof OpenError ? OPEN_ERROR_MESSAGES[error.code] : undefined;
    throw new UsageError(`${path} ${openErrorMessage ?? `is a damaged PDF: ${getErrorMessage(error)}`}`, {
      cause: error,
    });
  }
}

export async function openOriginal(path: string): Promise<OriginalPdf> {
  const bytes = await readBytes(path);
  checkHeaderAndTrailer(path, bytes);
  const library = await loadPdfium();
  return wrapPdfErrors(path, async () => {
    using handle = openDocument(library, bytes);
    const pageCount = library.FPDF_GetPageCount(handle.pointer);
    if (pageCount > MAX_PAGE_COUNT)
      throw new UsageError(
        `${path} has ${pageCount} pages, and the limit is ${MAX_PAGE_COUNT}; split it into smaller files`,
      );
    const hasXfa = XFA_FORM_TYPES.includes(library.FPDF_GetFormType(handle.pointer));
    const pdfCopy = createDecryptedCopy(library, handle.pointer);
    const document = await PDFDocument.load(pdfCopy, { updateMetadata: false, parseSpeed: Number.POSITIVE_INFINITY });
    if (document.getPageCount() !== pageCount)
      throw new Error("the parsed page count differs from the count that PDFium reports");
    return { bytes, digest: computeDigest(bytes), document, hasXfa };
  });
}
