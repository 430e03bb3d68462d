import { type Form, isBoldRole, LABEL_ROLES, type Placement, type Region, type Section } from "../form.ts";
import { CELL_PADDING, HEADING_HEIGHT, ROW_STYLES } from "../generator/row-styles.ts";
import { HEADER_ROW_HEIGHT } from "../generator/tables.ts";
import { RIGHT_MARGIN } from "../generator/templates.ts";
import { type Box, toGridY } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import type { RegionEntry } from "../view.ts";
import { Canvas, type Rect, toColor } from "./canvas.ts";
import { drawEntries, toRect } from "./draw-entries.ts";
import { createProceduralTheme } from "./procedural-theme.ts";
import { DEFAULT_COLOR, getTheme, type Theme } from "./themes.ts";

const UNUSED_CELL_COLOR = toColor(0xe2e4e6);
const WHITE = toColor(0xffffff);
/** The distance from a label's top to its baseline, as a fraction of the font size. */
const BASELINE_RATIO = 0.78;
const SIGNATURE_LINE_WIDTH = 300;

function containsTopLeft(outer: Box, inner: Box): boolean {
  return inner.x0 >= outer.x0 && inner.x0 < outer.x1 && inner.y0 >= outer.y0 && inner.y0 < outer.y1;
}

/** A failure tag is drawn on the side opposite the label. A tick box's question is above it in every placement. */
export function isLabelledBelow({ sections }: Form, region: Region): boolean {
  return (
    !isTickBox(region.kind) &&
    sections.some((section) => section.placement === "under" && containsTopLeft(section, region))
  );
}

