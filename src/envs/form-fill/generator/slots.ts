// Shuffles the sections, and the fields and decoys within each section.
import type { Random } from "../../../core/random.ts";
import {
  CATALOG_ITEMS,
  CATALOG_SECTIONS,
  type CatalogItem,
  RESERVED_BOXES,
  TEXT_FIELDS,
  UNLABELLED_ITEM,
} from "./field-catalog.ts";
import type { KindSampler } from "./kind-sampler.ts";
import { DECOY_LINE_INDEX } from "./page-builder.ts";
import { pickUnusedIndex } from "./pick-unused-index.ts";
import type { ProfileSampler } from "./profile-sampler.ts";
import { type ContactTable, NO_CELL } from "./tables.ts";

/** One entry of a section, packed into an integer so that shuffling moves a single word. */
export type Slot = number;

/** The maximum number of slots in one section. */
export const MAX_SLOT_COUNT = 32;
const DECOYS_PER_SECTION = 2;
const UNLABELLED_PROBABILITY = 0.12;

function toSlot(lineIndex: number, sizeSourceLine: number, item: CatalogItem): Slot {
  return (lineIndex << 16) | (sizeSourceLine << 8) | item.id;
}

/** The index of the profile line that the slot belongs to, or DECOY_LINE_INDEX. */
export function getSlotLineIndex(slot: Slot): number {
  return slot >> 16;
}

/** The profile line whose width limits apply to the slot: the field's line, or a random line for a decoy. */
export function getSlotSizeSourceLine(slot: Slot): number {
  return (slot >> 8) & 0xff;
}

/** An index in CATALOG_ITEMS. */
export function getSlotItemId(slot: Slot): number {
  return slot & 0xff;
}

function computeDecoyCount(fieldCount: number): number {
  return Math.max(2, ((fieldCount + 1) / 3) | 0);
}

export class SectionSlots {
  /** In reading order. */
  readonly slots: Slot[] = Array.from({ length: MAX_SLOT_COUNT }, () => 0);
  slotCount = 0;
  decoyCount = 0;
  /** The bit mask of the text items that the section already shows or must not show. */
  usedItemMask = 0;

  constructor(readonly sectionIndex: number) {}

  /** Moves the slot at `insertIndex` to the end, which keeps the order uniformly random. */
  insertSlot(insertIndex: number, lineIndex: number, sizeSourceLine: number, item: CatalogItem): void {
    const { slots } = this;
    slots[this.slotCount++] = slots[insertIndex];
    slots[insertIndex] = toSlot(lineIndex, sizeSourceLine, item);
    this.usedItemMask |= item.bit;
  }
}

const slotsBySection = CATALOG_SECTIONS.map((_, sectionIndex) => new SectionSlots(sectionIndex));
/** A table is laid out as a section whose regions are unlabelled. */
export const TABLE_SLOTS = new SectionSlots(0);

/** The first `sectionCount` of `sections` are on the page, in reading order. */
const slotPlan = { sections: [...slotsBySection, TABLE_SLOTS], sectionCount: 0, slotCount: 0, captionCount: 0 };
export type SlotPlan = typeof slotPlan;

// Working state for the current form: the profile lines that are in sections, and those that are single-line text.
const sectionLineIndexes = new Int32Array(TEXT_FIELDS.length);
const textLineIndexes = new Int32Array(TEXT_FIELDS.length);
const lineCounts = { sectionLineCount: 0, textLineCount: 0 };

function addSlot(random: Random, lineIndex: number, sizeSourceLine: number, item: CatalogItem): void {
  const sectionSlots = slotsBySection[item.sectionIndex];
  sectionSlots.insertSlot(random.nextInt(sectionSlots.slotCount + 1), lineIndex, sizeSourceLine, item);
}

/** Adds a decoy that is either unlabelled or has a label for which the profile has no value. */
function addTextDecoy(random: Random, sectionSlots: SectionSlots, sizeSourceLine: number): void {
  const insertIndex = random.nextInt(sectionSlots.slotCount + 1);
  const { textItems } = CATALOG_SECTIONS[sectionSlots.sectionIndex];
  let item = UNLABELLED_ITEM;
  // An unlabelled box at the start of a section would look like a printing error.
  if (random.nextBoolean(UNLABELLED_PROBABILITY) && insertIndex > 0) slotPlan.captionCount--;
  else item = textItems[pickUnusedIndex(random, sectionSlots.usedItemMask, textItems.length)];
  sectionSlots.insertSlot(insertIndex, DECOY_LINE_INDEX, sizeSourceLine, item);
}

