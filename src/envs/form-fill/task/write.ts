// Writes a task in its stored format: columnar tables, which are compact and which Arrow reads without conversion.
import { createEncodedStrings, EncodedNumbers, EncodedString } from "../../../encoding/encoded-string.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import type { StrayWriteRule } from "../config.ts";
import { END_OF_PARTS, type Form, getAnswerRegion, LABEL_ROLES } from "../form.ts";
import { type Box, GRID_SIZE } from "../geometry.ts";
import { type FieldKind, isTickBox } from "../kinds.ts";

/** The environment arguments that are stored with a task. */
export interface TaskSettings {
  readonly tier: number | null;
  readonly kinds: readonly FieldKind[];
  readonly strayWrites: StrayWriteRule;
  readonly maxTurns: number;
  readonly maxToolCalls: number;
}

const JSON_FRAGMENTS = createEncodedStrings({
  template: '{"template":"',
  tier: '","curriculum_tier":',
  noTier: '","curriculum_tier":null',
  maxTurns: ',"max_turns":',
  maxToolCalls: ',"max_tool_calls":',
  failsStrayWrites: ',"stray_writes":"fail"',
  kinds: ',"field_kinds":',
  original: ',"original":',
  partFields: ',"parts":{"field":[',
  partRegions: '],"region":["r',
  partTexts: '"],"text":["',
  partsEnd: '"]}',
  regionCells: '"],"cells":[',
  regionKinds: '],"kind":["',
  regionOptions: '"],"option":["',
  fieldNames: ',"fields":{"name":["',
  fieldValues: '"],"value":["',
  fieldRegions: '"],"region":["r',
  regionIds: '"]},"regions":{"id":["r',
  labelTexts: ']]},"labels":{"text":["',
  labelRoles: '"],"role":["',
  sectionColumns: ']]},"sections":{"columns":[',
  sectionPlacements: '],"placement":["',
  boxes: '"],"bbox":[[',
  end: "]]}}",
  nextString: '","',
  nextId: '","r',
  nextBox: "],[",
  comma: ",",
});

const ENCODED_COORDINATES = new EncodedNumbers(GRID_SIZE + 1, String);
const ROLES_WITH_SEPARATOR = LABEL_ROLES.map((role) => new EncodedString(JSON_FRAGMENTS.nextString.text + role));

function writeBoxes(boxes: readonly Box[], out: TextWriter): void {
  for (let index = 0; index < boxes.length; index++) {
    const { x0, y0, x1, y1 } = boxes[index];
    out
      .put(index === 0 ? JSON_FRAGMENTS.boxes : JSON_FRAGMENTS.nextBox)
      .fourNumbers(ENCODED_COORDINATES, x0, y0, x1, y1);
  }
}

/** Writes the text before a string in a column: `columnStart` at index 0, otherwise a separator. */
function writeStringPrefix(out: TextWriter, columnStart: EncodedString, index: number): TextWriter {
  return out.put(index === 0 ? columnStart : JSON_FRAGMENTS.nextString);
}

const partFieldIndexes: number[] = [];
const partRegionIndexes: number[] = [];

/**
 * Writes every region of every field, with its expected text. If all fields are single-line text, the `fields` table is
 * sufficient.
 */
function writeParts({ profile, answers, nextPartIndexes, expected, regions }: Form, out: TextWriter): void {
  let partCount = 0;
  for (let fieldIndex = 0; fieldIndex < profile.length; fieldIndex++) {
    for (let index = answers[fieldIndex]; index !== END_OF_PARTS; index = nextPartIndexes[index]) {
      partFieldIndexes[partCount] = fieldIndex;
      partRegionIndexes[partCount++] = index;
    }
  }
  for (let i = 0; i < partCount; i++)
    out.put(i === 0 ? JSON_FRAGMENTS.partFields : JSON_FRAGMENTS.comma).integer(partFieldIndexes[i]);
  for (let i = 0; i < partCount; i++)
    out.put(i === 0 ? JSON_FRAGMENTS.partRegions : JSON_FRAGMENTS.nextId).integer(regions[partRegionIndexes[i]].id);
  for (let i = 0; i < partCount; i++)
    expected[partRegionIndexes[i]].writeEscaped(writeStringPrefix(out, JSON_FRAGMENTS.partTexts, i));
  out.put(JSON_FRAGMENTS.partsEnd);
}

