import type { OriginalPdfPaths } from "../../../../core/dataset.ts";
import { getErrorMessage } from "../../../../core/errors.ts";
import type { Form, SourcePage } from "../../form.ts";
import type { BackgroundPage } from "../canvas.ts";
import { createBackgroundPage } from "./background-page.ts";
import { type OriginalPdf, openOriginal } from "./open.ts";
import { mapPages } from "./page.ts";

/** Loads the original pages of imported forms. Each page is read once. */
export class BackgroundPageCache {
  private readonly pdfs = new Map<string, Promise<OriginalPdf>>();
  private readonly pages = new Map<string, Promise<BackgroundPage | null>>();

  constructor(
    private readonly originals: OriginalPdfPaths,
    private readonly warn: (warning: string) => void,
  ) {}

  /** Returns null for a generated form. If an imported form's PDF cannot be read, warns and returns null. */
  async getBackground({ original, template }: Form): Promise<BackgroundPage | null> {
    if (original === null) return null;
    const key = `${original.digest} ${original.page}`;
    return this.pages.getOrInsertComputed(key, () =>
      this.readBackground(original).catch((error) => {
        this.warn(`${template} is drawn without its original page: ${getErrorMessage(error)}`);
        return null;
      }),
    );
  }

  private async readBackground({ digest, page }: SourcePage): Promise<BackgroundPage> {
    const path = this.originals[digest];
    if (path === undefined)
      throw new Error("the PDF is not stored with the run; pass its template with --templates FILE");
    const pdf = await this.pdfs.getOrInsertComputed(digest, () => openOriginal(path));
    if (pdf.digest !== digest) throw new Error(`${path} has digest ${pdf.digest}, expected ${digest}`);
    if (page > pdf.document.getPageCount()) throw new Error(`${path} has no page ${page}`);
    const [background] = await mapPages(pdf, [page], (original) => createBackgroundPage(pdf, original));
    return background;
  }
}