function sortUnique(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/**
 * Returns the top of each row of cells. Labels are used too, because a row may contain only questions with several
 * lines of tick boxes.
 */
function computeRowTops({ labels, roles }: Form, section: Section, regions: readonly Region[]): number[] {
  const { regionY, labelY } = ROW_STYLES.cell;
  const labelRowTops = labels
    .filter((label, index) => LABEL_ROLES[roles[index]] === "field" && containsTopLeft(section, label))
    .map(({ y0 }) => y0 - toGridY(labelY) + toGridY(regionY));
  const regionRowTops = regions.filter(({ kind }) => !isTickBox(kind)).map(({ y0 }) => y0);
  return sortUnique([...labelRowTops, ...regionRowTops]).map((y0) => toRect({ ...section, y0 })[1] - regionY);
}

function drawCells(canvas: Canvas, theme: Theme, form: Form, section: Section, regions: readonly Region[]): void {
  const [left, top, right, bottom] = toRect(section);
  const rowTops = computeRowTops(form, section, regions);
  rowTops[0] = top + HEADING_HEIGHT;
  const width = (right - left) / section.columns;
  const regionRects = regions.map((region) => toRect(region));
  for (const [rowIndex, rowTop] of rowTops.entries()) {
    for (let columnIndex = 0; columnIndex < section.columns; columnIndex++) {
      const cell: Rect = [
        left + columnIndex * width,
        rowTop,
        left + (columnIndex + 1) * width,
        rowTops[rowIndex + 1] ?? bottom,
      ];
      const isUsed = regionRects.some(([x, y]) => x >= cell[0] && x < cell[2] && y >= cell[1] && y < cell[3]);
      canvas.drawRect(cell, { stroke: theme.lineColor, fill: isUsed ? undefined : UNUSED_CELL_COLOR });
    }
  }
}

function drawTable(canvas: Canvas, theme: Theme, section: Section, regions: readonly Region[]): void {
  const [left, top, right, bottom] = toRect(section);
  const regionRects = regions.map((region) => toRect(region));
  const columnEdges = [left, ...sortUnique(regionRects.map(([x]) => x - CELL_PADDING)), right];
  const rowTops = sortUnique(regionRects.map(([, y]) => y - ROW_STYLES.table.regionY));
  const rowEdges = [rowTops[0] - HEADER_ROW_HEIGHT, ...rowTops, bottom];
  rowEdges[0] = Math.max(rowEdges[0], top + HEADING_HEIGHT);
  for (let rowIndex = 0; rowIndex + 1 < rowEdges.length; rowIndex++) {
    for (let columnIndex = 0; columnIndex + 1 < columnEdges.length; columnIndex++) {
      const fill = rowIndex === 0 || columnIndex === 0 ? toColor(0xf0f1f3) : undefined;
      canvas.drawRect(
        [columnEdges[columnIndex], rowEdges[rowIndex], columnEdges[columnIndex + 1], rowEdges[rowIndex + 1]],
        {
          stroke: theme.lineColor,
          fill,
        },
      );
    }
  }
}

function drawRegion(canvas: Canvas, theme: Theme, placement: Placement, region: Region): void {
  const rect = toRect(region, canvas.size);
  const [left, top, right, bottom] = rect;
  const { kind, cells } = region;
  if (isTickBox(kind)) {
    const radius = kind === "radio" ? Math.min(right - left, bottom - top) / 2 : 0;
    canvas.drawRect(rect, { fill: WHITE, stroke: theme.lineColor, lineWidth: 0.7, radius });
    return;
  }
  const isBoxed = placement === "left" || placement === "above" || kind === "comb";
  canvas.drawRect(rect, isBoxed ? theme.boxPaint : { fill: theme.regionFill });
  if (!isBoxed && (placement === "under" || placement === "inline"))
    canvas.drawLine([left, bottom, right, bottom], theme.lineColor);
  for (let cellIndex = 1; kind === "comb" && cellIndex < cells; cellIndex++) {
    const x = left + ((right - left) * cellIndex) / cells;
    canvas.drawLine([x, top, x, bottom], theme.boxPaint.stroke ?? theme.lineColor, 0.4);
  }
}

function drawSection(canvas: Canvas, theme: Theme, form: Form, section: Section): void {
  const { placement } = section;
  const regions = form.regions.filter((region) => containsTopLeft(section, region));
  const frame = toRect(section);
  const isHeadingBeside = [
    ...regions,
    ...form.labels.filter((_, index) => LABEL_ROLES[form.roles[index]] === "field"),
  ].some((box) => containsTopLeft(section, box) && toRect(box)[1] < frame[1] + HEADING_HEIGHT);
  theme.drawSection(canvas, frame, isHeadingBeside);
  if (placement === "cell") drawCells(canvas, theme, form, section, regions);
  if (placement === "table") drawTable(canvas, theme, section, regions);
  for (const region of regions) drawRegion(canvas, theme, placement, region);
}

function drawLabels(canvas: Canvas, theme: Theme, { labels, roles }: Form): void {
  const { rightMargin = RIGHT_MARGIN } = theme;
  for (const [index, label] of labels.entries()) {
    const role = LABEL_ROLES[roles[index]];
    const [left, top, , bottom] = toRect(label, canvas.size);
    const size = Math.round(bottom - top);
    const weight = isBoldRole(role) ? "bold" : "regular";
    canvas.drawText(label.text.text, left, top + size * BASELINE_RATIO, {
      size,
      weight,
      color: theme.textColors[role] ?? DEFAULT_COLOR,
    });
    if (role === "signature")
      canvas.drawLine([left, top - 3, Math.min(left + SIGNATURE_LINE_WIDTH, rightMargin), top - 3], DEFAULT_COLOR);
  }
}

/** Draws a form and its `entries` from the task data alone, without an original page. */
export function drawForm(form: Form, entries: readonly RegionEntry[] = []): Canvas {
  const canvas = new Canvas(form.size);
  const theme = form.template.startsWith("procedural/")
    ? createProceduralTheme(form)
    : getTheme(form.original ? "" : form.template);
  theme.drawPage(canvas);
  for (const section of form.sections) drawSection(canvas, theme, form, section);
  if (form.sections.length === 0) for (const region of form.regions) drawRegion(canvas, theme, "above", region);
  drawLabels(canvas, theme, form);
  drawEntries(canvas, form, entries);
  return canvas;
}
