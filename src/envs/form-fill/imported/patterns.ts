// Combinators for value styles. A style appends one value to a MeasuredText.
import type { Random } from "../../../core/random.ts";
import { MONTHS } from "../generator/vocabulary.ts";
import { type MeasuredText, type TextSegment, toSegments } from "../measured-text.ts";

export type ValueStyle = (random: Random, out: MeasuredText) => void;
/** A fixed string, a list of alternatives, or a nested style. */
type PatternElement = string | readonly string[] | ValueStyle;

export function createNumberRange(minValue: number, maxValue: number, digitCount: number = 1): string[] {
  return Array.from({ length: maxValue - minValue + 1 }, (_, index) =>
    String(minValue + index).padStart(digitCount, "0"),
  );
}

function toStyle(element: PatternElement): ValueStyle {
  if (typeof element === "function") return element;
  const choices: TextSegment[] = toSegments([element].flat());
  return (random, out) => void out.add(random.pick(choices));
}

export function createPattern(...elements: PatternElement[]): ValueStyle {
  const styles = elements.map(toStyle);
  return (random, out) => {
    for (let index = 0; index < styles.length; index++) styles[index](random, out);
  };
}

const DIGIT_STYLE = createPattern(createNumberRange(0, 9));

export function createDigitsStyle(digitCount: number): ValueStyle {
  return createPattern(...Array<ValueStyle>(Math.max(digitCount, 0)).fill(DIGIT_STYLE));
}

const DATE_TOKEN_PATTERN = /(YYYY|YY|MMMM|MMM|MM|M|DD|D)/;
export const DATE_FORMAT_RULE = 'made of YYYY, YY, MMMM, MMM, MM, M, DD, D and punctuation, as in "DD.MM.YYYY"';

export function isDateFormat(format: string): boolean {
  const elements = format.split(DATE_TOKEN_PATTERN);
  return elements.length > 1 && elements.every((element, index) => index % 2 === 1 || /^[ ,./-]*$/.test(element));
}

export function createDateStyle(format: string, firstYear: number, lastYear: number): ValueStyle {
  const years = createNumberRange(firstYear, lastYear);
  // Days are limited to 28, which is valid in every month.
  const valuesByToken: Record<string, string[]> = {
    YYYY: years,
    YY: years.map((year) => year.slice(2)),
    MMMM: MONTHS,
    MMM: MONTHS.map((month) => month.slice(0, 3)),
    MM: createNumberRange(1, 12, 2),
    M: createNumberRange(1, 12),
    DD: createNumberRange(1, 28, 2),
    D: createNumberRange(1, 28),
  };
  return createPattern(
    ...format
      .split(DATE_TOKEN_PATTERN)
      .flatMap((element) => (element === "" ? [] : [valuesByToken[element] ?? element])),
  );
}
