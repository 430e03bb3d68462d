import { EncodedString } from "../../encoding/encoded-string.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import { measureText, SPACE_ADVANCE } from "./font.ts";
import { ALPHANUMERIC_RUN_PATTERN } from "./kinds.ts";

/** For each space in `text`, the advance of the text that precedes it. */
function findSpaceOffsets(text: string): number[] {
  let advance = -SPACE_ADVANCE;
  return text
    .split(" ")
    .slice(0, -1)
    .map((word) => {
      advance += SPACE_ADVANCE + measureText(word);
      return advance;
    });
}

/** A segment of a value, measured once. */
export class TextSegment extends EncodedString {
  readonly advance = measureText(this.text);
  private cachedSpaceOffsets: number[] | null = null;
  private cachedRuns: (TextSegment | null)[] | null = null;

  /** The segment's runs of letters and digits, with null for each run of other characters. */
  get alphanumericRuns(): readonly (TextSegment | null)[] {
    this.cachedRuns ??= this.text
      .split(ALPHANUMERIC_RUN_PATTERN)
      .flatMap((text, runIndex) =>
        text === "" ? [] : runIndex % 2 === 0 ? null : text === this.text ? this : new TextSegment(text),
      );
    return this.cachedRuns;
  }

  get spaceOffsets(): readonly number[] {
    this.cachedSpaceOffsets ??= findSpaceOffsets(this.text);
    return this.cachedSpaceOffsets;
  }
}

export function toSegments(texts: readonly string[]): TextSegment[] {
  return texts.map((text) => new TextSegment(text));
}

/** The advance at each space of a text, followed by its total advance. */
interface WordEnds {
  endOffsets: number[];
  wordCount: number;
  /** The total advance of the text that `endOffsets` was computed for. */
  advance: number;
}

/** Text to be written on a form. It is built from measured segments, so its width is known without concatenation. */
export class MeasuredText {
  /** The width in font units. */
  advance = 0;
  /** External text, which the episode must validate. Null when the text consists of generated segments. */
  literal: string | null = null;
  private readonly segments: TextSegment[] = [];
  private usedSegmentCount = 0;
  private cachedWordEnds: WordEnds | null = null;

  static fromString(text: string): MeasuredText {
    const measuredText = new MeasuredText();
    measuredText.literal = text;
    measuredText.advance = measureText(text);
    return measuredText;
  }

  get isEmpty(): boolean {
    return this.usedSegmentCount === 0 && !this.literal;
  }

  /** A literal counts as one segment. */
  get segmentCount(): number {
    return this.literal === null ? this.usedSegmentCount : 1;
  }

  getSegment(index: number): TextSegment {
    return this.literal === null ? this.segments[index] : new TextSegment(this.literal);
  }

  get length(): number {
    let length = this.literal?.length ?? 0;
    for (let index = 0; index < this.usedSegmentCount; index++) length += this.segments[index].text.length;
    return length;
  }

  clear(): this {
    this.advance = 0;
    this.usedSegmentCount = 0;
    if (this.cachedWordEnds !== null) this.cachedWordEnds.advance = -1;
    return this;
  }

  add(segment: TextSegment): this {
    this.segments[this.usedSegmentCount++] = segment;
    this.advance += segment.advance;
    return this;
  }

  get wordEnds(): WordEnds {
    this.cachedWordEnds ??= { endOffsets: [], wordCount: 0, advance: -1 };
    const wordEnds = this.cachedWordEnds;
    if (wordEnds.advance === this.advance) return wordEnds;
    let wordCount = 0;
    for (let index = 0, startOffset = 0; index < this.segmentCount; index++) {
      const { spaceOffsets, advance } = this.getSegment(index);
      for (let spaceIndex = 0; spaceIndex < spaceOffsets.length; spaceIndex++)
        wordEnds.endOffsets[wordCount++] = startOffset + spaceOffsets[spaceIndex];
      startOffset += advance;
    }
    wordEnds.endOffsets[wordCount] = wordEnds.advance = this.advance;
    wordEnds.wordCount = wordCount + 1;
    return wordEnds;
  }

  equals(other: MeasuredText): boolean {
    if (this === other) return true;
    if (this.advance !== other.advance) return false;
    if (other.literal !== null) return this.equalsString(other.literal);
    return this.hasSameSegments(other) || other.equalsString(this.toString());
  }

  private hasSameSegments({ usedSegmentCount, segments }: MeasuredText): boolean {
    if (this.literal !== null || usedSegmentCount !== this.usedSegmentCount) return false;
    for (let index = 0; index < usedSegmentCount; index++) if (segments[index] !== this.segments[index]) return false;
    return true;
  }

  /** Compares with `text` without concatenating the segments. */
  private equalsString(text: string): boolean {
    if (this.literal !== null) return this.literal === text;
    let offset = 0;
    for (let index = 0; index < this.usedSegmentCount; offset += this.segments[index++].text.length)
      if (!text.startsWith(this.segments[index].text, offset)) return false;
    return offset === text.length;
  }

  write(out: TextWriter): void {
    if (this.literal !== null) out.text(this.literal);
    for (let index = 0; index < this.usedSegmentCount; index++) out.put(this.segments[index]);
  }

  /** Writes the text as the content of a JSON string. */
  writeEscaped(out: TextWriter): void {
    this.write(out.enterString());
    out.leaveString();
  }

  toString(): string {
    let text = this.literal ?? "";
    for (let index = 0; index < this.usedSegmentCount; index++) text += this.segments[index].text;
    return text;
  }
}

export const NO_TEXT = new MeasuredText();
/** The content of a ticked box. */
export const TICK = new MeasuredText().add(new TextSegment("X"));
