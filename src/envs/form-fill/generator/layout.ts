// Positions the planned sections on a page, top to bottom.
import { max, min } from "../../../core/branchless.ts";
import type { Random } from "../../../core/random.ts";
import { setBox, toGridY } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import { NO_TEXT } from "../measured-text.ts";
import { CATALOG_ITEMS, CATALOG_SECTIONS, RESERVED_BOXES, UNLABELLED_ITEM } from "./field-catalog.ts";
import type { FieldAnswer } from "./kind-sampler.ts";
import type { PageBuilder } from "./page-builder.ts";
import type { Layout, Panel } from "./panels.ts";
import { REGION_HEIGHT } from "./row-styles.ts";
import { FieldShape } from "./shapes.ts";
import {
  getSlotItemId,
  getSlotLineIndex,
  getSlotSizeSourceLine,
  MAX_SLOT_COUNT,
  type SectionSlots,
  type Slot,
  type SlotPlan,
} from "./slots.ts";
import { sampleWidth } from "./widths.ts";

/** Indexed by item id. */
type AnswersByItem = readonly (FieldAnswer | null)[];

const SIGNATURE_BLOCK_HEIGHT = toGridY(58);
const BAND_GAP = toGridY(10);
const FIRST_SHAPE_ID = UNLABELLED_ITEM.id + 1;
const FIRST_RESERVED_BOX_ID = RESERVED_BOXES[0][0].id;

// Working state for the current form. `shapes` is indexed by item id.
const shapes = CATALOG_ITEMS.map((item) => new FieldShape(item));
/** Indexed by panel, then by row: the vertical offset that tall shapes in preceding rows add to the row. */
const extraOffsetBuffers = [...CATALOG_SECTIONS, null].map(() => new Int32Array(MAX_SLOT_COUNT + 1));
const ZERO_EXTRA_OFFSETS = extraOffsetBuffers.map((offsets) => offsets.slice());
let extraOffsets = ZERO_EXTRA_OFFSETS;
const extraCounts = { labelCount: 0, regionCount: 0 };
/** Flattened pairs of a profile line index and the index of a region that must stay empty for that field to succeed. */
const reservedBoxes: number[] = [];

function hasShape(itemId: number): boolean {
  return itemId >= FIRST_SHAPE_ID && itemId < FIRST_RESERVED_BOX_ID;
}

function countRows(panel: Panel, { slotCount }: SectionSlots): number {
  return ((slotCount + panel.columns - 1) / panel.columns) | 0;
}

function computeRowPitch(panel: Panel, extraPitch: number): number {
  return panel.rowPitch + min(extraPitch, panel.maxExtraPitch);
}

function computeSectionHeight(
  panels: readonly Panel[],
  plan: SlotPlan,
  panelIndex: number,
  extraPitch: number,
): number {
  const panel = panels[panelIndex];
  const rowCount = countRows(panel, plan.sections[panelIndex]);
  return (
    panel.topPadding +
    rowCount * computeRowPitch(panel, extraPitch) +
    extraOffsets[panelIndex][rowCount] +
    panel.bottomPadding
  );
}

/** Side-by-side sections both take the greater of their two heights. */
function computeBandHeight(panels: readonly Panel[], plan: SlotPlan, panelIndex: number, extraPitch: number): number {
  const height = computeSectionHeight(panels, plan, panelIndex, extraPitch);
  return panels[panelIndex].side === "left"
    ? max(height, computeSectionHeight(panels, plan, panelIndex + 1, extraPitch))
    : height;
}

function measureShapes(
  random: Random,
  panel: Panel,
  { slots, slotCount }: SectionSlots,
  answers: AnswersByItem,
  extraRowOffsets: Int32Array,
): void {
  for (let rowStart = 0, rowIndex = 0; rowStart < slotCount; rowStart += panel.columns, rowIndex++) {
    let maxExtraHeight = 0;
    for (let index = rowStart; index < min(slotCount, rowStart + panel.columns); index++) {
      const itemId = getSlotItemId(slots[index]);
      if (!hasShape(itemId)) continue;
      const shape = shapes[itemId];
      shape.measureRegions(
        random,
        answers[itemId] as FieldAnswer,
        panel.regionEndX - panel.labelCaptions.getCaption(itemId).regionX,
      );
      maxExtraHeight = max(maxExtraHeight, shape.extraHeight);
      extraCounts.regionCount += shape.regionCount - 1;
      extraCounts.labelCount += shape.item.options.length;
    }
    extraRowOffsets[rowIndex + 1] = extraRowOffsets[rowIndex] + maxExtraHeight;
  }
}

function addShape(random: Random, page: PageBuilder, panel: Panel, slot: Slot, x: number, y: number): void {
  const shape = shapes[getSlotItemId(slot)];
  const caption = panel.labelCaptions.getCaption(getSlotItemId(slot));
  const isQuestion = isTickBox(shape.item.kind);
  page.addLabel(caption, x, panel.placement === "under" && !isQuestion ? y + shape.extraHeight : y);
  shape.addToPage(
    random,
    page,
    getSlotLineIndex(slot),
    x + caption.regionX,
    y + (isQuestion ? panel.optionY : panel.regionY),
  );
}

