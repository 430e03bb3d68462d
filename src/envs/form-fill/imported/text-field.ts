import { computeStreamId, Random } from "../../../core/random.ts";
import type { EncodedString } from "../../../encoding/encoded-string.ts";
import { computeMaxFontSize } from "../fit.ts";
import type { Region } from "../form.ts";
import { MIN_FONT_SIZE, type PageSize } from "../geometry.ts";
import { splitIntoParts } from "../kinds.ts";
import { MeasuredText, TextSegment } from "../measured-text.ts";
import type { Field } from "./fields.ts";
import type { ValueStyle } from "./patterns.ts";
import { FIXED_LENGTH_KINDS, PUNCTUATED_KINDS, VALUE_KINDS, type ValueKind, type ValueSpec } from "./value-kinds.ts";

export interface TextBox extends Region {
  /** The maximum character count, or 0 for no limit. */
  maxLength: number;
}

/**
 * A style is selected if at least MIN_FIT_COUNT of its TRIAL_COUNT samples fit. Styles are tried at
 * PREFERRED_MIN_FONT_SIZE first, then at MIN_FONT_SIZE.
 */
const TRIAL_COUNT = 40;
const MIN_FIT_COUNT = 4;
const PREFERRED_MIN_FONT_SIZE = 8;
const MAX_SAMPLE_ATTEMPTS = 24;
const TRIAL_SEED = computeStreamId("value trials");
const trialRandom = new Random();

function stripPunctuation(style: ValueStyle): ValueStyle {
  return (random, out) => {
    style(random, out);
    const text = splitIntoParts(out.toString()).join("");
    out.clear().add(new TextSegment(text));
  };
}

/** A value in one box, or split across several adjacent boxes. */
export class TextField implements Field {
  readonly isSplit: boolean;
  private style: ValueStyle = () => {};
  /** A value that is known to fit, used when every sampling attempt fails. */
  private fallbackValue = new TextSegment("");
  private readonly isFixedLength: boolean;

  private constructor(
    readonly name: EncodedString,
    readonly regions: readonly TextBox[],
    kind: ValueKind,
    private readonly pageSize: PageSize,
  ) {
    this.isSplit = regions.length > 1;
    this.isFixedLength = FIXED_LENGTH_KINDS.includes(kind);
  }

  /** Returns null if values of `kind` do not fit `boxes`. */
  static create(
    name: EncodedString,
    boxes: readonly TextBox[],
    kind: ValueKind,
    spec: ValueSpec,
    pageSize: PageSize,
  ): TextField | null {
    const field = new TextField(name, boxes, kind, pageSize);
    if (boxes.length === 1 && boxes[0].kind === "comb" && PUNCTUATED_KINDS.includes(kind)) return null;
    const styles: ValueStyle[] = VALUE_KINDS[kind](spec);
    const compactStyles = field.isFixedLength ? styles.map(stripPunctuation) : [];
    const hasFittingStyle =
      styles.some((style) => field.trySelectStyle(style, PREFERRED_MIN_FONT_SIZE)) ||
      [...styles, ...compactStyles].some((style) => field.trySelectStyle(style, MIN_FONT_SIZE));
    return hasFittingStyle ? field : null;
  }

  sampleValue(random: Random, value: MeasuredText, expected: MeasuredText[]): void {
    for (let attempt = 0; attempt < MAX_SAMPLE_ATTEMPTS; attempt++) {
      this.style(random, value.clear());
      if (this.tryFitValue(value, expected, MIN_FONT_SIZE)) return;
    }
    this.tryFitValue(value.clear().add(this.fallbackValue), expected, MIN_FONT_SIZE);
  }

  private trySelectStyle(style: ValueStyle, minFontSize: number): boolean {
    const value = new MeasuredText();
    trialRandom.seed(TRIAL_SEED);
    for (let trialIndex = 0, fitCount = 0; trialIndex < TRIAL_COUNT; trialIndex++) {
      style(trialRandom, value.clear());
      if (!this.tryFitValue(value, [], minFontSize) || ++fitCount < MIN_FIT_COUNT) continue;
      this.style = style;
      this.fallbackValue = new TextSegment(value.toString());
      return true;
    }
    return false;
  }

  /** Writes the expected text of each box to `expected`, and returns whether every text fits. */
  private tryFitValue(value: MeasuredText, expected: MeasuredText[], minFontSize: number): boolean {
    const { regions } = this;
    if (regions.length === 1 && regions[0].kind !== "comb") expected[0] = value;
    else {
      const parts = splitIntoParts(value.toString());
      const texts = regions.length === 1 ? [parts.join("")] : parts;
      if (texts.length !== regions.length) return false;
      for (let partIndex = 0; partIndex < texts.length; partIndex++)
        expected[partIndex] = MeasuredText.fromString(texts[partIndex]);
    }
    for (let partIndex = 0; partIndex < regions.length; partIndex++)
      if (!this.canFitText(regions[partIndex], expected[partIndex], minFontSize)) return false;
    return true;
  }

  private canFitText(box: TextBox, text: MeasuredText, minFontSize: number): boolean {
    if (text.isEmpty || computeMaxFontSize(text, box, this.pageSize) < minFontSize) return false;
    if (box.maxLength === 0) return true;
    const remainingLength = box.maxLength - text.toString().length;
    return box.kind === "comb" && this.isFixedLength ? remainingLength === 0 : remainingLength >= 0;
  }
}