function addFields(random: Random, itemIds: Int32Array, fieldCount: number, table: ContactTable | null): void {
  lineCounts.sectionLineCount = lineCounts.textLineCount = 0;
  for (let lineIndex = 0; lineIndex < fieldCount; lineIndex++)
    if (itemIds[lineIndex] < TEXT_FIELDS.length) textLineIndexes[lineCounts.textLineCount++] = lineIndex;
  TABLE_SLOTS.slotCount = table === null ? 0 : table.cellCount;
  for (let cellIndex = 0; cellIndex < TABLE_SLOTS.slotCount; cellIndex++)
    TABLE_SLOTS.slots[cellIndex] = toSlot(
      DECOY_LINE_INDEX,
      textLineIndexes[random.nextInt(lineCounts.textLineCount)],
      UNLABELLED_ITEM,
    );
  for (let lineIndex = 0; lineIndex < fieldCount; lineIndex++) {
    const cellIndex = table === null ? NO_CELL : table.cellIndexByItem[itemIds[lineIndex]];
    if (cellIndex !== NO_CELL) {
      TABLE_SLOTS.slots[cellIndex] = toSlot(lineIndex, lineIndex, UNLABELLED_ITEM);
      continue;
    }
    addSlot(random, lineIndex, lineIndex, CATALOG_ITEMS[itemIds[lineIndex]]);
    sectionLineIndexes[lineCounts.sectionLineCount++] = lineIndex;
  }
}

function addDecoys(random: Random, { itemIds, kindSampler }: ProfileSampler): number {
  const { sectionLineCount, textLineCount } = lineCounts;
  let sectionMask = 0;
  let decoyCapacity = 0;
  for (let sectionIndex = 0; sectionIndex < slotsBySection.length; sectionIndex++) {
    if (slotsBySection[sectionIndex].slotCount === 0) continue;
    sectionMask |= 1 << sectionIndex;
    decoyCapacity += DECOYS_PER_SECTION;
  }
  const decoyCount = Math.min(decoyCapacity, computeDecoyCount(sectionLineCount));
  // Decoys are added for each kind; otherwise the only region of a kind could be filled without reading its label.
  let addedCount = kindSampler === null ? 0 : addNonTextDecoys(random, kindSampler, (decoyCount + 1) >> 1, sectionMask);
  // Profile lines are in random order, so iterating over them distributes decoys in proportion to each section's field
  // count.
  for (let index = random.nextInt(sectionLineCount); addedCount < decoyCount; index = (index + 1) % sectionLineCount) {
    const sectionSlots = slotsBySection[CATALOG_ITEMS[itemIds[sectionLineIndexes[index]]].sectionIndex];
    if (sectionSlots.decoyCount === DECOYS_PER_SECTION) continue;
    addTextDecoy(random, sectionSlots, textLineIndexes[random.nextInt(textLineCount)]);
    sectionSlots.decoyCount++;
    addedCount++;
  }
  return decoyCount;
}

function addNonTextDecoys(random: Random, kindSampler: KindSampler, maxCount: number, sectionMask: number): number {
  let addedCount = 0;
  for (let fieldIndex = kindSampler.selectedItemCount - 1; fieldIndex >= 0 && addedCount < maxCount; fieldIndex--) {
    const item = kindSampler.sampleDecoy(random, kindSampler.selectedItemIds[fieldIndex], sectionMask);
    if (item === null) continue;
    addSlot(random, DECOY_LINE_INDEX, 0, item);
    addedCount++;
  }
  return addedCount;
}

function addReservedBoxes(random: Random, itemIds: Int32Array, targetCount: number): number {
  const { sectionLineCount, textLineCount } = lineCounts;
  const startIndex = random.nextInt(sectionLineCount);
  let addedCount = 0;
  for (let offset = 0; offset < sectionLineCount && addedCount < targetCount; offset++) {
    const lineIndex = sectionLineIndexes[(startIndex + offset) % sectionLineCount];
    if (itemIds[lineIndex] >= TEXT_FIELDS.length) continue;
    addSlot(
      random,
      lineIndex,
      textLineIndexes[random.nextInt(textLineCount)],
      random.pick(RESERVED_BOXES[itemIds[lineIndex]]),
    );
    addedCount++;
  }
  return addedCount;
}

function insertSectionAtRandom(random: Random, slots: SectionSlots): void {
  if (slots.slotCount === 0) return;
  const insertIndex = random.nextInt(slotPlan.sectionCount + 1);
  slotPlan.sections[slotPlan.sectionCount++] = slotPlan.sections[insertIndex];
  slotPlan.sections[insertIndex] = slots;
}

/** The result is a shared object that is valid until the next call. */
export function planSlots(
  random: Random,
  profileSampler: ProfileSampler,
  fieldCount: number,
  table: ContactTable | null,
): SlotPlan {
  const { itemIds, kindSampler } = profileSampler;
  for (let sectionIndex = 0; sectionIndex < slotsBySection.length; sectionIndex++) {
    const slots = slotsBySection[sectionIndex];
    slots.slotCount = slots.decoyCount = 0;
    slots.usedItemMask = table === null ? 0 : table.itemMaskBySection[sectionIndex];
  }
  addFields(random, itemIds, fieldCount, table);
  slotPlan.captionCount = 0;
  const extraSlotCount =
    addDecoys(random, profileSampler) +
    (kindSampler === null ? 0 : addReservedBoxes(random, itemIds, kindSampler.reservedBoxCount));
  slotPlan.captionCount += lineCounts.sectionLineCount + extraSlotCount;
  slotPlan.slotCount = lineCounts.sectionLineCount + extraSlotCount + TABLE_SLOTS.slotCount;

  slotPlan.sectionCount = 0;
  for (let sectionIndex = 0; sectionIndex < slotsBySection.length; sectionIndex++)
    insertSectionAtRandom(random, slotsBySection[sectionIndex]);
  insertSectionAtRandom(random, TABLE_SLOTS);
  return slotPlan;
}
