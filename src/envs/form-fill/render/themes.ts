// The colors and decorations of each template. Themes add no text and move no region, so changing one does not change a
// task.
import type { LabelRole } from "../form.ts";
import { HEADING_HEIGHT } from "../generator/row-styles.ts";
import { LEFT_MARGIN as LEFT, RIGHT_MARGIN as RIGHT, SIDEBAR_WIDTH } from "../generator/templates.ts";
import { type Canvas, type Color, type Paint, type Rect, toColor } from "./canvas.ts";

export interface Theme {
  /** Text colors by label role. The default is DEFAULT_COLOR. */
  textColors: Partial<Record<LabelRole, Color>>;
  /** The color of table borders and underlines. */
  lineColor: Color;
  boxPaint: Paint;
  /** The fill color of a region in a table cell or on an underline. */
  regionFill: Color;
  /** The right edge of the page's content. The default is the templates' right margin. */
  rightMargin?: number;
  drawPage(canvas: Canvas): void;
  drawSection(canvas: Canvas, frame: Rect, isHeadingBeside: boolean): void;
}

export const DEFAULT_COLOR = toColor(0x1c1c1c);
const WHITE = toColor(0xffffff);
const GREY = toColor(0x666b72);
const PALE_GREY = toColor(0xc4c9cf);
const NAVY = toColor(0x1d3557);
const TEAL = toColor(0x0f766e);
const MAROON = toColor(0x6b1d24);
const SLATE = toColor(0x333f4c);
const AMBER = toColor(0xf2b233);
const GREEN = toColor(0x23593a);

function getHeadingRect([left, top, right]: Rect): Rect {
  return [left, top, right, top + HEADING_HEIGHT];
}

function drawFooterLine(canvas: Canvas, stroke: Color, lineWidth?: number): void {
  canvas.drawLine([LEFT, 755, RIGHT, 755], stroke, lineWidth);
}

const DEFAULT_THEME: Theme = {
  textColors: {},
  lineColor: DEFAULT_COLOR,
  boxPaint: { stroke: DEFAULT_COLOR },
  regionFill: toColor(0xeef2fb),
  drawPage: () => {},
  drawSection: () => {},
};

