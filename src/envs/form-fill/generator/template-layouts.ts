// Compiles each of the six templates into layouts on first use.
import type { Placement } from "../form.ts";
import { toGridY } from "../geometry.ts";
import { createHeadingCaptions, LabelCaptionCache, toCaption } from "./captions.ts";
import { CATALOG_SECTIONS } from "./field-catalog.ts";
import { type Layout, PANEL_GAP, type Panel, type PanelOptions, toPanel } from "./panels.ts";
import { LEFT_MARGIN, type PanelSpec, RIGHT_MARGIN, TEMPLATE_SPECS, type TemplateSpec } from "./templates.ts";

const CENTER_X = (LEFT_MARGIN + RIGHT_MARGIN) / 2;

function buildPanelsBySectionCount(spec: TemplateSpec): Panel[][] {
  const { inset, sidebarWidth = 0, headingSize } = spec;
  const headings = createHeadingCaptions(spec.formatHeading, headingSize);
  // Panels with the same placement share one caption cache, which improves CPU cache locality.
  const captionsByPlacement: Partial<Record<Placement, LabelCaptionCache>> = {};
  const createPanel = ({ placement, columns }: PanelSpec, side: PanelOptions["side"], panelIndex: number): Panel => {
    captionsByPlacement[placement] ??= new LabelCaptionCache(placement, spec.formatLabel);
    const x0 = side === "right" ? CENTER_X + PANEL_GAP / 2 : LEFT_MARGIN;
    const x1 = side === "left" ? CENTER_X - PANEL_GAP / 2 : RIGHT_MARGIN;
    const textOptions = { headingSize, headings: headings[panelIndex], labelCaptions: captionsByPlacement[placement] };
    return toPanel({ placement, columns, x0, x1, side, inset, sidebarWidth, ...textOptions });
  };

  const panelsBySectionCount: Panel[][] = [[]];
  for (let bandIndex = 0; panelsBySectionCount.length <= CATALOG_SECTIONS.length; bandIndex++) {
    const panelIndex = panelsBySectionCount.length - 1;
    const precedingPanels = panelsBySectionCount[panelIndex];
    const [firstSpec, secondSpec] = spec.bands[Math.min(bandIndex, spec.bands.length - 1)];
    // A section without an adjacent section spans the full width.
    const fullWidthSpec = secondSpec ? { ...firstSpec, columns: firstSpec.columns * 2 } : firstSpec;
    panelsBySectionCount.push([...precedingPanels, createPanel(fullWidthSpec, "both", panelIndex)]);
    if (secondSpec)
      panelsBySectionCount.push([
        ...precedingPanels,
        createPanel(firstSpec, "left", panelIndex),
        createPanel(secondSpec, "right", panelIndex + 1),
      ]);
  }
  return panelsBySectionCount;
}

function compileTemplate(spec: TemplateSpec): Layout[] {
  const [staticLabels, closingLabels] = [spec.staticLabels.map(toCaption), spec.closingLabels.map(toCaption)];
  const [top, bottom] = [toGridY(spec.top), toGridY(spec.bottom)];
  return buildPanelsBySectionCount(spec).map((panels) => ({
    name: spec.name,
    staticLabels,
    closingLabels,
    top,
    bottom,
    panels,
  }));
}

const compiledLayouts: (Layout[] | null)[] = TEMPLATE_SPECS.map(() => null);

export const TEMPLATE_COUNT = TEMPLATE_SPECS.length;

export function getTemplateLayout(templateIndex: number, sectionCount: number): Layout {
  compiledLayouts[templateIndex] ??= compileTemplate(TEMPLATE_SPECS[templateIndex]);
  return compiledLayouts[templateIndex][sectionCount];
}
