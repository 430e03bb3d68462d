import type { WidgetKind } from "../../imported/template.ts";
import { PDFDict, type PDFObject, PDFRawStream } from "../pdf-lib.ts";
import { getEntry, getInheritedEntry, listAncestors, readArray, readNumber, readText } from "./objects.ts";
import { type Bounds, readBounds, toQuarterTurns } from "./page-transform.ts";

export interface PdfWidget {
  kind: WidgetKind;
  bounds: Bounds;
  /** The number of clockwise quarter turns that make the widget's text upright. */
  quarterTurns: number;
  /** The fully qualified field name, with dots between its components. */
  fieldName: string;
  tooltip: string;
  /** The maximum character count, or 0 for no limit. */
  maxLength: number;
  /** The options of a combo box or list box. */
  choices: string[];
  /** The export value of a tick box when it is ticked. */
  onState: string;
  /** The text value that is saved in the PDF. */
  value: string;
  /** The JavaScript that formats its value. */
  formatScript: string;
  /** The appearance stream for a blank form, if the PDF has one. */
  blankAppearance: PDFRawStream | undefined;
}

// Annotation flags, then field flags, from the PDF standard.
const HIDDEN_FLAGS = (1 << 1) | (1 << 5);
const READ_ONLY_FLAG = 1;
const MULTILINE_FLAG = 1 << 12;
const RADIO_FLAG = 1 << 15;
const PUSH_BUTTON_FLAG = 1 << 16;
const COMB_FLAG = 1 << 24;

function getWidgetKind(widget: PDFDict, maxLength: number): WidgetKind {
  const type = readText(getInheritedEntry(widget, "FT"));
  const flags = readNumber(getInheritedEntry(widget, "Ff"));
  if (readNumber(getEntry(widget, "F")) & HIDDEN_FLAGS) return "hidden";
  if (type === "Sig") return "signature";
  if (type === "Btn" && flags & PUSH_BUTTON_FLAG) return "button";
  // PDF readers do not allow input in a widget without a field type.
  if (flags & READ_ONLY_FLAG || !["Btn", "Tx", "Ch"].includes(type)) return "read_only";
  if (type === "Btn") return flags & RADIO_FLAG ? "radio" : "checkbox";
  if (type === "Tx" && flags & MULTILINE_FLAG) return "multiline";
  return type === "Tx" && flags & COMB_FLAG && maxLength > 0 ? "comb" : "text";
}

function findBlankAppearance(
  kind: WidgetKind,
  normalAppearance: PDFObject | undefined,
  value: string,
): PDFRawStream | undefined {
  if (kind === "hidden" || kind === "button") return undefined;
  const isBlank = kind === "read_only" || value === "";
  const stream = normalAppearance instanceof PDFDict ? getEntry(normalAppearance, "Off") : isBlank && normalAppearance;
  return stream instanceof PDFRawStream ? stream : undefined;
}

function readWidget(widget: PDFDict): PdfWidget {
  const maxLength = Math.max(Math.floor(readNumber(getInheritedEntry(widget, "MaxLen"))), 0);
  const kind = getWidgetKind(widget, maxLength);
  const isButton = readText(getInheritedEntry(widget, "FT")) === "Btn";
  const normalAppearance = getEntry(widget, "AP", "N");
  // An option is its text, or a pair of its export value and its text.
  const options = readArray(getInheritedEntry(widget, "Opt")).map((option) => readText(readArray(option)[1] ?? option));
  const stateName =
    (normalAppearance instanceof PDFDict ? normalAppearance.keys() : []).map(readText).find((name) => name !== "Off") ??
    "";
  const storedValue = getInheritedEntry(widget, "V");
  const value = isButton ? "" : readText(readArray(storedValue)[0] ?? storedValue).trim();
  return {
    kind,
    bounds: readBounds(getEntry(widget, "Rect")),
    quarterTurns: toQuarterTurns(readNumber(getEntry(widget, "MK", "R"))),
    fieldName: listAncestors(widget)
      .map((ancestor) => readText(getEntry(ancestor, "T")))
      .filter((name) => name !== "")
      .reverse()
      .join("."),
    tooltip: readText(getInheritedEntry(widget, "TU")),
    maxLength,
    choices: isButton ? [] : options,
    // If a button has options, its state names are indexes into them.
    onState: (/^\d+$/.test(stateName) && options[Number(stateName)]) || stateName,
    value,
    formatScript: readText(getInheritedEntry(widget, "AA", "F", "JS")),
    blankAppearance: findBlankAppearance(kind, normalAppearance, value),
  };
}

/** Returns the widgets in annotation order, which is usually the tab order. */
export function readWidgets(page: PDFDict): PdfWidget[] {
  return [...new Set(readArray(getEntry(page, "Annots")))]
    .filter((annotation) => annotation instanceof PDFDict)
    .filter((annotation) => readText(getEntry(annotation, "Subtype")) === "Widget")
    .map(readWidget);
}