const THEMES: Record<string, Theme> = {
  personnel: {
    ...DEFAULT_THEME,
    textColors: { title: NAVY, heading: NAVY, code: NAVY, office: GREY, footer: GREY },
    boxPaint: { stroke: toColor(0x7d8794) },
    drawPage(canvas) {
      canvas.drawRect([LEFT, 40, 72, 72], { fill: NAVY, radius: 4 });
      canvas.drawRect([51, 46, 61, 56], { fill: WHITE, radius: 5 });
      canvas.drawRect([47, 58, 65, 66], { fill: WHITE, radius: 4 });
      canvas.drawLine([LEFT, 82, RIGHT, 82], NAVY, 2);
      drawFooterLine(canvas, PALE_GREY);
    },
    drawSection(canvas, frame) {
      const [left, top, , bottom] = frame;
      canvas.drawRect([left, top, left + SIDEBAR_WIDTH - 8, bottom], { fill: toColor(0xe8edf4) });
      canvas.drawRect(frame, { stroke: PALE_GREY });
    },
  },
  onboarding: {
    ...DEFAULT_THEME,
    textColors: { title: WHITE, office: WHITE, code: WHITE, heading: TEAL, field: toColor(0x3f4650), footer: GREY },
    boxPaint: { fill: toColor(0xf5f8f8), stroke: toColor(0xa9b8b6), radius: 3 },
    drawPage(canvas) {
      canvas.drawRect([0, 0, 612, 78], { fill: TEAL });
      canvas.drawRect([0, 78, 612, 82], { fill: toColor(0x99d5cd) });
      drawFooterLine(canvas, PALE_GREY);
    },
    drawSection(canvas, [left, top, right]) {
      canvas.drawLine([left, top + HEADING_HEIGHT + 1, right, top + HEADING_HEIGHT + 1], TEAL, 0.9);
    },
  },
  agency: {
    ...DEFAULT_THEME,
    textColors: { heading: WHITE },
    drawPage(canvas) {
      canvas.drawLine([128, 36, 128, 82], DEFAULT_COLOR, 1.2);
      canvas.drawLine([484, 36, 484, 82], DEFAULT_COLOR, 1.2);
      canvas.drawLine([LEFT, 82, RIGHT, 82], DEFAULT_COLOR, 2.4);
      canvas.drawLine([LEFT, 86, RIGHT, 86], DEFAULT_COLOR);
      // A form-tracking bar code.
      let x = 496;
      for (const [index, width] of [..."2112321113122131121321123112213121"].map(Number).entries()) {
        if (index % 2 === 0) canvas.drawRect([x, 46, x + width * 1.3, 72], { fill: DEFAULT_COLOR });
        x += width * 1.3;
      }
      drawFooterLine(canvas, DEFAULT_COLOR, 1.2);
    },
    drawSection(canvas, frame) {
      canvas.drawRect(getHeadingRect(frame), { fill: DEFAULT_COLOR, stroke: DEFAULT_COLOR });
    },
  },
  application: {
    ...DEFAULT_THEME,
    textColors: { title: MAROON, heading: MAROON, field: toColor(0x45403c), note: toColor(0x45403c), footer: GREY },
    regionFill: toColor(0xfaf7f0),
    drawPage(canvas) {
      canvas.drawRect([20, 20, 592, 778], { stroke: MAROON, lineWidth: 1.6 });
      canvas.drawRect([24, 24, 588, 774], { stroke: MAROON, lineWidth: 0.4 });
      canvas.drawLine([206, 94, 298, 94], MAROON);
      canvas.drawLine([314, 94, 406, 94], MAROON);
      canvas.drawRect([303.5, 91.5, 308.5, 96.5], { fill: MAROON, radius: 2.5 });
    },
    drawSection(canvas, [left, top, right]) {
      canvas.drawLine([left, top + HEADING_HEIGHT - 1, right, top + HEADING_HEIGHT - 1], MAROON, 0.9);
      canvas.drawLine([left, top + HEADING_HEIGHT + 1, right, top + HEADING_HEIGHT + 1], MAROON, 0.3);
    },
  },
  access: {
    ...DEFAULT_THEME,
    textColors: { title: WHITE, office: AMBER, code: SLATE, heading: SLATE, footer: GREY },
    boxPaint: { fill: WHITE, stroke: SLATE },
    drawPage(canvas) {
      canvas.drawRect([LEFT, 32, 504, 86], { fill: SLATE });
      canvas.drawRect([504, 32, RIGHT, 86], { fill: AMBER });
      drawFooterLine(canvas, AMBER, 1.5);
    },
    drawSection(canvas, frame) {
      canvas.drawRect(frame, { fill: toColor(0xf6f6f4) });
      canvas.drawRect(getHeadingRect(frame), { fill: toColor(0xfbe3ae) });
      canvas.drawRect(frame, { stroke: SLATE, lineWidth: 0.9 });
    },
  },
  benefits: {
    ...DEFAULT_THEME,
    textColors: { title: GREEN, heading: GREEN, office: GREY, footer: GREY },
    lineColor: toColor(0x55705f),
    boxPaint: { stroke: toColor(0x55705f) },
    regionFill: toColor(0xf2f7f3),
    drawPage(canvas) {
      canvas.drawRect([LEFT, 64, RIGHT, 69], { fill: GREEN });
      drawFooterLine(canvas, GREEN);
    },
    drawSection(canvas, frame) {
      canvas.drawRect(getHeadingRect(frame), { fill: toColor(0xd9e9dd) });
      canvas.drawRect(frame, { stroke: toColor(0x55705f) });
    },
  },
};

/** Returns the default theme for an unknown `template`, so that a task stored by another release can still be drawn. */
export function getTheme(template: string): Theme {
  return Object.hasOwn(THEMES, template) ? THEMES[template] : DEFAULT_THEME;
}
