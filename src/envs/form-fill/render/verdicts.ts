import type { FieldVerdict } from "../../../core/renderer.ts";
import type { FailureCause, FieldDiagnosis } from "../diagnosis.ts";

const REASON_FORMATTERS: Record<FailureCause, (field: FieldDiagnosis) => string> = {
  empty: ({ region_id, parts }) =>
    parts?.some(({ written }) => written !== "") ? `${region_id} is still empty` : "Nothing is written",
  wrong_value: ({ region_id, written }) => `${region_id} contains “${written?.text}”`,
  wrong_region: ({ region_id, found_in }) => `Written in ${found_in.join(" and ")}, but it belongs in ${region_id}`,
  stray_write: ({ found_in }) => `Also written in ${found_in.join(" and ")}, where it does not belong`,
  wrong_option: ({ region_id }) => `${region_id} is ticked, and should not be`,
  not_empty: ({ region_id, written }) => `${region_id} must stay empty, but contains “${written?.text}”`,
  alignment: ({ written }) => `Aligned ${written?.align}, not left`,
  overflow: ({ written, required_size }) => `Overflows at ${written?.font_size} pt, and fits at ${required_size} pt`,
  too_small: ({ written, required_size }) => `Written at ${written?.font_size} pt, and needs ${required_size} pt`,
};

export function toFieldVerdict(field: FieldDiagnosis): FieldVerdict {
  const { cause, region_id: region } = field;
  return cause === null ? { cause, reason: "" } : { cause, reason: REASON_FORMATTERS[cause](field), region };
}
