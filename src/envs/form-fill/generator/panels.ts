import type { Placement } from "../form.ts";
import { toGridX, toGridY } from "../geometry.ts";
import type { Caption, LabelCaptionCache } from "./captions.ts";
import { CELL_PADDING, HEADING_HEIGHT, ROW_STYLES } from "./row-styles.ts";

/** The layout parameters of one section of a page, in points. */
export interface PanelOptions {
  placement: Placement;
  columns: number;
  x0: number;
  x1: number;
  /** "left" or "right" for one of two side-by-side sections, "both" for a full-width section. */
  side: "left" | "right" | "both";
  /** Space between the section's edge and its contents. */
  inset: number;
  /** When above 0, the heading is in a margin of this width instead of above the fields. */
  sidebarWidth: number;
  headingSize: number;
  /** Indexed by catalog section. */
  headings: readonly Caption[];
  labelCaptions: LabelCaptionCache;
}

/** PanelOptions converted to grid units. */
export interface Panel extends Pick<PanelOptions, "placement" | "columns" | "side" | "headings" | "labelCaptions"> {
  x0: number;
  x1: number;
  headingX: number;
  headingY: number;
  /** Additional captions, positioned relative to the section's top. */
  notes: readonly Caption[];
  firstColumnX: number;
  columnPitch: number;
  /** The offset from a column's start to the right limit of its regions. */
  regionEndX: number;
  /** The distances from the section's top to its first row, and from its last row to its bottom. */
  topPadding: number;
  bottomPadding: number;
  rowPitch: number;
  /** The maximum increase of `rowPitch` on a page with free height. */
  maxExtraPitch: number;
  regionY: number;
  optionY: number;
}

/** A page layout, in grid units. */
export interface Layout {
  name: string;
  staticLabels: readonly Caption[];
  /** Printed after the last section if the page has enough free height. */
  closingLabels: readonly Caption[];
  top: number;
  bottom: number;
  /** One for each section, in reading order. */
  panels: readonly Panel[];
}

export const PANEL_GAP = 12;
const NO_CAPTIONS: readonly Caption[] = [];
const HEADING_GAP = 8;

export function toPanel(options: PanelOptions): Panel {
  const { placement, columns, x0, x1, sidebarWidth } = options;
  const style = ROW_STYLES[placement];
  const hasCellBorders = placement === "cell" || placement === "table";
  const inset = hasCellBorders ? 0 : options.inset;
  const padding = hasCellBorders ? CELL_PADDING : 0;
  const left = x0 + inset + sidebarWidth;
  const columnWidth = (x1 - inset - left - style.gutter * (columns - 1)) / columns;
  const isHeadingBeside = sidebarWidth > 0 && !hasCellBorders;
  return {
    placement,
    columns,
    side: options.side,
    headings: options.headings,
    labelCaptions: options.labelCaptions,
    x0: toGridX(x0),
    x1: toGridX(x1),
    headingX: toGridX(x0 + inset + padding),
    headingY: toGridY(isHeadingBeside ? HEADING_GAP + 2 : (HEADING_HEIGHT - options.headingSize) / 2 + 0.5),
    notes: NO_CAPTIONS,
    firstColumnX: toGridX(left),
    columnPitch: toGridX(columnWidth + style.gutter),
    regionEndX: toGridX(columnWidth - padding),
    topPadding: toGridY(isHeadingBeside ? HEADING_GAP : HEADING_HEIGHT + (hasCellBorders ? 0 : HEADING_GAP)),
    bottomPadding: toGridY(style.bottomPadding),
    rowPitch: toGridY(style.rowPitch),
    maxExtraPitch: toGridY(style.maxStretch),
    regionY: toGridY(style.regionY),
    optionY: toGridY(style.optionY),
  };
}
