// The rule `stray_writes: "fail"`: a field fails if its value is also written in a region that does not expect that
// value.
import { getFieldRegionIndexes } from "./form.ts";
import type { FormState } from "./form-state.ts";
import { isTickBox, OPTION_SEPARATOR, type RegionKind, splitIntoParts } from "./kinds.ts";

interface StrayWrite {
  regionIndex: number;
  kind: RegionKind;
  /** For a tick box, its option. */
  text: string;
}

export function normalizeOption(option: string): string {
  return splitIntoParts(option.toLowerCase()).join(" ") || option;
}

/**
 * A tick in a question that the profile answers counts toward that question, so only a tick in a decoy is a stray
 * write.
 */
function listStrayWrites(formState: FormState, regionsByField: readonly number[][]): StrayWrite[] {
  const { expected, options } = formState.form;
  const fieldRegionIndexes = new Set(regionsByField.flat());
  return formState.getWrittenEntries().flatMap(({ regionId, kind, text }) => {
    const regionIndex = formState.getRegionIndex(regionId);
    if (fieldRegionIndexes.has(regionIndex) && (isTickBox(kind) || text.equals(expected[regionIndex]))) return [];
    return { regionIndex, kind, text: isTickBox(kind) ? normalizeOption(options[regionIndex]) : text.toString() };
  });
}

/**
 * Matches `value` in each encoding that a region accepts: complete, in a comb, split across several boxes, or as a
 * tick.
 */
function findMatchingWrites(
  writes: readonly StrayWrite[],
  value: string,
  expectedTexts: readonly string[],
): StrayWrite[] {
  const parts = splitIntoParts(value);
  const hasEveryPart = parts.every((part) => writes.some(({ kind, text }) => !isTickBox(kind) && text === part));
  return writes.filter(({ kind, text }) => {
    if (isTickBox(kind)) return value.split(OPTION_SEPARATOR).some((option) => normalizeOption(option) === text);
    if (text === value || expectedTexts.includes(text)) return true;
    return (kind === "comb" && text === parts.join("")) || (hasEveryPart && parts.includes(text));
  });
}

/** Returns, for each field whose regions are all correct, the indexes of the other regions that contain its value. */
export function findStrayCopies(formState: FormState): number[][] {
  const { form } = formState;
  const regionsByField = form.profile.map((_, fieldIndex) => getFieldRegionIndexes(form, fieldIndex));
  const writes = listStrayWrites(formState, regionsByField);
  return regionsByField.map((indexes, fieldIndex) => {
    if (writes.length === 0 || indexes.some((index) => formState.getVerdict(index) !== "correct")) return [];
    const expectedTexts = indexes
      .filter((index) => !isTickBox(form.regions[index].kind))
      .map((index) => form.expected[index].toString());
    return findMatchingWrites(writes, form.profile[fieldIndex].value.toString(), expectedTexts).map(
      (write) => write.regionIndex,
    );
  });
}

/** The number of fields that fail only because of a stray write. */
export function countStrayFailures(formState: FormState): number {
  return findStrayCopies(formState).filter((copies) => copies.length > 0).length;
}
