import { createEncodedStrings, EncodedString } from "../../../encoding/encoded-string.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import { MAX_FONT_SIZE, READABLE_FONT_SIZE } from "../geometry.ts";
import { type FieldKind, isTickBox } from "../kinds.ts";
import type { FormView } from "../view.ts";

const SYSTEM_PROMPT_PREFIX = new EncodedString(
  "You fill in a one-page PDF form from a profile, using tools.\n" +
    "inspect_page lists the labels and the regions you can write in, in no order. " +
    "A bbox is [x0, y0, x1, y1], from 0 to 1, with the origin at the top left of a ",
);

const SYSTEM_PROMPT_RULES = new EncodedString(
  " pt page. Labels repeat, so use positions and section headings to find each value's region. " +
    "Leave the other regions empty.\n" +
    "A field counts only if its region holds the exact value, left-aligned, without overflow, " +
    `at ${READABLE_FONT_SIZE} to ${MAX_FONT_SIZE} pt. If it does not fit at ${READABLE_FONT_SIZE} pt, ` +
    "use the largest size that fits.\n",
);

export const KIND_RULES: Record<FieldKind, EncodedString> = createEncodedStrings({
  checkbox:
    "A question with checkbox regions counts only if set_checkbox has ticked exactly the options that the profile " +
    "lists, with semicolons between them.\n",
  radio:
    "A question with radio regions counts only if set_checkbox has ticked the profile's option and no other. " +
    "Ticking one does not untick another.\n",
  multiline: "A multiline region takes write_multiline, which wraps the value for you. The size rule is the same.\n",
  comb: "A comb region takes write_cells. Write only the value's letters and digits, without spaces or punctuation.\n",
  split:
    "Where one label has a row of small text regions, cut the value at its spaces and punctuation, drop those, and write one " +
    "part in each, from left to right.\n",
  empty:
    "A box whose label says that it is not for you must stay empty. Anything in it fails the field that has the same " +
    "label in that section.\n",
});

export const STRAY_WRITES_RULE = new EncodedString(
  "A field also fails if its value stands in a region that does not take that value, at any size or alignment.\n",
);

/** Rules for the encodings, other than the complete text, in which a region can contain a value. */
const STRAY_ENCODING_RULES = createEncodedStrings({
  tick: "In a question that the profile does not answer, a tick counts as writing its option.\n",
  comb: "A value's letters and digits count as the value.\n",
  split: "Each part of a cut value counts as the value.\n",
});

const PROMPT_FRAGMENTS = createEncodedStrings({
  sizeSeparator: " x ",
  submitInstruction: "Call done to submit; a message without a tool call also ends the task. You have ",
  callBudgetSuffix: " tool calls, including done",
  turnBudgetPrefix: ", in at most ",
  turnBudgetSuffix: " messages",
  period: ".",
  request: "Fill in the form with this profile.\n",
  newLine: "\n",
  colon: ": ",
});

function writeStrayWritesRule({ kinds }: FormView, out: TextWriter): void {
  out.put(STRAY_WRITES_RULE);
  if (kinds.some(isTickBox)) out.put(STRAY_ENCODING_RULES.tick);
  if (kinds.includes("comb")) out.put(STRAY_ENCODING_RULES.comb);
  if (kinds.includes("split")) out.put(STRAY_ENCODING_RULES.split);
}

export function writeSystem(view: FormView, out: TextWriter): void {
  out
    .put(SYSTEM_PROMPT_PREFIX)
    .integer(view.size.width)
    .put(PROMPT_FRAGMENTS.sizeSeparator)
    .integer(view.size.height)
    .put(SYSTEM_PROMPT_RULES);
  for (const kind of view.kinds) out.put(KIND_RULES[kind]);
  if (view.strayWrites === "fail") writeStrayWritesRule(view, out);
  out.put(PROMPT_FRAGMENTS.submitInstruction).number(view.callBudget).put(PROMPT_FRAGMENTS.callBudgetSuffix);
  if (view.turnBudget < view.callBudget)
    out.put(PROMPT_FRAGMENTS.turnBudgetPrefix).number(view.turnBudget).put(PROMPT_FRAGMENTS.turnBudgetSuffix);
  out.put(PROMPT_FRAGMENTS.period);
}

export function writeUser(view: FormView, out: TextWriter): void {
  out.put(PROMPT_FRAGMENTS.request);
  for (const { name, value } of view.profile)
    value.write(out.put(PROMPT_FRAGMENTS.newLine).put(name).put(PROMPT_FRAGMENTS.colon));
}
