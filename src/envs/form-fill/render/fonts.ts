import type { FontWeight } from "../font.ts";
import { FAMILY_NAMES, GIVEN_NAMES } from "../generator/vocabulary.ts";
import { FontSubset } from "./font-subset.ts";

const PRINTABLE_ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

/** Covers every generated form, so that only unusual characters written by a model require a new subset. */
export const DEFAULT_CHARACTERS: Record<FontWeight, string> = {
  regular: PRINTABLE_ASCII + GIVEN_NAMES.join("") + FAMILY_NAMES.join(""),
  bold: PRINTABLE_ASCII,
};

const defaultSubsets = new Map<FontWeight, FontSubset>();

/** Returns a subset that contains every character of `text`. */
export function getFontSubset(weight: FontWeight, text: string): FontSubset {
  const defaultSubset = defaultSubsets.getOrInsertComputed(
    weight,
    () => new FontSubset(weight, DEFAULT_CHARACTERS[weight]),
  );
  return defaultSubset.hasAllCharacters(text) ? defaultSubset : new FontSubset(weight, text);
}
