import type { PageSize } from "../../geometry.ts";
import type { Rect } from "../canvas.ts";
import type { PDFObject } from "../pdf-lib.ts";
import { readArray, readNumber } from "./objects.ts";

export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];
/** In PDF user space, where y increases upward. */
export type Bounds = readonly [left: number, bottom: number, right: number, top: number];

/** Rotation matrices, indexed by the number of clockwise quarter turns. */
export const ROTATION_MATRICES: readonly Matrix[] = [
  [1, 0, 0, 1, 0, 0],
  [0, -1, 1, 0, 0, 0],
  [-1, 0, 0, -1, 0, 0],
  [0, 1, -1, 0, 0, 0],
];

export function toQuarterTurns(degrees: number): number {
  return Math.round(degrees / 90) & 3;
}

/** A PDF rectangle may be specified by any two opposite corners. */
function normalizeBounds(x0 = 0, y0 = 0, x1 = 0, y1 = 0): Bounds {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
}

export function readBounds(object: PDFObject | undefined): Bounds {
  return normalizeBounds(...readArray(object).slice(0, 4).map(readNumber));
}

export function transformBounds([x0, y0, x1, y1]: Bounds, [a, b, c, d, e, f]: Matrix): Bounds {
  return normalizeBounds(a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f);
}

/** Returns `matrix` followed by the scale and translation that map `source` onto `target`. */
export function computeFitMatrix(source: Bounds, matrix: Matrix, target: Bounds): Matrix {
  const [left, bottom, right, top] = transformBounds(source, matrix);
  const scaleX = (target[2] - target[0]) / (right - left);
  const scaleY = (target[3] - target[1]) / (top - bottom);
  const [a, b, c, d, e, f] = matrix;
  return [
    a * scaleX,
    b * scaleY,
    c * scaleX,
    d * scaleY,
    (e - left) * scaleX + target[0],
    (f - bottom) * scaleY + target[1],
  ];
}

/** Maps a page to its displayed form: cropped to `visibleBounds`, rotated, and scaled to an integer size in points. */
export class PageTransform {
  readonly size: PageSize;
  /** Maps the page's user space to a page of `size`. */
  readonly matrix: Matrix;

  constructor(
    readonly visibleBounds: Bounds,
    readonly quarterTurns: number,
    pointsPerUnit: number,
  ) {
    const [left, bottom, right, top] = transformBounds(visibleBounds, ROTATION_MATRICES[quarterTurns]);
    const [width, height] = [right - left, top - bottom].map((side) => Math.round(side * pointsPerUnit));
    this.size = { width, height };
    this.matrix = computeFitMatrix(visibleBounds, ROTATION_MATRICES[quarterTurns], [0, 0, width, height]);
  }

  toPageRect(bounds: Bounds): Rect {
    const [left, bottom, right, top] = transformBounds(bounds, this.matrix);
    return [left, this.size.height - top, right, this.size.height - bottom];
  }
}