function addSlots(
  random: Random,
  page: PageBuilder,
  panel: Panel,
  { slots, slotCount }: SectionSlots,
  extraRowOffsets: Int32Array,
  top: number,
  rowPitch: number,
): void {
  const { columns, firstColumnX, columnPitch, regionY, regionEndX, labelCaptions } = panel;
  for (let index = 0; index < slotCount; index++) {
    const slot = slots[index];
    const itemId = getSlotItemId(slot);
    const rowIndex = (index / columns) | 0;
    const x = firstColumnX + (index - rowIndex * columns) * columnPitch;
    const y = top + rowIndex * rowPitch + extraRowOffsets[rowIndex];
    if (hasShape(itemId)) {
      addShape(random, page, panel, slot, x, y);
      continue;
    }
    const caption = labelCaptions.getCaption(itemId);
    if (caption.width > 0) page.addLabel(caption, x, y);
    const width = sampleWidth(random, getSlotSizeSourceLine(slot), regionEndX - caption.regionX);
    const regionIndex = page.addRegion("text", x + caption.regionX, y + regionY, width, REGION_HEIGHT);
    // For a field, the size source is the field's profile line. For a decoy, the expected text is never read.
    if (itemId < FIRST_RESERVED_BOX_ID)
      page.assignRegion(getSlotLineIndex(slot), regionIndex, page.profile[getSlotSizeSourceLine(slot)].value);
    else reservedBoxes.push(getSlotLineIndex(slot), regionIndex);
  }
}

/**
 * Returns false, without modifying `page`, if the sections do not fit. `answers` is null if all fields are single-line
 * text.
 */
export function layOutPage(
  random: Random,
  page: PageBuilder,
  layout: Layout,
  plan: SlotPlan,
  answers: AnswersByItem | null,
): boolean {
  const { panels, staticLabels, closingLabels } = layout;
  extraCounts.labelCount = extraCounts.regionCount = 0;
  extraOffsets = answers === null ? ZERO_EXTRA_OFFSETS : extraOffsetBuffers;
  let rowCount = 0;
  for (let panelIndex = 0; panelIndex < panels.length; panelIndex++) {
    const panel = panels[panelIndex];
    if (answers !== null)
      measureShapes(random, panel, plan.sections[panelIndex], answers, extraOffsetBuffers[panelIndex]);
    rowCount += countRows(panel, plan.sections[panelIndex]);
    extraCounts.labelCount += 1 + panel.notes.length;
  }
  let freeHeight = layout.bottom - layout.top + BAND_GAP;
  for (let panelIndex = 0; panelIndex < panels.length; panelIndex++)
    if (panels[panelIndex].side !== "right") freeHeight -= computeBandHeight(panels, plan, panelIndex, 0) + BAND_GAP;
  if (freeHeight < 0) return false;
  const hasSignatureBlock = freeHeight >= SIGNATURE_BLOCK_HEIGHT + BAND_GAP;
  if (hasSignatureBlock) freeHeight -= SIGNATURE_BLOCK_HEIGHT + BAND_GAP;
  const extraPitch = (freeHeight / rowCount) | 0;

  const labelCount =
    staticLabels.length + (hasSignatureBlock ? closingLabels.length : 0) + extraCounts.labelCount + plan.captionCount;
  page.template = layout.name;
  page.beginPage(random, labelCount, plan.slotCount + extraCounts.regionCount, panels.length);
  for (let index = 0; index < staticLabels.length; index++) page.addLabel(staticLabels[index], 0, 0);

  let top = layout.top;
  let height = 0;
  for (let panelIndex = 0; panelIndex < panels.length; panelIndex++) {
    const panel = panels[panelIndex];
    const slots = plan.sections[panelIndex];
    const section = page.sections[panelIndex];
    if (panel.side !== "right") height = computeBandHeight(panels, plan, panelIndex, extraPitch);
    section.placement = panel.placement;
    section.columns = panel.columns;
    setBox(section, panel.x0, top, panel.x1 - panel.x0, height);
    page.addLabel(panel.headings[slots.sectionIndex], panel.headingX, top + panel.headingY);
    for (let index = 0; index < panel.notes.length; index++) page.addLabel(panel.notes[index], 0, top);
    addSlots(
      random,
      page,
      panel,
      slots,
      extraOffsets[panelIndex],
      top + panel.topPadding,
      computeRowPitch(panel, extraPitch),
    );
    if (panel.side !== "left") top += height + BAND_GAP;
  }
  if (hasSignatureBlock)
    for (let index = 0; index < closingLabels.length; index++) page.addLabel(closingLabels[index], 0, top);
  while (reservedBoxes.length > 0) {
    const [regionIndex, lineIndex] = [reservedBoxes.pop() as number, reservedBoxes.pop() as number];
    page.assignRegion(lineIndex, regionIndex, NO_TEXT, page.answers[lineIndex]);
  }
  return true;
}