function writeKinds({ regions }: Form, out: TextWriter): void {
  for (let i = 0; i < regions.length; i++)
    out
      .put(i === 0 ? JSON_FRAGMENTS.regionCells : JSON_FRAGMENTS.comma)
      .integer(regions[i].kind === "comb" ? regions[i].cells : 0);
  for (let i = 0; i < regions.length; i++) writeStringPrefix(out, JSON_FRAGMENTS.regionKinds, i).text(regions[i].kind);
}

function writeOptions({ regions, options }: Form, out: TextWriter): void {
  for (let i = 0; i < regions.length; i++) {
    writeStringPrefix(out, JSON_FRAGMENTS.regionOptions, i);
    if (isTickBox(regions[i].kind)) out.enterString().text(options[i]).leaveString();
  }
}

export function writeTask(form: Form, settings: TaskSettings, out: TextWriter): void {
  const { profile, regions, labels, roles, sections } = form;
  out.put(JSON_FRAGMENTS.template).enterString().text(form.template).leaveString();
  if (settings.tier === null) out.put(JSON_FRAGMENTS.noTier);
  else out.put(JSON_FRAGMENTS.tier).integer(settings.tier);
  out
    .put(JSON_FRAGMENTS.maxTurns)
    .integer(settings.maxTurns)
    .put(JSON_FRAGMENTS.maxToolCalls)
    .integer(settings.maxToolCalls);
  const failsStrayWrites = settings.strayWrites === "fail";
  if (failsStrayWrites) out.put(JSON_FRAGMENTS.failsStrayWrites);
  if (form.original !== null) out.put(JSON_FRAGMENTS.original).json({ ...form.original, ...form.size });
  const hasKinds = settings.kinds.length > 0;
  if (hasKinds) writeParts(form, out.put(JSON_FRAGMENTS.kinds).json(settings.kinds));

  for (let i = 0; i < profile.length; i++)
    writeStringPrefix(out, JSON_FRAGMENTS.fieldNames, i).putEscaped(profile[i].name);
  for (let i = 0; i < profile.length; i++)
    profile[i].value.writeEscaped(writeStringPrefix(out, JSON_FRAGMENTS.fieldValues, i));
  for (let i = 0; i < profile.length; i++)
    out.put(i === 0 ? JSON_FRAGMENTS.fieldRegions : JSON_FRAGMENTS.nextId).integer(getAnswerRegion(form, i).id);

  for (let i = 0; i < regions.length; i++)
    out.put(i === 0 ? JSON_FRAGMENTS.regionIds : JSON_FRAGMENTS.nextId).integer(regions[i].id);
  if (hasKinds) writeKinds(form, out);
  if (failsStrayWrites && settings.kinds.some(isTickBox)) writeOptions(form, out);
  writeBoxes(regions, out);

  for (let i = 0; i < labels.length; i++)
    writeStringPrefix(out, JSON_FRAGMENTS.labelTexts, i).putEscaped(labels[i].text);
  out.put(JSON_FRAGMENTS.labelRoles).text(LABEL_ROLES[roles[0]]);
  for (let i = 1; i < labels.length; i++) out.put(ROLES_WITH_SEPARATOR[roles[i]]);
  writeBoxes(labels, out);

  for (let i = 0; i < sections.length; i++)
    out.put(i === 0 ? JSON_FRAGMENTS.sectionColumns : JSON_FRAGMENTS.comma).integer(sections[i].columns);
  for (let i = 0; i < sections.length; i++)
    writeStringPrefix(out, JSON_FRAGMENTS.sectionPlacements, i).text(sections[i].placement);
  writeBoxes(sections, out);
  out.put(JSON_FRAGMENTS.end);
}
