/** The field kinds other than single-line text, in the order in which the curriculum introduces them. */
export const FIELD_KINDS = ["checkbox", "radio", "multiline", "comb", "split", "empty"] as const;
export type FieldKind = (typeof FIELD_KINDS)[number];

export const REGION_KINDS = ["text", "checkbox", "radio", "multiline", "comb"] as const;
export type RegionKind = (typeof REGION_KINDS)[number];

export type WriteTool = "write_text" | "set_checkbox" | "write_multiline" | "write_cells";

/** The only write tool that a region of `kind` accepts. */
export function getWriteTool(kind: RegionKind): WriteTool {
  if (kind === "text") return "write_text";
  if (kind === "multiline") return "write_multiline";
  return kind === "comb" ? "write_cells" : "set_checkbox";
}

export function isTickBox(kind: string): kind is "checkbox" | "radio" {
  return kind === "checkbox" || kind === "radio";
}

/** Returns the tool names for a form with `kinds`, in the order in which they are listed to the model. */
export function getToolNames(kinds: readonly FieldKind[]): string[] {
  const writeTools = new Set(REGION_KINDS.filter((kind) => kind === "text" || kinds.includes(kind)).map(getWriteTool));
  return ["inspect_page", ...writeTools, "clear_region", "inspect_regions", "done"];
}

/** Separates the options in a profile line with several options. */
export const OPTION_SEPARATOR = "; ";

/** Has a capture group, so that `split` returns the alphanumeric runs at odd indexes. */
export const ALPHANUMERIC_RUN_PATTERN = /([\p{L}\p{N}]+)/gu;

/** The alphanumeric runs of `value`. A split field takes one per box, and a comb takes their concatenation. */
export function splitIntoParts(value: string): string[] {
  return value.match(ALPHANUMERIC_RUN_PATTERN) ?? [];
}
