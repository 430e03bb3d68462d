// The text format and font size of a procedural page's headings and labels.
import type { Random } from "../../../core/random.ts";
import type { Placement } from "../form.ts";
import { type Caption, createHeadingCaptions, LabelCaptionCache, toCaption } from "./captions.ts";
import { toTitleCase } from "./templates.ts";

export type LabelPlacement = Exclude<Placement, "table">;

export function isLabelBeside(placement: Placement): boolean {
  return placement === "left" || placement === "inline";
}

const NUMBERING_FORMATTERS: ((panelIndex: number) => string)[] = [
  () => "",
  (panelIndex) => `${panelIndex + 1}. `,
  (panelIndex) => `${"ABCDE"[panelIndex]}. `,
  (panelIndex) => `${["I", "II", "III", "IV", "V"][panelIndex]}. `,
  (panelIndex) => `Part ${panelIndex + 1}. `,
  (panelIndex) => `Section ${"ABCDE"[panelIndex]}: `,
];
const TITLE_FORMATTERS: ((title: string) => string)[] = [
  (title) => title,
  (title) => title.toUpperCase(),
  (title) => `${title} details`,
  (title) => `${toTitleCase(title)} Information`,
];
/** All are larger than table headers, which is how PageReader distinguishes headings from headers. */
const HEADING_FONT_SIZES = [11, 12];
const TABLE_TITLES = ["Contact", "Directory", "Personnel"];
/** Labels beside their regions are not converted to upper case, which would exceed the available width. */
const LABEL_FORMATTERS: ((label: string, placement: Placement) => string)[] = [
  (label) => label,
  (label) => `${label}:`,
  (label) => toTitleCase(label).replace(/ (Of|To|By) /, (word) => word.toLowerCase()),
  (label, placement) => (isLabelBeside(placement) ? label : label.toUpperCase()),
];
const INSTRUCTION_CAPTIONS = [
  "Complete every item that applies.",
  "Leave an item blank if you have no answer.",
  "Do not use abbreviations of your own.",
  "Tell us within 30 days if any of this changes.",
  "Check each name and phone before you sign.",
  "Give an email that is read every day.",
  "Give each name and date of birth as on official papers.",
  "Ask your manager if you are unsure.",
].map((text) => toCaption({ role: "note", text, size: 7, x: 0, y: 0 }));

/** Memoizes `computeValue` by a small integer key. */
class MemoCache<T> {
  private readonly values: (T | null)[] = Array.from({ length: 1024 }, () => null);

  constructor(private readonly computeValue: (key: number) => T) {}

  getValue(key: number): T {
    this.values[key] ??= this.computeValue(key);
    return this.values[key];
  }
}

const HEADING_STYLES = NUMBERING_FORMATTERS.flatMap((formatNumbering) =>
  TITLE_FORMATTERS.flatMap((formatTitle) =>
    HEADING_FONT_SIZES.map((size) => ({
      size,
      formatHeading: (text: string, panelIndex: number): string => formatNumbering(panelIndex) + formatTitle(text),
    })),
  ),
);
/** A margin is too narrow for numbering or a long title, so it uses the first style of the same font size. */
const toUnnumberedStyle = (styleIndex: number): number => styleIndex % HEADING_FONT_SIZES.length;
const MAX_PANEL_COUNT = 5;

const headingCache = new MemoCache((styleIndex) =>
  createHeadingCaptions(HEADING_STYLES[styleIndex].formatHeading, HEADING_STYLES[styleIndex].size, MAX_PANEL_COUNT),
);
const tableHeadingCache = new MemoCache((key) => {
  const { formatHeading, size } = HEADING_STYLES[(key / MAX_PANEL_COUNT) | 0];
  return TABLE_TITLES.map((title) =>
    toCaption({ role: "heading", text: formatHeading(title, key % MAX_PANEL_COUNT), size, x: 0, y: 0 }),
  );
});
const labelCaptionCaches = new MemoCache((labelFormatIndex): Record<LabelPlacement, LabelCaptionCache> => {
  const createCache = (placement: LabelPlacement): LabelCaptionCache =>
    new LabelCaptionCache(placement, LABEL_FORMATTERS[labelFormatIndex]);
  return {
    left: createCache("left"),
    inline: createCache("inline"),
    above: createCache("above"),
    under: createCache("under"),
    cell: createCache("cell"),
  };
});

export class Typography {
  private styleIndex = 0;
  private labelFormatIndex = 0;

  get headingSize(): number {
    return HEADING_STYLES[this.styleIndex].size;
  }

  sampleStyle(random: Random): void {
    this.styleIndex = random.nextInt(HEADING_STYLES.length);
    this.labelFormatIndex = random.nextInt(LABEL_FORMATTERS.length);
  }

  getHeadings(panelIndex: number, isInMargin: boolean): Caption[] {
    return headingCache.getValue(isInMargin ? toUnnumberedStyle(this.styleIndex) : this.styleIndex)[panelIndex];
  }

  sampleTableHeading(random: Random, panelIndex: number): Caption {
    return random.pick(tableHeadingCache.getValue(this.styleIndex * MAX_PANEL_COUNT + panelIndex));
  }

  getLabelCaptions(placement: LabelPlacement): LabelCaptionCache {
    return labelCaptionCaches.getValue(this.labelFormatIndex)[placement];
  }

  sampleInstruction(random: Random): Caption {
    return random.pick(INSTRUCTION_CAPTIONS);
  }
}
