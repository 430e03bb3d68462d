// The font files for the text of a `Drawing`.
import { fileURLToPath } from "node:url";
import type { FontWeight } from "./drawing.ts";

const FONT_FILES: Record<FontWeight, string> = {
  regular: "400Regular/Arimo_400Regular.ttf",
  bold: "700Bold/Arimo_700Bold.ttf",
};

export function getFontPath(weight: FontWeight): string {
  return fileURLToPath(import.meta.resolve(`@expo-google-fonts/arimo/${FONT_FILES[weight]}`));
}
