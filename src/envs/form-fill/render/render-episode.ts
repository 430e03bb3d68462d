import type { FailureCause, FormDiagnosis } from "../diagnosis.ts";
import type { FormEpisode } from "../episode.ts";
import { formatRegionId } from "../form.ts";
import type { Canvas } from "./canvas.ts";
import { drawPage } from "./draw-page.ts";
import { drawFailureMark } from "./failure-marks.ts";
import type { BackgroundPageCache } from "./original/background-page-cache.ts";
import { renderPreviewPng } from "./preview.ts";

/** Lower than the resolution of `rollmill render`, because an analysis renders many pages. */
const PIXELS_PER_POINT = 1.5;

/**
 * Returns the failure cause by region name. A field's cause overrides that of its part, because it may be more
 * specific.
 */
function collectFailures({ fields }: FormDiagnosis): Map<string, FailureCause | null> {
  const diagnoses = fields.flatMap((field) => [...(field.parts ?? []), field]);
  return new Map(diagnoses.map(({ region_id, cause }) => [region_id, cause]));
}

/** Draws the form's final state, and marks each failed region and each written decoy. */
export async function drawEpisode(episode: FormEpisode, backgrounds: BackgroundPageCache): Promise<Canvas> {
  const { formState } = episode;
  const diagnosis = episode.diagnose();
  const failures = collectFailures(diagnosis);
  const decoyRegionNames = diagnosis.decoys_written.map(({ region_id }) => region_id);
  const canvas = drawPage(
    formState.form,
    formState.getWrittenEntries(),
    await backgrounds.getBackground(formState.form),
  );
  for (const region of formState.form.regions) {
    const regionName = formatRegionId(region.id);
    const failure = failures.get(regionName) ?? (decoyRegionNames.includes(regionName) ? "decoy" : null);
    if (failure) drawFailureMark(canvas, formState.form, region, failure);
  }
  return canvas;
}

export async function renderEpisode(
  episode: FormEpisode,
  title: string,
  backgrounds: BackgroundPageCache,
): Promise<Record<"pdf" | "png", Uint8Array>> {
  const pdf = await (await drawEpisode(episode, backgrounds)).toPdf(title);
  return { pdf, png: await renderPreviewPng(pdf, PIXELS_PER_POINT) };
}
