// Loads PDFium's C interface, and wraps its allocations in disposable handles.
import { readFile } from "node:fs/promises";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";

export type Pdfium = WrappedPdfiumModule & { pdfium: { HEAPU8: Uint8Array } };

let pdfiumPromise: Promise<Pdfium> | undefined;

async function initializePdfium(): Promise<Pdfium> {
  const wasm = await readFile(new URL(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm")));
  const library = await init({ wasmBinary: new Uint8Array(wasm).buffer });
  library.PDFiumExt_Init();
  return library as Pdfium;
}

export function loadPdfium(): Promise<Pdfium> {
  pdfiumPromise ??= initializePdfium();
  return pdfiumPromise;
}

/** PDFium failed to open a file. */
export class OpenError extends Error {
  constructor(readonly code: number) {
    super(`PDFium could not open the PDF (error ${code})`);
  }
}

/** A pointer into PDFium's heap, released when its `using` declaration goes out of scope. */
export interface Handle extends Disposable {
  readonly pointer: number;
}

export function createHandle(pointer: number, release: (pointer: number) => void): Handle {
  return { pointer, [Symbol.dispose]: () => release(pointer) };
}

export function allocateMemory(library: Pdfium, byteCount: number): Handle {
  const { malloc, free } = library.pdfium.wasmExports;
  return createHandle(malloc(byteCount), free);
}

export function openDocument(library: Pdfium, pdf: Uint8Array): Handle {
  using resources = new DisposableStack();
  // PDFium reads the file's bytes lazily, so they must outlive the document.
  const file = resources.use(allocateMemory(library, pdf.length));
  library.pdfium.HEAPU8.set(pdf, file.pointer);
  const document = library.FPDF_LoadMemDocument(file.pointer, pdf.length, "");
  if (document === 0) throw new OpenError(library.FPDF_GetLastError());
  resources.adopt(document, library.FPDF_CloseDocument);
  const documentResources = resources.move();
  return createHandle(document, () => documentResources.dispose());
}

export function openPage(library: Pdfium, document: Handle, pageIndex: number): Handle {
  return createHandle(library.FPDF_LoadPage(document.pointer, pageIndex), library.FPDF_ClosePage);
}
