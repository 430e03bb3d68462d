// The incorrect calls of the noisy policy, each modelled on a failure mode of language models on this task.
import type { Random } from "../../../core/random.ts";
import type { FormAction, WriteAction } from "../actions.ts";
import { parseCall } from "../chat/tools.ts";
import { formatRegionId } from "../form.ts";
import { GRID_SIZE, MIN_FONT_SIZE, READABLE_FONT_SIZE, REGION_PADDING_POINTS } from "../geometry.ts";
import { getWriteTool, type RegionKind } from "../kinds.ts";
import { MeasuredText } from "../measured-text.ts";
import type { FormView } from "../view.ts";
import { findNearestRegion } from "./spatial.ts";

export type FieldMistake =
  | ("wrong_section" | "decoy" | "typo" | "size" | "alignment" | "malformed")
  | ("wrong_option" | "punctuation" | "wrong_tool");

const TICK_BOX_MISTAKES: readonly FieldMistake[] = ["wrong_option", "wrong_option", "wrong_tool", "malformed"];

/** The possible mistakes per region kind. A mistake is listed twice if it is common or often not applicable. */
export const MISTAKES_BY_KIND: Record<RegionKind, readonly FieldMistake[]> = {
  text: ["wrong_section", "decoy", "typo", "size", "alignment", "malformed", "wrong_section", "size"],
  checkbox: TICK_BOX_MISTAKES,
  radio: TICK_BOX_MISTAKES,
  multiline: ["wrong_section", "decoy", "typo", "wrong_tool", "malformed"],
  comb: ["wrong_section", "decoy", "typo", "punctuation", "punctuation", "wrong_tool", "malformed"],
};

/** The policy's state for the field that receives the mistake. Regions are indexes in `view.regions`. */
export interface MistakeContext {
  view: FormView;
  /** The profile's full value, and the part of it that belongs in the target region. */
  profileValue: MeasuredText;
  value: MeasuredText;
  targetIndex: number;
  findSimilarRegions(): number[];
  findUnusedRegions(): number[];
}

/**
 * An upper bound on any value's mean character width at READABLE_FONT_SIZE, in points. The policy may not measure text.
 */
const MAX_POINTS_PER_CHARACTER = 7.5;

function introduceTypo(text: string, random: Random): string {
  if (text.length === 1) return text + text;
  const offset = random.nextInt(text.length - 1);
  const [prefix, firstCharacter, secondCharacter, suffix] = [
    text.slice(0, offset),
    text[offset],
    text[offset + 1],
    text.slice(offset + 2),
  ];
  const variants = [
    prefix + secondCharacter + firstCharacter + suffix,
    prefix + firstCharacter + suffix,
    prefix + firstCharacter + firstCharacter + secondCharacter + suffix,
    text.normalize("NFD").replace(/\p{M}/gu, ""),
    text.toLowerCase(),
  ];
  return random.pick(variants.filter((variant) => variant !== text));
}

/** Returns the valid arguments and a list of invalid variants. */
function createArgumentVariants({
  kind,
  regionId,
  text: measuredText,
  fontSize: font_size,
}: WriteAction): [object, object[]] {
  const [region_id, text] = [formatRegionId(regionId), measuredText.toString()];
  const invalidIdArgs = { region_id: region_id.replace("r", "region_") };
  if (kind === "set_checkbox")
    return [{ region_id }, [invalidIdArgs, { region_id, checked: "yes" }, { region_id, value: true }]];
  if (kind === "write_cells")
    return [
      { region_id, text },
      [
        { ...invalidIdArgs, text },
        { region_id, text: [...text] },
      ],
    ];
  const args = { region_id, text, font_size };
  const fontSizeVariants = [String(font_size), 14, undefined].map((size) => ({ ...args, font_size: size }));
  return [args, [...fontSizeVariants, { ...args, ...invalidIdArgs }, { region_id, value: text, font_size }]];
}

function createMalformedCall(write: WriteAction, random: Random): FormAction {
  const [args, variants] = createArgumentVariants(write);
  const variantIndex = random.nextInt(variants.length + 1);
  const text =
    variantIndex < variants.length ? JSON.stringify(variants[variantIndex]) : JSON.stringify(args).slice(0, -1);
  return parseCall(write.kind, text);
}

/** Returns an incorrect call of `kind`, or null if that mistake is not applicable on this page. */
export function createMistake(kind: FieldMistake, context: MistakeContext, random: Random): FormAction | null {
  const { view, value, targetIndex } = context;
  const region = view.regions[targetIndex];
  const isOtherRegionOfSameKind = (index: number): boolean =>
    index !== targetIndex && view.regions[index].kind === region.kind;
  const write: WriteAction = {
    kind: getWriteTool(region.kind),
    regionId: region.id,
    text: value,
    fontSize: READABLE_FONT_SIZE,
    align: "left",
  };
  switch (kind) {
    case "wrong_section":
    case "decoy": {
      const candidates = (kind === "decoy" ? context.findUnusedRegions() : context.findSimilarRegions()).filter(
        isOtherRegionOfSameKind,
      );
      if (candidates.length === 0) return null;
      write.regionId = view.regions[random.pick(candidates)].id;
      return write;
    }
    case "wrong_option": {
      const candidates = context
        .findUnusedRegions()
        .filter(isOtherRegionOfSameKind)
        .map((index) => view.regions[index]);
      if (candidates.length === 0) return null;
      write.regionId = candidates[findNearestRegion(region, candidates)].id;
      return write;
    }
    case "punctuation":
      write.text = context.profileValue;
      return write.text.equals(value) ? null : write;
    case "wrong_tool":
      write.kind = "write_text";
      return write;
    case "typo":
      write.text = MeasuredText.fromString(introduceTypo(value.toString(), random));
      return write;
    case "size": {
      // Small text is a mistake only where larger text would fit.
      const widthPoints = ((region.x1 - region.x0) * view.size.width) / GRID_SIZE;
      write.fontSize = random.nextIntInRange(MIN_FONT_SIZE, READABLE_FONT_SIZE - 1);
      return value.toString().length * MAX_POINTS_PER_CHARACTER + 2 * REGION_PADDING_POINTS < widthPoints
        ? write
        : null;
    }
    case "alignment":
      write.align = random.nextBoolean(0.7) ? "center" : "right";
      return write;
    case "malformed":
      return createMalformedCall(write, random);
  }
}
