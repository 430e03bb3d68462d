// The six page templates, in points from the top left. The renderer determines their visual style.
import type { LabelRole, Placement } from "../form.ts";

export interface PrintedText {
  role: LabelRole;
  text: string;
  size: number;
  x: number;
  y: number;
  /** The point of the text that is aligned to `x`. The default is its left edge. */
  anchor?: "center" | "right";
}

export interface PanelSpec {
  placement: Placement;
  columns: number;
}

export interface TemplateSpec {
  name: string;
  staticLabels: PrintedText[];
  /** Printed after the last section if the page has enough free height. `y` is relative to the end of that section. */
  closingLabels: PrintedText[];
  /** The vertical range available to sections. */
  top: number;
  bottom: number;
  /** Rows of one section, or of two side by side. The last row repeats. */
  bands: PanelSpec[][];
  /** Space between a section's edge and its contents. */
  inset: number;
  headingSize: number;
  /** When set, headings are in a margin of this width instead of above their fields. */
  sidebarWidth?: number;
  formatHeading: (title: string, panelIndex: number) => string;
  formatLabel: (label: string, placement: Placement) => string;
}

export const LEFT_MARGIN = 40;
export const RIGHT_MARGIN = 572;
export const SIDEBAR_WIDTH = 132;
const CENTER_X = 306;

export function toTitleCase(text: string): string {
  return text.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

function createSignatureBlock(statement: string): PrintedText[] {
  return [
    { role: "note", text: statement, size: 8, x: LEFT_MARGIN, y: 6 },
    { role: "signature", text: "Signature", size: 7, x: LEFT_MARGIN, y: 48 },
    { role: "signature", text: "Date signed", size: 7, x: 400, y: 48 },
  ];
}

function createFooter(text: string, anchor?: "center"): PrintedText {
  return { role: "footer", text, size: 7, x: anchor ? CENTER_X : LEFT_MARGIN, y: 760, anchor };
}

export const TEMPLATE_SPECS: readonly TemplateSpec[] = [
  {
    name: "personnel",
    staticLabels: [
      { role: "office", text: "HUMAN RESOURCES", size: 8, x: 82, y: 42 },
      { role: "title", text: "Personnel Record", size: 20, x: 82, y: 54 },
      { role: "code", text: "HR-104", size: 10, x: RIGHT_MARGIN, y: 62, anchor: "right" },
      createFooter("Confidential. Keep in the personnel file."),
    ],
    closingLabels: createSignatureBlock("The details above are complete and correct."),
    top: 96,
    bottom: 750,
    bands: [[{ placement: "left", columns: 1 }]],
    inset: 8,
    headingSize: 11,
    sidebarWidth: SIDEBAR_WIDTH,
    formatHeading: (title) => title,
    formatLabel: (label) => label,
  },
  {
    name: "onboarding",
    staticLabels: [
      { role: "title", text: "New Hire Onboarding", size: 22, x: LEFT_MARGIN, y: 26 },
      { role: "office", text: "People Operations", size: 10, x: LEFT_MARGIN, y: 55 },
      { role: "code", text: "Form PO-12", size: 9, x: RIGHT_MARGIN, y: 56, anchor: "right" },
      createFooter("Please return this form before your first day."),
    ],
    closingLabels: createSignatureBlock("I agree to the use of these details to set up my accounts."),
    top: 94,
    bottom: 750,
    bands: [[{ placement: "above", columns: 2 }]],
    inset: 0,
    headingSize: 12,
    formatHeading: (title) => `${title} details`,
    formatLabel: (label) => label,
  },
  {
    name: "agency",
    staticLabels: [
      { role: "code", text: "Form PS-27", size: 13, x: LEFT_MARGIN, y: 50 },
      { role: "title", text: "Notice of Appointment", size: 17, x: CENTER_X, y: 42, anchor: "center" },
      { role: "office", text: "Office of Personnel Services", size: 9, x: CENTER_X, y: 64, anchor: "center" },
      { role: "note", text: "START HERE. Type or print in black ink.", size: 8, x: LEFT_MARGIN, y: 94 },
      createFooter("Previous editions are obsolete."),
    ],
    closingLabels: createSignatureBlock("I certify that the statements on this form are true and complete."),
    top: 112,
    bottom: 750,
    bands: [[{ placement: "cell", columns: 3 }]],
    inset: 4,
    headingSize: 10,
    formatHeading: (title, panelIndex) => `Part ${panelIndex + 1}. ${toTitleCase(title)} Information`,
    formatLabel: (label) => toTitleCase(label).replace(/ (Of|To) /, (word) => word.toLowerCase()),
  },
  {
    name: "application",
    staticLabels: [
      { role: "title", text: "APPLICATION FOR MEMBERSHIP", size: 17, x: CENTER_X, y: 50, anchor: "center" },
      { role: "office", text: "Staff Benefit Society", size: 11, x: CENTER_X, y: 73, anchor: "center" },
      { role: "note", text: "Please print clearly on the lines.", size: 8, x: CENTER_X, y: 104, anchor: "center" },
      createFooter("Hand the completed form to the Secretary.", "center"),
    ],
    closingLabels: createSignatureBlock("I apply to join the Society and agree to be bound by its rules."),
    top: 124,
    bottom: 746,
    bands: [[{ placement: "under", columns: 3 }]],
    inset: 0,
    headingSize: 10,
    formatHeading: (title, panelIndex) => `${["I", "II", "III", "IV"][panelIndex]}. ${title.toUpperCase()}`,
    formatLabel: (label) => label.toUpperCase(),
  },
  {
    name: "access",
    staticLabels: [
      { role: "title", text: "Site Access Request", size: 20, x: 54, y: 42 },
      { role: "office", text: "Facilities and Security", size: 10, x: 54, y: 67 },
      { role: "code", text: "FS-08", size: 14, x: 538, y: 53, anchor: "center" },
      { role: "note", text: "Allow three working days for a badge.", size: 8, x: LEFT_MARGIN, y: 96 },
      createFooter("Report a lost badge to the front desk at once."),
    ],
    closingLabels: createSignatureBlock("I will wear my badge on site and return it when I leave."),
    top: 116,
    bottom: 750,
    bands: [
      [
        { placement: "left", columns: 1 },
        { placement: "left", columns: 1 },
      ],
    ],
    inset: 8,
    headingSize: 10,
    formatHeading: (title) => toTitleCase(title),
    formatLabel: (label) => `${label}:`,
  },
  {
    name: "benefits",
    staticLabels: [
      { role: "title", text: "Benefits Enrollment", size: 19, x: LEFT_MARGIN, y: 38 },
      { role: "office", text: "Payroll and Benefits Office", size: 9, x: RIGHT_MARGIN, y: 36, anchor: "right" },
      { role: "code", text: "Form B-3", size: 9, x: RIGHT_MARGIN, y: 48, anchor: "right" },
      { role: "note", text: "Leave blank any item that does not apply.", size: 8, x: LEFT_MARGIN, y: 76 },
      createFooter("Keep a copy for your records."),
    ],
    closingLabels: createSignatureBlock("I authorize the deduction of my contributions from my pay."),
    top: 94,
    bottom: 750,
    bands: [
      [{ placement: "cell", columns: 2 }],
      [
        { placement: "above", columns: 1 },
        { placement: "under", columns: 1 },
      ],
      [{ placement: "inline", columns: 2 }],
    ],
    inset: 6,
    headingSize: 10,
    formatHeading: (title, panelIndex) => `Section ${"ABCD"[panelIndex]}: ${title}`,
    formatLabel: (label, placement) => (placement === "inline" ? `${label}:` : label),
  },
];
