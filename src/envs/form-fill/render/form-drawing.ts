// Builds the viewer's drawings of a form, with the same code that draws its PDF.
import type { OriginalPdfPaths } from "../../../core/dataset.ts";
import type { Drawing } from "../../../core/drawing.ts";
import type { FieldVerdict, FormDrawing } from "../../../core/renderer.ts";
import { readOriginal } from "../../../store/originals.ts";
import { type Form, formatRegionId, getFieldRegionIndexes, type Region } from "../form.ts";
import type { FormState } from "../form-state.ts";
import { Canvas } from "./canvas.ts";
import { drawEntries, toRect } from "./draw-entries.ts";
import { drawForm } from "./draw-form.ts";
import { outlineRegions } from "./draw-page.ts";
import { drawFailureTag, type RegionFailure } from "./failure-marks.ts";

function toDrawing({ figures, runs }: Canvas): Drawing {
  return { figures, runs };
}

function createTagDrawing(form: Form, region: Region, failure: RegionFailure): Drawing {
  const canvas = new Canvas(form.size);
  drawFailureTag(canvas, form, region, failure);
  return toDrawing(canvas);
}

export function addFailureTag(form: Form, verdict: FieldVerdict): FieldVerdict {
  const region = form.regions.find(({ id }) => formatRegionId(id) === verdict.region);
  return region ? { ...verdict, tag: createTagDrawing(form, region, verdict.cause as RegionFailure) } : verdict;
}

async function getOriginalStatus({ original }: Form, originals: OriginalPdfPaths): Promise<FormDrawing["original"]> {
  if (original === null) return undefined;
  const path = originals[original.digest];
  return path !== undefined && (await readOriginal(path, original.digest)) !== null ? "found" : "missing";
}

export async function buildFormDrawing(form: Form, originals: OriginalPdfPaths): Promise<FormDrawing> {
  const originalStatus = await getOriginalStatus(form, originals);
  const hasOriginal = originalStatus === "found";
  const blankCanvas = hasOriginal ? new Canvas(form.size) : drawForm(form);
  if (hasOriginal) outlineRegions(blankCanvas, form);
  const fieldIndexByRegion = new Map(
    form.profile.flatMap((_, fieldIndex) =>
      getFieldRegionIndexes(form, fieldIndex).map((index) => [index, fieldIndex]),
    ),
  );
  const regions = form.regions.map((region, index) => [
    formatRegionId(region.id),
    {
      corners: toRect(region, form.size),
      field: fieldIndexByRegion.get(index) ?? null,
      tag: fieldIndexByRegion.has(index) ? undefined : createTagDrawing(form, region, "decoy"),
    },
  ]);
  return {
    ...form.size,
    blank: toDrawing(blankCanvas),
    original: originalStatus,
    regions: Object.fromEntries(regions),
  };
}

export function drawRegionContent(formState: FormState, regionId: number): Drawing {
  const canvas = new Canvas(formState.form.size);
  const entry = formState.getEntry(formState.getRegionIndex(regionId));
  if (!entry.text.isEmpty) drawEntries(canvas, formState.form, [entry]);
  return toDrawing(canvas);
}
