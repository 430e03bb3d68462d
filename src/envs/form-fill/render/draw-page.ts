import type { Form } from "../form.ts";
import type { RegionEntry } from "../view.ts";
import { type BackgroundPage, Canvas, toColor } from "./canvas.ts";
import { drawEntries, toRect } from "./draw-entries.ts";
import { drawForm } from "./draw-form.ts";

const OUTLINE_PAINT = { stroke: toColor(0x9db4dd), lineWidth: 0.4 };

/** Many forms print no border around a widget, and rely on the PDF reader to highlight it. */
export function outlineRegions(canvas: Canvas, form: Form): void {
  for (const region of form.regions) canvas.drawRect(toRect(region, form.size), OUTLINE_PAINT);
}

/** Draws `entries` on `background`, or if that is null, on a form drawn from the task data. */
export function drawPage(form: Form, entries: readonly RegionEntry[], background: BackgroundPage | null): Canvas {
  if (background === null) return drawForm(form, entries);
  const canvas = new Canvas(form.size, background);
  outlineRegions(canvas, form);
  drawEntries(canvas, form, entries);
  return canvas;
}
