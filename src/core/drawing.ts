// A vector drawing as plain data, which both a PDF and the viewer's page can display.

export type FontWeight = "regular" | "bold";

/** Red, green and blue from 0 to 1, as PDF operands. */
export type Color = `${number} ${number} ${number}`;

/** In points, from the top left of the page. */
export type Rect = readonly [left: number, top: number, right: number, bottom: number];

export interface Paint {
  fill?: Color;
  stroke?: Color;
  lineWidth?: number;
  radius?: number;
}

export interface TextStyle {
  size: number;
  weight: FontWeight;
  color: Color;
}

export interface Figure extends Paint {
  /** A line runs from the first corner to the second. */
  kind: "rect" | "line";
  corners: Rect;
  lineWidth: number;
}

export interface TextRun extends TextStyle {
  text: string;
  x: number;
  baseline: number;
}

/** The text runs are painted after all the figures. */
export interface Drawing {
  figures: Figure[];
  runs: TextRun[];
}
