// Text that is measured once, in grid units, so that form layout needs only additions.
import { EncodedString } from "../../../encoding/encoded-string.ts";
import { measureText, UNITS_PER_EM } from "../font.ts";
import { isBoldRole, LABEL_ROLES, type LabelRole, type Placement } from "../form.ts";
import { toGridX, toGridY } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import { CATALOG_ITEMS, CATALOG_SECTIONS, type CatalogItem } from "./field-catalog.ts";
import { CELL_PADDING, ROW_STYLES } from "./row-styles.ts";
import type { PrintedText } from "./templates.ts";

/**
 * Measured text at an offset from its parent element. `height` is the font size. A field's caption also has `regionX`,
 * where its region starts; a caption with empty text represents an unlabelled region.
 */
export interface Caption {
  text: EncodedString;
  /** An index in LABEL_ROLES. */
  roleIndex: number;
  x: number;
  y: number;
  width: number;
  height: number;
  regionX: number;
}

const LABEL_GAP = 4;
const LABEL_COLUMN_WIDTH = 76;

function measureTextWidth(text: string, fontSize: number, role: LabelRole): number {
  return (measureText(text, isBoldRole(role) ? "bold" : "regular") * fontSize) / UNITS_PER_EM;
}

export function toCaption({ role, text, size: fontSize, x, y, anchor }: PrintedText): Caption {
  const width = measureTextWidth(text, fontSize, role);
  const left = x - (anchor === "right" ? width : anchor === "center" ? width / 2 : 0);
  return {
    text: new EncodedString(text),
    roleIndex: LABEL_ROLES.indexOf(role),
    x: toGridX(left),
    y: toGridY(y),
    width: toGridX(width),
    height: toGridY(fontSize),
    regionX: 0,
  };
}

export function positionCaption({ text, roleIndex, width, height }: Caption, x: number, y: number): Caption {
  return { text, roleIndex, x, y, width, height, regionX: 0 };
}

/** The captions of a page's field labels for one placement. Each is measured on first use. */
export class LabelCaptionCache {
  private readonly captions: (Caption | null)[] = CATALOG_ITEMS.map(() => null);

  constructor(
    private readonly placement: Placement,
    private readonly formatLabel: (label: string, placement: Placement) => string,
  ) {}

  getCaption(itemId: number): Caption {
    return this.captions[itemId] ?? this.measureCaption(CATALOG_ITEMS[itemId]);
  }

  private measureCaption({ id, kind, label }: CatalogItem): Caption {
    const { placement } = this;
    const { labelSize: fontSize, labelY, questionY } = ROW_STYLES[placement];
    const text = label && this.formatLabel(label, placement);
    const y = isTickBox(kind) ? questionY : labelY;
    const margin = placement === "cell" || placement === "table" ? CELL_PADDING : 0;
    const labelExtent = text === "" ? 0 : measureTextWidth(text, fontSize, "field") + LABEL_GAP;
    const regionX =
      placement === "left" ? Math.max(LABEL_COLUMN_WIDTH, labelExtent) : placement === "inline" ? labelExtent : margin;
    const caption = toCaption(
      placement === "left"
        ? { role: "field", text, size: fontSize, x: regionX - LABEL_GAP, y, anchor: "right" }
        : { role: "field", text, size: fontSize, x: margin, y },
    );
    caption.regionX = toGridX(regionX);
    this.captions[id] = caption;
    return caption;
  }
}

/** Returns heading captions indexed by panel, then by index in CATALOG_SECTIONS. */
export function createHeadingCaptions(
  formatHeading: (title: string, panelIndex: number) => string,
  fontSize: number,
  panelCount: number = CATALOG_SECTIONS.length,
): Caption[][] {
  return Array.from({ length: panelCount }, (_, panelIndex) =>
    CATALOG_SECTIONS.map(({ title }) =>
      toCaption({ role: "heading", text: formatHeading(title, panelIndex), size: fontSize, x: 0, y: 0 }),
    ),
  );
}
