// The measurements of a section's rows, in points.
import type { Placement } from "../form.ts";
import { toGridY } from "../geometry.ts";

interface RowStyle {
  labelSize: number;
  labelY: number;
  regionY: number;
  /** The equivalents of `labelY` and `regionY` for a question and its first line of tick boxes. */
  questionY: number;
  optionY: number;
  rowPitch: number;
  maxStretch: number;
  gutter: number;
  bottomPadding: number;
}

// In every style the gap from a label to its regions is less than half the gap to any other region.
// biome-ignore format: a table
export const ROW_STYLES: Record<Placement, RowStyle> = {
  left:   { labelSize: 9, labelY: 4,  regionY: 0,  questionY: 4, optionY: 4,  rowPitch: 23, maxStretch: 11, gutter: 12, bottomPadding: 2 },
  inline: { labelSize: 9, labelY: 6,  regionY: 0,  questionY: 6, optionY: 6,  rowPitch: 25, maxStretch: 5,  gutter: 14, bottomPadding: 2 },
  above:  { labelSize: 8, labelY: 0,  regionY: 10, questionY: 0, optionY: 11, rowPitch: 35, maxStretch: 8,  gutter: 18, bottomPadding: 0 },
  under:  { labelSize: 7, labelY: 19, regionY: 0,  questionY: 0, optionY: 10, rowPitch: 34, maxStretch: 12, gutter: 16, bottomPadding: 0 },
  cell:   { labelSize: 7, labelY: 4,  regionY: 13, questionY: 4, optionY: 14, rowPitch: 33, maxStretch: 5,  gutter: 0,  bottomPadding: 0 },
  table:  { labelSize: 10, labelY: 7, regionY: 3,  questionY: 0, optionY: 0,  rowPitch: 23, maxStretch: 0,  gutter: 0,  bottomPadding: 0 },
};

export const CELL_PADDING = 4;
/** The height of a section's heading row. */
export const HEADING_HEIGHT = 18;
/** In grid steps. */
export const REGION_HEIGHT = toGridY(17);
