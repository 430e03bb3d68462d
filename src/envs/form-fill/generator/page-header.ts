// The static text of a procedural page, above and below its sections.
import type { Random } from "../../../core/random.ts";
import type { LabelRole } from "../form.ts";
import { toGridX, toGridY } from "../geometry.ts";
import { type Caption, positionCaption, toCaption } from "./captions.ts";
import type { Layout } from "./panels.ts";

interface StaticCaptions {
  titles: Caption[];
  offices: Caption[];
  codes: Caption[];
  notes: Caption[];
  statements: Caption[];
  footers: Caption[];
  signature: Caption[];
}

function measureCaptions(role: LabelRole, size: number, texts: readonly string[]): Caption[] {
  return texts.map((text) => toCaption({ role, text, size, x: 0, y: 0 }));
}

function measureStaticCaptions(): StaticCaptions {
  const subjects = [
    "Staff",
    "Payroll",
    "Training",
    "Travel",
    "Parking",
    "Pension",
    "Relocation",
    "Security",
    "Library",
  ];
  const documentKinds = [
    "Application",
    "Registration",
    "Request",
    "Record",
    "Declaration",
    "Change Notice",
    "Questionnaire",
  ];
  const titles = subjects.flatMap((subject) => documentKinds.map((kind) => `${subject} ${kind}`));
  const codes = ["Form A", "Form HR", "Form GS", "No. R", "Ref. T"].flatMap((series) =>
    [2, 7, 14, 31, 60, 105].map((formNumber) => `${series}-${formNumber}`),
  );
  return {
    titles: [
      ...measureCaptions(
        "title",
        16,
        titles.map((title) => title.toUpperCase()),
      ),
      ...measureCaptions("title", 20, titles),
    ],
    offices: measureCaptions("office", 9, [
      "Office of the Registrar",
      "Shared Services Center",
      "Workforce Administration",
      "County Clerk's Office",
      "Member Services",
      "Central Records Unit",
    ]),
    codes: measureCaptions("code", 9, codes),
    notes: measureCaptions("note", 8, [
      "Read the whole form before you begin. Type or print in dark ink, and stay inside the boxes.",
      "An incomplete form will be sent back. Do not attach original documents.",
      "Give the name, email and phone of each person exactly as they are on file.",
      "We use these details only to process this form, and keep them for seven years.",
      "Questions about your employee ID or start date go to your manager.",
      "Send one copy to the office named above, and keep another.",
    ]),
    statements: measureCaptions("note", 8, [
      "I declare that what I have written is true to the best of my knowledge.",
      "I have read the instructions, and will report any change.",
      "The people named here have agreed to be contacted.",
    ]),
    footers: measureCaptions("footer", 7, ["Page 1 of 1", "Replaces all earlier editions.", "For internal use."]),
    signature: measureCaptions("signature", 7, ["Signature", "Date signed"]),
  };
}

let staticCaptions: StaticCaptions | undefined;

/** Returns a layout with empty `name` and `panels`, which the caller sets. */
export function samplePageHeader(random: Random, left: number, right: number, isDense: boolean): Layout {
  staticCaptions ??= measureStaticCaptions();
  const [x0, x1] = [toGridX(left), toGridX(right)];
  const isCentered = random.nextBoolean(0.4);
  const alignCaption = (caption: Caption, y: number): Caption =>
    positionCaption(caption, isCentered ? (x0 + x1 - caption.width) >> 1 : x0, toGridY(y));
  const top = random.nextIntInRange(26, isDense ? 28 : 40);
  const isOfficeFirst = random.nextBoolean(0.4);
  const code = random.pick(staticCaptions.codes);
  const staticLabels = [
    alignCaption(random.pick(staticCaptions.titles), isOfficeFirst ? top + 13 : top),
    alignCaption(random.pick(staticCaptions.offices), isOfficeFirst ? top : top + 24),
    positionCaption(code, x1 - code.width, toGridY(top + 24)),
    alignCaption(random.pick(staticCaptions.footers), 764),
  ];
  const noteCount = isDense ? 0 : random.nextInt(3);
  for (
    let noteIndex = 0, firstNoteIndex = random.nextInt(staticCaptions.notes.length);
    noteIndex < noteCount;
    noteIndex++
  )
    staticLabels.push(
      alignCaption(
        staticCaptions.notes[(firstNoteIndex + noteIndex) % staticCaptions.notes.length],
        top + 49 + 11 * noteIndex,
      ),
    );
  const closingLabels = [
    positionCaption(random.pick(staticCaptions.statements), x0, toGridY(6)),
    positionCaption(staticCaptions.signature[0], x0, toGridY(48)),
    positionCaption(staticCaptions.signature[1], toGridX(400), toGridY(48)),
  ];
  const firstSectionTop = top + 52 + 11 * noteCount + (noteCount > 0 ? 3 : 0);
  return { name: "", staticLabels, closingLabels, top: toGridY(firstSectionTop), bottom: toGridY(754), panels: [] };
}
