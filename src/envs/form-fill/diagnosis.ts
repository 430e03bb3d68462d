import type { Diagnosis } from "../../core/environment.ts";
import type { StrayWriteRule } from "./config.ts";
import { formatRegionId, getFieldRegionIndexes, getRequiredFontSize, isSingleLineField } from "./form.ts";
import type { FormState, RegionVerdict } from "./form-state.ts";
import { isTickBox, type RegionKind } from "./kinds.ts";
import { findStrayCopies } from "./stray-writes.ts";
import type { RegionEntry } from "./view.ts";

export type FailureCause = Exclude<RegionVerdict, "correct"> | "wrong_region" | "wrong_option" | "stray_write";

interface WrittenText {
  region_id: string;
  text: string;
  font_size: number;
  align: string;
  overflow: boolean;
}

export interface PartDiagnosis {
  region_id: string;
  kind: RegionKind;
  /** "X" for a tick, "" for an empty region. */
  expected: string;
  written: string;
  cause: FailureCause | null;
}

export interface FieldDiagnosis {
  name: string;
  cause: FailureCause | null;
  expected: string;
  /**
   * The field's first failed region, or its first region if none failed. `required_size` and `written` refer to this
   * region.
   */
  region_id: string;
  required_size: number;
  written: WrittenText | null;
  /** The ids of other regions that contain the field's value. */
  found_in: string[];
  /** All regions of the field. Omitted for a single-line text field. */
  parts?: PartDiagnosis[];
}

export interface FormDiagnosis extends Diagnosis {
  fields: FieldDiagnosis[];
  decoys_written: WrittenText[];
}

/** The tag that a rendered form shows for `cause`. */
export function formatCauseTag(cause: FailureCause): string {
  // A longer tag would overlap the next option's tag.
  if (cause === "wrong_option") return "wrong";
  return cause === "wrong_region" ? "written elsewhere" : cause.replace("_", " ");
}

function toWrittenText({ regionId, text, fontSize, align, overflow }: RegionEntry): WrittenText {
  return { region_id: formatRegionId(regionId), text: text.toString(), font_size: fontSize, align, overflow };
}

function diagnosePart(formState: FormState, index: number): PartDiagnosis {
  const { regionId, kind, text } = formState.getEntry(index);
  const verdict = formState.getVerdict(index);
  return {
    region_id: formatRegionId(regionId),
    kind,
    expected: formState.form.expected[index].toString(),
    written: text.toString(),
    cause: verdict === "correct" ? null : verdict === "not_empty" && isTickBox(kind) ? "wrong_option" : verdict,
  };
}

function diagnoseField(
  formState: FormState,
  fieldIndex: number,
  regionIndexes: number[],
  misplacedEntries: readonly RegionEntry[],
): FieldDiagnosis {
  const { form } = formState;
  const parts = regionIndexes.map((index) => diagnosePart(formState, index));
  // Prefers "wrong_option", which is more informative than the "empty" cause that accompanies it.
  const failedPart = parts.find(({ cause }) => cause === "wrong_option") ?? parts.find(({ cause }) => cause !== null);
  const { cause, region_id, kind, written } = failedPart ?? parts[0];
  const index = regionIndexes[parts.indexOf(failedPart ?? parts[0])];
  const found_in = misplacedEntries
    .filter(({ text }) => !isTickBox(kind) && text.equals(form.expected[index]))
    .map(({ regionId }) => formatRegionId(regionId));
  const isInWrongRegion = found_in.length > 0 && (cause === "empty" || cause === "wrong_value");
  return {
    name: form.profile[fieldIndex].name.text,
    cause: isInWrongRegion ? "wrong_region" : cause,
    expected: form.profile[fieldIndex].value.toString(),
    region_id,
    required_size: getRequiredFontSize(form, index),
    written: written === "" ? null : toWrittenText(formState.getEntry(index)),
    found_in,
    ...(!isSingleLineField(form, regionIndexes) && { parts }),
  };
}

/** Reports why each field failed, using the same verdicts and stray copies as the reward. */
export function diagnoseForm(formState: FormState, strayWrites: StrayWriteRule): FormDiagnosis {
  const { form } = formState;
  const regionIndexesByField = form.profile.map((_, fieldIndex) => getFieldRegionIndexes(form, fieldIndex));
  const fieldRegionIndexes = new Set(regionIndexesByField.flat());
  const writtenEntries = formState.getWrittenEntries();
  const isDecoy = ({ regionId }: RegionEntry): boolean => !fieldRegionIndexes.has(formState.getRegionIndex(regionId));
  const misplacedEntries = writtenEntries.filter(
    (entry) => isDecoy(entry) || !entry.text.equals(form.expected[formState.getRegionIndex(entry.regionId)]),
  );
  const strayCopies = strayWrites === "fail" ? findStrayCopies(formState) : [];
  const fields = regionIndexesByField.map((regionIndexes, fieldIndex): FieldDiagnosis => {
    const diagnosis = diagnoseField(formState, fieldIndex, regionIndexes, misplacedEntries);
    if (!strayCopies[fieldIndex]?.length) return diagnosis;
    const found_in = strayCopies[fieldIndex].map((index) => formatRegionId(form.regions[index].id));
    return { ...diagnosis, cause: "stray_write", found_in };
  });
  return {
    template: form.template,
    fields,
    decoys_written: writtenEntries.filter(isDecoy).map(toWrittenText),
  };
}
