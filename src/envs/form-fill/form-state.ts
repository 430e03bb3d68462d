import { max, min } from "../../core/branchless.ts";
import { ALIGNMENTS, type WriteAction } from "./actions.ts";
import { computeMaxFontSize } from "./fit.ts";
import { END_OF_PARTS, type Form, MAX_REGION_COUNT, SMALL_ID_RANGE } from "./form.ts";
import { READABLE_FONT_SIZE } from "./geometry.ts";
import { type MeasuredText, NO_TEXT } from "./measured-text.ts";
import type { RegionEntry } from "./view.ts";

export type RegionVerdict = "correct" | "empty" | "wrong_value" | "alignment" | "overflow" | "too_small" | "not_empty";

export const NO_REGION = -1;

// A region's text format, packed into one byte. An empty region is 0.
const FONT_SIZE_MASK = 0b1111;
const ALIGNMENT_SHIFT = 4;
const ALIGNMENT_MASK = 0b11 << ALIGNMENT_SHIFT;
const OVERFLOW_FLAG = 1 << 6;
const TOO_SMALL_FLAG = 1 << 7;

/** The text written on a form, and the verdict for each field. Regions are indexes in `form.regions`. */
export class FormState {
  private readonly texts: MeasuredText[] = [];
  // The arrays start small, since a server holds thousands of FormState instances.
  private formatBytes = new Uint8Array(32);
  private indexById = new Int16Array(SMALL_ID_RANGE + 1);
  private writtenCount = 0;

  constructor(public form: Form) {}

  /** Starts a blank copy of `form`. */
  reset(form: Form): void {
    const { regions } = form;
    if (regions.length > this.formatBytes.length) this.formatBytes = new Uint8Array(regions.length);
    const { formatBytes, texts } = this;
    this.form = form;
    this.writtenCount = 0;
    while (texts.length < regions.length) texts.push(NO_TEXT);
    for (let index = 0; index < regions.length; index++) {
      const { id } = regions[index];
      if (id >= this.indexById.length) this.growIdTable();
      this.indexById[id] = index;
      formatBytes[index] = 0;
    }
  }

  private growIdTable(): void {
    const resizedTable = new Int16Array(MAX_REGION_COUNT + 1);
    resizedTable.set(this.indexById);
    this.indexById = resizedTable;
  }

  getRegionIndex(regionId: number): number {
    const { regions } = this.form;
    // `indexById` retains stale entries from previous forms, so the id at `index` is compared with `regionId`.
    const index = this.indexById[regionId];
    return index < regions.length && regions[index].id === regionId ? index : NO_REGION;
  }

  /** Writes `text` to the region at `index`, and returns whether it overflows. Empty `text` clears the region. */
  write(index: number, { text, fontSize, align }: WriteAction): boolean {
    this.clear(index);
    if (text.isEmpty) return false;
    const maxFontSize = computeMaxFontSize(
      text,
      this.form.regions[index],
      this.form.size,
      max(fontSize, READABLE_FONT_SIZE),
    );
    // Sign-extending a difference to 32 bits gives a branchless comparison.
    const overflowFlag = ((maxFontSize - fontSize) >> 31) & OVERFLOW_FLAG;
    const tooSmallFlag = ((fontSize - min(maxFontSize, READABLE_FONT_SIZE)) >> 31) & TOO_SMALL_FLAG;
    const alignmentBits = align === "left" ? 0 : ALIGNMENTS.indexOf(align) << ALIGNMENT_SHIFT;
    this.formatBytes[index] = fontSize | alignmentBits | overflowFlag | tooSmallFlag;
    this.texts[index] = text;
    this.writtenCount++;
    return overflowFlag !== 0;
  }

  clear(index: number): void {
    if (this.formatBytes[index] === 0) return;
    this.formatBytes[index] = 0;
    this.writtenCount--;
  }

  getEntry(index: number): RegionEntry {
    const formatByte = this.formatBytes[index];
    const { id, kind } = this.form.regions[index];
    return {
      regionId: id,
      kind,
      text: formatByte === 0 ? NO_TEXT : this.texts[index],
      fontSize: formatByte & FONT_SIZE_MASK,
      align: ALIGNMENTS[(formatByte & ALIGNMENT_MASK) >> ALIGNMENT_SHIFT],
      overflow: (formatByte & OVERFLOW_FLAG) !== 0,
    };
  }

  getWrittenEntries(): RegionEntry[] {
    const entries: RegionEntry[] = [];
    for (let index = 0; index < this.form.regions.length; index++) {
      if (this.formatBytes[index] !== 0) entries.push(this.getEntry(index));
    }
    return entries;
  }

  /** `index` must refer to a region of a field, not to a decoy. */
  getVerdict(index: number): RegionVerdict {
    const formatByte = this.formatBytes[index];
    const expected = this.form.expected[index];
    if (expected === NO_TEXT) return formatByte === 0 ? "correct" : "not_empty";
    if (formatByte === 0) return "empty";
    if (!this.texts[index].equals(expected)) return "wrong_value";
    if (formatByte <= FONT_SIZE_MASK) return "correct";
    if (formatByte & ALIGNMENT_MASK) return "alignment";
    return formatByte & OVERFLOW_FLAG ? "overflow" : "too_small";
  }

  countResults(): { correctCount: number; decoysWritten: number } {
    const { profile, answers, nextPartIndexes } = this.form;
    let correctCount = 0;
    let decoysWritten = this.writtenCount;
    for (let fieldIndex = 0; fieldIndex < profile.length; fieldIndex++) {
      let isCorrect = true;
      for (let index = answers[fieldIndex]; index !== END_OF_PARTS; index = nextPartIndexes[index]) {
        if (this.formatBytes[index] !== 0) decoysWritten--;
        if (this.getVerdict(index) !== "correct") isCorrect = false;
      }
      if (isCorrect) correctCount++;
    }
    return { correctCount, decoysWritten };
  }
}
