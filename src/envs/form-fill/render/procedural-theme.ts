// The theme of a procedural page. It is seeded by the page's title, so a stored task always renders identically.
import { h32 } from "../../../core/hash.ts";
import { Random } from "../../../core/random.ts";
import { type Form, LABEL_ROLES, type LabelRole } from "../form.ts";
import { PROCEDURAL_SIDEBAR_WIDTH } from "../generator/layout-grammar.ts";
import { HEADING_HEIGHT } from "../generator/row-styles.ts";
import { PAGE_WIDTH } from "../geometry.ts";
import { type Canvas, type Rect, toColor } from "./canvas.ts";
import { toRect } from "./draw-entries.ts";
import type { Theme } from "./themes.ts";

const WHITE = toColor(0xffffff);
const GREY = toColor(0x666b72);
/** Each palette has four shades: dark, medium, light and lightest. */
const PALETTES = [
  [0x1f3a5f, 0x8194ad, 0xdce5f1, 0xf1f5fa],
  [0x202020, 0x707070, 0xe2e2e2, 0xf3f3f3],
  [0x2f5233, 0x86a189, 0xdde9dc, 0xf2f7f1],
  [0x7a2e1d, 0xb98d80, 0xf3e0d8, 0xfbf4f0],
  [0x4a2c6d, 0x9c89b5, 0xe6def1, 0xf6f3fa],
  [0x0b5563, 0x74a3ab, 0xd6eaed, 0xeff7f8],
].map((palette) => palette.map(toColor));

export function createProceduralTheme({ labels, roles, sections }: Form): Theme {
  const filterLabelsByRole = (...includedRoles: LabelRole[]): Form["labels"] =>
    labels.filter((_, index) => includedRoles.includes(LABEL_ROLES[roles[index]]));
  const random = new Random();
  random.seed(
    h32(
      String(
        filterLabelsByRole("title", "code")
          .map(({ text }) => text.text)
          .sort(),
      ),
    ),
  );
  const [darkColor, mediumColor, lightColor, lightestColor] = random.pick(PALETTES);
  const hasBanner = random.nextBoolean(0.35);
  const headingStyle = random.pick(["dark", "pale", "ruled"] as const);
  const hasFrames = headingStyle !== "ruled" && random.nextBoolean(0.6);
  const left = Math.min(...sections.map((section) => toRect(section)[0]));
  const right = PAGE_WIDTH - left;
  const headerBottom =
    Math.max(0, ...filterLabelsByRole("title", "office", "code").map((label) => toRect(label)[3])) + 7;
  const headerTextColor = hasBanner ? WHITE : darkColor;

  function drawSection(canvas: Canvas, frame: Rect, isHeadingBeside: boolean): void {
    const [x0, top, x1, bottom] = frame;
    const headingRect: Rect = isHeadingBeside
      ? [x0, top, x0 + PROCEDURAL_SIDEBAR_WIDTH - 8, bottom]
      : [x0, top, x1, top + HEADING_HEIGHT];
    if (headingStyle !== "ruled")
      canvas.drawRect(headingRect, { fill: headingStyle === "dark" ? darkColor : lightColor });
    else if (isHeadingBeside) canvas.drawLine([x0, top, x1, top], darkColor, 1);
    else canvas.drawLine([x0, headingRect[3], x1, headingRect[3]], darkColor, 1);
    if (hasFrames) canvas.drawRect(frame, { stroke: mediumColor });
  }

  return {
    textColors: {
      title: headerTextColor,
      office: hasBanner ? WHITE : GREY,
      code: headerTextColor,
      heading: headingStyle === "dark" ? WHITE : darkColor,
      footer: GREY,
    },
    lineColor: random.pick([darkColor, mediumColor]),
    boxPaint: random.pick([
      { stroke: darkColor },
      { stroke: mediumColor, fill: lightestColor },
      { stroke: mediumColor, radius: 2 },
    ]),
    regionFill: lightestColor,
    rightMargin: right,
    drawPage(canvas) {
      if (hasBanner) canvas.drawRect([0, 0, PAGE_WIDTH, headerBottom], { fill: darkColor });
      else canvas.drawLine([left, headerBottom, right, headerBottom], darkColor, 1.6);
      canvas.drawLine([left, 759, right, 759], mediumColor);
    },
    drawSection,
  };
}
