import type { OriginalPdfPaths } from "../../../core/dataset.ts";
import type { FormEpisode } from "../episode.ts";
import type { Form } from "../form.ts";
import { type BackgroundPage, Canvas } from "./canvas.ts";
import { BackgroundPageCache } from "./original/background-page-cache.ts";
import { renderPreviewPng } from "./preview.ts";
import { drawEpisode, renderEpisode } from "./render-episode.ts";

/** The methods of `EpisodeRenderer` that need the PDF libraries. */
export class PdfRenderer {
  private readonly backgrounds: BackgroundPageCache;
  /** Cached, because many episodes share one original page. */
  private readonly pngByBackground = new Map<BackgroundPage, Promise<Uint8Array>>();

  constructor(originals: OriginalPdfPaths, warn: (warning: string) => void) {
    this.backgrounds = new BackgroundPageCache(originals, warn);
  }

  async renderPdf(episode: FormEpisode, title: string): Promise<Uint8Array> {
    return (await drawEpisode(episode, this.backgrounds)).toPdf(title);
  }

  renderFiles(episode: FormEpisode, title: string): Promise<Record<string, Uint8Array>> {
    return renderEpisode(episode, title, this.backgrounds);
  }

  async renderOriginalPng(form: Form): Promise<Uint8Array> {
    const background = await this.backgrounds.getBackground(form);
    const renderPng = async (): Promise<Uint8Array> =>
      renderPreviewPng(await new Canvas(form.size, background).toPdf(""));
    return background === null ? renderPng() : this.pngByBackground.getOrInsertComputed(background, renderPng);
  }
}
