// The PDF libraries are imported only when a PDF or a PNG is requested. The viewer's drawings do not need them.
import type { OriginalPdfPaths } from "../../../core/dataset.ts";
import type { EpisodeRenderer, Renderer, RendererOptions } from "../../../core/renderer.ts";
import type { FormEpisode } from "../episode.ts";
import { formatRegionId } from "../form.ts";
import { addFailureTag, buildFormDrawing, drawRegionContent } from "./form-drawing.ts";
import type { PdfRenderer } from "./pdf-renderer.ts";
import { toFieldVerdict } from "./verdicts.ts";

const STATE_CHANGING_REPLIES = ["written", "ticked", "unticked", "cleared"];

function createEpisodeRenderer(
  episode: FormEpisode,
  originals: OriginalPdfPaths,
  loadPdfRenderer: () => Promise<PdfRenderer>,
): EpisodeRenderer {
  return {
    getVerdicts: () => episode.diagnose().fields.map(toFieldVerdict),
    addTag: (verdict) => addFailureTag(episode.formState.form, verdict),
    getExpectedValue: (fieldIndex) => episode.formState.form.profile[fieldIndex].value.toString(),
    drawLatestChange() {
      const { reply, regionId } = episode.view;
      if (!STATE_CHANGING_REPLIES.includes(reply)) return null;
      return { region: formatRegionId(regionId), drawing: drawRegionContent(episode.formState, regionId) };
    },
    drawBlankForm: () => buildFormDrawing(episode.formState.form, originals),
    renderPdf: async (title) => (await loadPdfRenderer()).renderPdf(episode, title),
    renderFiles: async (title) => (await loadPdfRenderer()).renderFiles(episode, title),
    renderOriginalPng: async () => (await loadPdfRenderer()).renderOriginalPng(episode.formState.form),
  };
}

export async function createFormRenderer(options: RendererOptions): Promise<Renderer> {
  const { templates, warn } = options;
  const templateOriginals = templates && (await import("../imported/pages.ts")).resolveOriginalPdfs(templates);
  const originals = { ...options.originals, ...templateOriginals };
  let pdfRenderer: Promise<PdfRenderer> | undefined;
  function loadPdfRenderer(): Promise<PdfRenderer> {
    pdfRenderer ??= import("./pdf-renderer.ts").then(({ PdfRenderer }) => new PdfRenderer(originals, warn));
    return pdfRenderer;
  }
  return {
    originals,
    createEpisodeRenderer: (episode) => createEpisodeRenderer(episode as FormEpisode, originals, loadPdfRenderer),
  };
}
