// Draws the failure marks of a form, for both PDFs and the viewer.
import { type FailureCause, formatCauseTag } from "../diagnosis.ts";
import type { Form, Region } from "../form.ts";
import { isTickBox } from "../kinds.ts";
import { type Canvas, type Color, measureTextWidth, toColor } from "./canvas.ts";
import { toRect } from "./draw-entries.ts";
import { isLabelledBelow } from "./draw-form.ts";

/** The cause of a region's failure, or "decoy" for a written region that belongs to no field. */
export type RegionFailure = FailureCause | "decoy";

const FAILURE_COLOR = toColor(0xd11a2a);
const DECOY_COLOR = toColor(0xc26a00);
const TAG_STYLE = { size: 6, weight: "bold", color: toColor(0xffffff) } as const;
const TAG_HEIGHT = 8;
const TAG_PADDING = 2.5;

function getMarkColor(failure: RegionFailure): Color {
  return failure === "decoy" ? DECOY_COLOR : FAILURE_COLOR;
}

/**
 * The tag is on the edge opposite the region's label. A tick box is no taller than its label, so its tag is below both.
 */
function computeTagTop(form: Form, region: Region): number {
  const [, top, , bottom] = toRect(region, form.size);
  if (isTickBox(region.kind)) return bottom;
  return isLabelledBelow(form, region) ? top + 2 - TAG_HEIGHT : bottom - 2;
}

/** Draws the tag for `failure`, right-aligned with `region`. */
export function drawFailureTag(canvas: Canvas, form: Form, region: Region, failure: RegionFailure): void {
  const [left, , right] = toRect(region, form.size);
  const text = failure === "decoy" ? failure : formatCauseTag(failure);
  const width = measureTextWidth(text, TAG_STYLE) + 2 * TAG_PADDING;
  const [x, y] = [Math.max(right + 1 - width, left), computeTagTop(form, region)];
  canvas.drawRect([x, y, x + width, y + TAG_HEIGHT], { fill: getMarkColor(failure), radius: 1.5 });
  canvas.drawText(text, x + TAG_PADDING, y + TAG_STYLE.size, TAG_STYLE);
}

/** Draws an outline around `region`, and its tag. */
export function drawFailureMark(canvas: Canvas, form: Form, region: Region, failure: RegionFailure): void {
  const [left, top, right, bottom] = toRect(region, form.size);
  canvas.drawRect([left - 0.5, top - 0.5, right + 0.5, bottom + 0.5], {
    stroke: getMarkColor(failure),
    lineWidth: 1.4,
  });
  drawFailureTag(canvas, form, region, failure);
}
