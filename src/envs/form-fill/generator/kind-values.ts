// Value generators for the fields that are not single-line text.
import type { Random } from "../../../core/random.ts";
import { type MeasuredText, toSegments } from "../measured-text.ts";
import {
  addCity,
  addPostalCode,
  addStreet,
  createNumberSegments,
  padWithZeros,
  THREE_DIGIT_SEGMENTS,
  TWO_DIGIT_SEGMENTS,
} from "./values.ts";

const [DASH, SLASH, SPACE, COMMA] = toSegments(["-", "/", " ", ", "]);
const DIGIT_SEGMENTS = createNumberSegments(0, 9, String);
const LETTER_SEGMENTS = toSegments([..."ABCDEFGHJKLMNPRSTVWXYZ"]);
const CODE_SEPARATORS = toSegments(["-", "-", " ", "/", ""]);
const MONTH_SEGMENTS = createNumberSegments(1, 12, padWithZeros);
const DAY_SEGMENTS = createNumberSegments(1, 28, padWithZeros);
const YEAR_SEGMENTS = createNumberSegments(2027, 2036, String);
const FICTIONAL_PHONE_FORMATS = [
  ["", "-555-01"],
  ["(", ") 555-01"],
  ["", ".555.01"],
].map(toSegments);
/** No Social Security number starts with one of these prefixes. */
const UNISSUED_SSN_PREFIXES = toSegments(["000-", "666-"]);

/** Appends a code of six to nine letters and digits to `out`. */
export function addCode(random: Random, out: MeasuredText): void {
  const separator = random.pick(CODE_SEPARATORS);
  out.add(random.pick(LETTER_SEGMENTS));
  if (random.nextBoolean(0.5)) out.add(random.pick(LETTER_SEGMENTS));
  out.add(separator).add(random.pick(THREE_DIGIT_SEGMENTS));
  out.add(separator).add(random.pick(random.nextBoolean(0.5) ? TWO_DIGIT_SEGMENTS : THREE_DIGIT_SEGMENTS));
  if (random.nextBoolean(0.5)) out.add(random.pick(DIGIT_SEGMENTS));
}

export function addSplitPhone(random: Random, out: MeasuredText): void {
  const style = random.pick(FICTIONAL_PHONE_FORMATS);
  out.add(style[0]).add(THREE_DIGIT_SEGMENTS[random.nextIntInRange(201, 989)]);
  out.add(style[1]).add(random.pick(TWO_DIGIT_SEGMENTS));
}

export function addSplitDate(random: Random, out: MeasuredText): void {
  const [year, month, day] = [random.pick(YEAR_SEGMENTS), random.pick(MONTH_SEGMENTS), random.pick(DAY_SEGMENTS)];
  if (random.nextBoolean(0.3)) out.add(year).add(DASH).add(month).add(DASH).add(day);
  else out.add(month).add(SLASH).add(day).add(SLASH).add(year);
}

export function addTaxNumber(random: Random, out: MeasuredText): void {
  out.add(random.pick(UNISSUED_SSN_PREFIXES)).add(random.pick(TWO_DIGIT_SEGMENTS)).add(DASH);
  out.add(random.pick(TWO_DIGIT_SEGMENTS)).add(random.pick(TWO_DIGIT_SEGMENTS));
}

export function addMailingAddress(random: Random, out: MeasuredText): void {
  addStreet(random, out);
  addCity(random, out.add(COMMA));
  addPostalCode(random, out.add(SPACE));
}

/** Generates a sentence from one random choice per element of `slots`. Choices are separated by "|". */
function createSentenceGenerator(...slots: string[]): (random: Random, out: MeasuredText) => void {
  const choices = slots.map((slot) => toSegments(slot.split("|")));
  return (random, out) => {
    for (const choice of choices) out.add(random.pick(choice));
  };
}

export const addContactNote = createSentenceGenerator(
  "Usually|Often|Sometimes|Normally|Almost always",
  " away| on site| in meetings| on the road| working from home| hard to reach",
  " on Mondays| on Fridays| before ten| after four| over lunch| at month end| in August",
  ", so please| and asks that you|; if so,",
  " leave a message.| try again later.| write instead.| call the front desk.| send a text first.| allow two days.",
);

export const addDuties = createSentenceGenerator(
  "Plans|Reviews|Prepares|Tracks|Audits|Approves|Maintains",
  " weekly| regional| quarterly| internal| new| shared",
  " budgets| schedules| contracts| orders| reports| training plans",
  " and trains| and supports| and advises| and briefs| and covers for",
  " the night shift.| new starters.| two field teams.| the branch offices.| outside suppliers.| the help desk.",
);

export const addAccessNeeds = createSentenceGenerator(
  "Needs|Would like|Has asked for|Is waiting for",
  " a standing desk| a ground-floor office| a larger screen| a quiet room| step-free access",
  " and a headset| and a parking space| and a locker| and captions in meetings",
  " from the first day.| by the spring.| on site days.| for six months.| where possible.",
);
