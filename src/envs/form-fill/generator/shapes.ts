// The regions of the fields that are not single-line text. Each field is measured before page layout, since it
// determines the height of its row.
import type { Random } from "../../../core/random.ts";
import { computeMultilineHeight, countLines } from "../fit.ts";
import { END_OF_PARTS } from "../form.ts";
import { READABLE_FONT_SIZE, toGridX, toGridY, US_LETTER } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import { NO_TEXT, TICK } from "../measured-text.ts";
import { type Caption, toCaption } from "./captions.ts";
import type { CatalogItem } from "./field-catalog.ts";
import type { FieldAnswer } from "./kind-sampler.ts";
import type { PageBuilder } from "./page-builder.ts";
import { REGION_HEIGHT } from "./row-styles.ts";

const TICK_BOX_WIDTH = toGridX(9);
const TICK_BOX_HEIGHT = toGridY(9);
const OPTION_GAP = toGridX(10);
const OPTION_PITCH = toGridY(16);
/** Most values would not wrap at a greater width. */
const MAX_PARAGRAPH_WIDTH = toGridX(270);
const PARAGRAPH_FONT_SIZES = [10, 10, 10, 10, 10, 10, 10, 9, 9, 8];
/** Fits any generated code, so that the cell count does not identify a comb. */
const MIN_CELL_COUNT = 9;
const MAX_CELL_COUNT = 11;
const CELL_WIDTH = toGridX(14);
const PART_GAP = toGridX(3);
/** Wide enough for four digits at MAX_FONT_SIZE. */
const PART_WIDTHS = [toGridX(34), toGridX(38), toGridX(44), toGridX(50)];

/** The layout of one catalog item's regions on a page. */
export class FieldShape {
  /** The height in excess of REGION_HEIGHT. */
  extraHeight = 0;
  regionCount = 0;
  private width = 0;
  /** The option that is printed first. It is random, so that a model cannot learn an answer's box by position. */
  private firstOptionIndex = 0;
  // Indexed by option.
  private readonly optionOffsetsX: number[] = [];
  private readonly optionOffsetsY: number[] = [];

  private answer!: FieldAnswer;
  private measuredOptions: Caption[] | null = null;

  constructor(readonly item: CatalogItem) {}

  private get optionCaptions(): Caption[] {
    this.measuredOptions ??= this.item.options.map(({ text }) =>
      toCaption({ role: "option", text, size: 8, x: 11.5, y: 0.8 }),
    );
    return this.measuredOptions;
  }

  measureRegions(random: Random, answer: FieldAnswer, availableWidth: number): void {
    const { item } = this;
    const { value, parts } = answer;
    this.answer = answer;
    this.extraHeight = 0;
    this.regionCount = 1;
    this.width = availableWidth;
    if (isTickBox(item.kind)) {
      this.firstOptionIndex = random.nextInt(item.options.length);
      this.layOutOptions(availableWidth);
    } else if (item.kind === "multiline") {
      const fontSize = random.pick(PARAGRAPH_FONT_SIZES);
      this.width = Math.min(
        availableWidth,
        random.nextIntInRange((MAX_PARAGRAPH_WIDTH * 0.55) | 0, MAX_PARAGRAPH_WIDTH),
      );
      const extraLineCount = fontSize === READABLE_FONT_SIZE ? random.nextInt(2) : 0;
      const lineCount = Math.max(2, countLines(value, fontSize, this.width, US_LETTER) + extraLineCount);
      this.extraHeight = computeMultilineHeight(lineCount, fontSize, US_LETTER) + 1 - REGION_HEIGHT;
    } else {
      this.regionCount = parts.partCount;
    }
  }

  addToPage(random: Random, page: PageBuilder, lineIndex: number, x: number, y: number): void {
    const { item, answer } = this;
    if (isTickBox(item.kind)) {
      const captions = this.optionCaptions;
      for (let optionIndex = 0, previousIndex = END_OF_PARTS; optionIndex < captions.length; optionIndex++) {
        const [left, top] = [x + this.optionOffsetsX[optionIndex], y + this.optionOffsetsY[optionIndex]];
        const index = page.addRegion(item.kind, left, top, TICK_BOX_WIDTH, TICK_BOX_HEIGHT);
        page.addLabel(captions[optionIndex], left, top);
        page.options[index] = item.options[optionIndex].text;
        previousIndex = page.assignRegion(
          lineIndex,
          index,
          (answer.tickMask >> optionIndex) & 1 ? TICK : NO_TEXT,
          previousIndex,
        );
      }
    } else if (item.kind === "multiline") {
      page.assignRegion(
        lineIndex,
        page.addRegion("multiline", x, y, this.width, REGION_HEIGHT + this.extraHeight),
        answer.value,
      );
    } else if (item.kind === "comb") {
      const cellCount = random.nextIntInRange(MIN_CELL_COUNT, MAX_CELL_COUNT);
      const index = page.addRegion("comb", x, y, Math.min(cellCount * CELL_WIDTH, this.width), REGION_HEIGHT);
      page.regions[page.assignRegion(lineIndex, index, answer.parts.texts[0])].cells = cellCount;
    } else {
      // All parts have the same width, which is independent of the value.
      const width = random.pick(PART_WIDTHS);
      for (let partIndex = 0, previousIndex = END_OF_PARTS; partIndex < answer.parts.partCount; partIndex++) {
        const index = page.addRegion("text", x + partIndex * (width + PART_GAP), y, width, REGION_HEIGHT);
        previousIndex = page.assignRegion(lineIndex, index, answer.parts.texts[partIndex], previousIndex);
      }
    }
  }

  private layOutOptions(availableWidth: number): void {
    const captions = this.optionCaptions;
    let x = 0;
    for (let displayIndex = 0; displayIndex < captions.length; displayIndex++) {
      const optionIndex = (this.firstOptionIndex + displayIndex) % captions.length;
      const width = captions[optionIndex].x + captions[optionIndex].width;
      if (x > 0 && x + width > availableWidth) {
        x = 0;
        this.extraHeight += OPTION_PITCH;
      }
      this.optionOffsetsX[optionIndex] = x;
      this.optionOffsetsY[optionIndex] = this.extraHeight;
      x += width + OPTION_GAP;
    }
    this.regionCount = captions.length;
  }
}
