// The rendering interfaces that `analyze` and `view` use for an environment with `loadRenderer`.
import type { OriginalPdfPaths } from "./dataset.ts";
import type { Drawing, Rect } from "./drawing.ts";
import type { Episode } from "./environment.ts";

export interface RendererOptions {
  /** The PDFs that are stored with the run. */
  originals?: OriginalPdfPaths;
  /** The value of `--templates`: template files that reference additional PDFs. */
  templates?: readonly string[];
  warn(warning: string): void;
}

/** Holds the caches that the episodes of one run share. */
export interface Renderer {
  /** `options.originals`, merged with the PDFs that `options.templates` locate. */
  readonly originals: OriginalPdfPaths;
  createEpisodeRenderer(episode: Episode): EpisodeRenderer;
}

/** Reads the current state of one episode, which must not change while a returned promise is pending. */
export interface EpisodeRenderer {
  /** One verdict for each field of `diagnose()`, in the same order and without `tag`. */
  getVerdicts(): FieldVerdict[];
  /** Returns a copy of `verdict` with its `tag` drawn, if it names a region. */
  addTag(verdict: FieldVerdict): FieldVerdict;
  getExpectedValue(fieldIndex: number): string;
  /** Returns the region that the latest tool call changed and a drawing of its content, or null if none changed. */
  drawLatestChange(): { region: string; drawing: Drawing } | null;
  drawBlankForm(): Promise<FormDrawing>;
  /** Renders the filled form, with its failed fields marked. */
  renderPdf(title: string): Promise<Uint8Array>;
  /** The files that `analyze` writes beside an episode's report, by extension. */
  renderFiles(title: string): Promise<Record<string, Uint8Array>>;
  /** Renders the original page of an imported form, or a blank page if there is none. */
  renderOriginalPng(): Promise<Uint8Array>;
}

export interface FieldVerdict {
  cause: string | null;
  reason: string;
  /** For a failed field of a form: the name of the incorrect region, and the tag to draw beside it. */
  region?: string;
  tag?: Drawing;
}

export interface FormDrawing {
  width: number;
  height: number;
  blank: Drawing;
  /** For an imported form: whether the original PDF, whose page is the background image, is available. */
  original?: "found" | "missing";
  /** By region name. A decoy has a null `field`, and a `tag` to display once it contains text. */
  regions: Record<string, { corners: Rect; field: number | null; tag?: Drawing }>;
}
