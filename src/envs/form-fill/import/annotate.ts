// Renders the annotated PNG with which a user reviews a template.
import { isFillable } from "../imported/fields.ts";
import { type TemplatePage, toGridBox, type Widget } from "../imported/template.ts";
import { isTickBox } from "../kinds.ts";
import { type BackgroundPage, Canvas, type Color, measureTextWidth, toColor } from "../render/canvas.ts";
import { toRect } from "../render/draw-entries.ts";
import { renderPreviewPng } from "../render/preview.ts";

const FIELD_COLOR = toColor(0x0b7a3b);
const UNCLASSIFIED_COLOR = toColor(0xc2410c);
const UNFILLABLE_COLOR = toColor(0x6b7280);
const LABEL_COLOR = toColor(0x8fb8ec);
const TAG_STYLE = { size: 5, weight: "bold", color: toColor(0xffffff) } as const;
const TAG_HEIGHT = 6;
const PIXELS_PER_POINT = 2.5;

function drawWidget(canvas: Canvas, widget: Widget, widgetColor: Color): void {
  const rect = toRect(toGridBox(widget.bbox), canvas.size);
  const [left, top, right, bottom] = rect;
  const isTickBoxWidget = isTickBox(widget.kind);
  const tagTop = isTickBoxWidget ? top - TAG_HEIGHT / 2 : Math.max(bottom - TAG_HEIGHT, top);
  const tagRight = left + measureTextWidth(widget.id, TAG_STYLE) + 2;
  const baseline = tagTop + TAG_STYLE.size - 0.2;
  canvas.drawRect(rect, { stroke: widgetColor, lineWidth: 0.9 });
  canvas.drawRect([left, tagTop, tagRight, tagTop + TAG_HEIGHT], { fill: widgetColor });
  canvas.drawText(widget.id, left + 1, baseline, TAG_STYLE);
  if (widget.name === null || isTickBoxWidget) return;
  const style = { size: TAG_STYLE.size, weight: "regular", color: widgetColor } as const;
  let annotation = `${widget.value ?? ""}: ${widget.name}`;
  while (annotation !== "" && tagRight + 2 + measureTextWidth(annotation, style) > right)
    annotation = annotation.slice(0, -1);
  canvas.drawText(annotation, tagRight + 1, baseline, style);
}

export async function renderAnnotatedPng(
  { page, size, widgets, labels }: TemplatePage,
  background: BackgroundPage,
): Promise<Uint8Array> {
  const canvas = new Canvas({ width: size[0], height: size[1] }, background);
  for (const { bbox } of labels)
    canvas.drawRect(toRect(toGridBox(bbox), canvas.size), { stroke: LABEL_COLOR, lineWidth: 0.3 });
  for (const widget of widgets) {
    if (widget.kind === "off_page") continue;
    drawWidget(
      canvas,
      widget,
      widget.name !== null ? FIELD_COLOR : isFillable(widget) ? UNCLASSIFIED_COLOR : UNFILLABLE_COLOR,
    );
  }
  return renderPreviewPng(await canvas.toPdf(`Page ${page}`), PIXELS_PER_POINT);
}
