import { getSplit } from "../../core/seeds.ts";
import { ENVIRONMENT_ID, ENVIRONMENT_VERSION, type FormConfig, resolveStrayWrites } from "./config.ts";
import {
  type Form,
  formatRegionId,
  getFieldRegionIndexes,
  getMaxFittingFontSize,
  getRequiredFontSize,
  isSingleLineField,
} from "./form.ts";
import { type Box, GRID_SIZE, REGION_PADDING_POINTS } from "./geometry.ts";

export function toBbox({ x0, y0, x1, y1 }: Box): number[] {
  return [x0 / GRID_SIZE, y0 / GRID_SIZE, x1 / GRID_SIZE, y1 / GRID_SIZE];
}

function describeRegion({ regions }: Form, index: number): object {
  const region = regions[index];
  const { id, kind, cells } = region;
  return {
    region_id: formatRegionId(id),
    ...(kind !== "text" && { kind }),
    ...(kind === "comb" && { cells }),
    bbox: toBbox(region),
  };
}

function describePart(form: Form, index: number): object {
  const fontSizes = {
    largest_fitting_size: getMaxFittingFontSize(form, index),
    required_size: getRequiredFontSize(form, index),
  };
  return { ...describeRegion(form, index), ...fontSizes };
}

function describeParts(form: Form, regionIndexes: readonly number[]): object {
  if (isSingleLineField(form, regionIndexes)) return describePart(form, regionIndexes[0]);
  return {
    parts: regionIndexes.map((index) => ({ expected: String(form.expected[index]), ...describePart(form, index) })),
  };
}

/** A human-readable description of a form, including its hidden answers. */
export function buildFormManifest(form: Form, seed: number, config: FormConfig): object {
  const regionIndexesByField = form.profile.map((_, fieldIndex) => getFieldRegionIndexes(form, fieldIndex));
  const fieldRegionIndexes = new Set(regionIndexesByField.flat());
  return {
    env: ENVIRONMENT_ID,
    env_version: ENVIRONMENT_VERSION,
    env_args: config,
    seed,
    split: getSplit(seed),
    stray_writes: resolveStrayWrites(config),
    template: form.template,
    page: { ...form.size, padding: REGION_PADDING_POINTS },
    ...(form.original && { original: form.original }),
    fields: form.profile.map(({ name, value }, fieldIndex) => ({
      name: name.text,
      value: value.toString(),
      ...describeParts(form, regionIndexesByField[fieldIndex]),
    })),
    decoys: [...form.regions.keys()]
      .filter((index) => !fieldRegionIndexes.has(index))
      .map((index) => describeRegion(form, index)),
    labels: form.labels.map((label) => ({ text: label.text.text, bbox: toBbox(label) })),
  };
}
