import { MeasuredText } from "./measured-text.ts";

/**
 * A value split at its spaces and punctuation. Instances are reused and never concatenate the value's segments into a
 * string.
 */
export class ValueParts {
  partCount = 0;
  readonly texts: MeasuredText[] = [];

  /** With `isJoined`, the result is a single part with all the letters and digits. */
  splitValue(value: MeasuredText, isJoined: boolean): this {
    const { texts } = this;
    let isInsidePart = false;
    this.partCount = 0;
    for (let index = 0; index < value.segmentCount; index++) {
      const { alphanumericRuns } = value.getSegment(index);
      for (let runIndex = 0; runIndex < alphanumericRuns.length; runIndex++) {
        const segment = alphanumericRuns[runIndex];
        if (segment !== null && !isInsidePart) {
          if (this.partCount === texts.length) texts.push(new MeasuredText());
          texts[this.partCount++].clear();
        }
        if (segment !== null) texts[this.partCount - 1].add(segment);
        isInsidePart = segment !== null || (isJoined && isInsidePart);
      }
    }
    return this;
  }
}
