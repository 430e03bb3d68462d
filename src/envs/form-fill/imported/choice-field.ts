import type { Random } from "../../../core/random.ts";
import type { EncodedString } from "../../../encoding/encoded-string.ts";
import type { Region } from "../form.ts";
import { OPTION_SEPARATOR } from "../kinds.ts";
import { type MeasuredText, NO_TEXT, TextSegment, TICK, toSegments } from "../measured-text.ts";
import type { Field } from "./fields.ts";

/** The selection modes of a question: "one" is single-select and "some" is multi-select. */
export const CHOICE_KINDS = ["one", "some"] as const;

const MAX_TICK_COUNT = 3;
const OPTION_SEPARATOR_SEGMENT = new TextSegment(OPTION_SEPARATOR);
/** Matches an option that is mutually exclusive with all others. */
const EXCLUSIVE_OPTION_PATTERN =
  /^(?:yes|no|none|not|neither|never|unknown|unsure|n\/?a|all|do not|don.t|decline|prefer not)\b/i;

/** A question with a box for each option. At least one is ticked, and at least one is not. */
export class ChoiceField implements Field {
  readonly isSplit = false;
  private readonly options: TextSegment[];
  /** The indexes of the options that may be ticked together. */
  private readonly combinableIndexes: number[];

  constructor(
    readonly name: EncodedString,
    readonly regions: readonly Region[],
    options: readonly string[],
    isMultiSelect: boolean,
  ) {
    this.options = toSegments(options);
    this.combinableIndexes = isMultiSelect
      ? [...options.keys()].filter((index) => !EXCLUSIVE_OPTION_PATTERN.test(options[index]))
      : [];
  }

  sampleValue(random: Random, value: MeasuredText, expected: MeasuredText[]): void {
    const { options, combinableIndexes } = this;
    const firstIndex = random.nextInt(options.length);
    for (let index = 0; index < options.length; index++) expected[index] = index === firstIndex ? TICK : NO_TEXT;
    const extraTickCount = combinableIndexes.includes(firstIndex)
      ? random.nextInt(Math.min(MAX_TICK_COUNT, options.length - 1))
      : 0;
    for (let tickIndex = 0; tickIndex < extraTickCount; tickIndex++) expected[random.pick(combinableIndexes)] = TICK;
    value.clear();
    for (let index = 0; index < options.length; index++) {
      if (expected[index] === TICK) (value.isEmpty ? value : value.add(OPTION_SEPARATOR_SEGMENT)).add(options[index]);
    }
  }
}
