// Renders a `Drawing` as SVG. The PDF writer consumes the same data.
import type { VNode } from "preact";
import type { Drawing, Rect } from "../api.ts";

function toCssColor(color: string | undefined): string {
  return color === undefined ? "none" : `rgb(${color.split(" ").map((channel) => Math.round(255 * Number(channel)))})`;
}

export function toSvgRect(
  [left, top, right, bottom]: Rect,
  margin: number = 0,
): Record<"x" | "y" | "width" | "height", number> {
  return { x: left - margin, y: top - margin, width: right - left + 2 * margin, height: bottom - top + 2 * margin };
}

export function SvgDrawing({ drawing: { figures, runs }, className }: { drawing: Drawing; className: string }): VNode {
  return (
    <g class={className}>
      {figures.map(({ kind, corners, fill, stroke, lineWidth, radius }, index) => {
        const paintAttributes = { fill: toCssColor(fill), stroke: toCssColor(stroke), "stroke-width": lineWidth };
        const [x1, y1, x2, y2] = corners;
        return kind === "line" ? (
          <line key={index} {...{ x1, y1, x2, y2 }} {...paintAttributes} />
        ) : (
          <rect key={index} {...toSvgRect(corners)} rx={radius} {...paintAttributes} />
        );
      })}
      {runs.map(({ text, x, baseline, size, weight, color }, index) => (
        <text
          key={index}
          x={x}
          y={baseline}
          font-size={size}
          font-weight={weight === "bold" ? 700 : 400}
          fill={toCssColor(color)}
        >
          {text}
        </text>
      ))}
    </g>
  );
}
